/* The timing of caches and of the memory behind them. They hold no data. */
#pragma once

#include "machine/machine.h"

/* A line that was evicted stays in use until its successor arrives. */
struct cache_entry {
    uint64_t asked, arrives, evicted_arrives;
    uint32_t line, evicted_line;
};

/* First in, first out. Lines that were asked for before the cycle `since` count as absent. */
struct cache {
    struct cache_entry *entries;
    uint32_t sets, ways, line_bytes;
    uint64_t since;
};

/* A size below one set's gives a cache that always misses. False if memory runs out. */
bool cache_open(struct cache *cache, uint32_t size, uint32_t ways, uint32_t line_bytes);
void cache_close(struct cache *cache);

/* Requests enter one controller in order, and then queue at their channel, where reads go before
 * writes. Times in here are cycles times `bytes_per_cycle`. */
struct dram {
    uint64_t bytes_per_cycle, latency;
    uint32_t channel_count, interleave;
    uint64_t slack; /* cycles by which requests may come out of order, from different cores */
    uint64_t entry_free;
    struct {
        uint64_t free, reads_free;
    } channels[MOST_CHANNELS];
    uint64_t traffic; /* bytes */
};

struct dram dram_of(const struct machine *machine, uint64_t slack);

/* Returns the cycle at which the controller takes it. */
uint64_t dram_write(struct dram *dram, uint32_t address, uint32_t bytes, uint64_t cycle);

/* When all that was asked for is done. */
uint64_t dram_idle_at(const struct dram *dram);

struct lookup {
    uint64_t arrives; /* no earlier than it was asked for */
    bool has_missed;
};

struct lookup cache_read(struct cache *cache, struct dram *dram, uint32_t address, uint64_t cycle);
