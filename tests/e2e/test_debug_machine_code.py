"""The debugger on machine code: at its prompt for each target, and under GDB for Vortex."""
import re
import subprocess

import pytest

import mesa_cases
from assembly import assemble
from debugging import debug, lanes, program, script_file
from test_mesa import vulkan_host  # noqa: F401
from test_vortex_3 import compile_kernels
from tools import TESTS, run, write

TARGETS = ["--machine=vortex-1.x", "--machine=vortex-2.3", "--machine=vortex-3.0 --set=xlen=64"]


@pytest.mark.parametrize("target", TARGETS)
def test_source_on_vortex(tools, target):
    said = debug(tools, "break 15 if id == 7; run; p p; lanes id; step; next; p y; bt 2; up; p id;"
                        "p odd; down; tbreak 18; c; lanes odd; watch out[5]; c; rn; p out[5]",
                 program(tools, *target.split()))
    assert said.stops()[:3] == [(15, 7), (7, 7), (8, 7)]
    assert "mask 0101" in said[1] and ("1.x" in target or "all rejoin at v.c:18" in said[1])
    assert said.values() == ["{x = 7, small = 5, y = {{0.5, 2}, {3, 4}}}", "14", "7", "<unset>",
                             "0"]
    assert lanes(said[3]) == ["4  (inactive)", "5", "6  (inactive)", "7"]
    assert said[7] == "#0  twice at v.c:8\n#1  task at v.c:15\n"
    assert lanes(said[14]) == ["<unset>", "10", "<unset>", "14"]
    assert "New value = 6\nChanged at v.c:18" in said[16] and "lane 1;" in said[16]


BLOCKS = """#include <vx_spawn.h>
double out[64];
static void block(void *unused) {
    int id = blockIdx.x * 8 + threadIdx.x;
    out[id] = id * 1.5;
}
int main(void) { vx_spawn_threads(1, &(uint32_t){8}, &(uint32_t){8}, block, 0); }"""


@pytest.mark.parametrize("xlen", [32, 64])
def test_thread_local_variables(tools, xlen):
    tools.heddle("cc", "-g", "-O0", f"--set=xlen={xlen}", write("v.c", BLOCKS), "-o", "v.elf")
    said = debug(tools, "break 5 if blockIdx.x == 3 && threadIdx.x == 5; run; p id", "v.elf")
    assert said.values() == ["29"]


def test_a_line_has_ended_when_the_next_starts(tools):
    tools.heddle("cc", "-g", "-O0", "-o", "v.elf", write("v.c", """volatile int in = 4; float ratio;
        int other, array[4];
        int main(void) { int x = in;
            ratio = 2.f / x;
            other = 123456;
            int sum = array[3] + x;
            return sum - x; }"""))
    assert debug(tools, "break 6; run; p ratio; p other", "v.elf").values() == ["0.5", "123456"]


def test_registers_and_instructions_on_vortex(tools):
    elf = assemble(23, "tmc 15; csrr a0, 0xcc0; slli a1, a0, 4; fcvt.s.w f1, a1; exit")
    start = int(re.search(r"(\w+):.*slli a1", tools.heddle("dis", elf).stdout)[1], 16)
    said = debug(tools, f"break *{start:#x} if $a0 == 2; run; lanes $a1; stepi 2; lanes $ft1 / 2;"
                        "rsi; info registers ft1; p/x $pc; disassemble; p/x *(int *)$pc & 127", elf)
    assert "lane 2" in said[1] and lanes(said[2]) == ["<unset>"] * 4
    assert lanes(said[4]) == ["0", "8", "16", "24"] and "<unset>" in said[6]
    assert said[7] == f"$pc = {start + 4:#x}\n" and said[9].endswith("= 0x53\n")
    assert said[8].startswith(f"=> {start + 4:#x}:  fcvt.s.w")


def test_a_fault_on_vortex(tools):
    elf = assemble(23, "tmc 15; csrr a0, 0xcc0; beqz a0, 1f; nop; 1: exit")
    said = debug(tools, "run; lanes $a0; rsi; rsi; lanes $a0; c; c", elf, status=1)
    assert "the lanes disagree" in said[0] and lanes(said[1]) == ["0", "1", "2", "3"]
    assert lanes(said[4]) == ["<unset>"] * 4 and "Back at the error" in said[5]


def test_a_grid_under_a_vortex_host(tools):
    compile_kernels(tools, 32, "-g", "-O0")
    tools.heddle("cc", "--machine=vortex-3.0", "-g", "-O0", "k.c", "-o", "k.elf")
    commands = script_file("break k.c:20 if get_global_id(0) == 21; run; p own; p part[0]@8; c")
    result = tools.heddle("debug", "--commands", commands, "--machine=vortex-3.0", "--set=cores=2",
                          "--", tools.build / "tests/vortex_grid", "k.vxbin", "reverse", 8, 8)
    assert "own = 21" in result.stdout and "{16, 17, 18, 19, 20, 21, 22, 23}" in result.stdout


