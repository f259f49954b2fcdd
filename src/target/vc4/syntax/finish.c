/* What vc4asm changes in an instruction once nothing more can join it. None of this changes what a
 * program computes, but all of it is needed to get the same words. */
#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/draft.h"

static bool gives_zero(struct vc4_alu alu)
{
    return vc4_gives_zero(alu.op) && alu.mux[0] == alu.mux[1];
}

static bool gives_constant(union vc4_inst inst, const struct operation *operation,
                           enum vc4_unit unit, uint32_t *word)
{
    struct vc4_alu alu = vc4_alu(inst, unit);
    *word = operation->is_constant ? operation->word : 0;
    return operation->is_constant || gives_zero(alu) ||
           (vc4_ops[alu.op].operands == 2 && operation->operands[0].is_immediate &&
            operation->operands[1].is_immediate && vc4_fold(alu.op, inst.raddr_b, word));
}

static bool does_nothing_else(union vc4_inst inst)
{
    return (inst.sig == SIGNAL_none || inst.sig == SIGNAL_small_immediate) &&
           vc4_read_address(inst, FILE_A) == READ_NOTHING &&
           vc4_read_address(inst, FILE_B) == READ_NOTHING;
}

/* Changes nothing if only the mul unit can pack its result so. */
static void make_load(const struct operation *operation, uint32_t word, union vc4_inst *inst)
{
    struct draft load = {{*operation}};
    union vc4_inst made;
    load.fields.sig = SIGNAL_load;
    load.fields.immediate = word;
    if (vc4_encode(&load, &made, &(struct diag){0}))
        *inst = made;
}

static void stop_idle_writes(union vc4_inst *inst, bool mul_sets_flags)
{
    bool add_may_set_flags = inst->sf && (vc4_is_alu(*inst) || !mul_sets_flags);
    if (inst->waddr_add == WRITE_NOTHING && !add_may_set_flags)
        inst->cond_add = COND_NEVER;
    if (inst->waddr_mul == WRITE_NOTHING && !mul_sets_flags)
        inst->cond_mul = COND_NEVER;
}

union vc4_inst vc4_finish(const struct draft *draft)
{
    union vc4_inst inst;
    vc4_encode(draft, &inst, &(struct diag){0});
    if (inst.sig == SIGNAL_branch)
        return inst;
    enum vc4_unit unit = is_busy(&draft->units[VC4_ADD]) ? VC4_ADD : VC4_MUL;
    const struct operation *only = &draft->units[unit];
    bool is_zero = gives_zero(vc4_alu(inst, unit));
    uint32_t word;
    if (vc4_is_alu(inst) && !is_busy(&draft->units[!unit]) &&
        gives_constant(inst, only, unit, &word) &&
        (is_zero || !(inst.sf || is_packed(only->destination.packing)))) {
        if (does_nothing_else(inst))
            make_load(only, word, &inst);
        else if (!is_zero || unit == VC4_ADD)
            return inst; /* with its idle unit's condition, as vc4asm leaves it */
    }
    stop_idle_writes(&inst, vc4_is_alu(inst) ? inst.sf && inst.op_add == VC4_nop
                                             : draft->units[VC4_MUL].sets_flags);
    return inst;
}
