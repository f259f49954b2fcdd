/* A core as Vortex has it: fetch, decode, a buffer for each warp, a scoreboard and issue. */
#include "tools/timing/issue.h"

/* An instruction whose warp's buffer is full holds up all that were fetched after it. */
INLINE void update_decode(struct timed_core *core)
{
    const struct fetched *next = &core->front.on_the_way[core->front.first];
    bool may_go = next->arrives != NEVER && next->warp->count < core->timing->pipeline.buffer_depth;
    core->front.decode_due = may_go ? next->arrives : NEVER;
}

OUTLINE void await_all_results(const struct timing *timing, struct timed_warp *warp)
{
    struct result latest = {0};
    for (uint32_t reg = 0; reg < timing->launch.registers; reg++)
        latest = later_of(latest, warp->results[reg]);
    charge(timing, warp, latest.ready, latest.instruction, latest.state);
}

/* Has the first op in the warp's buffer wait for its operands. */
INLINE void enter_scoreboard(struct timed_core *core, struct timed_warp *warp, bool rotates)
{
    const struct issue_batch *batch = warp->oldest;
    await_operands(core->timing, warp, batch->op);
    if (batch->op->status) {
        struct result status = warp->results[batch->op->status];
        charge(core->timing, warp, status.ready, status.instruction, status.state);
    }
    if (UNLIKELY(batch->op->drains))
        await_all_results(core->timing, warp);
    charge(core->timing, warp, batch->arrives, batch->op->instruction, STATE_fetch);
    if (rotates)
        core->front.offerable[warp->slot] = warp->since;
    else
        ready_set_add(&warp->slice->to_issue, warp->slot, warp->since);
}

/* Ops go through the operand stage in order. Once it is full behind one that its unit has yet to
 * accept, no warp can issue. That op is to blame for this, and for results that it has mostly
 * delayed. */
INLINE void issue_through_operand_stage(struct timed_core *core, struct timed_warp *warp,
                                        const struct issue_batch *batch)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    const struct timed_op *op = batch->op;
    struct issue_slice *slice = warp->slice;
    struct operand_stage *stage = &slice->operands;
    if (pipeline->slices_have_floats)
        core->floats = &core->float_units[slice - core->front.slices];
    if (stage->held.ready > warp->since)
        charge(core->timing, warp, stage->held.ready, stage->held.instruction, stage->held.state);
    take_issue_port(core, warp, op, core->now);

    bool is_held = stage->free > core->now + pipeline->operand_latency && stage->held.state;
    uint64_t start = MAX(core->now + pipeline->operand_latency, stage->free) + op->extra_cycles;
    struct completion completion = dispatch(core, batch, start);
    completion.done += op->extra_latency;
    if (is_held && holds_fetch(pipeline, op))
        charge(core->timing, warp, start, stage->held.instruction, stage->held.state);
    expect_result(core->timing, warp, op, completion);
    if (op->status)
        warp->results[op->status] =
            (struct result){completion.done, op->instruction, STATE_dependency};
    core->counts.operand_stalls += op->extra_cycles;
    if (op->result && is_held && start - core->now > completion.done - start)
        warp->results[op->result] = (struct result){warp->results[op->result].ready,
                                                    stage->held.instruction, stage->held.state};
    if (completion.accepted > start)
        stage->held = (struct result){0, op->instruction, completion.state};
    stage->free = completion.accepted + 1;
    stage->room_at[stage->next] = completion.accepted + pipeline->operand_round_trip;
    stage->next = stage->next + 1 < pipeline->operand_queue ? stage->next + 1 : 0;
    slice->issue_free = core->issue_free;
    if (stage->room_at[stage->next] > slice->issue_free)
        stage->held.ready = slice->issue_free = stage->room_at[stage->next];
}

INLINE void issue_directly(struct timed_core *core, struct timed_warp *warp,
                           const struct issue_batch *batch)
{
    take_issue_port(core, warp, batch->op, core->now);
    struct completion completion = dispatch(core, batch, core->now);
    completion.done += batch->op->extra_latency;
    await_unit(core->timing, warp, batch->op, completion, core->now);
    expect_result(core->timing, warp, batch->op, completion);
}

