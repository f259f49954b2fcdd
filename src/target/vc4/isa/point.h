/* The control state of a program, and how instructions move it on. */
#pragma once

#include "target/vc4/isa/isa.h"

/* A branch may stand in the last delay slot of another. So there are two sets of registers for
 * their outcomes and targets. */
enum { BRANCH_SETS = 2 };

struct vc4_branch {
    uint32_t target;    /* unless it is computed */
    uint8_t slots_left; /* 0 for no branch */
    uint8_t set;
    bool is_conditional, is_computed;
};

/* Where a program is, with all that the instructions before have left pending. It has no padding.
 */
struct vc4_point {
    uint32_t pc;
    struct vc4_branch branch;
    uint8_t end_in;      /* instructions; 0 before the signal */
    uint8_t computed_by; /* if not 0, one more than the set that has the pc */
    bool is_waiting;     /* for a semaphore or the mutex */
    bool has_ended;
};

/* Where a branch at that address links to, and counts a relative target from. */
static inline uint32_t vc4_link_address(uint32_t pc)
{
    return pc + (1 + VC4_BRANCH_SLOTS) * VC4_INST_SIZE;
}

/* Without what its register adds. */
static inline uint32_t vc4_branch_target(union vc4_inst inst, uint32_t pc)
{
    return inst.immediate + (inst.rel ? vc4_link_address(pc) : 0);
}

/* Whether it is a branch in the first two delay slots of another, which the chip cannot run. */
bool vc4_branches_too_soon(const struct vc4_point *at, union vc4_inst inst);

/* Goes over one instruction. Returns the branch that takes effect after it, if any. */
struct vc4_branch vc4_point_step(struct vc4_point *at, union vc4_inst inst);
struct vc4_point vc4_point_at_target(struct vc4_point at, struct vc4_branch taken);
