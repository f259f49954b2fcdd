"""VideoCore VI: the sgemm of examples/, timed by its own host from submission to the end."""
import re

from harness import ROUNDS, Bench, print_row

SIZE = 1024
BUFFER_BYTES = 3 * 4 * SIZE * SIZE


def seconds(bench: Bench, command: list[str]) -> float:
    found = re.search(r": (\S+) s, .*, right$", bench.run(command).output)
    if not found:
        raise SystemExit("the result of the QPU's sgemm is wrong")
    return float(found[1])


def compare_videocore(bench: Bench) -> None:
    program = ["--", str(bench.build / "examples/qpu_sgemm"), str(SIZE)]
    command = bench.heddle(*program)
    best = min(seconds(bench, command) for _ in range(ROUNDS))
    print_row("VideoCore VI", ["heddle"])
    print_row("sgemm, M instructions/s", [f"{bench.warp_instructions(*program) / best / 1e6:.0f}"])
    print_row("MB beyond the buffers", [f"{(bench.peak_bytes(command) - BUFFER_BYTES) / 1e6:.1f}"])
    print()
