"""Vortex's own instructions, its memory map, and how its cores keep pace."""
import struct

import pytest

from assembly import MACHINES, RTL, rtl_rows, run_program

UNWRITTEN = 0xbaadf00d
every_version = pytest.mark.parametrize("version", MACHINES)


@pytest.mark.parametrize("row", rtl_rows("cycles.tsv"),
                         ids=lambda row: f"{row['image']}-{row['lanes']}")
def test_agrees_with_the_rtl(tools, row):
    result, report = tools.report("--set", f"warps={row['warps']}",
                                  "--set", f"lanes={row['lanes']}", RTL / row["image"])
    [launch] = report["launches"]
    assert result.stdout == f"#0: {row['checksum']}\n" and launch["machine"] == row["machine"]
    assert launch["counters"]["lane_instructions"] == int(row["lane_instructions"])


@pytest.mark.parametrize("warps, lanes", [(1, 1), (2, 16), (32, 2), (32, 32)])
def test_checksum_holds_at_any_size(tools, warps, lanes):
    for image in "nested.gen1.hex", "nested.gen2.hex":
        result = tools.heddle("run", f"--set=warps={warps}", f"--set=lanes={lanes}", RTL / image)
        assert result.stdout == "#0: bb370963\n"


@every_version
def test_inactive_lanes_keep_their_registers(tools, version):
    assert run_program(tools, version, """tmc 15; li a0, 7; fcvt.s.w f0, a0
        tmc 6; csrr a0, MASK; fadd.s f0, f0, f0; tmc 15; fcvt.w.s a1, f0; show a0; show a1; exit
        """) == [[7, 7], [6, 14], [6, 14], [7, 7]]


@pytest.mark.parametrize("version, first", [(10, 1), (20, 1), (21, 14), (23, 14)])
def test_split_runs_both_sides_in_order(tools, version, first):
    """Lane 0 alone is true. From 2.1 on, the larger side goes first."""
    assert run_program(tools, version, """begin; csrr a0, LANE; seqz a0, a0; lla s0, order
        split s1, a0
        csrr a1, MASK; lw a2, 0(s0); slli a2, a2, 4; or a2, a2, a1; sw a2, 0(s0)
        join s1
        li a0, 1; split s1, a0; join s1
        csrr a1, MASK; tmc 1; lw a2, 0(s0); show a1; show a2; exit
        order: .word 0""") == [[15, first << 4 | 15 - first]]


def test_negated_split_and_pred(tools):
    assert run_program(tools, 23, """begin; csrr a0, LANE; li s0, 15
        split s1, a0, x1; csrr a1, MASK; show a1; join s1
        simt 5, x1, a0, s0; csrr a1, MASK; show a1; exit""") == [[5, 5], [10], [5, 5], [10]]


@every_version
def test_pred_drops_lanes_from_a_loop(tools, version):
    pred = "simt 0, x0, a2, x1; bnez a2, 1b; tmc 15" if version == 10 else \
        "simt 5, x0, a2, s0; bnez a2, 1b"
    assert run_program(tools, version, f"""begin; csrr a0, LANE; csrr s0, MASK; li a1, 0
        1: addi a1, a1, 1; sltu a2, a1, a0; {pred}
        show a1; exit""") == [[1], [1], [2], [3]]


@pytest.mark.parametrize("version, mask", [(10, 1), (20, 1), (23, 8)])
def test_deciding_lane(tools, version, mask):
    assert run_program(tools, version, """begin; csrr a0, LANE; li a1, 1; sll a1, a1, a0
        simt 0, x0, a1; csrr a0, MASK; show a0; exit""")[-1] == [mask]


def test_votes_shuffles_and_conditional_zero(tools):
    control = "li a2, {} | 3 << 6; simt {}, a1, a3, a2, 1; show a1"
    shuffles = "\n".join(control.format(*pair) for pair in [(1, 4), (2, 5), (3, 6), (2, 7)])
    assert run_program(tools, 23, f"""begin; csrr a0, LANE; addi a3, a0, 16
        .irp kind, 0, 1, 2, 3; simt \\kind, a1, a0, x0, 1; show a1; .endr
        {shuffles}
        li a2, 1 | 3 << 6 | 2 << 12; simt 7, a1, a3, a2, 1; show a1
        czero.eqz a1, a3, a0; show a1; czero.nez a1, a3, a0; show a1; exit""") == [
            [0, 1, 0, 10, 16, 18, 19, 18, 17, 0, 16], [0, 1, 0, 10, 16, 19, 18, 18, 17, 17, 0],
            [0, 1, 0, 10, 17, 18, 17, 18, 19, 18, 0], [0, 1, 0, 10, 18, 19, 16, 18, 19, 19, 0]]


