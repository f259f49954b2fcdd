"""What `heddle check` says of a finding, what it knows of the host's calls, and its files."""
import os
import pty
import subprocess
import sys

import pytest

from checking import check, kinds
from tools import TESTS, last_report, write, write_sim

SAMPLES = TESTS / "check/samples"
WRITE_ALL = 'call("clEnqueueWriteBuffer", queue, a, 1, 0, 256, host, 0, 0, 0)\n'


def calls(tools, script, *options, **how):
    return check(tools, *options, "--", *tools.foreign, sys.executable, "-B", "-S",
                 TESTS / "hosts/opencl_calls.py", script, **how)


def test_an_access_is_told_by_name_index_and_size(tools):
    sim = write_sim("kernel void test(global float2 *out)\n{\n"
                    "\tout[get_global_id(0) + get_global_id(1)] = 1;\n}",
                    "8 2 1 4 1 1 <size=56 fill=0>")
    result, [finding] = check(tools, sim)
    assert result.stderr.startswith(
        "k.cl:3:43: error: kernel test, work-item (7, 0, 0): out-of-bounds write of 8 bytes at "
        "out[7]; 'out' has 7 elements in 56 bytes of global memory [out-of-bounds, 3 times]\n"
        "\tout[get_global_id(0) + get_global_id(1)] = 1;\n\t" + 41 * " " + "^\n")
    assert finding["object"] == {"name": "out", "space": "global", "size": 56, "offset": 56,
                                 "index": 7}
    assert result.stderr.endswith("1 error, 0 warnings\n  k.cl:3:43: "
                                  "out-of-bounds, 3 times, in kernel test\n")


def test_a_race_has_both_sides_and_the_barrier_that_falls_short(tools):
    sim = write_sim("""kernel void test(global int *out) {
        local int tile[2][4];
        if (get_local_id(0) == 2) tile[1][3] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 40) *out = tile[1][3];
    }""", "64 1 1 64 1 1 <size=4 noinit>")
    result, [finding] = check(tools, sim)
    assert (finding["work_item"], finding["other"]["work_item"]) == ([40, 0, 0], [2, 0, 0])
    assert "read of 4 bytes at tile[1][3] in local memory" in finding["message"]
    assert [note["line"] for note in finding["notes"]] == [5, 3]
    assert "k.cl:4:9: error: " in result.stderr and "barrier lacks CLK_LOCAL" in result.stderr


def test_a_race_is_one_finding_whichever_barrier_falls_short(tools):
    sim = write_sim("""kernel void test(global int *out) {
        if (get_local_id(0) == 2) out[get_group_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_group_id(0))
            barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 40) out[2 + get_group_id(0)] = out[get_group_id(0)];
    }""", "128 1 1 64 1 1 <size=16 fill=0>")
    _, [finding] = check(tools, sim)
    assert (finding["race"], finding["count"]) == ("barrier-flag", 2) and "cause" not in finding


def test_a_member_without_a_value_is_told_by_its_offset(tools):
    sim = write_sim("""typedef struct { char tag; int low, high; } span;
        kernel void test(global span *out) { span s; s.tag = s.low = 1; *out = s; }""",
                    "1 1 1 1 1 1 <size=12 char noinit>")
    _, [finding] = check(tools, sim)
    assert finding["message"].endswith("as byte 8 of the 12 that are copied")


def test_a_variable_is_one_cause_wherever_it_is_inlined(tools):
    sim = write_sim("""int pick(int n) { int picked; if (n) picked = n; return picked; }
        kernel void test(global int *out) {
            out[1] = pick(out[0]);
            out[2] = pick(out[0]); }""", "1 1 1 1 1 1 <size=12 fill=0>")
    _, [finding] = check(tools, sim)
    assert finding["count"] == 2


def test_programs_from_one_template_share_their_race(tools):
    host = """if 1:
        import pyopencl as cl
        context = cl.create_some_context(False)
        queue = cl.CommandQueue(context)
        for name, element in ("a", "int"), ("a", "float"), ("b", "int"):
            source = "kernel void %s(global %s *out) {\\n*out = get_global_id(0); }" % (
                name, element)
            kernel = cl.Kernel(cl.Program(context, source).build(), name)
            kernel(queue, (2,), (1,), cl.Buffer(context, 0, 4)).wait()"""
    _, findings = check(tools, "--", *tools.foreign, sys.executable, "-c", host)
    assert [(finding["kernel"], finding["count"]) for finding in findings] == [("a", 2), ("b", 1)]


