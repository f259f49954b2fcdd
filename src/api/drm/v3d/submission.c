#include "api/drm/v3d/submission.h"

#include <errno.h>

int submission_read_buffers(struct drm_call *call, struct submission *s, uint64_t address,
                            uint32_t count)
{
    free(s->buffers);
    int error = drm_read_array(call, (void **)&s->buffers, address, count, sizeof *s->buffers);
    s->handles.buffers = s->buffers;
    s->handles.buffer_count = count;
    return error;
}

static int read_signals(struct drm_call *call, struct submission *s, uint64_t address)
{
    struct drm_v3d_multi_sync sync;
    struct drm_v3d_sem *semaphores;
    if (!call->caller->read(call->caller, &sync, address, sizeof sync))
        return EFAULT;
    uint32_t count = sync.out_sync_count;
    int error =
        drm_read_array(call, (void **)&semaphores, sync.out_syncs, count, sizeof *semaphores);
    if (!error && !(s->signals = calloc(count + 1, sizeof *s->signals)))
        error = ENOMEM;
    for (uint32_t i = 0; !error && i < count; i++)
        s->signals[i] = semaphores[i].handle;
    s->handles.signals = s->signals;
    s->handles.signal_count = count;
    free(semaphores);
    return error;
}

/* There may be one for the sync objects, and one other. */
static int read_extensions(struct drm_call *call, struct submission *s)
{
    struct drm_v3d_extension extension;
    for (uint64_t address = s->extensions; address; address = extension.next) {
        if (!call->caller->read(call->caller, &extension, address, sizeof extension))
            return EFAULT;
        bool is_for_sync = extension.id == DRM_V3D_EXT_ID_MULTI_SYNC;
        if (!extension.id || (is_for_sync ? s->signals != NULL : s->task))
            return EINVAL;
        int error = is_for_sync ? read_signals(call, s, address) : 0;
        if (error)
            return error;
        s->task = is_for_sync ? s->task : extension.id;
        s->task_address = is_for_sync ? s->task_address : address;
    }
    return 0;
}

int submission_admit(struct drm_call *call, struct submission *s)
{
    s->handles.signals = &s->out_sync;
    s->handles.signal_count = 1;
    int error = s->flags & DRM_V3D_SUBMIT_EXTENSION ? read_extensions(call, s) : 0;
    return error ? error : s->perfmon ? ENOENT : drm_admit(call, s->handles);
}

int submission_conclude(struct submission *s, int error)
{
    free(s->buffers);
    free(s->signals);
    return error;
}
