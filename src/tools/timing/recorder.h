/* Gathers a timeline in bounded room: when the steps run out, each two become one. Long steps are
 * judged by samples. Cycles count from the start of the launch. */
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

/* A slot is in that state from the cycle of a sample until a later one. Returns the cycle of its
 * next sample. */
uint64_t recorder_sample(struct recorder *recorder, uint32_t slot, uint64_t from, uint64_t until,
                         enum warp_state state);

void recorder_draw(struct recorder *recorder, uint64_t cycles, struct timeline *timeline);
