#include "target/rogue/translate/emitter.h"

void refuse(struct emitter *e, const char *what)
{
    if (e->has_failed)
        return;
    struct bytes text = {0};
    usc_print(e->group, &text);
    diag_set(e->diag, "%s:%td: heddle cannot run %s: %s", e->shader->name,
             e->group - e->shader->groups.at + 1, what, bytes_text(&text));
    bytes_free(&text);
    e->has_failed = true;
}

static void expect_memory(struct emitter *e, bool is_there)
{
    if (!is_there && !e->has_failed)
        e->has_failed = !FAIL_NO_MEMORY(e->diag);
}

lir_reg new_register(struct emitter *e, enum lir_class class)
{
    expect_memory(e, ARRAY_PUSH(e->program->regs, (struct lir_reg_info){class}));
    return e->has_failed ? 0 : e->program->regs.count - 1;
}

lir_reg spare(struct emitter *e, enum lir_class class)
{
    struct spares *spares = &e->spares[class];
    if (spares->used == spares->all.count) {
        lir_reg reg = new_register(e, class);
        expect_memory(e, ARRAY_PUSH(spares->all, reg));
    }
    return e->has_failed ? 0 : spares->all.at[spares->used++];
}

lir_reg input(struct emitter *e, enum lir_class class, enum lir_input kind, uint64_t value)
{
    struct known_input wanted = {{class, kind, value}}, *known = TABLE_FIND(e->inputs, &wanted.key);
    if (known)
        return known->reg;
    if ((wanted.reg = new_register(e, class)))
        e->program->regs.at[wanted.reg] = wanted.key;
    expect_memory(e, TABLE_ADD(e->inputs, wanted));
    return wanted.reg;
}

lir_reg immediate(struct emitter *e, uint32_t value)
{
    return input(e, LIR_SCALAR32, LIR_CONSTANT, value);
}

lir_reg all_lanes_if(struct emitter *e, bool holds)
{
    return input(e, LIR_MASK_REG, LIR_CONSTANT, holds ? low_bits(USC_LANES) : 0);
}

lir_reg parameter(struct emitter *e, size_t offset)
{
    return input(e, LIR_SCALAR32, LIR_PARAMETER, offset);
}

void append(struct emitter *e, struct lir_inst inst)
{
    inst.guest = e->guest;
    expect_memory(e, ARRAY_PUSH(e->program->insts, inst));
}

lir_reg compute(struct emitter *e, enum lir_op op, lir_reg a, lir_reg b, lir_reg c)
{
    struct lir_inst inst = {(uint16_t)op, .operand = {a, b, c}};
    bool is_vector = false;
    for (unsigned i = 0; i < 3; i++)
        is_vector |= lir_is_vector(e->program, inst.operand[i]) ||
                     (lir_ops[op].operand[i] == LIR_MASK && op != LIR_ballot);
    inst.result = spare(e, lir_class_of(lir_ops[op].result, is_vector));
    append(e, inst);
    return inst.result;
}

lir_reg as_vector(struct emitter *e, lir_reg reg)
{
    if (lir_is_vector(e->program, reg))
        return reg;
    lir_reg copy = spare(e, LIR_VECTOR32);
    append(e, (struct lir_inst){LIR_mov_i32, .result = copy, {reg}});
    return copy;
}

void call(struct emitter *e, enum usc_helper helper, const lir_reg *operands, uint32_t reads,
          uint32_t writes)
{
    struct lir_program *program = e->program;
    uint32_t line = (uint32_t)(e->group - e->shader->groups.at) + 1;
    append(e, (struct lir_inst){LIR_call, .imm = program->calls.count});
    expect_memory(e, ARRAY_PUSH(program->calls,
                                (struct lir_call){helper + line * USC_HELPERS,
                                                  program->call_operands.count, reads, writes}));
    for (uint32_t i = 0; i < reads + writes; i++)
        expect_memory(e, ARRAY_PUSH(program->call_operands, operands[i]));
}

void end_block(struct emitter *e, struct lir_inst inst, uint32_t first, uint32_t second)
{
    struct lir_program *program = e->program;
    uint32_t number = program->blocks.count;
    const struct lir_block *last = number ? &program->blocks.at[number - 1] : NULL;
    struct lir_block block = {last ? last->first + last->count : 0};
    append(e, inst);
    block.count = program->insts.count - block.first;
    for (uint32_t which = 0; which < lir_ops[inst.op].successors; which++) {
        uint32_t to = which ? second : first;
        block.next[which] = number + (to == NEXT_BLOCK ? 1 : to == BLOCK_AFTER_NEXT ? 2 : 0);
        if (to < BLOCK_AFTER_NEXT)
            expect_memory(e, ARRAY_PUSH(e->links, (struct link){number, which, to}));
    }
    expect_memory(e, ARRAY_PUSH(program->blocks, block));
}
