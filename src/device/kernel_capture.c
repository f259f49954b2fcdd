#include "device/kernel_capture.h"

#include "compiler/toolchain/kept_files.h"
#include "tools/check/written.h"

enum { IS_READ_ONLY = 1, IS_WRITE_ONLY = 2, IS_FREED = 4 };

static void put_extent(struct bytes *out, uint32_t start, struct extent extent)
{
    bytes_put_u32(out, start);
    bytes_put_u32(out, extent.size);
    bytes_put_u32(out, extent.before);
    bytes_put_u32(out, (extent.is_read_only ? IS_READ_ONLY : 0U) |
                           (extent.is_write_only ? IS_WRITE_ONLY : 0U) |
                           (extent.is_freed ? IS_FREED : 0U));
}

static struct shared_block read_extent(struct reader *in)
{
    struct shared_block block = {reader_u32(in)};
    block.extent.size = reader_u32(in);
    block.extent.before = reader_u32(in);
    uint32_t flags = reader_u32(in);
    block.extent.is_read_only = flags & IS_READ_ONLY;
    block.extent.is_write_only = flags & IS_WRITE_ONLY;
    block.extent.is_freed = flags & IS_FREED;
    in->failed |= block.extent.before > block.extent.size || !block.start != !block.extent.size;
    return block;
}

static void put_texture(struct bytes *out, const struct texture *texture)
{
    bytes_put_u32(out, texture->address);
    bytes_put_u32(out, texture->format.order->code);
    bytes_put_u32(out, texture->format.type->code);
    bytes_put_u32(out, texture->dimensions);
    bytes_put_u32(out, texture->is_array);
    bytes_append(out, texture->size, sizeof texture->size);
    bytes_append(out, texture->pitch, sizeof texture->pitch);
}

uint64_t texture_bytes(const struct texture *texture)
{
    uint64_t size = texture->pitch[0];
    for (unsigned axis = 0; axis < 3; axis++)
        size += MIN((uint64_t)(texture->size[axis] - 1) * texture->pitch[axis], GUEST_SIZE);
    return size;
}

static bool find_format(uint32_t order, uint32_t type, struct texel_format *format)
{
    for (unsigned i = 0; format_at(i, format); i++)
        if (format->order->code == order && format->type->code == type)
            return true;
    return false;
}

/* The texture unit trusts all of it. */
static bool read_texture(struct reader *in, struct texture *texture)
{
    texture->address = reader_u32(in);
    uint32_t order = reader_u32(in), type = reader_u32(in);
    texture->dimensions = reader_u32(in);
    texture->is_array = reader_u32(in);
    reader_fill(in, texture->size, sizeof texture->size);
    reader_fill(in, texture->pitch, sizeof texture->pitch);
    if (!find_format(order, type, &texture->format) || !texture->dimensions ||
        texture->dimensions > 3U - texture->is_array ||
        texture->pitch[0] != texel_size(texture->format))
        return false;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < texture->dimensions || (axis == 2 && texture->is_array);
        if (!texture->size[axis] || (!is_used && texture->size[axis] != 1) ||
            (axis &&
             texture->pitch[axis] < (uint64_t)texture->pitch[axis - 1] * texture->size[axis - 1]))
            return false;
    }
    return (uint64_t)texture->pitch[2] * texture->size[2] <= INT32_MAX;
}

struct digest variables_layout(const struct module *module)
{
    struct digest layout = digest_of(module->data.at, module->writable_size);
    layout.low += module->variable_size;
    layout.high += (uint64_t)module->variable_places << 32 | module->pointer_bits;
    return layout;
}

static void put_variables(struct bytes *out, const struct program *program,
                          const struct memory *memory)
{
    const struct module *module = &program->module;
    const uint8_t *content = memory->base + program->data;
    struct digest layout = variables_layout(module);
    bool have_changed =
        module->writable_size && memcmp(content, module->data.at, module->writable_size) != 0;
    bytes_put_u32(out, program->data);
    bytes_append(out, &layout, sizeof layout);
    bytes_put_blob(out, content, have_changed ? module->writable_size : 0);
}

