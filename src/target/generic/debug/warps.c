#include "target/generic/debug/warps.h"

static uint64_t id_of(const struct group *group, const struct warp *warp)
{
    return group->number * MOST_GROUP_SIZE + (uint64_t)(warp - group->warps);
}

uint64_t grid_warp_in(const struct timeslice *timeslice)
{
    return id_of(timeslice->resident, timeslice->warp);
}

static void add_warps(void *context, const struct group *group)
{
    warp_list *list = context;
    for (const struct warp *warp = group->warps; warp < group->warps + group->warp_count; warp++)
        if (warp->stop != STOP_EXIT)
            (void)ARRAY_PUSH(*list, id_of(group, warp));
}

void grid_list_warps(struct gpu *gpu, warp_list *list)
{
    launch_visit_groups(&generic_of(gpu)->launch, add_warps, list);
}

static void take_group(void *context, const struct group *group)
{
    struct warp_view *view = context;
    if (group->number == view->id / MOST_GROUP_SIZE && view->number < group->warp_count)
        view->own = (void *)group;
}

bool grid_view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    *view =
        (struct warp_view){id, .lanes = gpu->setup.machine->lanes, .number = id % MOST_GROUP_SIZE};
    launch_visit_groups(&generic_of(gpu)->launch, take_group, view);
    if (!view->own)
        return false;
    const struct group *group = view->own;
    const struct warp *warp = warp_of_view(view);
    view->mask = warp->mask;
    view->progress = warp->stop == STOP_BARRIER && group->runs_up_to == STOP_FUEL ? WARP_AT_BARRIER
                     : warp->last_inst                                            ? WARP_RUNNING
                                       : WARP_NOT_STARTED;
    return warp->stop != STOP_EXIT;
}

bool grid_identify(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                   struct work_item *item)
{
    const struct group *group = warp->own;
    const struct grid *grid = &generic_of(gpu)->launch.grid;
    uint32_t index = warp->number * warp->lanes + lane;
    const uint32_t *size = group->size;
    *item = (struct work_item){
        .local = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]}};
    for (unsigned axis = 0; axis < 3; axis++) {
        item->group[axis] = group->id[axis];
        item->global[axis] =
            grid->offset[axis] + group->id[axis] * grid->group_size[axis] + item->local[axis];
    }
    return item->local[2] < size[2];
}

/* Lanes are active again at the next join whose register has them. */
void grid_list_waiting(struct gpu *gpu, const struct warp_view *warp, waiting_list *list,
                       struct location (*locate)(struct gpu *gpu, uint32_t op))
{
    const struct layout *layout = &generic_of(gpu)->launch.code->layout;
    const struct lir_program *program = layout->program;
    uint64_t known = warp->mask;
    for (uint32_t i = 0; i < program->insts.count; i++) {
        uint32_t op = (warp_of_view(warp)->last_inst + i) % program->insts.count;
        const struct lir_inst *join = &program->insts.at[op];
        uint64_t lanes = 0;
        if (join->op == LIR_join)
            memcpy(&lanes, warp_of_view(warp)->frame + layout->offset[join->result], sizeof lanes);
        if (lanes & ~known)
            (void)ARRAY_PUSH(*list,
                             (struct waiting_lanes){lanes & ~known, .location = locate(gpu, op)});
        known |= lanes;
    }
}
