/* When each of a core's warps is next due: a tournament tree, so that a change costs a few
 * comparisons and no branch. Of two that are due at once, the lower slot comes first. */
#pragma once

#include "base/util.h"

/* Later than any cycle. An entry has a cycle above a slot's number. */
#define NEVER (UINT64_MAX >> SLOT_BITS)
enum { SLOT_BITS = 13 };

struct event_queue {
    uint64_t *entries; /* 2 * leaves of them; entry i is the earlier of 2i and 2i + 1 */
    uint32_t leaves;   /* a power of two */
};

static inline void event_queue_clear(struct event_queue *queue)
{
    memset(queue->entries, 0xff, 2 * sizeof *queue->entries * queue->leaves);
}

/* Returns the first entry. That is mostly another slot's, and the branch lets the host go on with
 * it before this cycle is known. */
static inline uint64_t event_queue_set(struct event_queue *queue, uint32_t slot, uint64_t cycle)
{
    uint64_t *entries = queue->entries, entry = cycle << SLOT_BITS | slot, others = UINT64_MAX;
    size_t at = queue->leaves + slot;
    for (; at > 1; at /= 2) {
        entries[at] = MIN(entry, others);
        others = MIN(others, entries[at ^ 1]);
    }
    if (UNLIKELY(entry < others)) {
        __asm__ volatile("");
        return entries[1] = entry;
    }
    return entries[1] = others;
}

static inline uint64_t event_queue_first(const struct event_queue *queue)
{
    return queue->entries[1];
}

static inline uint64_t event_cycle(uint64_t entry)
{
    return entry >> SLOT_BITS;
}

static inline uint32_t event_slot(uint64_t entry)
{
    return (uint32_t)(entry & low_bits(SLOT_BITS));
}
