/* What the ops of the two units compute, and their flags, which are from vc4asm's manual. */
#include "target/vc4/isa/emit.h"

enum { MAGNITUDE = 0x7fffffff };

static const enum lir_op MEANINGS[VC4_OP_COUNT] = {
    [VC4_fadd] = LIR_add_f32, [VC4_fsub] = LIR_sub_f32, [VC4_fmul] = LIR_mul_f32,
    [VC4_add] = LIR_add_i32,  [VC4_sub] = LIR_sub_i32,  [VC4_shr] = LIR_ushr_i32,
    [VC4_asr] = LIR_shr_i32,  [VC4_shl] = LIR_shl_i32,  [VC4_min] = LIR_min_i32,
    [VC4_max] = LIR_max_i32,  [VC4_and] = LIR_and_i32,  [VC4_or] = LIR_or_i32,
    [VC4_xor] = LIR_xor_i32};

static bool is_among(enum vc4_op op, uint64_t set)
{
    return set >> op & 1;
}

#define BIT(op) (UINT64_C(1) << VC4_##op)

static lir_reg compared(struct vc4_emitter *e, const struct vc4_work *w, lir_reg operand)
{
    return w->alu.op >= VC4_fminabs ? OP2(and_i32, operand, WORD(MAGNITUDE)) : operand;
}

static lir_reg extreme(struct vc4_emitter *e, const struct vc4_work *w)
{
    lir_reg a = compared(e, w, w->a), b = compared(e, w, w->b), is_greater = OP2(lt_f32, b, a);
    return is_among(w->alu.op, BIT(fmin) | BIT(fminabs)) ? SELECT(is_greater, b, a)
                                                         : SELECT(is_greater, a, b);
}

/* What does not fit gives 0. */
static lir_reg to_integer(struct vc4_emitter *e, lir_reg value)
{
    lir_reg fits = OP2(lt_f32, OP2(and_i32, value, WORD(MAGNITUDE)), REAL(0x1p31));
    return SELECT(fits, OP1(i32_from_f32, value), WORD(0));
}

static lir_reg low_24(struct vc4_emitter *e, lir_reg value)
{
    return OP2(and_i32, value, WORD(0xffffff));
}

/* Assemblers write a zero as an op with two equal operands. The chip has no NaN, and gives
 * infinity in its place. */
lir_reg vc4_emit_op(struct vc4_emitter *e, const struct vc4_work *w)
{
    enum vc4_op op = w->alu.op;
    if (vc4_is_move(w->alu))
        return w->a;
    if (w->a == w->b && is_among(op, BIT(sub) | BIT(xor) | BIT(av8subs) | BIT(v8subs)))
        return WORD(0);
    if (MEANINGS[op]) {
        lir_reg value = vc4_op(e, MEANINGS[op], w->a, w->b, 0);
        return vc4_ops[op].gives_float ? OP1(nan_to_infinity, value) : value;
    }
    switch (op) {
    case VC4_mnop:
        return OP2(shuffle_i32, REG_LATCHES + MUL_LATCH, OP2(or_i32, REG_LANE, WORD(12)));
    case VC4_fmin ... VC4_fmaxabs: return extreme(e, w);
    case VC4_ftoi: return to_integer(e, w->a);
    case VC4_itof: return OP1(f32_from_i32, w->a);
    case VC4_ror: return OP2(rotl_i32, w->a, OP2(sub_i32, WORD(0), w->b));
    case VC4_not: return OP2(xor_i32, w->a, WORD(-1));
    case VC4_clz: return OP1(clz_i32, w->a);
    case VC4_mul24: return OP2(mul_i32, low_24(e, w->a), low_24(e, w->b));
    default: return vc4_call(e, HELP_BYTES, op, w->a, w->b);
    }
}

/* The last bit that a shift has pushed out. */
static lir_reg shifted_out(struct vc4_emitter *e, const struct vc4_work *w)
{
    lir_reg bit = w->alu.op == VC4_shl
                      ? OP2(ushr_i32, OP2(ushr_i32, w->a, WORD(1)), OP2(sub_i32, WORD(31), w->b))
                      : OP2(ushr_i32, OP2(shl_i32, w->a, WORD(1)), w->b);
    return OP2(ne_i32, OP2(and_i32, bit, WORD(1)), WORD(0));
}

static lir_reg carry(struct vc4_emitter *e, const struct vc4_work *w)
{
    switch (w->alu.op) {
    case VC4_fadd:
    case VC4_fsub: return OP2(lt_i32, WORD(0), w->value);
    case VC4_fmin ... VC4_fmaxabs: return OP2(lt_f32, compared(e, w, w->b), compared(e, w, w->a));
    case VC4_add: return OP2(ult_i32, w->value, w->a);
    case VC4_sub: return OP2(ult_i32, w->a, w->b);
    case VC4_min:
    case VC4_max: return OP2(lt_i32, w->b, w->a);
    case VC4_shr:
    case VC4_asr:
    case VC4_shl: return shifted_out(e, w);
    case VC4_mul24:
        return OP2(
            le_f32, REAL(0x1p24),
            OP2(mul_f32, OP1(f32_from_i32, low_24(e, w->a)), OP1(f32_from_i32, low_24(e, w->b))));
    default: return NO_LANES;
    }
}

lir_reg vc4_emit_flag(struct vc4_emitter *e, const struct vc4_work *w, enum vc4_flag flag)
{
    if (flag == FLAG_Z)
        return vc4_op(e, vc4_ops[w->alu.op].gives_float ? LIR_eq_f32 : LIR_eq_i32, w->value,
                      WORD(0), 0);
    return flag == FLAG_N ? OP2(lt_i32, w->value, WORD(0)) : carry(e, w);
}
