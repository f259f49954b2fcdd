#include "api/vortex/device.h"

#include "device/transfers.h"
#include "report/run_lock.h"

#include <inttypes.h>

enum { CHECKED_GAP = 64 << 10 };

static void open_heaps(struct vortex_device *device)
{
    const struct machine *machine = &device->settings.machine;
    const struct vortex_version *version = device->version;
    uint64_t stacks =
        (uint64_t)machine->cores * machine->warps * machine->lanes * stack_size_of(machine);
    uint64_t dump_end = version->counter_dump + (uint64_t)machine->cores * VORTEX_DUMP_SIZE;
    device->global =
        version->heap_reaches_stacks
            ? (struct heap){MAX(version->heap_start, dump_end), version->stack_top - stacks}
            : (struct heap){version->heap_start, VORTEX_ARGUMENTS & ~0xffffU};
    /* Gaps would change a profile's cycles. */
    device->global.gap =
        settings_track(&device->settings) && !device->settings.profiles ? CHECKED_GAP : 0;
    device->local =
        (struct heap){version->local_start, (uint64_t)version->local_start + machine->local_memory};
}

static bool open_parts(struct vortex_device *device, const struct vortex_version *version,
                       struct diag *diag)
{
    const char *name = version->isa.name;
    if (!settings_load(&device->settings, name, diag) || !settings_check(&device->settings, diag))
        return false;
    if (device->settings.machine.isa != &version->isa)
        return FAIL(diag,
                    "this host library is that of %s, but the machine is %s; give `--machine %s`",
                    name, device->settings.machine.name, name);
    device->version = version;
    struct gpu_setup setup = {
        .isa = &version->isa, .memory = &device->memory, .written = &device->written};
    return memory_open(&device->memory, diag) &&
           (!settings_capture(&device->settings) || written_open(&device->written) ||
            FAIL_NO_MEMORY(diag)) &&
           launcher_open(&device->launcher, &device->settings, setup, diag);
}

static void destroy(struct vortex_device *device)
{
    launcher_close(&device->launcher);
    if (device->memory.base)
        memory_close(&device->memory);
    EACH (kernel, device->kernels)
        symbols_close(&kernel->symbols);
    ARRAY_FREE(device->kernels);
    ARRAY_FREE(device->permits);
    written_close(&device->written);
    ARRAY_FREE(device->global.blocks);
    ARRAY_FREE(device->local.blocks);
    free(device);
}

int vortex_device_open(const struct vortex_version *version, struct vortex_device **result)
{
    REQUIRE(result);
    struct vortex_device *device = malloc(sizeof *device);
    if (!device)
        return refuse("out of host memory");
    *device = (struct vortex_device){LAUNCH_THREAD_INITIALIZER(&device->launcher), .references = 1,
                                     .registers[DCR_STARTUP] = VORTEX_STARTUP};
    struct diag diag;
    if (!open_parts(device, version, &diag)) {
        destroy(device);
        return refuse("%s", diag.message);
    }
    open_heaps(device);
    static atomic_flag has_joined = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_joined))
        run_lock_join(device->settings.journal.folder.text);
    *result = device;
    return 0;
}

int vortex_device_close(struct vortex_device *device)
{
    REQUIRE(device);
    if (--device->references)
        return 0;
    launch_thread_lock_idle(&device->thread);
    destroy(device);
    return 0;
}

static bool check_range(const struct vortex_device *device, uint64_t address, uint64_t size)
{
    uint64_t place = place_in(device, address);
    return (place <= GUEST_SIZE && size <= GUEST_SIZE - place) ||
           !refuse("%" PRIu64 " bytes at 0x%" PRIx64 " lie outside the device's memory", size,
                   address);
}

/* From 3.0 on, copies and launches take turns. */
static struct gpu *lock_for_copy(struct vortex_device *device)
{
    (device->version->has_dispatcher ? launch_thread_lock_idle
                                     : launch_thread_lock)(&device->thread);
    return device->launcher.gpu;
}

int vortex_device_write(struct vortex_device *device, uint64_t address, const void *data,
                        uint64_t size)
{
    REQUIRE(device && data);
    if (!check_range(device, address, size))
        return -1;
    struct gpu *gpu = lock_for_copy(device);
    memcpy(gpu->target->memory(gpu, (uint32_t)address, size), data, size);
    note_transfer(&device->settings, "vx_copy_to_dev", TRANSFER_WRITE, size);
    vortex_device_tell(device, (struct host_event){HOST_WROTE, (uint32_t)address, size});
    launch_thread_unlock(&device->thread);
    return 0;
}

int vortex_device_read(struct vortex_device *device, uint64_t address, void *data, uint64_t size)
{
    REQUIRE(device && data);
    if (!check_range(device, address, size))
        return -1;
    struct gpu *gpu = lock_for_copy(device);
    memcpy(data, gpu->target->memory(gpu, (uint32_t)address, size), size);
    note_transfer(&device->settings, "vx_copy_from_dev", TRANSFER_READ, size);
    launch_thread_unlock(&device->thread);
    return 0;
}

