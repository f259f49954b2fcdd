"""heddle as, and heddle dis of QPU code."""
import random
import struct
from pathlib import Path

import pytest

from tools import TESTS, write

NOP = "0x3c003186bb800000\n"


@pytest.mark.parametrize("machine", ["videocore6", "videocore7"])
def test_random_words_survive_dis_and_as(tools, full, machine):
    rng = random.Random(1)
    words = [rng.getrandbits(64) for _ in range(300000 if full else 12000)]
    words += [word >> 8 | 2 << 56 for word in words[:1000]]
    write("a.hex", "".join(f"{word:#018x}\n" for word in words))
    listing = tools.heddle("dis", "--machine", machine, "a.hex").stdout
    lines = listing.splitlines()
    assert sum(not line.startswith(".quad") for line in lines) > len(words) / 5
    tools.heddle("as", "--machine", machine, write("a.s", listing), "-o", "a.bin")
    assert Path("a.bin").read_bytes() == struct.pack(f"<{len(words)}Q", *words)


def test_words_that_are_put_together_by_hand(tools):
    def alu(mul, signal, cond, magic, to_mul, to_add, add, selectors, a, b):
        return (mul << 58 | signal << 53 | cond << 46 | magic << 44 | to_mul << 38 | to_add << 32 |
                add << 24 | selectors << 12 | a << 6 | b)
    cases = {
        "nop": int(NOP, 16),
        "add.pushz rf1, rf2, -1; umul24 r3, r0, r1": alu(3, 15, 1, 2, 3, 1, 56, 0o1076, 2, 31),
        "fsub.ifb rf9.h, r0.abs, r1.l; mov tmua, rf7": alu(15, 0, 0x24, 2, 12, 9, 98, 0o7610, 7, 0),
        "eidx rf4; fmul r1, r2, r3; ldtmu.rf5": alu(21, 4, 5, 2, 1, 4, 187, 0o3202, 0, 0),
        "nop; mov r5rep, r0; rot -2": alu(15, 23, 0, 3, 55, 6, 187, 0o7000, 0, 30),
        "b.anyna 16; link": 2 << 56 | 2 << 35 | 5 << 32 | 1 << 23 | 1 << 12,
    }
    words = tools.heddle("as", write("a.s", "\n".join(cases))).stdout
    assert [int(word, 16) for word in words.split()] == list(cases.values())


def test_the_layout_of_a_listing(tools):
    tools.heddle("as", write("a.s", "top: fadd r0, r1, 0.5 // one\n# two\nnop; ldunif; thrsw\n"
                                    "b.anya top\nnop {raddr_a=3}\n.quad 5"), "-o", "a.hex")
    assert tools.heddle("dis", "a.hex").stdout.splitlines() == [
        f"{'fadd r0, r1, 0x3f000000':30}; nop", f"{'nop':30}{'; nop':30}; thrsw; ldunif",
        "b.anya  -48", f"{'nop':30}; nop {{raddr_a=3}}", ".quad 0x0000000000000005"]


def test_raw_code_is_recognised(tools):
    code = tools.build / "examples/qpu_sgemm.bin"
    again = tools.heddle("as", write("a.s", tools.heddle("dis", code).stdout)).stdout
    assert again == tools.heddle("as", TESTS.parent / "examples/qpu_sgemm.s").stdout


def test_files_from_windows_and_lists_from_c(tools):
    Path("a.s").write_bytes(b"\xef\xbb\xbfa:\r\n\tnop # one\r\n\r\nnop")
    assert tools.heddle("as", "a.s").stdout == 2 * NOP
    for text in (f"\ufeff{NOP}{NOP}".replace("\n", "\r\n"), f"{NOP[:-1]}ull, {NOP.upper()}"):
        assert tools.heddle("dis", write("a.txt", text)).stdout.split() == 2 * ["nop", ";", "nop"]


@pytest.mark.parametrize("line, words", [
    ("^fad r0, r1, r2", "did you mean 'fadd'"),
    ("add r0, ^rf64, r1", "expected a register"),
    ("add r0, r1 ^r2", "expected ','"),
    ("add r0, r1, ^16", "no small immediate"),
    ("fadd r0, r1, ^0.3", "no small immediate"),
    ("add.^ifc r0, r1, r2", "condition"),
    ("fadd r0, r1.^x, r2", "unknown modifier"),
    ("^add r0, r1.abs, r2", "modifiers"),
    ("^add r0, rf1, rf2; add r1, rf3, r0", "two rf registers"),
    ("^add r0, r1, 1; thrsw", "small immediate"),
    ("^add.pushz r0, r1, r2; ldtmu.r3", "no room"),
    ("^ldvpmv_in r0, r1", "rf register"),
    ("fmul r0, r0, r0; ^fadd r1, r1, r1", "no unit is left"),
    ("nop; ldtmu.r0; ^ldtmu.r1", "twice"),
    ("b ^nowhere", "no label"),
    ("^b 4", "multiple of 8"),
    ("^first: nop", "there already"),
    ("nop {sig=^1}", "would change"),
    ("nop ^nop", "end of the line"),
])
def test_an_error_has_its_line_and_a_caret(tools, line, words):
    column, text = line.index("^"), line.replace("^", "")
    result = tools.heddle("as", write("a.s", f"first: nop\r\n{text}\r\nnop"), "-o", "a", status=2)
    message, quoted, caret = result.stderr.splitlines()
    assert message.startswith(f"a.s:2:{column + 1}: error: ") and words in message
    assert caret.index("^") - quoted.index(text) == column and not Path("a").exists()


@pytest.mark.parametrize("content, words", [(b"", "empty"), (bytes(12), "cut short"),
                                            (b"0x1\n0xg\n", "a:2: expected a number")])
def test_bad_files_of_code(tools, content, words):
    Path("a").write_bytes(content)
    assert words in tools.heddle("dis", "--machine", "videocore6", "a", status=2).stderr


@pytest.mark.parametrize("name", ["q.HEX", "q.Txt"])
def test_an_ending_may_be_in_either_case(tools, name):
    listed = tools.heddle("as", write("a.s", "eidx r0\n")).stdout
    tools.heddle("as", "a.s", "-o", name)
    assert Path(name).read_text() == listed
    assert tools.heddle("dis", name).stdout.startswith("eidx r0")
