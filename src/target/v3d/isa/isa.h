/* The instructions of the QPUs of VideoCore VI and VII (V3D 4.2 and 7.1). These tables drive
 * decoding, encoding, the assembler, the disassembler and translation.
 *
 * An instruction is taken apart into a struct qpu_inst that names registers and modifiers, not
 * fields. So all that follows the decoder serves both encodings. */
#pragma once

#include "base/bytes.h"
#include "lir/lir.h"
#include "target/v3d/isa/version.h"

enum { QPU_LANES = 16, V3D_SLOTS = 4, QPU_INST_SIZE = 8, BRANCH_SLOTS = 3, SWITCH_SLOTS = 2 };

/* How an op's modifiers go into its opcode and into b, the field of its second operand. An op with
 * fewer operands has their fields fixed. P is the output's packing, and U, V and I are an input's
 * unpacking as a float, as a pair of halves and as an integer. */
enum qpu_form {
    FORM_LACKING, /* the encoding has no such op */
    FORM_PLAIN,
    FORM_FLOAT,     /* opcode + 16 P + 4 Ua + Ub */
    FORM_COMPARE,   /* the same without P */
    FORM_PACK,      /* the same without P and abs */
    FORM_HALVES,    /* opcode + Va */
    FORM_ROUND,     /* opcode + 4 Ua, without abs; b + P */
    FORM_TO_INT,    /* the same without P */
    FORM_ROUND_B,   /* b + 4 Ua + P, without abs */
    FORM_TO_INT_B,  /* the same without P */
    FORM_FROM_INT,  /* b + P */
    FORM_FMOV,      /* opcode + P / 2; b = 4 (P % 2) + Ua */
    FORM_FMOV_B,    /* b + 4 Ua + P, and Ua may clamp */
    FORM_MOV_B,     /* b + 4 Ia */
    FORM_VPM_STORE, /* plain, with `a` for its write address */
};

enum qpu_unit { QPU_ADD, QPU_MUL };

/* What its result is to the flags; or that it cannot run. */
enum qpu_result { IS_INT, IS_FLOAT, IS_GRAPHICS };

/* Id, name, unit, operands, result, the lane-IR op if one does it all, and for each encoding the
 * form, opcode, b and a. The first row that fits counts. Pairs that share an opcode are told apart
 * in decode.c. nop42 is the nop of V3D 4.2, which V3DLib's tests also run on a Pi 5. */
