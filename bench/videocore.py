"""VideoCore VI: the sgemm of examples/, and the examples of the py-videocore6 that PY_VIDEOCORE6
names, if any; VideoCore IV: the sgemm of the py-videocore that PY_VIDEOCORE names. Each is timed by
its own host, from submission to the end."""
import os
import re

from harness import ENGINES, ROUNDS, Bench, print_row

SIZE = 1024
BUFFER_BYTES = 3 * 4 * SIZE * SIZE
# What py-videocore6's README gives for its examples on a Pi 4, and the instructions of its sgemm.
PI_SECONDS = {"sgemm": 0.5546, "summation": 0.01853, "scopy": 0.02769}
PI_INSTRUCTIONS = 198e6
VC4_GFLOPS = 8  # of py-videocore's sgemm, by its README


def their_example(name: str, project: str = "PY_VIDEOCORE6") -> list[str]:
    checkout = os.path.abspath(os.environ[project])
    folders = filter(None, [f"{checkout}/src", checkout, os.environ.get("PYTHONPATH")])
    return ["env", f"PYTHONPATH={':'.join(folders)}", "OPENBLAS_NUM_THREADS=1",
            os.environ.get(f"{project}_PYTHON", "python3"), "-B",
            f"{checkout}/examples/{name}.py"]


def own_seconds(output: str) -> float:
    found = re.search(r": (\S+) s, .*, right$", output)
    if not found:
        raise SystemExit("the result of the QPU's sgemm is wrong")
    return float(found[1])


def their_seconds(output: str) -> float:
    found = re.search(r"QPU: +(\S+) sec.*Maximum absolute error: (\S+)", output, re.DOTALL)
    if not found or not float(found[2]) < 0.01:
        raise SystemExit("the result of py-videocore6's sgemm is wrong")
    return float(found[1])


def compare_program(bench: Bench, name: str, program: list[str]) -> None:
    seconds = own_seconds if name == "our" else their_seconds
    runners = [(engine, threads) for threads in (1, 2) for engine in ENGINES]
    rounds = [[seconds(bench.run(bench.heddle("--", *program, engine=engine, threads=threads))
                       .output) for engine, threads in runners] for _ in range(ROUNDS + 1)]
    best = [min(times) for times in zip(*rounds)]
    one, two = best[:len(ENGINES)], best[len(ENGINES):]
    rates = [bench.warp_instructions("--", *program) / time for time in one]
    pi_rate = PI_INSTRUCTIONS / PI_SECONDS["sgemm"]
    print_row(f"{name} sgemm, s", [f"{time:.3f}" for time in one])
    print_row("  M instructions/s", [f"{rate / 1e6:.0f}" for rate in rates])
    print_row("  speed, Pi 4 = 1", [f"{rate / pi_rate:.2f}" for rate in rates])
    print_row("  two threads, one = 1", [f"{a / b:.2f}" for a, b in zip(one, two)])


def compare_streams(bench: Bench) -> None:
    """These examples check their own results."""
    for name in "summation", "scopy":
        outputs = ([bench.run(bench.heddle("--", *their_example(name), engine=engine)).output
                    for _ in range(ROUNDS)] for engine in ENGINES)
        best = (min(float(re.findall(r"(\S+) sec,", output)[0]) for output in tries)
                for tries in outputs)
        print_row(f"{name}, speed, Pi 4 = 1", [f"{PI_SECONDS[name] / time:.2f}" for time in best])


def vc4_gflops(output: str) -> float:
    found = re.search(r"GPU: \S+ sec, (\S+) Gflops.*maximum absolute error: (\S+)", output,
                      re.DOTALL)
    if not found or not float(found[2]) < 0.01:
        raise SystemExit("the result of py-videocore's sgemm is wrong")
    return float(found[1])


def compare_vc4(bench: Bench) -> None:
    program = their_example("sgemm", "PY_VIDEOCORE")
    best = [max(vc4_gflops(bench.run(bench.heddle("--", *program, engine=engine)).output)
                for _ in range(ROUNDS + 1)) for engine in ENGINES]
    print_row("VideoCore IV", ENGINES)
    print_row("sgemm, speed, the chip = 1", [f"{rate / VC4_GFLOPS:.2f}" for rate in best])


def compare_videocore(bench: Bench) -> None:
    print_row("VideoCore VI", ENGINES)
    program = [str(bench.build / "examples/qpu_sgemm"), str(SIZE)]
    compare_program(bench, "our", program)
    peaks = [bench.peak_bytes(bench.heddle("--", *program, engine=engine)) for engine in ENGINES]
    print_row("  MB beyond the buffers", [f"{(peak - BUFFER_BYTES) / 1e6:.1f}" for peak in peaks])
    if "PY_VIDEOCORE6" in os.environ:
        compare_program(bench, "py-videocore6's", their_example("sgemm"))
        compare_streams(bench)
    if "PY_VIDEOCORE" in os.environ:
        compare_vc4(bench)
    print()
