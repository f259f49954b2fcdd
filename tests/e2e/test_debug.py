"""The debugger's prompt, on OpenCL kernels."""
import os
import pty
import random
import select
import signal
import sys
import time
from pathlib import Path

import pytest

from debugging import debug, kernel, lanes, script_file
from tools import TESTS, dumped, run, write, write_sim

engines = pytest.mark.parametrize("engine", ["--engine=interpreter", "--engine=native"])


@engines
def test_variables_masks_and_calls(tools, engine):
    said = debug(tools, "break 16 if i == 11; run; info locals; info args; lanes odd; step; bt;"
                        "next; print y; up; print i * scale; down; finish; next; lanes p;"
                        "lanes odd", engine, *kernel())
    assert said[1] == ("Breakpoint 1, test at k.cl:16, work-item (11, 0, 0), group (1, 0, 0), "
                       "warp 0, lane 3; mask 0101\n  lanes 0, 2: waiting to rejoin at k.cl:19\n"
                       "16\t        odd = twice(i);\n")
    assert {"i = 11", "odd = <unset>", "p = {a = 11, b = {<unset>, <unset>}}",
            "v = {11, 1, 2, 0.1}"} < set(said[2].splitlines())
    assert "sum" not in said[2] and "scale = 0.1\n" in said[3]
    assert lanes(said[4]) == ["<unset>  (inactive)", "<unset>"] * 2
    assert said[6] == "#0  twice at k.cl:5\n#1  test at k.cl:16\n"
    assert (said[8], said[10]) == ("y = 22\n", "i * scale = 1.1\n")
    assert said.stops() == [(16, 11), (5, 11), (6, 11), (17, 11), (19, 11)]
    assert "rejoin" not in said[13] and lanes(said[14])[1] == "{a = 9, b = {<unset>, 0.1}}"
    assert lanes(said[15]) == ["<unset>", "18", "<unset>", "22"]


@pytest.mark.parametrize("machine", ["warp32", "vortex-2.3", "videocore6"])
def test_memory_of_each_space(tools, machine):
    said = debug(tools, "break 25 if get_global_id(0) == 9; run; p tile; p table[3]; p *own; p sum;"
                        "p out[7]@2; p/x own[0] - 1; p &out[3] - out; p v.s1 + v[2]",
                 "--machine", machine, kernel()[1])
    assert said.values() == ["{10, 20, 30, 40, 10, 20, 30, 40}", "40", "60", "60", "{67, <unset>}",
                             "0x3b", "3", "3"]


def test_places(tools):
    def stops(place):
        return debug(tools, f"break {place}; run; continue", *kernel()).stops()
    assert stops("twice") == [(5, 1), (5, 5)]
    assert stops("test") == [(11, 0), (11, 4)]
    assert stops("k.cl:23") == [(23, 0), (23, 0)]
    assert stops("24") == [(25, 0), (25, 4)]
    said = debug(tools, "break other.cl:5; break 99; run", *kernel())
    assert not said.stops() and said.errors.count("no launch had code for breakpoint") == 2
    assert dumped(said[2]) == [str(60 + i) for i in range(32)]


def test_managing_breakpoints(tools):
    said = debug(tools, "tbreak 13; break 20; run; c; condition 2 i > 20; c; disable 2; break; c;"
                        "info b; delete; run; c", *kernel())
    assert said.stops() == [(13, 0), (20, 0), (20, 21), (20, 24)]
    assert said[9] == ("2   break 20 if i > 20, hit 2 times, disabled\n"
                       "3   break k.cl:20, hit 1 time\n")
    assert len(dumped(said[11])) == 32 and "has ended" in said[12]


def test_stepping_follows_one_work_item(tools):
    said = debug(tools, "workitem 6; next 4; next; next; next; next 7; next; next", *kernel())
    assert said.stops() == [(11, 6), (19, 6), (20, 6), (21, 6), (22, 6), (25, 6), (26, 6), (11, 8)]
    assert "has ended" in said[-1]


