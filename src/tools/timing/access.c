/* A core's load-store unit. An access goes through the dispatch queue, takes a place in the load
 * queue if it reads, and waits in the access queue for the banks of local memory or of the cache.
 */
#include "tools/timing/stages.h"

struct outcome_at_banks {
    uint64_t leaves, done;
};

static struct outcome_at_banks access_local(struct timed_core *core, uint32_t passes,
                                            uint64_t cycle)
{
    const struct machine *machine = core->timing->machine;
    uint64_t start = MAX(cycle, core->local_free);
    core->local_free = start + passes;
    core->timing->launch.profile->usage.busy[UNIT_local_memory] += passes;
    return (struct outcome_at_banks){core->local_free,
                                     start + machine->local_latency +
                                         (passes - UINT64_C(1)) * machine->pass_latency};
}

static uint64_t reach_cache(const struct timed_core *core, uint64_t cycle)
{
    return core->timing->pipeline.arbiter_latency ? cache_take_port(core->data_cache, cycle)
                                                  : cycle;
}

/* Each of these two moves `cycle` on to when the bank takes the segment, and returns when it is
 * done. */
static uint64_t load_segment(struct timed_core *core, struct cache_bank *bank, uint32_t address,
                             struct stats *stats, uint64_t *cycle)
{
    struct timing *timing = core->timing;
    *cycle = reach_cache(core, queue_wait(&bank->queue, *cycle));
    struct lookup lookup = cache_read(core->data_cache, address, *cycle);
    stats->count[lookup.has_missed ? COUNT_cache_misses : COUNT_cache_hits]++;
    uint64_t done =
        lookup.arrives + timing->machine->cache_latency + timing->pipeline.arbiter_latency;
    queue_hold(&bank->queue, done - timing->pipeline.outside_bank);
    return done;
}

static uint64_t store_segment(const struct timed_core *core, uint32_t address, uint64_t *cycle)
{
    const struct timing *timing = core->timing;
    *cycle = reach_cache(core, *cycle);
    uint64_t taken = cache_write(core->data_cache, address, timing->machine->store_bytes, *cycle);
    if (!timing->pipeline.posts_stores)
        *cycle = taken;
    return *cycle + timing->machine->cache_latency;
}

/* Before an access with a `sign` of -1, and after it with 1. */
static void count_outer_caches(const struct timed_core *core, struct stats *stats, int sign)
{
    static const enum counter COUNTERS[][2] = {
        [LEVEL_2] = {COUNT_l2_hits, COUNT_l2_misses}, [LEVEL_3] = {COUNT_l3_hits, COUNT_l3_misses}};
    for (enum cache_level level = LEVEL_2; core->data_cache->outer && level < LEVEL_COUNT;
         level++) {
        const struct cache *cache = hierarchy_cache(&core->timing->memory, level, core->number);
        struct cache_counts counts = cache ? cache->counts : (struct cache_counts){0};
        stats->count[COUNTERS[level][0]] += (uint64_t)sign * (counts.reads - counts.read_misses);
        stats->count[COUNTERS[level][1]] += (uint64_t)sign * counts.read_misses;
    }
}

