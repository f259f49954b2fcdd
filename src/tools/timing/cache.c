#include "tools/timing/cache.h"

#include <stdlib.h>

/* Lines of one set that can be on their way without pushing others out early. */
enum { UNDER_WAY = 8 };

bool cache_open(struct cache *cache, struct cache_shape shape, struct cache *outer,
                struct dram *dram)
{
    unsigned shift = log2_down(shape.line_bytes);
    uint32_t sets = (shape.size >> shift) / shape.ways;
    *cache = (struct cache){.sets = MAX(sets, 1U),
                            .ways = sets ? shape.ways : 0,
                            .depth = shape.ways - 1 + UNDER_WAY,
                            .line_shift = shift,
                            .shape = shape,
                            .outer = outer,
                            .dram = dram};
    cache->newest = calloc(cache->sets, sizeof *cache->newest);
    cache->older = calloc((size_t)cache->sets * cache->depth, sizeof *cache->older);
    return cache->newest && cache->older;
}

void cache_close(struct cache *cache)
{
    free(cache->newest);
    free(cache->older);
}

static uint64_t read_outside(const struct cache *cache, uint32_t line, uint64_t cycle)
{
    struct cache *outer = cache->outer;
    uint32_t address = line << cache->line_shift;
    if (!outer)
        return dram_read(cache->dram, address, 1U << cache->line_shift, cycle);
    return cache_read(outer, address, MAX(cycle, outer->since)).arrives + outer->shape.latency;
}

static uint64_t write_outside(const struct cache *cache, uint32_t address, uint32_t bytes,
                              uint64_t cycle)
{
    return cache->outer ? cache_write(cache->outer, address, bytes, MAX(cycle, cache->outer->since))
                        : dram_write(cache->dram, address, bytes, cycle);
}

static struct cache_entry *older_of(const struct cache *cache, uint32_t set)
{
    return cache->older + (size_t)set * cache->depth;
}

/* NULL if the line is neither there nor on its way. */
static struct cache_entry *find(const struct cache *cache, uint32_t line, uint64_t cycle)
{
    uint32_t set = cache_set_of(cache, line);
    struct cache_entry *entry = &cache->newest[set], *older = older_of(cache, set);
    for (uint32_t age = 0, present = 0; age <= cache->depth && present < cache->ways; age++) {
        if (entry->line == line && entry->arrives >= cache->since)
            return entry;
        present += entry->arrives <= cycle;
        entry = &older[age];
    }
    return NULL;
}

static void write_back(struct cache *cache, struct cache_entry *entry, uint64_t cycle)
{
    if (entry->is_dirty && entry->arrives >= cache->since) {
        cache->counts.evictions++;
        write_outside(cache, entry->line << cache->line_shift, 1U << cache->line_shift, cycle);
    }
    entry->is_dirty = false;
}

/* Returns when the line arrives. */
static uint64_t fill(struct cache *cache, uint32_t line, bool is_dirty, uint64_t cycle)
{
    uint64_t arrives = read_outside(cache, line, cycle);
    if (!cache->ways)
        return arrives;
    uint32_t set = cache_set_of(cache, line);
    struct cache_entry *older = older_of(cache, set);
    memmove(older + 1, older, (cache->depth - 1) * sizeof *older);
    *older = cache->newest[set];
    cache->newest[set] = (struct cache_entry){arrives, line, is_dirty};
    write_back(cache, &older[cache->ways - 1], cycle);
    return arrives;
}

struct lookup cache_search(struct cache *cache, uint32_t line, uint64_t cycle)
{
    struct cache_entry *entry = find(cache, line, cycle);
    if (entry && entry->arrives <= cycle)
        return (struct lookup){cycle};
    cache->counts.read_misses++;
    /* Those that wait for a line are served one to a cycle. */
    return entry ? (struct lookup){entry->arrives + ++entry->waiters}
                 : (struct lookup){fill(cache, line, false, cycle), true};
}

uint64_t cache_write(struct cache *cache, uint32_t address, uint32_t bytes, uint64_t cycle)
{
    enum write_policy policy = cache->ways ? cache->shape.write_policy : WRITES_PAST;
    uint32_t line = address >> cache->line_shift;
    struct cache_entry *entry = policy == WRITES_PAST ? NULL : find(cache, line, cycle);
    cache->counts.writes++;
    cache->counts.write_misses += !entry || entry->arrives > cycle;
    if (policy != WRITES_BACK)
        return write_outside(cache, address, bytes, cycle);
    if (entry)
        entry->is_dirty = true;
    else
        fill(cache, line, true, cycle);
    return cycle;
}

uint64_t cache_flush(struct cache *cache, uint64_t cycle)
{
    bool writes_back = cache->shape.write_policy == WRITES_BACK;
    uint32_t cycles = cache_clear_cycles(cache) * (writes_back ? cache->ways : 1);
    uint64_t end = cycle + cycles + cache->shape.flush_latency;
    for (uint32_t set = 0; writes_back && set < cache->sets; set++)
        for (uint32_t way = 0; way < cache->ways; way++) {
            struct cache_entry *entry = way ? &older_of(cache, set)[way - 1] : &cache->newest[set];
            end = MAX(end, entry->arrives + 1);
            write_back(cache, entry, cycle + (uint64_t)cycles * set / cache->sets);
        }
    cache->since = end;
    if (!cache->outer)
        return end;
    return cache->outer->since > end ? cache->outer->since : cache_flush(cache->outer, end);
}
