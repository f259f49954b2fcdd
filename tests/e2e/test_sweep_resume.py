"""An interrupted sweep goes on where it was, unless what its points depend on has changed."""
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from sweeps import KERNEL, held_command, hold, rows_of, running, started, stores, wait_until
from tools import TESTS, run, write, write_sim

OPTIONS = ["--threads", "1", "--vary", "cores=1,2,3,4"]
ALL = ["cores=1", "cores=2", "cores=3", "cores=4"]


def interrupt(tools, arguments, how=lambda sweep: sweep.terminate()):
    """In the third point. Returns the sweep's status and its stderr."""
    gate = hold("cores=3")
    with running(tools, *arguments) as sweep:
        wait_until(lambda: "cores=3" in started() or sweep.poll() is not None)
        how(sweep)
        errors = sweep.communicate()[1]
    gate.unlink()
    return sweep.returncode, errors


def finish(tools, arguments, **how):
    """Returns the points that it has run, and its stderr."""
    before = len(started())
    errors = tools.heddle("sweep", "--csv", "out.csv", *arguments, **how).stderr
    return started()[before:], errors


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM),
                                          (os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL)])
def test_no_point_is_repeated(tools, send, number):
    arguments = OPTIONS + held_command(tools)
    status, errors = interrupt(tools, arguments, lambda sweep: send(sweep.pid, number))
    assert status == -number and (number == signal.SIGKILL or "after 2 of 4 points" in errors)
    write("k.cl", KERNEL)  # its time changes, but not its content
    points, errors = finish(tools, arguments, env={"SSH_TTY": "/dev/pts/9"})
    assert points == ALL[2:] and "resuming after 2 of 4" in errors and "warning" not in errors
    resumed = rows_of()
    assert not stores() and finish(tools, arguments)[0] == ALL and rows_of() == resumed


def append(name, text):
    write(name, Path(name).read_text() + text)


@pytest.mark.parametrize("change, what", [
    (lambda: append("wrapper", "# more\n"), "/wrapper"),
    (lambda: append("k.cl", "\n"), "/k.cl"),
    (lambda: write("factor.h", "#define FACTOR 4\n"), "/factor.h"),
    (lambda: write("data", "2"), "/data"),
    (lambda: write("folder/b", "2"), "/folder/b"),
    (lambda: Path("data").unlink(), "/data"),
    (lambda: write("later", "1"), "/later"),
    (lambda: write("built-in.dat", "2"), "/built-in.dat"),
    (lambda: write("unnamed.cl", "2"), "/unnamed.cl"),
    (lambda: append("m.ini", "memory_latency = 9\n"), "the machine"),
    (lambda: {"PROBLEM_SIZE": "9"}, "the variable PROBLEM_SIZE"),
], ids=lambda value: value if isinstance(value, str) else "")
@pytest.mark.long
def test_a_change_starts_it_over(tools, change, what):
    machine = tools.heddle("machines", "warp32").stdout.splitlines()
    write("m.ini", "".join(f"{line}\n" for line in machine if "memory_latency" not in line))
    for name in "data", "folder/b", "built-in.dat", "unnamed.cl":
        write(name, "1")
    source = write("reader.c", '#include <stdio.h>\nint main() { fopen("built-in.dat", "r"); }')
    run("cc", source, "-o", "reader")
    dashes, *command = held_command(tools)
    arguments = [*OPTIONS, "--machine", "m.ini", dashes,
                 "sh", "-c", './reader --in=data folder later; exec "$@"', "sh", *command]
    interrupt(tools, arguments)
    changed = change()
    points, errors = finish(tools, arguments, env=changed if isinstance(changed, dict) else {})
    assert len(points) == 4 and f"{what} has changed" in errors and "starting over" in errors


def test_other_options_make_another_sweep(tools):
    command = held_command(tools)
    interrupt(tools, OPTIONS + command)
    assert finish(tools, [*OPTIONS, "--no-sampling", *command])[0] == ALL
    assert finish(tools, [*OPTIONS, "--restart", *command])[0] == ALL and not stores()


