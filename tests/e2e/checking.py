"""Runs `heddle check`, and reads the marks in the cases of tests/check."""
import re

from tools import last_report


def check(tools, *arguments, **how):
    """The result and the findings. Unless it is given, the exit status must go with those."""
    result = tools.heddle("check", "--json", "report.json", *arguments, **{"status": None} | how)
    findings = last_report()["findings"]
    if "status" not in how:
        assert result.returncode == any(f["severity"] == "error" for f in findings), result.stderr
    return result, findings


def verdicts(findings):
    return [(finding["kind"], {place["line"] for place in finding["locations"]})
            for finding in findings]


def kinds(findings):
    return {finding["kind"] for finding in findings}


def marked(source, first=1):
    """The one finding that the marks ask for, as `verdicts` gives it, or none."""
    marks = [(match[1], number) for number, line in enumerate(source.splitlines(), first)
             if (match := re.search(r"// expect: (\S+)", line))]
    return [(marks[0][0], {number for _, number in marks})] if marks else []


def cases_in(path):
    """Each kernel's name, its launch and its verdicts. The functions before it belong to it."""
    source, start = path.read_text(), 0
    for match in re.finditer(r"// launch: (.*)\nkernel void (\w+)(?s:.*?)\n}\n", source):
        first_line = source.count("\n", 0, start) + 1
        yield match[2], match[1], marked(source[start:match.end()], first_line)
        start = match.end()
