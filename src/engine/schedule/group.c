#include "engine/schedule/group.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Long enough to hide the switch, and short enough that a spinning warp wastes little. */
enum { TIMESLICE_FUEL = 2048 };

static uint64_t fixed_input(const struct launch *launch, const struct lir_reg_info *reg,
                            uint32_t warp)
{
    const uint8_t *base = launch->memory->base;
    uint64_t value = 0, window = reg->class == LIR_SCALAR64 ? (uintptr_t)base : 0;
    switch ((enum lir_input)reg->input) {
    case LIR_CONSTANT: return reg->value;
    case LIR_PARAMETER_ADDRESS: return window + launch->parameters + reg->value;
    case LIR_DATA_ADDRESS: return window + launch->data + reg->value;
    case LIR_ADDRESS: return window + reg->value;
    case LIR_PARAMETER_TARGET:
        memcpy(&value, base + launch->parameters + reg->value, sizeof value);
        return memory_address(launch->memory, value);
    case LIR_PARAMETER:
        memcpy(&value, base + launch->parameters + reg->value, reg->class == LIR_SCALAR32 ? 4 : 8);
        break;
    case LIR_WARP: return warp;
    case LIR_LANES: return launch->code->layout.lanes;
    case LIR_NOT_INPUT:
    case LIR_LANE:
    case LIR_LOCAL_ID:
    case LIR_GROUP_ID:
    case LIR_GROUP_SIZE:
    case LIR_GROUP_ORIGIN:
    case LIR_INPUT_COUNT: break;
    }
    return value;
}

static unsigned last_axis_of(const struct grid *grid)
{
    return grid->group_size[2] > 1 ? 2 : grid->group_size[1] > 1;
}

static void set_local_ids(const struct group *group, lir_reg reg, uint64_t axis)
{
    const struct layout *layout = &group->launch->code->layout;
    const uint32_t *size = group->size;
    /* Lanes past the end of the group count on along its last axis, as row_length promises. */
    unsigned last_axis = last_axis_of(&group->launch->grid);
    uint32_t id[3] = {0};
    for (uint32_t warp = 0; warp < group->warp_count; warp++)
        for (unsigned lane = 0; lane < layout->lanes; lane++) {
            memcpy(register_lane(layout, group->warps[warp].frame, reg, lane), &id[axis], 4);
            for (unsigned carry = 0; ++id[carry] == size[carry] && carry < last_axis; carry++)
                id[carry] = 0;
        }
}

static void set_lane_numbers(const struct group *group, lir_reg reg)
{
    const struct layout *layout = &group->launch->code->layout;
    for (uint32_t warp = 0; warp < group->warp_count; warp++)
        for (uint32_t lane = 0; lane < layout->lanes; lane++)
            memcpy(register_lane(layout, group->warps[warp].frame, reg, lane), &lane, sizeof lane);
}

unsigned row_length(const struct layout *layout, const struct grid *grid)
{
    for (unsigned axis = 0; axis < last_axis_of(grid); axis++)
        if (grid->missing[axis])
            return 0;
    const uint32_t *group_size = grid->group_size;
    uint32_t x = group_size[0], lanes = layout->lanes;
    if (x % lanes == 0 || volume(group_size) == x)
        return layout->width;
    bool has_whole_rows = lanes == layout->width && x > 1 && lanes % x == 0;
    return has_whole_rows && (group_size[2] == 1 || x * group_size[1] % lanes == 0) ? x : 0;
}

static bool set_inputs(struct group *group)
{
    const struct layout *layout = &group->launch->code->layout;
    for (lir_reg reg = 0; reg < layout->program->regs.count; reg++) {
        const struct lir_reg_info *info = &layout->program->regs.at[reg];
        uint32_t offset = layout->offset[reg];
        if (info->input == LIR_LANE) {
            set_lane_numbers(group, reg);
        } else if (info->input == LIR_GROUP_ID || info->input == LIR_GROUP_ORIGIN) {
            struct group_input input = {offset, (uint32_t)info->value,
                                        info->input == LIR_GROUP_ORIGIN};
            if (!ARRAY_PUSH(group->inputs, input))
                return false;
        } else if (info->input != LIR_NOT_INPUT) {
            for (uint32_t warp = 0; warp < group->warp_count; warp++) {
                uint64_t value = fixed_input(group->launch, info, warp);
                memcpy(group->warps[warp].frame + offset, &value, sizeof value);
            }
        }
    }
    return true;
}

static void set_size(struct group *group, const uint32_t size[3])
{
    const struct layout *layout = &group->launch->code->layout;
    memcpy(group->size, size, sizeof group->size);
    group->warp_count = (uint32_t)divide_up(volume(size), layout->lanes);
    group->last_mask = low_bits((unsigned)((volume(size) - 1) % layout->lanes + 1));
    for (lir_reg reg = 0; reg < layout->program->regs.count; reg++) {
        const struct lir_reg_info *info = &layout->program->regs.at[reg];
        if (info->input == LIR_LOCAL_ID)
            set_local_ids(group, reg, info->value);
        for (uint32_t warp = 0; info->input == LIR_GROUP_SIZE && warp < group->warp_count; warp++)
            memcpy(group->warps[warp].frame + layout->offset[reg], &size[info->value],
                   sizeof *size);
    }
}

static void fit_to_grid(struct group *group)
{
    uint32_t size[3];
    size_of_group(&group->launch->grid, group->id, size);
    if (memcmp(size, group->size, sizeof size) != 0)
        set_size(group, size);
}

