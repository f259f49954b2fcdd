"""What the instructions of VideoCore IV compute, by a model in numpy and by the guide's figures."""
import random

import numpy as np
import pytest

from vc4 import compute, load, store

engines = pytest.mark.parametrize("engine", [
    "--engine=interpreter", pytest.param("--engine=native", marks=pytest.mark.long)])
LANES = np.arange(16, dtype=np.uint32)
READ, WRITE = "mov vr_setup, vpm_setup({}, 1, h32(0))", "mov vw_setup, vpm_setup(1, 1, h32(0))"


def real(bits):
    value = bits.view(np.float32).astype(np.longdouble)
    return np.where(abs(value) < 2.0 ** -126, value * 0, value)


def cut(value):
    """Towards zero, with no subnormal numbers."""
    near = value.astype(np.float32)
    near = np.where(abs(near) > abs(value), np.nextafter(near, np.float32(0)), near)
    return np.where(abs(near) < 2.0 ** -126, near * 0, near).view(np.uint32)


def by_bytes(function):
    def op(a, b):
        values = function(*(x.view(np.uint8).astype(int) for x in (a, b)))
        return np.clip(values, 0, 255).astype(np.uint8).view(np.uint32)
    return op


def signed(bits):
    return bits.view(np.int32).astype(np.int64)


def magnitude(bits):
    return bits & 0x7fffffff


def never(a, b):
    return np.zeros(16, bool)


