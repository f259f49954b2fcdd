"""ARM programs on Mesa's PowerVR driver, whose results are judged by lavapipe."""
import re
from pathlib import Path

import pytest

import mesa_cases
import usc_listings
from test_mesa import run_case, under, vulkan_host  # noqa: F401
from tools import last_report, run

pytestmark = pytest.mark.long

CORE = "rogue-bxs-4-64"
CORES = [CORE, "rogue-gx6250", "rogue-axe-1-16m", "rogue-bxe-4-32", "rogue-bxm-4-64",
         "rogue-gx6650", "rogue-bxe-2-32", "rogue-g6110", "rogue-ge7800", "rogue-ge8300"]
# The other cores that Mesa knows, each as the machine that it differs from in nothing else.
REVISIONS = [("rogue-bxm-4-64", "36.56.104.183"), ("rogue-gx6250", "4.45.2.58"),
             ("rogue-ge8300", "22.67.54.30"), ("rogue-ge8300", "22.68.54.30")]
# A case of each kind of job, of access and of control flow; and of what an older core does
# otherwise.
SAMPLES = {CORE: ["reduction", "compare_and_swap", "dispatch_indirect", "spill", "nested_loops",
                  "timeline", "wide_arithmetic", "texel_buffer_atomics",
                  "shared_atomics", "copy_7_9_70001", "load_store_rgba16f_*",
                  "fetch_rgba8_3d_*", "gather_rgba8_cube_*", "clear_image_rgb10_a2_*"],
           "rogue-gx6250": ["copy_7_9_70001", "sample_*_repeat_nearest_linear_nearest"],
           "rogue-ge8300": ["copy_0_5_4099", "single_items"]}
RANDOM_SHADERS, RANDOM_SHADERS_ELSEWHERE = 500, 40
# The driver gets these wrong, as docs/rogue.md says.
MISCOMPILED = {"large_array", "update_4_16388", "seed_167", "seed_433"}
FAIL_IN_DRIVER = {("rogue-ge8300", "copy_7_9_70001"), ("rogue-axe-1-16m", "spill_across_barrier"),
                  ("rogue-bxe-2-32", "seed_7"),
                  *(("rogue-axe-1-16m", f"seed_{seed}") for seed in (7, 16, 23, 25, 36, 37, 38))}
# Its buffers are aligned to less than the driver asks for.
UNFIT = {"one_memory"}


@pytest.mark.parametrize("machine, bvnc", [(core, None) for core in CORES] + REVISIONS)
def test_results_are_lavapipes_and_listings_are_mesas(tools, sysroot, machine, bvnc, full):
    if not full and (bvnc or machine not in SAMPLES):
        pytest.skip("only with --full")
    shaders = (RANDOM_SHADERS_ELSEWHERE if full else 0, RANDOM_SHADERS if full else 1)
    cases = [case for case in (mesa_cases.named_cases(*[] if full else SAMPLES[machine])
                               + mesa_cases.random_cases(range(1, 1 + shaders[machine == CORE])))
             if case.name not in MISCOMPILED | UNFIT and (machine, case.name) not in FAIL_IN_DRIVER]
    prefix = ["env", "PCO_DEBUG_PRINT=cs,binary", "MESA_SHADER_CACHE_DISABLE=1",
              *under(tools, sysroot, machine, "--quiet", *["--set", f"bvnc={bvnc}"] * bool(bvnc))]
    outcome = mesa_cases.check(cases, ".", prefix, sysroot)
    [process] = outcome.processes
    findings = re.findall(r"^usc@.*", process.stderr, re.M)
    assert (outcome.mismatches, findings, process.returncode) == ({}, [], 0)
    assert process.stdout.startswith("PowerVR ") and len(outcome.matched) > len(outcome.skipped)
    different, shaders = usc_listings.differences(
        lambda file: tools.heddle("dis", "--machine", CORE, file).stdout, process.stdout)
    assert shaders and different == []


