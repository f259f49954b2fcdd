/* The ioctls of Linux's powervr driver. */
#include "api/drm/powervr/objects.h"

#include <errno.h>

static int create_buffer(struct drm_call *call, void *arguments)
{
    struct drm_pvr_ioctl_create_bo_args *create = arguments;
    if (!create->size || create->size % GUEST_PAGE || create->flags & ~DRM_PVR_BO_FLAGS_MASK)
        return EINVAL;
    return create->size > UINT32_MAX
               ? ENOMEM
               : client_create_buffer(&call->device->clients, call->client, (uint32_t)create->size,
                                      &create->handle);
}

static int tell_map_offset(struct drm_call *call, void *arguments)
{
    struct drm_pvr_ioctl_get_bo_mmap_offset_args *get = arguments;
    const struct buffer *buffer = client_buffer(call->client, get->handle);
    if (buffer)
        get->offset = buffer_offset(buffer);
    return buffer ? 0 : ENOENT;
}

static const struct drm_ioctl IOCTLS[] = {
    {DRM_IOCTL_PVR_DEV_QUERY, pvr_query},
    {DRM_IOCTL_PVR_CREATE_BO, create_buffer},
    {DRM_IOCTL_PVR_GET_BO_MMAP_OFFSET, tell_map_offset},
    {DRM_IOCTL_PVR_CREATE_VM_CONTEXT, pvr_create_vm},
    {DRM_IOCTL_PVR_DESTROY_VM_CONTEXT, pvr_destroy},
    {DRM_IOCTL_PVR_VM_MAP, pvr_map},
    {DRM_IOCTL_PVR_VM_UNMAP, pvr_unmap},
    {DRM_IOCTL_PVR_CREATE_CONTEXT, pvr_create_context},
    {DRM_IOCTL_PVR_DESTROY_CONTEXT, pvr_destroy},
    {DRM_IOCTL_PVR_CREATE_FREE_LIST, pvr_create_free_list},
    {DRM_IOCTL_PVR_DESTROY_FREE_LIST, pvr_destroy},
    {DRM_IOCTL_PVR_CREATE_HWRT_DATASET, pvr_create_target},
    {DRM_IOCTL_PVR_DESTROY_HWRT_DATASET, pvr_destroy},
    {DRM_IOCTL_PVR_SUBMIT_JOBS, pvr_submit},
    {0},
};

const struct drm_driver powervr_driver = {"powervr",
                                          "20230904",
                                          "Imagination PowerVR (Series 6 and later) & IMG Graphics",
                                          "a Rogue core",
                                          IOCTLS,
                                          rogue_least_time,
                                          .has_timelines = true};