# The result and the carry.
OPS = {
    "fadd": (lambda a, b: cut(real(a) + real(b)), lambda a, b: real(a) + real(b) > 0),
    "fsub": (lambda a, b: cut(real(a) - real(b)), lambda a, b: real(a) - real(b) > 0),
    "fmul": (lambda a, b: cut(real(a) * real(b)), never),
    "fmin": (lambda a, b: np.where(real(a) > real(b), b, a), lambda a, b: real(a) > real(b)),
    "fmax": (lambda a, b: np.where(real(a) > real(b), a, b), lambda a, b: real(a) > real(b)),
    "fminabs": (lambda a, b: np.minimum(magnitude(a), magnitude(b)),
                lambda a, b: magnitude(a) > magnitude(b)),
    "fmaxabs": (lambda a, b: np.maximum(magnitude(a), magnitude(b)),
                lambda a, b: magnitude(a) > magnitude(b)),
    "ftoi": (lambda a, b: np.trunc(real(a)).astype(np.int64), never),
    "itof": (lambda a, b: cut(signed(a).astype(np.longdouble)), never),
    "add": (np.add, lambda a, b: a.astype(int) + b > 0xffffffff),
    "sub": (np.subtract, np.less),
    "shr": (lambda a, b: a >> b % 32, lambda a, b: a.astype(int) * 2 >> b % 32 & 1),
    "asr": (lambda a, b: signed(a) >> b % 32, lambda a, b: a.astype(int) * 2 >> b % 32 & 1),
    "shl": (lambda a, b: a << b % 32, lambda a, b: a.astype(int) << b % 32 >> 32 & 1),
    "ror": (lambda a, b: a.astype(np.uint64) * 0x100000001 >> b % 32, never),
    "min": (lambda a, b: np.minimum(signed(a), signed(b)), lambda a, b: signed(a) > signed(b)),
    "max": (lambda a, b: np.maximum(signed(a), signed(b)), lambda a, b: signed(a) > signed(b)),
    "and": (np.bitwise_and, never), "or": (np.bitwise_or, never), "xor": (np.bitwise_xor, never),
    "not": (lambda a, b: ~a, never),
    "clz": (lambda a, b: np.array([32 - int(x).bit_length() for x in a]), never),
    "mul24": (lambda a, b: (a & 0xffffff) * (b & 0xffffff),
              lambda a, b: (a & 0xffffff).astype(int) * (b & 0xffffff) > 0xffffff),
    "v8adds": (by_bytes(np.add), never), "v8subs": (by_bytes(np.subtract), never),
    "v8min": (by_bytes(np.minimum), never), "v8max": (by_bytes(np.maximum), never),
    "v8muld": (by_bytes(lambda a, b: (a * b + 127) // 255), never),
}


def operands(rng, floats):
    if floats:
        return (rng.normal(size=(2, 16)) * 10 ** rng.uniform(-3, 3, (2, 16))).astype(
            np.float32).view(np.uint32)
    return rng.integers(1 << 32, size=(2, 16), dtype=np.uint32) >> rng.choice(
        np.uint32([0, 0, 8, 20, 31]), (2, 16))


@engines
@pytest.mark.parametrize("floats", [False, True])
def test_ops_and_their_flags(tools, engine, floats):
    names = [name for name in OPS if name.startswith("f") == floats]
    program = f"{load(2)} | {READ.format(2)} | {WRITE} | mov r0, vpm | mov r1, vpm"
    for name in names:
        sources = "r0" if name in ("ftoi", "itof", "not", "clz") else "r0, r1"
        program += (f" | {name}.setf vpm, {sources} | mov r2, 0 | or.ifz r2, r2, 1 | "
                    "or.ifn r2, r2, 2 | or.ifc r2, r2, 4 | mov vpm, r2")
    for seed in range(4):
        a, b = operands(np.random.default_rng(seed), floats)
        b[seed] = a[seed]
        got = compute(tools, f"{program} | {store(2 * len(names))}",
                      np.resize([a, b], (2 * len(names), 16)), engine)
        for name, value, flags in zip(names, got[::2], got[1::2]):
            expected, carry = OPS[name][0](a, b).astype(np.uint32), OPS[name][1](a, b)
            zero = (magnitude(expected) if floats and name != "ftoi" else expected) == 0
            assert list(value) == list(expected), name
            assert list(flags) == list(zero + 2 * (expected >> 31) + 4 * carry), name


# Each leaves its result in r2.
CASES = {
    "mov r0, 0x7f800000 | fsub r2, r0, r0": 0x7f800000,
    "mov r0, 0x00800000 | fmul r2, r0, 0.5": 0,
    "mov r0, 0x3f7fffff | mov r1, 0x337fffff | fadd r2, r0, r1": 0x3f7fffff,
    "mov r0, 3e9 | ftoi r2, r0": 0,
    "mov ra0, 0x8001c000 | nop | add r2, ra0.16bi, 0": 0xffff8001,
    "mov ra0, 0x8001c000 | nop | fadd r2, ra0.16af, 0": 0xc0000000,
    "mov ra0, 0x12ff0000 | nop | fmul r2, ra0.8cf, 1.0": 0x3f800000,
    "mov ra0, 0x12345678 | nop | mov r2, ra0.8dr": 0x12121212,
    "mov ra0, -1 | mov r0, 300 | add ra0.8bsi, r0, 0 | nop | mov r2, ra0": 0xffffffff,
    "mov ra0, -1 | mov r0, -70000 | add ra0.16asi, r0, 0 | nop | mov r2, ra0": 0xffff8000,
    "mov ra0, 0 | mov r0, 1.5 | fadd ra0.16bf, r0, 0 | nop | mov r2, ra0": 0x3e000000,
    "mov r0, 0x80000001 | sub ra0.32s, r0, 5 | nop | mov r2, ra0": 0x80000000,
    "mov r2, 0 | mov r0, 0.5 | fmul r2.8csf, r0, 1.0": 0x00800000,
    "mov r0, 0.25 | nop; fmul r2.8abcds, r0, 1.0": 0x40404040,
    "mov r0, -4.0 | mov recipsqrt, r0 | nop | nop | mov r2, r4": 0x3f000000,
    "mov exp, 2.0 | nop | nop | mov log, r4 | nop | nop | mov r2, r4": 0x40000000,
    "mov r0, elem_num | nop | mov r2, r0 >> 3": (LANES - 3) % 16,
    "mov ra0, elem_num | nop | mov r2, ra0 >> 1": LANES & 12 | (LANES - 1) % 4,
    "mov r0, elem_num | mov r5rep, 6 | nop | mov r2, r0 >> r5": (LANES - 6) % 16,
    "mov r5quad, elem_num | mov r2, r5": LANES & 12,
    f"ldi r2, [{', '.join(['-2, -1, 0, 1'] * 4)}]": (LANES % 4 - 2),
    "read elem_num | mov r2, ra39": LANES | 12,
    "nop; mul24 r0, elem_num, 2 | nop; mnop r2": 2 * (LANES | 12),
    "mov ra0, 1 | mov rb0, 2 | nop | mov ra0, rb0; mov rb0, ra0 | nop | shl r2, ra0, rb0": 4,
    # Flags change only where the condition holds.
    "and.setf -, elem_num, 1 | and.ifz.setf -, elem_num, 2 | mov r2, 0 | mov.ifz r2, 1":
        LANES % 4 == 0,
    # A link is written only if the branch is taken; and one may stand in the last delay slot.
    "mov r2, 0 | mov.setf -, 1 | brr.anyz r2, r:1f | nop | nop | nop | :1": 0,
    "mov r2, 1 | brr ra2, r:1f | nop | nop | nop | brr -, r:2f | add r2, r2, 4 | nop | nop | "
    ":1 | bra -, ra2 | shl r2, r2, 1 | nop | nop | :2": 6,
    "mov r2, 0 | brr -, r:1f | nop | nop | brr -, r:2f | add r2, r2, 8 | :1 | add r2, r2, 1 | "
    "add r2, r2, 1 | add r2, r2, 1 | add r2, r2, 8 | :2": 3,
}


@engines
def test_single_cases(tools, engine):
    program = " | ".join(f"{case} | mov vpm, r2" for case in CASES)
    got = compute(tools, f"{WRITE} | {program} | {store(len(CASES))}", [0] * 16 * len(CASES),
                  engine)
    for (case, expected), row in zip(CASES.items(), got):
        assert list(row) == list(np.broadcast_to(expected, 16)), case


@pytest.mark.parametrize("setup, places, size", [
    (0x806, 64 + 32 + LANES, 1), (0xc05, 64 + 1 + 4 * LANES, 1), (0xd04, 128 + 4 * LANES, 2),
    (0x907, 192 + 32 + 2 * LANES, 2), (0x001, 256 + LANES // 4 * 64 + LANES % 4, 1),
    (0x406, 6 + 64 * LANES, 1), (0x11f, 512 + 60 + LANES // 2 * 64 + LANES % 2 * 2, 2),
    (0x211, 1024 + 4 + 64 * LANES, 4)])
def test_vectors_lie_as_in_the_guides_figures(tools, setup, places, size):
    got = compute(tools, f"mov vw_setup, {setup} | add vpm, elem_num, 1 | "
                         f"mov vr_setup, {setup + (1 << 20)} | mov r0, vpm | "
                         f"mov vw_setup, vpm_setup(1, 1, h32(32)) | mov vpm, r0 | {store(33)}",
                  [9] * 16 * 33)
    expected = np.zeros(32 * 64, np.uint8)
    expected[places] = LANES + 1
    assert list(got[:32].view(np.uint8).flat) == list(expected) and list(got[32]) == list(LANES + 1)


def test_dma_transposes_with_wide_strides(tools):
    data = np.arange(16 * 4096).reshape(16, 4096)
    got = compute(tools, "mov vr_setup, vdr_setup_1(0) + 16384 | "
                         "mov vr_setup, vdr_setup_0(0, 16, 16, vdr_h32(1, 16, 0)) | "
                         "mov vr_addr, ra31 | read vr_wait | mov vw_setup, vdw_setup_1(16320) | "
                         "mov vw_setup, vdw_setup_0(16, 16, dma_v32(16, 0)) | mov vw_addr, ra31 | "
                         "read vw_wait", data).reshape(16, 4096)
    assert (got[:, :16] == data[:, :16].T).all() and (got[:, 16:] == data[:, 16:]).all()


def random_instruction(rng):
    def unit(ops, source):
        sources = [rng.choice(["r0", "r1", "r2", "r3", "r4", "r5", source]) for _ in range(2)]
        return rng.choice(ops) + rng.choice(["", "", ".ifz", ".ifn", ".ifcc"]), ", ".join(sources)
    add, added = unit(["fadd", "fsub", "fmin", "add", "sub", "shr", "xor", "max"],
                      rng.choice(["ra0", "ra1", "ra2", "elem_num"]))
    mul, multiplied = unit(["fmul", "mul24", "v8min", "v8adds"],
                           rng.choice(["rb0", "rb1", "unif", "3"]))
    return (f"{add}{rng.choice(['', '.setf'])} "
            f"{rng.choice(['r0', 'r1', 'ra0', 'ra1', 'ra2'])}, {added}; "
            f"{mul} {rng.choice(['r2', 'r3', 'rb0', 'rb1', 'r5rep', 'recip'])}, {multiplied}")


@pytest.mark.long
def test_tiers_and_tools_agree_on_random_code(tools, full):
    """A run leaves out dead flags and reads uniforms ahead, which a profile does not."""
    registers = "r0 r1 r2 r3 ra0 ra1 ra2 rb0 rb1".split()
    for seed in range(40 if full else 2):
        rng = random.Random(seed)
        body = " | ".join(random_instruction(rng) + (" | xor vpm, r0, r2" if i % 5 == 0 else "")
                          for i in range(120))
        program = (f"{load(9)} | {READ.format(9)} | "
                   f"{' | '.join(f'mov {r}, vpm' for r in registers)} | "
                   f"mov unif_addr, ra31 | {WRITE} | nop | {body} | {store(24)}")
        data = np.concatenate([operands(np.random.default_rng([seed, i]), i % 2)
                               for i in range(12)])
        first = compute(tools, program, data, "--engine=interpreter")
        assert (compute(tools, program, data, "--engine=native") == first).all(), seed
        assert (compute(tools, program, data, "--trace=core=5") == first).all(), seed
        assert len(set(first.flat)) > 20
