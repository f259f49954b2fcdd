/* The segments that the groups on a core have asked for of late. It holds about as many as the
 * core's local memory would, so a segment that is found again could have been kept there. */
#pragma once

#include "tools/timing/timing.h"

struct recent_segments {
    uint64_t *keys; /* of group and segment; each has one place, and displaces what is there */
    unsigned bits;  /* of their count */
};

/* False if memory runs out. The caller frees the keys. */
static inline bool recent_segments_open(struct recent_segments *recent,
                                        const struct machine *machine, unsigned segment_shift)
{
    enum { MOST_BITS = 12 };
    uint32_t room = MAX(machine->local_store, machine->local_memory) >> segment_shift;
    recent->bits = MIN(log2_down(MAX(room, 1U)) + 1, (unsigned)MOST_BITS);
    return (recent->keys = calloc((size_t)1 << recent->bits, sizeof *recent->keys));
}

/* Adds those of a request. Returns how many were there already. */
static inline uint32_t recent_segments_add(const struct recent_segments *recent, uint64_t group,
                                           const struct memory_request *request)
{
    uint32_t known = 0;
    EACH (segment, request->segments) {
        uint64_t key = (group + 1) << 32 | *segment;
        uint64_t *place = &recent->keys[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - recent->bits)];
        known += *place == key;
        *place = key;
    }
    return known;
}
