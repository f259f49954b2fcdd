#include "tools/timing/hierarchy.h"

#include <stdlib.h>

static const uint32_t MOST_OUTER_BANKS = 16;

static struct cache_shape shape_of(const struct machine *m, enum cache_level level)
{
    uint32_t outer_ways = m->outer_ways ? m->outer_ways : m->cache_ways;
    switch (level) {
    case LEVEL_CODE: return (struct cache_shape){m->code_cache_size, m->cache_ways, m->cache_line};
    case LEVEL_DATA: return (struct cache_shape){m->cache_size, m->cache_ways, m->cache_line};
    case LEVEL_2: return (struct cache_shape){m->l2_size, outer_ways, m->cache_line, m->l2_latency};
    default: return (struct cache_shape){m->l3_size, outer_ways, m->cache_line, m->l3_latency};
    }
}

/* An outer cache has a bank for each port of those that it serves. */
static uint32_t banks_of(const struct machine *m, const struct pipeline *pipeline,
                         enum cache_level level)
{
    uint64_t first_caches = divide_up(cores_in_cluster(m), m->cache_cores);
    uint64_t ports = first_caches * MIN(pipeline->cache_banks, m->memory_channels);
    if (level == LEVEL_3)
        ports = divide_up(m->cores, cores_in_cluster(m)) * MIN(ports, m->memory_channels);
    return level < LEVEL_2 ? pipeline->cache_banks : (uint32_t)MIN(ports, MOST_OUTER_BANKS);
}

struct cache *hierarchy_outer(const struct hierarchy *hierarchy, enum cache_level level,
                              uint32_t core)
{
    struct cache *outer = level < LEVEL_2 ? hierarchy_cache(hierarchy, LEVEL_2, core) : NULL;
    return outer || level == LEVEL_3 ? outer : hierarchy_cache(hierarchy, LEVEL_3, core);
}

static bool open_level(struct hierarchy *hierarchy, enum cache_level level,
                       const struct machine *machine, const struct pipeline *pipeline)
{
    struct cache_shape shape = shape_of(machine, level);
    uint32_t cores = level < LEVEL_2    ? machine->cache_cores
                     : level == LEVEL_2 ? cores_in_cluster(machine)
                                        : machine->cores;
    uint32_t count = (uint32_t)divide_up(machine->cores, cores);
    if (level >= LEVEL_2 && !shape.size)
        return true;
    /* Caches are not coherent, so only one that all cores see can keep what is written. */
    bool is_last = count == 1 && !hierarchy_outer(hierarchy, level, 0);
    shape.write_policy = is_last ? pipeline->last_write_policy : pipeline->write_policy;
    shape.sets_at_once = banks_of(machine, pipeline, level) *
                         (level < LEVEL_2 ? 1 : MAX(pipeline->outer_sectors, 1U));
    shape.flush_latency = level < LEVEL_2 ? pipeline->flush_latency : shape.latency;
    struct level *at = &hierarchy->levels[level];
    *at = (struct level){calloc(count, sizeof *at->caches), 0, cores};
    for (uint32_t i = 0; at->caches && i < count; i++)
        if (!cache_open(&at->caches[at->count++], shape,
                        hierarchy_outer(hierarchy, level, i * cores), &hierarchy->dram))
            return false;
    return at->caches != NULL;
}

bool hierarchy_open(struct hierarchy *hierarchy, const struct machine *machine,
                    const struct pipeline *pipeline)
{
    for (enum cache_level level = LEVEL_COUNT; level--;)
        if (!open_level(hierarchy, level, machine, pipeline))
            return false;
    return true;
}

void hierarchy_close(struct hierarchy *hierarchy)
{
    for (struct level *level = hierarchy->levels; level < hierarchy->levels + LEVEL_COUNT;
         level++) {
        for (uint32_t i = 0; i < level->count; i++)
            cache_close(&level->caches[i]);
        free(level->caches);
    }
}

void hierarchy_reset(struct hierarchy *hierarchy, const struct pipeline *pipeline, uint64_t start)
{
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++) {
        const struct level *at = &hierarchy->levels[level];
        bool clears = level >= LEVEL_2 && pipeline->clears_outer_tags;
        for (uint32_t i = 0; i < at->count; i++)
            cache_reset(&at->caches[i], start + (clears ? cache_clear_cycles(&at->caches[i]) : 0));
    }
}
