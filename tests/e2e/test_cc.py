"""heddle cc. Programs run on heddle, and also on upstream's simx where the variables SIMX_1 and
SIMX_2 name it for 1.x and 2.3."""
import os
import re
import struct
from pathlib import Path

import pytest

from tools import TESTS, run, write

PROGRAMS = TESTS / "cc"
SIMX = {"vortex-1.x": ("SIMX_1", ["-i"]), "vortex-2.3": ("SIMX_2", [])}
each_machine = pytest.mark.parametrize("machine", SIMX)


def build(tools, machine, *arguments, output="a.elf", **how):
    return tools.heddle("cc", "--machine", machine, *arguments, "-o", output, **how)


def printed(result):
    return re.findall(r"^#\d+: (.*)", result.stdout, re.MULTILINE)


def execute(tools, image="a.elf", status=0, **keys):
    settings = [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]
    return tools.heddle("run", "--quiet", "--timeout", 60, *settings, image, status=status)


def expected_of(name, machine):
    if name == "spawn":
        return ["constructed 1 time, 0.667", "destructed"]
    if name == "intrinsics":
        newer = ["exchange 131 130 133 132", "count 1 2 3 4"] if machine == "vortex-2.3" else []
        return ["split 1501 1486 1486 1486", "serial 1 2 4 8", "meet 13 2 13 13", *newer]
    run("gcc", "-O1", "-ffp-contract=off", PROGRAMS / f"{name}.c", "-lm", "-o", "host")
    return run("./host").stdout.splitlines()


@each_machine
@pytest.mark.parametrize("name", ["control", "arithmetic"])
@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_agrees_with_the_host(tools, machine, name, level):
    assert not build(tools, machine, level, "-g", "-Wall", PROGRAMS / f"{name}.c").stderr
    expected = expected_of(name, machine)
    for warps, lanes in [(4, 4), (2, 32), (3, 1)]:
        assert printed(execute(tools, warps=warps, lanes=lanes)) == expected


@each_machine
def test_spawning_on_any_device(tools, machine):
    build(tools, machine, PROGRAMS / "spawn.c")
    for cores, warps, lanes in [(1, 4, 4), (3, 2, 3), (4, 32, 2), (2, 1, 32)]:
        result = execute(tools, cores=cores, warps=warps, lanes=lanes)
        assert printed(result) == expected_of("spawn", machine)
    assert "a block has 6 threads" in execute(tools, status=1, warps=1).stdout


@each_machine
@pytest.mark.parametrize("level", ["-O2", "-O0", "-Oz"])
def test_intrinsics(tools, machine, level):
    build(tools, machine, level, PROGRAMS / "intrinsics.c")
    assert printed(execute(tools)) == expected_of("intrinsics", machine)


@each_machine
@pytest.mark.parametrize("name", ["control", "arithmetic", "spawn", "intrinsics"])
def test_on_simx(tools, machine, name):
    variable, options = SIMX[machine]
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    if (machine, name) == ("vortex-1.x", "spawn"):
        # Blocks of one warp: this simx loses a warp whose `bar` is overtaken by the last warp's.
        options = ["-w", 2, "-t", 8, *options]
    build(tools, machine, PROGRAMS / f"{name}.c", output="a.bin")
    assert printed(run(os.environ[variable], *options, "a.bin")) == expected_of(name, machine)


@pytest.mark.parametrize("xlen", [32, 64])
def test_register_variables(tools, xlen):
    source = write("a.c", """#include <vx_spawn.h>
        #define TP register char *self __asm__("tp");
        __thread int own;
        int wrong;
        OUTSIDE
        static void task(int id, void *unused) {
            INSIDE
            if ((unsigned long)((char *)&own - self) > 128)
                wrong = 1;
        }
        int main(void) { vx_spawn_tasks(16, task, 0); return wrong; }""")
    options = "vortex-2.3", f"--set=xlen={xlen}", source
    assert "error: a local register" in build(tools, *options, "-DOUTSIDE=", "-DINSIDE=TP",
                                              status=2).stderr
    assert not build(tools, *options, "-DOUTSIDE=TP", "-DINSIDE=").stderr
    execute(tools)


def test_an_undefined_function_on_rv64(tools):
    source = write("a.c", "int f(void);\nint main(void) { return f(); }")
    assert re.match(r"a.c:2:\d+: error: 'f' is declared but never defined",
                    build(tools, "vortex-3.0", "--set=xlen=64", source, status=2).stderr)


def simt_instructions(tools, machine, body):
    """Those in a task with that body."""
    build(tools, machine, write("a.c", f"""#include <vx_spawn.h>
        volatile int sink;
        static __attribute__((noinline)) int twice(int x) {{ return sink = 2 * x, x + 1; }}
        void task(int id, void *argument) {{ int n = *(int *)argument; {body} }}
        int main(void) {{ vx_spawn_tasks(8, task, &(int){{3}}); return twice(0) - 1; }}"""))
    execute(tools)
    listing = re.search(r"^task:\n(.*?)\n\n", tools.heddle("dis", "a.elf").stdout, re.M | re.S)[1]
    return re.findall(r"vx_(split|join|pred)\b", listing)


@each_machine
def test_only_divergent_branches_part_lanes(tools, machine):
    uniform = "for (int i = 0; i < n; i++) if (twice(i) > vx_warp_id()) sink = id;"
    assert simt_instructions(tools, machine, uniform) == []
    assert simt_instructions(tools, machine, uniform + "if (id < n) sink = 1;") == ["split", "join"]
    assert simt_instructions(tools, machine, "do sink = id; while (id-- > n);") == ["pred"]


