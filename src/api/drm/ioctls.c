/* The ioctls that all of Linux's DRM drivers have, with its checks and its errnos, and what the
 * drivers' own ones share. */
#include "api/drm/parts.h"
#include "api/drm/sync.h"

#include <drm.h>
#include <errno.h>

int drm_lacks(const struct drm_call *call, const char *what)
{
    return diag_print(EINVAL, "the simulated %s driver does not support %s",
                      call->device->driver->name, what);
}

int drm_read_array(struct drm_call *call, void **copy, uint64_t address, uint32_t count,
                   size_t size)
{
    enum { LONGEST_ARRAY = 1 << 20 };
    *copy = count <= LONGEST_ARRAY ? calloc(count + 1, size) : NULL;
    return !*copy                                                                     ? ENOMEM
           : !count || call->caller->read(call->caller, *copy, address, count * size) ? 0
                                                                                      : EFAULT;
}

/* Mesa asks whether a buffer in its cache is idle before it reuses that. */
int drm_wait_for_buffer(struct drm_call *call, struct buffer *buffer, uint64_t *nanoseconds)
{
    uint64_t job = buffer->last_job;
    call->subject = buffer->address;
    if (!*nanoseconds)
        parts_forget_only(buffer);
    int error = queue_wait_for_job(&call->device->queue, call->caller, job, nanoseconds);
    struct client *client = client_by_id(&call->device->clients, call->client_id);
    if (error || !client || !client->unreported_hang || client->unreported_hang > job)
        return error;
    client->unreported_hang = 0;
    return ETIME;
}

void drm_expect_parts(struct drm_device *device, const struct part_list *parts)
{
    if (device->settings.checks && !device->has_known_parts && !parts->regions.count)
        journal_misuse(&device->settings.journal,
                       (struct finding){.reason =
                                            "the size of no buffer is known, so only overruns "
                                            "of whole pages are found. The program may have "
                                            "turned off heddle's layer for its API",
                                        SEVERITY_WARNING,
                                        .call = "a dispatch"});
    device->has_known_parts = true;
}

int drm_admit(struct drm_call *call, struct job_handles handles)
{
    const struct drm_device *device = call->device;
    for (uint32_t i = 0; i < handles.buffer_count; i++)
        if (!client_buffer(call->client, handles.buffers[i]))
            return ENOENT;
    if (!device->refusal.message[0])
        return 0;
    journal_refusal(&device->settings.journal, device->refusal.message);
    return ENODEV;
}

/* Whatever it is told to wait for has been submitted before it, and so will have ended. */
int drm_submit(struct drm_call *call, struct drm_job *job, struct job_handles handles)
{
    struct queue *queue = &call->device->queue;
    job->client = call->client_id;
    if (!queue_submit(queue, job))
        return ENOMEM;
    for (uint32_t i = 0; i < handles.buffer_count; i++)
        client_buffer(call->client, handles.buffers[i])->last_job = queue->counts.submitted;
    return sync_set_fences(call, handles.signals, handles.points, handles.signal_count,
                           (struct fence){true, queue->counts.submitted})
               ? 0
               : ENOMEM;
}

/* Gives as much as fits, and the length of the whole. */
static bool tell_text(struct caller *caller, const char *text, char *theirs, __kernel_size_t *size)
{
    size_t fitting = MIN(*size, strlen(text));
    *size = strlen(text);
    return !theirs || caller->write(caller, text, (uintptr_t)theirs, fitting);
}

static int fill_version(struct drm_call *call, struct drm_version *version)
{
    const struct drm_driver *driver = call->device->driver;
    version->version_major = 1;
    version->version_minor = version->version_patchlevel = 0;
    return tell_text(call->caller, driver->name, version->name, &version->name_len) &&
                   tell_text(call->caller, driver->date, version->date, &version->date_len) &&
                   tell_text(call->caller, driver->description, version->desc, &version->desc_len)
               ? 0
               : EFAULT;
}

/* This is the only ioctl whose struct differs in a 32-bit program. */
static int tell_version(struct drm_call *call, void *arguments)
{
    struct narrow_version {
        int32_t numbers[3];
        uint32_t name_len, name, date_len, date, desc_len, desc;
    } *narrow = arguments;
    if (call->argument_size != sizeof *narrow)
        return fill_version(call, arguments);
#define WIDE(field) narrow->field##_len, __builtin_bit_cast(char *, (uint64_t)narrow->field)
    struct drm_version wide = {0, 0, 0, WIDE(name), WIDE(date), WIDE(desc)};
    int error = fill_version(call, &wide);
    memcpy(narrow->numbers, &wide, sizeof narrow->numbers);
    narrow->name_len = (uint32_t)wide.name_len;
    narrow->date_len = (uint32_t)wide.date_len;
    narrow->desc_len = (uint32_t)wide.desc_len;
    return error;
}

/* There are no buffers to share with other devices. */
static int tell_capability(struct drm_call *call, void *arguments)
{
    struct drm_get_cap *get = arguments;
    get->value =
        get->capability == DRM_CAP_SYNCOBJ || get->capability == DRM_CAP_TIMESTAMP_MONOTONIC ||
        (get->capability == DRM_CAP_SYNCOBJ_TIMELINE && call->device->driver->has_timelines);
    return get->value || get->capability == DRM_CAP_PRIME ||
                   get->capability == DRM_CAP_SYNCOBJ_TIMELINE
               ? 0
               : EOPNOTSUPP;
}

static int close_buffer(struct drm_call *call, void *arguments)
{
    const struct drm_gem_close *close = arguments;
    return client_close_buffer(&call->device->clients, call->client, close->handle) ? 0 : EINVAL;
}

static int deny_display(struct drm_call *call, void *arguments)
{
    (void)call;
    (void)arguments;
    return EOPNOTSUPP;
}

static const struct drm_ioctl CORE_IOCTLS[] = {
    {DRM_IOCTL_VERSION, tell_version},           {DRM_IOCTL_GET_CAP, tell_capability},
    {DRM_IOCTL_GEM_CLOSE, close_buffer},         {DRM_IOCTL_SET_CLIENT_CAP, deny_display},
    {DRM_IOCTL_MODE_GETRESOURCES, deny_display}, {0},
};

/* A request also holds the size of the caller's struct, which may differ. */
static const struct drm_ioctl *find_ioctl(const struct drm_driver *driver, uint32_t command)
{
    const struct drm_ioctl *tables[] = {driver->ioctls, CORE_IOCTLS, sync_object_ioctls,
                                        sync_file_ioctls};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct drm_ioctl *row = tables[i]; row->run; row++)
            if ((uint16_t)row->request == (uint16_t)command)
                return row;
    return NULL;
}

int drm_control(struct drm_call *call, uint32_t command, uint64_t address)
{
    const struct drm_ioctl *ioctl = find_ioctl(call->device->driver, command);
    struct caller *caller = call->caller;
    if (_IOC_TYPE(command) == DRM_IOCTL_BASE && !call->client)
        return EBADF;
    if (!ioctl)
        return drm_lacks(call, path_format("the ioctl 0x%02x", _IOC_NR(command)).text);
    uint64_t arguments[LARGEST_ARGUMENTS / sizeof(uint64_t)] = {0};
    size_t size = MIN(_IOC_SIZE(command), sizeof arguments);
    if (_IOC_DIR(command) & _IOC_WRITE && !caller->read(caller, arguments, address, size))
        return EFAULT;
    call->argument_size = size;
    int error = ioctl->run(call, arguments);
    return _IOC_DIR(command) & _IOC_READ && !caller->write(caller, arguments, address, size)
               ? EFAULT
               : error;
}
