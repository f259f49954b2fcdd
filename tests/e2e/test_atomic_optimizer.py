"""Combined atomics leave memory, and give each lane, what separate ones would."""
import itertools

import numpy
import pytest

from tools import POCL, dumped, last_report, run, write, write_sim

GROUPS, TURNS = 12, 2
OPERATIONS = ["add", "sub", "and", "or", "xor", "min", "max"]
# LLVM would turn these into exchanges, if they were not volatile.
SATURATING = ["and({}, (T)0)", "or({}, (T)-1)", "min({}, LEAST)", "max({}, (T)~LEAST)"]
CALLS = [f"{name}({{}}, {operand})" for name in OPERATIONS for operand in ["own", "common"]]
CALLS += ["inc({})", "dec({})", *SATURATING]

# A group is one warp, and has cells of its own. So its lanes go in order, as PoCL's work-items do.
KERNEL = """
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define LEAST ((T)-1 < 0 ? (T)((ulong)1 << (8 * sizeof(T) - 1)) : (T)0)
kernel void test(global const ulong *in, global T *out) {{
    local T shared[{cells}];
    uint lane = get_local_id(0), lanes = get_local_size(0), group = get_group_id(0);
    global T *cells = out + group * {cells} * (lanes + 1), *olds = cells + (lane + 1) * {cells};
    for (uint i = lane; i < {cells}; i += lanes)
        {memory}[i] = in[i % get_global_size(0) * 2 + 1] * (group + 1);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ulong turns = in[get_global_id(0) * 2];
    T own = in[get_global_id(0) * 2 + 1], common = in[group * lanes * 2 + 1];
    for (uint turn = 0; turns >> turn; turn++)
        if (turns >> turn & 1) {{
            {body}
        }}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint i = lane; i < {cells}; i += lanes)
        cells[i] = {memory}[i];
}}"""


def make_kernel(type_name, memory):
    """Each call comes twice: once its result is used."""
    prefix = "atom_" if "long" in type_name else "atomic_"
    lines = [f"olds[{i} * {TURNS} + turn] = " * is_used + prefix
             + call.format(f"&{memory}[{i} * {TURNS} + turn]") + ";"
             for i, (call, is_used) in enumerate(itertools.product(CALLS, [False, True]))]
    return f"typedef {type_name} T;" + KERNEL.format(cells=len(lines) * TURNS, memory=memory,
                                                     body="\n".join(lines))


def make_masks(lanes):
    """By group, lane and turn."""
    rng = numpy.random.default_rng(lanes)
    return rng.random((GROUPS, lanes, TURNS)) < rng.choice([0.05, 0.5, 0.9, 1], (GROUPS, 1, TURNS))


def atomics_done():
    [launch] = last_report()["launches"]
    return launch["counters"]["atomic_operations"]


SAMPLE = [("warp32", 32, "int", "cells"), ("warp32", 64, "ulong", "shared"),
          ("vortex-2.3", 8, "uint", "shared")]


def pytest_generate_tests(metafunc):
    if "memory" in metafunc.fixturenames:
        every = [(machine, lanes, type_name, memory)
                 for machine, lanes in [("warp32", 1), ("warp32", 7), ("warp32", 32),
                                        ("warp32", 64), ("vortex-2.3", 8), ("vortex-2.3", 32)]
                 for type_name in ["int", "uint"] + ["long", "ulong"] * (machine == "warp32")
                 for memory in ["cells", "shared"]]
        metafunc.parametrize("machine, lanes, type_name, memory",
                             every if metafunc.config.getoption("full") else SAMPLE)


