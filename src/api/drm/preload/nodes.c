/* Opens DRM nodes, and passes their ioctls and mappings to the core. */
#include "api/drm/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DRM_IOCTL_TYPE = 'd', SYNC_IOCTL_TYPE = '>' };

static const char BY_PATH[] = "/dev/dri/by-path/platform-";

_Thread_local uint32_t last_subject;

/* The host's own GPU keeps its nodes, unless heddle's is to be the only one. */
bool is_node(const char *path)
{
    if (!path || !starts_with(path, "/dev/dri/"))
        return false;
    bool is_alone = getenv(DEVICE_TREE_VARIABLE) != NULL;
    if (starts_with(path, BY_PATH))
        return is_alone || strstr(path, ".v3d-");
    return (same_text(path, "/dev/dri/card0") || same_text(path, "/dev/dri/card1") ||
            same_text(path, "/dev/dri/renderD128")) &&
           (is_alone || access(path, F_OK) != 0);
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

int open_node(const char *path, int flags)
{
    struct label label = {LABEL_NODE, .value = strstr(path, "render") ? RENDER_MINOR : 0};
    struct drm_request request = {DRM_OPEN, .flags = flags, .key = label.value};
    if (starts_with(path, BY_PATH))
        snprintf(request.device, sizeof request.device, "%.*s",
                 (int)strcspn(path + strlen(BY_PATH), "-"), path + strlen(BY_PATH));
    if (!core_start())
        return fail_with(ENODEV);
    int file = socket(AF_UNIX, SOCK_DGRAM | (flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
    if (file < 0)
        return -1;
    int error = label_attach(file, &label) ? 0 : errno;
    request.client = label.id;
    if (!error && !(error = core_call(&request).error))
        return file;
    close(file);
    return fail_with(error);
}

static void note_unmapped(void *address, size_t size)
{
    if (core_is_started())
        core_call(&(struct drm_request){DRM_UNMAP, .address = (uintptr_t)address, size});
}

static void *map(__typeof__(mmap) *next, void *address, size_t size, int protection, int flags,
                 int file, off_t offset)
{
    struct label label =
        flags & MAP_ANONYMOUS || !core_is_started() ? (struct label){0} : label_of(file);
    if (label.kind != LABEL_NODE) {
        void *mapping = next(address, size, protection, flags, file, offset);
        if (flags & MAP_FIXED && mapping != MAP_FAILED)
            note_unmapped(mapping, size);
        return mapping;
    }
    struct drm_reply reply =
        core_call(&(struct drm_request){DRM_MAP, .protection = protection, flags, label.id,
                                        .address = (uintptr_t)address, size, (uint64_t)offset});
    errno = reply.error ? reply.error : errno;
    return reply.error ? MAP_FAILED : __builtin_bit_cast(void *, reply.mapping);
}

#define MAP(name)                                                                        \
    EXPORTED void *name(void *address, size_t size, int protection, int flags, int file, \
                        off_t offset)                                                    \
    {                                                                                    \
        NEXT(name);                                                                      \
        return map(next, address, size, protection, flags, file, offset);                \
    }

/* clang-format off */
MAP(mmap) MAP(mmap64)

/* The core is told first, since another thread may get the range at once. */
EXPORTED int munmap(void *address, size_t size)
/* clang-format on */
{
    NEXT(munmap);
    note_unmapped(address, size);
    return next(address, size);
}

EXPORTED int ioctl(int file, unsigned long command, ...)
{
    NEXT(ioctl);
    va_list args;
    va_start(args, command);
    void *argument = va_arg(args, void *);
    va_end(args);
    enum label_kind kind = _IOC_TYPE(command) == DRM_IOCTL_TYPE    ? LABEL_NODE
                           : _IOC_TYPE(command) == SYNC_IOCTL_TYPE ? LABEL_FENCE
                                                                   : LABEL_NONE;
    struct label label = kind && core_is_started() ? label_of(file) : (struct label){0};
    if (!kind || label.kind != kind)
        return next(file, command, argument);
    struct drm_reply reply = core_call(&(struct drm_request){
        DRM_CONTROL, (uint32_t)command, .client = label.id, label.value, (uintptr_t)argument});
    last_subject = reply.subject ? reply.subject : last_subject;
    return reply.error ? fail_with(reply.error) : 0;
}
