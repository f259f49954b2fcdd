"""What `heddle check` finds between the commands of an OpenCL host."""
import ctypes
import platform
import struct
from pathlib import Path

import pytest

from checking import check
from test_check_reports import calls
from tools import LLVM, TESTS, last_report, run

HOST = TESTS / "hosts/host_bugs.c"
RACE, MAYBE = ("command-race", "error"), ("command-race", "warning")
UNORDERED = "no event, barrier or wait of the host orders the two"
CHANGED = "the host changes memory that clEnqueue"
CASES = {
    "two_queues": (RACE, "of kernel twice", "of kernel fill", "byte 0 of argument 'x'"),
    "two_calls": (RACE, "clEnqueueCopyBuffer reads byte 12 of its buffer, which "
                        "clEnqueueFillBuffer writes"),
    "late_queue": (MAYBE, "its accesses were not recorded"),
    "rectangles": (RACE, "byte 31 "),
    "svm_race": (RACE, "clEnqueueSVMMemcpy", "byte 508 "),
    **dict.fromkeys(["interleaved_bytes", "barrier", "marker", "user_event", "callback", "polling",
                     "other_thread", "sub_buffer", "image", "unmap_elsewhere", "one_destination",
                     "address_reused", "atomics"], (RACE, UNORDERED)),
    **dict.fromkeys(["reuse_staging", "reuse_after_early_end", "free_staging", "relay",
                     "early_map"], (RACE, CHANGED)),
    "never_waits": (RACE, "the host never waits for it"),
    "early_argument": (RACE, "clCreateBuffer reads memory that clEnqueueReadBuffer writes"),
    "no_map": (RACE, "byte 4 of argument 'x', which the host has changed with no map or write"),
    "no_write": (MAYBE, "with no map or write since clCreateBuffer"),
    "change_of_unread_bytes": (RACE, "byte 1020 "),
    "svm_no_map": (RACE, "byte 4 of argument 'x', which the host has changed"),
    "never_fetched": (MAYBE, "no map or read follows"),
    "write_read_map": (RACE, "clEnqueueUnmapMemObject ends a mapping for reading", "byte 8 "),
    "write_after_unmap": (RACE, "while it was not mapped"),
    "pinned": (RACE, "a pointer into a mapping that has ended"),
    "one_memory_in_turn": (RACE, "another object over the same host memory"),
    "one_memory_at_once": (RACE, "another object over the same host memory"),
    "sizes": (("api-misuse", "warning"), "'size_t* x'", "4 bytes on this device and 8 on the host"),
    "sizes_in_struct": (("api-misuse", "warning"), "'Shape* x': the buffer holds size_t"),
    "flag_never_set": (("uninitialized", "warning"), "written 512 of them, the first at offset 0"),
    "short_grid": (("uninitialized", "warning"), "clEnqueueMapBuffer", "last 4, from offset 1020"),
    "blank_texel": (("uninitialized", "warning"), "clEnqueueReadImage", "the last 16"),
    "fetch_nothing_twice": (("uninitialized", "warning"), "nothing has written any"),
    "member_never_set": (("uninitialized", "warning"), "the first at offset 4"),
    "lose_events": (("leak", "warning"), "18 events are never released, and outlive their context"),
    "pile_up_events": (("leak", "warning"), "500 events are never released"),
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    path = tmp_path_factory.mktemp("host") / "host_bugs"
    run(f"clang-{LLVM}", "-g", "-rdynamic", HOST, "-lOpenCL", "-o", path)
    return path


def findings_of(tools, host, name, *words, bits=None):
    bits = bits or (32 if name.startswith("sizes") else 64)
    return check(tools, "--allow-no-launch", "--set", f"address_bits={bits}", "--", *tools.foreign,
                 host, name, *words)[1]


def line_of(mark):
    return next(number for number, line in enumerate(HOST.read_text().splitlines(), 1)
                if f"/* {mark} */" in line)


@pytest.mark.parametrize("name", CASES)
def test_a_bug_is_found_once_and_its_twin_is_clean(tools, host, name):
    verdict, *phrases = CASES[name]
    [finding] = findings_of(tools, host, name)
    assert (finding["kind"], finding["severity"]) == verdict
    assert [phrase for phrase in phrases if phrase not in finding["message"]] == [], finding
    assert findings_of(tools, host, name, "fixed") == []


def test_both_calls_are_named_with_their_lines(tools, host):
    [finding] = findings_of(tools, host, "two_calls")
    assert (finding["call"], finding["other"]["call"]) == ("clEnqueueCopyBuffer",
                                                           "clEnqueueFillBuffer")
    assert [(place["file"], place["line"]) for place in finding["locations"] + finding["notes"]] \
        == [(str(HOST), line_of(mark)) for mark in [
            "second call", "first call", "caller", "first call", "caller"]]


def test_sizes_are_fine_where_they_have_the_hosts_width(tools, host):
    assert findings_of(tools, host, "sizes", bits=64) == []


def has_debug_registers():
    """Tries perf_event_open for a breakpoint on data, in user mode."""
    number = {"x86_64": 298, "aarch64": 241}.get(platform.machine())
    word = ctypes.c_uint64()
    event = struct.pack("IIQQQQQIIQQ", 5, 72, 0, 0, 0, 0, 0x60, 0, 3, ctypes.addressof(word), 8)
    return number and ctypes.CDLL(None).syscall(number, event, 0, -1, -1, 8) >= 0


def test_a_read_before_the_wait_is_found_at_its_line(tools, host):
    if not has_debug_registers():
        pytest.skip("Linux allows no breakpoints on data here")
    [finding] = findings_of(tools, host, "early_read")
    assert "the host reads or writes memory that clEnqueueReadBuffer writes" in finding["message"]
    assert finding["notes"][-1]["line"] == line_of("early access")
    assert findings_of(tools, host, "early_read", "fixed") == []


def test_a_suppression_may_name_the_call(tools, host):
    Path("known").write_text("command-race:clEnqueueCopyBuffer\n")
    assert check(tools, "--allow-no-launch", "--suppressions", "known", "--", *tools.foreign, host,
                 "two_calls")[1] == []
    assert len(last_report()["suppressed"]) == 1


PRELUDE = """
any = call("clCreateCommandQueue", context, device[0], 1, 0)
other = call("clCreateCommandQueue", context, device[0], 0, 0)
big, done, side = buffer(4 * count), words(0), words(0)
call("clEnqueueWriteBuffer", queue, a, 1, 0, 256, host, 0, 0, 0)
call("clEnqueueMarker", queue, done)
def copy(on, source, target, at=0, after=(), event=0):
    call("clEnqueueCopyBuffer", on, source, target, 0, at, 4, len(after),
         words(*after) if after else 0, event)
    for used in after:
        call("clReleaseEvent", used)
"""
LONG_PROGRAMS = {
    "unordered": "for i in range(count): copy(any, a, big, 4 * i)",
    "readers_then_writers": """
for i in range(count // 2): copy(any, a, big, 4 * i)
call("clEnqueueBarrier", any)
for i in range(count // 2): copy(any, big, a); call("clEnqueueBarrier", any)""",
    "ping_pong": """
for i in range(count): copy([queue, other][i % 2], *[(a, b), (b, a)][i % 2], 0, [done[0]], done)""",
    "side_inputs": """
for i in range(count // 2):
    copy(any, a, big, 4 * i, event=side)
    copy(any, a, b, 0, [done[0], side[0]], done)""",
    "pending_transfers": """
for i in range(count):
    call(["clEnqueueReadBuffer", "clEnqueueWriteBuffer"][i % 2], queue, a, 0, 0, 256, host, 0, 0, 0)
""",
}


@pytest.mark.parametrize("name", LONG_PROGRAMS)
@pytest.mark.long
def test_long_programs_take_linear_time(tools, name):
    def seconds(count):
        script = f"count = {count}{PRELUDE}{LONG_PROGRAMS[name]}\n" \
                 'for each in queue, other, any: call("clFinish", each)\n' \
                 "import time; print(time.process_time())"
        result, findings = calls(tools, script, "--allow-no-launch", timeout=120)
        assert findings == []
        return float(result.stdout)
    assert seconds(100000) < 25 * seconds(10000)
