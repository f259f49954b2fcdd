"""Vortex: heddle beside the simx of 2.3 that the variable SIMX names, if any."""
import os
import statistics

from harness import ENGINES, HERE, ROUNDS, Bench, print_row

# Sizes at which each simulator runs for long enough to hide its start.
SIZES = {"sgemm": {"heddle": 512, "simx": 64}, "collatz": {"heddle": 256, "simx": 24},
         "lookup": {"heddle": 512, "simx": 24}}
SIMX = [os.path.abspath(os.environ["SIMX"])] if "SIMX" in os.environ else []


def compile_image(bench: Bench, name: str, size: int = 0, ending: str = ".bin",
                  *options: str) -> str:
    image = str(bench.scratch / f"{name}-{size}{''.join(options)}{ending}")
    bench.run([bench.command, "cc", f"-DSIZE={size}", *options, str(HERE / f"vortex/{name}.c"),
               "-o", image])
    return image


def seconds(bench: Bench, runner: list[str], image: str) -> float:
    run = bench.run([*runner, image])
    if "right" not in run.output:
        raise SystemExit(f"the result of {image} is wrong under {runner[0]}")
    return run.seconds


def rate(bench: Bench, runner: list[str], name: str, size: int) -> float:
    image = compile_image(bench, name, size)
    seconds(bench, runner, image)  # to warm the cache
    best = min(seconds(bench, runner, image) for _ in range(ROUNDS))
    return bench.warp_instructions(image) / best


def compare_speed(bench: Bench) -> None:
    print_row("Vortex, M instructions/s", [*ENGINES, *(["simx"] if SIMX else [])])
    for name, sizes in SIZES.items():
        ours = [rate(bench, bench.heddle(engine=engine), name, sizes["heddle"])
                for engine in ENGINES]
        theirs = [rate(bench, SIMX, name, sizes["simx"])] if SIMX else []
        print_row(name, [f"{figure / 1e6:.0f}" for figure in ours] +
                  [f"{figure / 1e6:.3f}" for figure in theirs])
        if theirs:
            print_row("  speed, simx = 1", [f"{figure / theirs[0]:.0f}" for figure in ours])


def compare_threads(bench: Bench) -> None:
    image = compile_image(bench, "sgemm", 1024)
    cells = []
    for engine in ENGINES:
        runners = [bench.heddle("--set", "cores=2", engine=engine, threads=threads)
                   for threads in (1, 2)]
        rounds = [[seconds(bench, runner, image) for runner in runners] for _ in range(ROUNDS + 1)]
        one, two = (min(times[i] for times in rounds) for i in range(2))
        cells.append(f"{one / two:.2f}")
    print_row("two threads, one = 1", cells)


def compare_variant(bench: Bench, label: str, options: list[str], images: list[str]) -> None:
    """The time of the second image over that of the first."""
    cells = []
    for engine in ENGINES:
        runner = bench.heddle(*options, engine=engine)
        first, second = (min(seconds(bench, runner, image) for _ in range(ROUNDS + 1))
                         for image in images)
        cells.append(f"{second / first:.2f}")
    print_row(label, cells)


def compare_variants(bench: Bench) -> None:
    compare_variant(bench, "time on 3.0, 2.3 = 1", [], [
        compile_image(bench, "sgemm", 512, ".elf", f"--machine=vortex-{version}")
        for version in ("2.3", "3.0")])
    plugin = str(bench.build / "bench/product_plugin.so")
    compare_variant(bench, "plug-in, built-in = 1", ["--plugin", plugin], [
        compile_image(bench, "chain", 23, ".elf", option) for option in ("-DBUILT_IN", "-DPLUGIN")])


def compare_start(bench: Bench) -> None:
    image = compile_image(bench, "hello")
    runners = [[bench.command, "run", "--quiet"], *([SIMX] if SIMX else [])]
    times = [statistics.median(seconds(bench, runner, image) for _ in range(9)) * 1e3
             for runner in runners]
    sizes = [bench.peak_bytes([*runner, image]) / 1e6 for runner in runners]
    print_row("", ["heddle", *(["simx", "ratio"] if SIMX else [])])
    for label, figures in (("hello, ms", times), ("hello, MB", sizes)):
        print_row(label, [f"{figure:.1f}" for figure in figures] +
                  [f"{figures[0] / theirs:.2f}" for theirs in figures[1:]])


def compare_vortex(bench: Bench) -> None:
    compare_speed(bench)
    compare_threads(bench)
    compare_variants(bench)
    compare_start(bench)
    print()