static struct outcome_at_banks access_global(struct timed_core *core, const struct timed_op *op,
                                             const struct memory_request *request, uint64_t cycle)
{
    struct timing *timing = core->timing;
    const struct pipeline *pipeline = &timing->pipeline;
    struct stats *stats = stats_at(timing, op->instruction);
    uint64_t start = MAX(cycle, core->cache_free), traffic = timing->memory.dram.traffic;
    uint32_t each = timing->machine->segment_cycles, most = 0;
    struct outcome_at_banks outcome = {start, start};
    count_outer_caches(core, stats, -1);
    EACH (segment, request->segments) {
        uint32_t address = *segment << pipeline->shape.segment_shift;
        size_t number =
            pipeline->deals_segments ? (size_t)(segment - request->segments.at) : *segment;
        struct cache_bank *bank = &core->banks[number & (pipeline->cache_banks - 1)];
        bank->busy = each + (bank->access == timing->issued ? bank->busy : 0);
        bank->access = timing->issued;
        uint64_t at = MAX(start, bank->free_at);
        uint64_t done = op->class == CLASS_STORE ? store_segment(core, address, &at)
                                                 : load_segment(core, bank, address, stats, &at);
        bank->free_at = at + each;
        most = MAX(most, bank->busy);
        outcome.leaves = MAX(outcome.leaves, bank->free_at);
        outcome.done = MAX(outcome.done, done);
    }
    count_outer_caches(core, stats, 1);
    if (timing->machine->access_lanes) {
        uint32_t turns = (uint32_t)divide_up(request->lanes, timing->machine->access_lanes);
        outcome.leaves = MAX(outcome.leaves, start + turns);
        outcome.done = MAX(outcome.done, start + turns + timing->machine->cache_latency);
        most = MAX(most, turns);
    }
    core->cache_free = outcome.leaves;
    most *= MIN(pipeline->bank_sharers, timing->launch.cores);
    timing->launch.profile->usage.busy[UNIT_cache] += most;
    stats->count[COUNT_cache_cycles] += most;
    stats->count[COUNT_memory_bytes] += timing->memory.dram.traffic - traffic;
    return outcome;
}

static struct outcome_at_banks access_banks(struct timed_core *core, const struct timed_op *op,
                                            const struct memory_request *request, uint64_t cycle)
{
    struct outcome_at_banks local = {cycle, cycle}, global = local;
    if (request->passes) {
        local = access_local(core, request->passes, cycle);
        stats_at(core->timing, op->instruction)->count[COUNT_local_cycles] += request->passes;
    }
    if (request->segments.count)
        global = access_global(core, op, request, cycle);
    return (struct outcome_at_banks){MAX(local.leaves, global.leaves),
                                     MAX(local.done, global.done)};
}

/* Returns when it is done. */
static uint64_t fence(struct timed_core *core, uint64_t cycle)
{
    cycle = MAX(cycle, core->loads_done);
    if (!core->timing->pipeline.flush_latency)
        return cycle;
    return cache_flush(core->data_cache, MAX(cycle, core->cache_free));
}

static void count_access(struct timed_core *core, const struct memory_request *request, bool reads,
                         uint64_t latency)
{
    const struct pipeline *pipeline = &core->timing->pipeline;
    struct core_counts *counts = &core->counts;
    uint32_t in_round = pipeline->deals_segments ? pipeline->cache_banks : 1;
    uint64_t lanes = request->lanes + request->local_lanes;
    *(reads ? &counts->loads : &counts->stores) += lanes;
    *(reads ? &counts->local_loads : &counts->local_stores) += request->local_lanes;
    counts->load_latency += reads ? lanes * latency : 0;
    counts->extra_passes += MAX(request->passes, 1U) - 1;
    counts->extra_rounds += divide_up(MAX(request->segments.count, 1U), in_round) - 1;
}

struct completion access_memory(struct timed_core *core, const struct timed_op *op,
                                const struct memory_request *request, uint64_t cycle)
{
    struct completion completion = {queue_wait(&core->memory_dispatch, cycle),
                                    .state = STATE_global_memory};
    uint64_t enters = queue_wait(&core->accesses, MAX(completion.accepted, core->memory_free));
    if (op->class == CLASS_FENCE) {
        completion.done = enters = fence(core, enters);
    } else {
        bool reads = op->class != CLASS_STORE;
        enters = reads ? queue_wait(&core->loads, enters) : enters;
        struct outcome_at_banks outcome = access_banks(core, op, request, enters);
        completion.done = outcome.done;
        completion.state = request->segments.count ? STATE_global_memory : STATE_local_memory;
        queue_hold(&core->accesses, outcome.leaves);
        uint64_t answered = outcome.done - core->timing->pipeline.outside_loads;
        if (core->timing->pipeline.buffer_depth)
            count_access(core, request, reads, MAX(answered, enters) - enters);
        if (reads) {
            queue_hold(&core->loads, answered);
            core->loads_done = MAX(core->loads_done, answered);
        }
    }
    core->memory_free = enters + 1;
    queue_hold(&core->memory_dispatch, enters + core->memory_dispatch.depth);
    return completion;
}
