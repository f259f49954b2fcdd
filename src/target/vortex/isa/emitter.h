/* Emits the ops that fill the blocks of a translation. */
#pragma once

#include "target/vortex/isa/translate.h"

/* Every translation has these registers, in this order, and then its constants. */
enum {
    SCRATCH = RV_FIRST_ROW + RV_ROWS, /* one for each operand, and one for the result */
    RESULT_SCRATCH = SCRATCH + 3,
    WIDE_SCRATCH, /* two */
    CONDITION = WIDE_SCRATCH + 2,
    SCALAR_SCRATCH,
    LANES_SCRATCH, /* two scalars of 64 bits */
    ALL_LANES = LANES_SCRATCH + 2,
    FIRST_CONSTANT,
};

struct emitter {
    struct lir_program *program;
    unsigned variant;
    const struct rv_inst *inst;
    uint32_t guest; /* 0 for ops that count as no instruction */
    bool failed;    /* memory has run out */
};

#define EMIT(e, op, ...) emit(e, (struct lir_inst){(uint16_t)(op), __VA_ARGS__})

void emit_registers(struct emitter *e);
void emit(struct emitter *e, struct lir_inst inst);
lir_reg constant(struct emitter *e, uint32_t value);

static inline lir_reg source(const struct emitter *e, unsigned index)
{
    return RV_FIRST_ROW + e->inst->rs[index];
}

static inline lir_reg compute(struct emitter *e, lir_reg to, enum lir_op op, lir_reg a, lir_reg b)
{
    EMIT(e, op, .result = to, .operand = {a, b});
    return to;
}

/* For one that does not end the translation, and is no branch or jump. */
void emit_instruction(struct emitter *e);

/* These leave in CONDITION a branch's comparison, and the lanes in which a jalr does not go to that
 * address. */
void emit_comparison(struct emitter *e);
void emit_other_target(struct emitter *e, uint32_t target);

/* Makes that register the instruction's result. */
void emit_result(struct emitter *e, lir_reg value);
