/* Feeds the timing model the instructions of a Vortex GPU. Each is executed as it is fetched. */
#include "tools/timing/adapter.h"
#include "base/disk_cache.h"
#include "target/vortex/core/state.h"
#include "target/vortex/loader/symbols.h"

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
    struct slot slots[]; /* by core, and then by warp */
};

static enum op_class class_of_real(enum rv_op op)
{
    return op == RV_fdiv                          ? CLASS_FLOAT_DIVIDE
           : op == RV_fsqrt                       ? CLASS_ROOT
           : op >= RV_fmadd && op <= RV_fmul      ? CLASS_FLOAT
           : op >= RV_fcvt_w && op <= RV_fcvt_d_s ? CLASS_CONVERT
                                                  : CLASS_COMPARE;
}

static enum op_class class_of_control(enum rv_op op)
{
    return op == RV_join || op == RV_join_1 ? CLASS_JOIN
           : op == RV_bar || op == RV_bar_1 ? CLASS_BARRIER
                                            : CLASS_BRANCH;
}

static enum op_class class_of(const struct rv_inst *inst, const struct vortex_version *version)
{
    switch (rv_kind_of(inst)) {
    case RV_ALU:
        return inst->op == RV_mul                                 ? CLASS_MULTIPLY
               : inst->op == RV_fmv_x_w || inst->op == RV_fmv_w_x ? CLASS_COMPARE
                                                                  : CLASS_INTEGER;
    case RV_MULTIPLY_HIGH: return CLASS_MULTIPLY;
    case RV_DIVIDE: return CLASS_DIVIDE;
    case RV_SIGN:
    case RV_REAL: return class_of_real(inst->op);
    case RV_LOAD: return CLASS_LOAD;
    case RV_STORE: return CLASS_STORE;
    case RV_ATOMIC: return inst->op == RV_lr ? CLASS_LOAD : CLASS_ATOMIC;
    case RV_FENCE: return CLASS_FENCE;
    case RV_NOTHING: return inst->op == RV_mret ? CLASS_INTEGER : CLASS_LOAD;
    case RV_TEXTURE: return CLASS_STATUS;
    case RV_CSR:
        return version->fpu_csrs_stall && inst->imm <= CSR_fcsr ? CLASS_BRANCH : CLASS_STATUS;
    case RV_BRANCH:
    case RV_JUMP:
    case RV_CONTROL: return class_of_control(inst->op);
    default: return CLASS_INTEGER;
    }
}

/* Each bank of the register file gives one operand in a cycle, even if two are the same. */
static uint8_t bank_conflicts(const struct rv_inst *inst, uint32_t banks)
{
    uint8_t most = 0;
    for (unsigned i = 0; banks && i < COUNT_OF(inst->rs); i++) {
        uint8_t later = 0;
        for (unsigned j = i + 1; inst->rs[i] && j < COUNT_OF(inst->rs); j++)
            later += inst->rs[j] && inst->rs[j] % banks == inst->rs[i] % banks;
        most = MAX(most, later);
    }
    return most;
}

static uint64_t key_of(uint32_t pc, uint32_t word)
{
    return (uint64_t)pc << 32 | word;
}

static uint64_t key_at(void *vortex, uint32_t pc)
{
    return key_of(pc, bus_fetch(vortex, pc));
}

/* The scoreboard also waits for the register that an instruction is about to write. */
OUTLINE const struct timed_op *describe(struct timing_adapter *adapter, const struct rv_inst *inst)
{
    enum op_class class = class_of(inst, adapter->vortex->version);
    struct timed_op op = {
        .result = inst->rd,
        .operands = {inst->rs[0], inst->rs[1], inst->rs[2], inst->rd},
        .class = (uint8_t)class,
        .extra_cycles = bank_conflicts(inst, adapter->profiler.timing.pipeline.register_banks),
        .flops = class_flops(class, inst->rs[2] != 0),
    };
    struct source_place place = symbols_locate(adapter->vortex->symbols, inst->pc);
    if (place.file && place.line)
        attach_source(&adapter->code->profile, place.file, &adapter->vortex->gpu.job.source);
    struct bytes text = {0};
    rv_disassemble(inst, &text);
    struct description description = {key_of(inst->pc, inst->word),
                                      inst->pc,
                                      place.line,
                                      class_mixes[class],
                                      place.file ? place.file : adapter->vortex->gpu.job.name,
                                      bytes_text(&text),
                                      place.function};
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
    const struct timed_op *op = machine_code_find(adapter->code, key_of(inst->pc, inst->word));
    if (!op && !(op = describe(adapter, inst)))
        return NULL;
    code->profiled_in = adapter->launches;
    code->profiled_as = op->instruction;
    return op;
}

/* The lanes of one instruction may go to local memory and to the cache. */
OUTLINE void measure_access(struct timing_adapter *adapter, const struct core *core,
                            const struct rv_inst *inst, struct issue_batch *batch)
{
    const struct vortex *vortex = core->vortex;
    enum rv_kind kind = rv_kind_of(inst);
    const uint32_t *bases = row(core, inst->rs[0]);
    uint32_t offset = kind == RV_LOAD || kind == RV_STORE ? inst->imm : 0, local_lanes = 0;
    struct warp_access access;
    access.bytes = kind == RV_LOAD || kind == RV_STORE ? 1U << rv_funct3(inst) % 4 : 4;
    EACH_LANE (lane, active_lanes(core)) {
        uint32_t address = bases[lane] + offset;
        bool is_local = address - vortex->local_start < vortex->local_size;
        access.addresses[lane] = is_local ? address - vortex->local_start : address;
        local_lanes |= (uint32_t)is_local << lane;
    }
    if (inst->rs[0] == RV_SP || inst->rs[0] == RV_TP)
        adapter->code->profile.instructions.at[batch->op->instruction]
            .stats.count[COUNT_frame_requests]++;
    request_clear(&batch->request);
    for (int is_local = 0; is_local <= 1; is_local++) {
        access.is_local = is_local;
        access.lanes = active_lanes(core) & (is_local ? local_lanes : ~local_lanes);
        if (access.lanes)
            profiler_access(&adapter->profiler, batch->op, &access, kind != RV_NOTHING,
                            &batch->request);
    }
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
    bool is_global = false;
    EACH_LANE (i, core->active)
        is_global |= core->warps[i].activity == AT_GLOBAL_BARRIER;
    if (is_global)
        sync_open_global_barriers(vortex);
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
    batch->address = inst->pc;
    core_step(core);
    if (op->class == CLASS_JOIN)
        slot->has_decided = core->warp->pc != batch->address + 4;
    slot->may_have_woken = op->class == CLASS_BARRIER || core->warp->activity != RUNNING;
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
                                               vortex->warp_count, RV_REGISTERS, feed, adapter}))
        return;
    adapter->launches++;
    adapter->all_lanes = (uint32_t)low_bits(vortex->lanes);
    for (uint32_t i = 0; i < vortex->core_count * vortex->warp_count; i++)
        adapter->slots[i] = (struct slot){.is_asleep = true, .was_stopped = true};
    for (uint32_t i = 0; i < vortex->core_count; i++)
        wake_core(adapter, &vortex->cores[i], timing_first_cycle(&profiler->timing));
}

const struct tool vortex_profiler = {
    PROFILER_NEEDS, open_adapter, profiler_close, begin_launch, profiler_end, profiler_advance,
};
