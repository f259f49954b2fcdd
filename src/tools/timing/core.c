/* One core: fetch, decode and issue, all in order, with a scoreboard between the last two. */
#include "tools/timing/stages.h"

INLINE struct result latest_operand(const struct timed_warp *warp, const struct timed_op *op)
{
    const struct result *latest = &warp->results[op->operands[0]];
    for (unsigned i = 1; i < COUNT_OF(op->operands); i++) {
        const struct result *operand = &warp->results[op->operands[i]];
        latest = operand->ready > latest->ready ? operand : latest;
    }
    return *latest;
}

/* Puts the warp on the agenda for when the operands of its next op are there. */
INLINE void await_operands(struct timed_core *core, struct timed_warp *warp,
                           const struct stretch *stretch, bool fetches)
{
    struct result latest = latest_operand(warp, stretch->op);
    charge(core->timing, warp, latest.ready, latest.instruction, latest.state);
    if (fetches)
        charge(core->timing, warp, stretch->arrives, stretch->op->instruction, STATE_fetch);
    agenda_set(&core->agenda, warp->slot, warp->since);
}

/* Without a fetch stage: finds the warp's next op that takes time. */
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
    await_operands(core, warp, stretch, false);
}

static struct passage compute_slowly(struct timed_core *core, const struct timed_op *op,
                                     uint64_t cycle)
{
    const struct class_timing *class = &core->timing->pipeline.classes[op->class];
    struct passage passage = {cycle, .state = STATE_unit};
    uint64_t start = cycle, *place = &(uint64_t){0};
    if (class->uses_float_queue && core->floats.depth) {
        uint64_t *dispatched = queue_place(&core->float_dispatch);
        place = queue_place(&core->floats);
        passage.accepted = MAX(cycle, *dispatched);
        start = MAX(passage.accepted, MAX(*place, core->float_free));
        core->float_free = start + 1;
        *dispatched = start + core->float_dispatch.depth;
    }
    if (class->special) {
        uint64_t *dispatched = queue_place(&core->special_dispatch);
        passage.accepted = MAX(passage.accepted, *dispatched);
        *dispatched = start = MAX(start, core->special_free);
        core->special_free = start + class->special;
        core->timing->launch.profile->usage.busy[UNIT_special] += class->special;
        tally_at(core->timing, op->instruction)->count[COUNT_special_cycles] += class->special;
    }
    passage.done = start + class->latency;
    *place = passage.done - core->timing->pipeline.outside_floats;
    return passage;
}

static void set_fetch_due(struct fetch_stage *fetch, uint32_t slot, uint64_t cycle)
{
    fetch->due[slot] = cycle;
    fetch->first_due = MIN(fetch->first_due, cycle);
}

INLINE bool holds_fetch(const struct pipeline *pipeline, const struct timed_op *op)
{
    return op->class >= CLASS_BRANCH && pipeline->classes[op->class].latency;
}

/* Hands an op to its unit. */
INLINE struct passage dispatch(struct timed_core *core, const struct stretch *stretch,
                               uint64_t cycle, bool fetches)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    const struct timed_op *op = stretch->op;
    const struct class_timing *class = &pipeline->classes[op->class];
    if (op->class >= CLASS_LOAD && op->class <= CLASS_FENCE)
        return access_memory(core, op, &stretch->request, cycle);
    if (class->special || (fetches && class->uses_float_queue))
        return compute_slowly(core, op, cycle);
    return (struct passage){cycle, cycle + class->latency, STATE_dependency};
}

/* Ops go through the operand stage in order. Once it is full behind one that its unit has yet to
 * accept, no warp can issue. */
static void leave_operand_stage(struct timed_core *core, const struct timed_op *op, uint64_t cycle,
                                struct passage passage)
{
    struct operand_stage *stage = &core->operands;
    const struct pipeline *pipeline = &core->timing->pipeline;
    if (passage.accepted > cycle + op->extra_cycles)
        stage->last = (struct result){0, op->instruction, passage.state};
    stage->free = passage.accepted + 1;
    stage->room_at[stage->next] =
        passage.accepted + pipeline->operand_round_trip - pipeline->operand_latency;
    stage->next = stage->next + 1 < pipeline->operand_queue ? stage->next + 1 : 0;
    if (stage->room_at[stage->next] > core->issue_free)
        stage->last.ready = core->issue_free = stage->room_at[stage->next];
}

