/* The bit fields of an instruction, shared by the decoder, the encoder and the assembler. */
#pragma once

#include "target/v3d/isa/isa.h"

/* Name, lowest bit, width. The first list is that of an ALU instruction, whose bits 12 to 23 are
 * either four selectors or two more rf numbers. */
/* clang-format off */
#define ALU_FIELDS(X) \
    X(op_mul, 58, 6) X(sig, 53, 5) X(cond, 46, 7) X(magic_mul, 45, 1) X(magic_add, 44, 1) \
    X(waddr_mul, 38, 6) X(waddr_add, 32, 6) X(op_add, 24, 8) \
    X(mul_b, 21, 3) X(mul_a, 18, 3) X(add_b, 15, 3) X(add_a, 12, 3) \
    X(raddr_c, 18, 6) X(raddr_d, 12, 6) \
    X(raddr_a, 6, 6) X(raddr_b, 0, 6)
#define BRANCH_FIELDS(X) \
    X(kind, 56, 8) X(offset_low, 35, 21) X(test, 32, 3) X(offset_high, 24, 8) X(link, 23, 1) \
    X(msfign, 21, 2) X(spare, 18, 3) X(bdu, 15, 3) X(ub, 14, 1) X(bdi, 12, 2) X(reg, 6, 6) \
    X(spare_low, 0, 6)
/* clang-format on */

#define AS_FIELD(name, low, width) F_##name,
enum field { ALU_FIELDS(AS_FIELD) BRANCH_FIELDS(AS_FIELD) FIELD_COUNT };
#undef AS_FIELD

extern const struct field_info {
    const char *name;
    unsigned low, width;
} qpu_fields[FIELD_COUNT];

static inline uint8_t field_of(uint64_t word, enum field field)
{
    return (uint8_t)(word >> qpu_fields[field].low & low_bits(qpu_fields[field].width));
}

static inline void set_field(uint64_t *word, enum field field, uint64_t value)
{
    uint64_t bits = low_bits(qpu_fields[field].width) << qpu_fields[field].low;
    *word = (*word & ~bits) | (value << qpu_fields[field].low & bits);
}

enum {
    BRANCH_KIND = 2,
    SELECT_A = 6,
    SELECT_B = 7,
    SIGNAL_CODES = 32,
    CONDITION_CODES = 128,
    RESERVED_SIGNAL = 0xffff
};

/* The fields of one unit. */
struct unit_fields {
    enum field op, magic, waddr, operand[2];
};

extern const struct encoding_info {
    struct unit_fields units[2];
    uint16_t signal_codes[SIGNAL_CODES];
} qpu_encodings[ENCODING_COUNT];

bool qpu_has_field(enum qpu_encoding encoding, enum field field);

/* Sets both units' conditions and flag writes. False for the one code that is invalid. */
bool decode_conditions(unsigned code, struct qpu_alu alu[2]);

/* The opcode of an op with these modifiers, and the fields of its operands where they are fixed. */
struct op_bits {
    unsigned opcode, operand[2];
};

/* False if the op does not take them. */
bool op_bits_of(enum qpu_encoding encoding, const struct qpu_alu *alu, struct op_bits *bits);

static inline unsigned immediate_signal(enum qpu_unit unit, unsigned operand)
{
    return (unsigned)FIRST_IMMEDIATE_SIGNAL << (2 * unit + operand);
}

/* fadd and fmin have their operands in order: by being an immediate of their own, by unpacking, and
 * by their field. Their twins do not. */
static inline bool is_out_of_order(struct op_bits bits, unsigned immediates)
{
    unsigned a = (immediates & SIG_immediate_a ? 256 : 0) + (bits.opcode >> 2 & 3) * 64,
             b = (immediates & SIG_immediate_b ? 256 : 0) + (bits.opcode & 3) * 64;
    return a + bits.operand[0] > b + bits.operand[1];
}
