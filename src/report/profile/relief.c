#include "report/profile/relief.h"

#include <math.h>

void relief_add(struct relief *sum, const struct relief *part)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        sum->busy[unit] += part->busy[unit];
    sum->waits += part->waits;
}

/* In any measure that is in proportion to the unit's time. */
static uint64_t work_at(const struct stats *stats, enum unit unit)
{
    switch (unit) {
    case UNIT_issue: return stats->cycles[STATE_issue];
    case UNIT_special: return stats->count[COUNT_special_cycles];
    case UNIT_local_memory: return stats->count[COUNT_local_cycles];
    case UNIT_cache: return stats->count[COUNT_cache_cycles];
    case UNIT_texture: return stats->count[COUNT_texture_requests];
    case UNIT_memory: return stats->count[COUNT_memory_bytes];
    default: return 0;
    }
}

void relieve_unit(struct relief *relief, const struct breakdown *breakdown,
                  const struct stats *stats, enum unit unit, double share)
{
    relief->busy[unit] += share * unit_use(&breakdown->usage, unit) *
                          ratio(work_at(stats, unit), work_at(&breakdown->total, unit));
}

void relieve_wait(struct relief *relief, const struct breakdown *breakdown,
                  const struct stats *stats, enum warp_state state, double share)
{
    const struct stats *total = &breakdown->total;
    uint64_t ready = total->cycles[STATE_issue] + total->cycles[STATE_other_warps];
    relief->waits += share * ratio(stats->cycles[state], stats_warp_cycles(total) - ready);
}

void relieve_execution(struct relief *relief, const struct breakdown *breakdown,
                       const struct stats *stats, double share)
{
    relieve_unit(relief, breakdown, stats, UNIT_issue, share);
    relieve_unit(relief, breakdown, stats, UNIT_special, share);
    relieve_unit(relief, breakdown, stats, UNIT_local_memory, share);
    for (enum warp_state state = STATE_fetch; state <= STATE_local_memory; state++)
        relieve_wait(relief, breakdown, stats, state, share);
}

void relieve_all(struct relief *relief, const struct breakdown *breakdown,
                 const struct stats *stats, double share)
{
    relieve_execution(relief, breakdown, stats, share);
    for (enum unit unit = UNIT_cache; unit <= UNIT_memory; unit++)
        relieve_unit(relief, breakdown, stats, unit, share);
    relieve_wait(relief, breakdown, stats, STATE_global_memory, share);
    relieve_wait(relief, breakdown, stats, STATE_barrier, share);
}

void burden_unit(struct relief *relief, const struct breakdown *breakdown, enum unit unit,
                 double cycles)
{
    relief->busy[unit] -= cycles * ratio(1, breakdown->usage.core_cycles);
}

/* The busiest unit holds up the warps, and so in part does the next. Those for integers and floats
 * are parts of the issue port. */
static double throughput_bound(const struct relief *relief, const struct breakdown *breakdown)
{
    double first = 0, second = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (unit == UNIT_integer || unit == UNIT_float)
            continue;
        double use = unit_use(&breakdown->usage, unit) - relief->busy[unit];
        second = fmax(second, fmin(first, use));
        first = fmax(first, use);
    }
    return hypot(first, second / 2);
}

double relief_gain(const struct relief *relief, const struct breakdown *breakdown)
{
    double before = throughput_bound(&(struct relief){0}, breakdown);
    double latency = sqrt(fdim(1, before * before));
    double after = hypot(throughput_bound(relief, breakdown), latency * fdim(1, relief->waits));
    return fdim(1, after / fmax(before, 1));
}

double relief_size(const struct relief *relief, const struct breakdown *breakdown)
{
    double most = relief_gain(&(struct relief){.waits = relief->waits}, breakdown);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        most = fmax(most, relief->busy[unit]);
    return most;
}
