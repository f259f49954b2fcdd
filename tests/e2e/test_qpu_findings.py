"""What the chip never tells. In each program, `!` marks the instruction to blame."""
import random
import re
from pathlib import Path

import pytest

from qpu import END, NOPS, START, assemble, run_code, run_host, run_qpu, store
from tools import write

LOAD = "or tmua, rf62, rf62\n"
THRSW = "nop; thrsw\n"
LAST_SWITCH = 2 * THRSW + "nop\nnop\n"

HANGS = [
    ("qpu-hazard", "nothing queued", "!nop; ldtmu.r0"),
    ("qpu-hazard", "overruns", 61 * LOAD + "!" + LOAD),
    ("illegal-instruction", "no instruction", "!.quad 0"),
    ("illegal-instruction", "ldvary", "!nop; ldvary.r0"),
    ("illegal-instruction", "tlb", "!or tlb, r0, r0"),
    ("out-of-bounds", "texture", "!or tmus, r0, r0"),
    ("illegal-instruction", "fxcd", "!fxcd r0"),
    ("illegal-instruction", "no operation 12", "not r0, 15\nsub tmuc, r0, 15\n!" + LOAD),
]
ERRORS = [
    ("out-of-bounds", "read of 4 bytes at address 0x00000004", "!or tmua, 4, 4\nnop; ldtmu.r0"),
    ("out-of-bounds", "write of 4 bytes at address 0x00000004", "or tmud, 1, 1\n!or tmua, 4, 4"),
    ("out-of-bounds", "uniform at 0x00000004", f"or unifa, 4, 4\n{NOPS}!nop; ldunifa"),
    ("qpu-hazard", "still reads 0x0", "or tmud, 1, 1\nadd tmua, rf60, 8\ntmuwt -\n!nop; ldunif"),
    ("qpu-hazard", "2 words went to tmud", "or tmud, 1, 1\nor tmud, 1, 1\n!" + LOAD),
    ("qpu-hazard", "between the tmud and", "or tmud, r0, r0; thrsw\nnop\n!nop\n" + LOAD),
    ("qpu-hazard", "reaches a barrier", LOAD + "barrierid syncb; thrsw\nnop\n!nop\nnop; ldtmu.r0"),
    ("qpu-hazard", "a branch may not", "b 0\n!b 0\n" + NOPS),
    ("qpu-hazard", "a branch may not", THRSW + "nop\n!b 0\n" + NOPS),
    ("qpu-hazard", "thrsw may not", "b 0\nnop\n!" + THRSW + NOPS),
    ("qpu-hazard", "still busy", "or recip, r0, r0\n!or r0, r4, r4"),
    ("qpu-hazard", "SFU may not", THRSW + "nop\n!or recip, r0, r0\nnop"),
    ("qpu-hazard", "three instructions must", "or unifa, rf60, rf60\nnop\nnop\n!nop; ldunifa"),
    ("qpu-hazard", "switches within three", "or unifa, rf60, rf60; thrsw\nnop\n!nop"),
    ("qpu-hazard", "multop", "multop -, r0, r0; thrsw\nnop\n!nop\numul24 r0, r0, r0"),
    ("qpu-hazard", "only one uniform", "!or tmuau, rf62, rf62; ldunif"),
    ("qpu-hazard", "rotating it", LOAD + "nop; ldtmu.r0\n!mov r1, r0; rot 1"),
    ("qpu-hazard", "rotating", "eidx r5rep\n!mov r1, r2; rot r5"),
    ("qpu-hazard", "may not write an rf", LAST_SWITCH + THRSW + "!eidx rf9\nnop"),
    ("qpu-hazard", "read rf0 to rf2", LAST_SWITCH + "!or r0, rf2, rf2; thrsw\nnop\nnop"),
    ("qpu-hazard", "may not read a uniform", LAST_SWITCH + THRSW + "!nop; ldunif\nnop"),
    ("qpu-hazard", "may not be tmuwt", LAST_SWITCH + THRSW + "nop\n!tmuwt -"),
]
WARNINGS = [
    ("qpu-hazard", "more than 8 unread", 8 * LOAD + "!" + LOAD),
    ("qpu-hazard", "1 TMU result unread", LOAD + LAST_SWITCH + THRSW + "nop\n!nop"),
    ("qpu-hazard", "two instructions after", THRSW + "nop\n!" + THRSW + NOPS),
    ("qpu-hazard", "ldtmu beside", LOAD + "!or tmua, rf62, rf62; ldtmu.r0\nnop; ldtmu.r0"),
    ("qpu-hazard", "unifa in a branch", "b 0\n!or unifa, rf60, rf60\n" + NOPS),
    ("qpu-hazard", "need a barrier", f"{THRSW}{NOPS}{LOAD}nop; ldtmu.r0\n{2 * THRSW}!{NOPS}"),
]