INLINE void execute(struct timed_core *core, struct timed_warp *warp, const struct stretch *stretch,
                    uint64_t cycle, bool fetches)
{
    struct timing *timing = core->timing;
    const struct timed_op *op = stretch->op;
    const struct class_timing *class = &timing->pipeline.classes[op->class];
    uint64_t *busy = timing->launch.profile->usage.busy;
    uint32_t held = class->issue + op->extra_cycles;
    bool is_staged = fetches && timing->pipeline.operand_queue;
    if (is_staged && core->operands.last.ready > warp->since)
        charge(timing, warp, core->operands.last.ready, core->operands.last.instruction,
               core->operands.last.state);
    charge(timing, warp, cycle, op->instruction, STATE_other_warps);
    charge(timing, warp, cycle + held, op->instruction, STATE_issue);
    core->issue_free = cycle + held;
    busy[UNIT_issue] += held;
    busy[class->unit] += held;

    uint64_t start =
        (is_staged ? MAX(cycle + timing->pipeline.operand_latency, core->operands.free) : cycle) +
        op->extra_cycles;
    struct passage passage = dispatch(core, stretch, start, fetches);
    if (is_staged)
        leave_operand_stage(core, op, start - op->extra_cycles, passage);
    else if (passage.accepted > start)
        charge(timing, warp, passage.accepted + class->issue, op->instruction, passage.state);

    struct result result = {passage.done, op->instruction,
                            passage.state == STATE_unit ? STATE_dependency : passage.state};
    if (holds_fetch(&timing->pipeline, op)) {
        charge(timing, warp, passage.done, op->instruction,
               op->class == CLASS_BARRIER ? STATE_barrier : STATE_branch);
        if (fetches)
            set_fetch_due(&core->fetch, warp->slot, warp->since);
        result.ready = start + timing->pipeline.classes[CLASS_INTEGER].latency;
    }
    if (op->result)
        warp->results[op->result] = result;
    warp->last_instruction = op->instruction;
    timing->issued++;
}

static uint64_t run_without_fetch(struct timed_core *core, uint64_t horizon)
{
    for (;;) {
        uint64_t cycle = MAX(agenda_first_cycle(&core->agenda), core->issue_free);
        if (cycle >= horizon || core->timing->is_stopped)
            return cycle;
        struct timed_warp *warp = &core->warps[agenda_first_slot(&core->agenda)];
        if (warp->count) {
            execute(core, warp, warp->buffer, cycle, false);
            warp->buffer->op++;
        }
        warp->is_woken = false;
        refill(core, warp);
    }
}

static struct stretch *buffered(const struct timed_warp *warp, uint32_t index)
{
    return &warp->buffer[(warp->first + index) % BUFFER_RING];
}

/* Some warp must be ready. */
static uint32_t grant(struct timed_core *core)
{
    uint32_t slots = core->timing->launch.slots, slot = core->fetch.next_offered;
    if (agenda_cycle_of(&core->agenda, slot) > core->now)
        for (slot = 0; agenda_cycle_of(&core->agenda, slot) > core->now;)
            slot++;
    core->fetch.next_offered = slot + 1 < slots ? slot + 1 : 0;
    return slot;
}

static void issue(struct timed_core *core)
{
    uint32_t slot = core->timing->pipeline.rotates ? core->fetch.offered : grant(core);
    if (MAX(agenda_cycle_of(&core->agenda, slot), core->issue_free) > core->now)
        return;
    struct timed_warp *warp = &core->warps[slot];
    execute(core, warp, buffered(warp, 0), core->now, true);
    warp->first++;
    if (--warp->count) {
        await_operands(core, warp, buffered(warp, 0), true);
    } else {
        agenda_set(&core->agenda, slot, NEVER);
        core->fetch.decoded &= ~(1U << slot);
    }
}

/* An instruction whose warp's buffer is full holds up all that were fetched after it. */
static uint64_t decode_due(const struct timed_core *core)
{
    const struct timed_warp *warp = &core->warps[core->fetch.on_the_way[core->fetch.first]];
    return core->fetch.count && warp->count < core->timing->pipeline.buffer_depth
               ? buffered(warp, warp->count)->arrives
               : NEVER;
}

static void decode(struct timed_core *core)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    struct fetch_stage *fetch = &core->fetch;
    struct timed_warp *warp = &core->warps[fetch->on_the_way[fetch->first]];
    struct stretch *stretch = buffered(warp, warp->count);
    fetch->first = (fetch->first + 1) % VORTEX_MAX_WARPS;
    fetch->count--;
    fetch->decoded |= 1U << warp->slot;
    stretch->arrives = core->now + pipeline->buffer_latency;
    if (!holds_fetch(pipeline, stretch->op))
        set_fetch_due(fetch, warp->slot, core->now + 1);
    if (!warp->count++)
        await_operands(core, warp, stretch, true);
}

