#include "engine/launch.h"

#include "engine/group.h"

#include <fenv.h>

enum {
    /* Guest instructions between looks at the clock and at the other threads. */
    SLICE = 1 << 15,
    /* Slices in which no group ends before a worker suspects that it waits for another group. */
    PATIENCE = 64,
    LARGEST_CLAIM = 64,
};

static const uint64_t WATCH_PERIOD = 20 * MILLISECOND;

/* What the workers of a launch share. */
struct run {
    const struct launch *launch;
    unsigned threads;
    atomic_bool stopping;
    _Alignas(CACHE_LINE) atomic_uint_fast64_t next_group;

    _Alignas(CACHE_LINE) pthread_mutex_t lock; /* for all below */
    struct outcome outcome;
    uint64_t next_watch;
};

struct worker {
    struct run *run;
    struct turn turn;
    ARRAY(struct group) groups; /* those with running warps are resident */
    uint64_t next_group, claim_end;
    uint64_t executed, groups_done;
    unsigned idle_slices;
    uint64_t next_publish;
    ARRAY(uint64_t) published; /* the groups that it has in the shared progress */
};

/* Claims shrink toward the end, so that the threads finish together. */
static bool claim_group(struct worker *worker, uint64_t *number)
{
    struct run *run = worker->run;
    if (worker->next_group == worker->claim_end) {
        uint64_t groups = volume(run->launch->grid.groups);
        uint64_t seen = atomic_load_explicit(&run->next_group, memory_order_relaxed);
        uint64_t share = (groups - MIN(seen, groups)) / (run->threads * UINT64_C(8));
        share = MIN(share + 1, LARGEST_CLAIM);
        uint64_t first = atomic_fetch_add_explicit(&run->next_group, share, memory_order_relaxed);
        if (first >= groups)
            return false;
        worker->next_group = first;
        worker->claim_end = MIN(first + share, groups);
    }
    *number = worker->next_group++;
    return true;
}

static struct warp_position position_of(const struct group *group, const struct warp *warp)
{
    return (struct warp_position){group->number, (uint32_t)(warp - group->warps), warp->last_inst,
                                  warp->stop == STOP_BARRIER};
}

/* Ends the launch because a group faulted or, with none, because memory ran out. */
static void fail(struct worker *worker, const struct group *faulted)
{
    struct run *run = worker->run;
    struct outcome *outcome = &run->outcome;
    pthread_mutex_lock(&run->lock);
    bool has_fault = outcome->ending == ENDED_BY_FAULT;
    if (faulted && (!has_fault || faulted->number < outcome->faulting.group)) {
        outcome->ending = ENDED_BY_FAULT;
        outcome->fault = worker->turn.fault;
        outcome->faulting = position_of(faulted, worker->turn.warp);
    } else if (!has_fault) {
        outcome->ending = ENDED_WITHOUT_MEMORY;
    }
    run->stopping = true;
    pthread_mutex_unlock(&run->lock);
}

static void admit_group(struct worker *worker)
{
    uint64_t number;
    if (!claim_group(worker, &number))
        return;
    if (!ARRAY_PUSH(worker->groups, (struct group){0}) ||
        !group_init(&worker->groups.at[worker->groups.count - 1], worker->run->launch))
        fail(worker, NULL);
    else
        group_start(&worker->groups.at[worker->groups.count - 1], number);
}

/* Runs a group, and the groups that succeed it, for one slice. */
static void run_slice(struct worker *worker, struct group *group)
{
    uint64_t end = worker->executed + SLICE, number;
    for (unsigned rounds = 0; worker->executed < end && rounds < SLICE; rounds++) {
        enum group_state state = group_run_round(group, &worker->turn, &worker->executed);
        if (state == GROUP_FAULTED || state == GROUP_WITHOUT_MEMORY) {
            fail(worker, state == GROUP_FAULTED ? group : NULL);
            return;
        }
        if (state == GROUP_ENDED) {
            worker->groups_done++;
            worker->idle_slices = 0;
            if (!claim_group(worker, &number))
                return;
            group_start(group, number);
        }
    }
}