/* Adds the region at an address, unless it is listed. */
static bool keep_region(region_list *kept, struct memory *memory, uint32_t address)
{
    struct region region = memory_region_at(memory, address);
    uint32_t before = regions_up_to(kept->at, kept->count, region.start);
    return !region.size || (before && kept->at[before - 1].start == region.start) ||
           ARRAY_INSERT(*kept, before, region);
}

static void put_arguments(struct bytes *out, const struct gpu *gpu, region_list *kept)
{
    const struct dispatch *dispatch = gpu->job.dispatch;
    const struct texture *const *texture = dispatch->textures.at;
    bytes_put_u32(out, dispatch->kernel->arguments.count);
    EACH (argument, dispatch->kernel->arguments) {
        uint32_t start = 0;
        bytes_put_u32(out, argument->kind);
        bytes_put_text(out, argument->name);
        bytes_put_text(out, argument->type);
        bytes_put_blob(out, dispatch->arguments + argument->offset, argument->size);
        if (argument->kind == ARGUMENT_IMAGE) {
            start = (*texture)->address;
            put_texture(out, *texture++);
        } else if (argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT) {
            struct extent extent = dispatch->extents[argument - dispatch->kernel->arguments.at];
            uint32_t address = argument_word(dispatch->arguments, argument);
            start = address && extent.size ? address - extent.before : 0;
            put_extent(out, start, start ? extent : (struct extent){0});
        }
        out->failed |= !keep_region(kept, gpu->setup.memory, start);
    }
}

static bool read_argument(struct reader *in, struct captured_argument *argument)
{
    uint32_t kind = reader_u32(in);
    argument->name = reader_text(in);
    argument->type = reader_text(in);
    argument->value.at = reader_blob(in, &argument->value.left);
    if (kind >= ARGUMENT_KIND_COUNT)
        return false;
    argument->kind = kind;
    if (kind == ARGUMENT_GLOBAL || kind == ARGUMENT_CONSTANT) {
        struct shared_block block = read_extent(in);
        argument->start = block.start;
        argument->extent = block.extent;
    }
    return (kind != ARGUMENT_IMAGE || read_texture(in, &argument->texture)) && !in->failed;
}

static void put_sizes(struct bytes *out, const struct dispatch *dispatch)
{
    bytes_put_u32(out, dispatch->dimensions);
    bytes_append(out, dispatch->global_size, sizeof dispatch->global_size);
    bytes_append(out, dispatch->group_size, sizeof dispatch->group_size);
    bytes_append(out, dispatch->offset, sizeof dispatch->offset);
    bytes_put_u32(out, dispatch->has_chosen_group);
}

static bool read_sizes(struct reader *in, struct dispatch *dispatch)
{
    dispatch->dimensions = reader_u32(in);
    reader_fill(in, dispatch->global_size, sizeof dispatch->global_size);
    reader_fill(in, dispatch->group_size, sizeof dispatch->group_size);
    reader_fill(in, dispatch->offset, sizeof dispatch->offset);
    dispatch->has_chosen_group = reader_u32(in);
    for (unsigned axis = 0; axis < 3; axis++)
        if (!dispatch->global_size[axis] || !dispatch->group_size[axis] ||
            dispatch->offset[axis] > UINT32_MAX - dispatch->global_size[axis])
            return false;
    return dispatch->dimensions >= 1 && dispatch->dimensions <= 3;
}

static void save_states(struct capture_writer *writer, const struct written *written,
                        uint32_t address)
{
    const struct written *certain = written->certain ? written->certain : written;
    uint8_t states[GUEST_PAGE], any = BYTE_UNSET;
    if (written_has_all(certain, address, GUEST_PAGE))
        memset(states, any = BYTE_SET, sizeof states);
    else
        for (uint32_t i = 0; i < GUEST_PAGE; i++)
            any |= states[i] = written_at(certain, address + i) & 1   ? BYTE_SET
                               : written_at(written, address + i) & 1 ? BYTE_ASSUMED
                                                                      : BYTE_UNSET;
    if (any)
        capture_add_page(writer, SECTION_STATES, address, states);
}

