#include "target/generic/timing/feeder.h"

#include "engine/schedule/group.h"
#include "target/generic/timing/reuse.h"

/* Groups stay away from a core rather than take more of the host's memory than this, in all. */
static const uint64_t MOST_BYTES = UINT64_C(1) << 30;

struct resident {
    struct group group;
    uint32_t admitted, at_barrier; /* warps */
    uint64_t start;                /* the cycle before which none may run */
};

struct slot {
    struct resident *resident; /* NULL if it is free */
    struct warp *warp;
    uint8_t *private_memory;
    bool is_waiting; /* at a barrier */
    uint32_t turns;  /* of counted loops */
    struct divergence_stack divergence_stack;
};

struct core_slots {
    struct resident *residents, *filling;
    struct slot *slots;
    struct recent_segments recent;
};

static void stop(struct feeder *feeder, enum ending ending)
{
    feeder->outcome->ending = ending;
    feeder->profiler->timing.is_stopped = true;
}

static uint64_t executed_by(const struct feeder *feeder)
{
    return (uint64_t)(INT64_MAX - feeder->timeslice.fuel);
}

/* False if there is none left, or no room. */
static bool start_group(struct feeder *feeder, struct core_slots *own, uint64_t cycle)
{
    uint64_t number;
    struct resident *resident = own->residents, *end = resident + feeder->residents;
    while (resident < end && resident->group.running)
        resident++;
    if (resident == end ||
        !sample_next(&feeder->sample, volume(feeder->launch.grid.groups), &feeder->profiler->timing,
                     (struct mark){cycle, executed_by(feeder)}, &number))
        return false;
    if (!resident->group.launch && !group_init(&resident->group, &feeder->launch)) {
        stop(feeder, ENDED_WITHOUT_MEMORY);
        return false;
    }
    group_start(&resident->group, number);
    resident->admitted = resident->at_barrier = 0;
    resident->start = timing_start_group(&feeder->profiler->timing, cycle);
    own->filling = resident;
    return true;
}

/* Fills a core's free slots, with at most that many new groups. */
static void fill_core(struct feeder *feeder, struct timed_core *core, uint64_t cycle,
                      uint32_t groups)
{
    struct core_slots *own = &feeder->core_slots[core->number];
    uint32_t private_size = feeder->timeslice.private_size;
    for (struct slot *slot = own->slots; slot < own->slots + feeder->slots; slot++) {
        if (slot->resident)
            continue;
        if ((!own->filling || own->filling->admitted == own->filling->group.warp_count) &&
            (!groups-- || !start_group(feeder, own, cycle)))
            return;
        if (private_size && !slot->private_memory &&
            !(slot->private_memory = calloc(feeder->timeslice.layout->width, private_size))) {
            stop(feeder, ENDED_WITHOUT_MEMORY);
            return;
        }
        slot->resident = own->filling;
        slot->warp = &own->filling->group.warps[own->filling->admitted++];
        slot->warp->last_inst = slot->divergence_stack.depth = 0;
        timing_admit(&core->warps[slot - own->slots], MAX(cycle, own->filling->start));
    }
}

/* A barrier opens once every warp of the group has reached one, or has ended. */
static void open_barrier_if_due(struct feeder *feeder, struct timed_warp *last,
                                struct resident *resident)
{
    if (!resident->at_barrier || resident->at_barrier < resident->group.running)
        return;
    resident->at_barrier = 0;
    struct slot *slots = feeder->core_slots[last->core->number].slots;
    for (uint32_t i = 0; i < feeder->slots; i++)
        if (slots[i].resident == resident && slots[i].is_waiting) {
            slots[i].is_waiting = false;
            slots[i].warp->stop = STOP_FUEL;
            timing_wake(&last->core->warps[i], last->since, STATE_barrier);
        }
}

static void leave_or_wait(struct feeder *feeder, struct timed_warp *warp, struct slot *slot)
{
    struct resident *resident = slot->resident;
    bool has_ended = slot->warp->stop == STOP_EXIT;
    if (has_ended) {
        slot->resident = NULL;
        feeder->outcome->longest_warp = MAX(feeder->outcome->longest_warp, slot->warp->executed);
        feeder->outcome->groups_done += !--resident->group.running;
    } else {
        slot->is_waiting = true;
        resident->at_barrier++;
    }
    open_barrier_if_due(feeder, warp, resident);
    /* Where groups are resident as a whole, slots come free with the last of a group's warps. */
    if (has_ended && (!resident->group.running || !feeder->has_whole_groups))
        fill_core(feeder, warp->core, warp->since, UINT32_MAX);
}

