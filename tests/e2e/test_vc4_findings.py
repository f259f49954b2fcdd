"""What `check` and `profile` say of programs for VideoCore IV."""
import json
from pathlib import Path

import pytest

from checking import check
from debugging import lanes, script_file
from vc4 import END, host_command, lines_of, load, results, store

WRITE, READ = "mov vw_setup, vpm_setup(1, 1, h32(0))", "mov vr_setup, vpm_setup(1, 1, h32(0))"
FILL = f"{WRITE} | mov vpm, 7"
START = "mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0)) | mov vw_addr, ra31"
SECOND_SKIPS = "mov.setf -, rb31 | brr.anynz -, r:1f | nop | nop | nop"
FIRST_SKIPS = SECOND_SKIPS.replace("anynz", "allz").replace("1f", "2f")

# The instruction at fault has a `!`. Whatever stands in < > is a cure, and is left out at first.
CASES = [
    ("mov ra0, 1 | <nop> | !add r0, ra0, 1", "qpu-hazard", "ra0 is read straight after"),
    ("mov r0, 1.0 | mov recip, r0 | nop | <nop> | !mov r1, r4", "qpu-hazard",
     "r4 is read too early"),
    ("mov t0s, ra31 | mov log, 1.0 | nop | <nop> | !ldtmu0", "qpu-hazard", "writes r4 within"),
    ("mov r0, 1 | <nop> | !mov r1, r0 >> 1", "qpu-hazard", "r0 is rotated straight after"),
    ("mov r0, 1 | mov r5rep, 2 | <nop> | !mov r1, r0 >> r5", "qpu-hazard", "rotation by r5"),
    ("mov unif_addr, ra31 | nop | <nop> | !mov r0, unif", "qpu-hazard", "change of their address"),
    ("mov tmurs, 1 | nop | <nop> | !mov t0s, ra31 | ldtmu0", "qpu-hazard", "write to tmurs"),
    ("mov t0s, ra31 | !mov t0s, ra31; ldtmu0 | ldtmu0", "qpu-hazard", "only one of these"),
    ("mov r0, 1 | !add r1, r0, r0; mul24 r1, r0, r0", "qpu-hazard", "both units write"),
    ("mov irq, 1 | thrend | !mov r0, unif | nop", "qpu-hazard", "last three instructions"),
    ("mov irq, 1 | !mov ra0, ra31; thrend | nop | nop", "qpu-hazard", "with thrend must not"),
    ("mov irq, 1 | thrend | nop | !mov rb14, 0", "qpu-hazard", "ra14 or rb14"),
    ("mov t0s, ra31 | <ldtmu0> | mov irq, 1 | thrend | nop | !nop", "qpu-hazard", "1 lookup that"),
    ("read mutex | <mov mutex, 0> | mov irq, 1 | thrend | nop | !nop", "qpu-hazard",
     "has the mutex"),
    (f"{FILL} | {START} | <read vw_wait> | mov irq, 1 | thrend | nop | !nop", "qpu-hazard",
     "without a wait for its DMA"),
    ("<read mutex> | !mov mutex, 0", "qpu-hazard", "which the QPU does not have"),
    (f"{WRITE} | and.setf -, elem_num, 1 | !mov.ifz vpm, 1", "qpu-hazard", "in all lanes"),
    (f"{FILL} | <{READ}> | !mov r0, vpm", "qpu-hazard", "read more often"),
    (f"<{WRITE}> | !mov vpm, 1", "qpu-hazard", "before any setup"),
    (f"{READ} | {READ} | !{READ}", "qpu-hazard", "is dropped"),
    ("mov t0s, ra31 | " * 8 + "!mov t0s, ra31" + " | ldtmu0" * 9, "qpu-hazard", "8 lookups"),
    (f"<mov t1s, ra31> | {FILL} | !ldtmu1", "deadlock", "no lookup"),
    ("brr -, r:1f | nop | !brr -, r:1f | nop | nop | nop | :1", "qpu-hazard", "delay slots"),
    (f"mov t0s, ra31 | ldtmu0 | {FILL} | {store(1)} | !mov t0s, ra31 | ldtmu0", "qpu-hazard",
     "a stale read: the TMU's"),
    (f"mov unif_addr, ra31 | {FILL} | read unif | {store(1)} | !read unif", "qpu-hazard",
     "a stale read: the uniform"),
    ("mov r0, 128 | <mov r0, 124> | !add t0s, ra31, r0 | ldtmu0", "out-of-bounds", "this lookup"),
    ("mov vr_setup, vdr_setup_0(3, 16, 3, vdr_h32(1, 0, 0)) | !mov vr_addr, ra31 | read vr_wait",
     "out-of-bounds", "DMA load of 64 bytes"),
    (f"{FILL} | mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0)) | mov r0, 68 | "
     "!add vw_addr, ra31, r0 | read vw_wait", "out-of-bounds", "DMA store of 64 bytes"),
    (f"{FILL} | <mov vpm, 8> | mov vw_setup, vdw_setup_0(2, 16, dma_h32(0, 0)) | "
     "!mov vw_addr, ra31 | read vw_wait", "uninitialized", "from VPM row 1 is stored"),
    (f"<mov rb3, 1> | {WRITE} | add vpm, rb3, ra31 | {START.replace('| ', '| !')} | read vw_wait",
     "uninitialized", "from rb3 is stored"),
    ("<mov.setf -, 1> | !brr.anyz -, r:1f | nop | nop | nop | :1", "uninitialized", "flag Z"),
    (f"{FILL} | {START} | <read vw_wait> | {WRITE} | !mov vpm, 8 | read vw_wait", "data-race",
     "vpm[0][0]"),
    ("mov vr_setup, vdr_setup_0(3, 16, 1, vdr_h32(1, 0, 0)) | mov vr_addr, ra31 | <read vr_wait> | "
     f"!{READ} | mov r0, vpm", "data-race", "that is DMA"),
    ("<srel -, 3> | !sacq -, 3", "deadlock", "semaphore 3 is 0"),
    ("srel -, 2 | " * 15 + "!srel -, 2", "deadlock", "limit of 15"),
    ("!mov t0t, 0", "illegal-instruction", "samples a texture"),
    ("!mov r0, vary", "illegal-instruction", "fragment shaders"),
    ("<mov irq, 1> | !thrend | nop | nop", "deadlock", "none has written to irq"),
]