int vortex_device_move(struct vortex_device *device, uint64_t to, uint64_t from, uint64_t size)
{
    if (!check_range(device, to, size) || !check_range(device, from, size))
        return -1;
    struct gpu *gpu = lock_for_copy(device);
    memmove(gpu->target->memory(gpu, (uint32_t)to, size),
            gpu->target->memory(gpu, (uint32_t)from, size), size);
    note_transfer(&device->settings, "vx_copy_dev_to_dev", TRANSFER_COPY, size);
    vortex_device_tell(device, (struct host_event){HOST_WROTE, (uint32_t)to, size});
    launch_thread_unlock(&device->thread);
    return 0;
}

int read_file(const char *path, struct bytes *content)
{
    REQUIRE(path);
    return file_read(path, content) ? 0 : refuse("cannot read %s: %m", path);
}

/* Adds one if there is none. NULL if memory runs out. No kernel may be running. */
static struct kernel *kernel_at(struct vortex_device *device, uint32_t entry)
{
    EACH (kernel, device->kernels)
        if (kernel->entry == entry)
            return kernel;
    return ARRAY_PUSH(device->kernels, (struct kernel){entry, {"kernel"}})
               ? &device->kernels.at[device->kernels.count - 1]
               : NULL;
}

int vortex_device_inspect_kernel(struct vortex_device *device, struct exe_file *exe,
                                 enum exe_format format, const void *data, uint64_t size,
                                 const char *path)
{
    *exe = (struct exe_file){0};
    REQUIRE(device && data);
    struct diag diag;
    const char *name = path ? path : format == EXE_VXBIN ? "kernel.vxbin" : "kernel.bin";
    if (!exe_parse(exe, format, name, data, size, &diag))
        return refuse("%s", diag.message);
    if (!exe_suits(exe, device->version))
        return refuse("%s is for %s, but the machine is %s", name, exe->version->isa.name,
                      device->settings.machine.name);
    if (exe->is_64 != (device->settings.machine.xlen == 64))
        return refuse("%1$s is an RV%2$d program; add `--set xlen=%2$d`", name,
                      exe->is_64 ? 64 : 32);
    launch_thread_lock_idle(&device->thread);
    struct kernel *kernel = kernel_at(device, exe->entry);
    if (kernel) {
        kernel->name = path_format("%s", name);
        symbols_close(&kernel->symbols);
        symbols_open_beside(&kernel->symbols, exe, name);
    }
    launch_thread_unlock(&device->thread);
    return 0;
}

int vortex_device_launch(struct vortex_device *device, struct job job)
{
    const struct kernel *kernel = kernel_at(device, job.registers[VORTEX_JOB_PC]);
    if (!kernel) {
        launch_thread_unlock(&device->thread);
        return refuse("out of host memory");
    }
    device->running = job.name ? path_format("%s", job.name) : kernel->name;
    job.name = device->running.text;
    job.symbols = &kernel->symbols;
    job.allocations = heap_allocations(&device->global);
    job.permits = device->permits.at;
    job.permit_count = device->permits.count;
    launch_thread_start(&device->thread, &job);
    return 0;
}

int vortex_device_start(struct vortex_device *device, uint64_t pc, uint64_t arguments)
{
    launch_thread_lock_idle(&device->thread);
    device->registers[DCR_STARTUP] = (uint32_t)pc;
    return vortex_device_launch(
        device, (struct job){
                    .registers = {[VORTEX_JOB_PC] = (uint32_t)pc,
                                  [VORTEX_JOB_ARGUMENTS] = (uint32_t)arguments,
                                  [VORTEX_JOB_COUNTER_CLASS] = device->registers[DCR_COUNTER_CLASS],
                                  [VORTEX_JOB_UPPER_PC] = (uint32_t)(pc >> 32),
                                  [VORTEX_JOB_UPPER_ARGUMENTS] = (uint32_t)(arguments >> 32)}});
}

/* A fault has been reported by now, and running out of time is the host's own business. Hosts are
 * written against upstream's simulators, which wait for a second at least. */
int vortex_device_wait(struct vortex_device *device, uint64_t milliseconds)
{
    REQUIRE(device);
    uint64_t limit = MAX(MIN(milliseconds, UINT32_MAX) * MILLISECOND, SECOND);
    return launch_thread_wait(&device->thread, now() + limit) == RUN_DONE ? 0 : -1;
}

uint64_t vortex_device_isa(const struct vortex_device *device)
{
    enum { ICACHE = 1, DCACHE = 2, L2 = 4, L3 = 8, LOCAL_MEMORY = 16, ZICOND = 32 };
    enum { TENSOR_2_3 = 1 << 6, TENSOR = 1 << 9, COPIES = 1 << 10 };
    const struct vortex_version *version = device->version;
    const struct machine *machine = &device->settings.machine;
    uint64_t isa = ICACHE | DCACHE | LOCAL_MEMORY;
    isa |= (machine->l2_size ? L2 : 0U) | (machine->l3_size ? L3 : 0U);
    if (version->has_zicond)
        isa |= ZICOND | (version->has_dispatcher ? TENSOR | COPIES : TENSOR_2_3);
    isa = isa << 32 | xlen_of(machine) / 32 << 30;
    for (const char *letter = version->has_compressed ? "IMAFDCUX" : "IMAFDUX"; *letter; letter++)
        isa |= 1U << (*letter - 'A');
    return isa;
}
