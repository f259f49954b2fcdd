"""Modules of SPIR-V, good and bad."""
import random
import re
import struct
from pathlib import Path

import numpy
import pytest

from checking import check, verdicts
from spirv_modules import assembled, compiled
from tools import TESTS, dumped, run, write

SHIFT = """kernel void test(global int *a)
{
    size_t i = get_global_id(0);
    if (i % 2)
        a[i + 1] = i;
}
"""


def sim_of(module, buffer):
    return write("k.sim", f"{module}\ntest\n4 1 1 4 1 1 {buffer}\n")


def run_module(tools, module, **how):
    Path("m.spv").write_bytes(module)
    return run(*tools.under(), tools.host, "m.spv", "", 96, 4, 1, 4, 1, binary=True, **how)


@pytest.mark.parametrize("bits", [32, 64])
def test_a_sim_file_takes_a_module(tools, bits):
    sim = sim_of(compiled(SHIFT, bits=bits), "<size=20 fill=0 dump>")
    assert dumped(tools.heddle("run", sim).stdout) == ["0", "0", "1", "0", "3"]


def test_vortex_takes_only_32_bits(tools):
    sim = sim_of(compiled(SHIFT, bits=32), "<size=20 fill=0 dump>")
    assert dumped(tools.heddle("run", "--machine=vortex-2.3", sim).stdout)[4] == "3"
    compiled(SHIFT)
    assert "Vortex has 32" in tools.heddle("run", "--machine=vortex-2.3", sim, status=2).stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_findings_have_the_lines_of_the_source(tools, level):
    result, findings = check(tools, sim_of(compiled(SHIFT, "-g", level), "<size=16 fill=0>"))
    assert verdicts(findings) == [("out-of-bounds", {5})] and "a[i + 1] = i;" in result.stderr


def test_analyze_and_profile_have_them_too(tools):
    module = compiled(SHIFT, "-g")
    assert "`get_global_id` at line 3" in tools.heddle("analyze", module).stdout
    assert "a[i + 1] = i;" in tools.heddle("profile", sim_of(module, "<size=20 fill=0>")).stderr


def test_what_the_oldest_translator_lacks(tools):
    result = run_module(tools, assembled(TESTS / "spirv/version_1_4.spvasm"))
    assert numpy.frombuffer(result.stdout, numpy.uint32).reshape(4, 6).tolist() == [
        [0, 1, 6 * i, 5, i, 40 + i] for i in range(4)]


@pytest.mark.parametrize("selector", ["int", "long"])
def test_blocks_before_their_dominators(tools, selector):
    """The translator writes a few like that. Here all but the entry are in reverse."""
    module = compiled(f"""kernel void test(global int *a) {{
        int i = get_global_id(0);
        for ({selector} n = 0; n <= i; n++)
            switch (n) {{ case 1: a[i] += 10; break; case 2: a[i] *= 2; break; default: a[i]++; }}
    }}""")
    text, end = run("spirv-dis", "--raw-id", module).stdout.split("OpFunctionEnd", 1)
    head, entry, *blocks = re.split(r"(?m)^(?= *%\d+ = OpLabel)", text)
    assert "OpSwitch" in text
    text = "".join([head, entry, *reversed(blocks), "OpFunctionEnd", end])
    module.write_bytes(assembled(write("reversed.spvasm", text)))
    result = tools.heddle("run", sim_of(module, "<size=16 fill=0 dump>"))
    assert dumped(result.stdout) == ["1", "11", "22", "23"]


@pytest.mark.parametrize("name, title", [
    ("_ZTSZ4mainEUlN4sycl3_V12idILi1EEEE_", "main::{lambda(id<1>)#1}"),
    ("_ZTS7productIiE", "product<int>"), ("_Z4fillPi", "fill(int*)"), ("_Zebra", "_Zebra")])
def test_names_of_cxx_are_demangled(tools, name, title):
    write("k.sim", f"{compiled(SHIFT.replace('test', name))}\n{name}\n1 1 1 1 1 1 <size=4 fill=0>")
    assert tools.report("k.sim")[1]["launches"][0]["kernel"] == title


@pytest.mark.parametrize("old, new, words", [
    ("OpStore %p0 %r0", "OpStore %p0 %x", "not valid SPIR-V"),
    ("Physical64 OpenCL", "Logical GLSL450", "Vulkan")])
def test_a_bad_module_gets_a_log(tools, old, new, words):
    text = (TESTS / "spirv/version_1_4.spvasm").read_text().replace(old, new)
    assert words in run_module(tools, assembled(write("bad.spvasm", text)), status=3).stderr


def test_a_version_from_the_future_is_named(tools):
    module = assembled(TESTS / "spirv/version_1_4.spvasm")
    result = run_module(tools, module[:4] + struct.pack("<I", 0x10700) + module[8:], status=3)
    assert "the module is SPIR-V 1.7" in result.stderr


def test_a_damaged_module_never_harms_the_host(tools, seed):
    rng, module = random.Random(seed), bytearray(assembled(TESTS / "spirv/version_1_4.spvasm"))
    module[rng.randrange(10, len(module) // 2) * 2] = rng.randrange(64)
    result = run_module(tools, module, status=None)
    assert result.returncode == 0 or result.returncode in (1, 3) and "error" in result.stderr
