#include "tools/timing/memory.h"

#include <stdlib.h>

/* Requests that a channel holds before the controller's entry backs up. */
enum { CHANNEL_QUEUE = 16 };

bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes)
{
    *cache = (struct cache){.sets = size / line_bytes / ways, ways, line_bytes};
    cache->entries = calloc((size_t)cache->sets * ways + 1, sizeof *cache->entries);
    return cache->entries != NULL;
}

void cache_close(struct cache *cache)
{
    free(cache->entries);
}

struct dram dram_of(const struct machine *machine, uint64_t slack)
{
    return (struct dram){machine->memory_bytes_per_cycle, machine->memory_latency,
                         machine->memory_channels, machine->memory_interleave, slack};
}

/* Returns the cycle at which a write enters, or at which a read's channel starts on it. */
static uint64_t dram_request(struct dram *dram, uint32_t address, uint32_t bytes, uint64_t cycle,
                             bool is_read)
{
    __auto_type channel = &dram->channels[address / dram->interleave % dram->channel_count];
    uint64_t cost = (uint64_t)bytes * dram->channel_count, room = CHANNEL_QUEUE * cost;
    uint64_t start = MAX((cycle - dram->slack) * dram->bytes_per_cycle, dram->entry_free);
    start = MAX(start + room, channel->free) - room;
    dram->entry_free = start + bytes;
    dram->traffic += bytes;
    channel->free = MAX(channel->free, start) + cost;
    if (is_read) {
        start = MAX(start, channel->reads_free);
        channel->reads_free = start + cost;
    }
    return MAX(cycle, start / dram->bytes_per_cycle);
}

uint64_t dram_write(struct dram *dram, uint32_t address, uint32_t bytes, uint64_t cycle)
{
    return dram_request(dram, address, bytes, cycle, false);
}

uint64_t dram_idle_at(const struct dram *dram)
{
    uint64_t last = 0;
    for (uint32_t i = 0; i < dram->channel_count; i++)
        last = MAX(last, dram->channels[i].free);
    return divide_up(last, dram->bytes_per_cycle);
}

/* Those that wait for a line are served one to a cycle. */
static struct lookup join_queue(uint64_t *arrives, uint64_t cycle)
{
    return (struct lookup){*arrives > cycle ? ++*arrives : cycle};
}

struct lookup cache_read(struct cache *cache, struct dram *dram, uint32_t address, uint64_t cycle)
{
    uint32_t line = address / cache->line_bytes;
    struct cache_entry *oldest = cache->entries;
    if (cache->sets) {
        struct cache_entry *set = oldest += (size_t)(line % cache->sets) * cache->ways;
        for (struct cache_entry *entry = set; entry < set + cache->ways; entry++) {
            if (entry->line == line && entry->asked >= cache->since)
                return join_queue(&entry->arrives, cycle);
            if (entry->evicted_line == line && entry->arrives > cycle &&
                entry->evicted_arrives >= cache->since)
                return join_queue(&entry->evicted_arrives, cycle);
            oldest = entry->asked < oldest->asked ? entry : oldest;
        }
    }
    uint64_t arrives = dram_request(dram, address, cache->line_bytes, cycle, true) + dram->latency;
    *oldest = (struct cache_entry){cycle, arrives, oldest->arrives, line, oldest->line};
    return (struct lookup){arrives, true};
}
