"""A check or profile keeps what it has found, and never passes for what it has not seen."""
import signal
from pathlib import Path

import pytest

from checking import check, kinds
from test_surroundings import REPORTS, end_of, host, start, whole_reports
from tools import last_report, run, write, write_sim

STUCK = "kernel void test(volatile global int *a) { a[64] = 1; while (a[0] == 0) a[1]++; }"
ONE = "1 1 1 1 1 1 <size=256 fill=0>"


def read_until(process, words):
    while words not in (line := process.stderr.readline()):
        assert line, f"the run has ended without '{words}'"


def assert_cut_off_after_its_overrun():
    report = whole_reports()
    assert report["incomplete"] and kinds(report["findings"]) == {"out-of-bounds", "interrupted"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_loses_no_finding(tools, number):
    process = start(tools, "check", *REPORTS, write_sim(STUCK, ONE))
    read_until(process, "out-of-bounds write")
    process.send_signal(number)
    status, errors = end_of(process)
    assert status == -number and "the check is incomplete" in errors
    assert_cut_off_after_its_overrun()


@pytest.mark.parametrize("ending, expected", [
    ("os._exit(0)", 2), ("os.abort()", -signal.SIGABRT),
    ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL)])
def test_nor_does_a_host_that_leaves_during_a_launch(tools, ending, expected):
    process = start(tools, "check", *REPORTS, "--", *host(tools, f"""
        import threading
        call("clEnqueueWriteBuffer", queue, a, 1, 0, 256, host, 0, 0, 0)
        enqueue(build(b"{STUCK}"))
        threading.Thread(target=finish, daemon=True).start()
        wait_for("seen")
        {ending}
        """))
    read_until(process, "out-of-bounds write")
    write("seen", "")
    assert end_of(process)[0] == expected
    assert_cut_off_after_its_overrun()


@pytest.mark.parametrize("command", ["check", "profile"])
def test_a_run_without_a_launch_passes_only_if_that_is_allowed(tools, command):
    errors = tools.heddle(command, *REPORTS, "--", "true", status=2).stderr
    assert all(words in errors for words in
               ["no kernel was launched", "env -i", "--allow-no-launch"])
    assert whole_reports()["incomplete"] and "incomplete" in Path("r.html").read_text()
    tools.heddle(command, *REPORTS, "--allow-no-launch", "--", "true")
    assert "incomplete" not in whole_reports()


def test_a_host_that_has_lost_its_environment_does_not_pass(tools):
    command = tools.kernel_command("kernel void test(global int *a, global int *b) { b[1] = 1; }")
    result, findings = check(tools, "--", "env", "-i", "PATH=/usr/bin:/bin", f"HOME={Path.cwd()}",
                             "sh", "-c", '"$@"; true', "sh", *command, status=2)
    assert not findings and "clears the environment" in result.stderr


@pytest.mark.parametrize("verb", ["check", "profile"])
def test_a_launch_that_the_command_exempts_does_not_pass(tools, verb):
    command = tools.kernel_command("kernel void test(global int *a, global int *b) { b[1] = 1; }")
    errors = tools.heddle(verb, "--", "env", f"HEDDLE_{verb.upper()}=0", *command, status=2).stderr
    assert "1 launch of test was just run" in errors and "memory" not in errors


def test_a_profile_that_runs_out_of_memory_is_incomplete(tools):
    if tools.foreign:
        pytest.skip("sanitizers need more address space")
    sim = write_sim("kernel void test(global int *a) { *a = 1; }", ONE)
    run("sh", "-c", 'ulimit -v 12000000; exec "$@"', "sh", tools.command, "profile", *REPORTS,
        "--set=cores=1024", "--set=cache_size=1G", "--set=cache_cores=1", sim, status=2)
    assert "memory ran out" in whole_reports()["gaps"][0]


def test_no_number_of_suppressed_findings_hides_an_error(tools):
    write("k.c", 'volatile int t[8], n = 8, sum;\nint main(void) {\n#line 1 "vendor.c"\n'
          + "sum = t[n];\n" * 1100 + '#line 1 "mine.c"\nsum = t[n];\nreturn 0; }\n')
    tools.heddle("cc", "k.c", "-o", "k.elf")
    _, [finding] = check(tools, "--suppressions", write("s.txt", "*:vendor.c"), "k.elf")
    assert finding["locations"][0]["file"].endswith("mine.c")
    assert len(last_report()["suppressed"]) == 1100


def test_a_finding_that_repeats_does_not_fill_the_disk(tools):
    _, [finding] = check(tools, "--", *host(tools, """
        kernel = build(b"kernel void test(global int *a) { a[64] = 1; }")
        for _ in range(5000):
            enqueue(kernel)
        finish()
        events = os.path.join(os.environ["HEDDLE_JOURNAL"], "events")
        deadline = time.time() + 60
        while os.stat(events).st_blocks * 512 > 256 << 10:
            assert time.time() < deadline
            time.sleep(.01)
        """))
    assert finding["count"] == 5000


def test_a_program_without_its_two_dashes_gets_a_hint(tools):
    assert "put `--` before it" in tools.heddle("run", "true", status=2).stderr
    assert "put `--` before" in tools.heddle("run", "true", "-l", status=2).stderr