static void measure_access(struct feeder *feeder, const struct core_slots *own,
                           const struct slot *slot, struct issue_batch *batch)
{
    const struct warp *warp = slot->warp;
    struct warp_access access;
    access_at(feeder->kernel, warp->next_inst, warp, &access);
    request_clear(&batch->request);
    profiler_access(feeder->profiler, batch->op, &access, true, &batch->request);
    if (!access.is_local && batch->op->class != CLASS_STORE)
        counts_at(feeder->kernel, warp->next_inst)[COUNT_repeated_segments] +=
            recent_segments_add(&own->recent, slot->resident->group.number, &batch->request);
}

static struct warp_position position_of(const struct slot *slot)
{
    const struct group *group = &slot->resident->group;
    return (struct warp_position){group->number, (uint32_t)(slot->warp - group->warps),
                                  slot->warp->last_inst, slot->is_waiting};
}

static void count_slice(struct timed_kernel *kernel, struct slice *slice, struct slot *slot,
                        uint64_t mask)
{
    slot->warp->executed += slice->guests;
    slice->runs++;
    slice->lanes += (uint64_t)__builtin_popcountll(mask);
    if (slot->divergence_stack.depth && mask)
        count_idle_lanes(&kernel->profile, &slot->divergence_stack, mask, slice->guests);
    if (!slice->ends_in_branch)
        return;
    uint64_t holds = condition_at(kernel, slice->end - 1, slot->warp);
    count_branch(&kernel->profile, kernel->ops[slice->end - 1].instruction,
                 (struct branch_masks){mask, holds & mask, 1}, &slot->divergence_stack);
}

static bool feed(void *context, struct timed_warp *timed, struct issue_batch *batch)
{
    struct feeder *feeder = context;
    struct timed_kernel *kernel = feeder->kernel;
    const struct core_slots *own = &feeder->core_slots[timed->core->number];
    struct slot *slot = &own->slots[timed->slot];
    struct warp *warp = slot->warp;
    if (warp->stop != STOP_FUEL) {
        leave_or_wait(feeder, timed, slot);
        return false;
    }
    struct slice *slice = &kernel->slices[warp->next_inst];
    uint64_t mask = warp->mask;
    batch->op = kernel->ops + warp->next_inst;
    batch->end = kernel->ops + slice->end;
    if (slice->loop_control && ++slot->turns % kernel->profile.machine.unroll)
        batch->end -= slice->loop_control;
    if (slice->bytes)
        measure_access(feeder, own, slot, batch);

    struct timeslice *timeslice = &feeder->timeslice;
    timed->warp = timeslice->warp = warp;
    timeslice->resident = &slot->resident->group;
    timeslice->group = slot->resident->group.number;
    timeslice->local_memory = slot->resident->group.local_memory;
    timeslice->private_memory = slot->private_memory;
    if (slice->accesses_image)
        measure_image_access(&feeder->profiler->timing, feeder->profiler->gpu->job.dispatch,
                             timeslice, batch);
    interp_resume(timeslice);
    count_slice(kernel, slice, slot, mask);
    if (warp->stop != STOP_FAULT)
        return true;
    feeder->outcome->fault = timeslice->fault;
    feeder->outcome->faulting = position_of(slot);
    stop(feeder, ENDED_BY_FAULT);
    return false;
}

void feeder_list_warps(const struct feeder *feeder, struct outcome *outcome)
{
    outcome->warps.count = 0;
    for (const struct core_slots *own = feeder->core_slots;
         own < feeder->core_slots + feeder->cores; own++)
        for (uint32_t i = 0; i < feeder->residents; i++)
            for (const struct slot *slot = own->slots; slot < own->slots + feeder->slots; slot++)
                if (slot->resident == &own->residents[i])
                    (void)ARRAY_PUSH(outcome->warps, position_of(slot));
}

/* Counters are those of whole warps of one group. So where a machine would thin its warps, it gets
 * fewer of them, with as many threads. */
