/* The issue of one op, as both kinds of core have it. */
#pragma once

#include "tools/timing/stages.h"

INLINE struct result later_of(struct result first, struct result second)
{
    return __builtin_unpredictable(second.ready > first.ready) ? second : first;
}

/* Most ops have at most two, at the front. */
INLINE struct result latest_operand(const struct timed_warp *warp, const struct timed_op *op)
{
    const struct result *results = warp->results;
    const uint32_t *operands = op->operands;
    struct result latest = later_of(results[operands[0]], results[operands[1]]);
    if (UNLIKELY(operands[2] | operands[3]))
        latest = later_of(later_of(latest, results[operands[2]]), results[operands[3]]);
    return latest;
}

/* Charges the warp's wait for the operands of that op. */
INLINE void await_operands(const struct timing *timing, struct timed_warp *warp,
                           const struct timed_op *op)
{
    struct result latest = latest_operand(warp, op);
    charge(timing, warp, latest.ready, latest.instruction, latest.state);
}

INLINE bool holds_fetch(const struct pipeline *pipeline, const struct timed_op *op)
{
    return pipeline->classes[op->class].holds_fetch;
}

__attribute__((cold)) static inline void tell_of_issue(const struct timing *timing,
                                                       const struct timed_warp *warp,
                                                       const struct timed_op *op, uint64_t cycle)
{
    if (!op->continues)
        TOOLS_CALL(timing->listeners, issue, warp->warp, cycle - timing->start);
}

/* The warp must be ready by that cycle. */
INLINE void take_issue_port(struct timed_core *core, struct timed_warp *warp,
                            const struct timed_op *op, uint64_t cycle)
{
    struct timing *timing = core->timing;
    const struct class_timing *class = &timing->pipeline.classes[op->class];
    uint64_t *busy = timing->launch.profile->usage.busy;
    uint32_t held = class->issue + op->extra_cycles;
    if (UNLIKELY(timing->listeners))
        tell_of_issue(timing, warp, op, cycle);
    if (UNLIKELY(cycle + held > warp->next_sample)) {
        charge(timing, warp, cycle, op->instruction, STATE_other_warps);
        charge(timing, warp, cycle + held, op->instruction, STATE_issue);
    } else { /* the same, in fewer steps */
        uint64_t *cycles = stats_at(timing, op->instruction)->cycles;
        cycles[STATE_other_warps] += cycle - warp->since;
        cycles[STATE_issue] += held;
        warp->since = cycle + held;
    }
    core->issue_free = cycle + held;
    busy[class->unit] += held;
    timing->issued++;
}

/* Hands an op to its unit. */
INLINE struct completion dispatch(struct timed_core *core, const struct issue_batch *batch,
                                  uint64_t cycle)
{
    const struct timed_op *op = batch->op;
    const struct class_timing *class = &core->timing->pipeline.classes[op->class];
    if (LIKELY(class->is_simple))
        return (struct completion){cycle, cycle + class->latency, STATE_dependency};
    if (op->class >= CLASS_LOAD && op->class <= CLASS_FENCE)
        return access_memory(core, op, &batch->request, cycle);
    if (UNLIKELY(op->class == CLASS_TEXTURE))
        return sample_texture(core, op, &batch->request, cycle);
    if (class->special || class->uses_float_queue)
        return compute_slowly(core, op, cycle);
    return (struct completion){cycle, cycle + class->latency, STATE_dependency};
}

/* Where an op that its unit has yet to accept holds up just its own warp. */
INLINE void await_unit(const struct timing *timing, struct timed_warp *warp,
                       const struct timed_op *op, struct completion completion, uint64_t cycle)
{
    if (completion.accepted > cycle)
        charge(timing, warp, completion.accepted + timing->pipeline.classes[op->class].issue,
               op->instruction, completion.state);
}

/* Notes when the op's result will be there. That of a branch is its link. */
INLINE void expect_result(const struct timing *timing, struct timed_warp *warp,
                          const struct timed_op *op, struct completion completion)
{
    struct result result = {completion.done, op->instruction,
                            completion.state == STATE_unit ? STATE_dependency : completion.state};
    if (holds_fetch(&timing->pipeline, op)) {
        charge(timing, warp, completion.done, op->instruction,
               op->class == CLASS_BARRIER ? STATE_barrier : STATE_branch);
        result.ready = completion.accepted + timing->pipeline.classes[CLASS_INTEGER].latency;
    }
    if (op->result)
        warp->results[op->result] = result;
    warp->last_instruction = op->instruction;
}