INLINE void issue(struct timed_core *core, uint32_t slot, bool rotates)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    struct timed_warp *warp = &core->warps[slot];
    const struct issue_batch *batch = warp->oldest;
    if (rotates)
        issue_directly(core, warp, batch);
    else
        issue_through_operand_stage(core, warp, batch);
    if (holds_fetch(pipeline, batch->op))
        ready_set_add(&core->front.to_fetch, slot, warp->since);
    if (rotates)
        core->front.offerable[slot] = NEVER;
    else
        warp->slice->to_issue.ready &= ~(1U << slot);
    warp->oldest = batch->next;
    if (--warp->count)
        enter_scoreboard(core, warp, rotates);
    else
        core->front.decoded &= ~(1U << slot);
    core->counts.issues++;
    if (warp->count + 1 != pipeline->buffer_depth)
        return;
    update_decode(core);
    if (core->front.full >> slot & 1)
        ready_set_add(&core->front.to_fetch, slot, core->now + 1);
    core->front.full &= ~(1U << slot);
}

/* Some warp must be ready. */
static uint32_t grant(struct issue_slice *slice, const struct timing *timing)
{
    uint32_t ready = slice->to_issue.ready, step = timing->pipeline.slices;
    if (timing->pipeline.is_greedy) {
        uint32_t from_last = ready & UINT32_MAX << slice->next;
        return slice->next = (uint32_t)__builtin_ctz(from_last ? from_last : ready);
    }
    uint32_t slot = ready >> slice->next & 1 ? slice->next : (uint32_t)__builtin_ctz(ready);
    slice->next = slot + step < timing->launch.slots ? slot + step : 0;
    return slot;
}

INLINE uint64_t slice_due(const struct issue_slice *slice)
{
    return MAX(ready_set_due(&slice->to_issue), slice->issue_free);
}

INLINE uint64_t slices_due(const struct front_end *front, uint32_t slices)
{
    uint64_t due = NEVER;
    for (uint32_t i = 0; i < slices; i++)
        due = MIN(due, slice_due(&front->slices[i]));
    return due;
}

INLINE void issue_in_slices(struct timed_core *core, uint32_t slices)
{
    for (struct issue_slice *slice = core->front.slices; slice < core->front.slices + slices;
         slice++)
        if (slice_due(slice) <= core->now && ready_set_at(&slice->to_issue, core->now))
            issue(core, grant(slice, core->timing), false);
}

/* This arbiter decides a cycle ahead, and is passed by while at most one buffer holds anything. */
INLINE void rotate(struct front_end *front, uint32_t decoded_before)
{
    uint32_t stayed = front->decoded & decoded_before, after = front->decoded & ~1U << front->next;
    if (decoded_before & (decoded_before - 1))
        front->offered = front->next;
    else if (front->decoded)
        front->offered = (uint32_t)__builtin_ctz(stayed ? stayed : front->decoded);
    if (front->decoded)
        front->next = (uint32_t)__builtin_ctz(after ? after : front->decoded);
}

INLINE void decode(struct timed_core *core, bool rotates)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    struct front_end *front = &core->front;
    struct timed_warp *warp = front->on_the_way[front->first].warp;
    struct issue_batch *batch = warp->vacant;
    core->counts.decode_stalls +=
        core->now - MAX(front->on_the_way[front->first].arrives, front->decode_free);
    front->decode_free = core->now + 1;
    front->on_the_way[front->first].arrives = NEVER;
    front->first = (front->first + 1) % MOST_FETCHING_WARPS;
    front->decoded |= 1U << warp->slot;
    bool is_full = pipeline->reserves_buffer && warp->count + 1 == pipeline->buffer_depth;
    *(is_full ? &front->full : &front->to_fetch.ready) |=
        (uint32_t)!holds_fetch(pipeline, batch->op) << warp->slot;
    batch->arrives = core->now + pipeline->buffer_latency;
    warp->vacant = batch->next;
    if (!warp->count++)
        enter_scoreboard(core, warp, rotates);
    update_decode(core);
}

