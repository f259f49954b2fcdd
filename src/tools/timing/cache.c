#include "tools/timing/cache.h"

#include <stdlib.h>

/* Lines of one set that can be on their way without pushing others out early. */
enum { LEAST_UNDER_WAY = 8 };

bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes)
{
    *cache = (struct cache){.sets = size / line_bytes / ways, ways, 1, line_bytes};
    while (cache->depth < ways + LEAST_UNDER_WAY)
        cache->depth *= 2;
    cache->entries = calloc((size_t)cache->sets * cache->depth + 1, sizeof *cache->entries);
    cache->newest = calloc(cache->sets + 1, sizeof *cache->newest);
    return cache->entries && cache->newest;
}

void cache_close(struct cache *cache)
{
    free(cache->entries);
    free(cache->newest);
}

/* Sizes are nearly always powers of two, and a division would take as long as all the rest. */
static uint32_t quotient(uint32_t value, uint32_t divisor)
{
    return LIKELY(!(divisor & (divisor - 1))) ? value >> __builtin_ctz(divisor) : value / divisor;
}

struct lookup cache_read(struct cache *cache, struct dram *dram, uint32_t address, uint64_t cycle)
{
    if (!cache->sets)
        return (struct lookup){dram_read(dram, address, cache->line_bytes, cycle), true};
    uint32_t line = quotient(address, cache->line_bytes), last = cache->depth - 1;
    uint32_t set = line - quotient(line, cache->sets) * cache->sets;
    struct cache_entry *ring = cache->entries + (size_t)set * cache->depth;
    for (uint32_t age = 0, present = 0; age <= last && present < cache->ways; age++) {
        struct cache_entry *entry = &ring[(cache->newest[set] - age) & last];
        /* Those that wait for a line are served one to a cycle. */
        if (entry->line == line && entry->arrives >= cache->since)
            return (struct lookup){entry->arrives > cycle ? ++entry->arrives : cycle};
        present += entry->arrives <= cycle;
    }
    uint64_t arrives = dram_read(dram, address, cache->line_bytes, cycle);
    ring[++cache->newest[set] & last] = (struct cache_entry){arrives, line};
    return (struct lookup){arrives, true};
}
