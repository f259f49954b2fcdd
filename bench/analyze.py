"""How the time of `heddle analyze` grows with a kernel's length, with an empty cache."""
import itertools

from harness import ROUNDS, Bench, print_row
from long_kernels import SHAPES, long_kernel

PARTS = [100, 1000]


def compare_analyze(bench: Bench) -> None:
    caches = (f"analyze{number}" for number in itertools.count())
    print_row("analyze, in seconds", [*(f"{parts} parts" for parts in PARTS), "ratio"])
    for shape in SHAPES:
        seconds = []
        for parts in PARTS:
            (bench.scratch / "long.cl").write_text(long_kernel(shape, parts))
            command = [bench.command, "analyze", "long.cl"]
            seconds.append(min(bench.run(command, next(caches)).seconds for _ in range(ROUNDS)))
        print_row(shape, [f"{figure:.2f}" for figure in [*seconds, seconds[1] / seconds[0]]])
