#include "target/vc4/isa/point.h"

bool vc4_branches_too_soon(const struct vc4_point *at, union vc4_inst inst)
{
    return inst.sig == SIGNAL_branch && at->branch.slots_left > 1;
}

struct vc4_branch vc4_point_step(struct vc4_point *at, union vc4_inst inst)
{
    struct vc4_branch due = {0};
    if (at->branch.slots_left == 1) {
        due = at->branch;
        at->branch = (struct vc4_branch){0};
    } else if (at->branch.slots_left) {
        at->branch.slots_left--;
    }
    if (inst.sig == SIGNAL_branch)
        at->branch = (struct vc4_branch){inst.reg ? 0 : vc4_branch_target(inst, at->pc),
                                         VC4_BRANCH_SLOTS, due.slots_left && !due.set,
                                         inst.cond_br != BRANCH_ALWAYS, inst.reg};
    if (at->end_in)
        at->has_ended = !--at->end_in;
    else if (inst.sig == SIGNAL_thrend)
        at->end_in = VC4_END_SLOTS;
    at->is_waiting = vc4_synchronizes(inst);
    at->pc += VC4_INST_SIZE;
    return due;
}

struct vc4_point vc4_point_at_target(struct vc4_point at, struct vc4_branch taken)
{
    at.pc = taken.target;
    at.computed_by = taken.is_computed ? taken.set + 1 : 0;
    return at;
}