def test_a_struct_argument_keeps_its_name(tools):
    sim = write_sim("""typedef struct { int taps[2], count; } filter;
        kernel void test(global int *out, filter f) { *out = f.taps[f.count]; }""",
                    "1 1 1 1 1 1 <size=4 noinit> <size=12 int fill=2>")
    assert "within 'f'" in check(tools, sim)[0].stderr


@pytest.mark.parametrize("name", ["x", "x1", "add"])
def test_a_variable_has_the_name_that_the_source_gives_it(tools, name):
    """LLVM adds a number to a name that it has had before, such as that of a sum."""
    sim = write_sim(f"""kernel void test(global int *out) {{
        {{ int x = out[0] + 1; out[1] = x; }}
        {{ int {name}; out[2] = {name}; }}
        {{ int {name}[2] = {{1}}; out[3] = {name}[out[0]]; }} }}""", "1 1 1 1 1 1 <size=16 fill=2>")
    assert [finding["object"]["name"] for finding in check(tools, sim)[1]] == [name, name]


def test_an_uninitialized_value_has_its_birth(tools):
    result, _ = check(tools, SAMPLES / "tariff.sim")
    assert "tariff.cl:6:5: note: 'rate' is declared" in result.stderr


def test_launches_add_up_to_one_finding(tools):
    _, [finding] = calls(tools, WRITE_ALL + "for n in 240, 248: launch(a, buffer(n), 64)")
    assert finding["count"] == 6 and finding["locations"][0]["text"].startswith("        to[")


@pytest.mark.parametrize("script, expected", [
    ("launch(a, b, 1)", "uninitialized"),
    (WRITE_ALL + "launch(a, b, 64); launch(b, a, 64)", None),
    (WRITE_ALL + "launch(a, b, 63); launch(b, a, 64)", "uninitialized"),
    ('call("clEnqueueFillBuffer", queue, a, host, 1, 0, 255, 0, 0, 0); launch(a, b, 63)', None),
    ('call("clEnqueueFillBuffer", queue, a, host, 1, 0, 255, 0, 0, 0); launch(a, b, 64)',
     "uninitialized"),
    ('call("clEnqueueWriteBuffer", queue, a, 1, 3, 40, host, 0, 0, 0);'
     'call("clEnqueueCopyBuffer", queue, a, b, 3, 0, 80, 0, 0, 0); launch(b, a, 10)', None),
    ('call("clEnqueueWriteBuffer", queue, a, 1, 3, 39, host, 0, 0, 0);'
     'call("clEnqueueCopyBuffer", queue, a, b, 3, 0, 80, 0, 0, 0); launch(b, a, 10)',
     "uninitialized"),
    ('p = call("clEnqueueMapBuffer", queue, a, 1, 2, 0, 256, 0, 0, 0, 0);'
     'call("clEnqueueUnmapMemObject", queue, a, p, 0, 0, 0); launch(a, b, 64)', None),
    (WRITE_ALL + 'call("clReleaseMemObject", a); launch(buffer(256), b, 1)', "uninitialized"),
    (WRITE_ALL + "launch(a, buffer(256, 4), 1)", "read-only"),
    (WRITE_ALL + 'launch(a, call("clCreateSubBuffer", b, 0, 0x1220, words(0, 128), 0), 33)',
     "out-of-bounds"),
    (WRITE_ALL + 'launch(a, call("clCreateSubBuffer", a, 0, 0x1220, words(128, 128), 0), 32)',
     None),
    ('a = buffer(512); call("clEnqueueWriteBuffer", queue, a, 1, 0, 512, host, 0, 0, 0);'
     'launch(a, call("clCreateSubBuffer", a, 0, 0x1220, words(128, 256), 0), 64)', "data-race"),
])
def test_what_the_host_does_to_buffers_is_known(tools, script, expected):
    assert kinds(calls(tools, script)[1]) == {expected} - {None}


