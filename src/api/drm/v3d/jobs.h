/* The jobs of the v3d driver. Each function queues one that has been admitted. */
#pragma once

#include "api/drm/device.h"
#include "target/v3d/core/v3d.h"
#include "target/v3d/transfer/transfer.h"

/* Where a job finds its counts of work-groups when its turn comes, and which uniforms get them. */
struct indirect_size {
    uint32_t address, group_size;
    uint32_t uniforms[3]; /* addresses; 0 for none */
};

/* `indirect` may be NULL. */
int submit_dispatch(struct drm_call *call, const uint32_t config[JOB_REGISTERS],
                    const struct indirect_size *indirect, struct job_handles handles);
int submit_lists(struct drm_call *call, struct control_list binning, struct control_list rendering,
                 struct job_handles handles);
int submit_tfu(struct drm_call *call, const struct tfu_job *registers, struct job_handles handles);