/* clang-format off */
#define QPU_OPS(X) \
    X(nop,       "nop",       ADD, 0, INT,   none,    (PLAIN, 187),       (PLAIN, 187)) \
    X(fadd,      "fadd",      ADD, 2, FLOAT, add_f32, (FLOAT, 0),         (FLOAT, 0)) \
    X(faddnf,    "faddnf",    ADD, 2, FLOAT, add_f32, (FLOAT, 0),         (FLOAT, 0)) \
    X(fsub,      "fsub",      ADD, 2, FLOAT, sub_f32, (FLOAT, 64),        (FLOAT, 64)) \
    X(fmin,      "fmin",      ADD, 2, FLOAT, min_f32, (FLOAT, 128),       (FLOAT, 128)) \
    X(fmax,      "fmax",      ADD, 2, FLOAT, max_f32, (FLOAT, 128),       (FLOAT, 128)) \
    X(fcmp,      "fcmp",      ADD, 2, FLOAT, sub_f32, (FLOAT, 192),       (COMPARE, 192)) \
    X(vfpack,    "vfpack",    ADD, 2, INT,   none,    (PACK, 48),         (PACK, 48)) \
    X(add,       "add",       ADD, 2, INT,   add_i32, (PLAIN, 56),        (PLAIN, 56)) \
    X(sub,       "sub",       ADD, 2, INT,   sub_i32, (PLAIN, 60),        (PLAIN, 60)) \
    X(min,       "min",       ADD, 2, INT,   min_i32, (PLAIN, 120),       (PLAIN, 120)) \
    X(max,       "max",       ADD, 2, INT,   max_i32, (PLAIN, 121),       (PLAIN, 121)) \
    X(umin,      "umin",      ADD, 2, INT,   umin_i32, (PLAIN, 122),      (PLAIN, 122)) \
    X(umax,      "umax",      ADD, 2, INT,   umax_i32, (PLAIN, 123),      (PLAIN, 123)) \
    X(shl,       "shl",       ADD, 2, INT,   shl_i32, (PLAIN, 124),       (PLAIN, 124)) \
    X(shr,       "shr",       ADD, 2, INT,   ushr_i32, (PLAIN, 125),      (PLAIN, 125)) \
    X(asr,       "asr",       ADD, 2, INT,   shr_i32, (PLAIN, 126),       (PLAIN, 126)) \
    X(ror,       "ror",       ADD, 2, INT,   none,    (PLAIN, 127),       (PLAIN, 127)) \
    X(vfmin,     "vfmin",     ADD, 2, INT,   min_f32, (HALVES, 176),      (HALVES, 176)) \
    X(vfmax,     "vfmax",     ADD, 2, INT,   max_f32, (HALVES, 240),      (HALVES, 240)) \
    X(and,       "and",       ADD, 2, INT,   and_i32, (PLAIN, 181),       (PLAIN, 181)) \
    X(or,        "or",        ADD, 2, INT,   or_i32,  (PLAIN, 182),       (PLAIN, 182)) \
    X(xor,       "xor",       ADD, 2, INT,   xor_i32, (PLAIN, 183),       (PLAIN, 183)) \
    X(vadd,      "vadd",      ADD, 2, INT,   none,    (PLAIN, 184),       (PLAIN, 184)) \
    X(vsub,      "vsub",      ADD, 2, INT,   none,    (PLAIN, 185),       (PLAIN, 185)) \
    X(not,       "not",       ADD, 1, INT,   none,    (PLAIN, 186),       (PLAIN, 186)) \
    X(neg,       "neg",       ADD, 1, INT,   none,    (PLAIN, 186, 1),    (PLAIN, 186, 1)) \
    X(flapush,   "flapush",   ADD, 1, INT,   none,    (PLAIN, 186, 2),    (PLAIN, 186, 2)) \
    X(flbpush,   "flbpush",   ADD, 1, INT,   none,    (PLAIN, 186, 3),    (PLAIN, 186, 3)) \
    X(flpop,     "flpop",     ADD, 1, INT,   none,    (PLAIN, 186, 4),    (PLAIN, 186, 4)) \
    X(recip,     "recip",     ADD, 1, FLOAT, none,    (PLAIN, 186, 5),    (PLAIN, 188, 32)) \
    X(setmsf,    "setmsf",    ADD, 1, INT,   none,    (PLAIN, 186, 6),    (PLAIN, 186, 6)) \
    X(setrevf,   "setrevf",   ADD, 1, GRAPHICS, none, (PLAIN, 186, 7),    (PLAIN, 186, 7)) \
    X(tidx,      "tidx",      ADD, 0, INT,   none,    (PLAIN, 187, 0, 1), (PLAIN, 187, 1)) \
    X(eidx,      "eidx",      ADD, 0, INT,   none,    (PLAIN, 187, 0, 2), (PLAIN, 187, 2)) \
    X(lr,        "lr",        ADD, 0, INT,   none,    (PLAIN, 187, 0, 3), (PLAIN, 187, 3)) \
    X(vfla,      "vfla",      ADD, 0, INT,   none,    (PLAIN, 187, 0, 4), (PLAIN, 187, 4)) \
    X(vflna,     "vflna",     ADD, 0, INT,   none,    (PLAIN, 187, 0, 5), (PLAIN, 187, 5)) \
    X(vflb,      "vflb",      ADD, 0, INT,   none,    (PLAIN, 187, 0, 6), (PLAIN, 187, 6)) \
    X(vflnb,     "vflnb",     ADD, 0, INT,   none,    (PLAIN, 187, 0, 7), (PLAIN, 187, 7)) \
    X(fxcd,      "fxcd",      ADD, 0, GRAPHICS, none, (PLAIN, 187, 1),    (PLAIN, 187, 32)) \
    X(xcd,       "xcd",       ADD, 0, GRAPHICS, none, (PLAIN, 187, 1, 3), (PLAIN, 187, 8)) \
    X(fycd,      "fycd",      ADD, 0, GRAPHICS, none, (PLAIN, 187, 1, 4), (PLAIN, 187, 36)) \
    X(ycd,       "ycd",       ADD, 0, GRAPHICS, none, (PLAIN, 187, 1, 7), (PLAIN, 187, 9)) \
    X(msf,       "msf",       ADD, 0, INT,   none,    (PLAIN, 187, 2),    (PLAIN, 187, 10)) \
    X(revf,      "revf",      ADD, 0, GRAPHICS, none, (PLAIN, 187, 2, 1), (PLAIN, 187, 11)) \
    X(iid,       "iid",       ADD, 0, GRAPHICS, none, (PLAIN, 187, 2, 2), (PLAIN, 187, 12)) \
    X(sampid,    "sampid",    ADD, 0, GRAPHICS, none, (PLAIN, 187, 2, 3), (PLAIN, 187, 13)) \
    X(barrierid, "barrierid", ADD, 0, INT,   none,    (PLAIN, 187, 2, 4), (PLAIN, 187, 14)) \
    X(tmuwt,     "tmuwt",     ADD, 0, INT,   none,    (PLAIN, 187, 2, 5), (PLAIN, 187, 15)) \
    X(vpmwt,     "vpmwt",     ADD, 0, GRAPHICS, none, (PLAIN, 187, 2, 6), (PLAIN, 187, 16)) \
    X(flafirst,  "flafirst",  ADD, 0, INT,   none,    (PLAIN, 187, 2, 7), (PLAIN, 187, 17)) \
    X(flnafirst, "flnafirst", ADD, 0, INT,   none,    (PLAIN, 187, 3),    (PLAIN, 187, 18)) \
    X(vpmsetup,  "vpmsetup",  ADD, 1, GRAPHICS, none, (PLAIN, 187, 3),    LACKING) \
    X(ldvpmv_in, "ldvpmv_in", ADD, 1, GRAPHICS, none, (PLAIN, 188),       (PLAIN, 188)) \
    X(ldvpmv_out, "ldvpmv_out", ADD, 1, GRAPHICS, none, (PLAIN, 188),     (PLAIN, 188)) \
    X(ldvpmd_in, "ldvpmd_in", ADD, 1, GRAPHICS, none, (PLAIN, 188, 1),    (PLAIN, 188, 1)) \
    X(ldvpmd_out, "ldvpmd_out", ADD, 1, GRAPHICS, none, (PLAIN, 188, 1),  (PLAIN, 188, 1)) \
    X(ldvpmg_in, "ldvpmg_in", ADD, 2, GRAPHICS, none, (PLAIN, 189),       (PLAIN, 189)) \
    X(ldvpmg_out, "ldvpmg_out", ADD, 2, GRAPHICS, none, (PLAIN, 189),     (PLAIN, 189)) \
    X(ldvpmp,    "ldvpmp",    ADD, 1, GRAPHICS, none, (PLAIN, 188, 2),    (PLAIN, 188, 2)) \
    X(rsqrt,     "rsqrt",     ADD, 1, FLOAT, none,    (PLAIN, 188, 3),    (PLAIN, 188, 33)) \
    X(exp,       "exp",       ADD, 1, FLOAT, none,    (PLAIN, 188, 4),    (PLAIN, 188, 34)) \
    X(log,       "log",       ADD, 1, FLOAT, none,    (PLAIN, 188, 5),    (PLAIN, 188, 35)) \
    X(sin,       "sin",       ADD, 1, FLOAT, none,    (PLAIN, 188, 6),    (PLAIN, 188, 36)) \
    X(rsqrt2,    "rsqrt2",    ADD, 1, FLOAT, none,    (PLAIN, 188, 7),    (PLAIN, 188, 37)) \
    X(fround,    "fround",    ADD, 1, FLOAT, rint_f32, (ROUND, 241),      (ROUND_B, 245)) \
    X(ftoin,     "ftoin",     ADD, 1, INT,   none,    (TO_INT, 241, 3),   (TO_INT_B, 245, 3)) \
    X(ftrunc,    "ftrunc",    ADD, 1, FLOAT, trunc_f32, (ROUND, 241, 4),  (ROUND_B, 245, 16)) \
    X(ftoiz,     "ftoiz",     ADD, 1, INT,   i32_from_f32, (TO_INT, 241, 7), (TO_INT_B, 245, 19)) \
    X(ffloor,    "ffloor",    ADD, 1, FLOAT, floor_f32, (ROUND, 242),     (ROUND_B, 245, 32)) \
    X(ftouz,     "ftouz",     ADD, 1, INT,   u32_from_f32, (TO_INT, 242, 3), (TO_INT_B, 245, 35)) \
    X(fceil,     "fceil",     ADD, 1, FLOAT, ceil_f32, (ROUND, 242, 4),   (ROUND_B, 245, 48)) \
    X(ftoc,      "ftoc",      ADD, 1, GRAPHICS, none, (TO_INT, 242, 7),   (TO_INT_B, 245, 51)) \
    X(fdx,       "fdx",       ADD, 1, FLOAT, none,    (ROUND, 243),       (ROUND_B, 246)) \
    X(fdy,       "fdy",       ADD, 1, FLOAT, none,    (ROUND, 243, 4),    (ROUND_B, 246, 16)) \
    X(stvpmv,    "stvpmv",    ADD, 2, GRAPHICS, none, (VPM_STORE, 248),   (VPM_STORE, 190)) \
    X(stvpmd, "stvpmd", ADD, 2, GRAPHICS, none, (VPM_STORE, 248, 0, 1), (VPM_STORE, 190, 0, 1)) \
    X(stvpmp, "stvpmp", ADD, 2, GRAPHICS, none, (VPM_STORE, 248, 0, 2), (VPM_STORE, 190, 0, 2)) \
    X(itof,      "itof",      ADD, 1, FLOAT, f32_from_i32, (FROM_INT, 252), (FROM_INT, 246, 32)) \
    X(clz,       "clz",       ADD, 1, INT,   clz_i32, (PLAIN, 252, 3),    (PLAIN, 186, 5)) \
    X(utof, "utof", ADD, 1, FLOAT, f32_from_u32, (FROM_INT, 252, 4), (FROM_INT, 246, 36)) \
    X(ballot,    "ballot",    ADD, 1, INT,   none,    LACKING,            (PLAIN, 188, 38)) \
    X(bcastf,    "bcastf",    ADD, 1, INT,   none,    LACKING,            (PLAIN, 188, 39)) \
    X(alleq,     "alleq",     ADD, 1, INT,   none,    LACKING,            (PLAIN, 188, 40)) \
    X(allfeq,    "allfeq",    ADD, 1, INT,   none,    LACKING,            (PLAIN, 188, 41)) \
    X(rotq,      "rotq",      ADD, 2, INT,   none,    LACKING,            (PLAIN, 252)) \
    X(rot,       "rot",       ADD, 2, INT,   none,    LACKING,            (PLAIN, 253)) \
    X(shuffle,   "shuffle",   ADD, 2, INT,   none,    LACKING,            (PLAIN, 254)) \
    X(vpack,     "vpack",     ADD, 2, INT,   none,    LACKING,            (PLAIN, 247)) \
    X(v8pack,    "v8pack",    ADD, 2, INT,   none,    LACKING,            (PLAIN, 248)) \
    X(v10pack,   "v10pack",   ADD, 2, INT,   none,    LACKING,            (PLAIN, 250)) \
    X(v11fpack,  "v11fpack",  ADD, 2, INT,   none,    LACKING,            (PLAIN, 251)) \
    X(add_fmov,  "fmov",      ADD, 1, FLOAT, none,    LACKING,            (FMOV_B, 249)) \
    X(add_mov,   "mov",       ADD, 1, INT,   none,    LACKING,            (MOV_B, 249, 3)) \
    X(mul_nop,   "nop",       MUL, 0, INT,   none,    (PLAIN, 15, 4),     (PLAIN, 14, 63)) \
    X(nop42,     "nop42",     MUL, 0, INT,   none,    LACKING,            (PLAIN, 15, 0, 32)) \
    X(mul_add,   "add",       MUL, 2, INT,   add_i32, (PLAIN, 1),         (PLAIN, 1)) \
    X(mul_sub,   "sub",       MUL, 2, INT,   sub_i32, (PLAIN, 2),         (PLAIN, 2)) \
    X(umul24,    "umul24",    MUL, 2, INT,   none,    (PLAIN, 3),         (PLAIN, 3)) \
    X(vfmul,     "vfmul",     MUL, 2, INT,   mul_f32, (HALVES, 4),        (HALVES, 4)) \
    X(smul24,    "smul24",    MUL, 2, INT,   none,    (PLAIN, 9),         (PLAIN, 9)) \
    X(multop,    "multop",    MUL, 2, INT,   none,    (PLAIN, 10),        (PLAIN, 10)) \
    X(fmov,      "fmov",      MUL, 1, FLOAT, none,    (FMOV, 14),         (FMOV_B, 14)) \
    X(mov,       "mov",       MUL, 1, INT,   none,    (PLAIN, 15, 7),     (MOV_B, 14, 3)) \
    X(fmul,      "fmul",      MUL, 2, FLOAT, mul_f32, (FLOAT, 16),        (FLOAT, 16)) \
    X(ftounorm16, "ftounorm16", MUL, 1, INT, none,    LACKING,            (PLAIN, 14, 32)) \
    X(ftosnorm16, "ftosnorm16", MUL, 1, INT, none,    LACKING,            (PLAIN, 14, 33)) \
    X(vftounorm8, "vftounorm8", MUL, 1, INT, none,    LACKING,            (PLAIN, 14, 34)) \
    X(vftosnorm8, "vftosnorm8", MUL, 1, INT, none,    LACKING,            (PLAIN, 14, 35)) \
    X(vftounorm10lo, "vftounorm10lo", MUL, 1, INT, none, LACKING,         (PLAIN, 14, 48)) \
    X(vftounorm10hi, "vftounorm10hi", MUL, 1, INT, none, LACKING,         (PLAIN, 14, 49)) \
    X(funpackunormlo, "funpackunormlo", MUL, 1, FLOAT, none, LACKING,     (PLAIN, 14, 36)) \
    X(funpackunormhi, "funpackunormhi", MUL, 1, FLOAT, none, LACKING,     (PLAIN, 14, 37)) \
    X(funpacksnormlo, "funpacksnormlo", MUL, 1, FLOAT, none, LACKING,     (PLAIN, 14, 38)) \
    X(funpacksnormhi, "funpacksnormhi", MUL, 1, FLOAT, none, LACKING,     (PLAIN, 14, 39))

