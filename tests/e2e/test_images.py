"""What kernels make of images. tests/api/test_images.c has the host's side."""
import json
import pickle
from pathlib import Path

import numpy
import pytest

from tools import HAS_OCLGRIND, TESTS, run, write, write_sim

OCLGRIND = ["env", "OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so"]


def results_of(*runner):
    run(*runner, "/usr/bin/python3", TESTS / "hosts/images.py", 1, 100, "results")
    return pickle.loads(Path("results").read_bytes())


@pytest.mark.skipif(not HAS_OCLGRIND, reason="Oclgrind is not installed")
@pytest.mark.parametrize("options", [[], ["--set", "lanes=5", "--engine", "native"]])
def test_every_format_and_sampler_agrees_with_oclgrind(tools, options, full):
    if options and not full:
        pytest.skip("only with --full")
    ours, theirs = results_of(*tools.under(*options), *tools.foreign), results_of(*OCLGRIND)
    assert ours.keys() == theirs.keys() and len(ours) > 1000
    for case, values in ours.items():
        is_blended = case[-1] is True
        numpy.testing.assert_allclose(values, theirs[case], rtol=0, atol=2e-5 * is_blended,
                                      err_msg=str(case))


def test_vortex_has_none(tools):
    source = "kernel void test(global int *a, read_only image2d_t i) { *a = get_image_width(i); }"
    result = run(*tools.under("--machine", "vortex-2.3"), *tools.kernel_command(source), status=3)
    assert ".cl:1:63: error" in result.stderr
    assert "images are not supported on Vortex" in result.stderr


# Launches the kernel `test` with two images of SIDE x SIDE floats, in groups of that shape.
HOST = """
import sys, numpy, pyopencl as cl
side, x, y = map(int, sys.argv[1:])
context = cl.create_some_context(interactive=False)
queue, shape = cl.CommandQueue(context), (side, side)
images = [cl.image_from_array(context, numpy.ones(shape, "f4"), mode=mode) for mode in "rw"]
cl.Program(context, open("k.cl").read()).build().test(queue, shape, (x, y), *images).wait()"""
HEAD = ("kernel void test(read_only image2d_t in, write_only image2d_t out) "
        "{ int x = get_global_id(0), y = get_global_id(1);\n")


def report_of(tools, command, body, *options, side=64, group=(8, 8), status=0):
    write("k.cl", f"{HEAD}{body} }}")
    tools.heddle(command, "--json", "r.json", *options, "--", *tools.foreign, "/usr/bin/python3",
                 "-c", HOST, side, *group, status=status)
    return json.loads(Path("r.json").read_text())


def test_a_write_beyond_the_layers_is_dropped(tools):
    write("k.cl", """kernel void test(write_only image2d_array_t out) {
        for (int i = 0; i < 3; i++) write_imagef(out, (int4)(0, 0, i, 0), 5 + i);
        write_imagef(out, (int4)(0, 0, -1, 0), 9); }""")
    host = """if True:
        import numpy, pyopencl as cl
        context = cl.create_some_context(interactive=False)
        queue, texels = cl.CommandQueue(context), numpy.zeros(2, "f4")
        image = cl.Image(context, 0, cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT),
                         (1, 1, 2), is_array=True)
        cl.Program(context, open("k.cl").read()).build().test(queue, (1,), None, image)
        cl.enqueue_copy(queue, texels, image, origin=(0, 0, 0), region=(1, 1, 2))
        print(*texels)"""
    assert run(*tools.under(), *tools.foreign, "/usr/bin/python3", "-c", host).stdout == "5.0 6.0\n"


def test_a_sim_file_cannot_give_one(tools):
    sim = write_sim("kernel void test(read_only image2d_t i) {}", "1 1 1 1 1 1 <size=4>")
    assert "use a host program" in tools.heddle("run", sim, status=2).stderr


def test_the_texture_cache_holds_squares(tools):
    """A line of 64 bytes is 4 x 4 floats. So a warp of 8 x 4 asks for two, whichever way up."""
    for point in "x, y", "y, x":
        report = report_of(tools, "profile", f"float4 a = read_imagef(in, (int2)({point}));\n"
                           "write_imagef(out, (int2)(x, y), a);")
        lines = {line["line"]: line["counters"] for line in report["launches"][0]["lines"]}
        assert lines[2]["texture_requests"] == lines[3]["image_writes"] == 64 * 64 // 32
        assert lines[2]["texture_misses"] == 64 * 64 // 16 and "texture_hits" not in lines[2]


