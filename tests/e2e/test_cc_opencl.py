"""OpenCL C gives the same on Vortex as in lane IR, which other tests judge."""
import random
import re

import numpy
import pytest

from overloads import Calls, families, is_pure
from tools import TESTS, dumped, run, write_sim

MACHINES = ["vortex-1.x", "vortex-2.3"]
# Among them are some that use doubles, a rounding, 64 bits or a count of zeros inside.
SAMPLE = ["sin", "select", "tgamma", "round", "mad_sat", "clz", "convert_int"]
# These may fuse or not, or are undefined for many arguments.
LOOSE = re.compile(r"half_|native_|fast_|mad$|mix|smoothstep|nan$|mul24|mad24|clamp")


def pytest_generate_tests(metafunc):
    if "family" in metafunc.fixturenames:
        names = [name for name, family in families().items()
                 if any(is_pure(each) and "double" not in str(each) for each in family)
                 and not LOOSE.match(name)]
        metafunc.parametrize("family", names if metafunc.config.getoption("full") else SAMPLE)


def on(machine):
    return ["--machine", machine, "--set", "warps=32", "--set", "lanes=8", "--set", "cores=2"]


def test_builtins(tools, family):
    rng = random.Random(family)
    usable = [each for each in families()[family] if is_pure(each) and "double" not in str(each)]
    scalars = [each for each in usable if each.parameters[0].isalpha()]
    short = [each for each in usable if each.parameters[0][-1] in "23"]
    chosen = rng.sample(scalars, min(len(scalars), 8)) + rng.sample(short, min(len(short), 1))
    calls = Calls(chosen, 128, numpy.random.default_rng(1))
    expected = calls.run(tools, tools.under())
    results = calls.run(tools, tools.under(*on(rng.choice(MACHINES))))
    for result, ours, theirs in zip(calls.results, results, expected):
        numpy.testing.assert_array_equal(ours, theirs, str(result.overload))


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("name", ["control", "copies", "geometry", "local_memory", "structs"])
def test_language(tools, machine, name):
    source = (TESTS / f"kernels/{name}.cl").read_text()
    sim = write_sim(source, source.splitlines()[0].removeprefix("//").replace("  ", "\n"))
    assert tools.heddle("run", *on(machine), sim).stdout == tools.heddle("run", sim).stdout


@pytest.mark.parametrize("machine", MACHINES)
def test_printf_local_arguments_and_division_by_zero(tools, machine):
    sim = write_sim("""kernel void test(local int *shared, global int *out) {
            int id = get_local_id(0), zero = 0;
            shared[id] = id;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_cmpxchg(&shared[1], 1, 7);
            if (id == 9) printf("%s %.1f %v2d %ld\\n", "text", 1.5f, (int2)(id, -1), -5L << 40);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < 2) out[id] = shared[id] + (shared != 0) + id / zero * zero;
        }""", "12 1 1 12 1 1 <size=48> <size=8 fill=0 dump>")
    output = run(tools.command, "run", *on(machine), sim).stdout
    assert "text 1.5 9,-1 -5497558138880\n" in output and dumped(output) == ["1", "8"]
