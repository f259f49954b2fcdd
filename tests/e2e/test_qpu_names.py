"""QPU programs are told apart by their content, wherever they are loaded."""
from pathlib import Path

import pytest

from qpu import END, NOPS, START, assemble, run_code, run_host
from tools import TESTS, last_report

BUSY = "or recip, 1, 1\nor r0, r4, r4\n"
STRAY = "or tmua, 4, 4\nnop; ldtmu.r0\n"


def names(report):
    return [launch["kernel"] for launch in report["launches"]]


def programs(tools, *bodies):
    return [assemble(tools, START + body + END, f"{number}.bin")
            for number, body in enumerate(bodies)]


def test_programs_at_one_address_keep_their_own_findings(tools):
    job = run_code(tools, programs(tools, BUSY + "nop\n", BUSY + "eidx r1\n", BUSY + "nop\n"),
                   command="check", status=1)
    first, second, third = names(job.report)
    assert first == third != second
    assert [finding["kernel"] for finding in job.findings] == [first, second]


def test_programs_at_one_address_keep_their_own_profiles(tools):
    job = run_code(tools, programs(tools, "nop\n", "nop\nnop\n", "nop\n"), command="profile")
    assert sorted(kernel["launches"] for kernel in job.report["kernels"]) == [1, 2]


@pytest.mark.parametrize("command, listed", [("check", "findings"), ("profile", "kernels")])
def test_a_program_is_the_same_at_any_address_and_before_any_data(tools, command, listed):
    assemble(tools, f"b past\n{NOPS}past: {BUSY}{END}")
    run_host(tools, """
        for tail in b"", read("code.bin"), os.urandom(64):
            node.wait(node.start(read("code.bin") + tail, [])[0])
        """, "--json", "report.json", command=command, status=int(command == "check"))
    report = last_report()
    assert len(set(names(report))) == len(report[listed]) == 1


def test_code_that_only_a_branch_reaches_counts(tools):
    files = [assemble(tools, f"{START}{jump}\n{NOPS}back: {END}far: {op}\nb back\n{NOPS}",
                      f"{len(jump)}{len(op)}.bin")
             for jump in ["b far", "add rf3, rf61, rf59\nadd rf3, rf3, rf59\nadd rf3, rf3, 15\n"
                          "add rf3, rf3, 15\nadd rf3, rf3, 15\nadd rf3, rf3, 11\nb rf3"]
             for op in ["nop", "eidx r0"]]
    assert len(set(names(run_code(tools, files).report))) == 4


def test_stored_suppressions_name_code_by_its_address(tools):
    job = run_code(tools, programs(tools, BUSY + STRAY), command="check",
                   options=["--suppressions", TESTS / "stored/suppressions-qpu-1.txt"])
    assert not job.findings and "2 suppressed" in job.stderr


def test_a_suppression_names_one_program_by_its_content(tools):
    files = programs(tools, BUSY, BUSY + "nop\n")
    first, second = names(run_code(tools, files).report)
    Path("known.txt").write_text(f"qpu-hazard:{first}:10\nqpu-hazard:qpu@0x00000008\n")
    job = run_code(tools, files, command="check", options=["--suppressions", "known.txt"], status=1)
    assert [finding["kernel"] for finding in job.findings] == [second]
