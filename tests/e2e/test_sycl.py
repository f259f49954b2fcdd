"""The programs of tests/sycl, where DPC++ is installed. docs/sycl.md says how to get it."""
import shutil

import pytest

from checking import check, marked
from tools import TESTS, run

pytestmark = pytest.mark.skipif(not shutil.which("icpx"), reason="needs DPC++")
# DPC++ maps the whole buffer of a stream, however little a kernel has written to it.
UNFILLED_STREAM = ("warning", "uninitialized", "clEnqueueMapBuffer")


@pytest.mark.parametrize("level", ["-O2", "-O0"])
@pytest.mark.parametrize("source", sorted(TESTS.glob("sycl/*.cpp")), ids=lambda path: path.stem)
def test_program(tools, source, level, full):
    if not full:
        pytest.skip("only with --full")
    run("icpx", "-fsycl", "-g", level, source, "-o", "program")
    program = ["--", *tools.foreign, "./program"]
    for verb in "run", "profile":
        assert tools.heddle(verb, *program).stdout == "right\n"
    result, findings = check(tools, *program)
    assert result.stdout == "right\n"
    assert [(finding["severity"], finding["kind"], finding.get("call")) for finding in findings] \
        == [UNFILLED_STREAM] * source.read_text().count("sycl::stream")
    for kind, lines in marked(source.read_text()):
        _, findings = check(tools, *program, "with a bug")
        assert {finding["kind"] for finding in findings} == {kind}
        places = [place for finding in findings for place in finding["locations"] + finding["notes"]
                  if place.get("message") in (None, "this access races too")]
        assert {(place["file"], place["line"]) for place in places} \
            == {(str(source), line) for line in lines}