# For two QPUs.
PAIRS = [
    (f"<read mutex> | {WRITE} | !add vpm, rb31, ra31 | <mov mutex, 0>", "data-race", "QPU 1"),
    (f"{SECOND_SKIPS} | {FILL} | {store(1)} | srel -, 0 | :1 | {FIRST_SKIPS} | <sacq -, 0> | "
     "!mov t0s, ra31 | ldtmu0 | :2", "data-race", "global memory"),
    (f"{SECOND_SKIPS} | {FILL} | {START} | <read vw_wait> | srel -, 0 | read vw_wait | :1 | "
     f"{FIRST_SKIPS} | sacq -, 0 | !mov t0s, ra31 | ldtmu0 | :2", "data-race", "that is DMA"),
    (f"{SECOND_SKIPS} | read mutex | <mov mutex, 0> | !sacq -, 1 | :1 | {FIRST_SKIPS} | "
     "read mutex | srel -, 1 | mov mutex, 0 | :2", "deadlock", "semaphore 1 is 0"),
]


def variant(program, is_cured):
    """Its text, and the line of the fault in the listing."""
    lines = [line.strip("<>") if line.startswith("<") else line
             for line in program.split(" | ")
             if is_cured or not line.startswith("<")]
    text = " | ".join(lines + ([] if "thrend" in program else [END]))
    listed = [line for line in lines_of(text) if not line.startswith(":")]
    return text.replace("!", ""), 1 + [line.startswith("!") for line in listed].index(True)


@pytest.mark.parametrize("program, kind, message, qpus",
                         [(*case, 1) for case in CASES] + [(*case, 2) for case in PAIRS],
                         ids=[case[2] for case in CASES + PAIRS])
