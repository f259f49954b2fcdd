/* QPU code as lane IR, a block at a time. All 16 lanes are always active, and conditions are
 * merges.
 *
 * A block runs straight until a branch or a thread switch takes effect, after its delay slots. */
#pragma once

#include "frontend/qpu/isa.h"

/* All blocks have the same registers. Rows of 16 words come first: those of the places rf0 to r5,
 * then these. The flags follow, and then constants. */
enum {
    ROW_TOP = AT_R5 + 1, /* what multop leaves for umul24 */
    ROW_LANE,            /* 0 to 15 */
    ROW_SCRATCH,
    QPU_ROWS = ROW_SCRATCH + 10,
    REG_FIRST_ROW = 1,
    REG_A = REG_FIRST_ROW + QPU_ROWS,
    REG_B,
};

/* What a block calls on, with what it reads and then writes. `helper` of a lir_call is one of
 * these, plus HELPER_ARGUMENT times the argument. */
enum qpu_helper {
    HELP_COMPUTE, /* a, b -> result; of an op */
    HELP_ROTATE,  /* value, r5 -> result; by a code as in qpu_inst, plus ROTATE_IN_QUADS */
    HELP_QUADS,   /* value -> lanes 0, 4, 8 and 12, each over its quad */
    HELP_WRITE,   /* value, lanes; to a peripheral's place */
    HELP_LOAD,    /* -> result; by a signal */
    HELP_BRANCH,  /* a register */
    HELP_SWITCH,
    HELP_REJECT,
    HELPER_ARGUMENT = 16,
    ROTATE_IN_QUADS = 64,
};

enum { BLOCK_LIMIT = 256 };

/* Guest instruction i + 1 is insts[i]. */
struct qpu_block {
    struct lir_program program;
    ARRAY(struct qpu_inst) insts;
};

/* From `count` words, or as many of them as belong to one block. False if memory runs out; the
 * block must be freed either way. */
bool qpu_translate(struct qpu_block *block, const uint8_t *words, uint32_t count);
void qpu_block_free(struct qpu_block *block);

/* Fills a program's registers, which must be none so far. */
bool qpu_add_registers(struct lir_program *program);
