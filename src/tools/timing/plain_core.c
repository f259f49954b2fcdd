/* A core without a fetch stage: a warp's next op is always at hand, and of those whose operands are
 * there, the one that has waited longest issues. */
#include "tools/timing/issue.h"

/* Finds the warp's next op that takes time, and puts the warp on the agenda for it. */
INLINE void refill(struct timed_core *core, struct timed_warp *warp)
{
    const struct timed_launch *launch = &core->timing->launch;
    struct stretch *stretch = warp->buffer;
    for (;; stretch->op++) {
        if (stretch->op == stretch->end) {
            warp->count = 0;
            if (!launch->feed(launch->context, warp, stretch)) {
                /* The feeder may have woken this very slot again. */
                agenda_set(&core->agenda, warp->slot, warp->is_woken ? warp->since : NEVER);
                return;
            }
            warp->count = 1;
        }
        if (stretch->op->class != CLASS_FORWARD)
            break;
        if (stretch->op->result)
            warp->results[stretch->op->result] = latest_operand(warp, stretch->op);
    }
    await_operands(core->timing, warp, stretch->op);
    agenda_set(&core->agenda, warp->slot, warp->since);
}

INLINE void issue(struct timed_core *core, struct timed_warp *warp, uint64_t cycle)
{
    const struct timed_op *op = warp->buffer->op;
    take_issue_port(core, warp, op, cycle);
    struct passage passage = dispatch(core, warp->buffer, cycle);
    await_unit(core->timing, warp, op, passage, cycle);
    expect_result(core->timing, warp, op, passage);
    warp->buffer->op++;
}

uint64_t plain_core_run(struct timed_core *core, uint64_t horizon)
{
    for (;;) {
        uint64_t cycle = MAX(agenda_first_cycle(&core->agenda), core->issue_free);
        if (cycle >= horizon || core->timing->is_stopped)
            return cycle;
        struct timed_warp *warp = &core->warps[agenda_first_slot(&core->agenda)];
        if (warp->count)
            issue(core, warp, cycle);
        warp->is_woken = false;
        refill(core, warp);
    }
}
