#include "lir/lir.h"

static bool has_parameter(const struct lir_program *program, uint64_t offset, unsigned size)
{
    return offset < program->parameter_size && program->parameter_size - offset >= size;
}

static bool verify_reg(const struct lir_program *program, lir_reg reg, struct diag *diag)
{
    const struct lir_reg_info *info = &program->regs.at[reg];
    if (info->class >= LIR_CLASS_COUNT || info->input >= LIR_INPUT_COUNT)
        return FAIL(diag, "unknown class or input");

    bool fits = true, is_scalar = info->class == LIR_SCALAR32 || info->class == LIR_SCALAR64;
    switch ((enum lir_input)info->input) {
    case LIR_NOT_INPUT:
    case LIR_INPUT_COUNT: break;
    case LIR_CONSTANT: fits = !lir_is_vector(program, reg); break;
    case LIR_PARAMETER:
        fits = is_scalar && has_parameter(program, info->value, lir_reg_size(program, reg));
        break;
    case LIR_PARAMETER_TARGET:
        fits = info->class == LIR_SCALAR32 && has_parameter(program, info->value, sizeof(uint64_t));
        break;
    case LIR_PARAMETER_ADDRESS:
    case LIR_DATA_ADDRESS:
    case LIR_ADDRESS: fits = is_scalar; break;
    case LIR_LOCAL_ID: fits = info->class == LIR_VECTOR32 && info->value < 3; break;
    case LIR_GROUP_ID:
    case LIR_GROUP_SIZE:
    case LIR_GROUP_ORIGIN: fits = info->class == LIR_SCALAR32 && info->value < 3; break;
    case LIR_LANE: fits = info->class == LIR_VECTOR32; break;
    case LIR_WARP:
    case LIR_LANES: fits = info->class == LIR_SCALAR32; break;
    }
    return fits || FAIL(diag, "the input does not fit its register");
}

static bool exists(const struct lir_program *program, lir_reg reg)
{
    return reg != 0 && reg < program->regs.count;
}

static bool is_writable(const struct lir_program *program, lir_reg reg)
{
    return program->regs.at[reg].input == LIR_NOT_INPUT;
}

static bool has_type(const struct lir_program *program, lir_reg reg, enum lir_type type)
{
    if (type == LIR_NONE)
        return reg == 0;
    return exists(program, reg) &&
           program->regs.at[reg].class == lir_class_of(type, lir_is_vector(program, reg));
}

static bool verify_call(const struct lir_program *program, uint32_t index, struct diag *diag)
{
    if (index >= program->calls.count || program->calls.at[index].owner ||
        program->calls.at[index].tally.kind || program->calls.at[index].gate)
        return FAIL(diag, "no such call");
    const struct lir_call *call = &program->calls.at[index];
    if ((uint64_t)call->first + call->reads + call->writes > program->call_operands.count)
        return FAIL(diag, "the call's operands are out of range");
    for (uint32_t i = 0; i < call->reads + call->writes; i++) {
        lir_reg reg = program->call_operands.at[call->first + i];
        if (!exists(program, reg) || (i >= call->reads && !is_writable(program, reg)))
            return FAIL(diag, "operand %u of the call is no usable register", i);
    }
    return true;
}

static bool verify_guard(const struct lir_program *program, const struct lir_inst *inst,
                         struct diag *diag)
{
    const struct lir_call *call = &program->calls.at[inst->imm];
    return (call->reads >= COUNT_OF(inst->operand) && !call->writes &&
            memcmp(program->call_operands.at + call->first, inst->operand, sizeof inst->operand) ==
                0) ||
           FAIL(diag, "the call does not suit a guard");
}

/* Which registers must be vectors, and which must not. */
static bool shape_is_valid(const struct lir_program *program, const struct lir_inst *inst)
{
    bool to_vector = lir_is_vector(program, inst->result);
    bool to_mask = lir_ops[inst->op].result == LIR_MASK;
    bool from_vector = false;
    for (unsigned i = 0; i < 3; i++)
        from_vector |= lir_is_vector(program, inst->operand[i]);

    switch (lir_kind_of(inst)) {
    case LIR_KIND_COMPUTE: return to_vector || to_mask || !from_vector;
    case LIR_KIND_FIRST: return from_vector && !to_vector;
    case LIR_KIND_SHUFFLE: return to_vector && lir_is_vector(program, inst->operand[0]);
    case LIR_KIND_BALLOT: return !to_vector;
    case LIR_KIND_MERGE: return to_vector || to_mask;
    case LIR_KIND_LOAD: return to_vector == (from_vector || inst->space == LIR_PRIVATE);
    case LIR_KIND_ATOMIC: return to_vector;
    case LIR_KIND_CALL:
        return !lir_is_vector(program, inst->operand[1]) &&
               !lir_is_vector(program, inst->operand[2]);
    case LIR_KIND_CONTROL: return !to_vector && !(inst->invert && inst->op >= LIR_push);
    case LIR_KIND_MASK:
    case LIR_KIND_STORE:
    case LIR_KIND_FENCE: break;
    }
    return true;
}

