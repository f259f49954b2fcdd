/* The device's memory, and the programs loaded into it. */
#include "device/device.h"

#include "base/limit.h"
#include "base/text.h"
#include "compiler/toolchain/recipe.h"
#include "device/kernel_capture.h"

/* The checker needs lane IR, whatever the machine. */
static const struct isa *kernel_isa(const struct settings *settings)
{
    const struct isa *isa = settings->machine.isa;
    return isa->compiles_kernels && !settings->checks ? isa : isa_at(0);
}

static bool open_written(struct written *written, const struct settings *settings)
{
    return !settings_track(settings) ||
           (written_open(written) && (settings->checks || written_open_certain(written)));
}

bool device_open(struct device *device, const struct settings *settings, struct diag *diag)
{
    *device = (struct device){.settings = *settings, .launching = PTHREAD_MUTEX_INITIALIZER};
    const struct isa *isa = kernel_isa(settings);
    uint64_t reservation =
        launcher_reservation(settings, isa) + (settings->checks             ? GUEST_SIZE / 8
                                               : settings_capture(settings) ? GUEST_SIZE / 4
                                                                            : 0);
    if (!limits_allow(reservation, diag) || !memory_open(&device->memory, diag))
        return false;
    device->parameters = memory_allocate(&device->memory, MAX_PARAMETER_BYTES, false);
    struct gpu_setup setup = {
        .isa = isa, .memory = &device->memory, device->parameters, &device->written};
    bool has_memory = device->parameters && open_written(&device->written, settings);
    if (has_memory ? launcher_open(&device->launcher, &device->settings, setup, diag)
                   : fail_for_memory(diag, 0))
        return true;
    device_close(device);
    return false;
}

void device_close(struct device *device)
{
    launcher_close(&device->launcher);
    written_close(&device->written);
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
    written_forget(&device->written, address, size);
    memory_free(&device->memory, address);
    device->allocated -= size;
}

/* A stored program with narrower pointers still runs. */
static bool suits(const struct module *module, const struct machine *machine, struct diag *diag)
{
    if (module->pointer_bits > machine->address_bits)
        return FAIL(diag, "this program has addresses of %u bits, and %s has %u (address_bits)",
                    module->pointer_bits, machine->name, machine->address_bits);
    EACH (kernel, module->kernels)
        if (kernel->required_lanes && kernel->required_lanes != machine->lanes)
            return FAIL(diag, "kernel %s requires sub-groups of %u, and %s has %u (lanes)",
                        kernel->title, kernel->required_lanes, machine->name, machine->lanes);
    return true;
}

static void unload_from(struct gpu *gpu, struct program *program)
{
    if (program->code)
        gpu->target->unload(gpu, program);
    module_free(&program->module);
    bytes_free(&program->recipe);
    *program = (struct program){0};
}

/* The program has its source. */
static enum build_status load_into(struct gpu *gpu, const struct toolchain *toolchain,
                                   struct program *program, const struct bytes *bitcode,
                                   struct bytes *log)
{
    enum build_status status = toolchain_lower(toolchain, gpu->setup.isa, bitcode, &program->source,
                                               &program->module, log);
    if (status != BUILD_DONE)
        return status;
    struct diag diag = {"there is no memory left to load the program"};
    if (suits(&program->module, gpu->setup.machine, &diag) &&
        gpu->target->load(gpu, program, &diag))
        return BUILD_DONE;
    unload_from(gpu, program);
    bytes_printf(log, "error: %s\n", diag.message);
    return BUILD_FAILED;
}

/* NULL if it fails, and then the program's launches are muted instead. */
static struct program *load_plain(struct device *device, const struct bytes *bitcode,
                                  struct source source)
{
    struct toolchain toolchain = device->settings.toolchain;
    toolchain.instruments = false;
    struct program *plain = malloc(sizeof *plain);
    if (!plain)
        return NULL;
    *plain = (struct program){.source = source};
    struct bytes log = {0};
    enum build_status status =
        load_into(device->launcher.plain.gpu, &toolchain, plain, bitcode, &log);
    bytes_free(&log);
    if (status == BUILD_DONE)
        return plain;
    free(plain);
    return NULL;
}

/* A second copy of a program would have variables of its own. */
enum build_status program_load(struct program *program, struct device *device,
                               const struct bytes *bitcode, struct source source, struct bytes *log)
{
    program->source = source;
    enum build_status status =
        load_into(device->launcher.main.gpu, &device->settings.toolchain, program, bitcode, log);
    if (status == BUILD_DONE && device->launcher.plain.gpu && !program->module.writable_size)
        program->plain = load_plain(device, bitcode, source);
    return status;
}

