"""Sources in vc4asm's language, with what they must give. The words are put together from the
fields of Broadcom's reference guide."""
import struct

A, B, NONE = 6, 7, 39
R0, R1, R2, R3, UNIF, VPM, SETUP, TMU0 = 32, 33, 34, 35, 32, 48, 49, 56
FADD, FMIN, FTOI, ADD, SUB, SHL, OR, XOR, NOT = 1, 3, 7, 12, 13, 17, 21, 22, 23
FMUL, MUL24, V8MIN, V8ADDS = 1, 2, 4, 6


def writes(to_add, to_mul, cond_add=None, cond_mul=None, sf=0, ws=0, pm=0, pack=0):
    cond_add = to_add != NONE if cond_add is None else cond_add
    cond_mul = to_mul != NONE if cond_mul is None else cond_mul
    return (pm << 56 | pack << 52 | cond_add << 49 | cond_mul << 46 | sf << 45 | ws << 44 |
            to_add << 38 | to_mul << 32)


def alu(add=(0, NONE, 0, 0), mul=(0, NONE, 0, 0), a=NONE, b=NONE, small=None, sig=1, unpack=0,
        **rest):
    """A unit is its op, its destination and its two inputs."""
    sig, b = (sig, b) if small is None else (13, small)
    return (sig << 60 | unpack << 57 | writes(add[1], mul[1], **rest) | mul[0] << 29 |
            add[0] << 24 | a << 18 | b << 12 | add[2] << 9 | add[3] << 6 | mul[2] << 3 | mul[3])


def load(to_add, word, to_mul=NONE, mode=0, **rest):
    return 14 << 60 | mode << 57 | writes(to_add, to_mul, **rest) | word % 2**32


def branch(offset, cond=15, rel=1, through=None, to_add=NONE, to_mul=NONE):
    register = 0 if through is None else 1 << 50 | through << 45
    return (15 << 60 | cond << 52 | rel << 51 | register | to_add << 38 | to_mul << 32 |
            offset % 2**32)


def bits(real):
    return struct.unpack("<Q", struct.pack("<d", real))[0]


NOP, COPY, COPY_2 = alu(), alu((OR, R0, 1, 1)), alu((OR, R2, 3, 3))

INSTRUCTIONS = {
    "nop": 0x100009e7009e7000,
    "add.setf.ifz ra1, r2, rb3": alu((ADD, 1, 2, B), b=3, sf=1, cond_add=2),
    "fadd rb1, r0, 1./4; fmul ra2.nn, r1, ra7":
        alu((FADD, 1, 0, B), (FMUL, 2, 1, A), a=7, small=46, ws=1, cond_mul=5),
    "mov r0, r1; add r2, r1, r3; ldtmu0": alu((ADD, R2, 1, 3), (V8MIN, R0, 1, 1), sig=10),
    "nop; mov r0, r1": alu(mul=(V8MIN, R0, 1, 1)),
    "add r0, unif, ra1": alu((ADD, R0, B, A), a=1, b=UNIF),
    "add r0, r1, 16": alu((SUB, R0, 1, B), small=16),
    "shl r0, r1, 31": alu((SHL, R0, 1, B), small=31),
    "mov r0, r1 << 1": alu(mul=(V8MIN, R0, 1, 1), small=63),
    "mov r0 << 1, r1": alu(mul=(V8MIN, R0, 1, 1), small=49),
    "mov r0, r1 << r5": alu(mul=(V8MIN, R0, 1, 1), small=48),
    "add r1, r1, -5; mov r0, ra1 << 1": alu((ADD, R1, 1, B), (V8MIN, R0, A, A), a=1, small=59),
    "mov r0, 5": load(R0, 5),
    "mov rb0, ra1, 1.5": load(0, 0x3fc00000, 1, ws=1),
    "mov r0, 1000; mov r1, 1000": load(R0, 1000, R1),
    "mov r0, 64; fmul r2, r1, r1": alu((FTOI, R0, B, B), (FMUL, R2, 1, 1), small=38),
    "mov r1, ra3; mov r2, 81": alu((OR, R1, A, A), (MUL24, R2, B, B), a=3, small=9),
    "mov r0, 5; mov r1, 10": alu((OR, R0, B, B), (V8ADDS, R1, B, B), small=5),
    "mov ra0, 0xf3f3f3f3; mov rb0, 12":
        alu((NOT, 0, B, B), (V8MIN, 0, B, B), small=19, ws=1, pack=3),
    "mov r0, 0; mov r1, r2": alu((XOR, R0, B, B), (V8MIN, R1, 2, 2)),
    "mov ra1.16as, r4": alu((OR, 1, 4, 4), pack=9),
    "mov r0.8bsf, r1": alu(mul=(V8MIN, R0, 1, 1), pm=1, pack=5),
    "mov r0, ra2.16bf": alu((FMIN, R0, A, A), a=2, unpack=2),
    "add.unpack8af r0, r4, ra1": alu((ADD, R0, 4, A), a=1, pm=1, unpack=4),
    "mov -, vw_wait": alu((OR, NONE, B, B), b=50),
    "mov vpmvcd_wr_setup, r1; read unif": alu((OR, SETUP, 1, 1), a=UNIF, ws=1),
    "mov r0, [0,1,2,3,0,0,0,0,0,0,0,0,0,0,0,2]": load(R0, 0x800c000a, mode=3),
    "mov r0, [-1,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0]": load(R0, 0x10003, mode=1),
    "sacq -, 7": load(NONE, 23, mode=4),
    "mov -, srel(2) + 1": load(NONE, 3, mode=4),
    "bra.anynz ra1, rb2, ra4, 8": branch(8, 3, 0, 4, 1, 2),
    "mov vpm, vpm_setup(16, 1, h32(5))": load(VPM, 0x1a05),
    "mov r0, vpm_setup(2, -1, v8l(16, 5, 2))": load(R0, 0x23f456),
    "mov r0, vdw_setup_0(128, 3, dma_h16p(3, 5, 1))": load(R0, 0x800341ab),
    "mov r0, vdr_setup_0(3, 16, 2, vdr_v32(1, 16, 3))": load(R0, 0x83021903),
}

