"""heddle as and heddle dis for VideoCore IV."""
import os
import random
import re
import struct
from pathlib import Path

import pytest

from tools import run, write
from vc4_sources import INSTRUCTIONS, NOP, PROGRAMS, UNLIKE_VC4ASM

DIS = "dis", "--machine", "videocore4"


def words_in(path):
    return [word for word, in struct.iter_unpack("<Q", Path(path).read_bytes())]


def save(words):
    Path("words.bin").write_bytes(struct.pack(f"<{len(words)}Q", *words))
    return "words.bin"


def assemble(tools, text):
    tools.heddle("as", write("a.qasm", text), "-o", "a.bin")
    return words_in("a.bin")


def error_of(tools, text):
    return tools.heddle("as", write("a.qasm", text), status=2, timeout=20).stderr


def test_instructions(tools):
    assert dict(zip(INSTRUCTIONS, assemble(tools, "\n".join(INSTRUCTIONS)))) == INSTRUCTIONS


def test_programs(tools):
    for text, words in (PROGRAMS | UNLIKE_VC4ASM).items():
        assert assemble(tools, text) == [word % 2**64 for word in words], text


def test_random_words_survive_dis_and_as(tools, full):
    rng = random.Random(1)
    count, real = 100000 if full else 1500, list(INSTRUCTIONS.values())
    words = [rng.getrandbits(64) for _ in range(count)]
    words += [rng.choice(real) ^ 1 << rng.randrange(64) for _ in range(count)]
    listing = tools.heddle(*DIS, save(words)).stdout
    assert listing.count("\t.long") < 0.7 * len(words)
    assert assemble(tools, listing) == words


def test_the_layout_of_a_listing(tools):
    assemble(tools, ":a fadd.ifz r0, ra1.16a, 0.5; mov r1, r2\nbrr.anyc ra2, r:a\nmov r0, 3.5\n"
                    "mov r0, 64; mov r1, ra3\nread unif; thrend\n.long 0xf0c009e700000000\n"
                    f".long {NOP | 1 << 44}")
    assert tools.heddle(*DIS, "a.bin").stdout.splitlines() == [
        ":L0_8", "\tfadd.ifz r0, ra1.16af, 1./2;  mov r1, r2", "\tbrr.anyc ra2, r:L0_8",
        "\tldi r0, 3.5000000e+00", "\tmov r0, 64;  mov r1, ra3", "\tnop;  read unif;  thrend",
        ":LL0_ra2", "\t.long 0xf0c009e700000000", "\t.long 0x100019e7009e7000  # nop"]


def test_code_files(tools):
    listing = "\tnop\n\tnop;  thrend\n"
    pairs = tools.heddle("as", "--machine", "videocore4", write("a.s", listing)).stdout
    assert pairs == "0x009e7000, 0x100009e7,\n0x009e7000, 0x300009e7,\n"
    assemble(tools, listing)
    commented = "\ufeff// 0x5\r\n/* [0] */ " + pairs.replace("\n", " // nop, 0x1\r\n")
    for file in "a.bin", write("a.hex", pairs), write("b.hex", commented):
        assert tools.heddle("dis", file).stdout == listing
    whole = "".join(f"{word:#x}\n" for word in words_in("a.bin"))
    assert tools.heddle(*DIS, write("a.txt", whole)).stdout == listing
    for text, cause in (pairs + "0x1", "cut short"), (pairs + "0xg", "c.hex:3: expected a number"):
        assert cause in tools.heddle(*DIS, write("c.hex", text), status=2).stderr


def test_includes_and_files_from_windows(tools):
    Path("lib").mkdir()
    write("lib/inner.qinc", ".set seen, 7\n.lset hidden, 1\n.macro fail\n\tfad r0\n.endm")
    Path("lib/outer.qinc").write_bytes(b'\xef\xbb\xbf.include "inner.qinc"\r\n.long 1 # one\r\n')
    start = '\ufeff.include <vc4.qinc>\r\n.include "lib/outer.qinc"\r\n'
    assert assemble(tools, start + ".ifset hidden\r\n.else\r\n.long seen\r\n.endif") == [1, 7]
    lines = error_of(tools, start + "\r\n  fail").splitlines()
    assert lines[0] == ("lib/inner.qinc:4:2: error: 'fad' is no instruction and no macro "
                        "(did you mean 'fadd'?)")
    assert lines[-1] == "a.qasm:4:3: note: 'fail' is used here"