def test_agrees_with_pocl(tools, machine, lanes, type_name, memory):
    masks = make_masks(lanes)
    given = numpy.random.default_rng(0).integers(0, 1 << 64, (GROUPS, lanes, 2), numpy.uint64)
    given[:, :, 0] = masks @ (1 << numpy.arange(TURNS))
    calls, size = 2 * len(CALLS), 8 if "long" in type_name else 4
    command = tools.kernel_command(make_kernel(type_name, memory),
                                   GROUPS * (lanes + 1) * calls * TURNS * size,
                                   (GROUPS * lanes, 1), (lanes, 1))

    def output(*prefix):
        result = run(*prefix, *command, stdin=given.tobytes(), binary=True)
        return numpy.frombuffer(result.stdout, f"u{size}")

    expected = output(*POCL)
    options = ["--machine", machine, "--set", f"lanes={lanes}", "--json", "report.json"]
    numpy.testing.assert_array_equal(output(*tools.under(*options)), expected)
    assert atomics_done() == calls * masks.any(axis=1).sum()
    numpy.testing.assert_array_equal(output(*tools.under(*options, "--no-atomic-optimizer")),
                                     expected)
    assert atomics_done() == calls * masks.sum()


def count(tools, statement, *options, env=None):
    """The first word after 4096 work-items have run the statement, and the atomics they did."""
    sim = write_sim(f"kernel void test(global uint *n) {{ {statement}; }}",
                    "4096 1 1 64 1 1 <size=8 fill=0 dump>")
    result, _ = tools.report(*options, sim, env=env)
    return int(dumped(result.stdout)[0]), atomics_done()


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_a_counter_takes_one_atomic_for_each_warp(tools, engine):
    options = ["--machine", "warp32", "--engine", engine]
    assert count(tools, "atomic_inc(n)", *options) == (4096, 4096 // 32)
    assert count(tools, "atomic_inc(n)", *options, "--no-atomic-optimizer") == (4096, 4096)


def test_the_variable_turns_it_off(tools):
    assert count(tools, "atomic_inc(n)", env={"HEDDLE_NO_ATOMIC_OPTIMIZER": "1"}) == (4096, 4096)


@pytest.mark.parametrize("machine, atomics", [("vortex-1.x", 4096), ("vortex-2.3", 4096 // 16)])
def test_vortex_needs_votes_and_shuffles(tools, machine, atomics):
    options = ["--machine", machine, "--set", "lanes=16"]
    assert count(tools, "atomic_inc(n)", *options) == (4096, atomics)


@pytest.mark.parametrize("statement, result", [
    ("atomic_inc(n + get_local_id(0) % 2)", 2048), ("atomic_xchg(n, 7)", 7),
    ("atomic_cmpxchg(n, 0, 7)", 7)])
def test_others_stay_as_written(tools, statement, result):
    assert count(tools, statement) == (result, 4096)


def test_cc_takes_the_option(tools):
    source = write("k.cl", "kernel void test(global uint *n) { atomic_inc(n); }")
    for options, combines in [([], True), (["--no-atomic-optimizer"], False)]:
        tools.heddle("cc", *options, source, "-o", "k.elf")
        assert ("ballot" in tools.heddle("dis", "k.elf").stdout) == combines


@pytest.mark.parametrize("machine, lanes", [("warp32", 32), ("warp32", 24), ("vortex-2.3", 16)])
def test_compaction_hands_out_each_slot_once(tools, machine, lanes):
    """A work-item takes up to three slots: by one atomic, and again by one for each."""
    items = 60 * 200
    wanted = numpy.random.default_rng(1).integers(0, 4, items, numpy.uint32)
    command = tools.kernel_command("""kernel void test(global const uint *in, global uint *out) {
            uint id = get_global_id(0), wanted = in[id];
            if (!wanted) return;
            for (uint i = 0, first = atomic_add(out, wanted); i < wanted; i++) {
                out[1 + first + i] += id + 1;
                out[1 + atomic_inc(out)] += id + 1;
            }
        }""", 4 * (1 + 2 * wanted.sum()), (items, 1), (60, 1))
    under = tools.under("--machine", machine, "--set", f"lanes={lanes}", "--set", "cores=4",
                        "--threads", 4, "--json", "report.json")
    out = numpy.frombuffer(run(*under, *command, stdin=wanted.tobytes(), binary=True).stdout, "u4")
    assert out[0] == 2 * wanted.sum()
    numpy.testing.assert_array_equal(numpy.sort(out[1:]),
                                     numpy.arange(1, items + 1).repeat(2 * wanted))
    assert atomics_done() <= 4 * 200 * -(-60 // lanes)
