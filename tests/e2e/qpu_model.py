"""What the QPU's ALU instructions mean, in numpy, over rows of 32-bit words."""
import numpy as np

from qpu import LANES

U32, I32, F32, F16 = np.uint32, np.int32, np.float32, np.float16


def bits(reals):
    return np.where(np.isnan(reals), U32(0x7fc00000), reals.astype(F32).view(U32))


def half_bits(reals):
    return np.where(np.isnan(reals), 0x7e00, reals.astype(F16).view(np.uint16)).astype(U32)


def half(words, is_high):
    return (words >> U32(16 * is_high)).astype(np.uint16).view(F16).astype(F32)


def unpack(words, modifier):
    if modifier in ("l", "h"):
        return half(words, modifier == "h")
    return np.abs(words.view(F32)) if modifier == "abs" else words.view(F32)


def pack(old, value, modifier):
    if not modifier:
        return value
    shift = U32(16 * (modifier == "h"))
    return old & ~(U32(0xffff) << shift) | half_bits(value.view(F32)) << shift


def saturate(reals, kind):
    wide = np.nan_to_num(np.trunc(reals.astype(np.float64)))
    return np.clip(wide, np.iinfo(kind).min, np.iinfo(kind).max).astype(kind).view(U32)


def fmin(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b),
                    np.where((a < b) | np.isnan(b), a, b))


def fmax(a, b):
    return -fmin(-a, -b)


def on_pairs(function):
    return lambda a, b: function(a.view(np.uint16), b.view(np.uint16)).view(U32)


def low_24(words):
    return (words << U32(8)).view(I32) >> 8


INTEGER = {
    "add": np.add, "sub": np.subtract, "and": np.bitwise_and, "or": np.bitwise_or,
    "xor": np.bitwise_xor, "umin": np.minimum, "umax": np.maximum,
    "min": lambda a, b: np.minimum(a.view(I32), b.view(I32)).view(U32),
    "max": lambda a, b: np.maximum(a.view(I32), b.view(I32)).view(U32),
    "shl": lambda a, b: a << b % 32, "shr": lambda a, b: a >> b % 32,
    "asr": lambda a, b: (a.view(I32) >> (b % 32).view(I32)).view(U32),
    "ror": lambda a, b: a >> b % 32 | a << -b % 32,
    "vadd": on_pairs(np.add), "vsub": on_pairs(np.subtract),
    "not": lambda a: ~a, "neg": lambda a: -a, "flpop": lambda a: a >> 2, "mov": lambda a: a,
    "clz": lambda a: np.array([32 - int(word).bit_length() for word in a], U32),
    "umul24": lambda a, b: (a & 0xffffff) * (b & 0xffffff),
    "smul24": lambda a, b: (low_24(a) * low_24(b)).view(U32),
}
REAL = {
    "fadd": np.add, "faddnf": np.add, "fsub": np.subtract, "fcmp": np.subtract, "fmin": fmin,
    "fmax": fmax, "fmul": np.multiply, "fround": np.rint, "ftrunc": np.trunc, "ffloor": np.floor,
    "fceil": np.ceil, "fmov": None,
    "fdx": lambda a: a[LANES | 1] - a[LANES & 14], "fdy": lambda a: a[LANES | 2] - a[LANES & 13],
}
FROM_REAL = {
    "ftoin": lambda a: saturate(np.rint(a), I32), "ftoiz": lambda a: saturate(a, I32),
    "ftouz": lambda a: saturate(a, U32), "vfpack": lambda a, b: half_bits(a) | half_bits(b) << 16,
}
TO_REAL = {"itof": lambda a: a.view(I32).astype(F32), "utof": lambda a: a.astype(F32)}
HALVES = {"vfmin": fmin, "vfmax": fmax, "vfmul": np.multiply}
UNARY = {"not", "neg", "flpop", "mov", "clz", "fround", "ftrunc", "ffloor", "fceil", "fmov", "fdx",
         "fdy", "ftoin", "ftoiz", "ftouz", "itof", "utof"}
ONLY_MUL = ["mov", "umul24", "smul24", "fmul", "fmov", "vfmul"]
ADD_OPS = [op for op in INTEGER | REAL | FROM_REAL | TO_REAL | HALVES if op not in ONLY_MUL]
MUL_OPS = ONLY_MUL + ["add", "sub"]


def modifiers(op):
    """Those that the result may have, and then each operand."""
    count = 1 if op in UNARY else 2
    result = ["", "l", "h"] if op in REAL | TO_REAL else [""]
    if op in HALVES:
        return [result, ["", "ff", "ll", "hh", "swp"], [""]]
    takes_abs = op in REAL and (count == 2 or op == "fmov")
    return [result] + count * [["", "l", "h"] + ["abs"] * takes_abs if op in REAL | FROM_REAL
                               else [""]]


def on_halves(function, a, modifier, b):
    if modifier == "ff":
        a, modifier = half_bits(a.view(F32)), "ll"
    low, high = {"": (0, 1), "ll": (0, 0), "hh": (1, 1), "swp": (1, 0)}[modifier]
    return FROM_REAL["vfpack"](function(half(a, low), half(b, 0)),
                               function(half(a, high), half(b, 1)))


def compute(op, operands):
    """Each operand is a row and its modifier."""
    rows, reals = [row for row, _ in operands], [unpack(*operand) for operand in operands]
    if op in INTEGER:
        return INTEGER[op](*rows)
    if op in HALVES:
        return on_halves(HALVES[op], *operands[0], rows[1])
    if op == "fmov":
        return bits(reals[0]) if operands[0][1] in ("l", "h") else reals[0].view(U32)
    if op in FROM_REAL:
        return FROM_REAL[op](*reals)
    return bits(REAL[op](*reals) if op in REAL else TO_REAL[op](*rows))


def flag(letter, op, operands, value):
    """Z, N or C."""
    rows = [row for row, _ in operands]
    if op in REAL | TO_REAL:
        a, b = [unpack(*pair) for pair in operands] if op == "fcmp" else (value.view(F32), 0)
        return {"z": a == b, "n": a < b, "c": a <= b}[letter]
    if letter != "c":
        return value == 0 if letter == "z" else value.view(I32) < 0
    if op in ("min", "max"):
        return rows[0].view(I32) > rows[1].view(I32)
    if op in ("umin", "umax", "sub"):
        return rows[0] < rows[1] if op == "sub" else rows[0] > rows[1]
    return rows[0].astype(np.uint64) + rows[1] >= 1 << 32 if op == "add" else LANES > 16


def rotate(row, count, in_quads):
    return np.roll(row.reshape(4, 4), count, 1).ravel() if in_quads else np.roll(row, count)


def write_flags(a, b, how, test):
    """A and B after `how`: push, and, andn, nor or norn."""
    test = ~test if how.endswith("n") else test
    return (test, a) if how == "push" else (a & test if how.startswith("and") else ~(a | test), b)