def test_errors(tools):
    os.mkfifo("pipe")
    for text, place, cause in [
        ("add r0, ra1, ra2", "1:1", "only one register of file A"),
        ("add r0, r1, r1; sub r1, r1, r2", "1:17", "need the add unit"),
        ("mov ra0, r1; mov ra1, r2", "1:14", "both write to file A"),
        ("nop\nadd r0, r1, 17", "2:1", "0x11 is no small immediate"),
        ("add r0, r1, 1; thrend", "1:16", "cannot go with a signal"),
        ("fmul.setf r0, r1, r1; add r1, r1, r2", "1:23", "sets the flags only"),
        ("mov r0, ra0.8a; mov r1, ra0", "1:17", "both units would get the unpacked value"),
        ("add r0, r1 << 1, r1", "1:1", "only the mul unit can rotate"),
        ("mov r5, r0", "1:5", "use r5quad or r5rep"),
        ("mov r0, t0s", "1:9", "cannot be read"),
        ("mov.ifq r0, r1", "1:4", "'.ifq' is no extension"),
        ("mov r0, 1 << 32", "1:9", "does not fit in 32 bits"),
        (".set width, 1\nmov r0, widht", "2:9", "did you mean 'width'"),
        ("mov r0, h32(64)", "1:9", "h32: this does not hold"),
        ("brr -, r:a\nbrr -, r:b\n:a", "2:8", "no label 'b'"),
        ("brr -, r:a\nmov r0, 1 / 0\n:a", "2:11", "divides by zero"),
        (":a\n:a", "2:2", "defined twice"),
        (".const a, 1\n.set a, 2", "2:6", "is a .const"),
        (".macro m, a\n.endm\nm 1, 2", "3:1", "takes 1 argument, not 2"),
        ("nop\n.rep i, 2\nnop", "2:1", "has no .endr"),
        (".endif", "1:1", "has no .if"),
        ("nop\n.back 2\n.endb", "2:7", "from 0 to 1"),
        (".byte 256", "1:7", "does not fit in 8 bits"),
        ('.include "missing"', "1:1", "cannot read missing"),
        ('.include "pipe"', "1:1", "no plain file"),
        ('.include "a.qasm"', "1:1", "nested too deeply"),
        (".macro m\nm\n.endm\nm", "2:1", "nested too deeply"),
        (".long " + "(" * 9999, r"1:\d+", "nested too deeply"),
        (".rep i, 1 << 40\n.endr", "1:9", "must be from 0 to"),
        (".rep i, 99999\n.rep j, 99999\nnop\n.endr\n.endr", r"[23]:\d+", "too many lines"),
    ]:
        first = error_of(tools, text).splitlines()[0]
        assert re.match(f"a.qasm:{place}: error: .*{re.escape(cause)}", first), text
    assert "do not settle" in error_of(tools, ":a\n.if :b == :a\nnop\n.endif\n:b")


class Vc4asm:
    """A checkout, with its two programs built somewhere in it."""

    def __init__(self):
        self.checkout = Path(os.environ["VC4ASM"])
        self.assembler, self.lister = (
            next(path for path in self.checkout.rglob(name) if path.is_file())
            for name in ("vc4asm", "vc4dis"))

    def assemble(self, path):
        run(self.assembler, "-o", "theirs.bin", self.checkout / "share/vc4inc/vc4.qinc", path)
        return words_in("theirs.bin")


with_vc4asm = pytest.mark.skipif("VC4ASM" not in os.environ, reason="VC4ASM names no checkout")


@with_vc4asm
def test_vc4asm_agrees_with_the_cases_here(tools):
    theirs = Vc4asm()
    for text in "\n".join(INSTRUCTIONS), *PROGRAMS:
        assert theirs.assemble(write("b.qasm", text + "\n")) == assemble(tools, text), text


@with_vc4asm
def test_the_samples_of_vc4asm(tools):
    """Its parser.* files are full of errors. Its versions since the one that nests loops cannot
    assemble the FFTs among its samples."""
    theirs = Vc4asm()
    sources = [path for pattern in ("test/*.qasm", "sample/simple/*.qasm")
               for path in theirs.checkout.glob(pattern) if not path.name.startswith("parser.")]
    assert len(sources) > 15
    lines = different = 0
    for source in sources:
        assert assemble(tools, f'.include "{source}"') == theirs.assemble(source), source
        listing = tools.heddle(*DIS, "a.bin").stdout.splitlines()
        pairs = list(zip(listing, run(theirs.lister, "a.bin").stdout.splitlines(), strict=True))
        lines += len(pairs)
        different += sum(ours.partition("  #")[0] != line for ours, line in pairs)
    assert different < lines / 1000