static bool has_published(const struct worker *worker, uint64_t group)
{
    EACH (number, worker->published)
        if (*number == group)
            return true;
    return false;
}

/* Replaces the worker's share of the progress, under the lock. Short of memory, it shows less. */
static void publish(struct worker *worker)
{
    struct progress *progress = &worker->run->outcome.progress;
    uint32_t kept = 0;
    EACH (position, progress->warps)
        if (!has_published(worker, position->group))
            progress->warps.at[kept++] = *position;
    progress->warps.count = kept;
    worker->published.count = 0;

    EACH (group, worker->groups) {
        if (!group->running || !ARRAY_PUSH(worker->published, group->number))
            continue;
        for (const struct warp *warp = group->warps; warp < group->warps + group->warp_count;
             warp++)
            if (warp->stop != STOP_EXIT)
                (void)ARRAY_PUSH(progress->warps, position_of(group, warp));
    }
    progress->groups_done += worker->groups_done;
    worker->groups_done = 0;
}

static void report_if_due(struct worker *worker)
{
    struct run *run = worker->run;
    uint64_t time = now();
    if (time < worker->next_publish)
        return;
    worker->next_publish = time + WATCH_PERIOD / 2;
    pthread_mutex_lock(&run->lock);
    publish(worker);
    if (time >= run->next_watch && !run->stopping) {
        run->next_watch = time + WATCH_PERIOD;
        if (!run->launch->watch(run->launch->context, &run->outcome.progress)) {
            run->outcome.ending = ENDED_BY_WATCH;
            run->stopping = true;
        }
    }
    pthread_mutex_unlock(&run->lock);
}

static void run_groups(struct worker *worker)
{
    struct run *run = worker->run;
    uint64_t most_resident = divide_up(run->launch->resident_groups, run->threads);
    admit_group(worker);
    for (bool busy = true; busy && !run->stopping;) {
        if (++worker->idle_slices > PATIENCE && worker->groups.count < most_resident) {
            worker->idle_slices = 0;
            admit_group(worker);
        }
        busy = false;
        EACH (group, worker->groups) {
            if (group->running && !run->stopping)
                run_slice(worker, group);
            busy |= group->running != 0;
        }
        report_if_due(worker);
    }
}

static struct turn first_turn(const struct launch *launch)
{
    return (struct turn){
        .global_memory = launch->memory->base,
        .pages = launch->memory->pages,
        .local_size = launch->local_size,
        .private_size = launch->code->layout.program->private_size,
        .layout = &launch->code->layout,
        .memory = launch->memory,
        .helper = launch->helper,
        .helper_context = launch->context,
    };
}

static void work(void *context)
{
    struct run *run = context;
    struct worker worker = {
        .run = run,
        .turn = first_turn(run->launch),
        .next_publish = now() + WATCH_PERIOD / 2,
    };
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_groups(&worker);
    fesetenv(&environment);

    pthread_mutex_lock(&run->lock);
    publish(&worker);
    run->outcome.counters.warp_instructions += worker.executed;
    run->outcome.counters.lane_instructions += worker.turn.lane_instructions;
    pthread_mutex_unlock(&run->lock);

    EACH (group, worker.groups)
        group_free(group);
    ARRAY_FREE(worker.groups);
    ARRAY_FREE(worker.published);
}

struct outcome launch_run(const struct launch *launch, struct pool *pool)
{
    uint64_t groups = volume(launch->grid.groups);
    struct run run = {
        .launch = launch,
        .threads = (unsigned)MIN(pool->threads, groups),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .outcome.progress.groups = groups,
        .next_watch = now() + WATCH_PERIOD,
    };
    if (groups && volume(launch->grid.group_size))
        pool_run(pool, run.threads, work, &run);
    if (run.outcome.ending != ENDED_BY_WATCH)
        ARRAY_FREE(run.outcome.progress.warps);
    return run.outcome;
}
