#include "target/vortex/kernels.h"

#include "module/vortex_launch.h"
#include "target/printf.h"
#include "target/vortex/loader/loader.h"

enum { CODE_ROOM = 64 << 20, STRICTEST_ALIGNMENT = 128 /* of OpenCL's types */ };

bool kernels_reserve(struct vortex *vortex)
{
    const uint32_t top = vortex_versions[VORTEX_1].stack_top - (1 << 20);
    struct memory *memory = vortex->gpu.setup.memory;
    return memory_allocate_at(memory, VORTEX_ARGUMENTS,
                              VORTEX_STARTUP - VORTEX_ARGUMENTS + CODE_ROOM) &&
           memory_allocate_at(memory, top, -top) &&
           (vortex->printf_buffer = memory_allocate(memory, PRINTF_BUFFER_SIZE, true));
}

bool kernels_load(struct gpu *gpu, struct program *program, struct diag *diag)
{
    if (gpu->setup.machine->xlen == 64)
        return FAIL(diag, "OpenCL runs on Vortex only as RV32; leave xlen=64 out");
    const struct module *module = &program->module;
    const struct vortex_executable *code = program->code = vortex_loader.parse(
        "the compiled program", module->executable.at, module->executable.count, false, diag);
    if (!code)
        return false;
    EACH (segment, code->exe.segments)
        if ((uint64_t)(segment->address - VORTEX_STARTUP) + segment->size + segment->zeros >
            CODE_ROOM)
            return FAIL(diag, "the program's code and constants take more than %d MiB",
                        CODE_ROOM >> 20);
    return true;
}

void kernels_unload(struct gpu *gpu, struct program *program)
{
    (void)gpu;
    executable_free(program->code);
}

static struct vortex_launch *launch_block(const struct vortex *vortex)
{
    return (void *)(vortex->gpu.setup.memory->base + VORTEX_ARGUMENTS);
}

/* How many groups a core runs at once. */
static uint32_t count_slots(const struct vortex *vortex, uint32_t slot_size)
{
    enum { FREE_BARRIERS_1 = 3 };
    const uint32_t *size = vortex->gpu.job.dispatch->group_size;
    uint32_t warps = (uint32_t)divide_up((uint64_t)size[0] * size[1] * size[2], vortex->lanes);
    uint32_t slots =
        MIN(vortex->warp_count / warps,
            slot_size ? vortex->gpu.setup.machine->local_memory / slot_size : UINT32_MAX);
    if (vortex->version->has_first_encodings && warps > 1)
        slots = MIN(slots, (uint32_t)FREE_BARRIERS_1);
    return MAX(slots, 1U);
}

/* The stacks are in global memory, and so is local memory where a core's own cannot hold it. */
bool kernels_start(struct vortex *vortex)
{
    struct gpu *gpu = &vortex->gpu;
    const struct dispatch *dispatch = gpu->job.dispatch;
    const struct machine *machine = gpu->setup.machine;
    uint32_t own_memory = vortex->version->local_start;
    uint32_t slot_size = (uint32_t)round_up(write_parameters(gpu, 0), STRICTEST_ALIGNMENT),
             slots = count_slots(vortex, slot_size),
             stack_size = dispatch->kernel->program.private_size;
    uint32_t local_stride = own_memory && slot_size <= machine->local_memory
                                ? 0
                                : (uint32_t)round_up((uint64_t)slots * slot_size, GUEST_PAGE);
    uint64_t locals = (uint64_t)local_stride * machine->cores;
    uint64_t size =
        locals + (uint64_t)stack_size * machine->cores * machine->warps * machine->lanes;
    uint32_t room = vortex->kernel_room =
        size < GUEST_SIZE ? memory_allocate(gpu->setup.memory, (uint32_t)size, true) : 0;
    if (!room) {
        struct diag text;
        struct finding refusal =
            refusal_of(dispatch, "the device has no room for its stacks and local memory", &text);
        gpu_report(gpu, &refusal);
        return false;
    }
    *launch_block(vortex) = (struct vortex_launch){
        .magic = VORTEX_LAUNCH_MAGIC,
        .kernel = kernel_index(dispatch),
        .parameters = gpu->setup.parameters,
        .stacks = room + (uint32_t)locals,
        .stack_size = stack_size,
        .local_memory = local_stride ? room : own_memory,
        .local_stride = local_stride,
        .printf_buffer = vortex->printf_buffer,
        .printf_size = PRINTF_BUFFER_SIZE,
        .slots = slots,
        .slot_size = slot_size,
    };
    return true;
}

void kernels_finish(struct vortex *vortex)
{
    struct memory *memory = vortex->gpu.setup.memory;
    print_records(memory->pages, memory->base + vortex->printf_buffer,
                  MIN(launch_block(vortex)->printf_used, PRINTF_BUFFER_SIZE), &vortex->gpu.printed);
    memory_free(memory, vortex->kernel_room);
}
