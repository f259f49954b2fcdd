/* The GPU's memory. It is one sparse file, which the program gets as /dev/mem. A buffer from vcsm
 * must be mapped from the start of a descriptor, so it has a file of its own in that one's place.
 */
#include "api/mailbox/device.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Sealed, since a file that shrinks would take the GPU's pages with it. */
static int create_file(uint64_t size)
{
    int file = file_create_in_memory("heddle-buffers");
    if (file >= 0 && ftruncate(file, (off_t)size) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        return file;
    file_close_quietly(file);
    return -1;
}

static bool place(struct pi_device *device, struct region region, int file, uint32_t offset)
{
    void *start = device->memory.base + region.start;
    return mmap(start, region.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset) ==
               start &&
           madvise(start, region.size, MADV_DONTDUMP) == 0;
}

bool pi_open_memory(struct pi_device *device)
{
    device->memory.end = MIN(device->settings.machine.global_memory, (uint64_t)PI_1_PERIPHERALS);
    device->memory_file = create_file(BUS_MASK + UINT64_C(1));
    return device->memory_file >= 0 &&
           place(device, (struct region){0, (uint32_t)device->memory.end}, device->memory_file, 0);
}

/* A lock lasts while the program has the descriptor or a mapping of it. */
int pi_share(struct caller *caller, int file, int flags, bool holds_lock)
{
    int own = open(path_format("/proc/self/fd/%d", file).text, flags & (O_ACCMODE | O_CLOEXEC));
    if (own >= 0 && holds_lock)
        flock(own, LOCK_SH);
    return own < 0 ? -1 : caller->give_file(caller, own);
}

void pi_free(struct pi_device *device, struct pi_buffer *buffer)
{
    struct region region = memory_region_at(&device->memory, buffer->address & BUS_MASK);
    if (buffer->file >= 0) {
        place(device, region, device->memory_file, region.start);
        close(buffer->file);
    }
    memory_free(&device->memory, region.start);
    *buffer = device->buffers.at[--device->buffers.count];
    fallocate(device->memory_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, region.start,
              (off_t)round_up(region.size, GUEST_PAGE));
}

static void free_closed_buffers(struct pi_device *device)
{
    for (uint32_t i = device->buffers.count; i-- > 0;) {
        struct pi_buffer *buffer = &device->buffers.at[i];
        if (buffer->file >= 0 && flock(buffer->file, LOCK_EX | LOCK_NB) == 0)
            pi_free(device, buffer);
    }
}

static uint32_t allocate_aligned(struct memory *memory, uint32_t size, uint32_t alignment)
{
    if (alignment <= GUEST_PAGE)
        return memory_allocate(memory, size, true);
    uint32_t room = size <= UINT32_MAX - alignment ? memory_allocate(memory, size + alignment, true)
                                                   : 0,
             address = (uint32_t)round_up(room, round_up(alignment, GUEST_PAGE));
    if (room)
        memory_free(memory, room);
    return room && memory_allocate_at(memory, address, size) ? address : 0;
}

struct pi_buffer *pi_allocate(struct pi_device *device, uint32_t size, uint32_t alignment,
                              uint32_t alias)
{
    free_closed_buffers(device);
    uint32_t address = size && ARRAY_RESERVE(device->buffers, device->buffers.count + 1ULL)
                           ? allocate_aligned(&device->memory, size, alignment)
                           : 0;
    if (!address)
        return NULL;
    device->buffers.at[device->buffers.count] =
        (struct pi_buffer){++device->last_handle, address | alias, -1};
    return &device->buffers.at[device->buffers.count++];
}

struct pi_buffer *pi_buffer(struct pi_device *device, uint32_t handle)
{
    EACH (buffer, device->buffers)
        if (buffer->handle == handle)
            return buffer;
    return NULL;
}

struct vcsm_allocation {
    uint32_t size, count, cache_mode, padding;
    char name[32];
    int32_t file;
    uint32_t handle;
    uint64_t address;
};

static int allocate_shared(struct pi_device *device, struct caller *caller,
                           struct vcsm_allocation *wanted)
{
    uint64_t size = round_up((uint64_t)wanted->size * wanted->count, GUEST_PAGE);
    struct pi_buffer *buffer =
        size <= UINT32_MAX ? pi_allocate(device, (uint32_t)size, 0, UNCACHED_ALIAS) : NULL;
    if (!buffer)
        return size ? ENOMEM : EINVAL;
    buffer->file = create_file(size);
    if (buffer->file < 0 ||
        !place(device, (struct region){buffer->address & BUS_MASK, (uint32_t)size}, buffer->file,
               0) ||
        (wanted->file = pi_share(caller, buffer->file, O_RDWR | O_CLOEXEC, true)) < 0) {
        pi_free(device, buffer);
        return ENOMEM;
    }
    wanted->handle = buffer->handle;
    wanted->address = buffer->address;
    return 0;
}

/* The host's caches are coherent here, so there is nothing to clean. */
int pi_control_vcsm(struct pi_device *device, struct caller *caller, uint32_t command,
                    uint64_t address)
{
    enum { ALLOCATE = 0x5a, CLEAN = 0x5c };
    struct vcsm_allocation wanted;
    if (_IOC_NR(command) != ALLOCATE)
        return _IOC_NR(command) == CLEAN
                   ? 0
                   : diag_print(EINVAL, "the simulated vcsm does not support the ioctl 0x%02x",
                                _IOC_NR(command));
    if (!caller->read(caller, &wanted, address, sizeof wanted))
        return EFAULT;
    int error = allocate_shared(device, caller, &wanted);
    return error ? error : caller->write(caller, &wanted, address, sizeof wanted) ? 0 : EFAULT;
}