static bool verify_inst(const struct lir_program *program, const struct lir_inst *inst,
                        struct diag *diag)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    if (inst->guest >= program->guests.count || inst->space >= LIR_SPACE_COUNT || inst->invert > 1)
        return FAIL(diag, "a field is out of range");
    if (!has_type(program, inst->result, info->result))
        return FAIL(diag, "the result has the wrong type");
    if (inst->result && !is_writable(program, inst->result))
        return FAIL(diag, "the result is an input");
    for (unsigned i = 0; i < 3; i++)
        if (!has_type(program, inst->operand[i], info->operand[i]))
            return FAIL(diag, "operand %u has the wrong type", i);
    if (!shape_is_valid(program, inst))
        return FAIL(diag, "scalars and vectors do not match");
    if (info->kind == LIR_KIND_ATOMIC &&
        (inst->imm >= LIR_ATOMIC_COUNT || inst->space == LIR_PRIVATE))
        return FAIL(diag, "no such atomic");
    return info->kind != LIR_KIND_CALL ||
           (verify_call(program, inst->imm, diag) &&
            (inst->op == LIR_call || verify_guard(program, inst, diag)));
}

static bool verify_block(const struct lir_program *program, const struct lir_block *block,
                         uint32_t first, struct diag *diag)
{
    if (block->first != first || block->count == 0 || block->count > program->insts.count - first)
        return FAIL(diag, "the block is empty or out of place");
    for (uint32_t i = 0; i < block->count; i++) {
        const struct lir_inst *inst = &program->insts.at[first + i];
        if (inst->op >= LIR_OP_COUNT)
            return FAIL(diag, "op %u is unknown", i);
        if ((lir_kind_of(inst) == LIR_KIND_CONTROL) != (i == block->count - 1))
            return FAIL(diag, "a block must have one control op, at its end");
        if (!verify_inst(program, inst, diag))
            return FAIL_AT(diag, "op %u (%s)", i, lir_ops[inst->op].name);
    }
    for (unsigned i = 0; i < lir_ops[lir_terminator(program, block)->op].successors; i++)
        if (block->next[i] >= program->blocks.count)
            return FAIL(diag, "successor b%u does not exist", block->next[i]);
    return true;
}

/* Handlers look for the first active lane, so there has to be one. */
static bool verify_empty_mask(const struct lir_program *program, const struct lir_block *block,
                              struct diag *diag)
{
    enum lir_op op = lir_terminator(program, block)->op;
    if (op != LIR_park && op != LIR_split && op != LIR_join)
        return true;
    uint32_t next = block->next[op != LIR_park];
    enum lir_op first_op = program->insts.at[program->blocks.at[next].first].op;
    return first_op == LIR_join || first_op == LIR_exit ||
           FAIL(diag, "b%u can be entered with no active lane", next);
}

static bool verify_tables(const struct lir_program *program, struct diag *diag)
{
    if (!program->regs.count || !program->guests.count || !program->blocks.count ||
        !program->strings.count || program->strings.at[program->strings.count - 1])
        return FAIL(diag, "a table is missing");
    if (program->regs.at[0].class != LIR_SCALAR32)
        return FAIL(diag, "register 0 is reserved");
    if (program->machine_regs > program->regs.count)
        return FAIL(diag, "the machine has more registers than the program");
    if (program->private_size % 8)
        return FAIL(diag, "private memory must come in units of 8 bytes");
    EACH (guest, program->guests)
        if (guest->file >= program->strings.count)
            return FAIL(diag, "a file name is out of range");
    for (lir_reg reg = 0; reg < program->regs.count; reg++)
        if (!verify_reg(program, reg, diag))
            return FAIL_AT(diag, "register %u", reg);
    return true;
}

bool lir_verify(const struct lir_program *program, struct diag *diag)
{
    if (!verify_tables(program, diag))
        return false;
    uint32_t first = 0;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        if (!verify_block(program, &program->blocks.at[i], first, diag))
            return FAIL_AT(diag, "b%u", i);
        first += program->blocks.at[i].count;
    }
    if (first != program->insts.count)
        return FAIL(diag, "some ops are in no block");
    for (uint32_t i = 0; i < program->blocks.count; i++)
        if (!verify_empty_mask(program, &program->blocks.at[i], diag))
            return FAIL_AT(diag, "b%u", i);
    return true;
}