/* Takes the lowest warp that is due off the list. */
static struct timed_warp *choose_to_fetch(struct timed_core *core)
{
    struct fetch_stage *fetch = &core->fetch;
    uint32_t slots = core->timing->launch.slots, due = 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        due |= (uint32_t)(fetch->due[slot] <= core->now) << slot;
    struct timed_warp *warp = &core->warps[__builtin_ctz(due)];
    uint64_t first = fetch->due[warp->slot] = NEVER;
    for (uint32_t slot = 0; slot < slots; slot++)
        first = MIN(first, fetch->due[slot]);
    fetch->first_due = first;
    return warp;
}

/* After a miss, the warp asks again once the line is there. */
static void fetch(struct timed_core *core)
{
    struct timing *timing = core->timing;
    struct fetch_stage *fetch = &core->fetch;
    struct timed_warp *warp = choose_to_fetch(core);
    struct stretch *stretch = buffered(warp, warp->count);
    if (fetch->missed >> warp->slot & 1) {
        fetch->missed &= ~(1U << warp->slot);
    } else {
        if (!timing->launch.feed(timing->launch.context, warp, stretch))
            return;
        uint64_t arrives =
            cache_read(core->code_cache, &timing->dram, stretch->address, core->now).arrives;
        if (arrives > core->now) {
            tally_at(timing, stretch->op->instruction)->count[COUNT_fetch_miss_cycles] +=
                arrives - core->now;
            fetch->missed |= 1U << warp->slot;
            set_fetch_due(fetch, warp->slot, arrives);
            return;
        }
    }
    stretch->arrives = core->now + timing->machine->fetch_latency - 1;
    fetch->on_the_way[(fetch->first + fetch->count++) % VORTEX_MAX_WARPS] = (uint8_t)warp->slot;
}

/* The arbiter decides a cycle ahead, and is passed by while at most one buffer holds anything. */
static void rotate(struct fetch_stage *fetch, uint32_t before)
{
    uint32_t stayed = fetch->decoded & before, after = fetch->decoded & ~1U << fetch->next_offered;
    if (before & (before - 1))
        fetch->offered = fetch->next_offered;
    else if (fetch->decoded)
        fetch->offered = (uint32_t)__builtin_ctz(stayed ? stayed : fetch->decoded);
    if (fetch->decoded)
        fetch->next_offered = (uint32_t)__builtin_ctz(after ? after : fetch->decoded);
}

static uint64_t run_with_fetch(struct timed_core *core, uint64_t horizon)
{
    bool rotates = core->timing->pipeline.rotates;
    for (;; core->now++) {
        uint32_t decoded = core->fetch.decoded;
        uint64_t decodes = decode_due(core), issues = agenda_first_cycle(&core->agenda);
        issues = rotates && decoded ? core->now : MAX(issues, core->issue_free);
        uint64_t cycle = MAX(core->now, MIN(MIN(issues, decodes), core->fetch.first_due));
        if (cycle >= horizon || core->timing->is_stopped)
            return cycle;
        core->now = cycle;
        if (issues <= cycle)
            issue(core);
        if (decodes <= cycle)
            decode(core);
        if (core->fetch.first_due <= cycle)
            fetch(core);
        if (rotates)
            rotate(&core->fetch, decoded);
    }
}

uint64_t stages_run(struct timed_core *core, uint64_t horizon)
{
    return core->timing->pipeline.buffer_depth ? run_with_fetch(core, horizon)
                                               : run_without_fetch(core, horizon);
}

void timing_admit(struct timed_warp *warp, uint64_t cycle)
{
    struct timed_core *core = warp->core;
    warp->since = MAX(warp->since, cycle);
    if (core->timing->pipeline.buffer_depth) {
        set_fetch_due(&core->fetch, warp->slot, warp->since);
    } else {
        warp->is_woken = true;
        agenda_set(&core->agenda, warp->slot, warp->since);
    }
    core->timing->has_woken = true;
}

void timing_wake(struct timed_warp *warp, uint64_t cycle, enum warp_state state)
{
    charge(warp->core->timing, warp, cycle, warp->last_instruction, state);
    timing_admit(warp, cycle);
}
