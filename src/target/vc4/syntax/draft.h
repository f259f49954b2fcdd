/* An instruction in the making. The parts that semicolons separate are added in turn, and each
 * takes the place that vc4asm would give it. */
#pragma once

#include "target/vc4/syntax/value.h"

/* A zeroed one is whatever file B gives. */
struct operand {
    bool is_immediate;
    uint32_t word;
    struct named_register reg;
};

/* What one unit does. A zeroed one is not there. */
struct operation {
    bool is_there, sets_flags;
    bool is_move;      /* whose op is still to choose, unless it gives a constant */
    bool is_constant;  /* a move of `word` */
    bool repeats_byte; /* to make that word, which takes the packing of file A */
    bool is_pinned;    /* to the unit of its op */
    bool may_change;   /* its op to one of the other unit that gives the same */
    uint8_t op, condition;
    uint32_t word;
    struct named_register destination;
    struct operand operands[2];
};

enum part_kind { PART_OPERATION, PART_LOAD, PART_BRANCH, PART_READ, PART_SIGNAL };

struct part {
    enum part_kind kind;
    /* A read has the first one's first operand. Loads, branches and moves may have a second
     * destination. */
    struct operation operations[VC4_UNITS];
    union vc4_inst fields; /* a signal; or all of a load or a branch but its destinations */
    bool has_label;        /* a relative branch whose immediate is still the target's address */
};

struct draft {
    struct operation units[VC4_UNITS];
    struct operand reads[2];
    uint8_t read_count;
    uint8_t first_unit;    /* whose operands choose their files first */
    bool prefers_swap;     /* the value of `ws` if the destinations leave it open */
    bool has_label;        /* as a part's */
    union vc4_inst fields; /* likewise */
};

static const struct draft EMPTY_DRAFT = {.fields = {.sig = SIGNAL_none}};

/* After a failure the draft is of no more use. */
bool vc4_add_part(struct draft *draft, const struct part *part, struct diag *diag);

/* False if its parts do not fit in one word. */
bool vc4_encode(const struct draft *draft, union vc4_inst *inst, struct diag *diag);
/* The same for one that is known to fit, with vc4asm's savings: a constant by itself is loaded, and
 * a unit without a destination never writes. */
union vc4_inst vc4_finish(const struct draft *draft);

static inline enum vc4_unit unit_of(enum vc4_op op)
{
    return op >= VC4_mnop ? VC4_MUL : VC4_ADD;
}

/* A `nop` without a destination only steers what follows it, and gives way. */
static inline bool is_busy(const struct operation *operation)
{
    return operation->is_there &&
           (operation->is_move || vc4_ops[operation->op].operands || operation->sets_flags ||
            operation->destination.address != WRITE_NOTHING);
}

static inline bool has_same_operands(const struct operation *operation)
{
    const struct operand *a = operation->operands, *b = a + 1;
    return a->is_immediate == b->is_immediate &&
           (a->is_immediate ? a->word == b->word : memcmp(&a->reg, &b->reg, sizeof a->reg) == 0);
}