/* Zeroed, so that a guest never sees what the host left there. */
static void *allocate_lines(size_t size)
{
    size = round_up(size + 1, CACHE_LINE);
    void *lines = aligned_alloc(CACHE_LINE, size);
    return lines ? memset(lines, 0, size) : NULL;
}

bool group_init(struct group *group, const struct launch *launch)
{
    const struct layout *layout = &launch->code->layout;
    const uint32_t *missing = launch->grid.missing;
    uint64_t warps = divide_up(volume(launch->grid.group_size), layout->lanes);
    *group = (struct group){
        .launch = launch,
        .warps = allocate_lines(warps * sizeof *group->warps),
        .frames = allocate_lines(warps * layout->size),
        .local_memory = allocate_lines(launch->local_size),
        .may_fall_short = missing[0] || missing[1] || missing[2],
    };
    if (!group->warps || !group->frames || !group->local_memory ||
        !ARRAY_RESERVE(group->spare_private, warps))
        return false;
    group->warp_count = (uint32_t)warps;
    for (size_t i = 0; i < warps; i++)
        group->warps[i].frame = group->frames + i * layout->size;
    if (!set_inputs(group))
        return false;
    set_size(group, launch->grid.group_size);
    return true;
}

void group_free(struct group *group)
{
    for (uint32_t i = 0; i < group->warp_count; i++)
        free(group->warps[i].private_memory);
    EACH (block, group->spare_private)
        free(*block);
    ARRAY_FREE(group->spare_private);
    ARRAY_FREE(group->inputs);
    free(group->warps);
    free(group->frames);
    free(group->local_memory);
}

void group_start(struct group *group, uint64_t number)
{
    const struct grid *grid = &group->launch->grid;
    uint32_t *id = group->id;
    if (number != group->number + 1 || ++id[0] == grid->groups[0])
        coordinates(number, grid->groups, id);
    if (group->may_fall_short)
        fit_to_grid(group);
    struct warp *warps = group->warps, *end = warps + group->warp_count;
    EACH (input, group->inputs) {
        uint32_t axis = input->axis, value = id[axis];
        if (input->is_origin)
            value = value * grid->group_size[axis] + grid->offset[axis];
        for (struct warp *warp = warps; warp < end; warp++)
            memcpy(warp->frame + input->offset, &value, sizeof value);
    }
    uint64_t all_lanes = low_bits(group->launch->code->layout.lanes);
    for (struct warp *warp = warps; warp < end; warp++)
        *warp = (struct warp){.frame = warp->frame, .mask = all_lanes, .stop = STOP_FUEL};
    end[-1].mask = group->last_mask;
    group->number = number;
    group->running = group->warp_count;
    if (group->launch->clears_local_memory)
        memset(group->local_memory, 0, group->launch->local_size);
}

uint64_t group_fingerprint(const struct group *group)
{
    const struct layout *layout = &group->launch->code->layout;
    uint64_t hash = XXH3_64bits_withSeed(group->frames, (size_t)group->warp_count * layout->size,
                                         group->runs_up_to);
    for (const struct warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        hash = XXH3_64bits_withSeed((uint64_t[]){warp->mask, warp->next_inst, warp->stop},
                                    3 * sizeof(uint64_t), hash);
        if (warp->private_memory)
            hash = XXH3_64bits_withSeed(
                warp->private_memory, (size_t)layout->width * layout->program->private_size, hash);
    }
    return hash;
}

/* NULL if memory runs out. */
static uint8_t *private_memory_of(struct group *group, struct warp *warp)
{
    const struct layout *layout = &group->launch->code->layout;
    if (!warp->private_memory)
        warp->private_memory = group->spare_private.count
                                   ? group->spare_private.at[--group->spare_private.count]
                                   : calloc(layout->width, layout->program->private_size);
    return warp->private_memory;
}

static void end_warp(struct group *group, struct warp *warp, struct timeslice *timeslice)
{
    timeslice->longest_warp = MAX(timeslice->longest_warp, warp->executed);
    if (warp->private_memory) {
        group->spare_private.at[group->spare_private.count++] = warp->private_memory;
        warp->private_memory = NULL;
    }
    group->running--;
}

enum group_state group_run_round(struct group *group, struct timeslice *timeslice,
                                 uint64_t *executed)
{
    struct warp *warps = group->warps, *end = warps + group->warp_count;
    struct tier *tier = group->launch->tier;
    bool has_private = timeslice->private_size, may_go_on = false;
    timeslice->local_memory = group->local_memory;
    timeslice->group = group->number;
    timeslice->resident = group;
    group->rounds++;
    for (struct warp *warp = warps; warp < end; warp++) {
        if (warp->stop > group->runs_up_to)
            continue;
        if (has_private && !(timeslice->private_memory = private_memory_of(group, warp)))
            return GROUP_WITHOUT_MEMORY;
        timeslice->warp = warp;
        timeslice->fuel = TIMESLICE_FUEL;
        tier_run(tier, timeslice);
        *executed += (uint64_t)(TIMESLICE_FUEL - timeslice->fuel);
        warp->executed += (uint64_t)(TIMESLICE_FUEL - timeslice->fuel);
        if (warp->stop == STOP_EXIT)
            end_warp(group, warp, timeslice);
        else if (warp->stop == STOP_FAULT)
            return GROUP_FAULTED;
        may_go_on |= warp->stop == STOP_FUEL;
    }
    group->runs_up_to = may_go_on ? STOP_FUEL : STOP_BARRIER;
    return group->running ? GROUP_RUNNING : GROUP_ENDED;
}
