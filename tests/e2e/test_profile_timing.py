"""Cycles, verdicts and advice for OpenCL kernels."""
import pytest

from profiles import line, profile_kernel

LARGE = {"items": 8192, "group": 256}
CHAIN = """float x = as_float(a[i]);
    for (int k = 0; k < 16; k++) {
        _Pragma("unroll") for (int j = 0; j < 400; j++) x = x * x; }
    b[i] = as_uint(x);"""


def holding(bytes_of_local_memory, body):
    words = bytes_of_local_memory // 4
    return f"local volatile uint room[{words}]; room[l] = 0;\n{body}"


def transpose(row):
    return f"""local uint tile[16 * {row}];
        for (uint k = 0; k < 8; k++) {{
            tile[l / 16 * {row} + l % 16] = i + k;
            barrier(CLK_LOCAL_MEM_FENCE);
            i += tile[l % 16 * {row} + l / 16];
            barrier(CLK_LOCAL_MEM_FENCE);
        }}
        b[get_global_id(0)] = i;"""


def two_ways(condition):
    return f"""uint x = a[i];
        if ({condition}) for (uint k = a[50]; k; k--) x = x * x + k;
        else for (uint k = a[50]; k; k--) x ^= x / 8 + k;
        b[i] = x;"""


CHASE = "uint at = i; for (int k = 0; k < 16; k++)\nat = (a[at] + 8192) % 65536;\nb[i] = at;"


def best_advice(kernel):
    return kernel["advice"][0]["kind"], kernel["advice"][0]["line"]


def test_six_of_sixteen_slots_give_three_quarters_utilisation(tools):
    """80K of the Common Store hold 6 groups of 13K. Each warp issues for 2 cycles in every 16."""
    kernel = profile_kernel(tools, holding(13 << 10, CHAIN), "--set", "float_latency=16",
                            "--set", "flops_per_clock=32", items=6 * 6 * 32)
    occupancy = kernel["occupancy"]
    assert [occupancy[key] for key in ("resident_warps", "slots", "limiter")] == [
        6, 16, "local-memory"]
    assert occupancy["achieved"] == pytest.approx(6 / 16, abs=0.002)
    assert kernel["utilisation"] == pytest.approx(0.75, abs=0.01)
    assert line(kernel, 5)["stalls"]["dependency"] / kernel["warp_cycles"] == pytest.approx(
        14 / 16, abs=0.02)


@pytest.mark.parametrize("latency", [5, 9])
def test_lone_warp_takes_the_sum_of_its_latencies(tools, latency):
    cycles = [profile_kernel(tools, CHAIN.replace("400", count), "--set",
                             f"float_latency={latency}")["cycles"] for count in ("400", "410")]
    assert cycles[1] - cycles[0] == 16 * 10 * latency


def test_streaming_takes_as_long_as_its_bytes_on_the_bus(tools):
    kernel = profile_kernel(tools, "b[i] = a[i];", "--set", "memory_bytes_per_cycle=8",
                            items=1 << 16, group=256)
    assert kernel["counters"]["memory_bytes"] == 8 << 16
    assert kernel["cycles"] == pytest.approx(1 << 16, rel=0.01)
    assert kernel["verdict"]["bound"] == "memory" and not kernel["advice"]


def test_cache_holds_what_fits(tools):
    body = "for (uint k = 0; k < 2 * {0}; k += 32) i += ((volatile global uint *)a)[k % {0} + l];"
    for words, misses in (4096, 256), (8192, 1024):
        kernel = profile_kernel(tools, body.format(words))
        assert kernel["counters"]["cache_misses"] == misses


