"""The interpreter and native code give the same bits, counters and faults."""
import json
import random
from pathlib import Path

import numpy
import pytest

from assembly import MACHINES, assemble
from profiles import profile
from qpu import NOPS, run_qpu
from random_kernel import RandomKernel
from random_qpu import RandomProgram
from test_random_kernels import LANES
from test_vortex_scalar import random_integer, random_real
from tools import HOST_ISAS, last_report, run

ENGINES = ["interpreter", "native"]
pytestmark = [pytest.mark.filterwarnings("ignore::RuntimeWarning"), pytest.mark.long]


@pytest.fixture
def rng(seed, full, monkeypatch):
    if seed not in (0, 1, 27) and not full:  # in the last, a constant is a signaling NaN
        pytest.skip("only with --full")
    rng = random.Random(seed)
    monkeypatch.setenv("HEDDLE_ISA", rng.choice(HOST_ISAS + HOST_ISAS[-1:]))
    return rng


def outcome(tools, engine, *arguments, **how):
    result, report = tools.report("--engine", engine, "--threads", 1, *arguments, status=None,
                                  binary=True, **how)
    assert report["launches"]
    return result.returncode, result.stdout, result.stderr, report


def agreed(tools, *arguments, **how):
    ours, theirs = (outcome(tools, engine, *arguments, **how) for engine in ENGINES)
    assert ours == theirs
    return ours


def test_random_kernels(tools, seed, rng):
    kernel = RandomKernel(seed)
    command = tools.kernel_command(kernel.source, kernel.output_bytes, kernel.grid, kernel.group,
                                   "-w")
    lanes = rng.choice([32, rng.choice(LANES)])
    assert agreed(tools, "--machine", "warp32", "--set", f"lanes={lanes}", "--", *command,
                  stdin=kernel.input)[0] == 0


@pytest.mark.parametrize("merged, taken", [
    ("as_uint(copysign(as_float(a), as_float(b)))", 0x80000000),
    ("bitselect(a, b, 0x80ff00ffu)", 0x80ff00ff)])
def test_a_selection_of_bits_in_some_lanes(tools, merged, taken):
    """LLVM 19 miscompiles these for AVX-512."""
    words = numpy.random.default_rng(0).integers(1 << 32, size=(2, 64), dtype=numpy.uint32)
    command = tools.kernel_command(f"""kernel void test(global uint *in, global uint *out) {{
        uint i = get_global_id(0), a = in[i], b = in[64 + i];
        out[i] = i % 3 ? {merged} : a; }}""", 256, (64, 1), (64, 1))
    output = agreed(tools, "--machine", "warp32", "--set", "lanes=8", "--", *command,
                    stdin=words.tobytes())[1]
    assert numpy.frombuffer(output, numpy.uint32).tolist() == [
        a & ~taken | b & taken if i % 3 else a for i, (a, b) in enumerate(zip(*words.tolist()))]


@pytest.mark.parametrize("access", [
    "out[i * 40] = 1", "out[0] = in[1 << 24]", "((global uint4 *)out)[i * 9] = 1",
    "int a[4]; a[i * i] = 1; out[0] = a[in[0]]", "local int a[4]; a[i * 50] = 1; out[0] = a[1]"])
def test_faults_in_kernels(tools, access):
    command = tools.kernel_command("kernel void test(global int *in, global int *out)"
                                   f"{{ int i = get_global_id(0); {access}; }}",
                                   64, (64, 1), (64, 1))
    report = agreed(tools, "--machine", "warp32", "--", *command, stdin=bytes(4))[3]
    assert [finding["kind"] for finding in report["findings"]] == ["out-of-bounds"]


