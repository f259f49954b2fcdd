/* One core: its warps take turns, and each timeslice goes from translation to translation. */
#include "target/vortex/core/units.h"

const struct rv_inst *core_instruction(const struct core *core)
{
    if (core->inst || !core->code)
        return core->inst;
    const struct rv_translation *translation = &core->code->translation;
    uint32_t guest = translation->program.insts.at[core->warp->engine.last_inst].guest;
    return &translation->insts.at[guest - 1];
}

struct diag *core_fault(struct core *core, enum finding_kind kind, uint32_t lanes)
{
    const struct vx_warp *warp = core->warp;
    uint32_t pc = core_instruction(core) ? core_instruction(core)->pc : warp->pc;
    core->has_fault = true;
    core->fault = (struct vortex_fault){kind, {NULL, pc, core->number, warp->number, lanes}};
    return &core->fault.reason;
}

OUTLINE bool help(struct core *core)
{
    switch (rv_kind_of(core->inst)) {
    case RV_ALU: return lanewise_grow_stack(core);
    case RV_MULTIPLY_HIGH: lanewise_multiply_high(core); return true;
    case RV_DIVIDE: lanewise_divide(core); return true;
    case RV_ATOMIC: return lanewise_atomic(core);
    case RV_CROSS_LANE: lanewise_cross(core); return true;
    case RV_TEXTURE: return texture_sample(core);
    case RV_CSR: return csr_execute(core);
    case RV_PACK: return pack_execute(core);
    case RV_TENSOR: return tensor_execute(core);
    case RV_COPY: return copy_execute(core);
    default: return real_execute(core);
    }
}

bool core_help(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    (void)timeslice;
    struct core *core = context;
    core->inst = &core->code->translation.insts.at[call->helper % COUNTING_HELPER];
    bool only_counts = call->helper & COUNTING_HELPER;
    if (only_counts)
        custom_count(core);
    bool done = only_counts || (core->inst->custom ? custom_execute(core) : help(core));
    core->inst = NULL;
    return done;
}

INLINE unsigned variant_of(const struct core *core)
{
    const struct vortex *vortex = core->vortex;
    const struct vx_warp *warp = core->warp;
    return (core->single_steps        ? VARIANT_STEP
            : vortex->gpu.tools.count ? 0
                                      : VARIANT_UNWATCHED) |
           (warp->engine.mask != vortex->full_mask ? VARIANT_PARTIAL : 0) |
           (warp->frm != TO_NEAREST_EVEN ? VARIANT_ROUNDING : 0) |
           (warp->has_doubles ? VARIANT_DOUBLES : 0) | (warp->is_high ? VARIANT_HIGH : 0);
}

/* Any other code of the cache may be gone afterwards. */
OUTLINE struct cached_code *translate_anew(struct code_cache *cache, struct code_key key)
{
    if (code_cache_is_full(cache))
        code_cache_clear(cache);
    struct vortex_code *code = (struct vortex_code *)code_cache_translate(cache, key);
    if (code)
        code->constants_offset = code->cached.code.layout.offset[code->first_constant];
    return (struct cached_code *)code;
}

INLINE void load_constants(const struct vortex_code *code, uint8_t *frame)
{
    const uint64_t *from = code->constants.at;
    uint8_t *to = frame + code->constants_offset;
    if (LIKELY(code->constants.count == FEW_CONSTANTS))
        memcpy(to, from, FEW_CONSTANTS * sizeof *from);
    else
        memcpy(to, from, code->constants.count * sizeof *from);
}

INLINE bool enter_code(struct core *core, struct thread_cache *own)
{
    struct vx_warp *warp = core->warp;
    unsigned epoch = atomic_load_explicit(&core->vortex->code_epoch, memory_order_relaxed);
    if (UNLIKELY(own->epoch != epoch)) {
        own->epoch = epoch;
        code_cache_revalidate(&own->cache);
    }
    struct code_key key = {warp->pc, .variant = variant_of(core)};
    struct cached_code *cached = code_cache_find(&own->cache, key);
    cached = LIKELY(cached) ? cached : translate_anew(&own->cache, key);
    const struct vortex_code *code = core->code = (struct vortex_code *)cached;
    if (!code)
        return FAULT(core, FINDING_INTERNAL_ERROR, active_lanes(core),
                     "the host has no memory left for this code");
    if (warp->loaded_code != cached->serial)
        load_constants(code, warp->engine.frame);
    warp->loaded_code = cached->serial;
    warp->engine.next_inst = 0;
    timeslice_enter(&core->timeslice, &cached->code);
    return true;
}

