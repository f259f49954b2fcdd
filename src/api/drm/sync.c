#include "api/drm/sync.h"

#include <drm.h>
#include <errno.h>
#include <linux/sync_file.h>
#include <sys/socket.h>
#include <unistd.h>

static struct sync_object *sync_object(const struct client *client, uint32_t handle)
{
    return client ? handles_find(&client->sync_objects, handle) : NULL;
}

void sync_set_fences(struct drm_call *call, const uint32_t *handles, uint32_t count,
                     struct sync_object fence)
{
    for (uint32_t i = 0; i < count; i++) {
        struct sync_object *object = sync_object(call->client, handles[i]);
        if (object)
            *object = fence;
    }
    queue_wake(&call->device->queue);
}

static int create(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_create *create = arguments;
    if (create->flags & ~(uint32_t)DRM_SYNCOBJ_CREATE_SIGNALED)
        return EINVAL;
    struct sync_object *object = malloc(sizeof *object);
    if (object)
        *object = (struct sync_object){create->flags};
    if (object && (create->handle = handles_add(&call->client->sync_objects, object)))
        return 0;
    free(object);
    return ENOMEM;
}

static int destroy(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_destroy *destroy = arguments;
    void *object =
        destroy->pad ? NULL : handles_remove(&call->client->sync_objects, destroy->handle);
    int error = object ? 0 : EINVAL;
    free(object);
    return error;
}

/* Leaves them for the caller to free. */
static int read_handles(struct drm_call *call, uint32_t **handles, uint64_t address, uint32_t count)
{
    int error = drm_read_array(call, (void **)handles, address, count, sizeof **handles);
    for (uint32_t i = 0; !error && i < count; i++)
        error = sync_object(call->client, (*handles)[i]) ? 0 : ENOENT;
    return error;
}

static int set_all(struct drm_call *call, const struct drm_syncobj_array *array, bool is_signalled)
{
    uint32_t *handles = NULL;
    int error = array->pad || !array->count_handles
                    ? EINVAL
                    : read_handles(call, &handles, array->handles, array->count_handles);
    if (!error)
        sync_set_fences(call, handles, array->count_handles, (struct sync_object){is_signalled});
    free(handles);
    return error;
}

static int reset(struct drm_call *call, void *arguments)
{
    return set_all(call, arguments, false);
}

static int signal_all(struct drm_call *call, void *arguments)
{
    return set_all(call, arguments, true);
}

/* Mesa joins fences as the points of a timeline, of which only the last is kept here. */
static int transfer(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_transfer *transfer = arguments;
    const struct sync_object *from = sync_object(call->client, transfer->src_handle),
                             *to = sync_object(call->client, transfer->dst_handle);
    if (!from || !to || !from->has_fence)
        return from && to ? EINVAL : ENOENT;
    sync_set_fences(call, &transfer->dst_handle, 1,
                    (struct sync_object){true, MAX(from->job, transfer->dst_point ? to->job : 0)});
    return 0;
}

/* A wait keeps the first fence that it sees in each object. */
struct sync_wait {
    const struct drm_device *device;
    uint64_t client;
    bool needs_all;
    uint32_t count, first_signalled;
    struct awaited {
        uint32_t handle;
        struct sync_object fence;
    } objects[];
};

static bool are_signalled(void *context)
{
    struct sync_wait *wait = context;
    const struct client *client = client_by_id(&wait->device->clients, wait->client);
    uint32_t signalled = 0;
    for (uint32_t i = wait->count; i-- > 0;) {
        struct awaited *awaited = &wait->objects[i];
        const struct sync_object *object = sync_object(client, awaited->handle);
        if (!awaited->fence.has_fence && object)
            awaited->fence = *object;
        if (awaited->fence.has_fence && awaited->fence.job <= wait->device->queue.counts.finished) {
            wait->first_signalled = i;
            signalled++;
        }
    }
    return signalled >= (wait->needs_all ? wait->count : 1);
}

static int wait_for_handles(struct drm_call *call, struct drm_syncobj_wait *asked,
                            const uint32_t *handles)
{
    uint32_t count = asked->count_handles;
    for (uint32_t i = 0; !(asked->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT) && i < count; i++)
        if (!sync_object(call->client, handles[i])->has_fence)
            return EINVAL;
    struct sync_wait *wait = malloc(sizeof *wait + count * sizeof *wait->objects);
    if (!wait)
        return ENOMEM;
    *wait = (struct sync_wait){call->device, call->client_id,
                               asked->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL, count};
    for (uint32_t i = 0; i < count; i++)
        wait->objects[i] = (struct awaited){handles[i]};
    uint64_t left = (uint64_t)MAX(asked->timeout_nsec, 0), start = now();
    left -= MIN(left, start);
    int error = queue_wait(&call->device->queue, call->caller, are_signalled, wait, &left);
    asked->first_signaled = wait->first_signalled;
    free(wait);
    return error;
}

static int wait_for(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_wait *asked = arguments;
    uint32_t *handles = NULL;
    if (asked->flags > (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT))
        return EINVAL;
    int error = read_handles(call, &handles, asked->handles, asked->count_handles);
    if (!error && asked->count_handles)
        error = wait_for_handles(call, asked, handles);
    free(handles);
    return error;
}

/* One end of a pair of sockets. It becomes readable when the queue closes the other. */
static int give_sync_file(struct drm_call *call, uint64_t job, int32_t *number)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    if (!queue_close_after(&call->device->queue, job, ends[1]) ||
        !label_attach(ends[0], &(struct label){LABEL_FENCE, .value = job})) {
        close(ends[0]);
        return ENOMEM;
    }
    return (*number = call->caller->give_file(call->caller, ends[0])) < 0 ? EMFILE : 0;
}

static const char SHARING[] = "sharing a sync object with another process or device";

static int export(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_handle *export = arguments;
    const struct sync_object *object = sync_object(call->client, export->handle);
    if (export->flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
        return drm_lacks(call, SHARING);
    return !object              ? ENOENT
           : !object->has_fence ? EINVAL
                                : give_sync_file(call, object->job, &export->fd);
}

static int import(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_handle *import = arguments;
    if (import->flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
        return drm_lacks(call, SHARING);
    struct label label = call->caller->identify(call->caller, import->fd);
    if (label.kind != LABEL_FENCE)
        return EINVAL;
    sync_set_fences(call, &import->handle, 1, (struct sync_object){true, label.value});
    return sync_object(call->client, import->handle) ? 0 : ENOENT;
}

static int merge(struct drm_call *call, void *arguments)
{
    struct sync_merge_data *merge = arguments;
    struct label other = call->caller->identify(call->caller, merge->fd2);
    return other.kind == LABEL_FENCE
               ? give_sync_file(call, MAX(call->fence, other.value), &merge->fence)
               : ENOENT;
}

const struct drm_ioctl sync_object_ioctls[] = {
    {DRM_IOCTL_SYNCOBJ_CREATE, create},
    {DRM_IOCTL_SYNCOBJ_DESTROY, destroy},
    {DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, export},
    {DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, import},
    {DRM_IOCTL_SYNCOBJ_WAIT, wait_for},
    {DRM_IOCTL_SYNCOBJ_RESET, reset},
    {DRM_IOCTL_SYNCOBJ_SIGNAL, signal_all},
    {DRM_IOCTL_SYNCOBJ_TRANSFER, transfer},
    {0},
};

const struct drm_ioctl sync_file_ioctls[] = {{SYNC_IOC_MERGE, merge}, {0}};