/* Write addresses with the magic bit, and whether they are for graphics. */
#define QPU_PERIPHERALS(X) \
    X(tlb, 7, 1) X(tlbu, 8, 1) X(unifa, 9, 0) X(tmul, 10, 1) X(tmud, 11, 0) X(tmua, 12, 0) \
    X(tmuau, 13, 0) X(vpm, 14, 1) X(vpmu, 15, 1) X(sync, 16, 1) X(syncu, 17, 1) X(syncb, 18, 0) \
    X(recip, 19, 0) X(rsqrt, 20, 0) X(exp, 21, 0) X(log, 22, 0) X(sin, 23, 0) X(rsqrt2, 24, 0) \
    X(tmuc, 32, 0) X(tmus, 33, 0) X(tmut, 34, 0) X(tmur, 35, 0) X(tmui, 36, 0) X(tmub, 37, 0) \
    X(tmudref, 38, 0) X(tmuoff, 39, 0) X(tmuscm, 40, 0) X(tmusf, 41, 0) X(tmuslod, 42, 0) \
    X(tmuhs, 43, 1) X(tmuhscm, 44, 1) X(tmuhsf, 45, 1) X(tmuhslod, 46, 1) X(r5rep, 55, 0)

/* In the order in which they are written. */
#define QPU_SIGNALS(X) \
    X(thrsw) X(ldvary) X(ldtmu) X(ldtlb) X(ldtlbu) X(ldunif) X(ldunifrf) X(ldunifa) X(ldunifarf) \
    X(wrtmuc) X(ucb) X(rot)
