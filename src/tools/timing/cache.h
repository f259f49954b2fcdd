/* The timing of a cache, which holds no data. A line takes its place when it arrives, and the one
 * that has been there longest leaves. */
#pragma once

#include "tools/timing/dram.h"

/* Each set keeps the last lines that it has asked for: those on their way, and then those in it. */
struct cache {
    struct cache_entry {
        uint64_t arrives;
        uint32_t line;
    } *entries;      /* by set, a ring of `depth` */
    uint8_t *newest; /* by set */
    uint32_t sets, ways, depth, line_bytes;
    uint64_t since; /* lines that arrived before this cycle count as absent */
};

/* A size below one set's gives a cache that always misses. False if memory runs out; it must be
 * closed either way. */
bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes);
void cache_close(struct cache *cache);

struct lookup {
    uint64_t arrives; /* no earlier than it was asked for */
    bool has_missed;
};

struct lookup cache_read(struct cache *cache, struct dram *dram, uint32_t address, uint64_t cycle);
