/* Sync objects, and the sync files that carry a fence from one to another. */
#pragma once

#include "api/drm/device.h"

/* The ioctls of a node, and of a sync file. */
extern const struct drm_ioctl sync_object_ioctls[], sync_file_ioctls[];

/* Gives each object the fence: at its point, or in place of all that it has where that is 0 or
 * `points` is NULL. Bad handles are passed over. False if memory runs out. */
bool sync_set_fences(struct drm_call *call, const uint32_t *handles, const uint64_t *points,
                     uint32_t count, struct fence fence);
