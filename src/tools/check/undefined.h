/* How undefined bits pass through the 32-bit ops of machine code. */
#pragma once

#include "lir/lir.h"

struct bits {
    uint32_t value, undefined;
};

static inline uint32_t all_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

/* Exact for moves, masks and shifts, so that a word can be put together piece by piece. A
 * comparison gives all ones or none. */
static inline uint32_t undefined_after(enum lir_op op, struct bits a, struct bits b)
{
    uint32_t either = a.undefined | b.undefined, count = b.value % 32;
    switch (op) {
    case LIR_mov_i32:
    case LIR_mov_mask: return a.undefined;
    case LIR_xor_i32:
    case LIR_xor_mask: return either;
    case LIR_and_i32:
    case LIR_and_mask: return either & (a.value | a.undefined) & (b.value | b.undefined);
    case LIR_or_i32:
    case LIR_or_mask: return either & (~a.value | a.undefined) & (~b.value | b.undefined);
    case LIR_add_i32:
    case LIR_sub_i32: return either | (0 - either);
    case LIR_mul_i32:
        return (a.value | a.undefined) && (b.value | b.undefined) ? either | (0 - either) : 0;
    case LIR_shl_i32: return a.undefined << count | all_if(b.undefined % 32);
    case LIR_ushr_i32: return a.undefined >> count | all_if(b.undefined % 32);
    case LIR_shr_i32: return (uint32_t)((int32_t)a.undefined >> count) | all_if(b.undefined % 32);
    case LIR_eq_i32:
    case LIR_ne_i32: return all_if(either && !((a.value ^ b.value) & ~either));
    case LIR_lt_i32:
    case LIR_ult_i32: {
        uint32_t bias = op == LIR_lt_i32 ? UINT32_C(1) << 31 : 0, x = a.value ^ bias,
                 y = b.value ^ bias;
        return all_if(((x & ~a.undefined) < (y | b.undefined)) !=
                      ((x | a.undefined) < (y & ~b.undefined)));
    }
    default: return all_if(either);
    }
}
