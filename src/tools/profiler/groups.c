/* Feeds the timing model the work-groups of a kernel of lane IR. A core takes a new group when it
 * has room for one, and a new warp of it whenever a slot is free. */
#include "engine/schedule/group.h"
#include "tools/profiler/kernel.h"

/* Groups stay away from a core rather than take more of the host's memory than this, in all. */
static const uint64_t MOST_BYTES = UINT64_C(1) << 30;
static const uint64_t WATCH_PERIOD = 20 * MILLISECOND;

struct resident {
    struct group group;
    uint32_t admitted, at_barrier; /* warps */
};

struct slot {
    struct resident *resident; /* NULL if it is free */
    struct warp *warp;
    uint8_t *private_memory;
    bool is_waiting; /* at a barrier */
    struct partings partings;
};

struct host {
    struct resident *residents, *filling;
    struct slot *slots;
};

struct feeder {
    struct profiler *profiler;
    struct timed_kernel *kernel;
    struct launch launch;
    struct bound_textures textures;
    struct turn turn;
    uint32_t cores, slots, residents; /* the last two for each core */
    bool has_whole_groups;
    struct host *hosts;
    uint64_t next_group;
    struct outcome outcome;
};

static void stop(struct feeder *feeder, enum ending ending)
{
    feeder->outcome.ending = ending;
    feeder->profiler->timing.is_stopped = true;
}

/* False if there is none left, or no room. */
static bool start_group(struct feeder *feeder, struct host *host)
{
    struct resident *resident = host->residents, *end = resident + feeder->residents;
    while (resident < end && resident->group.running)
        resident++;
    if (resident == end || feeder->next_group == feeder->outcome.progress.groups)
        return false;
    if (!resident->group.launch && !group_init(&resident->group, &feeder->launch)) {
        stop(feeder, ENDED_WITHOUT_MEMORY);
        return false;
    }
    group_start(&resident->group, feeder->next_group++);
    resident->admitted = resident->at_barrier = 0;
    host->filling = resident;
    return true;
}

/* Fills a core's free slots, with at most that many new groups. */
static void fill_core(struct feeder *feeder, struct timed_core *core, uint64_t cycle,
                      uint32_t groups)
{
    struct host *host = &feeder->hosts[core->number];
    uint32_t private_size = feeder->turn.private_size;
    for (struct slot *slot = host->slots; slot < host->slots + feeder->slots; slot++) {
        if (slot->resident)
            continue;
        if ((!host->filling || host->filling->admitted == host->filling->group.warp_count) &&
            (!groups-- || !start_group(feeder, host)))
            return;
        if (private_size && !slot->private_memory &&
            !(slot->private_memory = calloc(feeder->turn.layout->width, private_size))) {
            stop(feeder, ENDED_WITHOUT_MEMORY);
            return;
        }
        slot->resident = host->filling;
        slot->warp = &host->filling->group.warps[host->filling->admitted++];
        slot->warp->last_inst = slot->partings.depth = 0;
        timing_admit(&core->warps[slot - host->slots], cycle);
    }
}

/* A barrier opens once every warp of the group has reached one, or has ended. */
static void open_barrier_if_due(struct feeder *feeder, struct timed_warp *last,
                                struct resident *resident)
{
    if (!resident->at_barrier || resident->at_barrier < resident->group.running)
        return;
    resident->at_barrier = 0;
    struct slot *slots = feeder->hosts[last->core->number].slots;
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
        feeder->outcome.progress.groups_done += !--resident->group.running;
    } else {
        slot->is_waiting = true;
        resident->at_barrier++;
    }
    open_barrier_if_due(feeder, warp, resident);
    /* Where groups are resident as a whole, slots come free with the last of a group's warps. */
    if (has_ended && (!resident->group.running || !feeder->has_whole_groups))
        fill_core(feeder, warp->core, warp->since, UINT32_MAX);
}

static void measure_access(struct feeder *feeder, const struct warp *warp, const struct leg *leg,
                           struct stretch *stretch)
{
    const struct layout *layout = feeder->turn.layout;
    const struct lir_inst *inst = &layout->program->insts.at[warp->next_inst];
    const uint32_t *bases = (const void *)register_lane(layout, warp->frame, inst->operand[0], 0);
    struct warp_access access;
    access.lanes = warp->mask;
    access.bytes = leg->bytes;
    access.is_local = inst->space == LIR_LOCAL;
    uint32_t offset = leg->offset - (access.is_local ? LIR_LOCAL_BASE : 0), lanes = layout->lanes;
    if (lir_is_vector(layout->program, inst->operand[0]))
        for (uint32_t lane = 0; lane < lanes; lane++)
            access.addresses[lane] = bases[lane] + offset;
    else
        for (uint32_t lane = 0; lane < lanes; lane++)
            access.addresses[lane] = *bases + offset;
    request_clear(&stretch->request);
    profiler_access(feeder->profiler, stretch->op, &access, true, &stretch->request);
}

static struct warp_position position_of(const struct slot *slot)
{
    const struct group *group = &slot->resident->group;
    return (struct warp_position){group->number, (uint32_t)(slot->warp - group->warps),
                                  slot->warp->last_inst, slot->is_waiting};
}

static void count_leg(struct timed_kernel *kernel, struct leg *leg, struct slot *slot,
                      uint64_t mask)
{
    leg->runs++;
    leg->lanes += (uint64_t)__builtin_popcountll(mask);
    if (slot->partings.depth && mask)
        count_idle_lanes(&kernel->profile, &slot->partings, mask, leg->guests);
    if (!leg->ends_in_branch)
        return;
    lir_reg condition = kernel->info->program.insts.at[leg->end - 1].operand[0];
    uint64_t holds;
    memcpy(&holds, slot->warp->frame + kernel->code.layout.offset[condition], sizeof holds);
    count_branch(&kernel->profile, kernel->ops[leg->end - 1].instruction,
                 (struct way){mask, holds & mask, 1}, &slot->partings);
}