def test_choosing_a_work_item(tools):
    said = debug(tools, "break 21 if i == 9; run; wi 14; p i; lane 0; p i; info warps; wi 3; wi 40;"
                        "wi 30", *kernel())
    assert said.stops() == [(21, 9), (20, 14), (20, 12), (21, 8), (11, 30)]
    assert said.values() == ["14", "12"] and len(said[6].splitlines()) == 2
    assert "has ended" in said[7] and "its size is (32, 1, 1)" in said[8]


@engines
def test_watchpoints(tools, engine):
    said = debug(tools, "start; watch out[21]; c; delete; wi 29; next 9; watch sum; c; c; c; c",
                 engine, *kernel())
    assert said[2].startswith("Watchpoint 1: out[21]\nOld value = <unset>\nNew value = 81\n"
                              "Changed at k.cl:25\ntest at k.cl:26, work-item (21, 0, 0)")
    assert [answer.splitlines()[2] for answer in said[7:10]] == [
        f"New value = {total}" for total in (10, 30, 60)]
    assert dumped(said[10])


@engines
def test_going_back_and_on_again(tools, engine):
    said = debug(tools, "break 23 if i == 13; run; c; c; p sum; rc; p sum; delete; rn 3; p i; rc;"
                        "break 6 if x == 27; c; reverse-finish; rs; rs; delete; c",
                 engine, *kernel())
    assert said.values() == ["30", "10", "13"]
    assert said.stops() == [(23, 13)] * 4 + [(22, 13), (11, 0), (6, 27), (16, 27), (15, 27),
                                             (14, 27)]
    assert "The history starts" in said[10]
    assert "".join(said).count("out[0] =") == 1 and dumped(said[-1])[31] == "91"


def test_going_back_in_a_long_launch_repeats_no_output(tools):
    sim = write_sim("""kernel void test(global uint *out) {
        uint x = 1;
        for (int i = 0; i < 3000000; i++) {
            x = x * 1664525 + 1013904223;
            if (i % 1000000 == 7) printf("at %d\\n", i);
        }
        out[0] = x;
    }""", "1 1 1\n1 1 1\n<size=4 fill=0 dump>")
    said = debug(tools, "break 7; run; p x; tbreak 5 if i == 9; rc; p i; c; p x; c", sim)
    assert said.stops() == [(7, 0), (5, 0), (7, 0)] and "".join(said).count("at 1000007") == 1
    assert said.values()[:3] == [dumped(said[-1])[0], "9", dumped(said[-1])[0]]


def test_errors_stop_it_once_unless_suppressed(tools):
    what = "--set=lanes=4", TESTS.parent / "examples/reverse.sim"
    said = debug(tools, "run; p part[31 - i]; rs; rs; c; c; c", *what, status=1)
    assert said.stops() == [(8, 0), (8, 0), (7, 0), (8, 0), (7, 19)]
    assert said.values() == ["<unset>"] and "Back at the error" in said[4]
    assert said.errors.count("[data-race]") == 1 and "1 error" in said.errors
    rules = write("rules", "data-race:*\nuninitialized:*\n")
    assert not debug(tools, "run", "--suppressions", rules, *what).stops()
    assert "not checked" in debug(tools, "run; quit", *what, status=1).errors


def test_a_fault_leaves_the_state_to_look_at(tools):
    sim = write_sim("""kernel void test(global int *a) {
        int i = get_global_id(0) * 3;
        if (i == 15)
            __builtin_trap();
        a[0] = 1; }""", "8 1 1\n8 1 1\n<size=4 fill=0>")
    said = debug(tools, "run; p i; c", sim, status=1)
    assert "The launch has faulted" in said[0] and said.stops() == [(4, 5)]
    assert said.values() == ["15"]


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["i", "u", "c", "w", "7", "3u", "0x80000000", "1L", "s.a", "s.b[1]"])
    a, b, c = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice([
        f"({a} {rng.choice('+ - * & | ^ < <= == != > && ||'.split())} {b})",
        f"{a} {rng.choice('+ - * & | ^'.split())} {b}", f"({a} {rng.choice(['<<', '>>'])} 3)",
        f"({a} {rng.choice('/%')} (({b} & 15) + 1))", f"({a} ? {b} : {c})",
        f"{rng.choice('-~!')}({a})", f"({rng.choice(['char', 'ushort', 'long', 'uint'])})({a})"])