def test_findings(tools, program, kind, message, qpus):
    text, line = variant(program, False)
    _, findings = check(tools, *host_command(tools, text, [0] * 32, qpus))
    assert [(f["kind"], f["locations"][0]["line"]) for f in findings] == [(kind, line)]
    assert message in findings[0]["message"]
    if "<" in program:
        assert not check(tools, *host_command(tools, variant(program, True)[0], [0] * 32, qpus))[1]


def test_what_the_chip_allows_is_clean(tools):
    """A rotation within a quad, other lanes of a register, and a vote that one set lane decides."""
    program = ("mov r0, 0 | and.setf -, elem_num, 12 | mov.ifz r0, 1 | mov r5rep, r0 << 2 | "
               "mov.ifz ra0, 1 | mov.ifnz r1, ra0 | mov.ifz r3, 0 | mov.setf -, r3 | "
               f"brr.anyz -, r:1f | nop | nop | nop | :1 | {END}")
    assert not check(tools, *host_command(tools, program, [0] * 16))[1]


@pytest.mark.parametrize("verb", ["run", "profile"])
@pytest.mark.parametrize("program, message", [
    (f"{FILL} | mov ra31, 0x100 | nop | {store(1)} | {END}", "outside every buffer; on a Pi"),
    (":1 | brr -, r:1 | nop | nop | nop", "the mailbox gives up after 100 ms"),
    (f"sacq -, 0 | {END}", "semaphore 0 is 0"), ("nop", "memory that holds zeros")])
def test_a_hang_is_a_timeout_for_the_host(tools, verb, program, message):
    result = tools.heddle(verb, "--set=clock_mhz=1", *host_command(tools, program, [0]), status=1)
    assert result.stdout == "timed out\n" and message in result.stderr


def test_caches_stay_stale_between_launches_by_registers(tools):
    program = f"mov t0s, ra31 | ldtmu0 | {END}"
    _, findings = check(tools, *host_command(tools, program, [0], way="again"))
    assert [finding["message"].count("a stale read") for finding in findings] == [1]
    assert not check(tools, *host_command(tools, program, [0], way="again-cleared"))[1]


def profile(tools, program, qpus=1, data=(0,) * 4096):
    tools.heddle("profile", "--json", "r.json", "--set=launch_cycles=0",
                 *host_command(tools, f"{program} | {END}", data, qpus))
    report = json.loads(Path("r.json").read_text())
    return report["launches"][0], report["kernels"][0]


def test_an_instruction_takes_four_cycles(tools):
    short, long = (profile(tools, " | ".join(["fadd r0, r0, r0; fmul r1, r1, r1"] * count))[0]
                   for count in (1, 101))
    assert long["cycles"] - short["cycles"] == 400 and long["counters"]["flops"] == 101 * 32


def test_stalls_are_told_apart(tools):
    def stalls(program, qpus=1):
        return profile(tools, program, qpus)[1]["stalls"]
    lookup = "shl r0, elem_num, 8 | add t0s, ra31, r0 | {}ldtmu0"
    assert stalls(lookup.format(""))["global_memory"] > stalls("nop")["global_memory"] + 200
    assert stalls(lookup.format("nop | " * 200)) | {"issue": 0} == stalls("nop") | {"issue": 0}
    alone, together = (stalls(store(16), qpus)["dma"] for qpus in (1, 4))
    assert 0 < 8 * alone < together and stalls(load(16))["dma"] > stalls(load(1))["dma"] > 0
    assert stalls(f"read mutex | {'nop | ' * 100}mov mutex, 0", 3)["barrier"] >= 3 * 400


def test_the_debugger_and_a_capture(tools):
    command = host_command(tools, f"{WRITE} | add vpm, elem_num, rb31 | {store(1)} | {END}",
                           [0] * 16)
    tools.heddle("run", "--capture", "saved", *command)
    capture, = Path("saved").iterdir()
    assert "the outputs match" in tools.heddle("check", capture).stderr
    script = script_file("break 6; run; lanes $vpm0; rsi; p $vpm0")
    said = tools.heddle("debug", "--commands", script, capture).stdout.split("(heddle) ")
    assert lanes(said[3])[1:] == list(map(str, results()[0])) == list(map(str, range(16)))
    assert "5\tadd vpm, elem_num, rb31" in said[4]
