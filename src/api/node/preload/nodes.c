/* Opens device nodes, and passes their ioctls and mappings to the core. */
#include "api/node/peripherals.h"
#include "api/node/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    DRM_IOCTL_TYPE = 'd',
    SYNC_IOCTL_TYPE = '>',
    VCSM_IOCTL_TYPE = 'J',
    DMA_BUF_IOCTL_TYPE = 'b'
};

static const char BY_PATH[] = "/dev/dri/by-path/platform-";

_Thread_local uint32_t last_subject;

bool is_pi_node(const char *path)
{
    return path && (same_text(path, MAILBOX_NODE) || same_text(path, VCSM_NODE) ||
                    same_text(path, MEMORY_NODE));
}

/* The host's own GPU keeps its nodes, unless heddle's is to be the only one. */
bool is_node(const char *path)
{
    if (!path || !starts_with(path, "/dev/dri/"))
        return is_pi_node(path);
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

static int open_labelled(struct label label, struct node_request *request)
{
    int file = socket(AF_UNIX, SOCK_DGRAM | (request->flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
    if (file < 0)
        return -1;
    int error = label_attach(file, &label) ? 0 : errno;
    request->client = label.id;
    if (!error && !(error = core_call(request).error))
        return file;
    close(file);
    return fail_with(error);
}

static int open_pi_node(const char *path, int flags)
{
    bool is_memory = same_text(path, MEMORY_NODE);
    struct node_request request = {is_memory ? NODE_OPEN_MEMORY : NODE_OPEN_MAILBOX,
                                   .flags = flags};
    snprintf(request.device, sizeof request.device, "%s", path);
    if (!is_memory)
        return open_labelled(
            (struct label){same_text(path, VCSM_NODE) ? LABEL_VCSM : LABEL_MAILBOX}, &request);
    struct node_reply reply = core_call(&request);
    if (reply.error)
        return fail_with(reply.error);
    note_memory_file((int)reply.value);
    return (int)reply.value;
}

int open_node(const char *path, int flags)
{
    if (!core_start())
        return fail_with(ENODEV);
    if (is_pi_node(path))
        return open_pi_node(path, flags);
    struct label label = {LABEL_NODE, .value = strstr(path, "render") ? RENDER_MINOR : 0};
    struct node_request request = {NODE_OPEN, .flags = flags, .key = label.value};
    if (starts_with(path, BY_PATH))
        snprintf(request.device, sizeof request.device, "%.*s",
                 (int)strcspn(path + strlen(BY_PATH), "-"), path + strlen(BY_PATH));
    return open_labelled(label, &request);
}

static void note_unmapped(void *address, size_t size)
{
    forget_registers(address, size);
    if (core_is_started())
        core_call(&(struct node_request){NODE_UNMAP, .address = (uintptr_t)address, size});
}

static void *map_plainly(void *address, size_t size, int protection, int flags, int file,
                         off64_t offset)
{
    NEXT(mmap64);
    void *mapping = next(address, size, protection, flags, file, offset);
    if (mapping == MAP_FAILED)
        return mapping;
    if (flags & MAP_FIXED)
        note_unmapped(mapping, size);
    if (flags & MAP_ANONYMOUS || guard_registers(mapping, size, file, (uint64_t)offset))
        return mapping;
    munmap(mapping, size);
    return MAP_FAILED;
}

EXPORTED void *mmap64(void *address, size_t size, int protection, int flags, int file,
                      off64_t offset)
{
    struct label label =
        flags & MAP_ANONYMOUS || !core_is_started() ? (struct label){0} : label_of(file);
    if (label.kind != LABEL_NODE)
        return map_plainly(address, size, protection, flags, file, offset);
    struct node_reply reply =
        core_call(&(struct node_request){NODE_MAP, .protection = protection, flags, label.id,
                                         .address = (uintptr_t)address, size, (uint64_t)offset});
    errno = reply.error ? reply.error : errno;
    return reply.error ? MAP_FAILED : pointer_at(reply.value);
}

/* An offset of 32 bits has no sign. */
EXPORTED void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return mmap64(address, size, protection, flags, file, (off64_t)(unsigned long)offset);
}

/* The core is told first, since another thread may get the range at once. */
EXPORTED int munmap(void *address, size_t size)
{
    NEXT(munmap);
    note_unmapped(address, size);
    return next(address, size);
}

/* The mailbox's type is also DRM's. */
static const struct ioctl_kind {
    unsigned type;
    enum label_kind label;
    enum node_verb verb;
} IOCTL_KINDS[] = {{DRM_IOCTL_TYPE, LABEL_NODE, NODE_CONTROL},
                   {SYNC_IOCTL_TYPE, LABEL_FENCE, NODE_CONTROL},
                   {DRM_IOCTL_TYPE, LABEL_MAILBOX, NODE_CONTROL_MAILBOX},
                   {VCSM_IOCTL_TYPE, LABEL_VCSM, NODE_CONTROL_VCSM}};

/* A buffer from vcsm is a sealed file in memory, which needs no syncing. */
static int control(int file, unsigned long command, void *argument)
{
    NEXT(ioctl);
    for (const struct ioctl_kind *kind = IOCTL_KINDS; kind < IOCTL_KINDS + COUNT_OF(IOCTL_KINDS);
         kind++) {
        struct label label = _IOC_TYPE(command) == kind->type && core_is_started()
                                 ? label_of(file)
                                 : (struct label){0};
        if (label.kind != kind->label)
            continue;
        struct node_reply reply = core_call(&(struct node_request){
            kind->verb, (uint32_t)command, .client = label.id, label.value, (uintptr_t)argument});
        last_subject = reply.subject ? reply.subject : last_subject;
        return reply.error ? fail_with(reply.error) : 0;
    }
    if (_IOC_TYPE(command) == DMA_BUF_IOCTL_TYPE && core_is_started() &&
        fcntl(file, F_GET_SEALS) > F_SEAL_SEAL)
        return 0;
    return next(file, command, argument);
}

#define IOCTL(name)                                          \
    EXPORTED int name(int file, unsigned long command, ...); \
    int name(int file, unsigned long command, ...)           \
    {                                                        \
        va_list args;                                        \
        va_start(args, command);                             \
        void *argument = va_arg(args, void *);               \
        va_end(args);                                        \
        return control(file, command, argument);             \
    }

IOCTL(ioctl)
#if __TIMESIZE == 32
IOCTL(__ioctl_time64)
#endif
