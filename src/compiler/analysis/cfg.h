/* A function's blocks in the order in which a warp goes through them.
 *
 * Every edge goes forward in this order, except the one from a loop's last block to its first, and
 * the blocks of a loop stand together. The function must have only two-way branches, and reducible
 * loops with one latch each. Unreachable blocks are left out. */
#pragma once

#include "compiler/ir/ir.h"

enum { NO_BLOCK = INT32_MAX };

struct loop {
    uint32_t first, last;
    const struct loop *parent;
};

struct cfg_block {
    LLVMBasicBlockRef block;
    const struct loop *loop; /* the innermost one, or NULL */
    uint32_t successor_count;
    uint32_t successor[2]; /* if two, they differ, and the first is for a true condition */
};

struct cfg {
    LLVMValueRef function;
    ARRAY(struct cfg_block) blocks;
    struct map index; /* plus one */
};

struct cfg cfg_build(LLVMValueRef function);

/* NO_BLOCK if it is unreachable. */
uint32_t cfg_index(const struct cfg *cfg, LLVMBasicBlockRef block);

static inline bool loop_contains(const struct loop *loop, uint32_t block)
{
    return loop->first <= block && block <= loop->last;
}

/* The outermost loop that one leaves by going from one block to another, or NULL. */
const struct loop *cfg_loop_left(const struct cfg *cfg, uint32_t from, uint32_t to);

static inline LLVMValueRef cfg_terminator(const struct cfg *cfg, uint32_t block)
{
    return LLVMGetBasicBlockTerminator(cfg->blocks.at[block].block);
}
