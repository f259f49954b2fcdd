#include "tools/timing/cache.h"

#include <stdlib.h>

/* Lines of one set that can be on their way without pushing others out early. */
enum { UNDER_WAY = 8 };

bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes)
{
    unsigned shift = log2_down(line_bytes);
    uint32_t sets = (size >> shift) / ways;
    *cache = (struct cache){.sets = MAX(sets, 1U), sets ? ways : 0, ways - 1 + UNDER_WAY, shift};
    cache->newest = calloc(cache->sets, sizeof *cache->newest);
    cache->older = calloc((size_t)cache->sets * cache->depth, sizeof *cache->older);
    return cache->newest && cache->older;
}

void cache_close(struct cache *cache)
{
    free(cache->newest);
    free(cache->older);
}

struct lookup cache_search(struct cache *cache, struct dram *dram, uint32_t line, uint32_t set,
                           uint64_t cycle)
{
    struct cache_entry *newest = &cache->newest[set], *entry = newest;
    struct cache_entry *older = cache->older + (size_t)set * cache->depth;
    for (uint32_t age = 0, present = 0; age <= cache->depth && present < cache->ways; age++) {
        /* Those that wait for a line are served one to a cycle. */
        if (entry->line == line && entry->arrives >= cache->since)
            return (struct lookup){entry->arrives > cycle ? ++entry->arrives : cycle};
        present += entry->arrives <= cycle;
        entry = &older[age];
    }
    uint64_t arrives = dram_read(dram, line << cache->line_shift, 1U << cache->line_shift, cycle);
    if (cache->ways) {
        memmove(older + 1, older, (cache->depth - 1) * sizeof *older);
        *older = *newest;
        *newest = (struct cache_entry){arrives, line};
    }
    return (struct lookup){arrives, true};
}
