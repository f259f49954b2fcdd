#include "engine/schedule/launch.h"

#include "engine/schedule/group.h"

enum {
    /* Guest instructions between looks at the clock and at the other threads. */
    QUANTUM = 1 << 15,
    /* Quanta in which no group ends before a worker suspects that it waits for another group. */
    PATIENCE = 64,
    /* The same if the kernel does not poll, or if its resident groups take over that many bytes. */
    GREAT_PATIENCE = 4096,
    RESIDENT_BYTES = 48 << 20,
    LARGEST_CLAIM = 64,
};

/* How long lower groups may go on after a fault. If one of them faults too, that is the one to
 * report, as it would be with one thread. */
static const uint64_t GRACE_AFTER_FAULT = 200 * MILLISECOND;

/* A thread starts on the same range in every launch, and so finds the data of
 * the last launch in its own cache. */
struct group_range {
    _Alignas(CACHE_LINE) atomic_uint_fast64_t next;
    uint64_t end;
};

/* What a thread works on, from pause to pause. */
struct worker {
    struct group_range range;
    _Alignas(CACHE_LINE) atomic_uint period; /* the last in which a thread has taken it */
    struct run *run;
    struct timeslice timeslice;
    ARRAY(struct group) groups; /* those with running warps are resident */
    uint32_t cursor;            /* the one to run next */
    unsigned number, ranges_done;
    uint64_t next_group, claim_end;
    uint64_t executed, groups_done; /* since the last pause */
    unsigned idle_quanta;
    bool has_ended;
};

/* What the workers of a launch have in common. */
struct run {
    struct launch *launch;
    unsigned threads, period;
    uint64_t until;
    atomic_uint_fast64_t group_limit; /* groups from this one on are to stop */
    pthread_mutex_t lock;             /* for how the launch has ended */
    struct worker workers[];
};

/* Groups above one that has faulted no longer matter. */
static bool is_wanted(const struct run *run, uint64_t group)
{
    return group < atomic_load_explicit(&run->group_limit, memory_order_relaxed);
}

static bool is_live(const struct run *run, const struct group *group)
{
    return group->running && is_wanted(run, group->number);
}

/* Claims shrink toward the end of a share, so that the threads finish together. */
static bool claim_from(struct worker *worker, struct group_range *range)
{
    uint64_t seen = atomic_load_explicit(&range->next, memory_order_relaxed);
    if (seen >= range->end)
        return false;
    uint64_t count = MIN((range->end - seen) / 16 + 1, LARGEST_CLAIM);
    worker->next_group = atomic_fetch_add_explicit(&range->next, count, memory_order_relaxed);
    worker->claim_end = MIN(worker->next_group + count, range->end);
    return worker->next_group < worker->claim_end;
}

/* The first group from that one on that is still to do. */
static uint64_t skip_done(const struct windows *done, uint64_t group)
{
    while (done->length && group / done->stretch < WINDOWS) {
        uint64_t place = group % done->stretch, offset = window_offset(done, group / done->stretch),
                 depth = (place + done->stretch - offset) % done->stretch;
        if (depth >= done->length)
            break;
        group += MIN(done->length - depth, done->stretch - place);
    }
    return group;
}

/* From the worker's own share, and then from the others'. */
static bool has_next_group(struct worker *worker)
{
    struct run *run = worker->run;
    while ((worker->next_group = skip_done(&run->launch->done, worker->next_group)) >=
           worker->claim_end) {
        if (worker->ranges_done == run->threads)
            return false;
        if (!claim_from(worker,
                        &run->workers[(worker->number + worker->ranges_done) % run->threads].range))
            worker->ranges_done++;
    }
    return is_wanted(run, worker->next_group);
}

static struct warp_position position_of(const struct group *group, const struct warp *warp)
{
    return (struct warp_position){group->number, (uint32_t)(warp - group->warps), warp->last_inst,
                                  warp->stop == STOP_BARRIER && group->runs_up_to == STOP_FUEL};
}

static void run_out_of_memory(struct run *run)
{
    pthread_mutex_lock(&run->lock);
    if (run->launch->outcome.ending == ENDED_NORMALLY)
        run->launch->outcome.ending = ENDED_WITHOUT_MEMORY;
    run->group_limit = 0;
    pthread_mutex_unlock(&run->lock);
}

