"""Times heddle beside PoCL and Oclgrind in one run. docs/performance.md has the method."""
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

KERNELS = str(Path(__file__).with_name("kernels.cl"))
POCL = ["env", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_MAX_PTHREAD_COUNT=1"]
OCLGRIND = ["oclgrind", "--num-threads", "1"]
ROUNDS = 3

Figures = dict[str, float]


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch

    def heddle(self, threads: int, *variables: str) -> list[str]:
        return ["env", *variables, str(self.build / "bin/heddle"), "run", "--quiet",
                "--machine", "warp32", "--engine", "interpreter", "--threads", str(threads), "--"]

    def measure(self, runner: list[str], *what: str, cache: str = "warm") -> Figures:
        folder = self.scratch / cache
        caches = {"HEDDLE_CACHE": str(folder / "heddle"), "POCL_CACHE_DIR": str(folder / "pocl")}
        output = subprocess.run([*runner, str(self.build / "bench/measure"), *what], check=True,
                                env=os.environ | caches, stdout=subprocess.PIPE, text=True).stdout
        return {name: float(number) for name, number in map(str.split, output.splitlines())}


def combine(how: Callable[[list[float]], float], runs: list[Figures]) -> Figures:
    return {name: how([run[name] for run in runs]) for name in runs[0]}


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<26}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def mean_ratio(above: Figures, below: Figures) -> float:
    return statistics.geometric_mean(above[name] / below[name] for name in above)


def compare_kernels(bench: Bench) -> None:
    runners = {"heddle": bench.heddle(1), "2 threads": bench.heddle(2), "PoCL": POCL,
               "Oclgrind": OCLGRIND}
    if " avx512f " in Path("/proc/cpuinfo").read_text():
        runners["heddle, AVX2"] = bench.heddle(1, "HEDDLE_ISA=avx2")
    # The runners take turns, so that a busy spell of the host does not fall on one alone.
    rounds = [{name: bench.measure(runner, "kernels", KERNELS) for name, runner in runners.items()}
              for _ in range(ROUNDS)]
    times = {name: combine(min, [figures[name] for figures in rounds]) for name in runners}

    print_row("ms for a launch", list(times))
    for kernel in times["heddle"]:
        print_row(kernel, [f"{figures[kernel] * 1e3:.3f}" for figures in times.values()])
    print_row("speed, Oclgrind = 1",
              [f"{mean_ratio(times['Oclgrind'], figures):.0f}" for figures in times.values()])
    print_row("time, PoCL = 1",
              [f"{mean_ratio(figures, times['PoCL']):.2f}" for figures in times.values()])
    print(f"Two threads run at {mean_ratio(times['heddle'], times['2 threads']):.2f} times the "
          "speed of one. Ratios are geometric means.\n")


def compare_builds(bench: Bench) -> None:
    print_row("ms to build a kernel", ["heddle", "PoCL", "ratio"])
    for state in ("cold", "cached"):
        ours, theirs = (
            combine(statistics.median,
                    [bench.measure(runner, "build", cache=f"build{i}") for i in range(5)])
            for runner in (bench.heddle(1), POCL))
        for name, label in (("build", state), ("first_result", f"{state}, and one launch")):
            print_row(label, [f"{ours[name] * 1e3:.1f}", f"{theirs[name] * 1e3:.1f}",
                              f"{ours[name] / theirs[name]:.2f}"])
    print()


def compare_memory(bench: Bench) -> None:
    print_row("MB beyond the buffers", ["heddle", "PoCL", "ratio"])
    for power in (18, 31):
        ours, theirs = (bench.measure(runner, "memory", str(1 << power))["extra_bytes"]
                        for runner in (bench.heddle(2), POCL))
        print_row(f"2^{power} work-items",
                  [f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}", f"{ours / theirs:.2f}"])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]), Path(scratch))
        compare_kernels(bench)
        compare_builds(bench)
        compare_memory(bench)


if __name__ == "__main__":
    main()
