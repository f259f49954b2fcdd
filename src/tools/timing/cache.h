/* The timing of a cache, which holds no data. A line takes its place when it arrives, and the one
 * that has been there longest leaves. */
#pragma once

#include "tools/timing/dram.h"

struct cache_entry {
    uint64_t arrives;
    uint32_t line;
};

/* Each set keeps the last lines that it has asked for: those on their way, and then those in it. */
struct cache {
    struct cache_entry *newest; /* by set */
    struct cache_entry *older;  /* by set, `depth` of them from the latest on */
    uint32_t sets, ways, depth;
    unsigned line_shift;
    uint64_t since; /* lines that arrived before this cycle count as absent */
};

/* A line's size is rounded down to a power of two. A cache below one set's size keeps nothing.
 * False if memory runs out; it must be closed either way. */
bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes);
void cache_close(struct cache *cache);

struct lookup {
    uint64_t arrives; /* no earlier than it was asked for */
    bool has_missed;
};

struct lookup cache_search(struct cache *cache, struct dram *dram, uint32_t line, uint32_t set,
                           uint64_t cycle);

static inline struct lookup cache_read(struct cache *cache, struct dram *dram, uint32_t address,
                                       uint64_t cycle)
{
    uint32_t line = address >> cache->line_shift, sets = cache->sets;
    uint32_t set = LIKELY(!(sets & (sets - 1))) ? line & (sets - 1) : line % sets;
    const struct cache_entry *newest = &cache->newest[set];
    if (newest->line == line && newest->arrives <= cycle && newest->arrives >= cache->since)
        return (struct lookup){cycle};
    return cache_search(cache, dram, line, set, cycle);
}