@pytest.mark.parametrize("version, csrs, expected", [
    (10, "0xcc1, 0xcc2, 0xcc3, 0xcc5, 0xf14", [6, 21, 1, 1, 4]),
    (20, "0xcc1, 0xcc2, 0xcc4, 0xf14", [1, 1, 2, 21]),
    (23, "0xcc1, 0xcc2, 0xf14, 0xfc3", [1, 1, 21, 0xffff0000]),
])
def test_ids(tools, version, csrs, expected):
    """Of lane 1 in warp 1 of core 1, and then the sizes."""
    assert run_program(tools, version, f"""csrr a0, CORE; beqz a0, 1f; wspawn 2, 2f; 1: exit
        2: tmc 2; .irp csr, {csrs}, 0xfc0, 0xfc1, 0xfc2; csrr a0, \\csr; show a0; .endr; exit""",
                       "--set", "cores=2", "--set", "warps=3", "--set", "lanes=5") == [
                           [], expected + [5, 3, 2]]


@every_version
def test_barrier_holds_warps_until_all_have_come(tools, version):
    assert run_program(tools, version, """wspawn 4, 1f
        1: csrr a0, WARP; slli a1, a0, 11; 2: addi a1, a1, -1; bgez a1, 2b
        lla s0, sum; add a1, s0, a0; sb a0, 0(a1)
        bar 1, 4
        bnez a0, 3f; lw a0, 0(s0); show a0; 3: exit
        sum: .word 0""") == [[0x03020100]]


@pytest.mark.parametrize("threads", [1, 2])
def test_global_barrier_and_atomics_span_cores(tools, threads):
    assert run_program(tools, 23, """wspawn 4, 1f
        1: begin; csrr a0, CORE; addi a1, a0, 1; slli a1, a1, 13; lla s0, sum; li a2, 1
        2: amoadd.w zero, a2, (s0); addi a1, a1, -1; bnez a1, 2b
        bar 0x80000001, 3
        tmc 1; csrr a0, 0xf14; bnez a0, 3f; lw a0, 0(s0); show a0; 3: exit
        sum: .word 0""", "--set", "cores=3", "--threads", threads) == [[(1 + 2 + 3) * 8192 * 16]]


def test_wspawn_waits_for_the_other_warps(tools):
    assert run_program(tools, 23, """lla s0, flag; wspawn 2, 1f; wspawn 1, 1f
        lw a0, 0(s0); show a0; exit
        1: li a1, 9000; 2: addi a1, a1, -1; bnez a1, 2b; lla s0, flag; li a1, 5; sw a1, 0(s0); tmc 0
        flag: .word 0""") == [[5]]


@every_version
def test_each_core_has_its_own_local_memory(tools, version):
    place = "STACK_TOP - 4" if version == 10 else "STACK_TOP"
    assert run_program(tools, version, f"""li s0, {place}; csrr a0, CORE; sw a0, 0(s0)
        li a1, 999; 1: addi a1, a1, -1; bnez a1, 1b
        lw a0, 0(s0); show a0; exit""", "--set", "cores=3") == [[0, 1, 2]]


@pytest.mark.parametrize("words", [1, 100000])
def test_cores_keep_pace_while_they_clear_memory(tools, words):
    """As start-up code does: every core clears .bss, and at once writes to its end."""
    assert run_program(tools, 10, f"""wspawn 4, 4f; begin; tmc 1
        li s0, 0x1000; li s1, 0x1000 + 4 * {words}
        1: sw zero, 0(s0); addi s0, s0, 4; bne s0, s1, 1b
        jal 3f; csrr a0, CORE; add a1, s1, a0; addi a0, a0, 1; sb a0, -4(a1)
        li a1, 999; 2: addi a1, a1, -1; bnez a1, 2b
        lw a0, -4(s1); show a0; exit; 3: ret; 4: begin; tmc 0""",
                       "--set", "cores=4") == [[0x04030201] * 4]


def test_cores_with_one_thread_go_in_step(tools):
    """Upstream's hello counts on this: all cores load a shared word before any stores it."""
    assert run_program(tools, 10, """lla s0, word; lw a0, 0(s0); addi a0, a0, 1; sw a0, 0(s0)
        lw a0, 0(s0); show a0; exit; word: .word 0""", "--set", "cores=2") == [[1, 1]]