static void record_fault(struct worker *worker, const struct group *group)
{
    struct run *run = worker->run;
    struct outcome *outcome = &run->launch->outcome;
    pthread_mutex_lock(&run->lock);
    if (is_wanted(run, group->number)) {
        run->group_limit = group->number;
        outcome->ending = ENDED_BY_FAULT;
        outcome->fault = worker->timeslice.fault;
        outcome->faulting = position_of(group, worker->timeslice.warp);
    }
    pthread_mutex_unlock(&run->lock);
}

static void admit_group(struct worker *worker)
{
    if (!ARRAY_PUSH(worker->groups, (struct group){0}) ||
        !group_init(&worker->groups.at[worker->groups.count - 1], worker->run->launch))
        run_out_of_memory(worker->run);
    else
        group_start(&worker->groups.at[worker->groups.count - 1], worker->next_group++);
}

/* Runs a group, and the groups that succeed it, for one quantum. */
static void run_quantum(struct worker *worker, struct group *group)
{
    uint64_t end = worker->executed + QUANTUM;
    for (unsigned rounds = 0; worker->executed < end && rounds < QUANTUM; rounds++) {
        enum group_state state = group_run_round(group, &worker->timeslice, &worker->executed);
        switch (state) {
        case GROUP_RUNNING: break;
        case GROUP_FAULTED: record_fault(worker, group); return;
        case GROUP_WITHOUT_MEMORY: run_out_of_memory(worker->run); return;
        case GROUP_ENDED:
            worker->groups_done++;
            worker->idle_quanta = 0;
            if (!has_next_group(worker))
                return;
            group_start(group, worker->next_group++);
        }
    }
}

static unsigned patience_of(const struct worker *worker)
{
    const struct launch *launch = worker->run->launch;
    const struct layout *layout = &launch->code->layout;
    uint64_t warp_size = layout->size + (uint64_t)layout->width * layout->program->private_size;
    uint64_t group_size =
        launch->local_size + divide_up(volume(launch->grid.group_size), layout->lanes) * warp_size;
    bool is_small = worker->groups.count * group_size * worker->run->threads <= RESIDENT_BYTES;
    return launch->polls && is_small ? PATIENCE : GREAT_PATIENCE;
}

/* Doubles the worker's groups, so that little time goes to those that wait for the last one.
 *
 * A device starts groups in order, each once fewer than `resident_groups` lower ones are
 * unfinished. A worker knows of two bounds on that, and so never holds back a group that a device
 * would run. */
static void admit_more_groups(struct worker *worker)
{
    const struct launch *launch = worker->run->launch;
    worker->idle_quanta = 0;
    if (!has_next_group(worker))
        return;
    uint64_t most = launch->resident_groups, lower = 0,
             end = launch->outcome.groups_done + worker->groups_done + most;
    EACH (group, worker->groups)
        lower += group->running && group->number < worker->next_group;
    for (uint64_t room = MIN(most - MIN(lower, most), worker->groups.count);
         room && has_next_group(worker) && worker->next_group < end; room--)
        admit_group(worker);
}

/* The next one round that has warps to run, or NULL. */
static struct group *next_live_group(struct worker *worker)
{
    for (uint32_t tries = 0; tries < worker->groups.count; tries++) {
        struct group *group = &worker->groups.at[worker->cursor++ % worker->groups.count];
        if (is_live(worker->run, group))
            return group;
    }
    return NULL;
}

static void free_groups(struct worker *worker)
{
    EACH (group, worker->groups)
        group_free(group);
    ARRAY_FREE(worker->groups);
}

/* A group that has faulted stays until the launch's end, for a debugger to look at. */
static void end_worker(struct worker *worker)
{
    bool is_in_use = false;
    tier_add_hotness(worker->run->launch->tier, &worker->timeslice);
    EACH (group, worker->groups)
        is_in_use |= group->running != 0;
    if (!is_in_use)
        free_groups(worker);
    worker->has_ended = true;
}

static void run_groups(struct worker *worker)
{
    if (!worker->groups.count && has_next_group(worker))
        admit_group(worker);
    for (struct group *group; (group = next_live_group(worker));) {
        worker->idle_quanta++;
        run_quantum(worker, group);
        if (worker->idle_quanta > PATIENCE && worker->idle_quanta > patience_of(worker))
            admit_more_groups(worker);
        if (now() >= worker->run->until)
            return;
    }
    end_worker(worker);
}

/* A thread takes its own worker, and then any whose thread has not come. */
static void work(void *context, unsigned number)
{
    struct run *run = context;
    for (unsigned i = 0; i < run->threads; i++) {
        struct worker *worker = &run->workers[(number + i) % run->threads];
        if (worker->period != run->period &&
            atomic_exchange(&worker->period, run->period) != run->period && !worker->has_ended)
            run_groups(worker);
    }
}

