/* The device's memory, and the programs loaded into it. */
#include "device/device.h"

bool device_open(struct device *device, const struct settings *settings, struct diag *diag)
{
    *device = (struct device){
        .settings = *settings,
        .launching = PTHREAD_MUTEX_INITIALIZER,
        .pool = {.threads = settings->threads},
    };
    if (!memory_open(&device->memory, diag))
        return false;
    device->parameters = memory_allocate(&device->memory, MAX_PARAMETER_BYTES, false);
    if (device->parameters)
        return true;
    memory_close(&device->memory);
    return FAIL_NO_MEMORY(diag);
}

void device_close(struct device *device)
{
    pool_close(&device->pool);
    memory_close(&device->memory);
}

uint32_t device_allocate(struct device *device, uint32_t size)
{
    uint64_t total = atomic_fetch_add(&device->allocated, size) + size;
    bool fits = total <= device->settings.machine.global_memory;
    uint32_t address = fits ? memory_allocate(&device->memory, size, true) : 0;
    if (!address)
        device->allocated -= size;
    return address;
}

void device_free(struct device *device, uint32_t address, uint32_t size)
{
    memory_free(&device->memory, address);
    device->allocated -= size;
}

static bool load_data(struct program *program, struct device *device)
{
    const struct module *module = &program->module;
    if (!module->data.count)
        return true;
    program->data = memory_allocate(&device->memory, module->data.count, false);
    if (!program->data)
        return false;
    uint8_t *data =
        memcpy(device_pointer(device, program->data), module->data.at, module->data.count);
    EACH (offset, module->relocations) {
        uint32_t pointer;
        memcpy(&pointer, data + *offset, sizeof pointer);
        pointer += program->data;
        memcpy(data + *offset, &pointer, sizeof pointer);
    }
    return true;
}

static bool decode_kernels(struct program *program, const struct settings *settings)
{
    program->codes = calloc(program->module.kernels.count + 1, sizeof *program->codes);
    for (uint32_t i = 0; program->codes && i < program->module.kernels.count; i++)
        if (!interp_decode(&program->codes[i], &program->module.kernels.at[i].program,
                           settings->machine.lanes, settings->isa))
            return false;
    return program->codes != NULL;
}

enum build_status program_load(struct program *program, struct device *device,
                               const struct bytes *bitcode, struct source source, struct bytes *log)
{
    *program = (struct program){.source = source};
    enum build_status status = toolchain_lower(&device->settings.toolchain, NOT_VORTEX, bitcode,
                                               &source, &program->module, log);
    if (status != BUILD_DONE)
        return status;
    if (load_data(program, device) && decode_kernels(program, &device->settings))
        return BUILD_DONE;
    program_unload(program, device);
    bytes_append_text(log, "error: there is no memory left to load the program\n");
    return BUILD_FAILED;
}

void program_unload(struct program *program, struct device *device)
{
    for (uint32_t i = 0; program->codes && i < program->module.kernels.count; i++)
        interp_free(&program->codes[i]);
    free(program->codes);
    if (program->data)
        memory_free(&device->memory, program->data);
    module_free(&program->module);
    *program = (struct program){0};
}

const struct kernel_info *program_find_kernel(const struct program *program, const char *name)
{
    EACH (kernel, program->module.kernels)
        if (same_text(kernel->name, name))
            return kernel;
    return NULL;
}
