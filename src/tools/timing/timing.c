/* Setting the model up, and running its cores side by side. */
#include "tools/timing/stages.h"

enum {
    /* Between launches, for all that is still under way to die down. */
    LAUNCH_GAP = 1 << 20,
    OPS_AT_ONCE = 1 << 15,
    LONE_QUANTUM = 1 << 14,
};

static bool open_core(struct timing *timing, uint32_t number)
{
    const struct pipeline *pipeline = &timing->pipeline;
    struct timed_core *core = &timing->cores[number];
    core->timing = timing;
    core->number = number;
    core->data_cache = hierarchy_cache(&timing->memory, LEVEL_DATA, number);
    core->code_cache = hierarchy_cache(&timing->memory, LEVEL_CODE, number);
    core->texture = &timing->textures[number / timing->pipeline.texture_cores];
    core->texture_dispatch.depth = core->special_dispatch.depth = pipeline->dispatch_queue;
    core->memory_dispatch.depth = pipeline->memory_dispatch_queue;
    core->floats = core->float_units;
    for (struct float_unit *unit = core->floats; unit < core->floats + pipeline->slices; unit++)
        *unit = (struct float_unit){0, {pipeline->dispatch_queue}, {pipeline->float_queue}};
    core->loads.depth = pipeline->load_queue;
    core->accesses.depth = pipeline->access_queue;
    if (number % pipeline->bank_sharers)
        return (core->banks = core[-1].banks);
    core->banks = calloc(pipeline->cache_banks, sizeof *core->banks);
    for (uint32_t i = 0; core->banks && i < pipeline->cache_banks; i++)
        core->banks[i].queue.depth = pipeline->bank_queue;
    return core->banks != NULL;
}

static bool open_textures(struct timing *timing)
{
    const struct machine *machine = timing->machine;
    uint32_t count = (uint32_t)divide_up(machine->cores, timing->pipeline.texture_cores);
    timing->textures = calloc(count, sizeof *timing->textures);
    struct cache_shape shape = {machine->texture_cache_size, machine->cache_ways,
                                machine->cache_line};
    for (uint32_t i = 0; timing->textures && i < count; i++)
        if (!cache_open(
                &timing->textures[timing->texture_count++].cache, shape,
                hierarchy_outer(&timing->memory, LEVEL_DATA, i * timing->pipeline.texture_cores),
                &timing->memory.dram))
            return false;
    return timing->textures != NULL;
}

bool timing_open(struct timing *timing, const struct machine *machine, struct pipeline pipeline)
{
    *timing = (struct timing){machine, pipeline, .start = LAUNCH_GAP};
    timing->cores = calloc(machine->cores, sizeof *timing->cores);
    bool opened = timing->cores && hierarchy_open(&timing->memory, machine, &timing->pipeline) &&
                  open_textures(timing);
    for (uint32_t i = 0; opened && i < machine->cores; i++)
        opened = open_core(timing, i);
    return opened;
}

void timing_close(struct timing *timing)
{
    for (uint32_t i = 0; timing->cores && i < timing->machine->cores;
         i += timing->pipeline.bank_sharers)
        free(timing->cores[i].banks);
    hierarchy_close(&timing->memory);
    for (uint32_t i = 0; i < timing->texture_count; i++)
        cache_close(&timing->textures[i].cache);
    EACH (batch, timing->batches)
        ARRAY_FREE(batch->request.segments);
    recorder_close(&timing->recorder);
    free(timing->cores);
    free(timing->textures);
    ARRAY_FREE(timing->warps);
    ARRAY_FREE(timing->batches);
    ARRAY_FREE(timing->results);
    ARRAY_FREE(timing->event_queues);
}

/* Grows an array to at least that many elements, of which the new ones are zeroed. */
#define ARRAY_COVER(array, wanted)                                                             \
    ((wanted) <= (array).count ||                                                              \
     (ARRAY_RESERVE(array, wanted) &&                                                          \
      (memset((array).at + (array).count, 0, ((wanted) - (array).count) * sizeof *(array).at), \
       (array).count = (uint32_t)(wanted))))

