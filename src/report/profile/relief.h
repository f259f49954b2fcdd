/* What a change to a kernel would spare the machine, and so how much sooner the kernel would end.
 *
 * A kernel has two bounds: the time of its busiest unit, and the time that its warps would take by
 * their latencies alone. They overlap in part, so we take the kernel's time to be the root of the
 * sum of their squares. The first bound is measured, which gives the second. A change may move the
 * first to another unit, and it shortens the second by the waits that it removes. */
#pragma once

#include "report/profile/breakdown.h"

/* A zeroed one spares nothing. A negative figure is more work. */
struct relief {
    double busy[UNIT_COUNT]; /* as shares of the time */
    double waits;            /* as a share of the cycles in which warps are not ready */
};

void relief_add(struct relief *sum, const struct relief *part);

/* These add to it. `share` is of what those stats have: at one unit, in one state, or in all. */
void relieve_unit(struct relief *relief, const struct breakdown *breakdown,
                  const struct stats *stats, enum unit unit, double share);
void relieve_wait(struct relief *relief, const struct breakdown *breakdown,
                  const struct stats *stats, enum warp_state state, double share);
void relieve_all(struct relief *relief, const struct breakdown *breakdown,
                 const struct stats *stats, double share);
/* All but global memory and barriers: what shrinks if the same lanes run in fewer warps. */
void relieve_execution(struct relief *relief, const struct breakdown *breakdown,
                       const struct stats *stats, double share);

/* Adds so many cycles of work to one of a core's own units. */
void burden_unit(struct relief *relief, const struct breakdown *breakdown, enum unit unit,
                 double cycles);

/* The share of the kernel's cycles that it would save. */
double relief_gain(const struct relief *relief, const struct breakdown *breakdown);
/* The same, if no other bottleneck were to hide it. */
double relief_size(const struct relief *relief, const struct breakdown *breakdown);
