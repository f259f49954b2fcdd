/* What a client of the powervr driver has handles for, beside buffers and sync objects. */
#pragma once

#include "api/drm/device.h"
#include "target/rogue/rogue.h"

#include <pvr_drm.h>

/* It lives while it has a handle, a context or a job. Each mapping holds its buffer. */
struct vm_context {
    struct driver_object object;
    uint32_t references;
    struct buffers *buffers;
    struct address_space space;
};

/* NULL for a bad handle. */
struct vm_context *vm_of_context(const struct client *client, uint32_t handle);
void vm_release(struct driver_object *object);

/* objects.c */
int pvr_create_vm(struct drm_call *call, void *arguments);
int pvr_map(struct drm_call *call, void *arguments);
int pvr_unmap(struct drm_call *call, void *arguments);
int pvr_create_context(struct drm_call *call, void *arguments);
int pvr_create_free_list(struct drm_call *call, void *arguments);
int pvr_create_target(struct drm_call *call, void *arguments);
/* The arguments of all such ioctls start with the handle. */
int pvr_destroy(struct drm_call *call, void *arguments);

/* queries.c and jobs.c */
int pvr_query(struct drm_call *call, void *arguments);
int pvr_submit(struct drm_call *call, void *arguments);