static void begin_core(struct timing *timing, struct timed_core *core, uint32_t leaves, size_t ring)
{
    const struct timed_launch *launch = &timing->launch;
    size_t first = (size_t)core->number * launch->slots;
    core->now = core->issue_free = timing->start;
    core->counts = (struct core_counts){0};
    cache_reset(&core->texture->cache, timing->start);
    core->warps = timing->warps.at + first;
    core->event_queue =
        (struct event_queue){timing->event_queues.at + (size_t)2 * leaves * core->number, leaves};
    event_queue_clear(&core->event_queue);
    if (timing->pipeline.buffer_depth) {
        core->front = (struct front_end){{.first_cycle = NEVER}, .decode_due = NEVER};
        for (uint32_t i = 0; i < MOST_SLICES; i++)
            core->front.slices[i].to_issue.first_cycle = NEVER;
        for (uint32_t i = 0; i < MOST_FETCHING_WARPS; i++)
            core->front.offerable[i] = core->front.on_the_way[i].arrives = NEVER;
    }
    for (uint32_t slot = 0; slot < launch->slots; slot++) {
        struct timed_warp *warp = &core->warps[slot];
        struct issue_batch *batches = timing->batches.at + (first + slot) * ring;
        for (size_t i = 0; i < ring; i++)
            batches[i].next = &batches[(i + 1) % ring];
        *warp = (struct timed_warp){
            .since = timing_first_cycle(timing),
            .results = timing->results.at + (first + slot) * launch->registers,
            .oldest = batches,
            .vacant = batches,
            .slot = slot,
            .core = core,
            .slice = &core->front.slices[slot % timing->pipeline.slices],
            .next_sample = !core->number && slot < timing->recorder.warps ? 0 : NEVER,
        };
        batches->op = batches->end;
    }
}

bool timing_begin(struct timing *timing, const struct timed_launch *launch)
{
    uint64_t warps = (uint64_t)launch->cores * launch->slots;
    uint64_t ring = timing->pipeline.buffer_depth ? BUFFER_RING : 1;
    uint32_t leaves = 1;
    while (leaves < launch->slots)
        leaves *= 2;
    recorder_close(&timing->recorder);
    timing->results.count = 0; /* they name instructions of another profile */
    if (!ARRAY_COVER(timing->warps, warps) || !ARRAY_COVER(timing->batches, warps * ring) ||
        !ARRAY_COVER(timing->results, warps * launch->registers) ||
        !ARRAY_COVER(timing->event_queues, UINT64_C(2) * leaves * launch->cores) ||
        (launch->profile->launches < TIMELINE_LAUNCHES &&
         !recorder_open(&timing->recorder, MIN(launch->slots, (uint32_t)TIMELINE_WARPS))))
        return false;

    timing->launch = *launch;
    timing->is_stopped = false;
    dram_reset(&timing->memory.dram, timing->machine, &timing->pipeline.dram, timing->start,
               launch->cores > 1 ? timing->pipeline.quantum : 0);
    launch->profile->usage = (struct usage){0};
    hierarchy_reset(&timing->memory, &timing->pipeline, timing->start);
    timing->first_core = 0;
    for (uint32_t i = 0; i < launch->cores; i++)
        begin_core(timing, &timing->cores[i], leaves, ring);
    timing->next_cycle = timing_first_cycle(timing);
    return true;
}

void sample_warp(struct timed_warp *warp, uint64_t until, enum warp_state state)
{
    struct timing *timing = warp->core->timing;
    uint64_t from = MAX(warp->next_sample, warp->since) - timing->start;
    warp->next_sample = timing->start + recorder_sample(&timing->recorder, warp->slot, from,
                                                        until - timing->start, state);
}

uint64_t timing_start_group(struct timing *timing, uint64_t cycle)
{
    uint32_t each = timing->machine->group_cycles;
    if (!each)
        return cycle;
    uint64_t start = MAX(cycle, timing->next_group);
    timing->next_group = start + each;
    timing->launch.profile->usage.busy[UNIT_group_start] += (uint64_t)each * timing->launch.cores;
    return start;
}