MISUSES = {
    'call("clSetKernelArg", kernel, 2, 8, host)':
    "clSetKernelArg returns CL_INVALID_ARG_SIZE: argument 2 of kernel copy, 'int n': arg_size is 8",
    'call("clSetKernelArg", kernel, 3, 4, host)': "arg_index is 3, but kernel copy has 3 arguments",
    'call("clEnqueueTask", queue, kernel, 0, 0, 0)':
    "clEnqueueTask returns CL_INVALID_KERNEL_ARGS: argument 0 of kernel copy, 'from', has not",
    'call("clCreateKernel", program, b"cpoy", 0)': "(did you mean 'copy'?)",
    'call("clEnqueueReadBuffer", queue, a, 1, 4, 256, host, 0, 0, 0)':
    "clEnqueueReadBuffer returns CL_INVALID_VALUE: offset 4 and size 256 reach beyond",
    'call("clEnqueueCopyBuffer", queue, a, kernel, 0, 0, 4, 0, 0, 0)': "dst_buffer is no buffer",
    'call("clCreateBuffer", context, 0, 4, host, 0)': "host_ptr is given, but flags lacks",
    'call("clEnqueueMarkerWithWaitList", queue, 1, 0, 0)': "is 1, but event_wait_list is NULL",
    'call("clGetDeviceInfo", device[0], 0x102b, 1, host, 0)': "param_value_size is 1, but",
    "launch(a, b, 0, group=5)": "local_work_size does not suit kernel copy: the group size 5",
}


def test_wrong_calls_are_explained(tools):
    _, findings = calls(tools, "\n".join(MISUSES), "--allow-no-launch")
    assert len(findings) == len(MISUSES) and kinds(findings) == {"api-misuse"}
    for finding, words in zip(findings, MISUSES.values()):
        assert words in finding["message"] and finding["severity"] == "error"


def test_probing_and_doubtful_calls_are_warnings(tools):
    _, findings = calls(tools, 'call("clGetDeviceInfo", device[0], 1, 4, host, 0);'
                        'call("clEnqueueMapBuffer", queue, b, 1, 2, 0, 4, 0, 0, 0, 0);'
                        "launch(a, b, 0)")
    assert [(f["severity"], f["call"]) for f in findings] == [
        ("warning", "clGetDeviceInfo"), ("warning", "clEnqueueNDRangeKernel")]


@pytest.mark.parametrize("rule, covers", [
    ("data-race:tiled_product.cl:14", True), ("*:samples/*.cl", True),
    ("  data-race : tiled_*  # known\r", True), ("data-race:tiled_product.cl:1", False),
    ("uninitialized:*", False)])
def test_suppressions(tools, rule, covers):
    result, findings = check(tools, "--suppressions", write("s.txt", f"# ours\n\n{rule}\n"),
                             SAMPLES / "tiled_product.sim")
    assert len(findings) == (not covers)
    assert len(last_report().get("suppressed", [])) == covers
    assert ("1 suppressed" if covers else "s.txt:3: this suppression has matched") in result.stderr


@pytest.mark.parametrize("text, words", [
    ("\ndata-rase:k.cl", "s.txt:2: 'data-rase' is no kind of finding (did you mean 'data-race'?)"),
    ("data-race:", "s.txt:1: expected KIND:PATTERN"), ("\0", "not a text file")])
def test_bad_suppressions(tools, text, words):
    assert words in tools.heddle("check", "--suppressions", write("s.txt", text), "--", "true",
                                 status=2).stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(tools, no_color):
    reading, writing = pty.openpty()
    subprocess.run([tools.command, "check", "--quiet", SAMPLES / "tariff.sim"], stderr=writing,
                   env=os.environ | {"TERM": "xterm", "NO_COLOR": no_color})
    os.close(writing)
    assert (b"\033[1;31m error: " in os.read(reading, 4096)) != bool(no_color)
    os.close(reading)


def test_a_launch_that_never_ends_keeps_its_findings(tools):
    sim = write_sim("kernel void test(volatile global int *p) { while (!p[1]) ++*p; }",
                    "1 1 1 1 1 1 <size=4 fill=0>")
    assert kinds(check(tools, "--timeout", 0.2, sim)[1]) == {"out-of-bounds", "timeout"}
