"""The builtin library is whole, and agrees with the C library or else with PoCL."""
import ctypes
import itertools
import random
import re

import numpy
import pytest

from overloads import HALVES, Calls, families, is_pure, random_values, split_type, tiny_values
from tools import POCL, dumped, run, write_sim

LIBM = ctypes.CDLL("libm.so.6")
CL_FP_DENORM = 1

# The error that OpenCL allows, in units of the last place, for functions that C has too.
BOUNDS = {name: ulps for ulps, names in {
    0: "ceil copysign fabs fdim floor fma fmax fmin fmod ldexp logb remainder rint round trunc",
    2: "cbrt log1p", 3: "exp exp2 exp10 expm1 log log2 log10 sqrt",
    4: "acos acosh asin asinh cos cosh hypot sin sinh", 5: "atan atanh tan tanh", 6: "atan2",
    16: "erf erfc pow tgamma"}.items() for name in names.split()}
# Between two implementations: twice the largest bound.
ULPS_FROM_POCL = 32
EXACT = re.compile(r"convert_|frexp|modf|nextafter|select|bitselect|shuffle|sign|step")
# These have no bound on their error, or are undefined for many arguments.
UNBOUNDED = re.compile(r"half_|native_|fast_|mad$|mix|smoothstep|lgamma|cross|dot|nan$|mul24|mad24|"
                       r"clamp|remquo")
# PoCL 3.1 gets these wrong for vectors.
SCALAR_ONLY = ["sincos"]


@pytest.mark.parametrize("of_halves, count", [(False, 9000), (True, 1600)])
@pytest.mark.long
def test_every_overload_is_defined(tools, of_halves, count):
    calls = [f"{overload.name}({', '.join(f'({kind})0' for kind in overload.parameters)});"
             for family in families(of_halves).values() for overload in family]
    assert len(calls) > count
    source = [HALVES, "kernel void test(global int *in, global int *out) {",
              "if (get_work_dim() == 3) {", *calls, "}}"]
    run(*tools.under(), *tools.kernel_command("\n".join(source), options="-w"))


def assert_within(ulps, ours, expected, result, zeros_have_signs=True):
    """`expected` may be more precise than `ours`."""
    with numpy.errstate(all="ignore"):
        rounded = expected.astype(ours.dtype)
        good = ours == rounded
        if ours.dtype.kind == "f":
            good |= numpy.isnan(ours) & numpy.isnan(rounded)
            good |= abs(ours - expected) <= ulps * numpy.spacing(abs(rounded))
        if zeros_have_signs and result.overload.name in BOUNDS.keys() - {"fmax", "fmin"}:
            good &= (expected != 0) | (numpy.signbit(ours) == numpy.signbit(expected))
    wrong = [([values[item] for values in result.arguments], ours[item], expected[item])
             for item in numpy.nonzero(~good)[0]]
    assert not wrong, f"{result.overload}: arguments, result, expected: {wrong[:3]}"


def from_libm(name, arguments):
    """Computed with long doubles, unless it is exact, which rounding twice would spoil."""
    is_float = arguments[0].dtype == numpy.float32
    real, suffix = (ctypes.c_longdouble, "l") if BOUNDS[name] else \
        (ctypes.c_float, "f") if is_float else (ctypes.c_double, "")
    function = getattr(LIBM, name + suffix)
    function.restype = real
    function.argtypes = [real if values.dtype.kind == "f" else ctypes.c_int for values in arguments]
    with numpy.errstate(all="ignore"):
        return numpy.vectorize(function, otypes=[float])(*arguments)


@pytest.mark.parametrize("name", BOUNDS)
@pytest.mark.long
def test_is_as_accurate_as_opencl_demands(tools, name, full):
    chosen = [overload for overload in families()[name]
              if full or overload.result in ("float", "double", "float3", "double2")]
    calls = Calls(chosen, 4096 if full else 2048, numpy.random.default_rng(1))
    for result, ours in zip(calls.results, calls.run(tools, tools.under())):
        assert_within(BOUNDS[name], ours, from_libm(name, result.arguments), result)


def pytest_generate_tests(metafunc):
    if "family" in metafunc.fixturenames:
        names = [name for name, family in families().items()
                 if any(map(is_pure, family)) and name not in BOUNDS and not UNBOUNDED.match(name)]
        sample = [*names[::8], "mad_sat"]
        metafunc.parametrize("family", names if metafunc.config.getoption("full") else sample)


