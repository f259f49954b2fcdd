"""ARM programs on Mesa's drivers. Vulkan's results are judged by lavapipe."""
import re
from pathlib import Path

import pytest

import mesa_cases
from sysroots import MACHINES
from tools import TESTS, last_report, run

pytestmark = pytest.mark.long

# A case of each kind of job, of access and of control flow.
SAMPLE = ["addresses", "bitonic_sort", "buffer_atomics", "dispatch_*", "many_groups", "spill",
          "storage8", "subgroup_shuffle", "nested_loops", "last_group", "guarded_push_constants"]
SAMPLE_STEP = 48
RANDOM_SHADERS = {False: 2, True: 500}


@pytest.fixture(scope="session")
def vulkan_host(sysroot, tmp_path_factory):
    return mesa_cases.build_vulkan_host(tmp_path_factory.mktemp("hosts") / "run_vulkan", sysroot)


def under(tools, sysroot, machine, *options, command="check"):
    return [tools.command, command, "--machine", machine, "--sysroot", sysroot, *options, "--"]


def run_case(tools, sysroot, host, name, *options, machine="videocore7", command="check", **how):
    """Returns what heddle has printed, and its report."""
    prefix = under(tools, sysroot, machine, "--json", "report.json", *options, command=command)
    [folder] = mesa_cases.write_cases([mesa_cases.named_case(name)], "cases")
    result = run(*prefix, host, "results", folder, **how)
    return result.stderr, last_report()


def words_of(text):
    """Without what only one of the two disassemblers prints."""
    text = re.sub(r"\{.*\}|; link|\s\(.*", "", text)
    # Mesa's decoder loses the top bit of what the mul unit's fmov does to its operand.
    for meant, printed in (".nsat", ""), (".sat", ".abs"), (".max0", ".l"):
        text = re.sub(rf"(; fmov[^;]*)\{meant}", rf"\1{printed}", text)
    return [part.split() for part in text.split(";")]


def check_listings(tools, machine, log):
    pairs = set(re.findall(r"^MESA: info: (0x[0-9a-f]{16}) (.*)", log, re.M))
    assert len(pairs) > 1000
    words, theirs = zip(*sorted(pairs))
    Path("all.hex").write_text("\n".join(words))
    ours = tools.heddle("dis", "--machine", machine, "all.hex").stdout.splitlines()
    assert [(a, b) for a, b in zip(ours, theirs, strict=True) if words_of(a) != words_of(b)] == []


@pytest.mark.parametrize("machine", MACHINES)
def test_results_are_lavapipes_and_listings_are_mesas(tools, sysroot, machine, full):
    named = mesa_cases.named_cases()
    if not full:
        sample = mesa_cases.named_cases(*SAMPLE) + named[MACHINES.index(machine)::SAMPLE_STEP]
        named = list({case.name: case for case in sample}.values())
    cases = named + mesa_cases.random_cases(range(1, RANDOM_SHADERS[full] + 1))
    prefix = ["env", "V3D_DEBUG=qpu", "MESA_SHADER_CACHE_DISABLE=1",
              *under(tools, sysroot, machine, "--quiet")]
    outcome = mesa_cases.check(cases, ".", prefix, sysroot)
    [process] = outcome.processes
    findings = re.findall(r"^qpu@.*", process.stderr, re.M)
    assert (outcome.mismatches, findings, process.returncode) == ({}, [], 0)
    assert process.stdout.startswith("V3D ")
    assert all(name.startswith("subgroup") and machine == "videocore6" for name in outcome.skipped)
    check_listings(tools, machine, process.stderr)


@pytest.mark.parametrize("name, kind, words", [
    ("near_overrun", "out-of-bounds", ["work-item 58 of group (3, 0, 0)", "at byte 1000 of"]),
    ("far_overrun", "out-of-bounds", ["work-item 13 of group (1, 0, 0)", "at byte 67108864 of"]),
    ("overrun_into_neighbour", "out-of-bounds", ["at byte 1280 of", "has 1024 bytes"]),
    ("missing_barrier", "data-race", ["shared memory"]),
    ("lost_update", "data-race", ["work-item 4 of group", "work-item 0 of group"]),
    ("race_between_small_groups", "data-race", ["group (0, 0, 0)", "group (1, 0, 0)"]),
    ("race_between_groups", "data-race", ["global memory"])])
