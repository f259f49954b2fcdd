"""What a profile charges for approximate maths and for doubles, and which time programs see."""
import json
from pathlib import Path

import numpy
import pytest

from profiles import line, profile, profile_kernel
from tools import dumped, write, write_sim

MANY = {"items": 6144, "group": 64}


def maths(tools, expression, *options):
    body = f"float x = as_float(a[i] + 0x3f800000);\nx = {expression};\nb[i] = as_uint(x);"
    return profile_kernel(tools, body, *options, **MANY)


def test_approximate_function_is_one_instruction_of_the_special_unit(tools):
    named = maths(tools, "half_log2(native_sin(native_exp2(x)))")
    relaxed = maths(tools, "log2(sin(exp2(x)))", "--build-options=-cl-fast-relaxed-math")
    for kernel in named, relaxed:
        assert line(kernel, 3)["counters"]["warp_instructions"] == 3 * 6144 // 32
        assert kernel["mix"]["special"] == 3 * 6144 // 32
        assert 3 not in [advice["line"] for advice in kernel["advice"]]


def test_advice_names_a_builtin_and_not_its_insides(tools):
    """A large sine has branches and reads a table, and a logarithm divides."""
    [advice] = [advice for advice in maths(tools, "log2(x) + sin(x * i * 99)")["advice"]
                if advice["line"] == 3]
    assert advice["kind"] == "precise-builtin"
    assert advice["message"].endswith("try native_sin and native_log2")


@pytest.mark.parametrize("prefix", ["", "native_"])
def test_advice_offers_vortex_no_fast_form_that_it_lacks(tools, prefix):
    kernel = maths(tools, f"{prefix}log2(x) + {prefix}sin(x * i * 99)", "--machine", "vortex-2.3",
                   "--set", "lanes=16")
    [advice] = [advice for advice in kernel["advice"] if advice["line"] == 3]
    assert advice["message"].startswith("software sin and log2")
    assert advice["message"].endswith("try a short polynomial")
    assert 0 not in [entry["line"] for entry in kernel["lines"]]


@pytest.mark.parametrize("machine, expression", [
    ("warp32", "work_group_scan_inclusive_add(x)"), ("warp32", "smoothstep(0, x, x + i)"),
    ("vortex-2.3", "logb(nextafter(ldexp(x, i), 0))"), ("vortex-2.3", "get_global_id(a[i] & 1)")])
def test_advice_is_silent_on_a_builtin_without_a_remedy(tools, machine, expression):
    body = f"float x = a[i];\nx = {expression};\nb[i] = as_uint(x);"
    standard = ["--build-options=-cl-std=CL2.0"] * (machine == "warp32")
    kernel = profile_kernel(tools, body, "--machine", machine, *standard, items=1024, group=16)
    assert [advice for advice in kernel["advice"] if advice["line"] == 3] == []


def test_advice_names_software_doubles(tools):
    kernel = profile_kernel(tools, "b[i] = tgamma(a[i] + 1.5f);", "--machine", "vortex-2.3",
                            items=16, group=16)
    assert kernel["advice"][0]["message"].startswith("tgamma takes doubles")


def test_what_helps_only_the_model_comes_last(tools):
    kernel = profile_kernel(tools, "b[i] = pow(a[i] + 2.0f, i);", items=6144, group=16)
    assert kernel["advice"][0]["kind"] == "precise-builtin"
    assert "the chip would pack" in kernel["advice"][-1]["message"]
    assert kernel["advice"][-1]["share"] == 0


def test_approximate_functions_are_accurate(tools):
    """A result may be off by 4 units in its last place, or for a sine in that of 1."""
    x = numpy.float32([0, -0.0, 1, -1, numpy.inf, -numpy.inf, numpy.nan, 1e-40, 128, -149.5,
                       *numpy.geomspace(1e-6, 6e4, 251), *numpy.linspace(-130, 130, 251)])
    wanted = {"native_exp2": numpy.exp2, "half_log2": numpy.log2, "native_sin": numpy.sin,
              "half_cos": numpy.cos, "native_rsqrt": lambda v: 1 / numpy.sqrt(v),
              "half_recip": numpy.reciprocal}
    body = "".join(f"b[{n * 512} + i] = as_uint({name}(as_float(a[i])));"
                   for n, name in enumerate(wanted))
    sim = write_sim("kernel void test(global uint *a, global uint *b) "
                    f"{{ int i = get_global_id(0); {body} }}",
                    f"512 1 1\n64 1 1\n<size=2048> {' '.join(map(str, x.view('u4')))}\n"
                    f"<size={2048 * len(wanted)} fill=0 dump>")
    results = numpy.uint32(dumped(tools.heddle("run", sim).stdout)).view("f4").reshape(-1, 512)
    for (name, function), got in zip(wanted.items(), results):
        with numpy.errstate(all="ignore"):
            exact = numpy.float32(function(numpy.float64(x)))
        least = 2.0 ** -22 if function in (numpy.sin, numpy.cos) else 2.0 ** -149
        numpy.testing.assert_allclose(got, exact, rtol=2.0 ** -21, atol=least, err_msg=name)