/* Such as the files that a module of SPIR-V names. */
static void save_quoted_files(struct capture_writer *writer, const struct dispatch *dispatch)
{
    const struct lir_program *program = &dispatch->kernel->program;
    struct strlist names = {0};
    EACH (guest, program->guests)
        strlist_add_once(&names, location_of_guest(program, guest).file);
    EACH_WORD (name, names) {
        struct bytes text = {0};
        if (sources_read_outside(&dispatch->program->source, name, &text))
            capture_add_file(writer, name, bytes_text(&text));
        bytes_free(&text);
    }
    bytes_free(&names.text);
}

bool kernel_save(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct dispatch *dispatch = gpu->job.dispatch;
    const struct bytes *recipe = &dispatch->program->recipe;
    struct capture_writer *writer = saved->writer;
    struct bytes *out = &writer->sections[SECTION_JOB];
    bytes_append(&writer->sections[SECTION_PROGRAM], recipe->data, recipe->size);
    save_quoted_files(writer, dispatch);
    bytes_put_text(out, dispatch->kernel->name);
    put_sizes(out, dispatch);
    put_variables(out, dispatch->program, gpu->setup.memory);
    put_arguments(out, gpu, &saved->outputs);
    bytes_put_u32(out, dispatch->shared.count);
    EACH (block, dispatch->shared) {
        put_extent(out, block->start, block->extent);
        out->failed |= !keep_region(&saved->outputs, gpu->setup.memory, block->start);
    }
    regions_save(writer, gpu->setup.memory, &saved->outputs);
    EACH (region, saved->outputs)
        for (uint64_t address = region->start; address < region_end(*region); address += GUEST_PAGE)
            save_states(writer, gpu->setup.written, (uint32_t)address);
    return !recipe->failed || FAIL_NO_MEMORY(diag);
}

static bool read_arguments(struct reader *in, struct captured_kernel *kernel)
{
    uint32_t count = reader_u32(in);
    if (count > MAX_ARGUMENT_BYTES)
        return false;
    while (kernel->arguments.count < count) {
        struct captured_argument argument = {0};
        if (!read_argument(in, &argument) || !ARRAY_PUSH(kernel->arguments, argument))
            return false;
    }
    return true;
}

static bool read_shared(struct reader *in, shared_blocks *blocks)
{
    uint64_t end = 0;
    for (uint32_t left = reader_u32(in); left > 0; left--) {
        struct shared_block block = read_extent(in);
        if (in->failed || block.start <= end || !ARRAY_PUSH(*blocks, block))
            return false;
        end = (uint64_t)block.start + block.extent.size;
    }
    return !in->failed;
}

bool kernel_read(struct captured_kernel *kernel, const struct capture *capture, struct diag *diag)
{
    struct reader in = capture_reader(capture, SECTION_JOB);
    struct captured_variables *variables = &kernel->variables;
    *kernel = (struct captured_kernel){reader_text(&in)};
    if (!read_sizes(&in, &kernel->dispatch))
        return FAIL_DAMAGED(diag, "its kernel has impossible sizes");
    variables->address = reader_u32(&in);
    reader_fill(&in, &variables->layout, sizeof variables->layout);
    variables->content.at = reader_blob(&in, &variables->content.left);
    return (variables->address % GUEST_PAGE == 0 &&
            (!variables->address || variables->address >= LIR_GLOBAL_BASE) &&
            read_arguments(&in, kernel) && read_shared(&in, &kernel->dispatch.shared)) ||
           FAIL_DAMAGED(diag, "its kernel has impossible arguments");
}

void captured_kernel_free(struct captured_kernel *kernel)
{
    ARRAY_FREE(kernel->arguments);
    ARRAY_FREE(kernel->dispatch.shared);
}
