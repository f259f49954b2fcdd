/* The warps of a grid, for the inspector of each target that runs as this one does. */
#pragma once

#include "engine/schedule/group.h"
#include "target/generic/generic.h"
#include "target/inspector.h"

/* These four are as the hooks of struct inspector. A view lacks its point, and has its group as
 * `own`. */
uint64_t grid_warp_in(const struct timeslice *timeslice);
void grid_list_warps(struct gpu *gpu, warp_list *list);
bool grid_view(struct gpu *gpu, uint64_t id, struct warp_view *view);
bool grid_identify(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                   struct work_item *item);

static inline struct warp *warp_of_view(const struct warp_view *view)
{
    return &((struct group *)view->own)->warps[view->number];
}

/* As list_waiting. `locate` gives the place of the code from an op on. */
void grid_list_waiting(struct gpu *gpu, const struct warp_view *warp, waiting_list *list,
                       struct location (*locate)(struct gpu *gpu, uint32_t op));
