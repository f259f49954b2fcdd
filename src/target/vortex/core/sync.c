/* Warps that start, stop and wait for one another. */
#include "target/vortex/core/state.h"

static const uint32_t GLOBAL_BARRIER = UINT32_C(1) << 31;

/* More instructions than start-up code runs with all threads. */
enum { REAL_WORK = 1 << 18 };

void warp_set_lanes(struct core *core, struct vx_warp *warp, uint32_t lanes)
{
    bool was_serial = core_is_serial(core);
    uint32_t bit = UINT32_C(1) << warp->number;
    warp->engine.mask = lanes & low_bits(core->vortex->lanes);
    warp->activity = warp->engine.mask ? RUNNING : STOPPED;
    core->active = warp->engine.mask ? core->active | bit : core->active & ~bit;
    if (was_serial == core_is_serial(core))
        return;
    core->yields |= core->vortex->core_count > 1 && !was_serial;
    core->is_past_start |= !was_serial && core->executed - core->changed_at >= REAL_WORK;
    core->changed_at = core->executed;
}

static void wait_at(struct core *core, enum activity activity, uint32_t first, uint32_t second)
{
    core->warp->activity = activity;
    core->warp->operand[0] = first;
    core->warp->operand[1] = second;
}

static uint32_t warps_at(const struct core *core, enum activity barrier, uint32_t id)
{
    uint32_t warps = 0;
    EACH_LANE (number, core->active)
        if (core->warps[number].activity == barrier && core->warps[number].operand[0] == id)
            warps |= UINT32_C(1) << number;
    return warps;
}

/* `is_last` unless warps of other cores go with them. */
static void tell_tools(const struct core *core, uint32_t warps, bool is_last)
{
    TOOLS_CALL(&core->vortex->gpu.tools, barrier,
               &(struct barrier_event){core->number, warps, is_last});
}

static void release(struct core *core, uint32_t warps, bool is_last)
{
    tell_tools(core, warps, is_last);
    EACH_LANE (number, warps)
        core->warps[number].activity = RUNNING;
}

bool sync_barrier(struct core *core, uint32_t id, uint32_t count)
{
    const struct vortex *vortex = core->vortex;
    bool is_global = vortex->version->has_global_barriers && id & GLOBAL_BARRIER;
    if (count < 2 && !(is_global && vortex->version->lone_core_waits))
        return true;
    id &= is_global ? ~GLOBAL_BARRIER : UINT32_MAX;
    /* The hardware's number is a build option: at least 4 before 2.1, and then half the warps. */
    uint32_t barriers = MAX(4U, vortex->warp_count / 2);
    if (id >= barriers)
        return FAULT(core, FINDING_ILLEGAL_INSTRUCTION, active_lanes(core),
                     "there is no barrier %u; a core has %u", id, barriers);
    wait_at(core, is_global ? AT_GLOBAL_BARRIER : AT_BARRIER, id, count);
    uint32_t arrived = is_global ? 0 : warps_at(core, AT_BARRIER, id);
    if ((uint32_t)__builtin_popcount(arrived) >= count)
        release(core, arrived, true);
    return true;
}

/* A core arrives once all its active warps have. */
static bool has_arrived(const struct core *core, uint32_t id)
{
    return core->active && warps_at(core, AT_GLOBAL_BARRIER, id) == core->active;
}

static uint32_t cores_at(const struct vortex *vortex, uint32_t id)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < vortex->core_count; i++)
        count += has_arrived(&vortex->cores[i], id);
    return count;
}

static struct vx_warp *first_warp(const struct core *core)
{
    return &core->warps[__builtin_ctz(core->active)];
}

void sync_open_global_barriers(struct vortex *vortex)
{
    struct core *end = vortex->cores + vortex->core_count;
    uint32_t seen = 0;
    for (const struct core *core = vortex->cores; core < end; core++) {
        if (!core->active || first_warp(core)->activity != AT_GLOBAL_BARRIER)
            continue;
        uint32_t id = first_warp(core)->operand[0], count = first_warp(core)->operand[1];
        if (!(seen >> id & 1) && cores_at(vortex, id) >= count)
            for (struct core *other = vortex->cores; other < end; other++)
                release(other, has_arrived(other, id) ? other->active : 0, other + 1 == end);
        seen |= 1U << id;
    }
}

void sync_spawn(struct core *core, uint32_t count, uint32_t pc)
{
    wait_at(core, AT_SPAWN, count, pc);
}

bool sync_can_spawn(const struct core *core, const struct vx_warp *warp)
{
    return warp->activity == AT_SPAWN &&
           (!core->vortex->version->spawn_waits || core->active == UINT32_C(1) << warp->number);
}

void sync_finish_spawn(struct core *core, struct vx_warp *warp)
{
    uint32_t all = (uint32_t)low_bits(core->vortex->warp_count),
             spawned = (uint32_t)low_bits(MIN(warp->operand[0], 32U)) & ~1U;
    tell_tools(core, (~core->active | spawned | 1U << warp->number) & all, true);
    warp->activity = RUNNING;
    for (uint32_t i = 1; i < MIN(warp->operand[0], core->vortex->warp_count); i++) {
        core->warps[i].pc = warp->operand[1];
        core->warps[i].engine.splits.open.count = 0;
        warp_set_lanes(core, &core->warps[i], 1);
    }
}

/* A warp at a wspawn only waits for the others, so one at a barrier is the better clue. */
void sync_explain_deadlock(struct core *core)
{
    core->warp = first_warp(core);
    EACH_LANE (number, core->active)
        if (core->warp->activity == AT_SPAWN)
            core->warp = &core->warps[number];
    const struct vx_warp *warp = core->warp;
    uint32_t id = warp->operand[0], count = warp->operand[1];
    struct diag *reason = core_fault(core, FINDING_DEADLOCK, active_lanes(core));
    core->fault.site.pc -= 4;
    if (warp->activity == AT_SPAWN)
        diag_set(reason, "several warps wait at a wspawn, each for the others to stop");
    else if (warp->activity == AT_BARRIER)
        diag_set(reason,
                 "barrier %u cannot complete: it waits for %u warps, %d arrived, and no other can",
                 id, count, __builtin_popcount(warps_at(core, AT_BARRIER, id)));
    else
        diag_set(reason,
                 "global barrier %u cannot complete: it waits for %u cores, %u arrived, and no "
                 "other can",
                 id, count, cores_at(core->vortex, id));
}