static void plan(struct feeder *feeder, const struct machine *machine, struct demand demand)
{
    const struct layout *layout = &feeder->kernel->code.layout;
    struct occupancy fit = occupancy_of(machine, demand);
    uint64_t groups = volume(feeder->launch.grid.groups),
             warps = divide_up(demand.group_size, machine->lanes);
    uint64_t warp_bytes = layout->size + (uint64_t)layout->width * layout->program->private_size;
    feeder->cores = (uint32_t)MIN(machine->cores, groups);
    uint64_t slots =
        MIN(fit.resident_warps, divide_up(fit.resident_threads * warps, demand.group_size));
    slots =
        MIN(slots, MOST_BYTES / feeder->cores / (warp_bytes + feeder->launch.local_size / warps));
    slots = MAX(MIN(slots, MIN(groups, slots) * warps), 1U);
    feeder->has_whole_groups = fit.resident_groups;
    feeder->residents =
        (uint32_t)(fit.resident_groups ? MAX(slots / warps, 1U) : slots / warps + 2);
    feeder->slots = (uint32_t)(fit.resident_groups ? feeder->residents * warps : slots);
}

static bool open_cores(struct feeder *feeder)
{
    feeder->core_slots = calloc(feeder->cores, sizeof *feeder->core_slots);
    for (uint32_t i = 0; feeder->core_slots && i < feeder->cores; i++) {
        struct core_slots *own = &feeder->core_slots[i];
        own->residents = calloc(feeder->residents, sizeof *own->residents);
        own->slots = calloc(feeder->slots, sizeof *own->slots);
        if (!own->residents || !own->slots ||
            !recent_segments_open(&own->recent, feeder->profiler->gpu->setup.machine,
                                  feeder->profiler->coalescer.shape.segment_shift))
            return false;
    }
    return feeder->core_slots != NULL;
}

static void close_cores(struct feeder *feeder)
{
    for (struct core_slots *own = feeder->core_slots;
         own && own < feeder->core_slots + feeder->cores; own++) {
        for (uint32_t i = 0; own->residents && i < feeder->residents; i++)
            group_free(&own->residents[i].group);
        for (uint32_t i = 0; own->slots && i < feeder->slots; i++)
            free(own->slots[i].private_memory);
        free(own->residents);
        free(own->slots);
        free(own->recent.keys);
    }
    free(feeder->core_slots);
}

static void fill_cores(struct feeder *feeder)
{
    struct timing *timing = &feeder->profiler->timing;
    for (uint32_t round = 0; round < feeder->residents; round++)
        for (uint32_t i = 0; i < feeder->cores; i++)
            fill_core(feeder, &timing->cores[i], timing_first_cycle(timing), 1);
}

static struct demand demand_of(const struct dispatch *dispatch, const struct machine *machine)
{
    const struct kernel_info *info = dispatch->kernel;
    return (struct demand){packs_halves(machine) ? info->packed_registers : info->registers,
                           (uint32_t)volume(dispatch->group_size),
                           (uint32_t)local_memory_used(info, dispatch->arguments),
                           info->has_barrier};
}

void feeder_plan(struct feeder *feeder, struct profiler *profiler, struct timed_kernel *kernel,
                 struct outcome *outcome)
{
    struct gpu *gpu = profiler->gpu;
    const struct launch *launch = &generic_of(gpu)->launch;
    *feeder = (struct feeder){profiler, kernel, outcome, *launch};
    feeder->launch.code = &kernel->code;
    feeder->timeslice = launch_timeslice(&feeder->launch);
    feeder->timeslice.fuel = INT64_MAX;
    kernel->profile.residency = (struct residency){volume(launch->grid.groups),
                                                   demand_of(gpu->job.dispatch, gpu->setup.machine),
                                                   gpu->job.dispatch->group_size[0]};
    plan(feeder, gpu->setup.machine, kernel->profile.residency.demand);
}

void feeder_begin(struct feeder *feeder)
{
    struct timed_launch timed = {&feeder->kernel->profile,
                                 feeder->cores,
                                 feeder->slots,
                                 timed_registers(&feeder->kernel->info->program),
                                 feed,
                                 feeder};
    if (open_cores(feeder) && profiler_begin(feeder->profiler, &timed))
        fill_cores(feeder);
    else
        feeder->outcome->ending = ENDED_WITHOUT_MEMORY;
}

void feeder_end(struct feeder *feeder)
{
    timed_kernel_count(feeder->kernel);
    close_cores(feeder);
    feeder->outcome->counters.warp_instructions += executed_by(feeder);
    feeder->outcome->counters.lane_instructions += feeder->timeslice.lane_instructions;
    if (feeder->profiler->is_running)
        timing_end(&feeder->profiler->timing);
}
