/* Feeds the timing model the instructions of a Vortex GPU. Each is executed as it is fetched. */
#include "tools/timing/adapter.h"
#include "base/digest.h"
#include "target/vortex/loader/symbols.h"
#include "target/vortex/timing/classes.h"
#include "target/vortex/timing/counters.h"

struct slot {
    struct core *core;
    struct vx_warp *warp;
    bool is_asleep, was_stopped;
    bool may_have_woken; /* others, by its last instruction */
    /* A split or pred has counted for the branch that follows it, which runs once for each side. */
    bool has_decided;
    struct divergence_stack divergence_stack;
};

struct timing_adapter {
    struct profiler profiler;
    struct vortex *vortex;
    struct machine_code *code;
    uint64_t launches;
    uint32_t all_lanes;
    /* While an instruction with addresses is executed. */
    struct issue_batch *batch;
    struct warp_access turns[VORTEX_MAX_LANES];
    uint32_t turn_count;
    struct slot slots[]; /* by core, and then by warp */
};

static uint64_t key_at(void *vortex, uint32_t pc)
{
    return (uint64_t)pc << 32 | bus_fetch(vortex, pc);
}

OUTLINE const struct timed_op *describe(struct timing_adapter *adapter, const struct rv_inst *inst)
{
    struct timed_op op = timed_op_of(adapter->vortex, &adapter->profiler.timing.pipeline, inst);
    struct source_place place = symbols_locate_near(adapter->vortex->symbols, inst->pc);
    if (place.file && place.line)
        attach_source(&adapter->code->profile, place.file, &adapter->vortex->gpu.job.source);
    struct bytes text = {0};
    rv_disassemble(inst, &text);
    struct description description = {key_at(adapter->vortex, inst->pc),
                                      inst->pc,
                                      place.line,
                                      class_mixes[op.class],
                                      place.file ? place.file : adapter->vortex->gpu.job.name,
                                      bytes_text(&text),
                                      place.function,
                                      .purpose.builtin = place.builtin};
    const struct timed_op *added = machine_code_add(adapter->code, &description, op);
    bytes_free(&text);
    return added;
}

/* For a translation of one instruction. NULL if memory runs out. */
static const struct timed_op *op_of(struct timing_adapter *adapter, struct vortex_code *code)
{
    if (LIKELY(code->profiled_in == adapter->launches))
        return &adapter->code->ops.at[code->profiled_as];
    const struct rv_inst *inst = code->translation.insts.at;
    const struct timed_op *op = machine_code_find(adapter->code, key_at(adapter->vortex, inst->pc));
    if (!op && !(op = describe(adapter, inst)))
        return NULL;
    adapter->code->profile.usage.unchecked_launches |= !is_checked_against_rtl(inst);
    code->profiled_in = adapter->launches;
    code->profiled_as = op->instruction;
    return op;
}

/* The lanes of one access may go to local memory and to the cache. */
static void add_access(struct timing_adapter *adapter, struct warp_access access, bool is_counted)
{
    const struct vortex *vortex = adapter->vortex;
    uint64_t lanes = access.lanes, local_lanes = 0;
    EACH_LANE (lane, lanes) {
        bool is_local = access.addresses[lane] - vortex->local_start < vortex->local_size;
        access.addresses[lane] -= is_local ? vortex->local_start : 0;
        local_lanes |= (uint64_t)is_local << lane;
    }
    for (int is_local = 0; is_local <= 1; is_local++) {
        access.is_local = is_local;
        access.lanes = lanes & (is_local ? local_lanes : ~local_lanes);
        if (access.lanes)
            profiler_access(&adapter->profiler, adapter->batch->op, &access, is_counted,
                            &adapter->batch->request);
    }
}

OUTLINE void measure_access(struct timing_adapter *adapter, const struct core *core,
                            const struct rv_inst *inst, struct issue_batch *batch)
{
    enum rv_kind kind = rv_kind_of(inst);
    adapter->batch = batch;
    request_clear(&batch->request);
    if (rv_is_unit(kind))
        return;
    const uint32_t *bases = row(core, inst->rs[0]);
    uint32_t offset = kind == RV_LOAD || kind == RV_STORE ? inst->imm : 0;
    struct warp_access access;
    access.bytes = kind == RV_NOTHING ? 4 : rv_access_size(inst);
    access.lanes = active_lanes(core);
    EACH_LANE (lane, access.lanes)
        access.addresses[lane] = bases[lane] + offset;
    if (inst->rs[0] == RV_SP || inst->rs[0] == RV_TP)
        adapter->code->profile.instructions.at[batch->op->instruction]
            .stats.count[COUNT_frame_requests]++;
    add_access(adapter, access, kind != RV_NOTHING);
}

