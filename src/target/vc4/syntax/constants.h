/* What a `mov` can stand for: an op whose two operands are the same. */
#pragma once

#include "target/vc4/isa/isa.h"

enum { FIRST_SMALL_FLOAT = 32 };

/* Whatever the operand. */
bool vc4_gives_operand(enum vc4_op op);
bool vc4_gives_zero(enum vc4_op op);

/* The result for a small immediate. False where it would depend on the chip's denormals or NaNs. */
bool vc4_fold(enum vc4_op op, unsigned code, uint32_t *result);

/* The small immediate with that value, or ROTATE_BY_R5 if there is none. */
unsigned vc4_code_of(uint32_t word);

static inline uint32_t vc4_repeat_byte(uint32_t word)
{
    return (word & 0xff) * 0x01010101;
}

static inline uint32_t bits_of_float(float real)
{
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline float float_of_bits(uint32_t bits)
{
    float real;
    memcpy(&real, &bits, sizeof real);
    return real;
}