BUGS = {
    "near_overrun": ("out-of-bounds", "work-item 58 of group (3, 0, 0)", "at byte 1000 of"),
    "shared_overrun": ("out-of-bounds", "work-item 127 of", "at byte 512 of"),
    "private_overrun": ("out-of-bounds", "at byte 1600 of", "private memory"),
    "store_outside_image": ("out-of-bounds", "outside an image"),
    "missing_barrier": ("data-race", "shared memory"),
    "lost_update": ("data-race", "work-item 4 of group", "work-item 0 of group"),
    "race_between_groups": ("data-race", "global memory"),
    "unset_shared": ("uninitialized", "is stored to global memory"),
    "unset_shared_after_barrier": ("uninitialized", "work-item 0 of group (0, 0, 0)"),
    "unset_private": ("uninitialized", "work-item 72 of group (1, 0, 0)"),
    "constant_overrun": ("uninitialized", "is stored to global memory"),
    "barrier_without_lanes": ("barrier-divergence", "group (0, 0, 0): only 64 of the group's 128"),
    "barrier_after_return": ("barrier-divergence", "group (1, 0, 0): only 64 of the group's 128"),
    # The last, since its fault ends the device.
    "far_overrun": ("out-of-bounds", "work-item 13 of group (1, 0, 0)", "at byte 67108864 of")}


def test_planted_bugs_are_found(tools, sysroot, vulkan_host):  # noqa: F811
    folders = mesa_cases.write_cases(list(map(mesa_cases.named_case, BUGS)), "cases")
    run(*under(tools, sysroot, CORE, "--json", "report.json"), vulkan_host, "results", *folders,
        status=1)
    report = last_report()
    for (name, (kind, *words)), launch in zip(BUGS.items(), report["launches"], strict=True):
        own = [finding for finding in report["findings"] if finding["kernel"] == launch["kernel"]]
        severity = "warning" if name == "store_outside_image" else "error"
        assert {(f["kind"], f["severity"]) for f in own} == {(kind, severity)}, name
        assert all(word in own[0]["message"] for word in words), own[0]["message"]


def test_a_copy_that_the_chip_cannot_make_is_refused(tools, sysroot, vulkan_host):  # noqa: F811
    printed, _ = run_case(tools, sysroot, vulkan_host, "update_4_16388", machine=CORE,
                          command="run", status=2)
    assert "more than 16,384 pixels" in printed


def test_profiles(tools, sysroot, vulkan_host):  # noqa: F811
    names = ["reduction", "float_arithmetic", "column_of_shared_tile", "empty_groups",
             "sample_base_rgba8_2d_13x22_edge_linear_unnormalized"]
    folders = mesa_cases.write_cases(list(map(mesa_cases.named_case, names)), "cases")
    result = run(*under(tools, sysroot, "rogue-bxm-4-64", "--json", "report.json",
                        command="profile"), vulkan_host, "results", *folders)
    kernels = last_report()["kernels"]
    reduction, floats, column, empty, sampling = kernels
    assert "the ALU's phases 0, 1 and 2 work in" in result.stderr
    assert reduction["cycles"] < 3 * reduction["counters"]["warp_instructions"]

    groups, phases = floats["counters"]["warp_instructions"], floats["alu_phases"]
    assert floats["cycles"] * floats["utilisation"] == pytest.approx(2 * groups, rel=0.1)
    assert groups > phases["phase_0"] > phases["phase_1"] > 0

    counters, occupancy = column["counters"], column["occupancy"]
    assert counters["local_store_passes"] == 2 * counters["local_store_requests"]
    assert counters["local_load_passes"] == 32 * counters["local_load_requests"]
    assert (occupancy["limiter"], occupancy["resident_warps"]) == ("local-memory", 4 * 4)

    assert empty["cycles"] == pytest.approx(176 * 200, rel=0.02)
    assert "starts work-groups" in empty["verdict"]["message"]
    assert sampling["counters"]["texture_hits"] > sampling["counters"]["texture_misses"] > 0


def test_code_that_is_cut_short_is_named(tools):
    Path("code").write_bytes(bytes.fromhex("99d200d33c"))
    result = tools.heddle("dis", "--machine", CORE, "code", status=2)
    assert "code: the code is cut short at byte 0" in result.stderr


@pytest.mark.parametrize("value", ["36.53.104", "36.53.104.70000", "36.53.104.796.1", "a.b.c.d"])
def test_a_bad_bvnc_is_refused(tools, value):
    result = tools.heddle("run", "--machine", CORE, "--set", f"bvnc={value}", "--", "true",
                          status=2)
    assert "bvnc must be four numbers" in result.stderr
