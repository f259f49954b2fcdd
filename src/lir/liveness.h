/* Which registers hold something that is still needed, where each block starts. */
#pragma once

#include "lir/lir.h"

struct liveness {
    uint64_t *bits; /* by block, and then by register; constants are never live */
    uint32_t words; /* for each block */
};

/* False if memory runs out. The caller frees `bits`. */
bool liveness_find(struct liveness *liveness, const struct lir_program *program);

/* Adds to a set of `words` words the registers that a block names. Block 0 adds the inputs and the
 * machine's registers too. */
void liveness_add_named(uint64_t *set, const struct lir_program *program, uint32_t block);

/* Drops from a block's registers those that the set lacks. */
void liveness_keep(struct liveness *liveness, uint32_t block, const uint64_t *set);

static inline bool liveness_has(const struct liveness *liveness, uint32_t block, lir_reg reg)
{
    return liveness->bits[(size_t)block * liveness->words + reg / 64] >> reg % 64 & 1;
}

/* The first live register after `reg`, or 0. */
lir_reg liveness_next(const struct liveness *liveness, uint32_t block, lir_reg reg);

#define EACH_LIVE(reg, liveness, block) \
    for (lir_reg reg = 0; ((reg) = liveness_next(liveness, block, reg));)
