"""Reports and suppressions as the first release wrote and read them."""
import shutil
import sys
from pathlib import Path

from checking import check
from tools import TESTS

REPORT = TESTS / "stored/report-1.json"
SUPPRESSIONS = ["--suppressions", TESTS / "stored/suppressions-1.txt"]


def test_an_old_report_is_compared_with_a_new_one_and_may_be_replaced(tools):
    shutil.copy(REPORT, "r.json")
    tools.heddle("profile", "--json", "r.json", tools.build / "examples/reverse.sim")
    rows = tools.heddle("diff", REPORT, "r.json", "--html", "page.html").stdout.splitlines()
    assert Path("page.html").read_text().count("part[31 - i]") == 2
    assert rows[1].split()[:2] == ["reverse", "315"] and rows[1].split()[-1] != "gone"


def test_old_suppressions_match_a_file(tools):
    result, findings = check(tools, *SUPPRESSIONS, tools.build / "examples/reverse.sim")
    assert not findings and "1 suppressed" in result.stderr


def test_old_suppressions_match_a_call_and_a_program_from_a_string(tools):
    script = 'call("clGetDeviceInfo", device[0], 1, 4, host, 0); launch(a, b, 64)'
    result, findings = check(tools, *SUPPRESSIONS, "--", *tools.foreign, sys.executable, "-B", "-S",
                             TESTS / "hosts/opencl_calls.py", script)
    assert not findings and "2 suppressed" in result.stderr
