"""--kernel and --launches."""
import sys

import pytest

from assembly import MACHINES
from checking import check, kinds
from qpu import END, START, assemble, run_code, store
from test_vortex_hosts import kernel
from tools import TESTS, last_report, write_sim

# `fill` gives b its values, `spill` writes past the end of a, and `use` branches on its input.
PROGRAM = '''
text = b"""
#ifdef COUNTS
global int calls;
#define COUNT ++calls
#else
#define COUNT 1
#endif
kernel void fill(global int *x) { *x = COUNT; }
kernel void spill(global int *x) { x[64] = COUNT; }
kernel void use(global int *x) { if (*x) printf("%d\\\\n", COUNT); }"""
program = call("clCreateProgramWithSource", context, 1, (ctypes.c_char_p * 1)(text), 0, 0)
call("clBuildProgram", program, 0, 0, OPTIONS, 0, 0)
for name, argument in [(b"fill", b), (b"spill", a), (b"fill", b), (b"use", USED)]:
    kernel = call("clCreateKernel", program, name, 0)
    call("clSetKernelArg", kernel, 0, 8, words(argument))
    call("clEnqueueTask", queue, kernel, 0, 0, 0)
call("clFinish", queue)
'''


def program(tools, options="", used="b"):
    return [*tools.foreign, sys.executable, "-B", "-S", TESTS / "hosts/opencl_calls.py",
            f"OPTIONS, USED = {options.encode()}, {used}{PROGRAM}"]


def observed():
    report = last_report()
    return [launch["kernel"] for launch in report["launches"]], report["launches_not_chosen"]


@pytest.mark.parametrize("verb", ["check", "profile"])
@pytest.mark.parametrize("options, kernels", [
    ("--kernel use", ["use"]),
    ("--kernel f* --kernel u?e", ["fill", "fill", "use"]),
    ("--launches 3-9", ["fill", "use"]),
    ("--launches 1", ["fill"]),
    ("--kernel [fu]* --launches 3", ["use"])])
def test_the_others_just_run(tools, verb, options, kernels):
    result = tools.heddle(verb, "--json", "report.json", *options.split(), "--", *program(tools))
    assert observed() == (kernels, 4 - len(kernels))
    assert result.stdout == "1\n" and last_report()["findings"] == []
    assert f"heddle: {4 - len(kernels)} launch" in result.stderr


def test_a_chosen_launch_keeps_its_findings(tools):
    _, findings = check(tools, "--kernel", "spill", "--kernel", "use", "--",
                        *program(tools, used="buffer(4)"))
    assert kinds(findings) == {"out-of-bounds", "uninitialized"}


@pytest.mark.parametrize("verb", ["check", "profile"])
def test_a_program_keeps_its_variables(tools, verb):
    result = tools.heddle(verb, "--json", "report.json", "--kernel", "use", "--",
                          *program(tools, "-cl-std=CL3.0 -DCOUNTS"))
    assert result.stdout == "4\n" and observed() == (["use"], 3) and last_report()["findings"] == []


def test_the_processes_of_a_run_count_together(tools):
    check(tools, "--launches", "4-5", "--", "sh", "-c", '"$@" && "$@"', "sh", *program(tools))
    assert observed() == (["use", "fill"], 6)


@pytest.mark.parametrize("options", ["--kernel tset", "--launches 2 --allow-no-launch"])
def test_a_choice_of_nothing_is_incomplete(tools, options):
    sim = write_sim("kernel void test(global int *x) { *x = 3; }", "1 1 1 1 1 1 <size=4 dump> 0")
    result, _ = check(tools, *options.split(), sim, status=2)
    assert "x[0] = 3" in result.stdout and "choose none of the program's 1 launch" in result.stderr
    assert last_report()["incomplete"]


@pytest.mark.parametrize("words, message", [
    ("run --kernel k", "--kernel is for `heddle check` and `heddle profile`"),
    ("run --launches 1", "--launches is for"),
    ("profile --assume-lockstep", "--assume-lockstep is for `heddle check`"),
    ("check --kernel " + 5000 * "k", "--kernel: the patterns may have 4095 characters"),
    *((f"check --launches={text}", "--launches: expected") for text in ["0", "3-2", "2-", "x"])],
    ids=lambda text: text[:30])
def test_refusals(tools, words, message):
    assert message in tools.heddle(*words.split(), "--", "true", status=2).stderr


@pytest.mark.parametrize("verb", ["check", "profile"])
def test_vortex_launches(tools, verb):
    kernels = kernel(23, "a", "slli a1, a1, 1"), kernel(23, "b", "addi a1, a1, 3")
    result = tools.heddle(verb, "--json", "report.json", "--kernel", "b.*", "--machine",
                          MACHINES[23], "--set", "cores=2", "--set", "lanes=16", "--",
                          tools.build / "tests/vortex_host_23", *kernels)
    assert "give 5 33" in result.stdout and observed() == (["b.vxbin"], 1)


@pytest.mark.parametrize("verb", ["check", "profile"])
def test_qpu_jobs(tools, verb):
    files = [assemble(tools, START + "add rf9, rf9, 1\n" + store("rf9", 7) + END, "undefined.bin"),
             assemble(tools, START + store(5) + END, "fine.bin")]
    job = run_code(tools, 2 * files, command=verb, options=["--launches", "4"])
    assert job.rows[:2, 0].tolist() == [5, 7] and job.findings == []
    [name], others = observed()
    assert others == 3
    run_code(tools, 2 * files, command=verb, options=["--kernel", name])
    assert observed() == ([name, name], 2)
