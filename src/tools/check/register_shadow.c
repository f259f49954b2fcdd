#include "tools/check/register_shadow.h"

void shadow_taint(struct register_shadow *cell)
{
    *cell = (struct register_shadow){true};
    memset(cell->undefined, 0xff, sizeof cell->undefined);
}

struct bits shadow_bits(const struct shadowed_op *op, lir_reg reg, unsigned lane)
{
    if (!reg)
        return (struct bits){0};
    uint32_t value = (uint32_t)timeslice_read(op->timeslice, reg, lane);
    bool is_mask = op->timeslice->layout->program->regs.at[reg].class == LIR_MASK_REG;
    return (struct bits){is_mask ? all_if(value) : value, shadow_of(op, reg)->undefined[lane]};
}

/* A vote has no value if that of an active lane has none. */
static uint32_t undefined_vote(const struct shadowed_op *op)
{
    uint32_t undefined = 0;
    EACH_LANE (lane, op->timeslice->warp->mask)
        undefined |= shadow_of(op, op->inst->operand[0])->undefined[lane];
    return undefined;
}

static uint32_t undefined_in_lane(const struct shadowed_op *op, unsigned lane)
{
    const struct lir_inst *inst = op->inst;
    struct bits a = shadow_bits(op, inst->operand[0], lane),
                b = shadow_bits(op, inst->operand[1], lane),
                c = shadow_bits(op, inst->operand[2], lane);
    bool cancels = inst->operand[0] == inst->operand[1];
    switch (inst->op) {
    case LIR_select_i32: return a.undefined | (a.value ? b : c).undefined;
    case LIR_merge_i32:
    case LIR_merge_mask:
        c = shadow_bits(op, inst->result, lane);
        return op->timeslice->warp->mask >> lane & 1
                   ? a.undefined | ((a.value == 0) == inst->invert ? b : c).undefined
                   : c.undefined;
    case LIR_ballot: return undefined_vote(op);
    case LIR_shuffle_i32:
        return all_if(b.undefined) |
               shadow_bits(op, inst->operand[0], b.value % op->timeslice->layout->lanes).undefined;
    case LIR_mad_i32:
        a.undefined = undefined_after(LIR_mul_i32, a, b);
        return undefined_after(LIR_add_i32, a, c);
    case LIR_f32_from_f16: return all_if(a.undefined & 0xffff);
    case LIR_f16_from_f32: return all_if(a.undefined) & 0xffff;
    case LIR_sext_i32: return b.value - 1 < 32 ? (uint32_t)sign_extend(a.undefined, b.value) : 0;
    case LIR_sub_i32:
    case LIR_xor_i32: return cancels ? 0 : undefined_after(inst->op, a, b);
    default: return undefined_after(inst->op, a, b) | all_if(c.undefined);
    }
}

void shadow_follow(const struct shadowed_op *op)
{
    const struct lir_inst *inst = op->inst;
    const lir_reg sources[] = {inst->operand[0], inst->operand[1], inst->operand[2],
                               lir_kind_of(inst) == LIR_KIND_MERGE ? inst->result : 0};
    lir_reg culprit = 0;
    for (size_t i = COUNT_OF(sources); i-- > 0;)
        culprit = shadow_of(op, sources[i])->is_tainted ? sources[i] : culprit;
    if (LIKELY(!culprit)) {
        op->cells[inst->result].is_tainted = false;
        return;
    }
    struct register_shadow result = {.origin = shadow_origin(op, culprit)};
    for (unsigned lane = 0; lane < op->timeslice->layout->lanes; lane++) {
        result.undefined[lane] = undefined_in_lane(op, lane);
        result.is_tainted |= result.undefined[lane] != 0;
    }
    op->cells[inst->result] = result;
}
