/* The registers of a translation, and the means to add ops on them. */
#include "target/vc4/isa/emit.h"

#include <assert.h>
#include <stdio.h>

static enum lir_class class_of(lir_reg reg)
{
    if ((reg >= REG_FILES && reg < REG_FLAGS) ||
        (reg >= REG_UNIFORMS_AHEAD && reg < REG_SCRATCH_MASKS))
        return LIR_VECTOR32;
    if ((reg >= REG_FLAGS && reg < REG_TARGET) || reg == REG_ALL_LANES ||
        (reg >= REG_SCRATCH_MASKS && reg < REG_SCRATCH_WORDS))
        return LIR_MASK_REG;
    return reg == REG_VOTES ? LIR_SCALAR64 : LIR_SCALAR32;
}

/* `keeps_flags` has native code do each float op as it runs, and so with the chip's rounding. */
bool vc4_add_registers(struct lir_program *program)
{
    if (!ARRAY_RESERVE(program->regs, REG_CONSTANTS))
        return false;
    for (lir_reg reg = 0; reg < REG_CONSTANTS; reg++)
        program->regs.at[program->regs.count++] = (struct lir_reg_info){class_of(reg)};
    program->regs.at[REG_ALL_LANES] =
        (struct lir_reg_info){LIR_MASK_REG, LIR_CONSTANT, VC4_ALL_LANES};
    program->machine_regs = REG_UNIFORMS_AHEAD;
    return program->keeps_flags = true;
}

bool vc4_name_register(lir_reg reg, char name[16])
{
    if (reg >= REG_FLAGS && reg < REG_TAKEN)
        return snprintf(name, 16, "flag %c", "ZNC"[reg - REG_FLAGS]);
    if (reg >= REG_FILES && reg < REG_R0)
        return snprintf(name, 16, "r%c%u", "ab"[(reg - REG_FILES) / FILE_SIZE],
                        (reg - REG_FILES) % FILE_SIZE);
    return reg >= REG_R0 && reg <= REG_R5 && snprintf(name, 16, "r%u", reg - REG_R0);
}

lir_reg vc4_constant(struct vc4_emitter *e, uint64_t value, enum lir_class class)
{
    struct lir_program *program = e->program;
    for (lir_reg reg = REG_CONSTANTS; reg < program->regs.count; reg++)
        if (program->regs.at[reg].value == value && program->regs.at[reg].class == class)
            return reg;
    e->failed |= !ARRAY_PUSH(program->regs, (struct lir_reg_info){class, LIR_CONSTANT, value});
    return program->regs.count - 1;
}

static void add(struct vc4_emitter *e, struct lir_inst inst)
{
    inst.guest = e->guest;
    inst.space = lir_is_access(&inst) ? LIR_GLOBAL : 0;
    e->failed |= !ARRAY_PUSH(e->program->insts, inst);
}

static lir_reg scratch_for(struct vc4_emitter *e, enum lir_op op)
{
    bool is_word = op == LIR_first_i32 || op == LIR_load_32;
    assert(e->next_row < REG_SCRATCH_MASKS && e->next_mask < REG_SCRATCH_WORDS &&
           e->next_word < REG_VOTES);
    return op == LIR_ballot                 ? REG_VOTES
           : lir_ops[op].result == LIR_MASK ? e->next_mask++
           : is_word                        ? e->next_word++
                                            : e->next_row++;
}

lir_reg vc4_op(struct vc4_emitter *e, enum lir_op op, lir_reg a, lir_reg b, lir_reg c)
{
    lir_reg to = scratch_for(e, op);
    add(e, (struct lir_inst){(uint16_t)op, .result = to, {a, b, c}});
    return to;
}

void vc4_op_into(struct vc4_emitter *e, enum lir_op op, lir_reg to, lir_reg a, lir_reg b)
{
    add(e, (struct lir_inst){(uint16_t)op, .result = to, {a, b}});
}

lir_reg vc4_as_row(struct vc4_emitter *e, lir_reg value)
{
    return lir_is_vector(e->program, value) ? value : OP1(mov_i32, value);
}

/* Operands that are 0 are left out. */
lir_reg vc4_call(struct vc4_emitter *e, enum vc4_helper helper, unsigned argument, lir_reg a,
                 lir_reg b)
{
    struct lir_program *program = e->program;
    bool has_result = helper <= HELP_READ_VPM || helper == HELP_LOAD_TMU;
    a = a ? vc4_as_row(e, a) : 0;
    b = b && helper != HELP_WRITE ? vc4_as_row(e, b) : b;
    const lir_reg operands[] = {a, b, has_result ? scratch_for(e, LIR_mov_i32) : 0};
    struct lir_call call = {helper + argument * HELPER_ARGUMENT, program->call_operands.count,
                            (a != 0) + (b != 0), has_result};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        e->failed |= operands[i] && !ARRAY_PUSH(program->call_operands, operands[i]);
    add(e, (struct lir_inst){LIR_call, .imm = program->calls.count});
    e->failed |= !ARRAY_PUSH(program->calls, call);
    return operands[2];
}
