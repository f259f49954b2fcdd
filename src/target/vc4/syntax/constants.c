#include "target/vc4/syntax/constants.h"

bool vc4_gives_operand(enum vc4_op op)
{
    return op == VC4_or || op == VC4_and || op == VC4_min || op == VC4_max || op == VC4_v8min ||
           op == VC4_v8max;
}

bool vc4_gives_zero(enum vc4_op op)
{
    return op == VC4_xor || op == VC4_sub || op == VC4_av8subs || op == VC4_v8subs;
}

static uint32_t fold_bytes(enum vc4_op op, uint32_t x)
{
    uint32_t result = 0;
    for (unsigned low = 0; low < 32; low += 8) {
        uint32_t byte = bit_field(x, low, 8);
        result |= (op == VC4_v8muld ? (byte * byte + 127) / 255 : MIN(2 * byte, 255U)) << low;
    }
    return result;
}

static uint32_t fold(enum vc4_op op, uint32_t x)
{
    float real = float_of_bits(x);
    switch (op) {
    case VC4_fadd: return bits_of_float(real + real);
    case VC4_fsub: return 0;
    case VC4_fmul: return bits_of_float(real * real);
    case VC4_ftoi: return (uint32_t)real;
    case VC4_itof: return bits_of_float((float)(int32_t)x);
    case VC4_add: return x + x;
    case VC4_shr: return x >> x % 32;
    case VC4_asr: return (uint32_t)((int32_t)x >> x % 32);
    case VC4_ror: return __builtin_rotateright32(x, x);
    case VC4_shl: return x << x % 32;
    case VC4_not: return ~x;
    case VC4_clz: return x ? 31 - log2_down(x) : 32;
    case VC4_mul24: return bit_field(x, 0, 24) * bit_field(x, 0, 24);
    case VC4_av8adds:
    case VC4_v8adds:
    case VC4_v8muld: return fold_bytes(op, x);
    default: return vc4_gives_zero(op) ? 0 : x;
    }
}

bool vc4_fold(enum vc4_op op, unsigned code, uint32_t *result)
{
    bool is_float = !code || (code >= FIRST_SMALL_FLOAT && code < ROTATE_BY_R5);
    if (!vc4_ops[op].operands || (vc4_ops[op].takes_floats && !is_float))
        return false;
    *result = fold(op, vc4_small_immediate(code));
    return true;
}

unsigned vc4_code_of(uint32_t word)
{
    unsigned code = 0;
    while (code < ROTATE_BY_R5 && vc4_small_immediate(code) != word)
        code++;
    return code;
}
