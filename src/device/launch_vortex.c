/* One launch of a kernel that was compiled to Vortex code. */
#include "device/launch.h"
#include "device/printf.h"
#include "module/vortex_launch.h"

static struct vortex_launch *launch_block(const struct device *device)
{
    return (void *)device_pointer(device, VORTEX_ARGUMENTS);
}

static bool run(struct device *device, const struct dispatch *dispatch, struct diag *diag)
{
    const struct program *program = dispatch->program;
    struct vortex_job job = {{program->image.entry, VORTEX_ARGUMENTS},
                             dispatch->kernel->name,
                             &program->symbols,
                             program->source};
    memcpy(job.global_size, dispatch->global_size, sizeof job.global_size);
    memcpy(job.group_size, dispatch->group_size, sizeof job.group_size);
    vortex_load(&device->vortex, &program->image);
    vortex_start(&device->vortex, &job);
    bool is_done = vortex_run(&device->vortex, UINT64_MAX) == GPU_DONE;
    print_records(device->memory.pages, device_pointer(device, device->printf_buffer),
                  MIN(launch_block(device)->printf_used, PRINTF_BUFFER_SIZE));
    *diag = device->vortex.failure;
    return is_done;
}

/* The stacks are in global memory, and so is local memory where a core's own cannot hold it. */
bool launch_on_vortex(struct device *device, const struct dispatch *dispatch, struct diag *diag)
{
    const struct machine *machine = &device->settings.machine;
    uint32_t own_memory = generations[machine->generation].local_start;
    uint32_t local_size = write_parameters(device, dispatch, 0),
             stack_size = dispatch->kernel->program.private_size;
    uint32_t local_stride = own_memory && local_size <= machine->local_memory
                                ? 0
                                : (uint32_t)round_up(local_size, GUEST_PAGE);
    uint64_t locals = (uint64_t)local_stride * machine->cores;
    uint64_t size =
        locals + (uint64_t)stack_size * machine->cores * machine->warps * machine->lanes;
    uint32_t room = size < GUEST_SIZE ? memory_allocate(&device->memory, (uint32_t)size, true) : 0;
    if (!room) {
        diag_set(diag, "the device has no room for its stacks and local memory");
        device_report_refusal(device, dispatch, diag->message);
        return false;
    }
    *launch_block(device) = (struct vortex_launch){
        .magic = VORTEX_LAUNCH_MAGIC,
        .kernel = (unsigned)(dispatch->kernel - dispatch->program->module.kernels.at),
        .parameters = device->parameters,
        .stacks = room + (uint32_t)locals,
        .stack_size = stack_size,
        .local_memory = local_stride ? room : own_memory,
        .local_stride = local_stride,
        .printf_buffer = device->printf_buffer,
        .printf_size = PRINTF_BUFFER_SIZE,
    };
    bool completed = run(device, dispatch, diag);
    memory_free(&device->memory, room);
    return completed;
}
