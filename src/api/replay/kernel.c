/* Replays the launch of an OpenCL kernel, which is built anew for the machine and the tool. */
#include "api/replay/binding.h"
#include "api/replay/parts.h"
#include "api/replay/program.h"
#include "device/save_sources.h"
#include "report/terminal.h"

struct kernel_replay {
    const struct replay_request *request;
    struct recipe recipe;
    struct device device;
    struct binding binding;
    struct program program;
    struct output *outputs;
    struct diag diag;
};

/* The compiler's messages go to stderr. */
static bool build(struct kernel_replay *replay)
{
    const struct settings *settings = &replay->device.settings;
    const struct recipe *recipe = &replay->recipe;
    struct compilation compilation = recipe_compilation(recipe);
    struct bytes log = {0};
    save_sources(settings, recipe->content.sources);
    replay_save_files(settings, recipe->overlay.headers);
    replay->program.data = replay->binding.captured.variables.address;
    bool is_built = recipe->content.bitcode.size
                        ? program_load(&replay->program, &replay->device, &recipe->content.bitcode,
                                       compilation.source, &log) == BUILD_DONE
                        : program_build(&replay->program, &replay->device, compilation, &log);
    terminal_print(stderr, &log);
    return is_built ||
           FAIL(&replay->diag, "its program cannot be built for %s", settings->machine.name);
}

static int list(struct kernel_replay *replay)
{
    const struct gpu_setup *setup = &replay->device.launcher.gpu->setup;
    const struct kernel_info *kernel =
        program_name_kernel(&replay->program, replay->binding.captured.name, &replay->diag);
    const struct executable *executable = replay->program.code;
    struct bytes text = {0};
    if (!kernel)
        return replay_refuse(replay->request, &replay->diag);
    if (setup->isa->compiles_kernels)
        executable->loader->list(executable, setup->isa, setup->plugins);
    else
        lir_print(&kernel->program, &text);
    terminal_print(stdout, &text);
    return EXIT_FINE;
}

/* By the checker's tables, without which it does not matter. */
static bool may_read(const struct kernel_info *kernel, uint32_t argument)
{
    unsigned touches =
        kernel->checks.variables.count ? kernel->checks.variables.at[TAG_UNKNOWN].touches : 0;
    EACH (variable, kernel->checks.variables)
        if (variable->kind == VARIABLE_ARGUMENT && variable->place == argument)
            touches |= variable->touches;
    return touches & ~(1U << TOUCH_WRITE);
}

static void describe_output(const struct binding *binding, struct region region,
                            struct output *output)
{
    const struct kernel_info *kernel = binding->dispatch.kernel;
    output->is_read =
        shared_block_at(&binding->dispatch.shared, region.start) && may_read(kernel, UINT32_MAX);
    for (uint32_t i = kernel->arguments.count; i-- > 0;) {
        const struct argument *argument = &kernel->arguments.at[i];
        const struct captured_argument *given = &binding->captured.arguments.at[i];
        bool is_image = argument->kind == ARGUMENT_IMAGE;
        if ((is_image ? given->texture.address - output->address : given->start - region.start) >=
            region.size)
            continue;
        output->argument = argument->name;
        output->type = is_image ? NULL : element_type_within(argument->base_type);
        output->is_read |=
            is_image ? !same_text(argument->access, "write_only") : may_read(kernel, i);
    }
}

static bool find_outputs(struct kernel_replay *replay)
{
    const region_list *regions = &replay->request->capture->outputs;
    if (!(replay->outputs = outputs_create(replay->request->capture)))
        return FAIL_NO_MEMORY(&replay->diag);
    for (uint32_t i = 0; i < regions->count; i++) {
        struct output *output = &replay->outputs[i];
        if (!(output->address = placement_find(&replay->binding.placement, regions->at[i])))
            return FAIL_DAMAGED(&replay->diag, "the memory of an output is missing");
        describe_output(&replay->binding, regions->at[i], output);
    }
    return true;
}

static int run_on_device(struct kernel_replay *replay)
{
    const struct replay_request *request = replay->request;
    struct device *device = &replay->device;
    struct diag *diag = &replay->diag;
    if (!binding_open(&replay->binding, request->capture, device, diag) || !build(replay))
        return replay_refuse(request, diag);
    if (request->only_lists)
        return list(replay);
    if (!binding_complete(&replay->binding, device, &replay->program, diag) ||
        !find_outputs(replay) ||
        !outputs_begin(replay->outputs, request, &device->settings, device->launcher.gpu, diag))
        return replay_refuse(request, diag);
    return device_launch(device, &replay->binding.dispatch, diag)
               ? outputs_judge(replay->outputs, request, device->launcher.gpu)
               : EXIT_FOUND;
}

int replay_kernel(const struct replay_request *request, const struct settings *settings)
{
    struct kernel_replay replay = {request};
    int status;
    if (replay_read_program(&replay.recipe, request, &replay.diag) &&
        device_open(&replay.device, settings, &replay.diag)) {
        status = run_on_device(&replay);
        program_unload(&replay.program, &replay.device);
        device_close(&replay.device);
    } else {
        status = replay_refuse(request, &replay.diag);
    }
    binding_free(&replay.binding);
    recipe_free(&replay.recipe);
    free(replay.outputs);
    return status;
}
