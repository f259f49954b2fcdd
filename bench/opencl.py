"""OpenCL: heddle beside PoCL and Oclgrind."""
import statistics

from harness import ENGINES, HERE, ROUNDS, Bench, Figures, combine, mean_ratio, print_row

POCL = ["env", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_MAX_PTHREAD_COUNT=1"]
OCLGRIND = ["oclgrind", "--num-threads", "1"]


def heddle(bench: Bench, engine: str = "auto", threads: int = 1,
           machine: str = "warp32") -> list[str]:
    return bench.heddle("--machine", machine, "--", engine=engine, threads=threads)


def tiers_and_pocl(bench: Bench) -> dict[str, list[str]]:
    return {engine: heddle(bench, engine) for engine in ENGINES} | {"PoCL": POCL}


def measure(bench: Bench, runner: list[str], *what: str, cache: str = "warm") -> Figures:
    output = bench.run([*runner, str(bench.build / "bench/measure"), *what], cache).output
    return {name: float(number) for name, number in map(str.split, output.splitlines())}


def best_of(bench: Bench, runners: dict[str, list[str]], *what: str) -> dict[str, Figures]:
    """The runners take turns, so that a busy spell of the host does not fall on one alone."""
    rounds = [{name: measure(bench, runner, *what) for name, runner in runners.items()}
              for _ in range(ROUNDS)]
    return {name: combine(min, [figures[name] for figures in rounds]) for name in runners}


def compare_kernels(bench: Bench, name: str, more: dict[str, list[str]]) -> dict[str, Figures]:
    runners = tiers_and_pocl(bench)
    times = best_of(bench, runners | more, name, str(HERE / f"{name}.cl"))
    print_row(f"{name}.cl, ms for a launch", [*runners, "native / PoCL"])
    for kernel, theirs in times["PoCL"].items():
        print_row(kernel, [f"{times[runner][kernel] * 1e3:.3f}" for runner in runners] +
                  [f"{times['native'][kernel] / theirs:.2f}"])
    print_row("time, PoCL = 1",
              [f"{mean_ratio(times[runner], times['PoCL']):.2f}" for runner in runners])
    return times


def compare_speed(bench: Bench) -> None:
    """Ratios over several kernels are geometric means."""
    times = compare_kernels(bench, "kernels", {
        "Oclgrind": OCLGRIND, "native 2": heddle(bench, "native", 2),
        "interpreter 2": heddle(bench, "interpreter", 2),
        "Rogue": heddle(bench, "native", machine="rogue-gt7600"),
        "Rogue 2": heddle(bench, "native", 2, "rogue-gt7600")})
    print_row("speed, Oclgrind = 1", [f"{mean_ratio(times['Oclgrind'], times[runner]):.0f}"
                                      for runner in ("native", "interpreter", "PoCL")])
    print_row("two threads, one = 1", [f"{mean_ratio(times[engine], times[f'{engine} 2']):.2f}"
                                       for engine in ENGINES])
    print_row("the same on rogue-gt7600", [f"{mean_ratio(times['Rogue'], times['Rogue 2']):.2f}"])
    print()
    compare_kernels(bench, "others", {})
    print()


def compare_images(bench: Bench) -> None:
    runners = tiers_and_pocl(bench)
    times = best_of(bench, runners, "image", str(HERE.parent / "examples/blur.cl"))
    print_row("blur.cl, ms for a launch", [*runners, "native / PoCL"])
    print_row("blur_image", [f"{figures['blur_image'] * 1e3:.3f}" for figures in times.values()] +
              [f"{mean_ratio(times['native'], times['PoCL']):.2f}"])
    print()


def compare_launches(bench: Bench) -> None:
    times = best_of(bench, {"heddle": heddle(bench), "PoCL": POCL}, "launch")
    print_row("us for an empty kernel", [*times, "ratio"])
    for name, label in (("queued", "one of many in a queue"), ("alone", "and the wait for it")):
        ours, theirs = times["heddle"][name], times["PoCL"][name]
        print_row(label, [f"{ours * 1e6:.2f}", f"{theirs * 1e6:.2f}", f"{ours / theirs:.2f}"])
    print()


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
                        for runner in (heddle(bench, threads=2), POCL))
        print_row(f"2^{power} work-items",
                  [f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}", f"{ours / theirs:.2f}"])
    print()


def compare_opencl(bench: Bench) -> None:
    compare_speed(bench)
    compare_images(bench)
    compare_launches(bench)
    compare_builds(bench)
    compare_memory(bench)
