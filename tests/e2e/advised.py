"""The kernels in tests/advice, which follow advice on one another.

A file starts with `// arguments:` in the words of a .sim file, where RANDOM(N, LIMIT) stands for
so many whole numbers. It may name its `// machines:`, `// options:` for heddle, the `// tolerance:`
of its results, and the machines on which the promise is known to be `// missed:`. Before each
kernel stands its `// launch: GRID, GROUP`, and maybe the advice that it `// follows: KIND: WORDS`,
and machines and options of its own.

As a script, this prints the promise and the gain of each step in the files that it is given.
"""
import os
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from profiles import profile
from tools import TESTS, Tools, dumped, write

MACHINES = ["rogue-gt7600", "warp32", "rogue-bxm-4-64"]


@dataclass
class Version:
    name: str
    follows: str
    kernel: dict
    results: list

    def advice_for(self, later):
        kind, _, words = later.follows.partition(": ")
        return next((advice for advice in self.kernel["advice"]
                     if advice["kind"] == kind and words in advice["message"]), None)

    def gain_of(self, later):
        return 1 - later.kernel["cycles"] / self.kernel["cycles"]


def field(text, name):
    return " ".join(re.findall(f"^// {name}: (.*)", text, re.M))


def head_of(path):
    return path.read_text().split("// launch:")[0]


def machines_of(path):
    return field(head_of(path), "machines").split() or MACHINES


def with_numbers(arguments):
    numbers = random.Random(1)
    return re.sub(r"RANDOM\((\d+), (\d+)\)", lambda match: " ".join(
        map(str, numbers.choices(range(int(match[2])), k=int(match[1])))), arguments)


def versions_of(tools, path, machine):
    arguments = with_numbers(field(head_of(path), "arguments"))
    for comments, name in re.findall(r"^(// launch:.*\n(?://.*\n)*)kernel void (\w+)",
                                     path.read_text(), re.M):
        if machine not in (field(comments, "machines") or machine):
            continue
        launch = field(comments, "launch").replace(", ", "\n")
        options = f"{field(head_of(path), 'options')} {field(comments, 'options')}".split()
        sim = write("k.sim", f'"{path}"\n{name}\n{launch}\n{arguments}\n')
        result, report = profile(tools, "--machine", machine, "--no-sampling", *options, sim)
        yield Version(name, field(comments, "follows"), report["kernels"][0],
                      [float(value) for value in dumped(result.stdout)])


def journey_of(versions):
    """From the first version, to a later one that follows its top advice, while there is one."""
    way = versions[:1]
    for version in versions[1:]:
        top = way[-1].kernel["advice"][:1]
        if top == [way[-1].advice_for(version)]:
            way.append(version)
    return way


def show(tools, path, machine):
    versions = list(versions_of(tools, path, machine))
    way = journey_of(versions) if len(versions) > 2 else versions
    for old, new in zip(way, way[1:]):
        advice = old.advice_for(new)
        promise = f"{advice['share']:.0%}" if advice else "none"
        print(f"{path.stem:14} {machine:15} {new.follows.split(':')[0]:18} "
              f"{old.kernel['cycles']:8} to {new.kernel['cycles']:8}  promise {promise:>4}  "
              f"gain {old.gain_of(new):4.0%}")
    if len(versions) > 2:
        print(f"{path.stem:14} {machine:15} best: {min(v.kernel['cycles'] for v in versions)}")


if __name__ == "__main__":
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for path in paths:
            for machine in machines_of(path):
                show(Tools(TESTS.parent / "build", ""), path, machine)
