"""Correct kernels lose a barrier or a first value, or get an index shifted. Oclgrind says which of
those mutants are bugs."""
import random
import re

import pytest

from checking import check
from tools import HAS_OCLGRIND, TESTS, run, write_sim

OCLGRIND = ["oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads", 1,
            "--build-options", "-cl-opt-disable -w"]
MUTATIONS = [(r"barrier\(\w+\);", ";"), (r"(?<=[^\d\]P])\](?! *\[)", " + 1]"),
             (r"(?<=[^\d\]P])\](?! *\[)", " - 1]"), (r"(?<=\w) = 0(?=[;,])", ""),
             (r"\w+\[\w+\] = [^;]*;", ";")]


def mutants():
    for name in "guarded.cl", "classics.cl":
        source = (TESTS / "check" / name).read_text()
        for kernel in re.findall(r"kernel void .*?\n}\n", source, re.DOTALL):
            kernel = re.sub(r"void \w+", "void test", kernel)
            yield False, kernel
            yield from ((True, kernel[:match.start()] + new + kernel[match.end():])
                        for pattern, new in MUTATIONS for match in re.finditer(pattern, kernel))


@pytest.mark.skipif(not HAS_OCLGRIND, reason="Oclgrind is not installed")
def test_the_mutants_that_are_bugs_are_found(tools, full):
    rng, bugs, missed = random.Random(1), 0, []
    for is_mutant, kernel in mutants():
        if is_mutant and not full and rng.random() > .15:
            continue
        sim = write_sim(f"#define GROUP 64\n#define IN_BOUNDS(test) (test)\n{kernel}",
                        "192 1 1\n64 1 1\n<size=600 range=1:1:150>\n<size=600 noinit>\n"
                        "<size=4>\n150")
        is_found = bool(check(tools, "--timeout", 5, sim, status=None)[1])
        is_bug = bool(run(*OCLGRIND, sim, status=None).stderr)
        assert is_mutant or not (is_found or is_bug), kernel
        if is_bug:
            bugs += 1
            missed += [kernel] * (not is_found)
    print(*missed, f"found {bugs - len(missed)} of {bugs}")
    assert bugs > 15 and len(missed) <= bugs * .05, "".join(missed)
