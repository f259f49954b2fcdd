"""Replays the seeds and the past crashes of each harness in tests/fuzz, or with --fuzz goes on
from them under libFuzzer."""
import re
import subprocess
from pathlib import Path

import pytest

import fuzz_seeds
from tools import TESTS, run

FUZZ = TESTS / "fuzz"
HARNESSES = sorted(path.stem.removeprefix("fuzz_") for path in FUZZ.glob("fuzz_*.c"))
# Where the words that a harness's parsers know are spelt.
VOCABULARIES = {
    "debugger": ["tools/debug/commands.c", "tools/debug/e*.c", "tools/debug/remote.c"],
    "machine": ["machine/machine.[ch]", "target/vortex/isa/version.c"],
    "qpu_text": ["target/v3d/isa/[aips]*.[ch]", "target/v3d/isa/fields.h"],
    "vc4_text": ["target/vc4/syntax/[dinov]*.c", "target/vc4/isa/isa.h"],
    "sim": ["api/sim/[ae]*.c"],
    "short_texts": ["compiler/toolchain/options.c", "tools/trace/filter.c", "report/finding.c"],
    "diff": ["report/diff/diff.c"],
    "journal": ["report/gather/report.c", "report/terminal.c"],
}


def inputs_of(tools, harness):
    seeds = list(getattr(fuzz_seeds, harness)(tools))
    return seeds + [path.read_bytes() for path in sorted(FUZZ.glob(f"crashes/{harness}-*"))]


def save(inputs, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for i, content in enumerate(inputs):
        (folder / f"seed-{i}").write_bytes(content)
    return [folder / f"seed-{i}" for i in range(len(inputs))]


def dictionary_of(harness):
    sources = [path.read_text() for pattern in VOCABULARIES.get(harness, [])
               for path in TESTS.parent.glob(f"src/{pattern}")]
    pairs = re.findall(r'"([-+.:=\w]{2,40})"|X\((\w+)', "".join(sources))
    return "".join(f'"{word}"\n' for word in sorted({"".join(pair) for pair in pairs}))


def fuzz(build, harness, inputs, seconds):
    """The corpus stays in the build folder, so that runs add up."""
    corpus, words = build / "corpus" / harness, build / "corpus" / f"{harness}.dict"
    save(inputs, corpus)
    words.write_text(dictionary_of(harness) or '"none"\n')
    subprocess.run([build / f"tests/fuzz_{harness}", corpus, f"-dict={words}", "-timeout=60",
                    f"-max_total_time={seconds}", "-close_fd_mask=3", "-print_final_stats=1",
                    "-entropic_scale_per_exec_time=1", f"-artifact_prefix={build}/{harness}-"],
                   check=True)


@pytest.mark.parametrize("harness", HARNESSES)
def test_harness(tools, pytestconfig, harness):
    inputs = inputs_of(tools, harness)
    if pytestconfig.getoption("fuzz"):
        fuzz(pytestconfig.getoption("fuzz"), harness, inputs, pytestconfig.getoption("seconds"))
    else:
        run(tools.build / f"tests/fuzz_{harness}", *save(inputs, Path("inputs")))
