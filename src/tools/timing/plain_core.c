/* A core without a fetch stage: a warp's next op is always at hand, and of those whose operands are
 * there, the one that has waited longest issues. */
#include "tools/timing/issue.h"

/* Finds the warp's next op that takes time, and puts the warp on the event queue for it. Returns
 * the first entry of that. */
INLINE uint64_t refill(struct timed_core *core, struct timed_warp *warp)
{
    const struct timed_launch *launch = &core->timing->launch;
    struct issue_batch *batch = warp->oldest;
    for (;; batch->op++) {
        if (batch->op == batch->end) {
            warp->count = 0;
            warp->is_woken = false;
            /* The adapter may have woken this very slot again. */
            if (!launch->feed(launch->context, warp, batch))
                return event_queue_set(&core->event_queue, warp->slot,
                                       warp->is_woken ? warp->since : NEVER);
            warp->count = 1;
        }
        if (batch->op->class != CLASS_FORWARD)
            break;
        if (batch->op->result)
            warp->results[batch->op->result] = latest_operand(warp, batch->op);
    }
    await_operands(core->timing, warp, batch->op);
    return event_queue_set(&core->event_queue, warp->slot, warp->since);
}

OUTLINE void issue(struct timed_core *core, struct timed_warp *warp, uint64_t cycle)
{
    const struct timed_op *op = warp->oldest->op;
    take_issue_port(core, warp, op, cycle);
    struct completion completion = dispatch(core, warp->oldest, cycle);
    await_unit(core->timing, warp, op, completion, cycle);
    expect_result(core->timing, warp, op, completion);
    warp->oldest->op++;
}

/* The same as `issue`, for an op that has its result after a fixed time and holds nothing up. */
INLINE void issue_simply(struct timed_core *core, struct timed_warp *warp,
                         const struct class_timing *class, uint64_t cycle)
{
    const struct timed_op *op = warp->oldest->op++;
    struct result result = {cycle + class->latency, op->instruction, STATE_dependency};
    take_issue_port(core, warp, op, cycle);
    if (op->result)
        warp->results[op->result] = result;
    warp->last_instruction = result.instruction;
}

uint64_t plain_core_run(struct timed_core *core, uint64_t horizon)
{
    const struct timing *timing = core->timing;
    for (uint64_t first = event_queue_first(&core->event_queue);;) {
        uint64_t cycle = MAX(event_cycle(first), core->issue_free);
        if (cycle >= horizon || timing->is_stopped)
            return cycle;
        struct timed_warp *warp = &core->warps[event_slot(first)];
        if (warp->count) {
            const struct class_timing *class = &timing->pipeline.classes[warp->oldest->op->class];
            if (LIKELY(class->is_simple))
                issue_simply(core, warp, class, cycle);
            else
                issue(core, warp, cycle);
        }
        first = refill(core, warp);
    }
}