def test_a_change_in_the_middle_is_told(tools):
    arguments, gate = OPTIONS + held_command(tools), hold("cores=3")
    with running(tools, *arguments) as sweep:
        wait_until(lambda: "cores=3" in started())
        assert "running already" in tools.heddle("sweep", *arguments, status=2).stderr
        write("factor.h", "#define FACTOR 4\n")
        gate.unlink()
        assert "factor.h has changed during the sweep" in sweep.communicate()[1]


def leave_store(tools, *arguments, **how):
    """The points stay if the results cannot be written."""
    result = tools.heddle("sweep", "--csv", "/dev/full", *arguments, status=2, **how)
    assert "cannot write /dev/full" in result.stderr


def test_the_headers_of_a_sim_file(tools):
    write("my headers/factor.h", '#include "deep.def"\n')
    write("my headers/deep.def", "#define FACTOR 3\n")
    sim = write_sim(KERNEL.replace("factor.h", "my headers/factor.h"),
                    "64 1 1 64 1 1 <size=4 fill=0> <size=256 fill=0>")
    arguments = ["--state", "elsewhere", "--vary", "cores=1,2", sim]
    leave_store(tools, *arguments)
    assert not stores() and len(os.listdir("elsewhere")) == 1
    write("other.cl", "")
    assert "resuming after 2 of 2" in finish(tools, arguments, env={"OTHER": "1"})[1]
    leave_store(tools, *arguments)
    write("my headers/deep.def", "#define FACTOR 5\n")
    assert "deep.def has changed" in finish(tools, arguments)[1]


def test_python_modules_and_programs_on_the_path(tools):
    write("bin/launcher", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
    write("main.py", "import package.part\n")
    write("package/part.py", "")
    env = {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    arguments = ["--allow-no-launch", "--vary", "cores=1", "--",
                 "env", "launcher", sys.executable, "-B", "-S", "-m", "main"]
    for name in "package/part.py", "bin/launcher":
        leave_store(tools, *arguments, env=env)
        append(name, "# more\n")
        assert f"{name} has changed" in finish(tools, arguments, env=env)[1]


def test_damaged_records_run_again(tools):
    arguments = OPTIONS + held_command(tools)
    leave_store(tools, *arguments)
    [log] = stores()[0].glob("*.points")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text('\0\0\n[1]\n{"point": 4, "launches": 1}\n{"point": -1, "error": ""}\n'
                   '{"point": 0}\n' + lines[1] + lines[1] + lines[2] + lines[3][:-9])
    assert finish(tools, arguments)[0] == ["cores=1", "cores=4"]
    leave_store(tools, *arguments)
    write(stores()[0] / "plan.json", '{"format": 1, "id"')
    assert finish(tools, arguments)[0] == ALL


def test_a_stored_sweep(tools):
    """Its fingerprint is of another heddle, so it is resumed only with that of this one."""
    arguments = ["--vary", "cores=1,2", "--vary", "max_group_size=16,64",
                 tools.build / "examples/reverse.sim"]

    def restore(**changes):
        shutil.copytree(TESTS / "stored/sweep-1", store, dirs_exist_ok=True)
        write(plan, json.dumps(json.loads(plan.read_text()) | changes))

    leave_store(tools, *arguments)
    [store] = stores()
    plan = store / "plan.json"
    fingerprint = json.loads(plan.read_text())["fingerprint"]
    restore(fingerprint=fingerprint)
    assert "resuming after 3 of 4" in finish(tools, arguments, status=1)[1]
    failed, stored, _, new = rows_of()
    assert "too large" in failed["error"] and stored["cycles"] == "333" and int(new["cycles"])
    restore()
    assert "since heddle itself has changed" in finish(tools, arguments, status=1)[1]
    restore(format=2)
    assert "from a newer heddle" in finish(tools, arguments, status=2)[1]
    finish(tools, ["--restart", *arguments], status=1)
    assert not stores()