def test_expressions_are_those_of_c(tools):
    """The kernel computes each too."""
    rng = random.Random(1)
    expressions = [text for _ in range(80) if len(text := random_expression(rng, 3)) < 150]
    stores = "".join(f"out[{n}] = {text};" for n, text in enumerate(expressions))
    sim = write_sim(f"""kernel void test(global long *out, int i, uint u, long w) {{
        char c = i; struct {{ short a; uchar b[2]; }} s = {{-300, {{1, 200}}}};
        {stores} }}""", f"1 1 1\n1 1 1\n<size={8 * len(expressions)} fill=0 dump>\n"
                        "<size=4> -77\n<size=4> 4000000001\n<size=8> -12345678901")
    prints = "".join(f"p (long)({text});" for text in expressions)
    said = debug(tools, f"break 3; run; {prints} c", sim)
    assert said.values()[:len(expressions)] == dumped(said[-1])


def test_sizes_characters_and_casts(tools):
    said = debug(tools, r"break 19; run; p sizeof p + sizeof(short) * sizeof(v); p 'a' + '\n';"
                        "p (unsigned short int)-1; p (long long)true << 40;"
                        "p *(constant uchar *)table; p get_local_size(0) * get_num_groups(0)",
                 *kernel())
    assert said.values() == ["44", "107", "65535", str(1 << 40), "10", "32"]


def test_no_variable_has_the_value_of_an_earlier_work_item(tools):
    sim = write_sim("""kernel void test(global int *out) {
        int i = get_global_id(0), next = i + 1, both[2] = {i, next};
        out[i] = both[i % 2]; }""", "64 1 1\n4 1 1\n<size=256 fill=0>")
    said = debug(tools, "break 2 if get_global_id(0) == 60; run; p next; p both; next; p both", sim)
    assert said.values() == ["<unset>", "{<unset>, <unset>}", "{60, 61}"]


def test_a_watchpoint_keeps_to_its_variable(tools):
    sim = write_sim("""kernel void test(global int *out) {
        int x = 1;
        *out = 0;
        { int x = 2;
          *out = x; }
        x = 3;
        *out += x; }""", "1 1 1\n1 1 1\n<size=4 fill=0>")
    said = debug(tools, "break 3; run; watch x; c", sim)
    assert "Old value = 1\nNew value = 3" in said[-1]


@pytest.mark.parametrize("command, message", [
    ("p nothing", "no variable 'nothing'"), ("p scael", "did you mean 'scale'"),
    ("p i +", "expected a name"), ("p i = 3", "nothing can be assigned"), ("p *i", "no array"),
    ("p p.c", "no member 'c'"), ("p &i", "no address"), ("p/q i", "the formats"),
    ("p " + "(" * 300, "nested too deeply"), ("brake 3", "did you mean 'break'"),
    ("break 3x", "is no place"), ("break 3 if", "must follow"), ("delete 7", "no breakpoint '7'"),
    ("up", "no such frame"), ("info registers", "no machine code"), ("lane 4", "from 0 to 3"),
    ("p v * 2", "one component"), ("p table * 2", "no array or pointer"),
    ("p out[32]", "<invalid>"), ("p 1 / (i - i)", "<invalid>"), ("p out[1 << 28]", "<invalid>")])
def test_wrong_commands(tools, command, message):
    assert message in debug(tools, f"break 19; run; {command}; p 1", *kernel())[2]


def test_wrong_options(tools):
    for options, message in [(["debug", "--timeout=3"], "no timeout"),
                             (["debug", "--gdb=-"], "is for Vortex"),
                             (["debug", "--commands=absent"], "cannot read absent"),
                             (["check", "--gdb=1"], "is for `heddle debug`")]:
        assert message in tools.heddle(*options, *kernel(), status=2).stderr


