/* Gathers a timeline in bounded room: when the steps run out, each two become one. */
#pragma once

#include "tools/profile/profile.h"

struct recorder {
    uint64_t (*cycles)[TIMELINE_STEPS][STATE_COUNT]; /* by warp slot */
    uint32_t warps;
    unsigned shift; /* a step has 2^shift cycles */
};

/* False if memory runs out. A zeroed recorder may be closed. */
bool recorder_open(struct recorder *recorder, uint32_t warps);
void recorder_close(struct recorder *recorder);

void recorder_add_span(struct recorder *recorder, uint32_t slot, uint64_t from, uint64_t until,
                       enum warp_state state);

/* The cycles count from the start of the launch. */
static inline void recorder_add(struct recorder *recorder, uint32_t slot, uint64_t from,
                                uint64_t until, enum warp_state state)
{
    uint64_t step = from >> recorder->shift;
    if (step == until >> recorder->shift && step < TIMELINE_STEPS)
        recorder->cycles[slot][step][state] += until - from;
    else
        recorder_add_span(recorder, slot, from, until, state);
}

void recorder_draw(struct recorder *recorder, uint64_t cycles, struct timeline *timeline);
