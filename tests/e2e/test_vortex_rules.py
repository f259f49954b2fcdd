"""The rules of Vortex's host library: access flags, a start that does not wait, and the report."""
import re
import subprocess

import pytest

from checking import check, verdicts
from tools import TESTS, last_report, run, write

MACHINE = ["--machine", "vortex-2.3"]
KERNEL = """#include <stdio.h>
#include <stdlib.h>
#include <vx_spawn.h>
static volatile int one = 1, zero;
static void task(int id, void *_) { void *volatile p = malloc(9); printf("%%f\\n", .5); free(p); }
int main(void) {
    int *volatile *given = (void *)csr_read(VX_CSR_MSCRATCH);
    while (!*given) continue;
    volatile int *words = *given;
    %s;
}"""
LINE = 10
LAUNCH = "give start wait=200000"


def host(tools, statement, steps):
    tools.heddle("cc", write("k.c", KERNEL % statement), "-o", "k.vxbin")
    return [*MACHINE, "--", tools.build / "tests/vortex_rules", "k.vxbin", *steps.split()]


def with_symbols(tools, statement, steps):
    command = host(tools, statement, steps)
    tools.heddle("cc", "k.c", "-o", "k.elf")
    return command


@pytest.mark.parametrize("steps, statement, forbidden", [
    ("alloc=1", "words[1] = 7", "read-only"), ("alloc=1", "zero = words[1]", None),
    ("alloc=2", "zero = words[1]", "write-only"), ("alloc=2", "words[1] = 7", None),
    ("alloc=0", "words[1]++", None), ("alloc=3", "words[1]++", None),
    ("reserve=1", "words[15] = 7", "read-only"), ("upload", "words[1] = 7", "read-only"),
    ("alloc=1", "__sync_fetch_and_add(words, 1)", "read-only"),
    ("alloc=2", "zero = __sync_fetch_and_add(words, 1)", "write-only"),
    ("upload access=3333", "words[3]++", None), ("upload access=3333", "words[4]++", "read-only"),
    ("alloc=1 access=..33", "words[1] = 7", "read-only"),
    ("alloc=3 access=1.1.1 access=.222", "words[1] = words[2] = words[3] = words[4]", None),
    ("alloc=3 access=1.1.1 access=.222", "words[0] = 7", "read-only"),
    ("alloc=3 access=.1", "*(volatile double *)words = 7", "read-only"),
    ("alloc=1 free alloc=3", "words[1]++", None),
    ("alloc=3", "*given = 0", "read-only"), ("alloc=3", "one++", "start as zero may change"),
    ("alloc=3", "zero += one; vx_spawn_tasks(8, task, 0); atexit((void (*)(void))rand)", None)])
def test_check_knows_the_access_flags(tools, steps, statement, forbidden):
    _, findings = check(tools, *with_symbols(tools, statement, f"{steps} {LAUNCH}"))
    assert verdicts(findings) == ([("read-only", {LINE})] if forbidden else [])
    assert all(forbidden in finding["message"] for finding in findings)


def test_a_kernel_runs_while_the_host_does_something_else(tools):
    command = host(tools, 'for (int i = 0; i < 3000000; i++) words[1] = i; puts("done")',
                   "alloc=3 give start getchar wait=0")
    with subprocess.Popen(["timeout", "200", tools.command, "run", *command], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "#0: done\n"
        process.communicate("\n")
    assert process.returncode == 0


@pytest.mark.parametrize("mode", ["run", "check", "profile"])
def test_another_thread_feeds_the_kernel_during_a_wait(tools, mode):
    command = host(tools, 'words[1] = 7; puts("fed")', "start later wait=200000")
    assert tools.heddle(mode, *command).stdout.startswith("#0: fed\n")


def test_run_tells_of_a_launch_that_the_host_leaves_behind(tools):
    result = tools.heddle("run", *host(tools, "", "start"), status=None)
    assert "k.vxbin" in result.stderr and "no kernel" not in result.stderr


def test_a_wait_runs_out(tools):
    result = tools.heddle("run", *host(tools, "", "start wait=1"), status=3)
    assert result.stdout.startswith("vx_ready_wait")


@pytest.mark.parametrize("mode", ["check", "profile"])
@pytest.mark.parametrize("steps, gap", [("start", "1 launch of k.vxbin was cut off"),
                                        ("alloc=3", "another libvortex first in LD_LIBRARY_PATH")])
def test_a_launch_that_is_unfinished_or_missing_is_no_pass(tools, mode, steps, gap):
    result = tools.heddle(mode, "--json", "report.json", *host(tools, "", steps), status=2)
    assert gap in result.stderr
    assert last_report()["incomplete"] is True


def test_a_host_that_finds_another_library_is_no_pass(tools):
    """As under upstream's Makefiles, which put their own folder first."""
    names = set(re.findall(r"vx_(\w+)", (TESTS / "hosts/vortex_rules.c").read_text()))
    write("other/vortex.c", "".join(f"int vx_{name}() {{ return 0; }}\n" for name in names))
    run("gcc", "-shared", "other/vortex.c", "-o", "other/libvortex.so")
    command = [*MACHINE, "--", "sh", "-c", 'LD_LIBRARY_PATH=other:$LD_LIBRARY_PATH "$@"', "sh",
               tools.build / "tests/vortex_rules", "k.vxbin", "start", "wait=1"]
    assert "no kernel was launched" in tools.heddle("check", *command, status=2).stderr
    tools.heddle("check", "--allow-no-launch", *command)


@pytest.mark.parametrize("mode, steps, notes", [
    ("run", "cycles cycles", 1), ("check", "cycles", 1), ("profile", "cycles", 0), ("run", "", 0)])
def test_a_host_that_asks_for_cycles_is_told_if_there_are_none(tools, mode, steps, notes):
    result = tools.heddle(mode, *host(tools, "", f"alloc=3 {LAUNCH} {steps}"))
    assert result.stderr.count("this run has no timing") == notes
