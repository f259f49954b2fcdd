"""When native code is compiled, and what becomes of the compiler and of the cache."""
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from assembly import assemble, shown
from tools import LLVM, write

SUM = """li a0, 0; li a1, {rounds}
    1: add a0, a0, a1; addi a1, a1, -1; bnez a1, 1b
    show a0; exit"""


def with_clang(script):
    """A stand-in that first runs these commands."""
    write("clang", f'#!/bin/sh\ncd "{Path.cwd()}"\n{script}\nexec clang-{LLVM} "$@"\n').chmod(0o755)
    return {"HEDDLE_CLANG": "./clang", "HEDDLE_CACHE": "cache"}


def run_sum(tools, rounds, engine, env, image=None):
    result = tools.heddle("run", "--machine", "vortex-2.3", "--engine", engine,
                          image or assemble(23, SUM.format(rounds=rounds)), env=env)
    assert shown(result.stdout) == [[rounds * (rounds + 1) // 2 % 2**32]]
    return result


def compilations():
    return len(Path("log").read_text()) if Path("log").exists() else 0


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happens")


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[1].split()[0] == "Z"
    except OSError:
        return True


def test_only_hot_code_is_compiled_and_only_once(tools):
    env = with_clang("echo >>log")
    run_sum(tools, 1000, "auto", env)
    run_sum(tools, 3_000_000, "interpreter", env)
    assert compilations() == 0
    run_sum(tools, 3_000_000, "native", env)
    count = compilations()
    assert count > 0
    for engine in ["native", "auto"]:
        run_sum(tools, 3_000_000, engine, env)
    assert compilations() == count


def test_a_short_job_is_native_by_its_third_run(tools):
    """The first run leaves its compiler, which is stalled, and the second waits for one."""
    env = with_clang("[ -e stall ] && exec sleep 1000; sleep 1; echo >>log")
    stall = write("stall", "")
    run_sum(tools, 20_000_000, "auto", env)
    stall.unlink()
    counts = [run_sum(tools, 20_000_000, "auto", env) and compilations() for _ in range(3)]
    assert counts == [1, 1, 1]


def test_a_compiler_that_has_failed_is_not_waited_for_again(tools):
    env = with_clang("[ -e fail ] && exit 1; exec sleep 1000")
    run_sum(tools, 20_000_000, "auto", env)
    fail = write("fail", "")
    run_sum(tools, 20_000_000, "auto", env)
    fail.unlink()
    run_sum(tools, 20_000_000, "auto", env)


def test_native_code_takes_over_in_the_middle_of_a_launch(tools):
    """One group runs on, through barriers, while the code comes from the cache."""
    command = tools.kernel_command("""kernel void test(global int *in, global uint *out) {
        local uint ring[64];
        uint me = get_local_id(0), place = me * 3, sum = 0;
        float real = me;
        for (int i = 0; i < 60000; i++, place += in[0] + 5) {
            ring[me] = sum + place;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < me % 3; k++) sum += ring[(me + k + 1) % 64], real = real * .5f + k;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[me] = sum ^ as_uint(real); }""", 256, (64, 1), (64, 1))
    outcomes = [tools.report("--engine", engine, "--", *command, stdin=bytes(4), binary=True)
                for engine in ["interpreter", "native", "auto"]]
    assert len({(result.stdout, str(report)) for result, report in outcomes}) == 1


@pytest.mark.parametrize("ending", ["finishes", "is killed"])
def test_a_compiler_that_hangs_is_not_waited_for_and_does_not_stay(tools, ending):
    env = with_clang("echo $$ >pid.new; mv pid.new pid; exec sleep 1000")
    image = assemble(23, "1: addi a0, a0, 1; j 1b")
    timeout = ["--timeout", "1"] if ending == "finishes" else []
    with subprocess.Popen([tools.command, "run", "--machine", "vortex-2.3", "--engine", "auto",
                           *timeout, image], stderr=subprocess.PIPE,
                          env=os.environ | env | {"TMPDIR": str(Path.cwd())}) as process:
        wait_until(Path("pid").exists)
        if ending == "is killed":
            process.send_signal(signal.SIGKILL)
        process.communicate(timeout=60)
    wait_until(lambda: has_ended(Path("pid").read_text().strip()))


def test_without_a_working_clang(tools):
    for env in [{"HEDDLE_CLANG": "/nowhere/clang"}, with_clang("echo oh no >&2; exit 1")]:
        assert "clang" not in run_sum(tools, 3_000_000, "auto", env).stderr
    assert "stays in the interpreter" in run_sum(tools, 10, "native", env).stderr
    result = tools.heddle("run", "--engine", "native", "k.elf", status=2,
                          env={"HEDDLE_CLANG": "/nowhere/clang"})
    assert "/nowhere/clang" in result.stderr and f"install clang-{LLVM}" in result.stderr


@pytest.mark.parametrize("around, reason", [
    ("", "got the source"), ("for (int n = a[0]; n--;)", "too many branches")])
def test_thousands_of_divergent_branches(tools, around, reason, full):
    """What is known of each register at each block would take quadratic room."""
    if not full:
        pytest.skip("only with --full")
    body = "".join(f"if (x > {n}) {{ a[i + {n % 7}] = x; x = x * 3 + {n}; }}" for n in range(4000))
    write("k.cl", "kernel void k(global int *a) { int i = get_global_id(0), x = a[i];"
                  f"{around} {{ {body} }} a[i] = x; }}")
    env = with_clang('case "$*" in *lib/heddle/native*) echo got the source >&2; exit 1; esac')
    sim = write("k.sim", "k.cl\nk\n32 1 1 32 1 1\n<size=256 int fill=1>")
    assert reason in tools.heddle("run", "--engine", "native", sim, env=env).stderr


def test_cache_under_parallel_runs_damage_and_no_room(tools):
    image, env = assemble(23, SUM.format(rounds=10)), {"HEDDLE_CACHE": "cache"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run_sum(tools, 10, "native", env, image), range(4)))
    entries = {entry: entry.read_bytes() for entry in Path("cache").iterdir()}
    assert entries and all(entry.suffix == ".build" for entry in entries)
    assert Path("cache").stat().st_mode & 0o777 == 0o700

    for entry, content in entries.items():
        entry.write_bytes(b"\xcc" * 16 + content[16:])
    run_sum(tools, 10, "native", env, image)
    assert {entry: entry.read_bytes() for entry in Path("cache").iterdir()} == entries
    run_sum(tools, 10, "native", {"HEDDLE_CACHE": "/dev/null/cache"}, image)