def test_commands_as_an_editor_saves_them(tools):
    Path("commands").write_bytes(b"\xef\xbb\xbfbreak\t13 \r\n\r\n# why\r\nrun\r\nprint  i + 5\r\n")
    assert "i + 5 = 5" in tools.heddle("debug", "--commands=commands", *kernel()).stdout


HOST = """import sys, numpy, pyopencl as cl
context = cl.create_some_context(False)
queue, data = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
program = cl.Program(context, '''kernel void fill(global int *a, int n) {
    a[get_global_id(0)] = n;
}
kernel void spin(global volatile int *a, int n) {
    for (long i = 0; i < n * 99999999999L; i++)
        { a[0] = i;
 a[1] = 0; }
}''').build()
print("asks", flush=True)
name, count = sys.stdin.readline().split()
for n in range(int(count)):
    getattr(program, name)(queue, (1 if name == "spin" else 4,), None, data, numpy.int32(n))
result = numpy.empty(4, numpy.int32)
cl.enqueue_copy(queue, result, data)
print("got", result.sum())
"""


def host(tools):
    return "--", *tools.foreign, sys.executable, write("host.py", HOST)


def test_a_host_keeps_its_input_and_never_notices(tools):
    commands = script_file("break fill if n % 3 == 1; run; p n; next; rn; p a[0]; c; p n; c")
    result = tools.heddle("debug", "--commands", commands, *host(tools), stdin=b"fill 6\n")
    shown = [line for line in result.stdout.splitlines() if line[:4] in ("n = ", "a[0]", "got ")]
    assert shown == ["n = 1", "a[0] = 0", "n = 4", "got 20"]


class Terminal:
    def __init__(self, *command):
        self.pid, self.file = pty.fork()
        if not self.pid:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execvpe(command[0], list(map(str, command)), os.environ | {"TERM": "xterm"})
        self.seen = b""

    def type(self, keys, awaited):
        os.write(self.file, keys.encode())
        while awaited.encode() not in self.seen:
            assert select.select([self.file], [], [], 20)[0], self.seen
            self.seen += os.read(self.file, 4096)
        before, _, self.seen = self.seen.partition(awaited.encode())
        return before.decode()

    def command(self, keys):
        self.type(keys, "\n")
        return self.type("", "(heddle) ")


def test_at_a_terminal(tools):
    """The program's input is a file, so the commands come from the terminal."""
    write("input", "spin 2\n")
    terminal = Terminal("sh", "-c", 'exec "$@" <input', "sh", tools.command, "debug", *host(tools))
    terminal.type("", "(heddle) ")
    terminal.command("break spin if n == 1\n")
    terminal.command("run\n")
    terminal.type("c\n", "\n")
    time.sleep(0.3)
    assert "Interrupted in spin" in terminal.type("\x03", "(heddle) ")
    assert "n + 2 = 3" in terminal.command("rint n + 2\x01p\n")
    assert "n + 2 = 3" in terminal.command("\x1b[A\n")
    terminal.type("half a li", "half a li")
    time.sleep(0.3)  # until libedit reads again, as it notices a signal only then
    terminal.type("\x03", "(heddle) ")
    assert terminal.command("next\n") != terminal.command("\n") != ""
    terminal.type("\x04", "not checked")
    assert os.waitpid(terminal.pid, 0)[1] == 0


def test_findings_are_those_of_check(tools):
    """The debugger's build has more code, and must find the same."""
    for sim in sorted((TESTS / "check/samples").glob("*.sim")):
        checked = tools.heddle("check", "--threads=1", sim, status=None)
        debugged = run(tools.command, "debug", sim, stdin=b"run\n" + b"c\n" * 50,
                       status=checked.returncode)

        def totals(result):
            return result.stderr[result.stderr.rindex("\nheddle: "):]
        assert totals(debugged) == totals(checked), sim
