/* Device memory is all there from the start, so allocating only keeps a list. */
#include "api/vortex/device.h"

#include <inttypes.h>

enum { BLOCK_ALIGNMENT = 64 };

/* First fit, at or with `may_move` after an address. */
static bool take(struct heap *heap, uint64_t *address, uint64_t size, bool may_move)
{
    uint32_t index = 0, gap = may_move ? heap->gap : 0;
    *address += gap;
    for (; index < heap->blocks.count && heap->blocks.at[index].start < *address + size + gap;
         index++) {
        uint64_t end = (uint64_t)heap->blocks.at[index].start + heap->blocks.at[index].size + gap;
        if (end > *address && !may_move)
            return false;
        *address = end > *address ? round_up(end, BLOCK_ALIGNMENT) : *address;
    }
    if (*address + size > (may_move ? heap->end : GUEST_SIZE) ||
        !ARRAY_INSERT(heap->blocks, index, (struct region){(uint32_t)*address, (uint32_t)size}))
        return false;
    heap->used += size;
    return true;
}

static bool take_locked(struct vortex_device *device, struct heap *heap, uint64_t *address,
                        uint64_t size, bool may_move)
{
    launch_thread_lock(&device->thread);
    bool taken = size < GUEST_SIZE && *address < GUEST_SIZE && take(heap, address, size, may_move);
    if (taken && may_move)
        vortex_device_tell(device, (struct host_event){HOST_DISCARDED, (uint32_t)*address, size});
    if (device->launcher.state == RUN_PAUSED) /* it may be handed a new buffer */
        vortex_device_tell(
            device,
            (struct host_event){HOST_ALLOCATED, .allocations = heap_allocations(&device->global)});
    launch_thread_unlock(&device->thread);
    return taken;
}

int vortex_device_allocate(struct vortex_device *device, struct heap *heap, uint64_t size,
                           uint64_t *address)
{
    REQUIRE(address && size);
    *address = heap->start;
    return take_locked(device, heap, address, size, true)
               ? 0
               : refuse("the device has no room for %" PRIu64 " more bytes", size);
}

int vortex_device_reserve(struct vortex_device *device, uint64_t address, uint64_t size)
{
    REQUIRE(size);
    return take_locked(device, &device->global, &(uint64_t){place_in(device, address)}, size, false)
               ? 0
               : refuse("the %" PRIu64 " bytes at 0x%" PRIx64 " are not free", size, address);
}

static bool give_back(struct vortex_device *device, struct heap *heap, uint64_t address)
{
    for (uint32_t i = 0; i < heap->blocks.count; i++)
        if (heap->blocks.at[i].start == address) {
            heap->used -= heap->blocks.at[i].size;
            vortex_device_tell(device, (struct host_event){HOST_PERMITTED, heap->blocks.at[i].start,
                                                           heap->blocks.at[i].size});
            ARRAY_REMOVE(heap->blocks, i);
            return true;
        }
    return false;
}

/* Hosts free the address 0 for buffers that they never got, so that fails without a word. */
int vortex_device_free(struct vortex_device *device, uint64_t address)
{
    REQUIRE(device);
    launch_thread_lock(&device->thread);
    bool found = give_back(device, &device->global, place_in(device, address)) ||
                 give_back(device, &device->local, address);
    launch_thread_unlock(&device->thread);
    return found ? 0 : address ? refuse("nothing is allocated at 0x%" PRIx64, address) : -1;
}

void vortex_device_permit(struct vortex_device *device, uint64_t address, uint64_t size, int flags)
{
    launch_thread_lock(&device->thread);
    vortex_device_tell(
        device, (struct host_event){HOST_PERMITTED, (uint32_t)address, size, (unsigned)flags});
    launch_thread_unlock(&device->thread);
}

void vortex_device_tell_room(struct vortex_device *device, const struct heap *heap,
                             uint64_t *free_bytes, uint64_t *used_bytes)
{
    launch_thread_lock(&device->thread);
    uint64_t used = heap->used, size = heap->end - heap->start;
    launch_thread_unlock(&device->thread);
    if (free_bytes)
        *free_bytes = size - MIN(used, size);
    if (used_bytes)
        *used_bytes = used;
}
