/* Lets a launch run a second time, with no effect, where its sample turns out not to stand for it.
 */
#pragma once

#include "engine/snapshot.h"
#include "target/generic/timing/slices.h"

/* It starts as zeros. */
struct replay {
    struct snapshot memory;
    struct call_handler helper; /* the target's */
    /* What the sample has given. It stands if the replay does not end normally, as when the kernel
     * follows a pointer out of the snapshot. */
    struct stats *estimates; /* by instruction */
    struct usage usage;
};

/* Before the GPU's launch has changed anything. False if it could not be replayed. */
bool replay_prepare(struct replay *replay, const struct gpu *gpu);

/* Takes the figures of the launch out of its profile, and turns a timeslice to the snapshot. False
 * if memory runs out. */
bool replay_begin(struct replay *replay, struct profile *profile, struct timeslice *timeslice);

/* Puts those figures back. */
void replay_abandon(const struct replay *replay, struct profile *profile);

void replay_free(struct replay *replay);