X = ["a0", "a1", "a2", "a3", "a4"]
F = ["fa0", "fa1", "fa2", "fa3"]
VORTEX_FORMS = {
    "X, x, x": "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div remu czero.eqz",
    "X, x, i": "addi slti xori andi", "X, u": "lui auipc",
    "X, o(s1)": "lb lbu lh lhu lw", "x, o(s1)": "sb sh sw", "X, o(s2)": "lw lbu", "x, o(s2)": "sw",
    "F, o(s1)": "flw", "f, o(s1)": "fsw", "X, x, (s1)": "amoadd.w",
    "F, f, f": "fadd.s fsub.s fmul.s fdiv.s fmin.s fsgnj.s fsgnjn.s fsgnjx.s", "F, f": "fsqrt.s",
    "F, f, f, f": "fmadd.s fmsub.s fnmadd.s fnmsub.s", "X, f, f": "feq.s flt.s fle.s",
    "X, f": "fmv.x.w fcvt.w.s fclass.s", "F, x": "fmv.w.x fcvt.s.w", "X, zero": "fsflags"}


def vortex_instruction(rng):
    form, name = rng.choice([(form, name) for form, names in VORTEX_FORMS.items()
                             for name in names.split()])
    choices = {"x": X + ["zero"], "X": X * 3 + ["zero"], "f": F, "F": F, "i": range(-40, 40),
               "u": [0, 1, 0x7f800, 0x7fa00, 0x3f800], "o": range(0, 60)}
    operands = [str(rng.choice(choices[word[0]])) + word[1:] if word[0] in choices else word
                for word in form.split(", ")]
    return f"{name} {', '.join(operands)}"


def vortex_stream(rng, depth=2):
    """Straight runs, loops and branches around them."""
    lines = []
    for _ in range(3):
        lines += [vortex_instruction(rng) for _ in range(rng.randrange(12))]
        if depth:
            count, label = f"s{2 + depth}", f"L{rng.getrandbits(40)}"
            inner = vortex_stream(rng, depth - 1)
            lines += rng.choice([
                [f"li {count}, {rng.randrange(1, 30)}", f"{label}:", *inner,
                 f"addi {count}, {count}, -1", f"bnez {count}, {label}"],
                ["andi t0, s4, 1", f"beqz t0, {label}", *inner, f"{label}:"]])
    return lines


def test_random_vortex_streams(tools, rng):
    """Each lane has its own words at s1, and all share those at s2. Some streams end at a branch
    on which the lanes disagree."""
    lanes = rng.choice([4, 4, 8, 32, 5])
    words = [rng.choice([random_integer(rng), random_real(rng, "s")]) for _ in range(33 * 32)]
    active = rng.choice([-1, -1, rng.getrandbits(lanes) | 1])
    image = assemble(23, "\n".join([
        f"tmc {active}; lla s2, data",
        "csrr s1, LANE; addi s1, s1, 1; slli s1, s1, 7; add s1, s1, s2",
        *(f"lw {x}, {4 * i}(s1)" for i, x in enumerate(X)),
        *(f"flw {f}, {20 + 4 * i}(s1)" for i, f in enumerate(F)), *vortex_stream(rng),
        "frflags a5", *(f"sw {x}, {64 + 4 * i}(s1)" for i, x in enumerate(X + ["a5"])),
        *(f"fsw {f}, {88 + 4 * i}(s1)" for i, f in enumerate(F)),
        "li s3, 26; 1: lw a5, 0(s1); show a5; addi s1, s1, 4; addi s3, s3, -1; bnez s3, 1b",
        rng.choice(["", "csrr a0, LANE; beqz a0, 1f; nop; 1:"]), "exit",
        ".data; .balign 4; data:", *(f".word {word}" for word in words)]))
    assert agreed(tools, "--machine", "vortex-2.3", "--set", f"lanes={lanes}", image)[1]


@pytest.mark.parametrize("comparison, flags", [("flt.s", 16), ("fle.s", 16), ("feq.s", 0)])
def test_ordering_a_uniform_quiet_nan_is_invalid(tools, comparison, flags):
    image = assemble(23, f"tmc -1; li a0, 0x7fc00000; fmv.w.x f0, a0; {comparison} a1, f0, f0;"
                         "frflags a0; tmc 1; show a0; exit")
    assert int(agreed(tools, "--machine", "vortex-2.3", image)[1].split()[-1], 16) == flags