/* clang-format on */

#define AS_ID(id, ...) QPU_##id,
enum qpu_op { QPU_OPS(AS_ID) QPU_OP_COUNT };
#undef AS_ID

struct op_encoding {
    uint8_t form, opcode, b, a;
};

struct qpu_row {
    const char *name;
    enum qpu_unit unit;
    unsigned sources;
    enum qpu_result result;
    enum lir_op meaning; /* or 0 */
    struct op_encoding in[ENCODING_COUNT];
};

extern const struct qpu_row qpu_rows[QPU_OP_COUNT];

/* A place is rf0 to rf63, a magic address, or a small immediate by its code. A write to r5 spreads
 * the first lane of each quad, and one to r5rep lane 0. Without accumulators, those two are called
 * quad and rep. */
#define AS_PLACE(name, address, is_graphics) AT_##name = AT_R0 + address,
enum {
    AT_R0 = 64,
    AT_R4 = AT_R0 + 4,
    AT_R5,
    AT_NOTHING,
    QPU_PERIPHERALS(AS_PLACE) AT_IMMEDIATE = 128,
    AT_END = AT_IMMEDIATE + 48
};
#undef AS_PLACE

#define AS_INDEX(name) SIGNAL_INDEX_##name,
enum { QPU_SIGNALS(AS_INDEX) SIGNAL_COUNT };
#undef AS_INDEX
#define AS_BIT(name) SIG_##name = 1 << SIGNAL_INDEX_##name,
enum {
    QPU_SIGNALS(AS_BIT) FIRST_IMMEDIATE_SIGNAL = 1 << SIGNAL_COUNT,
    /* In the word alone: the field of the add unit's a or b, or the mul unit's, is an immediate. */
    SIG_immediate_a = FIRST_IMMEDIATE_SIGNAL,
    SIG_immediate_b = FIRST_IMMEDIATE_SIGNAL << 1,
    SIG_immediate_c = FIRST_IMMEDIATE_SIGNAL << 2,
    SIG_immediate_d = FIRST_IMMEDIATE_SIGNAL << 3,
    SIGS_WITH_PLACE =
        SIG_ldvary | SIG_ldtmu | SIG_ldtlb | SIG_ldtlbu | SIG_ldunifrf | SIG_ldunifarf,
};
#undef AS_BIT

