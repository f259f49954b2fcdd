/* The ioctls of Linux's v3d driver, with its checks and its errnos. */
#include "api/drm/v3d/jobs.h"
#include "api/drm/v3d/submission.h"

#include <errno.h>

static int create_buffer(struct drm_call *call, void *arguments)
{
    struct drm_v3d_create_bo *create = arguments;
    /* Linux rounds in 32 bits, so that the largest sizes become 0. */
    if (create->flags || !(uint32_t)round_up(create->size, GUEST_PAGE))
        return EINVAL;
    int error =
        client_create_buffer(&call->device->clients, call->client, create->size, &create->handle);
    if (!error)
        call->subject = create->offset = client_buffer(call->client, create->handle)->address;
    return error;
}

static int tell_map_offset(struct drm_call *call, void *arguments)
{
    struct drm_v3d_mmap_bo *map = arguments;
    const struct buffer *buffer = client_buffer(call->client, map->handle);
    if (map->flags || !buffer)
        return map->flags ? EINVAL : ENOENT;
    map->offset = buffer_offset(buffer);
    return 0;
}

static int tell_address(struct drm_call *call, void *arguments)
{
    struct drm_v3d_get_bo_offset *get = arguments;
    const struct buffer *buffer = client_buffer(call->client, get->handle);
    if (buffer)
        get->offset = buffer->address;
    return buffer ? 0 : ENOENT;
}

static int wait_for_buffer(struct drm_call *call, void *arguments)
{
    struct drm_v3d_wait_bo *wait = arguments;
    struct buffer *buffer = client_buffer(call->client, wait->handle);
    uint64_t left = wait->timeout_ns;
    int error = wait->pad || !buffer ? EINVAL : drm_wait_for_buffer(call, buffer, &left);
    wait->timeout_ns = left;
    return error;
}

static int tell_param(struct drm_call *call, void *arguments)
{
    enum { PARAMS = 15 };
    struct drm_v3d_get_param *get = arguments;
    const struct machine *machine = &call->device->settings.machine;
    uint32_t values[PARAMS] = {[DRM_V3D_PARAM_SUPPORTS_TFU] = 1,
                               [DRM_V3D_PARAM_SUPPORTS_CSD] = 1,
                               [DRM_V3D_PARAM_SUPPORTS_CACHE_FLUSH] = 1,
                               [DRM_V3D_PARAM_SUPPORTS_MULTISYNC_EXT] = 1,
                               [DRM_V3D_PARAM_SUPPORTS_CPU_QUEUE] = 1};
    if (get->pad || get->param >= PARAMS || (get->param < IDENTITY_REGISTERS && get->value))
        return EINVAL;
    v3d_identity(v3d_version_of(machine->isa), machine->cores, values);
    get->value = values[get->param];
    return 0;
}

static int submit_csd(struct drm_call *call, void *arguments)
{
    const struct drm_v3d_submit_csd *job = arguments;
    struct submission s = {job->flags, job->perfmon_id, job->out_sync, job->extensions};
    if (job->pad || (job->flags && !(job->flags & DRM_V3D_SUBMIT_EXTENSION)) ||
        !job->bo_handle_count)
        return EINVAL;
    int error = submission_read_buffers(call, &s, job->bo_handles, job->bo_handle_count);
    error = error ? error : submission_admit(call, &s);
    return submission_conclude(&s,
                               error ? error : submit_dispatch(call, job->cfg, NULL, s.handles));
}

static int submit_cl(struct drm_call *call, void *arguments)
{
    const struct drm_v3d_submit_cl *job = arguments;
    struct submission s = {job->flags, job->perfmon_id, job->out_sync, job->extensions};
    struct control_list binning = {job->bcl_start, job->bcl_end},
                        rendering = {job->rcl_start, job->rcl_end};
    if (job->pad || job->flags > (DRM_V3D_SUBMIT_CL_FLUSH_CACHE | DRM_V3D_SUBMIT_EXTENSION) ||
        !job->bo_handle_count)
        return EINVAL;
    int error = submission_read_buffers(call, &s, job->bo_handles, job->bo_handle_count);
    error = error ? error : submission_admit(call, &s);
    return submission_conclude(&s,
                               error ? error : submit_lists(call, binning, rendering, s.handles));
}

static int submit_to_tfu(struct drm_call *call, void *arguments)
{
    const struct drm_v3d_submit_tfu *job = arguments;
    struct submission s = {job->flags, 0, job->out_sync, job->extensions, {job->bo_handles}};
    struct tfu_job registers = {job->icfg, job->iia, job->iis, job->ioa, job->ios, job->v71.ioc};
    while (s.handles.buffer_count < COUNT_OF(job->bo_handles) &&
           job->bo_handles[s.handles.buffer_count])
        s.handles.buffer_count++;
    int error = job->flags && !(job->flags & DRM_V3D_SUBMIT_EXTENSION) ? EINVAL
                                                                       : submission_admit(call, &s);
    return submission_conclude(&s, error ? error : submit_tfu(call, &registers, s.handles));
}

static uint64_t least_time(struct gpu *gpu)
{
    return v3d_least_time(v3d_of(gpu));
}

static const struct drm_ioctl IOCTLS[] = {
    {DRM_IOCTL_V3D_SUBMIT_CL, submit_cl},      {DRM_IOCTL_V3D_WAIT_BO, wait_for_buffer},
    {DRM_IOCTL_V3D_CREATE_BO, create_buffer},  {DRM_IOCTL_V3D_MMAP_BO, tell_map_offset},
    {DRM_IOCTL_V3D_GET_PARAM, tell_param},     {DRM_IOCTL_V3D_GET_BO_OFFSET, tell_address},
    {DRM_IOCTL_V3D_SUBMIT_TFU, submit_to_tfu}, {DRM_IOCTL_V3D_SUBMIT_CSD, submit_csd},
    {DRM_IOCTL_V3D_SUBMIT_CPU, submit_cpu},    {0},
};

const struct drm_driver v3d_driver = {"v3d",  "20180419", "Broadcom V3D graphics",
                                      "QPUs", IOCTLS,     least_time};