def divergent_stream(rng, version, depth=3):
    """Splits and ragged loops on the bits of a0, which each step mixes with the mask. Some tokens
    move to another register before their join."""
    lines = []
    for _ in range(rng.choice([1, 1, 2])):
        lines += ["csrr a1, MASK; add a0, a0, a1; mul a0, a0, s1; srli a1, a0, 15; xor a0, a0, a1"]
        if not depth:
            continue
        kept, other, end = f"s{2 + depth}", *(f"L{rng.getrandbits(40)}" for _ in range(2))
        token, negate = rng.choice([kept, kept, "a3"]), rng.choice(["x0", "x1"][:1 + version // 21])
        inner = divergent_stream(rng, version, depth - 1)
        lines += rng.choice(3 * [[
            rng.choice(3 * ["andi a2, a0, 1"] + ["li a2, 0", "li a2, 1"]),
            f"split {token}, a2, {negate}; mv {kept}, {token}; beqz a2, {other}", *inner,
            f"j {end}; {other}:", *divergent_stream(rng, version, depth // 2),
            f"{end}: join {kept}"]] + (version > 10) * [[
                f"csrr {kept}, MASK; {other}:", *inner,
                f"andi a2, a0, 1; simt 5, x0, a2, {kept}; bnez a2, {other}"]])
    return lines


def test_random_divergence(tools, seed, rng):
    """A profile judges both tiers, since there the core executes each split, join and pred."""
    version = list(MACHINES)[-1 - seed % len(MACHINES)]
    lanes = rng.choice([4, 4, 8, 32, 5])
    image = assemble(version, "\n".join([
        f"tmc -1; csrr a0, LANE; li s1, {rng.getrandbits(31) | 1}; li s2, 40; again:",
        *divergent_stream(rng, version), "addi s2, s2, -1; bnez s2, again; show a0; exit"]))
    arguments = "--machine", MACHINES[version], "--set", f"lanes={lanes}", image
    status, output, _, report = agreed(tools, *arguments)
    result, watched = profile(tools, *arguments, binary=True)
    assert (status, output) == (0, result.stdout)
    for counter in "warp_instructions", "lane_instructions":
        assert report["launches"][0]["counters"][counter] == \
            watched["kernels"][0]["counters"][counter]


def test_random_qpu_streams(tools, rng):
    """The model judges straight code. Then the same runs in a loop, by threads that switch."""
    program = RandomProgram(rng)
    options = ["--threads", 1, "--engine"]
    job = run_qpu(tools, program.text, program.inputs, options=[*options, "native"])
    numpy.testing.assert_array_equal(job.rows[:len(program.expected)], program.expected)

    switching = f"nop; thrsw\n{NOPS}".join(program.rounds)
    loop = f"or rf50, 5, 5\nagain:\n{switching}sub.pushz rf50, rf50, 1\nb.na0 again\n{NOPS}"
    ours, theirs = (run_qpu(tools, loop, program.inputs, batches=16, options=[*options, engine])
                    for engine in ENGINES)
    assert ours.report == theirs.report
    numpy.testing.assert_array_equal(ours.words, theirs.words)


def test_piglit(tools, full):
    """The sample is the tests of one builtin and of control flow."""
    wanted = ["program@execute"] if full else ["program@execute@(for|switch|builtin@atomic_add-l)"]
    outcomes = []
    for engine in ENGINES:
        run(*tools.under("--machine", "warp32", "--engine", engine, "--threads", 1, "--json",
                         "report.json"), *tools.foreign, "piglit", "run", "cl", "-1", "-t", *wanted,
            engine, env={"PIGLIT_COMPRESSION": "none"}, status=None, timeout=7200)
        report = last_report()
        tests = json.loads(Path(engine, "results.json").read_text())["tests"]
        outcomes.append((report, {name: (test["result"], test["subtests"])
                                  for name, test in tests.items()}))
        assert "stays in the interpreter" not in str(tests)
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0]["launches"]