/* For outputs and inputs alike. */
enum qpu_modifier {
    AS_IS,
    LOW_HALF,
    HIGH_HALF,
    ABSOLUTE,
    /* Of pairs of halves. */
    FLOAT_TWICE,
    LOW_TWICE,
    HIGH_TWICE,
    SWAPPED,
    /* Clamped floats. */
    FROM_0_TO_1,
    FROM_MINUS_1_TO_1,
    FROM_0,
    /* Halves as integers. */
    LOW_UNSIGNED,
    HIGH_UNSIGNED,
    LOW_SIGNED,
    HIGH_SIGNED,
    MODIFIER_COUNT
};
enum qpu_condition { ALWAYS, IF_A, IF_B, IF_NOT_A, IF_NOT_B, CONDITION_COUNT };
/* 1 to 3 push Z, N and C. From 4 on come four updates for each: and, and not, nor not, nor. */
enum { FIRST_UPDATE = 4, FLAG_WRITES = 16 };

struct qpu_operand {
    uint8_t place, modifier;
};

struct qpu_alu {
    uint8_t op, condition, flags;
    struct qpu_operand result, source[2];
};

enum qpu_target { TO_ABSOLUTE, TO_RELATIVE, TO_LINK, TO_REGISTER };
enum qpu_test {
    TEST_NONE,
    TEST_A0 = 2,
    TEST_NOT_A0,
    TEST_ALL,
    TEST_ANY_NOT,
    TEST_ANY,
    TEST_ALL_NOT
};

