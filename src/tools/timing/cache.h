/* The timing of a cache, which holds no data. A line takes its place when it arrives, and the one
 * that has been there longest leaves. */
#pragma once

#include "tools/timing/dram.h"
#include "tools/timing/port.h"

enum write_policy {
    WRITES_PAST,    /* without a look at the tags */
    WRITES_THROUGH, /* and brings no line in */
    WRITES_BACK,
};

struct cache_shape {
    uint32_t size, ways, line_bytes;
    uint32_t latency; /* that it adds to a miss of an inner cache */
    enum write_policy write_policy;
    uint32_t sets_at_once;  /* that it clears in a cycle */
    uint32_t flush_latency; /* beyond that */
};

struct cache_entry {
    uint64_t arrives;
    uint32_t line;
    bool is_dirty;
    uint16_t waiters; /* that have asked for it on its way */
};

/* An access to a line that is on its way is a miss too. */
struct cache_counts {
    uint64_t reads, writes, read_misses, write_misses, evictions, port_stalls;
};

/* Each set keeps the last lines that it has asked for: those on their way, and then those in it. */
struct cache {
    struct cache_entry *newest; /* by set */
    struct cache_entry *older;  /* by set, `depth` of them from the latest on */
    uint32_t sets, ways, depth;
    unsigned line_shift;
    uint64_t since; /* lines that arrived before this cycle count as absent */
    struct cache_counts counts;
    struct cache_shape shape;
    struct cache *outer; /* NULL for the last before memory */
    struct dram *dram;
    struct port port; /* for those who share it to take */
};

/* A line's size is rounded down to a power of two. A cache below one set's size keeps nothing.
 * False if memory runs out; it must be closed either way. */
bool cache_open(struct cache *cache, struct cache_shape shape, struct cache *outer,
                struct dram *dram);
void cache_close(struct cache *cache);

/* It is empty, has counted nothing, and can take requests of inner caches from that cycle on. */
static inline void cache_reset(struct cache *cache, uint64_t cycle)
{
    cache->since = cycle;
    cache->counts = (struct cache_counts){0};
}

static inline uint32_t cache_clear_cycles(const struct cache *cache)
{
    return cache->sets / cache->shape.sets_at_once;
}

/* Writes back what is dirty and empties it, and then those outside it. Returns when all is done.
 * A flush that finds one under way in an outer cache ends with it. */
uint64_t cache_flush(struct cache *cache, uint64_t cycle);

struct lookup {
    uint64_t arrives; /* no earlier than it was asked for */
    bool has_missed;  /* and has asked for the line */
};

static inline uint32_t cache_set_of(const struct cache *cache, uint32_t line)
{
    uint32_t sets = cache->sets;
    return LIKELY(!(sets & (sets - 1))) ? line & (sets - 1) : line % sets;
}

struct lookup cache_search(struct cache *cache, uint32_t line, uint64_t cycle);

static inline struct lookup cache_read(struct cache *cache, uint32_t address, uint64_t cycle)
{
    uint32_t line = address >> cache->line_shift;
    const struct cache_entry *newest = &cache->newest[cache_set_of(cache, line)];
    cache->counts.reads++;
    if (newest->line == line && newest->arrives <= cycle && newest->arrives >= cache->since)
        return (struct lookup){cycle};
    return cache_search(cache, line, cycle);
}

/* Returns when it is taken. `bytes` is what memory is sent, if it gets that far. */
uint64_t cache_write(struct cache *cache, uint32_t address, uint32_t bytes, uint64_t cycle);

/* The cycle, from that one on, at which a shared cache takes a request. */
static inline uint64_t cache_take_port(struct cache *cache, uint64_t cycle)
{
    uint64_t taken = port_take(&cache->port, cycle);
    cache->counts.port_stalls += taken - cycle;
    return taken;
}