@pytest.mark.long
def test_agrees_with_pocl(tools, family, full):
    chosen = [overload for overload in families()[family] if is_pure(overload)
              and (family not in SCALAR_ONLY or overload.result.isalpha())]
    if not full:
        scalars = [overload for overload in chosen if overload.parameters[0].isalpha()]
        chosen = scalars[:8] + random.Random(family).sample(chosen, min(len(chosen), 4))
    calls = Calls(chosen, 256, numpy.random.default_rng(1))
    outputs = [calls.run(tools, runner) for runner in (tools.under(), POCL)]
    for result, ours, theirs in zip(calls.results, *outputs):
        assert_within(0 if EXACT.match(family) else ULPS_FROM_POCL, ours, theirs, result)


@pytest.mark.parametrize("machine, real", [
    ("warp32", "float"), ("warp32", "double"), ("vortex-2.3", "float")])
@pytest.mark.long
def test_no_builtin_flushes_subnormals(tools, machine, real):
    chosen = [overload for name, family in families().items() for overload in family
              if is_pure(overload) and (name == "remquo" or not UNBOUNDED.match(name))
              and overload.parameters[0] == real and not name.startswith(("convert_", "vstore"))]
    calls = Calls(chosen, 512, numpy.random.default_rng(1), tiny_values)
    ours = calls.run(tools, tools.under("--machine", machine, "--set", "lanes=8"))
    for result, mine, theirs in zip(calls.results, ours, calls.run(tools, POCL)):
        is_exact = result.overload.name in ("fmod", "remainder", "remquo")
        # PoCL loses the sign where log1p and tgamma underflow.
        assert_within(0 if is_exact else ULPS_FROM_POCL, mine, theirs, result, is_exact)


@pytest.mark.parametrize("machine", ["warp32", "vortex-2.3"])
@pytest.mark.parametrize("name, bits", [(sign + name, 8 << i) for sign in ("", "u") for i, name
                                        in enumerate(["char", "short", "int", "long"])])
