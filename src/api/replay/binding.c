#include "api/replay/binding.h"

#include <inttypes.h>

struct marking {
    const struct placement *placement;
    const struct written *written;
};

static void mark_bytes(void *context, struct region bytes, enum byte_state state)
{
    (void)state;
    const struct marking *marking = context;
    uint32_t address = placement_find(marking->placement, bytes);
    if (address)
        written_mark(marking->written, address, bytes.size);
}

static bool check_room(const struct placement *placement, const struct machine *machine,
                       struct diag *diag)
{
    uint64_t total = 0;
    EACH (region, placement->kept)
        total += region->size;
    return total <= machine->global_memory ||
           FAIL(diag, "its buffers have %" PRIu64 " bytes, and %s has %u (global_memory)", total,
                machine->name, machine->global_memory);
}

/* Any of its words may be a pointer, so it cannot move. */
static bool check_shared(const struct binding *binding, const struct machine *machine,
                         struct diag *diag)
{
    const shared_blocks *blocks = &binding->captured.dispatch.shared;
    if (!blocks->count)
        return true;
    if (machine->address_bits != 64)
        return FAIL(diag, "it has shared memory, which needs a machine with address_bits=64");
    if (!binding->placement.keeps_pointers)
        return FAIL(diag, "its shared memory cannot have the same addresses in this process");
    EACH (block, *blocks)
        if (!placement_find(&binding->placement, (struct region){block->start, block->extent.size}))
            return FAIL_DAMAGED(diag, "its shared memory is missing");
    return true;
}

bool binding_open(struct binding *binding, const struct capture *capture, struct device *device,
                  struct diag *diag)
{
    const struct machine *machine = &device->settings.machine;
    return kernel_read(&binding->captured, capture, diag) &&
           regions_restore(&binding->placement, capture, &device->memory,
                           binding->captured.variables.address, diag) &&
           check_room(&binding->placement, machine, diag) && check_shared(binding, machine, diag) &&
           (!device->settings.checks ||
            capture_visit_states(capture, mark_bytes,
                                 &(struct marking){&binding->placement, &device->written}, diag));
}

static bool bind_buffer(struct binding *binding, const struct memory *memory,
                        const struct argument *argument, const struct captured_argument *given)
{
    struct extent extent = given->extent;
    uint32_t start =
        placement_find(&binding->placement, (struct region){given->start, extent.size});
    if (given->start)
        argument_point_at(binding->arguments, argument, memory, start + extent.before);
    if (argument->kind == ARGUMENT_CONSTANT && !extent.before)
        binding->dispatch.largest_constant = MAX(binding->dispatch.largest_constant, extent.size);
    return !given->start || start;
}

/* There is room in the list for it. */
static bool bind_image(struct binding *binding, const struct memory *memory,
                       const struct argument *argument, struct texture *texture)
{
    struct region texels = {texture->address, (uint32_t)texture_bytes(texture)};
    texture->address = placement_find(&binding->placement, texels);
    texture->texels = memory->base + texture->address;
    binding->textures.at[binding->textures.count++] = texture;
    memcpy(binding->arguments + argument->offset, &binding->textures.count, sizeof(uint32_t));
    return texture->address;
}

static bool is_buffer(enum argument_kind kind)
{
    return kind == ARGUMENT_GLOBAL || kind == ARGUMENT_CONSTANT;
}

static bool agrees(const struct argument *argument, const struct captured_argument *given)
{
    if (is_buffer(argument->kind))
        return is_buffer(given->kind);
    return argument->kind == given->kind &&
           (argument->kind != ARGUMENT_VALUE || argument->size == given->value.left) &&
           (argument->kind != ARGUMENT_IMAGE || same_text(argument->type, given->type));
}

static bool bind_argument(struct binding *binding, const struct memory *memory,
                          const struct argument *argument, struct captured_argument *given,
                          struct diag *diag)
{
    if (!agrees(argument, given))
        return FAIL(
            diag, "the kernel has the argument '%s %s' of %u bytes, and the capture '%s %s' of %zu",
            argument->type, argument->name, argument->size, given->type, given->name,
            given->value.left);
    memcpy(binding->arguments + argument->offset, given->value.at,
           MIN(given->value.left, argument->size));
    binding->extents.at[binding->extents.count++] = given->extent;
    bool is_bound = is_buffer(argument->kind)
                        ? bind_buffer(binding, memory, argument, given)
                        : argument->kind != ARGUMENT_IMAGE ||
                              bind_image(binding, memory, argument, &given->texture);
    return is_bound || FAIL_DAMAGED(diag, "the memory of an argument is missing");
}

static bool bind_arguments(struct binding *binding, const struct memory *memory, struct diag *diag)
{
    struct dispatch *dispatch = &binding->dispatch;
    const struct kernel_info *kernel = dispatch->kernel;
    uint32_t count = binding->captured.arguments.count;
    if (kernel->arguments.count != count)
        return FAIL(diag, "kernel %s has %u arguments, and the capture %u", kernel->title,
                    kernel->arguments.count, count);
    if (!ARRAY_RESERVE(binding->extents, count + 1) || !ARRAY_RESERVE(binding->textures, count + 1))
        return FAIL_NO_MEMORY(diag);
    for (uint32_t i = 0; i < count; i++)
        if (!bind_argument(binding, memory, &kernel->arguments.at[i],
                           &binding->captured.arguments.at[i], diag))
            return false;
    dispatch->arguments = binding->arguments;
    dispatch->extents = binding->extents.at;
    dispatch->textures = (struct bound_textures){binding->textures.at, binding->textures.count};
    return true;
}

static bool restore_variables(const struct captured_variables *variables,
                              const struct program *program, struct device *device,
                              struct diag *diag)
{
    if (!variables->content.left)
        return true;
    if (program->data != variables->address ||
        program->module.writable_size != variables->content.left ||
        !same_digest(variables_layout(&program->module), variables->layout))
        return FAIL(diag, "earlier launches have changed its program's variables, and this build "
                          "lays those out differently; keep the source and the machine, and take "
                          "the capture with the command that is to replay it");
    memcpy(device_pointer(device, program->data), variables->content.at, variables->content.left);
    return true;
}

bool binding_complete(struct binding *binding, struct device *device, const struct program *program,
                      struct diag *diag)
{
    const struct machine *machine = &device->settings.machine;
    struct dispatch *dispatch = &binding->dispatch;
    *dispatch = binding->captured.dispatch;
    dispatch->program = program;
    if (!(dispatch->kernel = program_name_kernel(program, binding->captured.name, diag)) ||
        !bind_arguments(binding, &device->memory, diag) ||
        !restore_variables(&binding->captured.variables, program, device, diag))
        return false;
    if (dispatch->has_chosen_group && dispatch->kernel->required_size[0])
        memcpy(dispatch->group_size, dispatch->kernel->required_size, sizeof dispatch->group_size);
    else if (dispatch->has_chosen_group)
        dispatch_choose_group(dispatch, machine);
    return dispatch_check(dispatch, machine, diag) == DISPATCH_FINE ||
           FAIL_AT(diag, "kernel %s", dispatch->kernel->title);
}

void binding_free(struct binding *binding)
{
    captured_kernel_free(&binding->captured);
    placement_free(&binding->placement);
    ARRAY_FREE(binding->extents);
    ARRAY_FREE(binding->textures);
}
