"""Runs `heddle profile`, and checks what must hold in every report."""
from collections import Counter

import pytest

from tools import last_report, write_sim


def total(entries, key):
    return sum((Counter(entry[key]) for entry in entries), Counter())


def check_kernel(kernel, launches):
    for parts in kernel["lines"], kernel["instructions"]:
        assert total(parts, "counters") == +Counter(kernel["counters"])
        assert total(parts, "stalls") == Counter(kernel["stalls"])
        assert sum(part["warp_cycles"] for part in parts) == kernel["warp_cycles"]
        assert sum(part["cycles"] for part in parts) == pytest.approx(kernel["cycles"],
                                                                      abs=len(parts))
    assert sum(launch["cycles"] for launch in launches) == kernel["cycles"]
    assert sum(kernel["mix"].values()) == kernel["counters"]["warp_instructions"]
    assert all(0 <= use <= 1 for use in [*kernel["units"].values(), kernel["lane_use"],
                                         kernel["occupancy"]["achieved"]]), kernel["units"]
    stakes = [advice["cycles"] for advice in kernel["advice"]]
    assert stakes == sorted(stakes, reverse=True)


def check(report):
    for index, kernel in enumerate(report["kernels"]):
        launches = [launch for launch in report["launches"] if launch["profile"] == index]
        assert len(launches) == kernel["launches"]
        if all(launch["completed"] for launch in launches):
            check_kernel(kernel, launches)
    return report


def profile(tools, *arguments, **how):
    """The result and the report."""
    result = tools.heddle("profile", "--json", "report.json", *arguments, **how)
    return result, check(last_report())


def profile_kernel(tools, body, *options, items=32, group=32, words=1 << 16, **how):
    """The entry in `kernels` for a body that starts on line 2. `a` counts up from 0."""
    source = ("kernel void test(global uint *a, global uint *b) { "
              f"uint i = get_global_id(0), l = get_local_id(0);\n{body}\n}}\n")
    launch = (f"{items} 1 1\n{group} 1 1\n<size={4 * words} range=0:1:{words - 1}>\n"
              f"<size={4 * words} fill=0>")
    return profile(tools, *options, write_sim(source, launch), **how)[1]["kernels"][0]


def line(kernel, number):
    return next(entry for entry in kernel["lines"] if entry["line"] == number)


def counters(entry, *names):
    return [entry["counters"].get(name, 0) for name in names]