def run_cases(tools, cases, **how):
    """Each is a job of one process."""
    files = [assemble(tools, f"{START}{body.replace('!', '')}\n{END}", f"{number}.bin")
             for number, (_, _, body) in enumerate(cases)]
    return run_code(tools, files, uniforms=[0], **how)


def check_findings(tools, job, cases, severity):
    assert len(job.findings) == len(cases), job.stderr
    for number, (finding, (kind, words, body)) in enumerate(zip(job.findings, cases)):
        index = (START + body).split("!")[0].count("\n")
        listing = tools.heddle("dis", "--machine", "videocore6", f"{number}.bin").stdout
        assert (finding["kind"], finding["severity"]) == (kind, severity)
        assert words in finding["message"] and finding["message"] in job.stderr
        assert (finding["qpu"], finding["thread"]) == (0, 0)
        assert finding["pc"] == job.words[1] + 8 * index, finding
        assert finding["instruction"] == listing.splitlines()[index]
        assert finding["instruction"] in job.stderr


@pytest.mark.parametrize("command", ["run", "check"])
def test_what_would_hang_ends_the_job_in_every_mode(tools, command):
    cases = [case for case in HANGS if command == "run" or case[1] != "overruns"]
    job = run_cases(tools, cases, command=command, status=1)
    check_findings(tools, job, cases, "error")
    assert job.stderr.count("job: ok ETIME") == len(cases)
    assert not any(launch["completed"] for launch in job.report["launches"])


def test_check_finds_errors_and_the_job_goes_on(tools):
    job = run_cases(tools, ERRORS, command="check", status=1)
    check_findings(tools, job, ERRORS, "error")
    assert [finding["address"] for finding in job.findings[:3]] == [4, 4, 4]
    assert job.stderr.count("job: ok ok") == len(ERRORS)


def test_what_is_known_to_work_is_a_warning(tools):
    check_findings(tools, run_cases(tools, WARNINGS, command="check"), WARNINGS, "warning")


@pytest.mark.parametrize("size, warns", [(64, False), (60, True)])
def test_the_rest_of_a_buffers_last_page_is_a_warning(tools, size, warns):
    assemble(tools, "eidx r0; ldunifrf.rf3\nshl r0, r0, 2\nadd tmua, rf3, r0\nnop; ldtmu.r0\n"
             + END)
    result = run_host(tools, f"""
        handle, _ = node.start(read("code.bin"), [node.allocate(bytes({size}))[1]])[:2]
        node.wait(handle)""", command="check")
    assert ("warning: at" in result.stderr) == warns
    assert ("read of 4 bytes at byte 60 of the buffer" in result.stderr) == warns


def test_run_keeps_quiet_as_the_chip_does(tools):
    assert run_cases(tools, ERRORS + WARNINGS).findings == []


def test_a_uniform_does_not_see_the_stores_of_its_job(tools):
    job = run_qpu(tools, "or tmud, 2, 2\nadd tmua, rf60, 8\ntmuwt -\nnop; ldunif\n" + store("r5"),
                  uniforms=[1])
    assert (job.rows[0, 0], job.words[2]) == (1, 2)


@pytest.mark.parametrize("command", ["run", "check"])
def test_nor_does_it_after_stores_to_many_pages(tools, command):
    job = run_qpu(tools, f"""shl rf3, rf59, 6
        or rf5, rf63, rf63; ldunifrf.rf4
        again: or tmud, 2, 2
        or tmua, rf5, rf5; add rf5, rf5, rf3
        sub.pushz rf4, rf4, 1
        b.na0 again
        {NOPS}tmuwt -
        sub unifa, rf5, rf3
        {NOPS}nop; ldunifa
        add r0, r5, 1
        """ + store("r0"), uniforms=[5000], outputs=64 * 5000, command=command,
                  status=int(command == "check"))
    assert (job.rows[0, 0], job.rows[-64, 0]) == (1, 2)
    assert len(job.findings) == (command == "check")


def test_no_number_of_errors_hides_the_next(tools):
    job = run_qpu(tools, 1100 * "or recip, 1, 1\nor r0, r4, r4\n", command="check", status=1)
    assert len(job.findings) == 1100


@pytest.mark.parametrize("batches, room", [(8, 16), (9, 8)])
def test_a_thread_has_the_whole_queue_only_while_it_is_alone(tools, batches, room):
    job = run_qpu(tools, 17 * LOAD, batches=batches, command="check", status=1)
    assert f"{room + 1} results are unread" in job.findings[0]["message"]


def test_a_finding_names_the_thread_and_lane_that_leave_a_buffer(tools):
    # Thread 22 alone loads a row that starts 8 words before the end of the data.
    job = run_qpu(tools, """tidx r0; ldunifrf.r1
        sub r0, r0, 11
        sub.pushz -, r0, 11
        add.ifa rf63, rf63, r1
        or tmua, rf63, rf63
        nop; ldtmu.r0""", uniforms=[4096 - 32], outputs=64, batches=16, command="check", status=1)
    [finding] = job.findings
    assert (finding["qpu"], finding["thread"]) == (5, 2) and "lane 8" in finding["message"]
    assert finding["address"] == job.words[0] + job.words.nbytes