PROGRAMS = {
    ":top\nbrr.allz -, r:end\nnop\nbrr ra0, :top + 8\nend: nop":
        [branch(-8, 0), NOP, branch(-40, to_add=0), NOP],
    ":1 nop\n:1 brr -, r:1\nbrr -, r:1f\n:1 mov r0, :2f - :1\n:2":
        [NOP, branch(-32), branch(-24), load(R0, 8)],
    "mov r0, r1;\n# a comment\n;mov r2, r3": [alu((OR, R0, 1, 1), (V8MIN, R2, 3, 3))],
    "mov r0, r1\n;mov r2, r3": [COPY, COPY_2],
    "mov r0, r1;\n;mov r2, 1000": [COPY, load(R2, 1000)],
    "mov t0s, r1;\n;ldtmu0": [alu((OR, TMU0, 1, 1)), alu(sig=10)],
    ".macro cp, to, from\n.lset x, from + 1\nmov to, x\n.endm\n.set x, r3\ncp r0, r0\nmov r2, x":
        [COPY, COPY_2],
    ".rep i, 2\n.foreach r, r0, r2\nmov r, i * 100 + 20\n.endfor\n.endr":
        [load(R0, 20), load(R2, 20), load(R0, 120), load(R2, 120)],
    ".func f(n)\n.if n < 2\n1\n.else\nn * f(n - 1)\n.endif\n.endf\n.set g(x) f(x) + 1\n.long g(5)":
        [121],
    ".if 0\n.if 1\nwrong\n.endif\n.elseif 2\n.long 1\n.else\nwrong\n.endif": [1],
    ".set a, 1\n.local\n.lset a, 2\n.long a\n.endloc\n.long a\n.unset a\n.ifset a\nwrong\n.endif":
        [2, 1],
    ":a mov r0, r1\nmov r2, r3\n.back 1\nbrr -, r:a\n.endb\n.clone :a, 1":
        [COPY, branch(-40), COPY_2, COPY],
    ".byte 1, -1\n.short 2\n.int 3\n.int 4\n.align 16\n.bit 1, 0, 1\n.align 8":
        [0x30002ff01, 4, 5],
    ".long 2 + 3 * 4 ** 2, -7 / 2, 1 << 4 | 1, -8 >>> 60, 1 >>< 1, 1 <=> 2, 1.0 === 1, r1 == r1":
        [50, -3, 17, 15, 1 << 31, -1, 0, 1],
    ".long floor 2.5, ilog2(40), reverseBits8(3), countBits(-1), isRegfileB(ra1)\n.double 1.5 << 2":
        [2, 5, 0xc0, 64, 0, bits(6.0)],
}

# As vc4asm's manual has them, or as the chip needs them. vc4asm 0.3 gives something else.
UNLIKE_VC4ASM = {
    "mov r0, r1;\n:\n;mov r2, r3": [COPY, COPY_2],
    ".rep i, 2\nbrr -, r:.out\nnop\n:.out\n.endr": [branch(-16), NOP, branch(-16), NOP],
    ".clone :a, 1\n:a mov r0, r1": [COPY, COPY],
    ":a nop\nbrr -, r:a\n.back 1\nnop\n.endb": [NOP, NOP, branch(-48)],
    ".long 0b101, min(1, 2)\n.half 1.0, -2, 0, 0": [5, 1, 0xc0003c00],
    "mov r0, r1 >> r5": [alu(mul=(V8MIN, R0, 1, 1), small=48)],
    "mov.ifz rb0, 81": [load(0, 81, ws=1, cond_add=2)],
    "mov r0, r1, r2": [alu((OR, R0, 2, 2), (V8MIN, R1, 2, 2))],
    # The first pass has to guess the distance, and finds no small immediate for its guess.
    "add r0, r0, :b - :a - 20\n:a nop\nnop\n:b": [alu((ADD, R0, 0, B), small=28), NOP, NOP],
}