def test_a_planted_bug_is_found(tools, sysroot, vulkan_host, name, kind, words):
    printed, report = run_case(tools, sysroot, vulkan_host, name, "--save-sources", "saved",
                               status=1)
    assert {finding["kind"] for finding in report["findings"]} == {kind}
    finding = report["findings"][0]
    assert all(word in finding["message"] for word in words), printed
    place = finding["locations"][0]
    listing = Path("saved", place["file"]).read_text().splitlines()
    assert listing[place["line"] - 1] == finding["instruction"] and "tmua" in finding["instruction"]


def test_a_store_outside_an_image_is_a_warning(tools, sysroot, vulkan_host):
    _, report = run_case(tools, sysroot, vulkan_host, "store_outside_image")
    assert [(finding["kind"], finding["severity"]) for finding in report["findings"]] == [
        ("out-of-bounds", "warning")]


def test_a_copy_that_draws_is_refused(tools, sysroot, vulkan_host):
    name = next(iter(mesa_cases.PARTIAL_COPIES))
    printed, _ = run_case(tools, sysroot, vulkan_host, name, command="run", status=2)
    assert "a job draws" in printed and "vkCmdCopyBufferToImage" in printed


@pytest.mark.parametrize("machine", MACHINES)
def test_profile_and_the_shader_cache(tools, sysroot, vulkan_host, machine):
    """The second run takes its code from Mesa's cache, and so prints none."""
    env = {"V3D_DEBUG": "qpu", "MESA_SHADER_CACHE_DIR": "cache"}
    (first, cold), (second, warm) = (
        run_case(tools, sysroot, vulkan_host, "collatz", machine=machine, command="profile",
                 env=env)
        for _ in range(2))
    assert "ldunif" in first.partition("heddle:")[0] and "MESA: info: 0x" not in second
    assert cold["kernels"] == warm["kernels"] and cold["kernels"][0]["cycles"] > 0
    assert re.fullmatch("qpu@[0-9a-f]{12}", cold["launches"][0]["kernel"])


@pytest.mark.parametrize("machine", MACHINES)
def test_opengl_es(tools, sysroot, machine):
    command = [*under(tools, sysroot, machine), mesa_cases.build_gles_host("run_gles", sysroot)]
    result = run(*command)
    assert "V3D" in result.stdout and "0 errors, 0 warnings" in result.stderr
    assert "out-of-bounds write" in run(*command, "overrun", status=1).stderr
    assert "a job draws" in run(*command, "draw", status=None).stderr


def test_opencl_through_rusticl(tools, sysroot):
    host = mesa_cases.compile_host("run_kernel", [TESTS / "hosts/run_kernel.c"], ["-lOpenCL"],
                                   sysroot)
    _, *arguments = tools.kernel_command(
        """kernel void test(global uchar *in, global uchar *out)
           { out[get_global_id(0)] = 3 * get_global_id(0); }""",
        output_bytes=60, grid=(64, 1), group=(16, 1))
    result = run(*under(tools, sysroot, "videocore7"), host, *arguments, status=1, binary=True)
    assert result.stdout == bytes(range(0, 180, 3))
    assert "out-of-bounds write of 1 byte at byte 60 of the buffer" in result.stderr


def test_an_opencl_buffer_keeps_its_bounds_after_an_upload(tools, sysroot):
    host = mesa_cases.compile_host("host", [TESTS / "hosts/upload_then_overrun.c"], ["-lOpenCL"],
                                   sysroot)
    run(*under(tools, sysroot, "videocore6", "--json", "report.json"), host, status=1)
    findings = last_report()["findings"]
    assert sum(finding["count"] for finding in findings if finding["kind"] == "out-of-bounds") == 3


def test_a_check_says_if_its_layer_is_off(tools, sysroot, vulkan_host):
    [folder] = mesa_cases.write_cases([mesa_cases.named_case("near_overrun")], "cases")
    result = run(*under(tools, sysroot, "videocore6"), "/usr/bin/env", "VK_INSTANCE_LAYERS=",
                 vulkan_host, "results", folder)
    assert "the size of no buffer is known" in result.stderr


def test_the_pis_gpu_is_the_only_one(tools, sysroot):
    listing = run(*under(tools, sysroot, "videocore6", command="run"), "clinfo", "--list").stdout
    assert [line.partition(": ")[2][:7] for line in listing.splitlines() if "Device" in line] == [
        "V3D 4.2"]