@pytest.mark.parametrize("fence, in_step", [("nop", True), ("fence", False)])
def test_a_fence_ends_the_lockstep(tools, fence, in_step):
    """Each core counts in a word of its own, and finds how far the other gets between two looks."""
    [strides] = run_program(tools, 23, f"""{fence}; csrr t0, CORE; slli t0, t0, 2; lla s0, words
        add s1, s0, t0; xori t0, t0, 4; add s2, s0, t0; li s3, 0; li s4, 0; li a0, 0; li s5, 50000
        1: addi s3, s3, 1; sw s3, 0(s1); lw t0, 0(s2); sub t1, t0, s4; mv s4, t0; or a0, a0, t1
        bne s3, s5, 1b; show a0; exit; words: .word 0, 0""", "--set", "cores=2", "--threads", 1)
    assert (max(strides) == 1) == in_step


@every_version
def test_unwritten_memory(tools, version):
    assert run_program(tools, version, """li s0, 0x12345678; lw a0, 0(s0); show a0
        sb zero, 1(s0); lw a0, 0(s0); show a0; exit""") == [[UNWRITTEN, 0xbaad000d]]


def test_code_can_change_itself(tools):
    assert run_program(tools, 23, """li s1, 2; lla s0, 1f; lw s2, 2f
        1: li a0, 1; show a0; sw s2, 0(s0); fence.i; addi s1, s1, -1; bnez s1, 1b; exit
        2: li a0, 2""", "--threads", 1) == [[1, 2]]


def test_counters_count_lanes_and_flags_belong_to_a_warp(tools):
    assert run_program(tools, 23, """wspawn 2, 1f; wspawn 1, 1f
        tmc 7; csrr a0, minstret; nop; nop; csrr a1, minstret; sub a0, a1, a0
        tmc 1; show a0; frflags a0; show a0; exit
        1: fmv.w.x f0, zero; fdiv.s f0, f0, f0; tmc 0""", "--threads", 1) == [[9, 0]]


@pytest.mark.parametrize("texel_format, layout, texels, filtered, wrap, u, expected", [
    (0, "I", [0x11223344, 0xff000000], 0, 0, 0.25, 0x11223344),
    (0, "I", [0x00ff0040, 0xff0000c0], 1, 0, 0.5, 0x7f7f0080),
    (1, "H", [0, 0xf81f], 0, 0, 7.0, 0xffff00ff),
    (2, "H", [0x8210, 0], 0, 1, 1.25, 0xff008484),
    (3, "H", [0, 0x1234], 0, 2, 1.25, 0x11223344),
    (4, "H", [0x8040, 0], 0, 0, -3.0, 0x80404040),
    (5, "B", [10, 30], 1, 1, 0.0, 0xff141414),
    (6, "B", [0, 9], 0, 0, 0.75, 0x09ffffff),
])
def test_texture(tools, texel_format, layout, texels, filtered, wrap, u, expected):
    """Level 1 of a texture of 4 x 2 texels, on unit 1."""
    data = ", ".join(map(str, struct.pack(f"<2{layout}", *texels)))
    states = {0xfd0: 1, 0xfd2: 2, 0xfd3: 1, 0xfd4: texel_format, 0xfd5: filtered, 0xfd6: wrap,
              0xfd7: 0, 0xfd9: 8}
    setup = "; ".join(f"csrwi {csr}, {value}" for csr, value in states.items())
    assert run_program(tools, 10, f"""{setup}; lla a0, texels - 8; csrw 0xfd1, a0
        li a1, {int(u * 2 ** 23)}; li a3, 1; .insn r4 0x5b, 0, 1, a0, a1, zero, a3
        simt 5, x0, a0; show a0; exit; texels: .byte {data}""", "--threads", 1) == [[expected]]


def test_small_functions_return_to_wherever_ra_points(tools):
    """A translation takes such functions in, and guesses where they return to."""
    assert run_program(tools, 23, """li a0, 0; li s0, 3
        1: jal once; call once; jal skip; addi a0, a0, 1000; addi s0, s0, -1; bnez s0, 1b
        show a0; lla a1, 2f; jal ahead; 2: sub a1, a1, a2; show a1; exit
        once: addi a0, a0, 1; ret
        skip: addi a0, a0, 10; addi ra, ra, 4; ret
        ahead: mv a2, ra; ret""") == [[36, 0]]


def test_a_timeslice_ends_before_the_first_double(tools):
    """The fuel runs out among the nops."""
    assert run_program(tools, 23, """li a0, 1000; li a1, 7; j 2f
        1: fcvt.d.w f0, a1; fcvt.w.d a2, f0; show a2; exit
        2: addi a0, a0, -1; bnez a0, 2b
        .rept 100; nop; .endr; j 1b""") == [[7]]