struct qpu_branch {
    uint8_t test, ignoring; /* 1: lanes that are off, 2: such quads */
    uint8_t target, uniform_target, reg;
    bool moves_uniforms, links;
    uint32_t offset;
};

struct qpu_inst {
    enum { QPU_INVALID, QPU_ALU, QPU_BRANCH } kind;
    struct qpu_alu alu[2]; /* by unit; nops in a branch */
    uint16_t signals;
    uint8_t signal_place, rotation; /* a rotation of 0 is by r5 */
    uint8_t spread_place; /* r5 or rf0: where ldunif, and writes that spread lanes, land */
    struct qpu_branch branch;
};

/* Two nops, for a start. */
struct qpu_inst qpu_blank(void);
struct qpu_inst qpu_decode(const struct v3d_version *version, uint64_t word);
/* Far quicker, with only the branch and the signals. Not all that is invalid is told. */
struct qpu_inst qpu_decode_control(const struct v3d_version *version, uint64_t word);
/* Fills the bits that mean nothing in one usual way. */
bool qpu_encode(const struct v3d_version *version, const struct qpu_inst *inst, uint64_t *word,
                struct diag *diag);

static inline unsigned qpu_source_count(enum qpu_op op)
{
    return qpu_rows[op].sources;
}

static inline bool qpu_has_op(const struct v3d_version *version, enum qpu_op op)
{
    return qpu_rows[op].in[version->encoding].form != FORM_LACKING;
}

