"""The timeline that --perfetto writes."""
import json
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import mesa_cases
from test_mesa import under, vulkan_host  # noqa: F401
from test_vortex_3 import compile_kernels
from test_vortex_hosts import kernel
from tools import last_report, run, write_sim

PROFILE = "profile", "--perfetto", "timeline.json"


def read():
    """The file, and its slices and marks, each of which starts as the one before ends."""
    trace = json.loads(Path("timeline.json").read_text(), parse_float=Decimal)
    tracks = {event["tid"]: event["args"]["name"] for event in trace["traceEvents"]
              if event["name"] == "thread_name"}
    events = [{"dur": 0, "track": tracks[event["tid"]], **event} for event in trace["traceEvents"]
              if event["ph"] in "Xi"]
    for before, event in zip(events, events[1:]):
        assert event["ts"] == before["ts"] + before["dur"]
    return trace, events


def steps(events):
    return [(event["name"], event["args"].get("bytes")) for event in events]


HOST = """
import pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
a = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4096))
b = cl.Buffer(context, 0, 4096)
source = "kernel void test(global int *a) { a[get_global_id(0)]++; }"
test = cl.Program(context, source).build().test
cl.enqueue_fill_buffer(queue, b, b"1234", 0, 2048)
cl.enqueue_copy(queue, b, a, byte_count=2048)
test(queue, (64,), None, a)
test(queue, (1024,), None, a)
cl.enqueue_copy(queue, bytearray(4096), a, buffer_origin=(0, 0), host_origin=(0, 0),
                region=(16, 8), buffer_pitches=(64,))
cl.enqueue_map_buffer(queue, a, cl.map_flags.READ, 0, 100, "u1")[0].base.release(queue)
shared = cl.SVM(cl.csvm_empty(context, 300, "u1"))
cl.enqueue_copy(queue, shared, bytearray(300))
cl.enqueue_copy(queue, bytearray(300), shared)
"""


def test_opencl(tools):
    tools.heddle(*PROFILE, "--json", "report.json", "--launches", "2", "--set", "clock_mhz=500",
                 "--set", "memory_bytes_per_cycle=8", "--", *tools.foreign, sys.executable, "-c",
                 HOST, env={"PYOPENCL_NO_CACHE": "1"})
    trace, events = read()
    assert steps(events) == [
        ("write", 4096), ("fill", 2048), ("copy", 2048), ("test", None), ("test", None),
        ("read", 128), ("map", 100), ("unmap", 100), ("write", 300), ("read", 300)]
    write, fill, copy, unchosen, launch = events[:5]
    assert (write["track"], write["args"]["call"]) == ("transfers", "clCreateBuffer")
    assert write["dur"] == copy["dur"] == 2 * fill["dur"] == Decimal(4096) / 8 / 500
    assert (unchosen["ph"], unchosen["args"]) == ("i", {"chosen": False})
    [reported] = last_report()["launches"]
    assert (launch["track"], launch["dur"] * 500) == ("launches", reported["cycles"])
    assert launch["args"]["counters"] == reported["counters"]
    assert {"GB/s": 4} in [event["args"] for event in trace["traceEvents"] if event["ph"] == "C"]
    assert "incomplete" not in trace["otherData"]


@pytest.mark.parametrize("machine, version", [("vortex-1.x", 10), ("vortex-2.3", 23)])
def test_vortex(tools, machine, version):
    code = kernel(version, "a", "slli a1, a1, 1")
    tools.heddle(*PROFILE, "--machine", machine, "--", tools.build / f"tests/vortex_host_{version}",
                 code)
    done = steps(read()[1])
    at = done.index((str(code), None))
    assert ("write", 64) in done[:at] and ("read", 64) in done[at:]


def test_vortex_3(tools):
    compile_kernels(tools)
    tools.heddle(*PROFILE, "--machine", "vortex-3.0", "--", tools.build / "tests/vortex_grid",
                 "k.vxbin", "reverse", 8, 8)
    events = read()[1]
    [at] = [i for i, event in enumerate(events) if event["track"] == "launches"]
    assert events[at - 1]["name"] == "write" and events[at + 1]["name"] == "read"


@pytest.mark.long
@pytest.mark.parametrize("machine", ["videocore7", "rogue-bxs-4-64"])
def test_jobs_that_copy_and_fill(tools, sysroot, vulkan_host, machine):  # noqa: F811
    cases = mesa_cases.write_cases(mesa_cases.named_cases("copy_7_9_70001", "fill_4_252"), "cases")
    run(*under(tools, sysroot, machine, *PROFILE[1:], "--allow-no-launch", command="profile"),
        vulkan_host, "results", *cases)
    done = steps(read()[1])
    assert [sum(size for name, size in done if name == kind) for kind in ("copy", "fill")] == \
        [70001, 252]


def test_a_run_that_is_incomplete_says_so(tools):
    sim = write_sim("kernel void test(global int *a) { a[1 << 24] = 1; }", "1 1 1 1 1 1 <size=4> 0")
    tools.heddle(*PROFILE, sim, status=1)
    trace, (launch, gap) = read()
    assert trace["otherData"]["incomplete"] and not launch["args"]["completed"]
    assert "incomplete" in gap["track"] and "test" in gap["name"]
