/* QPU code as lane IR, a translation at a time: what fixed branches reach from one point.
 *
 * All 16 lanes are always active, and conditions are merges. A block runs straight until a branch
 * or a thread switch takes effect, after its delay slots. A switch is a `barrier` op, which is
 * passed by while REG_YIELDS is empty. */
#pragma once

#include "target/v3d/isa/point.h"

/* All translations have the same registers. A frame starts with rows of 16 words: those of the
 * places rf0 to r5, then these. From the scratch rows on, nothing outlasts its instruction. */
enum {
    ROW_WORK_ITEM = 2, /* rf2 starts with its group's z, its part of shared memory, and its index */
    ROW_TOP = AT_R5 + 1, /* what multop leaves for umul24 */
    ROW_LANE,            /* 0 to 15 */
    ROW_SCRATCH,
    QPU_ROWS = ROW_SCRATCH + 10,
    REG_A = 1,
    REG_B,
    REG_YIELDS,
    REG_VOTES, /* the lanes that decide the pending branch */
    REG_FIRST_ROW,
    REG_ROWS_END = REG_FIRST_ROW + QPU_ROWS,
    REG_TEST = REG_ROWS_END, /* what goes into the flags */
    REG_LANES,               /* that a condition chooses */
    REG_NO_LANES,
    REG_ALL_LANES,
    REG_LANE_0,
    REG_IMMEDIATE,
};

/* What a translation calls on, with what it reads and then writes. `helper` of a lir_call is one of
 * these, plus HELPER_ARGUMENT times the argument. */
enum qpu_helper {
    HELP_COMPUTE,   /* a, b -> result; of an op. A vote's b is 1 in the lanes that it chooses */
    HELP_WRITE,     /* value, lanes; to a peripheral's place */
    HELP_LOAD,      /* -> result; by a signal */
    HELP_CONFIGURE, /* the TMU, with the next uniform */
    HELP_LIVE,      /* -> lanes; that are live or, with an argument of 2, in a live quad */
    HELP_SET_LIVE,  /* value, lanes */
    HELP_BRANCH,    /* a register, votes; by a qpu_decision. For links, uniforms and targets */
    HELP_REJECT,
    HELPER_ARGUMENT = 16,
};

struct qpu_guest {
    uint32_t pc;
    uint64_t word;
    struct qpu_inst inst;
};

struct qpu_translation {
    struct lir_program program;
    ARRAY(struct qpu_guest) guests; /* guest instruction i + 1 of the program is guests[i] */
    ARRAY(struct qpu_point) points; /* where each block starts; an `exit` leaves for its own */
};

struct qpu_source {
    const struct v3d_version *version;
    bool (*fetch)(const void *context, uint32_t pc, uint64_t *word); /* false outside memory */
    const void *context;
    bool is_stepwise; /* a translation ends at the first branch or switch, so its guests run in
                         order */
};

/* The entry must be in memory. False if the host's runs out; the result must be freed either way.
 */
bool qpu_translate(struct qpu_translation *translation, const struct qpu_source *source,
                   struct qpu_point entry);
void qpu_translation_free(struct qpu_translation *translation);

/* The point of the block that holds that op. */
const struct qpu_point *qpu_point_at(const struct qpu_translation *translation, uint32_t inst);

/* False if the register is only the translator's own. */
bool qpu_name_register(lir_reg reg, char name[16]);

/* Fills a program's registers, which must be none so far. */
bool qpu_add_registers(struct lir_program *program);
