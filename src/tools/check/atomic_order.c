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

bool atomic_order_note(struct atomic_order *order, struct record_format format, uint64_t record)
{
    uint64_t time = record_time(format, record);
    if ((!of_warp(order, format, record) &&
         !TABLE_ADD(order->warps, (struct atomics_of){record >> format.warp_shift})) ||
        (!of_group(order, format, record) &&
         !TABLE_ADD(order->groups, (struct atomics_of){record >> format.group_shift, 0, time})))
        return false;
    of_warp(order, format, record)->count++;
    of_group(order, format, record)->last_time = time;
    return true;
}

/* A barrier carries the order from one warp of a group to the others. */
bool atomic_order_holds(const struct atomic_order *order, const struct race_view *view,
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

void atomic_order_free(struct atomic_order *order)
{
    TABLE_FREE(order->warps);
    TABLE_FREE(order->groups);
}
