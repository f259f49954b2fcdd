"""The limits of input: they can be reached, and one more is refused by name."""
import os
import struct
from pathlib import Path

import pytest

from tools import TESTS, dumped, run, write, write_sim

STORE = "kernel void test(global uint *a) { *a = 1; }"
ONE = "1 1 1 1 1 1 <size=4 fill=0 dump>"


def refusal(tools, *arguments):
    return tools.heddle(*arguments, status=2).stderr


@pytest.mark.parametrize("machine, key, most, message", [
    ("warp32", "lanes", 64, "from 1 to 64"),
    ("warp32", "warps", 1024, "from 1 to 1024"),
    ("warp32", "cores", 1024, "from 1 to 1024"),
    ("warp32", "max_group_size", 4096, "from 1 to 4096"),
    ("warp32", "global_memory", 3 << 30, f"to {3 << 30}"),
    ("vortex-2.3", "lanes", 32, "at most 32 warps of 32 lanes"),
    ("vortex-2.3", "warps", 32, "at most 32 warps of 32 lanes"),
    ("vortex-2.3 --set lanes=32 --set warps=32", "cores", 64, "at most 65536"),
    ("videocore6", "lanes", 16, "4 thread slots of 16 lanes"),
])
def test_machine(tools, machine, key, most, message):
    command = ["run", "--machine", *machine.split(), write_sim(STORE, ONE), "--set"]
    assert dumped(tools.heddle(*command, f"{key}={most}").stdout) == ["1"]
    assert message in refusal(tools, *command, f"{key}={most + 1}")


def test_text_of_a_machine(tools):
    tools.heddle("run", "--set", "description=" + "x" * 127, "--", *tools.kernel_command(
        "kernel void test(global int *a, global int *b) {}"))
    for text, message in ("x" * 128, "1 to 127"), (" ", "1 to 127"), ("a\nb", "one line"):
        assert message in refusal(tools, "run", "--set", f"description={text}", "--", "true")
    stored = (TESTS / "stored/machine-1.ini").read_text()
    comment = write("m.ini", stored.replace("lanes = 12", "lanes = 12 ; " + "x" * 999))
    assert "lanes = 12\n" in tools.heddle("machines", comment).stdout
    far_apart = write("m.ini", stored.replace("lanes = 12", "lanes =" + " " * 191 + "12"))
    assert "m.ini:9: a line may have at most 199" in refusal(tools, "machines", far_apart)


@pytest.mark.parametrize("reached, passed, message", [
    ("4294967295 1 1 1 1 1", "4294967296 1 1 1 1 1", "from 1 to 4294967295"),
    ("2281422937 4042815511 1 1 1 1", "2147483648 2147483648 2 1 1 1", "2^63 work-items"),
    ("512 1 1 512 1 1", "513 1 1 513 1 1", "allows 512 work-items"),
])
def test_grid(tools, reached, passed, message):
    """The first work-item faults, which ends a launch that has begun."""
    assert "out-of-bounds" in tools.heddle("run", write_sim(STORE, f"{reached} <null>"),
                                           status=1).stderr
    assert message in refusal(tools, "run", write_sim(STORE, f"{passed} <null>"))


@pytest.mark.parametrize("space, most", [("global", 1 << 19), ("constant", 64 << 10),
                                         ("local", 48 << 10)])
def test_buffer(tools, space, most):
    def command(size):
        content = "" if space == "local" else "fill=1"
        return ["run", "--machine=warp32", "--set=global_memory=1M",
                write_sim(f"kernel void test({space} char *a) {{}}",
                          f"1 1 1 1 1 1 <size={size} {content}>")]

    tools.heddle(*command(most))
    assert f" {most} " in refusal(tools, *command(most + 1))