/* Short of memory, it lists fewer warps. */
static void gather(struct outcome *outcome, struct worker *worker)
{
    outcome->groups_done += worker->groups_done;
    outcome->longest_warp = MAX(outcome->longest_warp, worker->timeslice.longest_warp);
    outcome->counters.warp_instructions += worker->executed;
    outcome->counters.lane_instructions += worker->timeslice.lane_instructions;
    outcome->counters.atomic_operations += worker->timeslice.atomic_operations;
    worker->groups_done = worker->executed = 0;
    worker->timeslice.lane_instructions = worker->timeslice.atomic_operations = 0;
    EACH (group, worker->groups)
        for (uint32_t i = 0; !worker->has_ended && group->running && i < group->warp_count; i++)
            if (group->warps[i].stop != STOP_EXIT)
                (void)ARRAY_PUSH(outcome->warps, position_of(group, &group->warps[i]));
}

/* False once all workers have ended. */
static bool run_period(struct run *run, struct pool *pool, uint64_t until)
{
    run->period++;
    run->until = until;
    pool_run(pool, run->threads, work, run);
    bool goes_on = false;
    run->launch->outcome.warps.count = 0;
    for (struct worker *worker = run->workers; worker < run->workers + run->threads; worker++) {
        gather(&run->launch->outcome, worker);
        goes_on |= !worker->has_ended;
    }
    return goes_on;
}

struct timeslice launch_timeslice(const struct launch *launch)
{
    struct timeslice timeslice = {
        .pages = launch->memory->pages,
        .local_size = launch->local_size,
        .private_size = launch->code->layout.program->private_size,
    };
    memcpy(timeslice.helpers, launch->helpers, sizeof timeslice.helpers);
    timeslice_enter(&timeslice, launch->code);
    return timeslice;
}

/* NULL if memory runs out. */
static struct run *open_run(struct launch *launch, unsigned most_threads)
{
    uint64_t groups = volume(launch->grid.groups);
    unsigned threads = (unsigned)MIN(most_threads, groups);
    struct run *run = aligned_alloc(CACHE_LINE, sizeof *run + threads * sizeof *run->workers);
    if (!run)
        return NULL;
    *run = (struct run){launch, threads, .group_limit = groups, PTHREAD_MUTEX_INITIALIZER};
    uint64_t each = divide_up(groups, threads);
    for (unsigned i = 0; i < threads; i++) {
        run->workers[i] = (struct worker){
            {i * each, MIN((i + 1) * each, groups)}, 0, run, launch_timeslice(launch), .number = i};
        run->workers[i].timeslice.tallies = launch->tallies ? launch->tallies[i] : NULL;
    }
    return run;
}

bool launch_run(struct launch *launch, struct pool *pool, uint64_t until)
{
    if (!launch->run && !(launch->run = open_run(launch, pool->threads)))
        launch->outcome.ending = ENDED_WITHOUT_MEMORY;
    if (launch->outcome.ending != ENDED_NORMALLY || !run_period(launch->run, pool, until))
        return false;
    if (launch->outcome.ending == ENDED_BY_FAULT)
        run_period(launch->run, pool, now() + GRACE_AFTER_FAULT);
    return launch->outcome.ending == ENDED_NORMALLY;
}

void launch_visit_groups(const struct launch *launch,
                         void (*visit)(void *context, const struct group *group), void *context)
{
    for (unsigned i = 0; launch->run && i < launch->run->threads; i++)
        EACH (group, launch->run->workers[i].groups)
            if (group->running)
                visit(context, group);
}

bool launch_admit_groups(struct launch *launch)
{
    bool has_grown = false;
    for (struct worker *worker = launch->run->workers;
         worker < launch->run->workers + launch->run->threads; worker++) {
        uint32_t before = worker->groups.count;
        if (!worker->has_ended)
            admit_more_groups(worker);
        has_grown |= worker->groups.count != before;
    }
    return has_grown;
}

void launch_end(struct launch *launch)
{
    for (unsigned i = 0; launch->run && i < launch->run->threads; i++) {
        if (!launch->run->workers[i].has_ended)
            end_worker(&launch->run->workers[i]);
        free_groups(&launch->run->workers[i]);
    }
    free(launch->run);
    launch->run = NULL;
    ARRAY_FREE(launch->outcome.warps);
}