@pytest.mark.parametrize("machine", ["rogue-gt7600", "rogue-bxe-4-32", "warp32"])
def test_padded_tile_beats_a_conflicting_one(tools, machine):
    """The launch fills warp32 too, or more groups would be as good a remedy."""
    slow, fast = (profile_kernel(tools, transpose(row), "--machine", machine, items=32768,
                                 group=256) for row in (16, 17))
    assert fast["cycles"] < 0.9 * slow["cycles"] and slow["verdict"]["bound"] == "memory"
    assert best_advice(slow) == ("bank-conflict", 6)
    assert 1 - fast["cycles"] / slow["cycles"] == pytest.approx(slow["advice"][0]["share"], rel=0.5)
    if machine == "warp32":
        assert slow["advice"][0]["message"].startswith("8-way bank conflict, ")
    else:
        assert slow["advice"][0]["message"].startswith("4-way bank conflict, ")
        assert slow["advice"][0]["message"].endswith("; rows are 16 words apart, try 17")
        assert "excess_passes" not in line(fast, 6)["counters"]


def test_coalesced_beats_strided(tools):
    slow, fast = (profile_kernel(tools, f"uint x = a[{index}];\nb[i] = x;", **LARGE)
                  for index in ("i * 8", "i"))
    assert fast["cycles"] < 0.4 * slow["cycles"] and best_advice(slow) == ("uncoalesced", 2)
    assert "16 segments where 2 would do" in slow["advice"][0]["message"]
    assert "32 bytes apart" in slow["advice"][0]["message"]


def test_convergent_beats_divergent(tools):
    slow, fast = (profile_kernel(tools, two_ways(condition), **LARGE)
                  for condition in ("i % 2", "i / 32 % 2"))
    assert fast["cycles"] < 0.6 * slow["cycles"] and best_advice(slow) == ("divergence", 3)
    assert slow["verdict"]["bound"] == "arithmetic" and not fast["advice"]
    assert slow["advice"][0]["share"] == pytest.approx(1 - fast["cycles"] / slow["cycles"], abs=0.1)


def test_more_warps_beat_fewer_when_latency_binds(tools):
    kernels = [profile_kernel(tools, holding(size << 10, CHASE), items=4096)
               for size in (32, 16, 8)]
    assert [kernel["occupancy"]["resident_warps"] for kernel in kernels] == [2, 5, 10]
    assert kernels[0]["cycles"] > 1.5 * kernels[1]["cycles"] > 2 * kernels[2]["cycles"]
    assert kernels[0]["verdict"]["bound"] == "latency"
    advice = {advice["kind"]: advice for advice in kernels[0]["advice"]}
    assert "27264 bytes of local memory, not 32768, would give 96" in advice["occupancy"]["message"]
    assert advice["memory-latency"]["line"] == 4


@pytest.mark.parametrize("kind, place, body, sizes", [
    ("slow-operation", 3, "uint x = i + 3;\nb[i] = 99999 / x;", LARGE),
    ("atomic-contention", 3, "local uint n[2]; for (int k = 0; k < 9; k++)\natomic_xchg(n, i);",
     LARGE),
    ("barrier", 4, "if (l < 32) for (int k = 0; k < 16; k++)\ni = (a[i] + 8192) % 65536;\n"
                   "barrier(CLK_GLOBAL_MEM_FENCE); b[l] = i;", LARGE),
    ("partial-warps", 0, CHAIN, {"items": 40 * 96, "group": 40}),
    ("small-grid", 0, CHAIN, {"items": 256, "group": 256})])
def test_other_advice(tools, kind, place, body, sizes):
    assert best_advice(profile_kernel(tools, body, **sizes)) == (kind, place)


def test_timeline_shows_who_waits_for_what(tools):
    timeline = profile_kernel(tools, f"if (l < 32) {{ {CHASE} }} barrier(CLK_GLOBAL_MEM_FENCE);",
                              items=64, group=64)["timeline"]
    states = [timeline["states"][int(max(row, key=row.count))] for row in timeline["warps"]]
    assert states == ["global_memory", "barrier"]
    assert len(timeline["warps"][0]) == -(-timeline["cycles"] // timeline["cycles_per_step"]) <= 256
