/* Runs a program over a grid of work-groups, which spread over host threads. */
#pragma once

#include "engine/native/native.h"
#include "engine/pool.h"

/* Sizes and ids along x, y and z. Work-items fill warps with x changing fastest. */
struct grid {
    uint32_t groups[3], group_size[3], offset[3];
    uint32_t missing[3]; /* work-items by which the last group along an axis falls short */
};

struct warp_position {
    uint64_t group; /* numbered with x changing fastest */
    uint32_t warp;  /* within the group */
    uint32_t inst;
    bool at_barrier;
};

enum ending { ENDED_NORMALLY, ENDED_BY_FAULT, ENDED_BY_DEADLOCK, ENDED_WITHOUT_MEMORY };

/* As of the last pause, or the end. */
struct outcome {
    enum ending ending;
    struct counters counters;
    struct fault fault;            /* ENDED_BY_FAULT: that of the lowest group to fault */
    struct warp_position faulting; /* and where */
    uint64_t groups_done;
    uint64_t longest_warp;             /* as in a timeslice */
    ARRAY(struct warp_position) warps; /* after a pause; a group's stand together */
};

enum { WINDOWS = 8 };

/* Some of a grid's groups: a run of them from each of its first WINDOWS stretches. One that reaches
 * the end of its stretch goes on at the start. */
struct windows {
    uint64_t stretch, length;
};

/* Where one starts in its stretch. Multiples of the golden ratio fall in with no period of a grid,
 * such as its rows. */
static inline uint64_t window_offset(const struct windows *windows, uint64_t index)
{
    uint32_t fraction = (uint32_t)(index + 1) * 0x9e3779b9U;
    return (uint64_t)((double)windows->stretch * fraction * 0x1p-32);
}

/* It starts with all that comes before its outcome, and zeros. */
struct launch {
    const struct code *code;
    struct tier *tier; /* of that code, for the row length of this grid */
    const struct memory *memory;
    struct grid grid;
    uint32_t local_size;       /* bytes per group */
    uint32_t parameters, data; /* guest addresses behind the program's inputs */
    /* Groups that the device holds at once. They all get to run, so one may wait for another. */
    unsigned resident_groups;
    bool polls;                     /* such a wait is likely, so they get to run early */
    struct windows done;            /* groups that another scheduler has run */
    struct tallies *const *tallies; /* by thread; NULL if the code has no probes for those */
    struct call_handler helpers[LIR_OWNERS];
    bool clears_local_memory; /* for each group */

    struct outcome outcome;
    struct run *run;
};

/* What native_print calls `row`, for all of its groups: 0, or a power of two up to the width. */
unsigned row_length(const struct layout *layout, const struct grid *grid);

/* What a thread that works on the launch starts with. */
struct timeslice launch_timeslice(const struct launch *launch);

/* Goes on until it ends or somewhat past a time by now(), and then gives whether it has only
 * paused. The grid must not be empty. */
bool launch_run(struct launch *launch, struct pool *pool, uint64_t until);
/* These two are for a pause. The first visits the groups that have warps to run. The second starts
 * more beside them, and is false if the device has no room for any. */
void launch_visit_groups(const struct launch *launch,
                         void (*visit)(void *context, const struct group *group), void *context);
bool launch_admit_groups(struct launch *launch);
/* Wherever it is. The outcome stays, but for its warps. */
void launch_end(struct launch *launch);

static inline uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

/* The coordinates of the `number`th point of a box. */
static inline void coordinates(uint64_t number, const uint32_t size[3], uint32_t point[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        point[axis] = (uint32_t)(number % size[axis]);
        number /= size[axis];
    }
}

static inline void size_of_group(const struct grid *grid, const uint32_t id[3], uint32_t size[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        size[axis] =
            grid->group_size[axis] - (id[axis] + 1 == grid->groups[axis] ? grid->missing[axis] : 0);
}

/* Gives the id of a group, and the global id of the work-item that has an index in it. */
static inline void locate_work_item(const struct grid *grid, uint64_t number, uint64_t index,
                                    uint32_t group[3], uint32_t id[3])
{
    uint32_t size[3];
    coordinates(number, grid->groups, group);
    size_of_group(grid, group, size);
    coordinates(index, size, id);
    for (unsigned axis = 0; axis < 3; axis++)
        id[axis] += grid->offset[axis] + group[axis] * grid->group_size[axis];
}