static bool feed(void *context, struct timed_warp *timed, struct stretch *stretch)
{
    struct feeder *feeder = context;
    struct timed_kernel *kernel = feeder->kernel;
    struct slot *slot = &feeder->hosts[timed->core->number].slots[timed->slot];
    struct warp *warp = slot->warp;
    if (warp->stop != STOP_FUEL) {
        leave_or_wait(feeder, timed, slot);
        return false;
    }
    struct leg *leg = &kernel->legs[warp->next_inst];
    uint64_t mask = warp->mask;
    stretch->op = kernel->ops + warp->next_inst;
    stretch->end = kernel->ops + leg->end;
    if (leg->bytes)
        measure_access(feeder, warp, leg, stretch);

    struct turn *turn = &feeder->turn;
    turn->warp = warp;
    turn->group = slot->resident->group.number;
    turn->local_memory = slot->resident->group.local_memory;
    turn->private_memory = slot->private_memory;
    if (leg->accesses_image)
        measure_image_access(&feeder->profiler->timing, feeder->textures, turn, stretch);
    interp_resume(turn);
    count_leg(kernel, leg, slot, mask);
    if (warp->stop != STOP_FAULT)
        return true;
    feeder->outcome.fault = turn->fault;
    feeder->outcome.faulting = position_of(slot);
    stop(feeder, ENDED_BY_FAULT);
    return false;
}

static void list_warps(struct feeder *feeder)
{
    struct progress *progress = &feeder->outcome.progress;
    progress->warps.count = 0;
    for (const struct host *host = feeder->hosts; host < feeder->hosts + feeder->cores; host++)
        for (uint32_t i = 0; i < feeder->residents; i++)
            for (const struct slot *slot = host->slots; slot < host->slots + feeder->slots; slot++)
                if (slot->resident == &host->residents[i])
                    (void)ARRAY_PUSH(progress->warps, position_of(slot));
}

/* Counters are those of whole warps of one group. So where a machine would thin its warps, it gets
 * fewer of them, with as many threads. */
static void plan(struct feeder *feeder, const struct machine *machine, struct demand demand)
{
    const struct layout *layout = &feeder->kernel->code.layout;
    struct occupancy fit = occupancy_of(machine, demand);
    uint64_t groups = feeder->outcome.progress.groups,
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

static bool open_hosts(struct feeder *feeder)
{
    feeder->hosts = calloc(feeder->cores, sizeof *feeder->hosts);
    for (uint32_t i = 0; feeder->hosts && i < feeder->cores; i++) {
        struct host *host = &feeder->hosts[i];
        host->residents = calloc(feeder->residents, sizeof *host->residents);
        host->slots = calloc(feeder->slots, sizeof *host->slots);
        if (!host->residents || !host->slots)
            return false;
    }
    return feeder->hosts != NULL;
}

static void close_hosts(struct feeder *feeder)
{
    for (struct host *host = feeder->hosts; host && host < feeder->hosts + feeder->cores; host++) {
        for (uint32_t i = 0; host->residents && i < feeder->residents; i++)
            group_free(&host->residents[i].group);
        for (uint32_t i = 0; host->slots && i < feeder->slots; i++)
            free(host->slots[i].private_memory);
        free(host->residents);
        free(host->slots);
    }
    free(feeder->hosts);
}

static void run(struct feeder *feeder)
{
    struct timing *timing = &feeder->profiler->timing;
    for (uint32_t round = 0; round < feeder->residents; round++)
        for (uint32_t i = 0; i < feeder->cores; i++)
            fill_core(feeder, &timing->cores[i], timing_first_cycle(timing), 1);
    while (profiler_advance(feeder->profiler, now() + WATCH_PERIOD)) {
        list_warps(feeder);
        if (!feeder->launch.watch(feeder->launch.context, &feeder->outcome.progress)) {
            stop(feeder, ENDED_BY_WATCH);
            break;
        }
    }
    timed_kernel_count(feeder->kernel);
}

struct outcome timed_launch_run(struct profiler *profiler, struct timed_kernel *kernel,
                                const struct launch *launch, uint32_t local_bytes,
                                struct bound_textures textures)
{
    const struct kernel_info *info = kernel->info;
    struct feeder feeder = {profiler, kernel, *launch, textures,
                            .outcome.progress.groups = volume(launch->grid.groups)};
    feeder.launch.code = &kernel->code;
    feeder.turn = launch_turn(&feeder.launch);
    feeder.turn.fuel = INT64_MAX;
    uint32_t registers =
        packs_halves(profiler->timing.machine) ? info->packed_registers : info->registers;
    kernel->profile.residency = (struct residency){
        feeder.outcome.progress.groups,
        {registers, (uint32_t)volume(launch->grid.group_size), local_bytes, info->has_barrier}};
    plan(&feeder, profiler->timing.machine, kernel->profile.residency.demand);

    struct timed_launch timed = {
        &kernel->profile, feeder.cores, feeder.slots, timed_registers(&info->program), feed,
        &feeder};
    if (open_hosts(&feeder) && profiler_begin(profiler, &timed))
        run(&feeder);
    else
        feeder.outcome.ending = ENDED_WITHOUT_MEMORY;
    close_hosts(&feeder);
    feeder.outcome.counters.warp_instructions = (uint64_t)(INT64_MAX - feeder.turn.fuel);
    feeder.outcome.counters.lane_instructions = feeder.turn.lane_instructions;
    return feeder.outcome;
}