def test_integer_builtins_at_the_ends_of_their_range(tools, machine, name, bits):
    low = 0 if name[0] == "u" else -1 << bits - 1
    high = low + (1 << bits) - 1

    def saturated(value):
        return max(low, min(value, high))

    exact = {"add_sat(a, b)": lambda a, b, c: saturated(a + b),
             "sub_sat(a, b)": lambda a, b, c: saturated(a - b),
             "mad_sat(a, b, c)": lambda a, b, c: saturated(a * b + c),
             "hadd(a, b)": lambda a, b, c: a + b >> 1,
             "rhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
             "mul_hi(a, b)": lambda a, b, c: a * b >> bits,
             "mad_hi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
             "abs(a)": lambda a, b, c: abs(a), "abs_diff(a, b)": lambda a, b, c: abs(a - b)}
    ends = sorted({low, low + 1, saturated(-1), 0, 1, 2, high // 2, high // 2 + 1, high - 1, high})
    triples = list(itertools.product(ends, repeat=3))
    stores = "".join(f"*out++ = {call};" for call in exact)
    sim = write_sim(f"""kernel void test(global {name} *in, global {name} *out) {{
        int i = get_global_id(0); out += {len(exact)} * i;
        {name} a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2]; {stores} }}""",
                    f"{len(triples)} 1 1 1 1 1 <size={3 * len(triples) * bits // 8}> "
                    f"{' '.join(map(str, itertools.chain(*triples)))} "
                    f"<size={len(exact) * len(triples) * bits // 8} fill=0 dump>")
    results = dumped(tools.heddle("run", "--machine", machine, sim).stdout)
    assert [(call, triple) for result, (triple, call)
            in zip(results, itertools.product(triples, exact), strict=True)
            if (int(result) - exact[call](*triple)) % (1 << bits)] == []


def test_the_device_claims_subnormals_for_every_type(tools):
    configs = tools.device_info("device.half_fp_config, device.single_fp_config, "
                                "device.double_fp_config").split()
    assert [int(config) & CL_FP_DENORM for config in configs] == [CL_FP_DENORM] * 3


@pytest.mark.parametrize("space", ["private", "local", "global"])
def test_remainders_of_subnormals(tools, space):
    sim = write_sim(f"""kernel void test(global float2 *x, global int2 *q) {{
        {space} int2 {"*own = q" if space == "global" else "own[1]"};
        float2 a = x[0], b = x[1];
        x[0] = fmod(a, b); x[1] = remainder(a, b); x[2] = remquo(a, b, own); *q = *own; }}""",
                    "1 1 1 1 1 1 <size=24 dump> 3e-39 -5 2e-39 2 0 0 <size=8 fill=0 dump>")
    assert dumped(tools.heddle("run", sim).stdout) == "1e-39 -1 -1e-39 -1 -1e-39 -1 2 -2".split()


@pytest.mark.parametrize("mode", ["rtz", "rtp", "rtn"])
@pytest.mark.parametrize("source, target", [
    ("int", "float"), ("uint", "float"), ("long", "float"), ("ulong", "float"), ("long", "double"),
    ("ulong", "double"), ("float", "half"), ("double", "half")])
def test_directed_rounding_gives_the_neighbour_on_that_side(tools, mode, source, target):
    values = random_values(numpy.random.default_rng(1), split_type(source)[0], 4096, False)
    values = values[values == values][:2048]
    kind = numpy.dtype({"half": "f2", "float": "f4", "double": "f8"}[target])
    store = f"vstore_half2_{mode}(in[i], i, out)" if target == "half" else \
        f"vstore2(convert_{target}2_{mode}(in[i]), i, out)"
    command = tools.kernel_command(
        f"kernel void test(global {source}2 *in, global {target} *out) "
        f"{{ int i = get_global_id(0); {store}; }}", len(values) * kind.itemsize, (1024, 1))
    output = run(*tools.under(), *command, stdin=values.tobytes(), binary=True).stdout
    ours = numpy.frombuffer(output, kind)
    exact = values.astype(numpy.longdouble)
    side = {"rtz": -numpy.sign(exact), "rtp": 1, "rtn": -1}[mode] + 0 * numpy.sign(exact)
    with numpy.errstate(all="ignore"):
        other = numpy.nextafter(ours, (-side * numpy.inf).astype(kind))
        is_neighbour = ((ours - exact) * side > 0) & ((other - exact) * side < 0)
    assert numpy.all((ours == exact) | is_neighbour)


def test_lgamma_of_minus_infinity(tools):
    sim = write_sim("kernel void test(global float *x) { *x = lgamma(*x); }",
                    "1 1 1 1 1 1 <size=4 dump> -inf")
    assert dumped(tools.heddle("run", sim).stdout) == ["inf"]


@pytest.mark.parametrize("kind", ["half", "float", "double"])
def test_zeros_have_the_signs_of_the_specification(tools, kind):
    """Section 7.5.1 of OpenCL 1.2. A bit is 1 for a negative zero."""
    cases = {"cospi(0.5)": 0, "cospi(-2.5)": 0, "sinpi(1)": 0, "sinpi(-1)": 1, "sinpi(-0.0)": 1,
             "tanpi(1)": 1, "tanpi(-3)": 0, "tanpi(2)": 0, "tanpi(-2)": 1, "atanpi(-0.0)": 1}
    body = "".join(f"x = {call.replace('(', f'(one * ({kind})')}; *out++ = x != 0 ? 2 : signbit(x);"
                   for call in cases)
    sim = write_sim(f"{HALVES}\nkernel void test(global int *out, {kind} one)"
                    f" {{ {kind} x; {body} }}",
                    f"1 1 1 1 1 1 <size={4 * len(cases)} noinit dump> "
                    f"<size={dict(half=2, float=4, double=8)[kind]}> 1")
    assert dict(zip(cases, map(int, dumped(tools.heddle("run", sim).stdout)))) == cases


def test_nans_are_quiet_and_tiny_doubles_keep_their_sign(tools):
    sim = write_sim("""kernel void test(global uint *out, double tiny) {
        out[0] = as_ulong(nan(0UL)) >> 32; out[1] = as_uint(nan(0U));
        out[2] = as_uint(convert_float_rtz(tiny)); out[3] = as_uint(convert_float_rtp(tiny));
        out[4] = as_uint(convert_float_rtn(tiny)); }""",
                    "1 1 1 1 1 1 <size=20 noinit hex dump> <size=8> -1e-45")
    assert [int(word, 16) for word in dumped(tools.heddle("run", sim).stdout)] == [
        0x7ff80000, 0x7fc00000, 1 << 31, 1 << 31, 1 << 31 | 1]
