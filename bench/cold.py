"""What `auto` costs with an empty cache, beside the interpreter, on runs of several lengths."""
import itertools

from harness import Bench, print_row
from vortex import compile_image

TRIES = 7


def compare_cold(bench: Bench) -> None:
    programs = {f"Vortex sgemm of {size}": [compile_image(bench, "sgemm", size)]
                for size in (64, 256, 512)}
    programs |= {f"QPU sgemm of {size}": ["--", str(bench.build / "examples/qpu_sgemm"), str(size)]
                 for size in (256, 1024)}
    programs["OpenCL example"] = ["--", str(bench.build / "examples/collatz")]
    caches = (f"cold{number}" for number in itertools.count())
    print_row("ms with an empty cache", ["auto", "interpreter", "ratio"])
    for name, program in programs.items():
        tries = [[bench.run(bench.heddle(*program, engine=engine), next(caches)).seconds
                  for engine in ("auto", "interpreter")] for _ in range(TRIES)]
        auto, interpreter = (min(pair[i] for pair in tries) for i in range(2))
        print_row(name, [f"{auto * 1e3:.1f}", f"{interpreter * 1e3:.1f}",
                         f"{auto / interpreter:.2f}"])
