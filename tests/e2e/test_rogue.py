"""ARM programs on Mesa's PowerVR driver, whose results are judged by lavapipe."""
import re
from pathlib import Path

import pytest

import mesa_cases
from test_mesa import run_case, under, vulkan_host  # noqa: F401

pytestmark = pytest.mark.long

CORE = "rogue-bxs-4-64"
CORES = [CORE, "rogue-gx6250", "rogue-axe-1-16m", "rogue-bxe-4-32", "rogue-bxm-4-64",
         "rogue-gx6650"]
# A case of each kind of job, of access and of control flow; and of what an older core does
# otherwise.
SAMPLES = {CORE: ["reduction", "compare_and_swap", "dispatch_indirect", "spill", "nested_loops",
                  "wide_arithmetic", "shared_atomics", "copy_7_9_70001", "load_store_rgba16f_*",
                  "fetch_rgba8_3d_*", "gather_rgba8_cube_*", "clear_image_rgb10_a2_*"],
           "rogue-gx6250": ["copy_7_9_70001", "sample_*_repeat_nearest_linear_nearest"]}
RANDOM_SHADERS = 500
# The driver gets these wrong, as docs/rogue.md says.
MISCOMPILED = {"large_array", "update_4_16388"}
# Its buffers are aligned to less than the driver asks for.
UNFIT = {"one_memory"}

OPS = {"movwm": "movc", "cbs": "bbyp", "ftb": "bbyp", "rev": "bbyp", "shuffle": "bbyp"}


def registers_in(text):
    return set(re.findall(r"\b(?:r|vi|cf|sh|sc|sr|idx)\d+", text)) - {"sc0"}


def mesas_group(text):
    """Its condition, the names of its ops, and its registers."""
    names = re.findall(r"(?:p[012]\w*|ctrl|backend): ([a-z0-9_]+)", text)
    names = ["bbyp" if name.startswith(("bbyp", "msk")) else OPS.get(name, name) for name in names]
    return text.partition("{")[0].split()[:1] == ["if(p0)"], sorted(set(names)), registers_in(text)


def our_group(text):
    words = re.sub(r"^\w+: (\(ignorepe\) |if\(\S+ |repeat \d |atom )*([^=;]+ = )?", "", text)
    names = [re.sub("bbyp.*", "bbyp", re.match(r"\w+", op)[0]) for op in words.split("; ")]
    return " if(p0) " in text, sorted(set(names)), registers_in(text)


def bytes_of(dump):
    """Rows that repeat the one before are left out of it."""
    code = b""
    for offset, row in re.findall(r"^(\w{6}) (.*)", dump, re.M):
        code += code[-16:] * ((int(offset, 16) - len(code)) // 16) + bytes.fromhex(row)
    return code


def check_listings(tools, log):
    shaders = re.findall(r"^shader ir after passes:\n(.*?)^shader binary after encoding:\n.*?"
                         r"((?:^[0-9A-F]{6} [0-9A-F ]+\n|^\*\n)+)", log, re.M | re.S)
    assert shaders
    for listing, dump in set(shaders):
        Path("code").write_bytes(bytes_of(dump))
        ours = tools.heddle("dis", "--machine", CORE, "code").stdout.splitlines()
        theirs = re.findall(r"^ +\d{4,}: (.*)", listing, re.M)
        assert [(a, b) for a, b in zip(ours, theirs, strict=True)
                if our_group(a) != mesas_group(b)] == []


@pytest.mark.parametrize("machine", CORES)
def test_results_are_lavapipes_and_listings_are_mesas(tools, sysroot, machine, full):
    if not full and machine not in SAMPLES:
        pytest.skip("only with --full")
    named = mesa_cases.named_cases(*[] if full else SAMPLES[machine])
    cases = [case for case in named if case.name not in MISCOMPILED | UNFIT]
    cases += mesa_cases.random_cases(range(1, 1 + (RANDOM_SHADERS if full else machine == CORE)))
    prefix = ["env", "PCO_DEBUG_PRINT=cs,binary", "MESA_SHADER_CACHE_DISABLE=1",
              *under(tools, sysroot, machine, "--quiet")]
    outcome = mesa_cases.check(cases, ".", prefix, sysroot)
    [process] = outcome.processes
    findings = re.findall(r"^usc@.*", process.stderr, re.M)
    assert (outcome.mismatches, findings, process.returncode) == ({}, [], 0)
    assert process.stdout.startswith("PowerVR ") and len(outcome.matched) > len(outcome.skipped)
    check_listings(tools, process.stdout)


@pytest.mark.parametrize("name, kind, words", [
    ("near_overrun", "out-of-bounds", ["work-item 58 of group (3, 0, 0)", "at byte 1000 of"]),
    ("far_overrun", "out-of-bounds", ["work-item 13 of group (1, 0, 0)", "at byte 67108864 of"]),
    ("missing_barrier", "data-race", ["shared memory"]),
    ("lost_update", "data-race", ["work-item 4 of group", "work-item 0 of group"]),
    ("race_between_groups", "data-race", ["global memory"]),
    ("unset_shared", "uninitialized", ["is stored to global memory"])])
def test_a_planted_bug_is_found(tools, sysroot, vulkan_host, name, kind, words):  # noqa: F811
    printed, report = run_case(tools, sysroot, vulkan_host, name, machine=CORE, status=1)
    assert {finding["kind"] for finding in report["findings"]} == {kind}
    assert all(word in report["findings"][0]["message"] for word in words), printed


def test_a_store_outside_an_image_is_a_warning(tools, sysroot, vulkan_host):  # noqa: F811
    _, report = run_case(tools, sysroot, vulkan_host, "store_outside_image", machine=CORE)
    assert [(finding["kind"], finding["severity"]) for finding in report["findings"]] == [
        ("out-of-bounds", "warning")]


def test_a_copy_that_the_chip_cannot_make_is_refused(tools, sysroot, vulkan_host):  # noqa: F811
    printed, _ = run_case(tools, sysroot, vulkan_host, "update_4_16388", machine=CORE,
                          command="run", status=2)
    assert "more than 16,384 pixels" in printed


def test_a_profile_counts_instruction_groups(tools, sysroot, vulkan_host):  # noqa: F811
    """Each takes at least two cycles, and the barriers must open."""
    printed, report = run_case(tools, sysroot, vulkan_host, "reduction", machine=CORE,
                               command="profile")
    _, plain = run_case(tools, sysroot, vulkan_host, "reduction", machine=CORE, command="run")
    [kernel], [launch] = report["kernels"], plain["launches"]
    assert re.fullmatch("usc@[0-9a-f]{12}", launch["kernel"])
    assert 2 <= kernel["cycles"] / launch["counters"]["warp_instructions"] < 3, printed


def test_code_that_is_cut_short_is_named(tools):
    Path("code").write_bytes(bytes.fromhex("99d200d33c"))
    result = tools.heddle("dis", "--machine", CORE, "code", status=2)
    assert "code: the code is cut short at byte 0" in result.stderr


@pytest.mark.parametrize("value", ["36.53.104", "36.53.104.70000", "36.53.104.796.1", "a.b.c.d"])
def test_a_bad_bvnc_is_refused(tools, value):
    result = tools.heddle("run", "--machine", CORE, "--set", f"bvnc={value}", "--", "true",
                          status=2)
    assert "bvnc must be four numbers" in result.stderr