/* A unit tells of its accesses lane by lane. The first of each lane go together, and so on. */
static void on_access(void *state, const struct access_event *event)
{
    struct timing_adapter *adapter = state;
    const struct core *core = core_of(event->timeslice);
    if (!adapter->batch || !rv_is_unit(rv_kind_of(core->inst)))
        return;
    uint32_t turn = 0;
    while (turn < adapter->turn_count && adapter->turns[turn].lanes & event->lanes)
        turn++;
    if (turn == COUNT_OF(adapter->turns))
        return;
    if (turn == adapter->turn_count)
        adapter->turns[adapter->turn_count++] = (struct warp_access){.bytes = event->size};
    adapter->turns[turn].lanes |= event->lanes;
    EACH_LANE (lane, event->lanes)
        adapter->turns[turn].addresses[lane] = event->addresses[lane];
}

static struct slot *slot_of(struct timing_adapter *adapter, const struct timed_warp *warp)
{
    return &adapter->slots[warp->core->number * adapter->vortex->warp_count + warp->slot];
}

static void wake_core(struct timing_adapter *adapter, struct core *core, uint64_t cycle)
{
    struct timed_warp *warps = adapter->profiler.timing.cores[core->number].warps;
    for (uint32_t i = 0; i < core->vortex->warp_count; i++)
        if (sync_can_spawn(core, &core->warps[i]))
            sync_finish_spawn(core, &core->warps[i]);
    for (dispatcher_offer(core); dispatcher_can_start(core); dispatcher_offer(core))
        slot_of(adapter, &warps[dispatcher_start_warp(core)->number])->divergence_stack.depth = 0;
    EACH_LANE (i, core->active) {
        struct slot *slot = slot_of(adapter, &warps[i]);
        if (!slot->is_asleep || core->warps[i].activity != RUNNING)
            continue;
        if (slot->was_stopped) {
            *slot = (struct slot){core, &core->warps[i]};
            timing_admit(&warps[i], cycle);
        } else {
            slot->is_asleep = false;
            timing_wake(&warps[i], cycle, STATE_barrier);
        }
    }
}

/* Now that a warp's wspawn, barrier or end has taken effect. */
OUTLINE void wake_others(struct timing_adapter *adapter, struct core *core, uint64_t cycle)
{
    struct vortex *vortex = adapter->vortex;
    bool is_global = core->has_global_arrival;
    if (is_global)
        barriers_open_global(vortex);
    for (uint32_t i = 0; is_global && i < vortex->core_count; i++)
        wake_core(adapter, &vortex->cores[i], cycle);
    wake_core(adapter, core, cycle);
}

/* Before the instruction, which may overwrite its own condition. */
static void count_control(struct profile *profile, const struct core *core,
                          const struct rv_inst *inst, uint32_t instruction, struct slot *slot)
{
    struct branch_masks masks = {active_lanes(core), 0, 1};
    if (rv_parts_lanes(inst->op)) {
        masks.taken = control_condition(core, inst);
        count_branch(profile, instruction, masks, &slot->divergence_stack);
        slot->has_decided = true;
    } else if (rv_kind_of(inst) == RV_BRANCH) {
        if (!slot->has_decided)
            count_branch(profile, instruction, masks, &slot->divergence_stack);
        slot->has_decided = false;
    }
}

static bool reads_event(const struct vortex *vortex, const struct rv_inst *inst)
{
    uint32_t counter_class = vortex->gpu.job.registers[VORTEX_JOB_COUNTER_CLASS];
    return rv_kind_of(inst) == RV_CSR && event_in(vortex->version, counter_class, inst->imm);
}

