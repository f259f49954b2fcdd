"""A sweep of 1,000 points on all cores, beside the same profiles one after the other."""
import itertools
import os
import resource
from collections.abc import Iterable

from harness import Bench, print_row

KEYS = {"cores": range(1, 11), "memory_latency": range(50, 550, 50),
        "local_latency": range(2, 22, 2)}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(bench: Bench, commands: Iterable[list[str]]) -> tuple[float, float]:
    """The sum of their wall times, and that of their CPU times."""
    before = cpu_seconds()
    return sum(bench.run(command).seconds for command in commands), cpu_seconds() - before


def compare_sweep(bench: Bench) -> None:
    examples, cores = bench.build / "examples", len(os.sched_getaffinity(0))
    programs = {"reverse.sim": [str(examples / "reverse.sim")],
                "gram": ["--", str(examples / "gram"), "gram_slow"]}
    profile = [bench.command, "profile", "--quiet", "--threads", "1"]
    varied = [f"--vary={key}={','.join(map(str, values))}" for key, values in KEYS.items()]
    points = [[f"--set={key}={value}" for key, value in zip(KEYS, values)]
              for values in itertools.product(*KEYS.values())]
    print_row(f"{len(points)} points on {cores} cores",
              ["sum/cores, s", "sweep, s", "ratio", "ratio of CPU"])
    for name, what in programs.items():
        bench.run(profile + what)
        alone, alone_cpu = measure(bench, (profile + point + what for point in points))
        swept, swept_cpu = measure(bench, [[bench.command, "sweep", "--quiet", "--csv=sweep.csv",
                                            "--html=sweep.html", *varied, *what]])
        print_row(name, [f"{alone / cores:.2f}", f"{swept:.2f}", f"{swept * cores / alone:.2f}",
                         f"{swept_cpu / alone_cpu:.2f}"])
