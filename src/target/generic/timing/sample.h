/* Times a part of a large launch, and estimates the rest from that.
 *
 * The grid is cut into equal stretches, and a window of neighbouring groups from each goes through
 * the model, one after another. The others are only counted. The windows give the rate of a full
 * machine, and the exact counters say how much work there is for it. While the windows disagree
 * too much, a further round makes each longer, up to half of the grid. */
#pragma once

#include "engine/schedule/launch.h"
#include "tools/timing/timing.h"

/* How busy each unit is from one wave of groups to the next, as a share of the wave's cycles. */
struct unit_loads {
    uint64_t waves, cycle;
    double busy[UNIT_COUNT]; /* cycles, by that one */
    double sums[UNIT_COUNT], squares[UNIT_COUNT];
};

struct sample_of_groups {
    struct windows windows; /* zeros if all groups are timed in their order */
    uint64_t resident;      /* groups that the machine holds */
    uint64_t earlier;       /* the windows' length before this round */
    bool is_complete;       /* and the other groups are to be counted */
    /* When each window of this round begins on a full machine, and when there is room after the
     * last. */
    struct mark {
        uint64_t cycle, instructions;
    } marks[WINDOWS + 1];
    struct mark full;        /* the first of the first round */
    struct unit_loads loads; /* in this round */
    uint64_t started;        /* groups */
};

/* For a machine that holds so many groups at once. */
struct sample_of_groups sample_plan(uint64_t groups, uint64_t resident);

/* False if all groups of the sample, or else of the launch, have started. */
bool sample_next(struct sample_of_groups *sample, uint64_t groups, const struct timing *timing,
                 struct mark now, uint64_t *number);

/* The cycles for an instruction on a full machine, and their expected error as a share. */
double sample_rate(const struct sample_of_groups *sample);
double sample_error(const struct sample_of_groups *sample);
