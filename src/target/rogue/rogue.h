/* PowerVR Rogue. A shader becomes a kernel of lane IR, which the generic target then runs and
 * times, so a GPU of this target is one of that too. */
#pragma once

#include "target/rogue/transfer/transfer.h"

struct rogue {
    struct generic generic;
    struct shader_store shaders; /* for the driver, whichever GPU then runs them */
    struct kernel_store kernels;
    struct renderer renderer;

    /* Of the launch. */
    struct usc_kernel *kernel;
    struct dispatch dispatch;
    struct usc_helpers helpers;
    uint32_t explained_line; /* of the last stray access that the checker has told of */
};

static inline struct rogue *rogue_of(struct gpu *gpu)
{
    return (struct rogue *)gpu;
}

/* A job's arguments are a struct usc_dispatch. */
static inline struct job rogue_job(const struct usc_dispatch *dispatch)
{
    const struct usc_shader *shader = dispatch->shader;
    return (struct job){shader->name,
                        {shader->name, shader->listing.data},
                        .arguments = dispatch,
                        .is_compiled = true};
}

static inline const struct usc_dispatch *dispatch_of(const struct gpu *gpu)
{
    return gpu->job.arguments;
}

/* The nanoseconds that the chip would need at least to get as far with its launch. */
uint64_t rogue_least_time(struct gpu *gpu);

/* The work-item in that lane of a warp, at an op of the launch's code. */
struct accessor rogue_accessor(const struct rogue *rogue, struct warp_position at, uint64_t lane);

/* If the launch has ended by one. */
void rogue_report_fault(struct gpu *gpu);

extern const struct inspector rogue_inspector;
extern const struct loader rogue_lister;
extern const struct capturer rogue_capturer;
extern const struct tool rogue_checker;
extern const struct target rogue_target;