/* False on a miss, after which the warp asks again once the line is there. */
INLINE bool find_code(struct timed_core *core, const struct timed_warp *warp,
                      const struct issue_batch *batch)
{
    uint64_t arrives = cache_read(core->code_cache, batch->address, core->now).arrives;
    if (arrives == core->now)
        return true;
    stats_at(core->timing, batch->op->instruction)->count[COUNT_fetch_miss_cycles] +=
        arrives - core->now;
    core->counts.fetch_latency += arrives - core->now;
    core->front.missed |= 1U << warp->slot;
    ready_set_add(&core->front.to_fetch, warp->slot, arrives);
    return false;
}

/* The cycles that a request spends on its way to a shared cache, and back. */
static uint64_t arbitrate(struct timed_core *core)
{
    struct front_end *front = &core->front;
    uint64_t asks = MAX(core->now, front->port_free),
             taken = cache_take_port(core->code_cache, asks);
    front->port_free = taken + 1;
    core->counts.fetch_stalls += taken - asks;
    return taken - core->now + core->timing->pipeline.arbiter_latency;
}

/* For the lowest warp that is ready. */
INLINE void fetch(struct timed_core *core)
{
    const struct timed_launch *launch = &core->timing->launch;
    struct front_end *front = &core->front;
    struct timed_warp *warp = &core->warps[__builtin_ctz(front->to_fetch.ready)];
    struct issue_batch *batch = warp->vacant;
    bool asks_again = front->missed >> warp->slot & 1;
    front->to_fetch.ready &= ~(1U << warp->slot);
    front->missed &= ~(1U << warp->slot);
    if (!asks_again &&
        !(launch->feed(launch->context, warp, batch) && find_code(core, warp, batch)))
        return;
    uint64_t latency = core->timing->machine->fetch_latency - 1 +
                       (core->timing->pipeline.arbiter_latency ? arbitrate(core) : 0);
    core->counts.fetches++;
    core->counts.fetch_latency += latency;
    front->on_the_way[front->end++ % MOST_FETCHING_WARPS] =
        (struct fetched){core->now + latency, warp};
    update_decode(core);
}

/* While nothing else happens before `until`, the arbiter just goes round. Returns the cycle at
 * which it offers a warp that may be ready, or else that one. */
INLINE uint64_t rotate_idly(struct front_end *front, uint64_t cycle, uint64_t until)
{
    uint32_t decoded = front->decoded;
    for (; cycle < until && front->offerable[front->offered] > cycle; cycle++)
        rotate(front, decoded);
    return cycle;
}

INLINE uint64_t run(struct timed_core *core, uint64_t horizon, bool rotates, uint32_t slices)
{
    struct front_end *front = &core->front;
    for (;; core->now++) {
        uint32_t decoded = front->decoded;
        uint64_t decodes = front->decode_due, fetches = ready_set_due(&front->to_fetch);
        uint64_t others = MIN(MIN(decodes, fetches), horizon), issues = NEVER;
        if (!rotates)
            issues = slices_due(front, slices);
        else if (decoded)
            issues = rotate_idly(front, core->now, others);
        uint64_t cycle = MAX(core->now, MIN(MIN(decodes, fetches), issues));
        if (cycle >= horizon || core->timing->is_stopped) {
            core->now = rotates && decoded ? issues : core->now;
            return cycle;
        }
        core->counts.decoded_cycles += decoded ? cycle + 1 - core->now : 0;
        core->now = cycle;
        if (!rotates)
            issue_in_slices(core, slices);
        else if (decoded && MAX(front->offerable[front->offered], core->issue_free) <= cycle)
            issue(core, front->offered, true);
        if (fetches <= cycle && ready_set_at(&front->to_fetch, cycle))
            fetch(core);
        if (decodes <= cycle)
            decode(core, rotates);
        if (rotates)
            rotate(front, decoded);
    }
}

OUTLINE uint64_t run_rotating(struct timed_core *core, uint64_t horizon)
{
    return run(core, horizon, true, 1);
}

OUTLINE uint64_t run_sliced(struct timed_core *core, uint64_t horizon)
{
    return run(core, horizon, false, core->timing->pipeline.slices);
}

uint64_t fetching_core_run(struct timed_core *core, uint64_t horizon)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    return pipeline->rotates      ? run_rotating(core, horizon)
           : pipeline->slices > 1 ? run_sliced(core, horizon)
                                  : run(core, horizon, false, 1);
}