static inline bool qpu_has_result(enum qpu_op op)
{
    return op != QPU_nop && op != QPU_mul_nop && op != QPU_nop42 &&
           (op < QPU_stvpmv || op > QPU_stvpmp);
}

/* Whether the special function unit does it. */
static inline bool qpu_is_special(enum qpu_op op)
{
    return op == QPU_recip || (op >= QPU_rsqrt && op <= QPU_rsqrt2) ||
           (op >= QPU_ballot && op <= QPU_shuffle);
}

/* Whether it makes one value of all the lanes that are live, and that its condition chooses. */
static inline bool qpu_is_vote(enum qpu_op op)
{
    return op >= QPU_ballot && op <= QPU_allfeq;
}

/* Whether a write there is the last of a TMU access, and starts it. */
static inline bool qpu_starts_access(unsigned place)
{
    return place == AT_tmua || place == AT_tmuau || place == AT_tmus ||
           (place >= AT_tmuscm && place <= AT_tmuslod);
}

bool qpu_has_place(const struct v3d_version *version, unsigned place);

static inline uint32_t qpu_immediate(unsigned code)
{
    return code < 16 ? code : code < 32 ? code - 32 : (127 - 8 + code - 32) << 23;
}

bool qpu_reads(const struct qpu_inst *inst, unsigned first_place, unsigned last_place);
bool qpu_writes(const struct qpu_inst *inst, unsigned first_place, unsigned last_place);

static inline bool qpu_writes_tmu(const struct qpu_inst *inst)
{
    return qpu_writes(inst, AT_tmul, AT_tmuau) || qpu_writes(inst, AT_tmuc, AT_tmuhslod);
}

/* The name of the first thing in it that a compute job cannot do, or NULL. */
const char *qpu_graphics_part(const struct qpu_inst *inst);
