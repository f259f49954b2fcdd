"""The counters of OpenCL kernels: against real hardware, by hand, and against `heddle run`."""
import csv
import random

import numpy as np
import pytest

from profiles import counters, line, profile, profile_kernel
from random_kernel import RandomKernel
from test_random_kernels import LANES
from tools import TESTS, dumped, write

MEASURED = list(csv.DictReader((TESTS / "counters/measured.tsv").read_text().splitlines(),
                               delimiter="\t"))
TILE = "local volatile uint tile[1024]; tile[l] = l; barrier(CLK_LOCAL_MEM_FENCE);\n"


@pytest.mark.parametrize("kernel", sorted({row["kernel"] for row in MEASURED}))
def test_equal_those_of_real_hardware(tools, kernel):
    """The buffers are cut to what the kernels reach."""
    words = np.arange(1 << 17, dtype=np.uint32) * np.uint32(2654435761) >> 8
    values = " ".join(map(str, words.tolist()))
    for row in (row for row in MEASURED if row["kernel"] == kernel):
        sim = write("k.sim", f"{TESTS}/counters/kernels.cl\n{kernel}\n4096 1 1\n256 1 1\n"
                             f"<size={words.nbytes}> {values}\n<size=16512 fill=0 dump>\n"
                             f"<size=4> {row['p']}\n")
        result, report = profile(tools, "--machine", "warp32", sim)
        checksum = sum(int(word) * (2 * i + 1) for i, word in enumerate(dumped(result.stdout)))
        ours = report["launches"][0]["counters"] | {"checksum": checksum % 2 ** 32}
        theirs = {name: int(row[name]) for name in row if name not in ("kernel", "p")}
        assert {name: ours[name] for name in theirs} == theirs, row["p"]


# Rogue serves 16 lanes in a cycle from 4 banks of 4 words.
@pytest.mark.parametrize("index, items, passes", [
    ("l", 16, 1), ("l * 16", 16, 16), ("l", 32, 2), ("l * 16", 32, 32), ("l * 17", 16, 4),
    ("5", 16, 1), ("l * 2", 16, 2), ("l + 2", 16, 2), ("l % 4 * 16", 16, 4)])
def test_rogues_banks(tools, index, items, passes):
    kernel = profile_kernel(tools, f"{TILE}b[i] = tile[{index}];", items=items, group=items)
    assert counters(line(kernel, 3), "local_load_requests", "local_load_passes") == [1, passes]


def test_conflict_comes_with_its_lanes_and_banks(tools):
    kernel = profile_kernel(tools, f"{TILE}if (l < 3) b[i] = tile[l * 16 + 4];")
    [access] = [entry["access"] for entry in kernel["instructions"] if "access" in entry]
    assert access["addresses"] == [16, 80, 144] + 29 * [None]
    assert access["banks"] == [1, 1, 1] + 29 * [None]
    assert (access["cost"], access["least"], access["stride"]) == (3, 1, 64)


@pytest.mark.parametrize("access, segments, excess", [
    ("a[i]", 2, 0), ("a[i + 1]", 3, 1), ("a[7]", 1, 0), ("a[i * 4]", 8, 6), ("a[i * 99]", 32, 30),
    ("((global uchar *)a)[i]", 1, 0), ("((volatile global uint4 *)a)[i].w", 8, 0)])
def test_segments_of_64_bytes(tools, access, segments, excess):
    kernel = profile_kernel(tools, f"uint x = {access};\nb[i] = x;")
    assert counters(line(kernel, 2), "global_load_requests", "global_load_segments",
                    "excess_segments") == [1, segments, excess]


def test_counters_follow_the_machine(tools):
    kernel = profile_kernel(tools, f"{TILE}b[i * 2] = tile[l * 4];", "--set", "issue_lanes=8",
                            "--set", "local_banks=8", "--set", "local_bank_bytes=4",
                            "--set", "segment_bytes=16")
    assert counters(line(kernel, 3), "local_load_passes", "global_store_segments") == [4 * 4, 16]


def test_branches_and_the_ways_in_which_they_part(tools):
    kernel = profile_kernel(tools, """volatile global uint *out = b;
        if (i < 40)
            out[i] = 1;
        if (i % 2)
            out[i] = 2;""", items=96)
    assert counters(line(kernel, 3), "branches", "divergent_branches") == [3, 1]
    assert counters(line(kernel, 5), "branches", "divergent_branches") == [3, 3]
    assert counters(line(kernel, 4), "global_store_requests") == [2]
    assert kernel["branch_efficiency"] == pytest.approx(2 / 6, abs=1e-5)
    first, second = [entry["masks"] for entry in kernel["instructions"] if "masks" in entry]
    assert first == [{"active": "1" * 32, "taken": "1" * 8 + "0" * 24, "count": 1}]
    assert second[0]["count"] == 3 and second[0]["taken"] in ("01" * 16, "10" * 16)


def test_loop_diverges_each_time_that_some_lanes_leave(tools):
    """Lane l goes round l % 4 + 1 times, and in the last round all that are left leave."""
    kernel = profile_kernel(tools, """volatile global uint *out = b; uint n = a[l % 4];
        do out[i] = n;
        while (n--);""")
    assert counters(kernel, "branches", "divergent_branches") == [4, 3]
    [store] = [entry for entry in kernel["instructions"] if "store" in entry["text"]]
    assert counters(store, "warp_instructions", "lane_instructions") == [4, 32 + 24 + 16 + 8]


def test_mix_flops_and_atomics(tools):
    kernel = profile_kernel(tools, """float x = as_float(a[i]), y = as_float(a[i + 32]);
        b[i] = as_uint(fma(x, y, x) / y);
        if (l < 5) atomic_xchg(b + 64 + l % 2, l);""")
    assert [kernel["mix"][kind] for kind in ("float", "special", "memory")] == [1, 1, 4]
    assert counters(kernel, "flops", "atomic_operations") == [32 * 3, 5]


def test_results_and_totals_are_those_of_a_plain_run(tools, seed, full):
    if seed >= 6 and not full:
        pytest.skip("only with --full")
    kernel, rng = RandomKernel(seed), random.Random(seed)
    options = ["--machine", rng.choice(["warp32", "rogue-gt7600", "rogue-axe-1-16m"]),
               "--set", f"lanes={rng.choice([32, *LANES])}", "--",
               *tools.kernel_command(kernel.source, kernel.output_bytes, kernel.grid, kernel.group,
                                     "-w")]
    plain, expected = tools.report(*options, stdin=kernel.input, binary=True)
    result, report = profile(tools, *options, stdin=kernel.input, binary=True)
    assert result.stdout == plain.stdout
    assert expected["launches"][0]["counters"].items() <= report["launches"][0]["counters"].items()
