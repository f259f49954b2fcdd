"""RV32IMAFD in each lane agrees with QEMU, and the disassembler with LLVM."""
import random
import re
import struct

import pytest

from assembly import CLANG, assemble, run_program
from tools import HOST_ISAS, LLVM, run, write

ROUNDINGS = ["rne", "rtz", "rdn", "rup", "rmm"]
CASES = 96  # for each instruction
INTEGER = [f"{name} a0, a1, a2" for name in """add sub sll slt sltu xor srl sra or and mul mulh
           mulhsu mulhu div divu rem remu""".split()] + \
    [f"{name} a0, a1, {number}" for name in "addi slti sltiu xori ori andi".split()
     for number in (-2048, -1, 0, 2047)] + \
    [f"{name} a0, a1, 31" for name in ("slli", "srli", "srai")] + \
    [f"{name} a0, {offset}(s1)" for name in "lb lbu lh lhu lw".split() for offset in (1, 4)] + \
    [f"{name} a2, 2(s1); lw a0, 0(s1)" for name in ("sb", "sh", "sw")] + \
    [f"amo{name}.w a3, a2, (s1); lw a0, 0(s1); sub a0, a0, a3"
     for name in "add swap xor or and min max minu maxu".split()] + \
    ["lr.w a3, (s1); sc.w a0, a2, (s1); sc.w a3, a1, (s1); slli a3, a3, 1; or a0, a0, a3",
     "lui a0, 0xfffff", "add zero, a1, a2; mv a0, zero", "mv a0, a1; mul a0, a0, a0"]


def real_instructions(f, rounding):
    exact = [f"{name}.{f} fa0, fa1, fa2" for name in "fsgnj fsgnjn fsgnjx fmin fmax".split()] + \
        [f"{name}.{f} a0, fa1, fa2" for name in ("feq", "flt", "fle")] + [f"fclass.{f} a0, fa1"]
    rounded = [f"{name}.{f} fa0, fa1, fa2" for name in ("fadd", "fsub", "fmul", "fdiv")] + \
        [f"{name}.{f} fa0, fa1, fa2, fa3" for name in ("fmadd", "fmsub", "fnmadd", "fnmsub")] + \
        [f"fsqrt.{f} fa0, fa1", f"fcvt.w.{f} a0, fa1", f"fcvt.wu.{f} a0, fa1"]
    if f == "s":
        rounded += ["fcvt.s.w fa0, a1", "fcvt.s.wu fa0, a1"]
        exact += ["fmv.x.w a0, fa1", "fmv.w.x fa0, a1"]
    else:
        rounded += ["fcvt.s.d fa0, fa1"]
        # Floats in registers that hold doubles, and the other way round.
        exact += ["fcvt.d.w fa0, a1", "fcvt.d.wu fa0, a1", "fadd.s fa0, fa1, fa2",
                  "fsgnjn.s fa0, fa1, fa1", "fmv.x.w a0, fa1", "flw fa1, 4(s1); fcvt.d.s fa0, fa1",
                  "fmv.w.x fa1, a1; fclass.d a0, fa1"]
    dynamic = f"fsrmi {ROUNDINGS.index(rounding)}"
    return exact * (rounding == "rne") + [f"{text}, {rounding}" for text in rounded] + \
        [f"{dynamic}; {text}, dyn; fsrmi 0" for text in rounded]


