/* Which bits of a warp's registers have no value, as they follow the ops of a translation. */
#pragma once

#include "engine/warp.h"
#include "tools/check/shadow.h"
#include "tools/check/undefined.h"

enum { SHADOWED_LANES = 32 };

/* A mask has all ones or none in each lane. A zeroed one has all its values. */
struct register_shadow {
    bool is_tainted; /* otherwise the rest means nothing */
    struct origin origin;
    uint32_t undefined[SHADOWED_LANES];
};

/* An op that is about to run. */
struct shadowed_op {
    struct register_shadow *cells;
    lir_reg cell_count; /* the registers from there on always have values */
    const struct timeslice *timeslice;
    const struct lir_inst *inst;
    uint32_t pc;
};

void shadow_taint(struct register_shadow *cell);

static inline const struct register_shadow *shadow_of(const struct shadowed_op *op, lir_reg reg)
{
    static const struct register_shadow CLEAN = {0};
    return reg < op->cell_count && op->cells[reg].is_tainted ? &op->cells[reg] : &CLEAN;
}

/* Of a tainted register: this op, unless an earlier one has read those bits. */
static inline struct origin shadow_origin(const struct shadowed_op *op, lir_reg reg)
{
    struct origin origin = op->cells[reg].origin;
    return origin.pc ? origin : (struct origin){op->pc, reg};
}

struct bits shadow_bits(const struct shadowed_op *op, lir_reg reg, unsigned lane);

/* Sets the shadow of the result of an op that only computes. */
void shadow_follow(const struct shadowed_op *op);
