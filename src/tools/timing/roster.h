/* Which of up to 32 warps are ready for a stage, and when others will be. */
#pragma once

#include "tools/timing/agenda.h"

/* An empty one has no bits, and NEVER as its first cycle. */
struct roster {
    uint32_t ready, waiting;
    uint64_t first_cycle, cycles[32];
};

static inline void roster_add(struct roster *roster, uint32_t slot, uint64_t cycle)
{
    roster->waiting |= 1U << slot;
    roster->cycles[slot] = cycle;
    roster->first_cycle = MIN(roster->first_cycle, cycle);
}

/* The first cycle at which any is ready. */
static inline uint64_t roster_due(const struct roster *roster)
{
    return roster->ready ? 0 : roster->first_cycle;
}

/* Those that are ready by that cycle. */
static inline uint32_t roster_call(struct roster *roster, uint64_t cycle)
{
    if (roster->first_cycle > cycle)
        return roster->ready;
    uint32_t due = 0;
    uint64_t first = NEVER;
    for (uint32_t left = roster->waiting; left; left &= left - 1) {
        uint32_t slot = (uint32_t)__builtin_ctz(left);
        bool is_due = roster->cycles[slot] <= cycle;
        due |= (uint32_t)is_due << slot;
        first = MIN(first, roster->cycles[slot] | -(uint64_t)is_due);
    }
    roster->first_cycle = first;
    roster->waiting &= ~due;
    return roster->ready |= due;
}
