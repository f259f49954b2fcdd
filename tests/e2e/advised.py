"""The kernels in tests/advice, each of which follows a piece of advice on the one before it.

A file starts with `// arguments:` in the words of a .sim file, where RANDOM(N, LIMIT) stands for
so many whole numbers. It may name its `// machines:`, and `// options:` for heddle. Before each
kernel stands its `// launch: GRID, GROUP`. Before all but the first and `best` stands what it
`// follows: KIND: WORDS`, and it may have `// options:` of its own.

As a script, this prints the promise and the gain of each step in the files that it is given.
"""
import random
import re
import sys
import tempfile
from contextlib import chdir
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
        kind, words = later.follows.split(": ", 1)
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
        launch = field(comments, "launch").replace(", ", "\n")
        options = f"{field(head_of(path), 'options')} {field(comments, 'options')}".split()
        sim = write("k.sim", f'"{path}"\n{name}\n{launch}\n{arguments}\n')
        result, report = profile(tools, "--machine", machine, "--no-sampling", *options, sim)
        yield Version(name, field(comments, "follows"), report["kernels"][0],
                      [float(value) for value in dumped(result.stdout)])


def show(tools, path, machine):
    versions = list(versions_of(tools, path, machine))
    for old, new in zip(versions, versions[1:]):
        advice = old.advice_for(new) if new.follows else None
        promise = f"{advice['share']:.0%}" if advice else "none"
        print(f"{path.stem:18} {machine:15} {new.name:10} {new.follows.split(':')[0]:18} "
              f"{old.kernel['cycles']:8} to {new.kernel['cycles']:8}  promise {promise:>4}  "
              f"gain {old.gain_of(new):4.0%}")


if __name__ == "__main__":
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for path in paths:
            for machine in machines_of(path):
                show(Tools(TESTS.parent / "build", ""), path, machine)
