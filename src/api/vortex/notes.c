/* Tells the tools what the host does to memory, and notes it for captures. */
#include "api/vortex/device.h"

static bool covers(struct region outer, struct region inner)
{
    return outer.start <= inner.start && region_end(inner) <= region_end(outer);
}

/* Those that it overrules go, so the list stays as short as that of the buffers. */
static void note_permit(struct vortex_device *device, struct permit permit)
{
    bool overlaps = false;
    for (uint32_t i = device->permits.count; i-- > 0;) {
        struct region range = device->permits.at[i].range;
        if (covers(permit.range, range))
            ARRAY_REMOVE(device->permits, i);
        else
            overlaps |=
                range.start < region_end(permit.range) && permit.range.start < region_end(range);
    }
    bool forbids = permit.permissions == MAY_READ || permit.permissions == MAY_WRITE;
    if ((forbids || overlaps) && !ARRAY_PUSH(device->permits, permit))
        journal_failure(&device->settings.journal, "out of host memory for a capture");
}

/* Without a checker, only its value shows whether a launch has written a byte. So a new buffer must
 * not have what an earlier one has left there. A page that is clean stays free of cost. */
static void wipe_block(struct gpu *gpu, struct region block)
{
    uint8_t *bytes = gpu->target->memory(gpu, block.start, block.size);
    for (uint32_t i = 0; i < block.size; i++) {
        uint8_t unwritten = (uint8_t)(VORTEX_UNWRITTEN >> 8 * ((block.start + i) % 4));
        if (bytes[i] != unwritten)
            bytes[i] = unwritten;
    }
}

static void note(struct vortex_device *device, struct host_event event)
{
    struct region range = {event.address, (uint32_t)MIN(event.size, UINT32_MAX)};
    switch (event.kind) {
    case HOST_WROTE:
        written_mark(&device->written, range.start, range.size);
        device->launcher.capturing.has_host_written = true;
        break;
    case HOST_DISCARDED:
        written_forget(&device->written, range.start, range.size);
        if (!device->settings.checks)
            wipe_block(device->launcher.gpu, range);
        break;
    case HOST_PERMITTED:
        note_permit(device, (struct permit){range, event.permissions & (MAY_READ | MAY_WRITE)});
        break;
    default: break;
    }
}

void vortex_device_tell(struct vortex_device *device, struct host_event event)
{
    TOOLS_CALL(&device->launcher.gpu->tools, host, &event);
    if (settings_capture(&device->settings))
        note(device, event);
}