def test_four_threads_to_a_qpu_have_half_the_queue(tools):
    body = 4 * "or tmud, 1, 1\n" + "or tmuau, rf63, rf63\n" + 5 * LOAD
    job = run_qpu(tools, body, uniforms=[2**32 - 4], flags=1, command="check", status=1)
    assert [(finding["severity"], finding["message"][-10:]) for finding in job.findings] == [
        ("error", "room for 4"), ("warning", "room for 4")]


@pytest.mark.parametrize("batches, shape, skip, waiting", [
    (8, 0xf010, "tidx.pushz -\nb.a0 24\n" + NOPS, 7), (17, 0x1f020, "", 16)])
def test_a_barrier_that_cannot_complete(tools, batches, shape, skip, waiting):
    job = run_qpu(tools, skip + "barrierid syncb; thrsw\nnop\nnop", batches=batches, shape=shape,
                  status=1)
    [finding] = job.findings
    assert finding["kind"] == "deadlock" and finding["instruction"].startswith("barrierid syncb")
    assert f"{waiting} of the supergroup's {batches} threads" in finding["message"]
    assert [thread["at_barrier"] for thread in finding["warps"]] == waiting * [True]


@pytest.mark.parametrize("jump", ["b zero_addr+0x10", "add rf3, rf61, 4\nb rf3", "b lri"])
def test_a_jump_to_nowhere(tools, jump):
    assert run_qpu(tools, f"{jump}\n{NOPS}", status=1).findings[0]["kind"] == "out-of-bounds"


def test_a_timeout_says_where_each_thread_is(tools):
    job = run_qpu(tools, "spin: b spin\n" + NOPS, batches=2, options=["--timeout", .05], status=1)
    [finding] = job.findings
    assert finding["kind"] == "timeout"
    assert [(thread["qpu"], thread["pc"] - job.words[1]) for thread in finding["warps"]] == [
        (qpu, 8 * START.count("\n")) for qpu in range(2)]


@pytest.mark.parametrize("command", ["run", "check"])
def test_random_bytes_as_code_fault(tools, command):
    rng = random.Random(command)
    files = [Path(f"{number}.bin") for number in range(200)]
    for file in files:
        file.write_bytes(rng.randbytes(4096))
    job = run_code(tools, files, batches=16, command=command, status=1)
    assert job.stderr.count("job: ok ETIME") == len(files)


@pytest.mark.parametrize("command", ["run", "check"])
def test_random_programs_that_get_further_leave_the_host_whole(tools, command):
    rng = random.Random(command)
    pieces = ["nop; thrsw", "barrierid syncb; thrsw", "or tmud, r0, r0", "or tmuc, r1, r1",
              "add tmua, rf62, r0", "add tmua, rf61, r1", "or tmuau, rf63, rf63", LOAD.strip(),
              LOAD + "nop; ldtmu.r0", "nop; ldunif", "nop; ldunifarf.r1", "add unifa, rf60, r0",
              "shl r0, r0, r1", "add.pushn r1, r0, -3", "setmsf.ifa -, r1", "eidx r0", "b lri",
              "b.anya -64; link", "b.na0 40", "bu.allap 16, r:unif", "bu.a0 rf61, rf61", NOPS]
    files = [assemble(tools, START + "\n".join(rng.choices(pieces, k=40)) + "\n" + END,
                      f"{number}.bin") for number in range(40)]
    job = run_code(tools, files, batches=40, command=command, status=1,
                   options=["--timeout", .01, "--threads", 3])
    assert len(job.report["launches"]) == job.stderr.count("job: ok") == len(files)


@pytest.mark.parametrize("machine", ["videocore6", "videocore7"])
def test_random_valid_instructions_leave_the_host_whole(tools, full, machine):
    rng = random.Random(3)
    write("a.hex", "".join(f"{rng.getrandbits(64):#x}\n" for _ in range(200000 if full else 9000)))
    stops = re.compile(r"quad|vpm|tlb|ldvary|ucb|ldtmu|sync|revf|[xy]cd|iid|sampid|ftoc")
    lines = [line for line in tools.heddle("dis", "--machine", machine, "a.hex").stdout.splitlines()
             if not stops.search(line)]
    code = Path(assemble(tools, "\n".join(lines), machine=machine)).read_bytes()
    files = [Path(f"{start}.bin") for start in range(0, len(code), 256)]
    for file in files:
        file.write_bytes(code[int(file.stem):][:256] + bytes(8))
    job = run_code(tools, files, batches=16, command="check", status=1,
                   options=["--timeout", .01, "--machine", machine])
    assert len(job.report["launches"]) == len(files) > 20
