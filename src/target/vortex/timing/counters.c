#include "target/vortex/timing/counters.h"

static unsigned unit_of(enum op_class class, const struct vortex_version *version)
{
    if (class == CLASS_JOIN || class == CLASS_BARRIER)
        return version->has_dispatcher ? EVENT_CSRS : EVENT_WARP_CONTROL; /* 3.0 has one for both */
    return class == CLASS_STATUS                         ? EVENT_CSRS
           : class_mixes[class] == MIX_memory            ? EVENT_LSU
           : class >= CLASS_FLOAT && class <= CLASS_ROOT ? EVENT_FPU
                                                         : EVENT_ALU;
}

/* The model counts these by instruction and not by core, so each core gets the mean. */
static void count_by_instruction(uint64_t *events, const struct vortex *vortex,
                                 const struct machine_code *code)
{
    EACH (op, code->ops) {
        const struct stats *stats = &code->profile.instructions.at[op->instruction].stats;
        unsigned unit = unit_of(op->class, vortex->version);
        events[EVENT_ACTIVE_WARPS] += stats_warp_cycles(stats);
        events[EVENT_BRANCHES] += stats->count[COUNT_branches];
        events[EVENT_DIVERGENT_BRANCHES] += stats->count[COUNT_divergent_branches];
        events[EVENT_RESULT_WAITS + unit] += stats->cycles[STATE_dependency] +
                                             stats->cycles[STATE_local_memory] +
                                             stats->cycles[STATE_global_memory];
        events[EVENT_UNIT_STALLS + unit] += stats->cycles[STATE_unit];
        events[EVENT_INSTRUCTIONS + unit] += stats->count[COUNT_warp_instructions];
    }
    for (enum event event = 0; event < EVENT_COUNT; event++)
        events[event] /= vortex->core_count;
}

static void count_of_core(uint64_t *events, const struct core *core,
                          const struct core_counts *counts)
{
    events[EVENT_IDLE] = core->clock - MIN(counts->fetches, core->clock);
    events[EVENT_FETCH_STALLS] = counts->fetch_stalls;
    events[EVENT_BUFFER_STALLS] = counts->decode_stalls;
    events[EVENT_SCOREBOARD_STALLS] =
        counts->decoded_cycles - MIN(counts->issues, counts->decoded_cycles);
    events[EVENT_OPERAND_STALLS] = counts->operand_stalls;
    events[EVENT_ISSUED_WARPS] = core->executed;
    events[EVENT_ISSUED_THREADS] = core->timeslice.lane_instructions;
    events[EVENT_FETCHES] = counts->fetches;
    events[EVENT_FETCH_LATENCY] = counts->fetch_latency;
    events[EVENT_LOADS] = counts->loads;
    events[EVENT_LOAD_LATENCY] = counts->load_latency;
    events[EVENT_STORES] = counts->stores;
    events[EVENT_LOCAL_READS] = counts->local_loads;
    events[EVENT_LOCAL_WRITES] = counts->local_stores;
    events[EVENT_LOCAL_BANK_STALLS] = counts->extra_passes;
    events[EVENT_COALESCER_MISSES] = counts->extra_rounds;
}

static void count_of_cache(uint64_t *events, const struct cache_counts *counts)
{
    events[READS] = counts->reads;
    events[WRITES] = counts->writes;
    events[READ_MISSES] = counts->read_misses;
    events[WRITE_MISSES] = counts->write_misses;
    events[EVICTIONS] = counts->evictions;
    events[BANK_STALLS] = counts->port_stalls;
}

void count_events(struct core *core, const struct timing *timing, const struct machine_code *code)
{
    uint64_t *events = memset(core->events, 0, sizeof core->events);
    count_by_instruction(events, core->vortex, code);
    count_of_core(events, core, &timing->cores[core->number].counts);
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++) {
        const struct cache *cache = hierarchy_cache(&timing->memory, level, core->number);
        if (cache)
            count_of_cache(events + EVENT_CODE_CACHE + (size_t)level * CACHE_EVENTS,
                           &cache->counts);
    }
    const struct dram_counts *memory = &timing->memory.dram.counts;
    events[EVENT_MEMORY_READS] = memory->reads;
    events[EVENT_MEMORY_WRITES] = memory->writes;
    events[EVENT_MEMORY_LATENCY] = memory->read_cycles;
}
