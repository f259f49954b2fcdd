"""Suites that others wrote, as Debian packages them."""
import json
import re
import shutil
import xml.etree.ElementTree as xml
from collections import Counter
from pathlib import Path

import pytest

from checking import check
from tools import run, write

# PoCL fails these too, but for the last.
PIGLIT_FAILURES = {
    # It creates a kernel without calling clBuildProgram.
    "api@clcreateprogramwithbinary",
    # It asks a queue of the host for CL_QUEUE_SIZE, which only one on the device has.
    "api@clgetcommandqueueinfo",
    # It does not know version 3.0.
    "api@clgetdeviceinfo",
    # It passes a null platform, which the ICD loader replaces by the default one.
    "api@clgetextensionfunctionaddressforplatform",
    # Its header is missing from the package.
    "program@build@include-directories",
    # It expects -cl-denorms-are-zero to flush, which OpenCL leaves optional.
    "program@execute@amdgcn-f32-inline-immediates",
}
# These really overrun their buffers.
PIGLIT_OVERRUNS = {"constant_load_global_store_1", "opencl_pmk_kernel", "simple_long",
                   "simple_ulong", "v_bswap_v2u16", "v_clz_u16", "v_firstbit_u16",
                   *(f"{load}_{space}_offset" for load in ("vload3", "vload_half3")
                     for space in ("private", "local"))}
PYOPENCL_FAILURES = {"test_struct_reduce"}  # its kernel does not compile, on PoCL either
PYOPENCL_TESTS = "/usr/share/doc/python-pyopencl-doc/examples"
HOUR = 3600


def on_warp32(tools, *command, **how):
    return run(*tools.under("--machine", "warp32"), *tools.foreign, *command, timeout=HOUR, **how)


def test_clinfo_runs_clean(tools):
    result = on_warp32(tools, "clinfo", "--all-props")
    assert re.search(r"Number of platforms +1\n", result.stdout)
    assert re.search(r"Device Type +GPU\n", result.stdout)
    result = on_warp32(tools, "clinfo")
    assert not re.search(r"error|<printDeviceInfo", result.stdout) and not result.stderr


@pytest.mark.long
def test_piglit(tools, full):
    """The sample leaves out the builtins whose tests were generated."""
    sample = [] if full else ["-x", "builtin@builtin", "-x", "v(load|store)@", "-x", "store@store"]
    on_warp32(tools, "piglit", "run", "cl", "-c", "--timeout", 600, *sample, "results",
              env={"PIGLIT_COMPRESSION": "none"}, status=None)
    with open("results/results.json") as file:
        results = {name: test["result"] for name, test in json.load(file)["tests"].items()}
    print(Counter(results.values()))
    assert {name for name in results if results[name] not in ("pass", "skip")} <= PIGLIT_FAILURES
    assert Counter(results.values())["pass"] >= (697 if full else 200)


@pytest.mark.parametrize("name", ["load-hi16", "load-lo16", "store-hi16"])
def test_piglit_in_opencl_c_2(tools, name):
    """piglit skips these unless the device has all of OpenCL C 2.0, which includes pipes."""
    [piglit] = Path("/usr/lib").glob("*/piglit")
    source = (piglit / f"tests/cl/program/execute/{name}-generic.cl").read_text()
    test = write("test.cl", source.replace("clc_version_min: 20", "build_options: -cl-std=CL2.0"))
    output = on_warp32(tools, piglit / "bin/cl-program-tester", test).stdout
    assert output.endswith('{"result": "pass" }\n')


@pytest.mark.parametrize("name", ["wrapper", "clmath", "array", "algorithm"])
def test_pyopencl(tools, name, full):
    if not full and name != "wrapper":
        pytest.skip("only with --full")
    shutil.copytree(PYOPENCL_TESTS, "suite")
    on_warp32(tools, "/usr/bin/python3", "-m", "pytest", "--junitxml=r.xml",
              f"suite/test_{name}.py", env={"PYOPENCL_TEST": "0"}, status=None)
    cases = list(xml.parse("r.xml").iter("testcase"))
    failed = {case.get("name").split("[")[0] for case in cases
              if case.find("failure") is not None or case.find("error") is not None}
    assert failed <= PYOPENCL_FAILURES
    assert sum(len(case) == 0 for case in cases) > len(cases) / 2


@pytest.mark.parametrize("routine", ["xaxpy", "xdot", "xgemv", "xgemm"])
@pytest.mark.long
def test_clblast(tools, routine):
    output = on_warp32(tools, f"clblast_test_{routine}").stdout
    assert sum(map(int, re.findall(r"(\d+) test\(s\) passed", output))) > 0
    assert set(re.findall(r"(\d+) test\(s\) failed", output)) == {"0"}


def check_on_warp32(tools, *command, **how):
    return check(tools, "--machine", "warp32", "--", *tools.foreign, *command, timeout=HOUR, **how)


def test_check_has_no_false_alarm_on_piglit(tools, full):
    tests = "program@execute" + ("" if full else "@(.*struct|.*-memory|constant-load)")
    _, findings = check_on_warp32(tools, "piglit", "run", "cl", "-c", "--timeout", 600, "-t", tests,
                                  "results", status=None)
    findings = [finding for finding in findings if finding["kind"] != "leak"]  # of its events
    assert {finding["kind"] for finding in findings} == {"out-of-bounds"}
    assert {finding["kernel"] for finding in findings} <= PIGLIT_OVERRUNS


@pytest.mark.parametrize("routine", ["xaxpy", "xdot", "xgemm"])
def test_check_has_no_false_alarm_on_clblast(tools, routine, full):
    if not full and routine == "xgemm":
        pytest.skip("only with --full")
    result, findings = check_on_warp32(tools, f"clblast_test_{routine}")
    assert not findings and set(re.findall(r"(\d+) test\(s\) failed", result.stdout)) == {"0"}