@pytest.mark.parametrize("verb", ["run", "check"])
def test_relaxed_maths_agrees_with_precise(tools, verb):
    terms = [f"{name}(x)" for name in
             "sin cos tan exp exp2 exp10 log log2 log10 sqrt rsqrt".split()]
    terms += ["powr(x, x)", "pow(-x, 3 + 0 * x)", "pow(-x, rint(x + 2))", "3 / x",
              "FAST(normalize)(x)", "FAST(length)(x)", "FAST(distance)(x, -x)"]
    stores = "".join(f"b[{n}] = {term};" for n, term in enumerate(terms))
    sim = write_sim("#ifdef __FAST_RELAXED_MATH__\n#define FAST(name) fast_##name\n#else\n"
                    "#define FAST(name) name\n#endif\n"
                    "kernel void test(global float4 *a, global float4 *b) "
                    f"{{ float4 x = *a; {stores} }}",
                    f"1 1 1\n1 1 1\n<size=16> 0.1 0.7 1.3 9\n<size={16 * len(terms)} fill=0 dump>")
    precise, relaxed = (numpy.float64(dumped(tools.heddle(verb, *options, sim).stdout))
                        for options in ([], ["--build-options=-cl-fast-relaxed-math"]))
    assert len(precise) == 4 * len(terms) and relaxed == pytest.approx(precise, rel=2e-5)


def test_doubles_go_at_the_machines_rate(tools):
    body = "double x = a[i];\nfor (int k = 0; k < 64; k++) x = x * x + 0.11;\nb[i] = x;"
    slow, fast = (profile_kernel(tools, body, "--set", f"double_ratio={ratio}", **MANY)
                  for ratio in (32, 16))
    assert slow["cycles"] / fast["cycles"] == pytest.approx(2, rel=0.1)
    assert fast["advice"][0]["kind"] == "doubles" and "0.11f" in fast["advice"][0]["message"]


def test_analyze_points_at_a_stray_double(tools):
    source = write("k.cl", "kernel void test(global float *a, global double *b) {\n"
                           "a[0] = a[1] * 0.11;\na[2] = a[3] * 0.2f;\nb[0] = b[1] * 0.3; }")
    [stray] = tools.analyze(source)["kernels"][0]["stray_doubles"]
    assert (stray["line"], stray["constant"]) == (2, 0.11)


TIMER = """if True:
    import time, pyopencl as cl
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    kernel = cl.Program(context, "kernel void k(global int *a) { a[get_global_id(0)] = 1; }")
    kernel, buffer = kernel.build().k, cl.Buffer(context, 0, 1 << 20)
    for items in 1 << 15, 1 << 18:
        start = time.monotonic_ns()
        event = kernel(queue, (items,), (64,), buffer)
        event.wait()
        print(event.profile.end - event.profile.start, time.monotonic_ns() - start)"""


@pytest.mark.parametrize("options", [[], ["--model-clock"]])
def test_program_sees_the_models_time(tools, options):
    result, report = profile(tools, "--set", "clock_mhz=100", *options, "--", *tools.foreign,
                             "/usr/bin/python3", "-c", TIMER)
    rows = [list(map(int, row.split())) for row in result.stdout.splitlines()]
    assert [event for event, _ in rows] == [10 * launch["cycles"] for launch in report["launches"]]
    assert all(0 < own - event < 20_000 for event, own in rows) == bool(options)


def test_clblasts_tuner_picks_a_winner_for_each_machine(tools, full):
    if not full:
        pytest.skip("only with --full")

    def winner_on(machine):
        tools.heddle("profile", "--model-clock", "--machine", machine, "--", *tools.foreign,
                     "clblast_tuner_transpose_fast", "-m", 256, "-n", 256, "-runs", 1, timeout=1800)
        found = json.loads(Path("clblast_transpose_32.json").read_text())
        return found["best_parameters"]
    winners = [winner_on(machine) for machine in ("rogue-gt7600", "warp32", "rogue-gt7600")]
    assert winners[0] == winners[2] != winners[1], winners
