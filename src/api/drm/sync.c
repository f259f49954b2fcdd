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

static struct fence fence_at(const struct sync_object *object, uint64_t value)
{
    EACH (point, object->points)
        if (value && point->value >= value)
            return (struct fence){true, point->job};
    return value ? (struct fence){0} : object->fence;
}

/* A point is reached only after all before it. */
static bool add_point(struct sync_object *object, uint64_t value, uint64_t job, uint64_t finished)
{
    struct timeline_point *points = object->points.at;
    uint32_t passed = 0;
    while (passed + 1 < object->points.count && points[passed + 1].job <= finished)
        passed++;
    if (passed)
        memmove(points, points + passed, (object->points.count -= passed) * sizeof *points);
    object->fence = (struct fence){true, MAX(job, object->fence.job)};
    return ARRAY_PUSH(object->points, (struct timeline_point){value, object->fence.job});
}

bool sync_set_fences(struct drm_call *call, const uint32_t *handles, const uint64_t *points,
                     uint32_t count, struct fence fence)
{
    bool has_room = true;
    for (uint32_t i = 0; i < count; i++) {
        struct sync_object *object = sync_object(call->client, handles[i]);
        if (object && points && points[i]) {
            has_room &=
                add_point(object, points[i], fence.job, call->device->queue.counts.finished);
        } else if (object) {
            object->fence = fence;
            object->points.count = 0;
        }
    }
    queue_wake(&call->device->queue);
    return has_room;
}

static int create(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_create *create = arguments;
    if (create->flags & ~(uint32_t)DRM_SYNCOBJ_CREATE_SIGNALED)
        return EINVAL;
    struct sync_object *object = malloc(sizeof *object);
    if (object)
        *object = (struct sync_object){{create->flags}};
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
    sync_object_free(object);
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
        sync_set_fences(call, handles, NULL, array->count_handles, (struct fence){is_signalled});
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

static int signal_points(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_timeline_array *array = arguments;
    uint32_t *handles = NULL, count = array->count_handles;
    uint64_t *points = NULL;
    int error = read_handles(call, &handles, array->handles, count);
    error = error ? error
                  : drm_read_array(call, (void **)&points, array->points, count, sizeof *points);
    if (!error && !sync_set_fences(call, handles, points, count, (struct fence){true}))
        error = ENOMEM;
    free(handles);
    free(points);
    return error;
}

static int tell_points(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_timeline_array *array = arguments;
    uint32_t *handles = NULL;
    int error = read_handles(call, &handles, array->handles, array->count_handles);
    for (uint32_t i = 0; !error && i < array->count_handles; i++) {
        uint64_t value = 0;
        EACH (point, sync_object(call->client, handles[i])->points)
            if (point->job <= call->device->queue.counts.finished ||
                array->flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
                value = point->value;
        if (!call->caller->write(call->caller, &value, array->points + i * sizeof value,
                                 sizeof value))
            error = EFAULT;
    }
    free(handles);
    return error;
}

static int transfer(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_transfer *transfer = arguments;
    const struct sync_object *from = sync_object(call->client, transfer->src_handle);
    if (!from || !sync_object(call->client, transfer->dst_handle))
        return ENOENT;
    struct fence fence = fence_at(from, transfer->src_point);
    if (!fence.exists)
        return EINVAL;
    return sync_set_fences(call, &transfer->dst_handle, &(uint64_t){transfer->dst_point}, 1, fence)
               ? 0
               : ENOMEM;
}

/* A wait keeps the first fence that it sees in each object. */
struct sync_wait {
    const struct drm_device *device;
    uint64_t client;
    bool needs_all, needs_only_fences;
    uint32_t count, first_signalled;
    struct awaited {
        uint32_t handle;
        uint64_t point;
        struct fence fence;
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
        if (!awaited->fence.exists && object)
            awaited->fence = fence_at(object, awaited->point);
        if (awaited->fence.exists && (wait->needs_only_fences ||
                                      awaited->fence.job <= wait->device->queue.counts.finished)) {
            wait->first_signalled = i;
            signalled++;
        }
    }
    return signalled >= (wait->needs_all ? wait->count : 1);
}

static int wait_for_handles(struct drm_call *call, struct drm_syncobj_timeline_wait *asked,
                            const uint32_t *handles, const uint64_t *points)
{
    uint32_t count = asked->count_handles;
    bool awaits_fences = asked->flags & ~(uint32_t)DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
    for (uint32_t i = 0; !awaits_fences && i < count; i++)
        if (!fence_at(sync_object(call->client, handles[i]), points ? points[i] : 0).exists)
            return EINVAL;
    struct sync_wait *wait = malloc(sizeof *wait + count * sizeof *wait->objects);
    if (!wait)
        return ENOMEM;
    *wait = (struct sync_wait){call->device, call->client_id,
                               asked->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL,
                               asked->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE, count};
    for (uint32_t i = 0; i < count; i++)
        wait->objects[i] = (struct awaited){handles[i], points ? points[i] : 0};
    uint64_t left = (uint64_t)MAX(asked->timeout_nsec, 0), start = now();
    left -= MIN(left, start);
    int error = queue_wait(&call->device->queue, call->caller, are_signalled, wait, &left);
    asked->first_signaled = wait->first_signalled;
    free(wait);
    return error;
}

static int wait_for_points(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_timeline_wait *asked = arguments;
    uint32_t *handles = NULL, count = asked->count_handles;
    uint64_t *points = NULL;
    if (asked->flags >= 2 * DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
        return EINVAL;
    int error = read_handles(call, &handles, asked->handles, count);
    if (!error && asked->points)
        error = drm_read_array(call, (void **)&points, asked->points, count, sizeof *points);
    if (!error && count)
        error = wait_for_handles(call, asked, handles, points);
    free(handles);
    free(points);
    return error;
}

static int wait_for(struct drm_call *call, void *arguments)
{
    struct drm_syncobj_wait *asked = arguments;
    struct drm_syncobj_timeline_wait same = {asked->handles,      0,
                                             asked->timeout_nsec, asked->count_handles,
                                             asked->flags,        asked->first_signaled};
    int error = asked->flags >= DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE
                    ? EINVAL
                    : wait_for_points(call, &same);
    asked->first_signaled = same.first_signaled;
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
    return !object                 ? ENOENT
           : !object->fence.exists ? EINVAL
                                   : give_sync_file(call, object->fence.job, &export->fd);
}

static int import(struct drm_call *call, void *arguments)
{
    const struct drm_syncobj_handle *import = arguments;
    if (import->flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
        return drm_lacks(call, SHARING);
    struct label label = call->caller->identify(call->caller, import->fd);
    if (label.kind != LABEL_FENCE)
        return EINVAL;
    sync_set_fences(call, &import->handle, NULL, 1, (struct fence){true, label.value});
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
    {DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, wait_for_points},
    {DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, signal_points},
    {DRM_IOCTL_SYNCOBJ_QUERY, tell_points},
    {0},
};

const struct drm_ioctl sync_file_ioctls[] = {{SYNC_IOC_MERGE, merge}, {0}};
