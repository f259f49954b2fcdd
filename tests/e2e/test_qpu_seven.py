"""What VideoCore VII does in another way than VI. Mesa's shaders try the rest."""
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from qpu import END, LANES, NOPS, assemble, run_code
from tools import write

# rf10 has the lane's number, and rf63 the address of its first output.
START = """eidx rf10; ldunifrf.rf60
    shl rf4, rf10, 2
    mov rf5, 1
    shl rf5, rf5, 15
    add rf63, rf4, rf60
    add rf63, rf63, rf5
"""
LAST_SWITCH = "nop; thrsw\nnop; thrsw\nnop\nnop\n"


def run_seven(tools, *bodies, batches=1, **how):
    """The host takes one from the batches, as only VI wants."""
    files = [assemble(tools, f"{START}{body}\n{END}", f"{number}.bin", "videocore7")
             for number, body in enumerate(bodies)]
    return run_code(tools, files, batches=batches + 1, options=["--machine", "videocore7"], **how)


@pytest.mark.parametrize("body, expected", [
    ("rot rf11, rf10, 3", (LANES + 3) % 16),
    ("rotq rf11, rf10, 1", LANES & 12 | (LANES + 1) & 3),
    ("xor rf12, rf10, 5\nshuffle rf11, rf10, rf12", LANES ^ 5),
    ("and rf12, rf10, 1\nballot rf11, rf12", 0xaaaa),
    ("add rf12, rf10, 7\nbcastf rf11, rf12", 7),
    ("alleq rf11, rf10", 0),
    ("alleq rf11, rf60", 1),
    ("clz rf11, rf10", [32 - int(lane).bit_length() for lane in LANES]),
    ("shl rf12, rf10, 1\nvpack rf11, rf10, rf12", LANES | LANES << 17),
    ("add rep, rf10, 9\nmov rf11, rf0", 9),
    ("mov quad, rf10\nmov rf11, rf0", LANES & 12)])
def test_operations_across_and_within_lanes(tools, body, expected):
    job = run_seven(tools, f"{body}\nmov tmud, rf11\nmov tmua, rf63")
    assert np.array_equal(job.rows[0], np.broadcast_to(expected, 16))


def test_group_ids_go_on_in_a_supergroup_that_is_longer_than_its_groups(tools):
    """py-videocore7's sgemm states 8 groups and 24 batches to a supergroup."""
    job = run_seven(tools, """mov rf11, rf2.ul
        shl rf12, rf11, 6
        mov tmud, rf11
        add tmua, rf63, rf12""", batches=100, shape=0x17810)
    assert np.array_equal(job.rows[:100, 0], range(100))


def test_rules(tools):
    cases = {"nop; thrsw\nrecip rf11, rf10\nnop": "SFU may not be used in the delay slots",
             "rot rf11, rf10, rf10; mov tmud, rf10\nmov tmua, rf63": "only one of the TMU",
             f"{LAST_SWITCH}eidx rf11; thrsw\nnop\nnop": "may not write an rf register",
             f"{LAST_SWITCH}nop; thrsw\nmov rf11, rf3\nnop": "may not use rf2 or rf3"}
    allowed = f"{LAST_SWITCH}nop; thrsw\neidx rf11\n{NOPS}"
    job = run_seven(tools, *cases, allowed, command="check", status=1)
    assert len(job.findings) == len(cases), job.stderr
    assert all(words in finding["message"] for words, finding in zip(cases.values(), job.findings))


def test_the_older_nop_runs_with_a_warning_and_other_older_code_faults(tools):
    nothing, moving = (assemble(tools, text + END, f"{len(text)}.bin") for text in
                       ("", "nop; mov rf9, r0\n"))
    job = run_code(tools, [nothing, moving], batches=2, options=["--machine", "videocore7"],
                   command="check", status=1)
    assert {(finding["kind"], finding["severity"]) for finding in job.findings} == {
        ("qpu-hazard", "warning"), ("illegal-instruction", "error")}
    assert [launch["completed"] for launch in job.report["launches"]] == [True, False]


def test_dis_tells_the_versions_apart(tools):
    for machine, nop in ("videocore6", "0x3c003186bb800000"), ("videocore7", "0x38003186bb03f000"):
        source = write("a.s", "nop\nadd rf1, rf2, 3")
        words = tools.heddle("as", "--machine", machine, source).stdout
        assert words.split()[0] == nop
        assert "add rf1, rf2, 3" in tools.heddle("dis", write("a.hex", words)).stdout
    result = tools.heddle("as", "--machine", "videocore7", write("a.s", "add r0, r1, r2"), status=2)
    assert "a.s:1:" in result.stderr


@pytest.mark.skipif("PY_VIDEOCORE7" not in os.environ, reason="PY_VIDEOCORE7 names no checkout")
def test_py_videocore7(tools, monkeypatch):
    monkeypatch.chdir(Path(os.environ["PY_VIDEOCORE7"]))

    def python(*arguments, **how):
        return tools.heddle("run", "--", *tools.foreign,
                            os.environ.get("PY_VIDEOCORE7_PYTHON", sys.executable), "-B",
                            *arguments, env={"PYTHONPATH": "src"}, **how).stdout
    output = python("-m", "pytest", "-pno:cacheprovider", "--ignore=tests/test_v3d.py", status=None)
    # That one asserts on the host's clock.
    assert set(re.findall(r"^FAILED \S+::(\w+)", output, re.M)) <= {"test_parallel"}
    assert re.search("5[01] passed", output)
    assert float(python("examples/sgemm.py").split("Maximum absolute error:")[1].split()[0]) < 1e-3
