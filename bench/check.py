"""`heddle check` beside Oclgrind with its checks on, and the memory that it takes."""
from harness import HERE, ROUNDS, Bench, combine, mean_ratio, print_row
from opencl import measure

OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--num-threads"]
THREADS = 1
# Every byte of both buffers is read and written, which is the worst case.
SWAP = """kernel void swap(global {0} *a, global {0} *b)
{{
    size_t i = get_global_id(0);
    {0} kept = a[i];
    a[i] = b[i] + 1;
    b[i] = kept;
}}"""


def heddle(bench: Bench, *what: str) -> list[str]:
    return [bench.command, "check", "--quiet", "--machine", "warp32", "--threads", str(THREADS),
            *what]


def compare_speed(bench: Bench) -> None:
    """Oclgrind takes too long for more than one launch of each, so both get just that."""
    what = "once", str(HERE / "kernels.cl")
    ours = combine(min, [measure(bench, heddle(bench, "--"), *what) for _ in range(ROUNDS)])
    theirs = measure(bench, [*OCLGRIND, str(THREADS)], *what)
    print_row("ms for a checked launch", ["heddle", "Oclgrind", "speed ratio"])
    for kernel, time in ours.items():
        print_row(kernel, [f"{time * 1e3:.1f}", f"{theirs[kernel] * 1e3:.0f}",
                           f"{theirs[kernel] / time:.0f}"])
    print_row("geometric mean", ["", "", f"{mean_ratio(theirs, ours):.0f}"])
    print()


def compare_memory(bench: Bench) -> None:
    print_row("MB under check", ["buffers", "peak", "budget", "peak / budget"])
    for element, width in (("uint", 4), ("uchar", 1)):
        (bench.scratch / "swap.cl").write_text(SWAP.format(element))
        for size in (8_000_000, 80_000_000):
            (bench.scratch / "swap.sim").write_text(
                f"swap.cl swap {size // width} 1 1 250 1 1" + 2 * f" <size={size} fill=1>")
            peak, limit = bench.peak_bytes(heddle(bench, "swap.sim")), 20 * size + 100e6
            print_row(element, [f"{amount / 1e6:.0f}" for amount in (2 * size, peak, limit)] +
                      [f"{peak / limit:.2f}"])
    print()


def compare_check(bench: Bench) -> None:
    compare_speed(bench)
    compare_memory(bench)