def test_word_of_a_sim_file(tools):
    def sim(length):
        return write_sim("kernel void test(global int *a) {}",
                         "1 1 1 1 1 1 <size=4 dump> " + "7".rjust(length, "0"))

    assert dumped(tools.heddle("run", sim(4095)).stdout) == ["7"]
    assert "over 4095 characters" in refusal(tools, "run", sim(4096))


def test_range_ends_where_it_says(tools):
    def sim(end):
        return write_sim("kernel void test(global ulong *a) {}",
                         f"1 1 1 1 1 1 <size=24 range=0:{(end + 1) // 2}:{end} dump>")

    assert dumped(tools.heddle("run", sim(2**64 - 2)).stdout)[-1] == str(2**64 - 2)
    assert "the range has" in refusal(tools, "run", sim(2**64 - 1))


@pytest.mark.parametrize("command", ["run a.bin", "run a.sim", "dis a.hex", "as a.s", "diff a a",
                                     "cc -o out a.c", "machines a.ini", "analyze a.cl"])
def test_file_size(tools, command):
    name = command.split()[-1]
    os.truncate(write(name, ""), (1 << 30) + 1)
    assert f"{name}: a file may have at most 1 GiB" in refusal(tools, *command.split())


def test_image_size(tools):
    code = struct.pack("<I", 0x13)

    def elf(*sizes):
        header = struct.pack("<4s3B9x2H5I6H", b"\x7fELF", 1, 1, 1, 2, 243, 1, 0, 52, 0, 0, 52, 32,
                             len(sizes), 0, 0, 0)
        segments = [struct.pack("<8I", 1, 52 + 32 * len(sizes), 0, 0, 4, size, 5, 4)
                    for size in sizes]
        Path("a.elf").write_bytes(header + b"".join(segments) + code)
        return "a.elf"

    assert "addi" in tools.heddle("dis", elf(1 << 31, 1 << 31)).stdout
    assert "may have 4 GiB in all" in refusal(tools, "run", elf(1 << 31, (1 << 31) + 1))
    Path("a.vxbin").write_bytes(struct.pack("<QQ", 2**32 - 4, 2**32 - 1) + code)
    assert "addi" in tools.heddle("dis", "a.vxbin").stdout
    Path("a.vxbin").write_bytes(Path("a.vxbin").read_bytes() + b"\0")
    assert "32-bit address space" in refusal(tools, "run", "a.vxbin")


def nested_includes(depth):
    for level in range(1, depth):
        write(f"{level}.h", f'#include "{level + 1}.h"\n')
    write(f"{depth}.h", STORE)
    return '#include "1.h"\n'


def nested_parentheses(depth):
    return STORE.replace("1", "(" * depth + "1" + ")" * depth)


def nested_braces(depth):
    return STORE.replace("{", "{" * depth).replace("}", "}" * depth)


@pytest.mark.parametrize("source, most", [(nested_includes, 199), (nested_parentheses, 256),
                                          (nested_braces, 256)])
def test_nesting_of_source(tools, source, most):
    assert dumped(tools.heddle("run", write_sim(source(most), ONE)).stdout) == ["1"]
    assert f" {most}" in refusal(tools, "run", write_sim(source(most + 1), ONE))


@pytest.mark.parametrize("env", [{}, {"LLVM_DISABLE_SYMBOLIZATION": "1"}])
def test_expression_that_is_too_deep_for_clang(tools, env):
    sim = write_sim(STORE.replace("1", "!" * 200000 + "1"), ONE)
    errors = run("prlimit", f"--stack={8 << 20}:", tools.command, "run", sim, env=env,
                 status=2).stderr
    assert "nested too deeply" in errors and len(errors) < 1000


def test_nesting_of_json(tools):
    def report(depth):
        rest = "[" * (depth - 1) + "]" * (depth - 1)
        return write("a.json", f'{{"format": 1, "launches": [], "more": {rest}}}')

    tools.heddle("diff", report(2048), "a.json")
    assert "at most 2048 deep" in refusal(tools, "diff", report(2049), "a.json")
