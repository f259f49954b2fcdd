/* The order that atomics give to the plain accesses of shaders, whose code shows neither fences nor
 * what an atomic is meant for. An access counts as before another group's or warp's if an atomic
 * has followed it, and one has preceded the other. That passes every right lock and flag, and also
 * a race whose accesses happen to stand so. */
#pragma once

#include "base/table.h"
#include "tools/check/race.h"

/* A record has a stamp of so many bits, at a place that its checker chooses. */
enum { STAMP_BITS = 2 };

struct atomics_of {
    uint64_t key; /* the fields of a record from its warp on, or from its group on */
    uint64_t count, first_time, last_time;
};

/* A zeroed one is empty. */
struct atomic_order {
    TABLE(struct atomics_of) warps, groups;
    bool has_failed; /* memory has run out */
};

/* For an access by the warp of that record. */
unsigned atomic_order_stamp(const struct atomic_order *order, struct record_format format,
                            uint64_t record);

/* The view's warp has made an atomic access. */
void atomic_order_note(struct atomic_order *order, const struct race_view *view);

/* Whether the view's access, which conflicts with an older record of that stamp, is no race. In a
 * shader an atomic load is a plain one, so a read that meets an atomic is noted as one. */
bool atomic_order_allows(struct atomic_order *order, const struct race_view *view, uint64_t older,
                         unsigned stamp);

/* Leaves it empty. False if memory had run out. */
bool atomic_order_finish(struct atomic_order *order);
