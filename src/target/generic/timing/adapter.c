/* The profilers of OpenCL kernels. A large launch goes through stages: a sample is timed, the other
 * groups are counted, and if the counters leave the estimate in doubt, a replay is timed whole. */
#include "target/generic/timing/counting.h"
#include "target/generic/timing/estimate.h"
#include "target/generic/timing/feeder.h"
#include "target/generic/timing/replay.h"

struct timing_adapter {
    struct profiler profiler;
    struct timed_kernel *kernel;
    enum { IDLE, TIMING, COUNTING, REPLAYING } stage;
    struct feeder feeder;
    struct replay replay;
    struct outcome replayed;
};

static void *open_adapter(struct gpu *gpu)
{
    return profiler_open(gpu, sizeof(struct timing_adapter));
}

/* Groups that wait for others must come in their order. */
static void choose_sample(struct timing_adapter *adapter)
{
    const struct gpu *gpu = adapter->profiler.gpu;
    struct feeder *feeder = &adapter->feeder;
    if (gpu->setup.times_all || gpu->job.dispatch->kernel->polls)
        return;
    struct sample_of_groups sample = sample_plan(volume(feeder->launch.grid.groups),
                                                 (uint64_t)feeder->cores * feeder->residents);
    if (sample.windows.length && replay_prepare(&adapter->replay, gpu))
        feeder->sample = sample;
}

static void begin_launch(void *state)
{
    struct timing_adapter *adapter = state;
    struct gpu *gpu = adapter->profiler.gpu;
    struct generic *generic = generic_of(gpu);
    struct kernel_code *code = code_of(gpu->job.dispatch);
    if (!code->timed && adapter->profiler.has_model)
        code->timed = timed_kernel_open(gpu);
    adapter->kernel = code->timed;
    generic->is_scheduled = adapter->kernel != NULL;
    if (!adapter->kernel)
        return;
    adapter->stage = TIMING;
    feeder_plan(&adapter->feeder, &adapter->profiler, adapter->kernel, &generic->launch.outcome);
    choose_sample(adapter);
    feeder_begin(&adapter->feeder);
}

/* Completes the profile as far as the launch has come. */
static void end_stage(struct timing_adapter *adapter)
{
    struct feeder *feeder = &adapter->feeder;
    uint64_t groups = volume(feeder->launch.grid.groups);
    if (adapter->stage == COUNTING)
        estimate_launch(&feeder->sample, groups, feeder->outcome->longest_warp, adapter->kernel);
    else if (adapter->stage != IDLE)
        feeder_end(feeder);
    if (adapter->stage == REPLAYING && adapter->replayed.groups_done < groups)
        replay_abandon(&adapter->replay, &adapter->kernel->profile);
    adapter->stage = IDLE;
}

static void count_the_rest(struct timing_adapter *adapter)
{
    struct generic *generic = generic_of(adapter->profiler.gpu);
    generic->launch.done = adapter->feeder.sample.windows;
    if (counting_begin(&generic->gpu, adapter->kernel))
        adapter->stage = COUNTING;
    else
        generic->launch.outcome.ending = ENDED_WITHOUT_MEMORY;
}

static void replay(struct timing_adapter *adapter)
{
    struct feeder *feeder = &adapter->feeder;
    adapter->replayed = (struct outcome){0};
    feeder_plan(feeder, &adapter->profiler, adapter->kernel, &adapter->replayed);
    if (!replay_begin(&adapter->replay, &adapter->kernel->profile, &feeder->timeslice))
        return;
    adapter->stage = REPLAYING;
    feeder_begin(feeder);
}

/* These two are false once the stage is over. The first uses the target's own scheduler. */
static bool count_until(struct generic *generic, uint64_t until)
{
    generic->is_scheduled = false;
    bool goes_on = generic->gpu.target->run(&generic->gpu, until) == RUN_PAUSED;
    generic->is_scheduled = true;
    return goes_on;
}

static bool time_until(struct timing_adapter *adapter, uint64_t until)
{
    struct generic *generic = generic_of(adapter->profiler.gpu);
    if (!profiler_advance(adapter, until))
        return false;
    feeder_list_warps(&adapter->feeder, &generic->launch.outcome);
    generic_pause(generic);
    return true;
}

static bool schedule(void *state, uint64_t until)
{
    struct timing_adapter *adapter = state;
    struct generic *generic = generic_of(adapter->profiler.gpu);
    while (adapter->stage != IDLE) {
        bool is_counting = adapter->stage == COUNTING;
        if (is_counting ? count_until(generic, until) : time_until(adapter, until))
            return true;
        end_stage(adapter);
        if (generic->launch.outcome.ending != ENDED_NORMALLY)
            break;
        if (!is_counting && adapter->feeder.sample.is_complete)
            count_the_rest(adapter);
        else if (is_counting && estimate_is_in_doubt(&adapter->kernel->profile.usage))
            replay(adapter);
    }
    return false;
}

static void end_launch(void *state, struct launch_record *record)
{
    struct timing_adapter *adapter = state;
    bool has_profile = adapter->profiler.is_running;
    end_stage(adapter);
    replay_free(&adapter->replay);
    profiler_send(&adapter->profiler, has_profile ? &adapter->kernel->profile : NULL, record);
}

const struct tool generic_profiler = {
    NEEDS_ONE_THREAD, open_adapter, profiler_close, begin_launch, end_launch, schedule,
};

static void begin_counting(void *state)
{
    struct timing_adapter *adapter = state;
    struct gpu *gpu = adapter->profiler.gpu;
    struct kernel_code *code = code_of(gpu->job.dispatch);
    if (!code->timed)
        code->timed = timed_kernel_open(gpu);
    adapter->kernel = code->timed && counting_begin(gpu, code->timed) ? code->timed : NULL;
}

static void end_counting(void *state, struct launch_record *record)
{
    struct timing_adapter *adapter = state;
    if (adapter->kernel)
        counting_end(adapter->kernel);
    profiler_send(&adapter->profiler, adapter->kernel ? &adapter->kernel->profile : NULL, record);
}

const struct tool generic_counter = {0, open_adapter, profiler_close, begin_counting, end_counting};
