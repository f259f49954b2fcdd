/* A group of the bitwise unit: a phase that makes masks and counts, one of logic, and a shift. */
#include "target/rogue/translate/emitter.h"

enum { SHIFT1_NONE, SHIFT1_LEFT = 3 };
enum { COUNT_ONES, COUNT_TOP };
enum { LOGIC_INVERTS = 4, LOGIC_NONE = 7 };
enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_AROUND, SHIFT_SIGNED = 4, SHIFT_SIGNED_FIELD = 6 };

static lir_reg source(struct emitter *e, unsigned number, unsigned repeat)
{
    return read_operand(e, operand_after(e->group->sources[number], repeat));
}

static lir_reg inverse(struct emitter *e, lir_reg value)
{
    return OP(xor_i32, value, immediate(e, UINT32_MAX));
}

/* Mesa's ft1. */
static lir_reg mask_or_bypass(struct emitter *e, struct usc_op op, unsigned repeat)
{
    if (op.code == USC_bbyp16 || op.code == USC_bbyp32)
        return immediate(e, FIELD(op, IMMEDIATE));
    if (!FIELD(op, MASKS))
        return source(e, 1, repeat);
    lir_reg width = source(e, 0, repeat), ones = immediate(e, UINT32_MAX);
    lir_reg low = OP(select_i32, OP(ult_i32, width, immediate(e, 32)),
                     inverse(e, OP(shl_i32, ones, width)), ones);
    return OP(shl_i32, low, source(e, 1, repeat));
}

/* Its ft2. */
static lir_reg moved_bits(struct emitter *e, struct usc_op op, unsigned repeat)
{
    lir_reg value = source(e, 2, repeat);
    if (FIELD(op, SHIFT1) == SHIFT1_NONE)
        return value;
    lir_reg other = source(e, 1, repeat);
    if (FIELD(op, SHIFT1) == SHIFT1_LEFT)
        return OP(shl_i32, value, other);
    lir_reg operands[] = {value, other, spare(e, LIR_VECTOR32)};
    call(e, USC_COMPUTE, operands, 2, 1);
    return operands[2];
}

static lir_reg count(struct emitter *e, struct usc_op op, lir_reg value)
{
    switch (FIELD(op, COUNT)) {
    case COUNT_ONES: return OP(popcount_i32, value);
    case COUNT_TOP: return OP(sub_i32, immediate(e, 31), OP(clz_i32, value));
    default: return OP(mov_i32, value);
    }
}

static lir_reg logic(struct emitter *e, struct usc_op op, lir_reg mask, lir_reg a, lir_reg b)
{
    static const enum lir_op OPS[] = {LIR_or_i32, LIR_and_i32, LIR_xor_i32, LIR_or_i32};
    uint32_t kind = FIELD(op, LOGIC);
    a = FIELD(op, MASKS_A) ? OP(and_i32, a, mask) : a;
    b = FIELD(op, MASKS_B) ? OP(and_i32, b, inverse(e, mask)) : b;
    lir_reg value = compute(e, OPS[kind % LOGIC_INVERTS], a, b, 0);
    return kind == LOGIC_NONE ? a : kind & LOGIC_INVERTS ? inverse(e, value) : value;
}

static lir_reg shift(struct emitter *e, struct usc_op op, lir_reg value, unsigned repeat)
{
    lir_reg places = source(e, 4, repeat);
    switch (FIELD(op, SHIFT2)) {
    case SHIFT_LEFT: return OP(shl_i32, value, places);
    case SHIFT_RIGHT: return OP(ushr_i32, value, places);
    case SHIFT_AROUND: return OP(rotl_i32, value, places);
    case SHIFT_SIGNED: return OP(shr_i32, value, places);
    case SHIFT_SIGNED_FIELD: {
        lir_reg top = OP(add_i32, source(e, 0, repeat), source(e, 1, repeat));
        return OP(shr_i32, OP(sext_i32, value, OP(umin_i32, top, immediate(e, 32))), places);
    }
    default: refuse(e, "such a shift"); return 0;
    }
}

void emit_bitwise(struct emitter *e, unsigned repeat)
{
    const struct usc_group *group = e->group;
    struct usc_op first = group->ops[PHASE_0], second = group->ops[PHASE_1];
    lir_reg value = mask_or_bypass(e, first, repeat),
            moved = second.code || group->writes[1] ? moved_bits(e, first, repeat) : 0, counted = 0;
    if (group->writes[1])
        counted = count(e, first, FIELD(first, COUNTS_FT2) ? moved : source(e, 2, repeat));
    if (second.code)
        value = logic(e, second, value, moved, source(e, 3, repeat));
    if (group->ops[PHASE_SHIFT].code)
        value = shift(e, group->ops[PHASE_SHIFT], value, repeat);
    for (unsigned i = 0; i < 2; i++)
        if (group->writes[i])
            write_operand(e, operand_after(group->results[i], repeat), i ? counted : value,
                          (struct origin_of_address){0});
}