def test_qpu_code(tools):
    commands = script_file("start; stepi 3; lanes $r2; list; break 12; c; rsi 9; lanes $r2; "
                           "info registers; delete; c")
    said = tools.heddle("debug", "--commands", commands, "--", tools.build / "examples/qpu_sgemm",
                        64).stdout.split("(heddle) ")[1:]
    assert lanes(said[2])[1:] == list(map(str, range(16))) != lanes(said[7])[1:]
    assert "3\teidx r2" in said[3] and ":12, work-item" in said[5] and ":3, work-item" in said[6]
    assert "rf63" in said[8]


def test_rogue_code_from_a_capture(tools):
    said = debug(tools, "break 9; run; p/x $r1; stepi; rsi; disassemble; info registers; delete; c",
                 TESTS / "stored/rogue-1.launch")
    assert said.stops() == [(9, 0), (10, 0), (9, 0)] and said[5].startswith("=> 9:  0058:")
    assert said[1].count("rejoin") == 1 and "lanes 1-31: waiting to rejoin at usc@" in said[1]
    assert said.values()[0] == "0x80" and said[6].count("r0 ") == 1
    assert "the outputs match" in said.errors


@pytest.mark.long
@pytest.mark.parametrize("machine", ["videocore7", "rogue-bxs-4-64"])
def test_an_arm_program_stops_at_its_error(tools, sysroot, vulkan_host, machine):  # noqa: F811
    """Its buffers are shared with the host, so a replay must not write to them."""
    folders = mesa_cases.write_cases([mesa_cases.named_case("near_overrun")], "cases")
    commands = script_file("run; rsi 3; rc; c; c; c; c")
    result = tools.heddle("debug", "--commands", commands, "--machine", machine,
                          "--sysroot", sysroot, "--", vulkan_host, "results", *folders, status=1)
    assert result.stdout.count("Stopped in") >= 2 and "The history starts" in result.stdout
    assert "Back at the error" in result.stdout and "[out-of-bounds]" in result.stderr


def gdb(target, script):
    commands = write("script.gdb", f"target remote {target}\n" + script.replace(";", "\n"))
    return run("gdb-multiarch", "-q", "-nx", "-batch", "-x", commands, "v.elf").stdout


def piped(tools, *options):
    return f"| {tools.command} debug --gdb - {' '.join(options)} v.elf"


@pytest.mark.parametrize("target", TARGETS)
def test_gdb_has_variables_backtraces_watchpoints_and_the_way_back(tools, target):
    program(tools, *target.split())
    said = gdb(piped(tools), "break v.c:15 if id == 7; continue; print p; info threads; step; bt 2;"
                             "up; print id; delete; watch out[5]; continue; print id; delete;"
                             "break twice; reverse-continue; print out[5]; reverse-finish; delete;"
                             "continue")
    assert re.findall(r"\$\d = (.*)", said) == [
        "{x = 7, small = 5, y = {{0.5, 2}, {3, 4}}}", "7", "5", "0"]
    assert re.search(r"#0 +twice \(x=7\).*\n#1 .* in task \(id=7", said)
    assert "lane 2, inactive" in said and "Old value = 0\nNew value = 6" in said
    assert "exited normally" in said


@pytest.mark.parametrize("keys", ["", "--set=cores=2 --set=lanes=8"])
def test_gdb_sees_every_lane_at_each_breakpoint(tools, keys):
    """The second breakpoint is the instruction after the first."""
    program(tools)
    said = gdb(piped(tools, keys), 'break v.c:18; continue; delete; set $first = $pc;'
                                   'dprintf *$first,"first %d\\n", id;'
                                   'dprintf *$first + 4,"second %d\\n", id;'
                                   'printf "first %d\\n", id; continue')
    for name in "first", "second":
        assert sorted(map(int, re.findall(name + r" (\d+)", said))) == list(range(64))


def test_gdb_steps_over_the_library_while_others_meet_a_breakpoint(tools):
    tools.heddle("cc", "-g", "-O0", write("v.c", BLOCKS), "-o", "v.elf")
    said = gdb(piped(tools), "break v.c:5 if id == 19; continue; next; print out[19]")
    assert "SIGTRAP" not in said and "$1 = 28.5" in said


def test_gdb_on_a_port(tools):
    write("v.c", "int main(void) { volatile int a[2]; while (a[1] == 3) continue; }")
    tools.heddle("cc", "-g", "-O0", "v.c", "-o", "v.elf")
    with subprocess.Popen([tools.command, "debug", "--gdb", "0", "v.elf"], text=True,
                          stderr=subprocess.PIPE) as server:
        said = gdb(server.stderr.readline().split()[-1], "continue; bt; detach")
        assert "SIGSEGV" in said and "main ()" in said
        assert "[uninitialized]" in server.stderr.read() and server.wait() == 1
