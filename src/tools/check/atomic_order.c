#include "tools/check/atomic_order.h"

enum { LAST_STAMP = (1 << STAMP_BITS) - 1 };

static struct atomics_of *of_warp(const struct atomic_order *order, struct record_format format,
                                  uint64_t record)
{
    return TABLE_FIND(order->warps, &(uint64_t){record >> format.warp_shift});
}

static struct atomics_of *of_group(const struct atomic_order *order, struct record_format format,
                                   uint64_t record)
{
    return TABLE_FIND(order->groups, &(uint64_t){record >> format.group_shift});
}

unsigned atomic_order_stamp(const struct atomic_order *order, struct record_format format,
                            uint64_t record)
{
    const struct atomics_of *warp = order->warps.count ? of_warp(order, format, record) : NULL;
    return warp ? (unsigned)MIN(warp->count, (uint64_t)LAST_STAMP) : 0;
}

void atomic_order_note(struct atomic_order *order, const struct race_view *view)
{
    struct record_format format = view->format;
    uint64_t record = view->record, time = record_time(format, record);
    if ((!of_warp(order, format, record) &&
         !TABLE_ADD(order->warps, (struct atomics_of){record >> format.warp_shift})) ||
        (!of_group(order, format, record) &&
         !TABLE_ADD(order->groups, (struct atomics_of){record >> format.group_shift, 0, time}))) {
        order->has_failed = true;
        return;
    }
    of_warp(order, format, record)->count++;
    of_group(order, format, record)->last_time = time;
}

/* A barrier carries the order from one warp of a group to the others. */
static bool follows_by_atomics(const struct atomic_order *order, const struct race_view *view,
                               uint64_t older, unsigned stamp)
{
    struct record_format format = view->format;
    const struct atomics_of *its_warp = of_warp(order, format, older),
                            *its_group = of_group(order, format, older),
                            *own_group = of_group(order, format, view->record);
    bool is_released = (its_warp && its_warp->count > stamp) ||
                       (its_group && its_group->last_time > record_time(format, older));
    return is_released &&
           (of_warp(order, format, view->record) ||
            (own_group && own_group->first_time < record_time(format, view->record)));
}

bool atomic_order_allows(struct atomic_order *order, const struct race_view *view, uint64_t older,
                         unsigned stamp)
{
    enum touch a = record_touch(view->record), b = record_touch(older);
    if (!(a == TOUCH_READ && b == TOUCH_ATOMIC) && !(a == TOUCH_ATOMIC && b == TOUCH_READ))
        return follows_by_atomics(order, view, older, stamp);
    atomic_order_note(order, view);
    return true;
}

bool atomic_order_finish(struct atomic_order *order)
{
    bool had_memory = !order->has_failed;
    TABLE_FREE(order->warps);
    TABLE_FREE(order->groups);
    order->has_failed = false;
    return had_memory;
}
