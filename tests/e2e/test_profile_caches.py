"""Vortex's shared and outer caches, its pipeline of 3.0 and its event counters, against the RTL."""
import re

import pytest

from assembly import assemble, convert
from profiles import profile
from test_vortex_3 import STOP, WSYNC
from test_vortex_3 import assemble as assemble_3
from tools import dumped, write_sim

# t1 has neighbouring words, and t2 a line for each lane. s5, s6 and s7 have 12 lines of one set.
SETUP = """csrr t6, 0xcc0; li t0, 0x100000; slli t1, t6, 2; add t1, t1, t0; slli t2, t6, 6
    add t2, t2, t0; li t3, 0x200000; slli s5, t6, 13; add s5, s5, t0; li t6, 0x8000
    add s6, s5, t6; add s7, s6, t6"""
MISS, THRASH = "addi t3, t3, 64; lw a1, 0(t3)", "lw a1, 0(s5); lw a1, 0(s6); lw a1, 0(s7)"

# Cycles of the RTL for one of many in a row, in a lone warp.
ON_THE_RTL = {
    "vortex-2.3 cores=4": {"nop": 8, "j 2f; 2:": 17, "lw a1, 0(t2)": 28, MISS: 45, "fence": 103},
    "vortex-2.3 cores=2 l2_size=1M": {MISS: 56, THRASH: 123, "fence": 2166},
    "vortex-3.0": {"nop": 9, "fadd.s f1, f1, f2": 16, "fadd.s f4, f1, f2; fadd.s f5, f1, f2": 32,
                   "j 2f; 2:": 17, "lw a1, 0(t1)": 22, "lw a1, 0(t2)": 24, MISS: 45, "fence": 160},
}


def options_of(configuration):
    machine, *keys = configuration.split()
    return ["--machine", machine, *(f"--set={key}" for key in keys)]


@pytest.mark.parametrize("configuration", ON_THE_RTL)
def test_latencies_are_the_rtls(tools, configuration):
    def cycles(instructions, count):
        text = f"""csrr a0, 0xcc2; bnez a0, 3f; li a0, 15; .insn r 0x0b, 0, 0, x0, a0, x0; {SETUP}
            li s2, {count}; 1: {f'{instructions};' * 64} addi s2, s2, -1; bnez s2, 1b; 3: {STOP}"""
        elf = assemble_3(f"{WSYNC}; {text}") if "3.0" in configuration else assemble(23, text)
        [launch] = profile(tools, *options_of(configuration), elf)[1]["launches"]
        assert not launch["estimated"]
        return launch["cycles"]
    for instructions, wanted in ON_THE_RTL[configuration].items():
        assert (cycles(instructions, 3) - cycles(instructions, 1)) / 128 == pytest.approx(
            wanted, rel=0.04, abs=0.6), instructions


def test_cores_of_a_socket_share_one_fetch_in_a_cycle(tools):
    elf = assemble(23, "wspawn 4, 2f; 2: li s2, 50; 1:" + "nop;" * 40 + "addi s2, s2, -1;"
                       "bnez s2, 1b; exit")
    [shared], [apart] = (profile(tools, "--set=cores=4", f"--set=cache_cores={cores}", elf)[1][
        "launches"] for cores in (4, 1))
    assert 1 <= shared["cycles"] / shared["counters"]["warp_instructions"] < 1.05
    assert apart["cycles"] < shared["cycles"] / 2


@pytest.mark.parametrize("keys, is_estimate", [
    ("cores=4 l2_size=1M", False), ("warps=8 lanes=8", False), ("clock_mhz=50", False),
    ("cores=6", True), ("cache_size=2K", True), ("l3_size=2M", True), ("warps=8", True)])
def test_report_has_its_configuration_and_says_if_it_is_unchecked(tools, keys, is_estimate):
    [kernel] = profile(tools, *options_of(f"vortex-2.3 {keys}"), assemble(23, "exit"))[1]["kernels"]
    assert kernel["estimated"] == is_estimate
    for key, value in (word.split("=") for word in keys.split()):
        assert kernel["configuration"][key] == int(value.rstrip("KM")) << {
            "K": 10, "M": 20}.get(value[-1], 0)


def test_event_counters_by_hand(tools):
    """Of 12 lines in a set of four ways none stays, and an L2 keeps all."""
    def event(csr):
        return f"csrr a0, {csr}; show a0;"
    elf = assemble(23, f"tmc 15; {SETUP}; {THRASH}; {THRASH}; add a1, a1, a1; fence; tmc 1;"
                       + "".join(map(event, [0xb06, 0xb08, 0xb0f, 0xb1f])) + "exit")

    def numbers(text):
        return [int(number, 16) for number in re.findall(r"#0: (\w+)", text)]

    def output(counter_class):
        return profile(tools, "--machine=vortex-2.3", "--set=l2_size=1M", "--set=lanes=16", "--",
                       tools.build / "tests/vortex_host_23", convert(elf, ".vxbin"),
                       env={"VORTEX_PROFILING": counter_class})[0].stdout
    assert numbers(output("1"))[2] == 24
    memory = output("2")
    assert [numbers(memory)[i] for i in (0, 1, 3)] == [24, 24, 18]
    assert "PERF: l2cache reads=" in memory


@pytest.mark.parametrize("machine", ["vortex-1.x", "vortex-2.3", "vortex-3.0"])
def test_small_opencl_groups_fill_the_core(tools, machine):
    def cycles(group):
        sim = write_sim("kernel void test(global uint *a) { a[get_global_id(0)] *= 3; }",
                        f"1022 1 1\n{group} 1 1\n<size=4096 range=0:1:1023 dump>")
        result, report = profile(tools, "--machine", machine, sim)
        assert dumped(result.stdout) == [str(3 * i) for i in range(1022)] + ["1022", "1023"]
        return report["launches"][0]["cycles"]
    assert cycles(1) < 1.1 * cycles(14) and cycles(2) < 2.2 * cycles(14)


def test_issue_width_gives_each_slice_its_own_units(tools):
    """The FPU of 2.3 takes two operations at a time."""
    elf = assemble(23, "wspawn 4, 2f; 2: li s2, 50; 1:" + "".join(
        f"fadd.s f{i}, f30, f31;" for i in range(20)) + "addi s2, s2, -1; bnez s2, 1b; exit")
    one, two = (profile(tools, f"--set=issue_width={width}", elf)[1]["launches"][0]["cycles"]
                for width in (1, 2))
    assert 1.6 < one / two <= 2


def test_cores_that_fence_together_share_one_flush_of_the_l2(tools):
    """The RTL takes 1,210 cycles for each, with one core at work or four."""
    def cycles(fences):
        body = "fence; lw a1, 0(t0); addi a1, a1, 1;" * fences
        elf = assemble_3(f"{WSYNC}; {SETUP}; {body} {STOP}")
        return profile(tools, *options_of("vortex-3.0 cores=4 l2_size=1M"), elf)[1]["launches"][0][
            "cycles"]
    assert (cycles(5) - cycles(1)) / 4 == pytest.approx(1210, rel=0.05)


def test_wsync_waits_for_loads(tools):
    def cycles(wait):
        body = "".join(f"lw a{i % 4 + 1}, 0(t3); {wait}; addi t3, t3, 64;" for i in range(16))
        elf = assemble_3(f"{WSYNC}; {SETUP}; {body} {STOP}")
        return profile(tools, "--machine=vortex-3.0", elf)[1]["launches"][0]["cycles"]
    assert cycles(WSYNC) > cycles("j 2f; 2:") + 16 * 20
