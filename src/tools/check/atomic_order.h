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
};

/* For an access by the warp of that record. */
unsigned atomic_order_stamp(const struct atomic_order *order, struct record_format format,
                            uint64_t record);

/* That warp has made an atomic access. False if memory runs out. */
bool atomic_order_note(struct atomic_order *order, struct record_format format, uint64_t record);

/* Whether an older record, which has that stamp, is before the view's. */
bool atomic_order_holds(const struct atomic_order *order, const struct race_view *view,
                        uint64_t older, unsigned stamp);

void atomic_order_free(struct atomic_order *order);

/* In a shader, an atomic load is a plain one. */
static inline bool may_be_atomic_load(uint64_t record, uint64_t other)
{
    enum touch a = record_touch(record), b = record_touch(other);
    return (a == TOUCH_READ && b == TOUCH_ATOMIC) || (a == TOUCH_ATOMIC && b == TOUCH_READ);
}
