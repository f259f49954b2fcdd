/* The jobs of the v3d driver. Each function queues one that has been admitted. */
#pragma once

#include "api/drm/device.h"
#include "target/v3d/core/v3d.h"
#include "target/v3d/transfer/transfer.h"

int submit_dispatch(struct drm_call *call, const uint32_t config[JOB_REGISTERS],
                    struct job_handles handles);
int submit_lists(struct drm_call *call, struct control_list binning, struct control_list rendering,
                 struct job_handles handles);
int submit_tfu(struct drm_call *call, const struct tfu_job *registers, struct job_handles handles);
