"""OpenCL: heddle beside PoCL and Oclgrind."""
import statistics
from pathlib import Path

from harness import HERE, ROUNDS, Bench, Figures, combine, mean_ratio, print_row

KERNELS = str(HERE / "kernels.cl")
POCL = ["env", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_MAX_PTHREAD_COUNT=1"]
OCLGRIND = ["oclgrind", "--num-threads", "1"]


def heddle(bench: Bench, threads: int = 1) -> list[str]:
    return bench.heddle("--machine", "warp32", "--", threads=threads)


def measure(bench: Bench, runner: list[str], *what: str, cache: str = "warm") -> Figures:
    output = bench.run([*runner, str(bench.build / "bench/measure"), *what], cache).output
    return {name: float(number) for name, number in map(str.split, output.splitlines())}


def compare_kernels(bench: Bench) -> None:
    runners = {"heddle": heddle(bench), "2 threads": heddle(bench, 2), "PoCL": POCL,
               "Oclgrind": OCLGRIND}
    if " avx512f " in Path("/proc/cpuinfo").read_text():
        runners["heddle, AVX2"] = ["env", "HEDDLE_ISA=avx2", *heddle(bench)]
    # The runners take turns, so that a busy spell of the host does not fall on one alone.
    rounds = [{name: measure(bench, runner, "kernels", KERNELS) for name, runner in runners.items()}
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
                    [measure(bench, runner, "build", cache=f"build{i}") for i in range(5)])
            for runner in (heddle(bench), POCL))
        for name, label in (("build", state), ("first_result", f"{state}, and one launch")):
            print_row(label, [f"{ours[name] * 1e3:.1f}", f"{theirs[name] * 1e3:.1f}",
                              f"{ours[name] / theirs[name]:.2f}"])
    print()


def compare_memory(bench: Bench) -> None:
    print_row("MB beyond the buffers", ["heddle", "PoCL", "ratio"])
    for power in (18, 31):
        ours, theirs = (measure(bench, runner, "memory", str(1 << power))["extra_bytes"]
                        for runner in (heddle(bench, 2), POCL))
        print_row(f"2^{power} work-items",
                  [f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}", f"{ours / theirs:.2f}"])
    print()


def compare_opencl(bench: Bench) -> None:
    compare_kernels(bench)
    compare_builds(bench)
    compare_memory(bench)
