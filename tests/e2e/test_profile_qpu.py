"""The profile of QPU jobs: by hand, and against the times that py-videocore6 has from a Pi 4."""
import os
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from profiles import check, counters, profile
from qpu import BARRIER, NOPS, SWITCH, load, run_qpu, store
from random_qpu import RandomProgram
from tools import write

PUBLISHED_SECONDS = {"sgemm": 0.5546, "summation": 0.01853, "scopy": 0.02769}
HELD_OUT_SECONDS = {"memset": 0.01789}  # no key of the machine was fitted to this


def profile_qpu(tools, *arguments, **how):
    job = run_qpu(tools, *arguments, command="profile", **how)
    return job, check(job.report)["kernels"][0]


def loop(body):
    """The first uniform says how often."""
    return f"nop; ldunifrf.rf1\nagain:\n{body}sub.pushz rf1, rf1, 1\nb.na0 again\n{NOPS}"


def test_instruction_takes_four_cycles(tools):
    fewer, more = (profile_qpu(tools, loop("fadd r0, r0, r0; fmul r1, r1, r1\n"), uniforms=[rounds],
                               batches=8)[1] for rounds in (100, 300))
    assert more["cycles"] - fewer["cycles"] == 200 * 6 * 4
    assert counters(more, "branches", "flops") == [8 * 300, 8 * 300 * 2 * 16]
    assert more["verdict"]["bound"] == "arithmetic" and more["estimated"]


def test_accesses_and_their_lines(tools):
    job, kernel = profile_qpu(tools, load("r0") + store("r0") + """eidx r1
        shl r1, r1, 6
        add tmua, r1, rf60
        nop; ldtmu.r2""")
    assert counters(kernel, "global_load_requests", "global_load_segments", "global_store_requests",
                    "global_store_segments", "excess_segments") == [2, 1 + 16, 1, 1, 15]
    [advice] = [advice for advice in kernel["advice"] if advice["kind"] == "uncoalesced"]
    listing = job.report["sources"][advice["source"]]["text"].splitlines()
    assert listing[advice["line"] - 1].startswith("add tmua, r1, rf60")


def test_second_thread_hides_the_tmus_latency(tools):
    body = loop(f"or tmua, rf62, rf62\n{SWITCH}nop; ldtmu.r0\n") + BARRIER
    one, two = (profile_qpu(tools, body, uniforms=[100], batches=batches,
                            options=["--machine=videocore6", "--set=cache_latency=200"])[1]
                for batches in (8, 16))
    assert two["cycles"] < 1.2 * one["cycles"] and one["verdict"]["bound"] == "latency"


@pytest.mark.parametrize("rounds, batches, warns", [(40000, 1, False), (60000, 1, True),
                                                    (10000, 96, False)])
def test_watchdog(tools, rounds, batches, warns):
    """At 1 MHz a round takes 20 us, so the last job takes 2.4 s, but batches keep starting."""
    job, _ = profile_qpu(tools, loop(""), uniforms=[rounds], batches=batches,
                         options=["--machine=videocore6", "--set=clock_mhz=1"])
    assert [(finding["kind"], finding["severity"]) for finding in job.findings] == warns * [
        ("watchdog", "warning")]
    assert warns == ("Linux would reset the GPU 1000 ms into this job" in job.stderr)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_results_and_totals_are_those_of_a_plain_run(tools, seed, full):
    if seed >= 2 and not full:
        pytest.skip("only with --full")
    program = RandomProgram(random.Random(seed))
    plain = run_qpu(tools, program.text, program.inputs)
    job, kernel = profile_qpu(tools, program.text, program.inputs)
    assert np.array_equal(job.words, plain.words)
    assert plain.report["launches"][0]["counters"].items() <= kernel["counters"].items()


@pytest.mark.skipif("PY_VIDEOCORE6" not in os.environ, reason="PY_VIDEOCORE6 names no checkout")
@pytest.mark.parametrize("example, seconds", (PUBLISHED_SECONDS | HELD_OUT_SECONDS).items())
def test_fits_the_published_times(tools, example, seconds):
    checkout = Path(os.environ["PY_VIDEOCORE6"])
    # memset.py lags behind its driver, whose second parameter is no longer the uniforms.
    source = (checkout / f"examples/{example}.py").read_text()
    script = write("example.py", source.replace("(code, unif.", "(code, uniforms=unif."))
    _, report = profile(tools, "--", *tools.foreign,
                        os.environ.get("PY_VIDEOCORE6_PYTHON", sys.executable), "-B", script,
                        env={"PYTHONPATH": str(checkout / "src")})
    assert report["kernels"][0]["seconds"] == pytest.approx(seconds, rel=0.25)
    assert not report["findings"]
