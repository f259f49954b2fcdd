/* Finding warps and lanes, and naming them. */
#include "tools/debug/state.h"

bool view_warp(struct debugger *d, uint64_t id, struct warp_view *view)
{
    if (!d->inspector->view(d->gpu, id, view))
        return false;
    if (id == d->tick.warp && d->tick.clock + !d->is_in_tick == d->gates.clock) {
        view->point = d->tick.point;
        view->progress = WARP_RUNNING;
    }
    return true;
}

uint32_t find_frames(struct debugger *d, const struct warp_view *warp, uint32_t lane)
{
    d->frames.count = 0;
    d->inspector->list_frames(d->gpu, warp, lane, &d->frames);
    return d->frames.count;
}

struct focus first_lane_of(const struct warp_view *warp)
{
    return (struct focus){warp->id, warp->mask ? (uint32_t)__builtin_ctzll(warp->mask) : 0};
}

static bool is_work_item(struct debugger *d, const struct warp_view *warp, uint32_t lane,
                         const struct accessor *who)
{
    struct work_item item;
    if (who->site.pc && !d->gpu->setup.isa->has_work_items)
        return warp->core == who->site.core && warp->number == who->site.warp &&
               (who->site.lanes ? who->site.lanes : warp->mask) >> lane & 1;
    if (!d->inspector->identify(d->gpu, warp, lane, &item))
        return false;
    if (who->has_local_index || who->is_group)
        return memcmp(item.group, who->group, sizeof item.group) == 0 &&
               (who->is_group || item.local[0] == who->work_item[0]);
    return memcmp(item.global, who->work_item, sizeof item.global) == 0;
}

bool find_work_item(struct debugger *d, const struct accessor *who, struct focus *focus)
{
    warp_list warps = {0};
    d->inspector->list_warps(d->gpu, &warps);
    *focus = (struct focus){warps.count ? warps.at[0] : d->tick.warp};
    bool is_found = false;
    struct warp_view warp;
    EACH (id, warps)
        for (uint32_t lane = 0; !is_found && view_warp(d, *id, &warp) && lane < warp.lanes; lane++)
            if ((is_found = is_work_item(d, &warp, lane, who)))
                *focus = (struct focus){*id, lane};
    ARRAY_FREE(warps);
    return is_found;
}

struct focus focus_of_finding(struct debugger *d, const struct finding *finding)
{
    struct focus focus;
    find_work_item(d, &finding->accessor, &focus);
    return focus;
}

void describe_lane(struct debugger *d, const struct warp_view *warp, uint32_t lane,
                   struct bytes *out)
{
    const struct isa *isa = d->gpu->setup.isa;
    struct work_item item;
    bool is_known = d->inspector->identify(d->gpu, warp, lane, &item);
    if (is_known)
        bytes_printf(out, "work-item (%u, %u, %u), ", item.global[0], item.global[1],
                     item.global[2]);
    if (!isa->has_work_items)
        bytes_printf(out, "%s %u, ", isa->core_word, warp->core);
    else if (is_known)
        bytes_printf(out, "%s (%u, %u, %u), ", isa->group_word, item.group[0], item.group[1],
                     item.group[2]);
    bytes_printf(out, "%s %u, lane %u", isa->warp_word, warp->number, lane);
}
