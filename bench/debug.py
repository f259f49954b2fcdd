"""`heddle debug` on its way to a breakpoint, beside `heddle check` on one thread."""
from harness import ROUNDS, Bench, Figures, combine, mean_ratio, print_row
from kernels import TUNED, kernels_in, time_kernels
from vortex import compile_image

NEVER = "if get_global_id(0) == -1"


def debugger(bench: Bench, name: str, breakpoints: list[str]) -> list[str]:
    """The debugger's own lines go to a file of their own, so that only the program's are read."""
    script = bench.scratch / f"{name}.commands"
    script.write_text("".join(f"break {place}\n" for place in breakpoints) + "run\n")
    return ["sh", "-c", '"$@" 2>/dev/null | grep -v "^(heddle)\\|^Breakpoint"', "sh",
            bench.command, "debug", "--quiet", "--commands", str(script)]


def print_ratios(title: str, check: Figures, plain: Figures, tested: Figures) -> None:
    print_row(title, ["check", "debug / check", "conditional"])
    for name, time in check.items():
        print_row(name, [f"{time * 1e3:.1f}", f"{plain[name] / time:.2f}",
                         f"{tested[name] / time:.2f}"])
    print_row("geometric mean", ["", f"{mean_ratio(plain, check):.2f}",
                                 f"{mean_ratio(tested, check):.2f}"])
    print()


def runners(bench: Bench, functions: list[str]) -> list[list[str]]:
    return [[bench.command, "check", "--quiet", "--threads", "1"],
            debugger(bench, "plain", ["elsewhere"]),
            debugger(bench, "tested", [f"{name} {NEVER}" for name in functions])]


def compare_debug(bench: Bench) -> None:
    names = [kernel.name for file in TUNED for kernel in kernels_in(file)]
    print_ratios("ms for a warm launch", *(
        combine(min, [time_kernels(bench, [*runner, "--engine", "native", "--"], TUNED)
                      for _ in range(ROUNDS)]) for runner in runners(bench, names)))
    images = {name: compile_image(bench, name, size, ".elf")
              for name, size in (("sgemm", 128), ("collatz", 64))}
    print_ratios("ms on Vortex", *(
        {name: min(bench.run([*runner, image]).seconds for _ in range(ROUNDS))
         for name, image in images.items()}
        for runner in runners(bench, ["multiply", "count_steps"])))
