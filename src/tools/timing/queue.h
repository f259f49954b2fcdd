/* Places that are each held until some cycle. */
#pragma once

#include "base/util.h"

enum { LONGEST_QUEUE = 64 };

/* It starts as its depth and zeros. One of depth 0 has no limit. */
struct queue {
    uint32_t depth, first;
    uint64_t free_at[LONGEST_QUEUE]; /* a ring, with the earliest first */
};

/* The first cycle from that one on at which a place is free. */
static inline uint64_t queue_wait(const struct queue *queue, uint64_t cycle)
{
    return MAX(cycle, queue->free_at[queue->first % LONGEST_QUEUE]);
}

/* Takes that place. Most are given up in the order in which they were taken. */
static inline void queue_hold(struct queue *queue, uint64_t until)
{
    if (!queue->depth)
        return;
    uint64_t *ring = queue->free_at;
    uint32_t at = queue->first++ + queue->depth;
    for (; UNLIKELY(ring[(at - 1) % LONGEST_QUEUE] > until) && at != queue->first; at--)
        ring[at % LONGEST_QUEUE] = ring[(at - 1) % LONGEST_QUEUE];
    ring[at % LONGEST_QUEUE] = until;
}
