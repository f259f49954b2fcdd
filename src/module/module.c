#include "module/module.h"

static void write_kernel(const struct kernel_info *kernel, struct bytes *out)
{
    bytes_put_text(out, kernel->name);
    bytes_put_text(out, kernel->attributes);
    bytes_put_text(out, kernel->title);
    bytes_put_u32(out, kernel->required_lanes);
    bytes_put_u32(out, kernel->allows_partial_groups);
    for (unsigned axis = 0; axis < 3; axis++)
        bytes_put_u32(out, kernel->required_size[axis]);
    bytes_put_u32(out, kernel->local_size);
    bytes_put_u32(out, kernel->registers);
    bytes_put_u32(out, kernel->packed_registers);
    bytes_put_u32(out, kernel->has_barrier);
    bytes_put_u32(out, kernel->polls);
    lir_write(&kernel->program, out);
    checks_write(&kernel->checks, out);
    bytes_put_u32(out, kernel->arguments.count);
    EACH (argument, kernel->arguments) {
        bytes_put_u32(out, argument->kind);
        bytes_put_u32(out, argument->offset);
        bytes_put_u32(out, argument->size);
        bytes_put_text(out, argument->name);
        bytes_put_text(out, argument->type);
        bytes_put_text(out, argument->qualifiers);
        bytes_put_text(out, argument->access);
        bytes_put_text(out, argument->base_type);
    }
}

void module_write(const struct module *module, struct bytes *out)
{
    bytes_put_u32(out, module->pointer_bits);
    bytes_put_u32(out, module->writable_size);
    bytes_put_u32(out, module->variable_size);
    bytes_put_u32(out, module->variable_places);
    BYTES_PUT_ARRAY(out, module->data);
    BYTES_PUT_ARRAY(out, module->relocations);
    BYTES_PUT_ARRAY(out, module->executable);
    bytes_put_u32(out, module->kernels.count);
    EACH (kernel, module->kernels)
        write_kernel(kernel, out);
}

static bool read_argument(struct kernel_info *kernel, struct reader *in)
{
    struct argument argument;
    uint32_t kind = reader_u32(in);
    argument.kind = kind;
    argument.offset = reader_u32(in);
    argument.size = reader_u32(in);
    argument.name = reader_text(in);
    argument.type = reader_text(in);
    argument.qualifiers = reader_text(in);
    argument.access = reader_text(in);
    argument.base_type = reader_text(in);
    return !in->failed && kind < ARGUMENT_KIND_COUNT &&
           (kind == ARGUMENT_VALUE || argument.size == sizeof(uint32_t) ||
            argument.size == sizeof(uint64_t)) &&
           (uint64_t)argument.offset + argument.size <= kernel->program.parameter_size &&
           ARRAY_PUSH(kernel->arguments, argument);
}

static bool read_kernel(struct kernel_info *kernel, struct reader *in)
{
    kernel->name = reader_text(in);
    kernel->attributes = reader_text(in);
    kernel->title = reader_text(in);
    kernel->required_lanes = reader_u32(in);
    kernel->allows_partial_groups = reader_u32(in);
    for (unsigned axis = 0; axis < 3; axis++)
        kernel->required_size[axis] = reader_u32(in);
    kernel->local_size = reader_u32(in);
    kernel->registers = reader_u32(in);
    kernel->packed_registers = reader_u32(in);
    kernel->has_barrier = reader_u32(in);
    kernel->polls = reader_u32(in);
    if (!lir_read(&kernel->program, in) || kernel->program.parameter_size > MAX_PARAMETER_BYTES)
        return false;
    checks_read(&kernel->checks, in);
    for (uint32_t left = reader_u32(in); left > 0; left--)
        if (!read_argument(kernel, in))
            return false;
    return !in->failed;
}

static bool read_all(struct module *module, struct reader *in)
{
    module->pointer_bits = reader_u32(in);
    module->writable_size = reader_u32(in);
    module->variable_size = reader_u32(in);
    module->variable_places = reader_u32(in);
    READER_ARRAY(in, module->data);
    READER_ARRAY(in, module->relocations);
    READER_ARRAY(in, module->executable);
    if ((module->pointer_bits != 32 && module->pointer_bits != 64) ||
        module->writable_size % MODULE_PAGE || module->writable_size > module->data.count)
        return false;
    EACH (offset, module->relocations)
        if ((uint64_t)*offset + module->pointer_bits / 8 > module->data.count)
            return false;
    for (uint32_t left = reader_u32(in); left > 0; left--)
        if (!ARRAY_PUSH(module->kernels, (struct kernel_info){0}) ||
            !read_kernel(&module->kernels.at[module->kernels.count - 1], in))
            return false;
    return !in->failed && in->left == 0;
}

bool module_read(struct module *module, struct bytes *encoded, struct diag *diag)
{
    *module = (struct module){.encoded = *encoded};
    *encoded = (struct bytes){0};
    struct reader in = reader_of(module->encoded.data, module->encoded.size);
    if (!read_all(module, &in))
        return FAIL(diag, "the compiled program is damaged");
    EACH (kernel, module->kernels)
        if (!lir_verify(&kernel->program, diag) ||
            !checks_verify(&kernel->checks, &kernel->program, kernel->arguments.count, diag))
            return FAIL_AT(diag, "invalid lane IR in kernel %s", kernel->name);
    return true;
}

void module_free(struct module *module)
{
    EACH (kernel, module->kernels) {
        lir_free(&kernel->program);
        checks_free(&kernel->checks);
        ARRAY_FREE(kernel->arguments);
    }
    ARRAY_FREE(module->kernels);
    ARRAY_FREE(module->data);
    ARRAY_FREE(module->relocations);
    ARRAY_FREE(module->executable);
    bytes_free(&module->encoded);
}
