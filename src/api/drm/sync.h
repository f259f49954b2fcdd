/* Sync objects, and the sync files that carry a fence from one to another. */
#pragma once

#include "api/drm/device.h"

/* The ioctls of a node, and of a sync file. */
extern const struct drm_ioctl sync_object_ioctls[], sync_file_ioctls[];

/* Bad handles are passed over. */
void sync_set_fences(struct drm_call *call, const uint32_t *handles, uint32_t count,
                     struct sync_object fence);