@each_machine
@pytest.mark.parametrize("ending, code", [
    ("return 7;", 7), ("return vx_core_id() == 1 ? 9 : 0;", 9), ("abort();", 134),
    ("vx_spawn_tasks(2, leave, 0); return 0;", 5)])
def test_exit_code(tools, machine, ending, code):
    build(tools, machine, write("a.c", f"""#include <stdlib.h>
        #include <vx_spawn.h>
        void leave(int id, void *argument) {{ if (id == 1) exit(5); }}
        int main(void) {{ {ending} }}"""))
    assert f"exit code {code}" in execute(tools, status=1, cores=2).stderr


@each_machine
@pytest.mark.parametrize("code", [0, 5])
def test_any_warp_may_exit(tools, machine, code):
    build(tools, machine, write("a.c", f"""#include <stdlib.h>
        #include <vx_spawn.h>
        void leave(int id, void *argument) {{ if (id == 13) exit({code}); }}
        int main(void) {{ vx_spawn_tasks(16, leave, 0); return 9; }}"""))
    result = execute(tools, status=int(code != 0), cores=1)
    assert not code or f"exit code {code}" in result.stderr


@each_machine
def test_formats_files_and_options(tools, machine):
    write("include/word.h", '#define WORD "two words"\n')
    write("near.h", "#error the one beside the source comes first\n")
    write("src/near.h", "int other(void);\n")
    write("src/a.c", """#include <stdio.h>
        #include <word.h>
        #include "near.h"
        void main(void) { printf("%s %s %d\\n", WORD, TEXT, other()); }""")
    write("b.cpp", """
        static int twice(int x) { return 2 * x; }
        static int (*volatile f)(int) = twice;
        static int value = f(21);
        extern "C" int other() { return value; }""")
    for image in ["a.elf", "a.bin", "a.vxbin"]:
        build(tools, machine, "-w", "-Iinclude", "-D", 'TEXT="a \\\\b"', "-std=gnu11", "-std=c++17",
              "src/a.c", "b.cpp", output=image)
        assert printed(execute(tools, image)) == ["two words a \\b 42"]
    flat, headed = Path("a.bin").read_bytes(), Path("a.vxbin").read_bytes()
    start, end = struct.unpack_from("<QQ", headed)
    assert headed[16:] == flat and start == 0x80000000 and end >= start + len(flat)


@each_machine
def test_faults_have_lines(tools, machine):
    build(tools, machine, write("a.c", "int main(void)\n{\n    __builtin_trap();\n}\n"))
    assert re.search("a.c:3:.*has trapped", execute(tools, status=1).stderr)


@each_machine
def test_the_example(tools, machine):
    build(tools, machine, TESTS.parent / "examples/primes.c")
    assert printed(execute(tools, cores=4, lanes=32)) == ["2262 primes below 20000"]


@each_machine
def test_kernels_need_a_launch(tools, machine):
    build(tools, machine, write("k.cl", "kernel void k(global int *p) { *p = 1; }"))
    assert "nothing has told it which to launch" in execute(tools, status=1).stdout


@each_machine
def test_bitcode_with_doubles_is_refused(tools, machine):
    llvm = b"""target triple = "nvptx-unknown-unknown"
        target datalayout = "p:32:32"
        define spir_kernel void @k(ptr addrspace(1) %p) {
          store double 1.0, ptr addrspace(1) %p
          ret void
        }"""
    result = run(tools.build / "libexec/heddle-compile", "lower", machine, stdin=llvm, status=1)
    assert "no cl_khr_fp64" in result.stderr


@pytest.mark.parametrize("name, source, message", [
    ("a.c", "int main(void)\n{\n    return x;\n}", r"a.c:3:12: error: .*'x'\n.*return x;\n.*\^"),
    ("a.c", "int f(void);\nint main(void)\n{\n    return f();\n}",
     r"a.c:4:\d+: error: 'f' is declared but never defined\n.*return f\(\);\n.*\^"),
    ("a.c", "int f(void) { return 0; }", "no function 'main'"),
    ("k.cl", "kernel void k(global double *p) { *p = 1; }", "k.cl:1:.*cl_khr_fp64"),
    ("k.cl", "int f(int);\nkernel void k(global int *p) { *p = f(1); }",
     r"k.cl:2:.*'f'.*\n.*\n.*\^"),
    ("a.c", "#include <setjmp.h>\njmp_buf b;\nint f(void) { return setjmp(b); }\n"
     "int (*p)(void) = f;\nint main(void) { return p(); }", "a.c:3:.*several lanes"),
    ("a.f", "", "does not end in")])
def test_errors_in_the_source(tools, name, source, message):
    assert re.search(message, build(tools, "vortex-2.3", write(name, source), status=2).stderr)
    assert not Path("a.elf").exists()


@pytest.mark.parametrize("arguments, message", [
    ("a.c", "-o OUTPUT"), ("a.c -o", "needs a value"), ("a.c -o a.c", "would overwrite"),
    ("b.c -o x", "cannot read b.c"), ("a.c k.cl -o x", "either C or OpenCL C"),
    ("a.c -o none/x", "cannot write none/x"), ("a.c -fpic -o x", "unknown option '-fpic'"),
    ("--machine vortex-2.0 a.c -o x", "vortex-2.0 is none of them")])
def test_errors_in_the_command(tools, arguments, message):
    write("a.c", "int main(void) { return 0; }")
    assert message in tools.heddle("cc", *arguments.split(), status=2).stderr