static void step(struct timing_adapter *adapter, struct core *core, const struct rv_inst *inst,
                 struct slot *slot, struct issue_batch *batch)
{
    struct profile *profile = &adapter->code->profile;
    const struct timed_op *op = batch->op;
    uint32_t mask = active_lanes(core);
    count_execution(&profile->instructions.at[op->instruction], op,
                    mask == adapter->all_lanes ? core->vortex->lanes
                                               : (uint64_t)__builtin_popcount(mask));
    if (slot->divergence_stack.depth)
        count_idle_lanes(profile, &slot->divergence_stack, mask, 1);
    if (class_has_addresses(op->class))
        measure_access(adapter, core, inst, batch);
    else if (op->class == CLASS_BRANCH)
        count_control(profile, core, inst, op->instruction, slot);
    else if (UNLIKELY(op->class == CLASS_STATUS) && reads_event(core->vortex, inst))
        count_events(core, &adapter->profiler.timing, adapter->code);
    batch->address = inst->pc;
    core_step(core);
    for (uint32_t turn = 0; turn < adapter->turn_count; turn++)
        add_access(adapter, adapter->turns[turn], true);
    adapter->turn_count = 0;
    adapter->batch = NULL;
    if (op->class == CLASS_JOIN)
        slot->has_decided = core->warp->pc != batch->address + 4;
    slot->may_have_woken =
        op->class == CLASS_BARRIER || inst->op == RV_dxa || core->warp->activity != RUNNING;
}

static bool feed(void *context, struct timed_warp *timed, struct issue_batch *batch)
{
    struct timing_adapter *adapter = context;
    struct vortex *vortex = adapter->vortex;
    struct timing *timing = &adapter->profiler.timing;
    struct slot *slot = slot_of(adapter, timed);
    struct core *core = slot->core;
    struct vx_warp *warp = slot->warp;
    timed->warp = &warp->engine;
    core->clock = timed->core->now - timing->start;
    if (slot->may_have_woken)
        wake_others(adapter, core, timed->core->now);
    slot->may_have_woken = false;
    if (warp->activity != RUNNING || (vortex->halt_after && !core_can_run(core))) {
        slot->is_asleep = true;
        slot->was_stopped = warp->activity == STOPPED;
        return false;
    }
    const struct rv_inst *inst = core_fetch(core, warp);
    const struct timed_op *op = inst ? op_of(adapter, core->code) : NULL;
    if (op) {
        batch->room = *op;
        batch->op = &batch->room;
        step(adapter, core, inst, slot, batch);
    }
    timing->is_stopped = !op || core->has_fault || vortex->has_exited;
    return !timing->is_stopped;
}

static void *open_adapter(struct gpu *gpu)
{
    size_t slots = (size_t)gpu->setup.machine->cores * gpu->setup.machine->warps;
    return profiler_open(gpu, sizeof(struct timing_adapter) + slots * sizeof(struct slot));
}

static void begin_launch(void *state)
{
    struct timing_adapter *adapter = state;
    struct profiler *profiler = &adapter->profiler;
    struct vortex *vortex = adapter->vortex = vortex_of(profiler->gpu);
    uint64_t origin = digest_of(vortex->symbols->file.data, vortex->symbols->file.size).low;
    adapter->code = profiler_program(profiler, vortex->gpu.job.name, origin, key_at, vortex);
    if (!adapter->code ||
        !profiler_begin(profiler,
                        &(struct timed_launch){&adapter->code->profile, vortex->core_count,
                                               vortex->warp_count, TIMED_REGISTERS, feed, adapter}))
        return;
    adapter->launches++;
    vortex->is_timed = true;
    adapter->all_lanes = (uint32_t)low_bits(vortex->lanes);
    for (uint32_t i = 0; i < vortex->core_count * vortex->warp_count; i++)
        adapter->slots[i] = (struct slot){.is_asleep = true, .was_stopped = true};
    dispatcher_fill_cores(vortex);
    for (uint32_t i = 0; i < vortex->core_count; i++)
        wake_core(adapter, &vortex->cores[i], timing_first_cycle(&profiler->timing));
}

/* A host of 3.0 asks for the counters afterwards. */
static void end_launch(void *state, struct launch_record *record)
{
    struct timing_adapter *adapter = state;
    struct vortex *vortex = adapter->vortex;
    bool is_asked = adapter->profiler.is_running && vortex->version->has_dispatcher;
    for (uint32_t i = 0; is_asked && i < vortex->core_count; i++)
        count_events(&vortex->cores[i], &adapter->profiler.timing, adapter->code);
    profiler_end(state, record);
}

const struct tool vortex_profiler = {
    PROFILER_NEEDS, open_adapter,     profiler_close,      begin_launch,
    end_launch,     profiler_advance, .access = on_access,
};
