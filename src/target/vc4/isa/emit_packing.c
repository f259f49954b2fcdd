/* Halves and bytes, as tables 6 to 9 of the guide have them. */
#include "target/vc4/isa/emit.h"

lir_reg vc4_emit_unpack(struct vc4_emitter *e, lir_reg value, unsigned mode, bool gives_float)
{
    if (mode == PACK_REPLICATED)
        return OP2(mul_i32, OP2(ushr_i32, value, WORD(24)), WORD(0x01010101));
    if (mode >= PACK_8A) {
        lir_reg byte = OP2(and_i32, OP2(ushr_i32, value, WORD(8 * (mode - PACK_8A))), WORD(0xff));
        return gives_float ? vc4_call(e, HELP_COLOUR, 0, byte, byte) : byte;
    }
    lir_reg half = mode == PACK_16B ? OP2(ushr_i32, value, WORD(16)) : value;
    return gives_float ? OP1(f32_from_f16, half) : OP2(sext_i32, half, WORD(16));
}

static lir_reg clamp(struct vc4_emitter *e, lir_reg value, int32_t least, int32_t most)
{
    return OP2(min_i32, OP2(max_i32, value, WORD(least)), WORD(most));
}

/* Puts the low bits of a value where the mode says. */
static lir_reg insert(struct vc4_emitter *e, lir_reg value, unsigned mode, lir_reg old)
{
    uint32_t mask = mode < PACK_REPLICATED ? 0xffff : 0xff;
    value = OP2(and_i32, value, WORD(mask));
    if (mode == PACK_REPLICATED)
        return OP2(mul_i32, value, WORD(0x01010101));
    unsigned shift = mode < PACK_REPLICATED ? 16 * (mode - PACK_16A) : 8 * (mode - PACK_8A);
    value = OP2(shl_i32, value, WORD(shift));
    return old ? OP2(or_i32, value, OP2(and_i32, old, WORD(~(mask << shift)))) : value;
}

/* Only sums and differences can overflow. */
static lir_reg saturate(struct vc4_emitter *e, const struct vc4_work *w)
{
    if (w->alu.op != VC4_add && w->alu.op != VC4_sub)
        return w->value;
    lir_reg overflow = OP2(and_i32, OP2(xor_i32, w->a, w->value),
                           OP2(xor_i32, w->b, w->alu.op == VC4_add ? w->value : w->a));
    lir_reg limit = OP2(xor_i32, OP2(shr_i32, w->a, WORD(31)), WORD(INT32_MAX));
    return SELECT(OP2(lt_i32, overflow, WORD(0)), limit, w->value);
}

lir_reg vc4_emit_pack(struct vc4_emitter *e, const struct vc4_work *w, unsigned mode, lir_reg old)
{
    if (mode == PACK_SATURATED)
        return saturate(e, w);
    bool is_half = mode % PACK_SATURATED < PACK_REPLICATED;
    lir_reg value = w->value;
    if (is_half && vc4_ops[w->alu.op].gives_float)
        value = OP1(f16_from_f32, value);
    else if (mode > PACK_SATURATED)
        value = is_half ? clamp(e, value, INT16_MIN, INT16_MAX) : clamp(e, value, 0, UINT8_MAX);
    return insert(e, value, mode % PACK_SATURATED, old);
}

lir_reg vc4_emit_colour_pack(struct vc4_emitter *e, lir_reg value, unsigned mode, lir_reg old)
{
    lir_reg scaled = OP2(add_f32, OP2(mul_f32, value, REAL(UINT8_MAX)), REAL(0.5));
    return insert(e, clamp(e, OP1(i32_from_f32, scaled), 0, UINT8_MAX), mode % PACK_SATURATED, old);
}