enum build_status program_compile(struct program *program, const struct device *device,
                                  struct compilation compilation, struct bytes *bitcode,
                                  struct bytes *log)
{
    const struct toolchain *toolchain = &device->settings.toolchain;
    compilation.machine = &device->settings.machine;
    return program && settings_capture(&device->settings)
               ? recipe_record(toolchain, compilation, bitcode, log, &program->recipe)
               : toolchain_compile(toolchain, &compilation, bitcode, log);
}

bool program_build(struct program *program, struct device *device, struct compilation compilation,
                   struct bytes *log)
{
    struct bytes bitcode = {0};
    bool is_built = program_compile(program, device, compilation, &bitcode, log) == BUILD_DONE &&
                    program_load(program, device, &bitcode, compilation.source, log) == BUILD_DONE;
    bytes_free(&bitcode);
    return is_built;
}

void program_unload(struct program *program, struct device *device)
{
    if (program->plain)
        unload_from(device->launcher.plain.gpu, program->plain);
    free(program->plain);
    unload_from(device->launcher.main.gpu, program);
}

const struct kernel_info *program_find_kernel(const struct program *program, const char *name)
{
    EACH (kernel, program->module.kernels)
        if (same_text(kernel->name, name))
            return kernel;
    return NULL;
}

const struct kernel_info *program_name_kernel(const struct program *program, const char *name,
                                              struct diag *diag)
{
    const struct kernel_info *found = program_find_kernel(program, name);
    if (found)
        return found;
    struct spelling spelling = {.word = name};
    EACH (kernel, program->module.kernels)
        spelling_offer(&spelling, kernel->name);
    diag_set(diag, "%s has no kernel '%s'%s", program->source.name, name, spelling.hint);
    return NULL;
}

void device_report_refusal(const struct device *device, const struct dispatch *dispatch,
                           const char *reason)
{
    struct diag text;
    struct finding refusal = refusal_of(dispatch, reason, &text);
    journal_finding(&device->settings.journal, &refusal, 0);
}

/* False if the program has no plain copy. */
static bool make_plain(const struct dispatch *dispatch, struct dispatch *plain)
{
    *plain = *dispatch;
    plain->program = dispatch->program->plain;
    plain->kernel =
        plain->program ? program_find_kernel(plain->program, dispatch->kernel->name) : NULL;
    return plain->kernel != NULL;
}

/* Without a checker, nothing sees what a launch writes. */
static void assume_written(const struct written *written, const struct dispatch *dispatch)
{
    const struct texture *const *texture = dispatch->textures.at;
    EACH (argument, dispatch->kernel->arguments) {
        const struct extent *extent = &dispatch->extents[argument - dispatch->kernel->arguments.at];
        const struct texture *image = argument->kind == ARGUMENT_IMAGE ? *texture++ : NULL;
        uint32_t address =
            argument->kind == ARGUMENT_GLOBAL ? argument_word(dispatch->arguments, argument) : 0;
        if (image && !same_text(argument->access, "read_only"))
            written_assume(written, image->address, (uint32_t)texture_bytes(image));
        else if (address && !extent->is_read_only && !strstr(argument->qualifiers, "const"))
            written_assume(written, address - extent->before, extent->size);
    }
    EACH (block, dispatch->shared)
        written_assume(written, block->start, block->extent.size);
}

bool device_launch(struct device *device, const struct dispatch *dispatch, struct diag *diag)
{
    const struct kernel_info *kernel = dispatch->kernel;
    struct job job = {kernel->title, dispatch->program->source, dispatch};
    pthread_mutex_lock(&device->launching);
    enum launch_manner manner = launcher_choose(&device->launcher, kernel->title, kernel->name);
    struct dispatch plain;
    if (manner == LAUNCH_PLAIN && make_plain(dispatch, &plain))
        job.dispatch = &plain;
    else if (manner == LAUNCH_PLAIN)
        manner = LAUNCH_MUTED;
    launcher_start_as(&device->launcher, &job, manner);
    bool completed = launcher_complete(&device->launcher);
    if (device->written.certain)
        assume_written(&device->written, dispatch);
    if (!completed)
        *diag = device->launcher.failure;
    pthread_mutex_unlock(&device->launching);
    return completed;
}