void timing_admit(struct timed_warp *warp, uint64_t cycle)
{
    struct timed_core *core = warp->core;
    warp->since = MAX(warp->since, cycle);
    if (core->timing->pipeline.buffer_depth) {
        ready_set_add(&core->front.to_fetch, warp->slot, warp->since);
    } else {
        warp->is_woken = true;
        event_queue_set(&core->event_queue, warp->slot, warp->since);
    }
    core->timing->has_woken = true;
}

void timing_wake(struct timed_warp *warp, uint64_t cycle, enum warp_state state)
{
    charge(warp->core->timing, warp, cycle, warp->last_instruction, state);
    timing_admit(warp, cycle);
}

bool timing_advance(struct timing *timing)
{
    uint32_t cores = timing->launch.cores;
    for (uint64_t end = timing->issued + OPS_AT_ONCE; timing->issued < end;) {
        uint64_t horizon =
            timing->next_cycle + (cores > 1 ? timing->pipeline.quantum : LONE_QUANTUM);
        uint64_t next = NEVER;
        timing->has_woken = false;
        for (uint32_t i = 0; i < cores; i++) {
            uint32_t number = timing->first_core + i;
            struct timed_core *core = &timing->cores[number < cores ? number : number - cores];
            uint64_t due = timing->pipeline.buffer_depth ? fetching_core_run(core, horizon)
                                                         : plain_core_run(core, horizon);
            next = MIN(next, due);
        }
        /* The first to run wins at a shared port. */
        if (timing->pipeline.arbiter_latency && ++timing->first_core == cores)
            timing->first_core = 0;
        timing->next_cycle = timing->has_woken ? horizon : next;
        if (timing->next_cycle == NEVER || timing->is_stopped)
            return false;
    }
    return true;
}

static uint64_t issue_cycles(const uint64_t busy[UNIT_COUNT])
{
    return busy[UNIT_integer] + busy[UNIT_float];
}

double timing_busy_cycles(const struct timing *timing, enum unit unit)
{
    const uint64_t *busy = timing->launch.profile->usage.busy;
    return unit == UNIT_memory
               ? (double)timing->memory.dram.traffic / timing->machine->memory_bytes_per_cycle
               : (double)(unit == UNIT_issue ? issue_cycles(busy) : busy[unit]) /
                     timing->launch.cores;
}

void timing_end(struct timing *timing)
{
    struct profile *profile = timing->launch.profile;
    struct usage *usage = &profile->usage;
    uint64_t drained = dram_drain(&timing->memory.dram) - timing->start;
    usage->cycles = timing->pipeline.posts_stores ? 0 : drained;
    for (const struct timed_core *core = timing->cores; core < timing->cores + timing->launch.cores;
         core++) {
        uint64_t end = MAX(MAX(core->local_free, core->cache_free), core->texture_free);
        end = MAX(end, MAX(core->special_free, timing->start));
        for (uint32_t slot = 0; slot < timing->launch.slots; slot++)
            end = MAX(end, core->warps[slot].since);
        usage->core_cycles += end - timing->start;
        usage->cycles = MAX(usage->cycles, end - timing->start);
    }
    usage->busy[UNIT_issue] = issue_cycles(usage->busy);
    usage->busy[UNIT_cache] = MIN(usage->busy[UNIT_cache], usage->core_cycles);
    usage->busy[UNIT_texture] = MIN(usage->busy[UNIT_texture], usage->core_cycles);
    usage->busy[UNIT_group_start] = MIN(usage->busy[UNIT_group_start], usage->core_cycles);
    usage->busy[UNIT_memory] =
        MIN(timing->memory.dram.traffic / timing->machine->memory_bytes_per_cycle, usage->cycles);
    if (timing->recorder.warps)
        recorder_draw(&timing->recorder, usage->cycles, &profile->timeline);
    profile->launches++;
    timing->next_group = 0;
    timing->start += MAX(usage->cycles, drained) + LAUNCH_GAP;
}
