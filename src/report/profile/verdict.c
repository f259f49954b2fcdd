/* What bounds a kernel: a unit that is busy most of the time, or else latency. */
#include "report/profile/kernel.h"

static const double SATURATED = 0.6;

static const struct {
    const char *bound, *evidence;
} BOTTLENECKS[UNIT_COUNT] = {
    [UNIT_issue] = {"arithmetic", "the cores issue instructions"},
    [UNIT_integer] = {"arithmetic", "the integer unit is busy"},
    [UNIT_float] = {"arithmetic", "the floating-point unit is busy"},
    [UNIT_special] = {"arithmetic", "the unit for division and roots is busy"},
    [UNIT_local_memory] = {"memory", "local memory's banks are busy"},
    [UNIT_cache] = {"memory", "the cache's banks are busy"},
    [UNIT_texture] = {"memory", "the texture unit is busy"},
    [UNIT_memory] = {"memory", "the memory bus is busy"},
    [UNIT_group_start] = {"latency", "the unit that starts work-groups is busy"},
};

static const char *const AWAITED[STATE_COUNT] = {
    [STATE_fetch] = "their next instruction",
    [STATE_branch] = "branches",
    [STATE_dependency] = "arithmetic results",
    [STATE_unit] = "a busy unit",
    [STATE_local_memory] = "local memory",
    [STATE_global_memory] = "global memory",
    [STATE_barrier] = "barriers",
    [STATE_dma] = "DMA",
};

static enum warp_state longest_wait(const struct stats *stats)
{
    enum warp_state longest = STATE_dependency;
    for (enum warp_state state = 0; state < STATE_COUNT; state++)
        longest = AWAITED[state] && stats->cycles[state] > stats->cycles[longest] ? state : longest;
    return longest;
}

json_t *verdict_to_json(const struct breakdown *breakdown)
{
    enum unit unit = busiest_unit(&breakdown->usage);
    double use = unit_use(&breakdown->usage, unit);
    if (use >= SATURATED)
        return json_pack("{ss so}", "bound", BOTTLENECKS[unit].bound, "message",
                         json_sprintf("bound by %s: %s %.0f%% of the time", BOTTLENECKS[unit].bound,
                                      BOTTLENECKS[unit].evidence, 100 * use));
    const struct stats *total = &breakdown->total;
    enum warp_state state = longest_wait(total);
    return json_pack("{ss so}", "bound", "latency", "message",
                     json_sprintf("bound by latency: warps wait for %s %.0f%% of the time, and no "
                                  "unit is over %.0f%% busy",
                                  AWAITED[state],
                                  100 * ratio(total->cycles[state], stats_warp_cycles(total)),
                                  100 * use));
}