def test_two_clusters_share_a_texture_unit(tools):
    """At one lane a cycle, a unit takes a cycle for each read. Each point depends on the last."""
    body = ("float4 a = 0; for (int i = 0; i < 64; i++) "
            "a += read_imagef(in, (int2)(x ^ (i + (int)a.y) % 2, y));"
            "write_imagef(out, (int2)(x, y), a);")
    shared, own = (report_of(tools, "profile", body, "--set", "texture_lanes=1", *options,
                             side=96)["kernels"][0] for options in ([], ["--set=texture_cores=1"]))
    assert shared["cycles"] == pytest.approx(96 * 96 * 64 / 3, rel=.1)
    assert own["cycles"] == pytest.approx(96 * 96 * 64 / 6, rel=.1)
    assert "texture unit" in shared["verdict"]["message"]
    assert shared["advice"][0]["kind"] == "texture"
    assert shared["counters"]["texture_hits"] > 20 * shared["counters"]["texture_misses"]


def test_the_blur_example(tools):
    cycles = {}
    for name in "buffer", "image", "half":
        result = tools.heddle("profile", "--json", name, "--", tools.build / "examples/blur",
                              f"blur_{name}")
        assert "verified" in result.stdout
        cycles[name] = json.loads(Path(name).read_text())["launches"][0]["cycles"]
    assert cycles["image"] < cycles["half"] < cycles["buffer"]
    assert "texture_requests" in tools.heddle("diff", "buffer", "image").stdout


def sampled(how, point):
    return f"const sampler_t s = {how}; a = read_imagef(in, s, {point});"


NONE, LINEAR = "CLK_ADDRESS_NONE | CLK_FILTER_NEAREST", "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR"


@pytest.mark.parametrize("body, kind, message", [
    ("a = read_imagef(in, (int2)(x + 1, y));", "out-of-bounds",
     "(15, 0, 0): out-of-bounds read of the image 'in' at (16, 0); it has 16 x 16 texels"),
    ("write_imagef(out, (int2)(x, y - 1), a);", "out-of-bounds", "image 'out' at (0, -1)"),
    (sampled(NONE, "(float2)(x - .5f, y)"), "out-of-bounds", "(-0.5, 0)"),
    ("a.x = read_imagei(in, (int2)0).x;", "image-misuse", "CL_FLOAT, which need read_imagef"),
    (sampled(LINEAR, "(int2)0"), "image-misuse", "integer coordinates need"),
    ("int2 p; p.x = x; a = read_imagef(in, p);", "uninitialized", "from 'p' is used in an address"),
    ("float4 b; b.y = 1; a = b;", "uninitialized", "from 'b' is stored"),
    ("float4 b; b.x = 1; a = b;", None, None),
    (sampled(LINEAR, "(float2)(x * 9, -y)"), None, None)])
def test_check(tools, body, kind, message):
    """The images have one channel."""
    report = report_of(tools, "check", f"float4 a = 0; {body} write_imagef(out, (int2)(x, y), a);",
                       side=16, status=1 if kind else 0)
    assert [finding["kind"] for finding in report["findings"]] == [kind] * bool(kind)
    assert not kind or message in report["findings"][0]["message"]


@pytest.mark.parametrize("images, message", [
    ("[::-1]", "'image2d_t in': it is read_only, but the image has CL_MEM_WRITE_ONLY"),
    (" and [cl.Image(context, 0, images[0].format, shape)] * 2",
     "one image as read_only 'in' and as write_only 'out'")])
def test_check_access_qualifiers(tools, images, message):
    write("k.cl", HEAD + "}")
    result = tools.heddle("check", "--", *tools.foreign, "/usr/bin/python3", "-c",
                          HOST.replace("*images", f"*(images{images})"), 8, 8, 8, status=1)
    assert message in result.stderr


def test_check_finds_nothing_in_right_programs(tools):
    result = tools.heddle("check", "--", tools.build / "examples/blur")
    assert "0 errors, 0 warnings" in result.stderr
    results_of(tools.command, "check", "--", *tools.foreign)