INLINE void take_over(struct core *core, const struct rv_inst *inst)
{
    if (inst->op == RV_jal && !inst->rd &&
        rv_is_aligned(core->vortex->version, inst->imm)) { /* on to the next translation */
        core->warp->pc = inst->imm;
    } else {
        core->inst = inst;
        control_execute(core);
        core->inst = NULL;
    }
    if (UNLIKELY(core->vortex->has_followers))
        TOOLS_CALL(&core->vortex->gpu.tools, leave, &core->timeslice,
                   inst->rd && !inst->is_double && !core->has_fault ? RV_FIRST_ROW + inst->rd : 0);
}

/* For an op at which an instruction starts. The exit for a warp's first double counts as none. */
static uint32_t address_of_op(const struct rv_translation *translation, uint32_t op)
{
    const struct lir_inst *inst = lir_skip_probes(&translation->program, op);
    return translation->insts.at[inst->op == LIR_exit ? inst->imm : inst->guest - 1].pc;
}

INLINE void run_code(struct core *core)
{
    struct vx_warp *warp = core->warp;
    const struct rv_translation *translation = &core->code->translation;
    const struct lir_program *program = &translation->program;
    int64_t fuel = core->timeslice.fuel;
    tier_run(&core->code->cached.tier, &core->timeslice);
    core->executed += (uint64_t)(fuel - core->timeslice.fuel);
    /* Start-up code that counts on the pace of other cores has no fence. */
    if (UNLIKELY(core->single_steps))
        core->is_past_start |= translation->insts.at->op == RV_fence;
    if (warp->engine.stop == STOP_FUEL)
        warp->pc = address_of_op(translation, warp->engine.next_inst);
    else if (warp->engine.stop == STOP_EXIT)
        take_over(core, &translation->insts.at[program->insts.at[warp->engine.last_inst].imm]);
}

static void run_timeslice(struct core *core, struct thread_cache *cache, struct vx_warp *warp,
                          int64_t fuel)
{
    core->warp = warp;
    core->timeslice.warp = &warp->engine;
    core->timeslice.fuel = fuel;
    flags_lend(warp);
    while (core->timeslice.fuel > 0 && warp->activity == RUNNING && !core->has_fault &&
           !core->yields && enter_code(core, cache))
        run_code(core);
    flags_collect(warp);
    core->code = NULL;
}

const struct rv_inst *core_fetch(struct core *core, struct vx_warp *warp)
{
    core->warp = warp;
    core->single_steps = true;
    return enter_code(core, core->vortex->caches) ? core->code->translation.insts.at : NULL;
}

OUTLINE void run_any_step(struct core *core)
{
    run_code(core);
    if (UNLIKELY(core->timeslice.fuel > 0)) { /* it has only switched to doubles */
        core->yields = false;
        run_timeslice(core, core->vortex->caches, core->warp, 1);
    }
}

/* As run_code, for one instruction that has nothing to hand over. */
INLINE void run_straight_on(struct core *core)
{
    interp_run(&core->timeslice);
    if (LIKELY(core->warp->engine.stop == STOP_EXIT)) {
        core->executed++;
        core->warp->pc += core->code->translation.insts.at->size;
    }
}

/* Reading the host's flags takes longer than most instructions do. */
void core_step(struct core *core)
{
    struct vx_warp *warp = core->warp;
    bool uses_flags = core->code->uses_flags;
    core->timeslice.warp = &warp->engine;
    core->timeslice.fuel = 1;
    if (uses_flags)
        flags_lend(warp);
    if (LIKELY(core->code->falls_through && !core->vortex->has_followers))
        run_straight_on(core);
    else
        run_any_step(core);
    if (uses_flags)
        flags_collect(warp);
    core->code = NULL;
}

bool core_can_run(const struct core *core)
{
    uint64_t halt_after = atomic_load_explicit(&core->vortex->halt_after, memory_order_relaxed);
    if (halt_after && core->executed > halt_after)
        return false;
    EACH_LANE (number, core->has_fault ? 0 : core->active)
        if (core->warps[number].activity == RUNNING || sync_can_spawn(core, &core->warps[number]))
            return true;
    return !core->has_fault && dispatcher_can_start(core);
}

/* Start-up code counts on the warps that it spawns being no slower than itself. So warp 0 goes
 * last, and its wspawn takes up a whole timeslice. */
void core_run(struct core *core, struct thread_cache *cache, int64_t fuel, int64_t total)
{
    uint64_t end = core->executed + (uint64_t)total;
    core->yields = false;
    core->single_steps = fuel == 1 || core->vortex->gpu.tools.needs & NEEDS_STEPS;
    while (core->executed < end && !core->yields && core_can_run(core)) {
        while (dispatcher_can_start(core))
            dispatcher_start_warp(core);
        for (uint32_t number = 32 - (uint32_t)__builtin_clz(core->active);
             number-- > 0 && !core->has_fault;) {
            struct vx_warp *warp = &core->warps[number];
            if (warp->activity == RUNNING)
                run_timeslice(core, cache, warp, fuel);
            else if (sync_can_spawn(core, warp))
                sync_finish_spawn(core, warp);
        }
    }
}