def random_real(rng, f):
    """Few significant bits, or nearly all ones, make for ties and carries."""
    exponent_bits, fraction_bits = (8, 23) if f == "s" else (11, 52)
    top = (1 << exponent_bits) - 1
    exponent = rng.choice([0, 0, 1, top, top, top - 1, top // 4, rng.randrange(top),
                           *[top // 2 + step for step in (0, 0, 0, -1, 1, 31, -fraction_bits - 1)]])
    fraction = rng.choice([0, 0, 1, -1, -2, 1 << fraction_bits - 1, rng.getrandbits(52),
                           rng.getrandbits(4) << rng.randrange(fraction_bits)])
    return (rng.getrandbits(1) << exponent_bits | exponent) << fraction_bits | \
        fraction % (1 << fraction_bits)


def random_integer(rng):
    return rng.choice([0, 1, -1, 1 << 31, 33, rng.getrandbits(32), rng.getrandbits(32),
                       (1 << rng.randrange(32)) + rng.randrange(-3, 4)]) % (1 << 32)


def body(instructions, f, rng, step):
    """From `s0` on, a case is three operands of 8 bytes. Each becomes a0, fa0 and the flags."""
    load, store = ("fld", "fsd") if f == "d" else ("flw", "fsw")
    code, data = [], []
    for text in instructions:
        code.append(f"""li s2, {CASES // step}
            1: lw a1, 0(s1); lw a2, 8(s1); {load} fa1, 0(s1); {load} fa2, 8(s1); {load} fa3, 16(s1)
            li a0, 0; fmv.w.x fa0, zero; fsflags zero
            {text}
            frflags a4; sw a0, 0(s1); sw a4, 4(s1); {store} fa0, 8(s1)
            addi s1, s1, {24 * step}; addi s2, s2, -1; bnez s2, 1b""")
        data += [random_real(rng, f) if f and not re.search(r", a1", text) else random_integer(rng)
                 for _ in range(3 * CASES)]
    quads = "\n".join(f".quad {value}" for value in data)
    return "\n".join(code), f".data; .balign 8; cases:\n{quads}\nend:"


def on_qemu(code, data):
    write("q.s", f""".globl _start; _start: lla s1, cases\n{code}
          li a0, 1; lla a1, cases; lla a2, end; sub a2, a2, a1; li a7, 64; ecall
          li a0, 0; li a7, 93; ecall\n{data}\n""")
    run(*CLANG, "q.s", "-o", "q.elf")
    return [list(case[:4]) for case in struct.iter_unpack("<6I", run("qemu-riscv32", "q.elf",
                                                                     binary=True).stdout)]


def on_heddle(tools, code, data, lanes, active):
    [words] = run_program(tools, 23, f"""tmc {(1 << active) - 1}
        csrr s1, LANE; li t0, 24; mul s1, s1, t0; lla t0, cases; add s1, s1, t0\n{code}
        tmc 1; lla s1, cases; lla s2, end
        2: .irp offset, 0, 4, 8, 12; lw a0, \\offset(s1); show a0; .endr
        addi s1, s1, 24; bne s1, s2, 2b; exit\n{data}""", "--set", f"lanes={lanes}")
    return [words[i:i + 4] for i in range(0, len(words), 4)]


def compare(tools, monkeypatch, instructions, f, seed):
    """One lane shows the flags of each case. Several share theirs; idle lanes add none."""
    expected = on_qemu(*body(instructions, f, random.Random(seed), 1))
    rng = random.Random(seed)
    for lanes, active in (4, 1), (4, 4), rng.choice([(8, 3), (16, 16), (32, 32), (8, 8)]):
        monkeypatch.setenv("HEDDLE_ISA", rng.choice(HOST_ISAS))
        code, data = body(instructions, f, random.Random(seed), active)
        for i, ours in enumerate(on_heddle(tools, code, data, lanes, active)):
            flags = 0
            for case in expected[i - i % active:][:active]:
                flags |= case[1]
            assert ours == [expected[i][0], flags, *expected[i][2:]], \
                f"{instructions[i // CASES]}, case {i}, {active} of {lanes} lanes"
        assert i == len(expected) - 1


def test_integers(tools, monkeypatch):
    compare(tools, monkeypatch, INTEGER, "", 0)


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("f", "sd")
@pytest.mark.long
def test_reals(tools, monkeypatch, f, rounding, full):
    for seed in range(20 if full else 1):
        compare(tools, monkeypatch, real_instructions(f, rounding), f, f"{seed}{f}{rounding}")


def test_fused_multiply_add_of_zero_and_infinity_is_invalid_even_with_a_nan(tools, monkeypatch):
    for isa in HOST_ISAS:
        monkeypatch.setenv("HEDDLE_ISA", isa)
        assert run_program(tools, 23, """li t0, 0x7f800000; fmv.w.x f1, t0; fmv.w.x f2, zero
            li t0, 0x7fc00000; fmv.w.x f3, t0
            fmadd.s f0, f1, f1, f3; frflags a0; show a0
            fmadd.s f0, f1, f2, f3; frflags a0; show a0; exit""") == [[0, 16]]


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_a_result_that_rounds_to_a_normal_number_has_not_underflowed(tools, engine):
    """ARM's own flag says that it has. The second product is tiny even at full precision."""
    cases = [f"""li t0, {a}; fmv.w.x f1, t0; li t0, {b}; fmv.w.x f2, t0; fmv.w.x f3, zero
                 fsflags zero; {text}; frflags a0; show a0; fmv.x.w a0, f0; show a0"""
             for text in ("fmul.s f0, f1, f2", "fmadd.s f0, f1, f2, f3", "fmul.s f0, f1, f2, rup")
             for a, b in [(0x00800001, 0x3f7ffffe), (0x00800000, 0x3f7fffff)]]
    assert run_program(tools, 23, "\n".join([*cases, "exit"]), "--engine", engine) == \
        [[1, 0x00800000, 3, 0x00800000] * 3]


def test_disassembly_agrees_with_llvm(tools):
    rng = random.Random(1)
    opcodes = [0x03, 0x07, 0x13, 0x17, 0x23, 0x27, 0x2f, 0x33, 0x37, 0x43, 0x47, 0x4b, 0x4f, 0x53,
               0x53, 0x53, 0x63, 0x67, 0x6f]
    masks = [-1, -1, 0x43ffffff, 0xfa1fffff, 0x0fffffff, 0xfa1f1fff]
    words = [rng.getrandbits(25) << 7 & rng.choice(masks) | rng.choice(opcodes)
             for _ in range(20000)]
    elf = assemble(23, "nop\n" + "\n".join(f".insn 4, {word}" for word in words))
    listing = tools.heddle("dis", "--machine", "vortex-2.3", elf).stdout
    ours = re.findall(r"^\w{8}:  \w{8}  ([^<\n]*)", listing, re.MULTILINE)
    listing = run(f"llvm-objdump-{LLVM}", "-d", "-M", "no-aliases", "--no-show-raw-insn",
                  elf).stdout
    theirs = re.findall(r"^\w{8}:\s+(<unknown>|[^<\n]*)", listing, re.MULTILINE)

    def plain(text):
        text = re.sub(r"^\.word.*", "<unknown>", " ".join(text.split()))
        text = re.sub(r"^s(ll|rl|ra)i .*, (0x[23].|3[2-9]|[456].)$", "<unknown>", text)  # RV64's
        text = re.sub(r"^(fcvt\.d\..*), rne$", r"\1", text)
        return re.sub(r"-?0x\w+", lambda number: str(int(number[0], 16)), text)

    assert len(theirs) == len(words) + 1
    assert [plain(text) for text in ours[:len(theirs)]] == [plain(text) for text in theirs]
    assert len({text.split()[0] for text in theirs}) > 110
