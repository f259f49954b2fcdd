/* Creating and querying kernels, and setting their arguments. */
#include "doors/opencl/kernel.h"

#include "doors/opencl/image.h"
#include "doors/opencl/sampler.h"

/* While it is counted, the program cannot be built again. */
static bool count_kernels(cl_program program, int step)
{
    pthread_mutex_lock(&program->lock);
    bool is_executable = program->build.status == CL_BUILD_SUCCESS && program->build.is_loaded;
    if (is_executable)
        program->kernel_count += (unsigned)step;
    pthread_mutex_unlock(&program->lock);
    return is_executable;
}

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    free(kernel->arguments);
    free(kernel->bindings);
    count_kernels(kernel->program, -1);
    drop(kernel->program);
}

static cl_kernel new_kernel(cl_program program, const struct kernel_info *info)
{
    cl_kernel kernel = object_create(TYPE_KERNEL, sizeof *kernel, destroy_kernel);
    if (!kernel)
        return NULL;
    count_kernels(program, 1);
    kernel->program = hold(program);
    kernel->info = info;
    kernel->arguments = calloc(info->program.parameter_size + 1, 1);
    kernel->bindings = calloc(info->arguments.count + 1, sizeof *kernel->bindings);
    pthread_mutex_init(&kernel->lock, NULL);
    if (kernel->arguments && kernel->bindings)
        return kernel;
    drop(kernel);
    return NULL;
}

/* Keeps the build from changing, until the caller counts one kernel less. */
static cl_int pin_executable(cl_program program)
{
    if (!is_a(program, TYPE_PROGRAM))
        return CL_INVALID_PROGRAM;
    return count_kernels(program, 1) ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error_out)
{
    cl_int error = pin_executable(program);
    if (error)
        return conclude(NULL, error, error_out);
    const struct kernel_info *info =
        name ? program_find_kernel(&program->build.loaded, name) : NULL;
    cl_kernel kernel = info ? new_kernel(program, info) : NULL;
    count_kernels(program, -1);
    if (!kernel)
        error = !name ? CL_INVALID_VALUE : !info ? CL_INVALID_KERNEL_NAME : CL_OUT_OF_HOST_MEMORY;
    return conclude(kernel, error, error_out);
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *kernels)
{
    const struct module *module = &program->build.loaded.module;
    if (room < module->kernels.count)
        return CL_INVALID_VALUE;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        kernels[i] = new_kernel(program, &module->kernels.at[i]);
        if (!kernels[i]) {
            while (i > 0)
                drop(kernels[--i]);
            return CL_OUT_OF_HOST_MEMORY;
        }
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count)
{
    TRY(pin_executable(program));
    cl_int error = kernels ? create_all(program, room, kernels) : CL_SUCCESS;
    if (count && !error)
        *count = program->build.loaded.module.kernels.count;
    count_kernels(program, -1);
    return error;
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return object_retain(kernel, TYPE_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return object_release(kernel, TYPE_KERNEL, CL_INVALID_KERNEL);
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_mem buffer = NULL;
    if (size != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    if (value)
        memcpy((void *)&buffer, value, sizeof(cl_mem));
    if (buffer && (!is_buffer(buffer) || buffer->context != kernel->program->context))
        return CL_INVALID_MEM_OBJECT;
    kernel->bindings[index].buffer = buffer;
    return CL_SUCCESS;
}

static cl_int set_image(cl_kernel kernel, cl_uint index, cl_mem image)
{
    const struct argument *argument = &kernel->info->arguments.at[index];
    if (!is_image(image) || image->context != kernel->program->context)
        return CL_INVALID_MEM_OBJECT;
    const struct image_shape *shape = shape_of_type(argument->type);
    cl_mem_flags forbidden =
        same_text(argument->access, "read_only") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
    if ((shape && shape != image->shape) || image->flags & forbidden)
        return CL_INVALID_ARG_VALUE;
    kernel->bindings[index].buffer = image;
    return CL_SUCCESS;
}

static cl_int set_sampler(cl_kernel kernel, uint8_t *slot, cl_sampler sampler)
{
    if (!is_a(sampler, TYPE_SAMPLER) || sampler->context != kernel->program->context)
        return CL_INVALID_SAMPLER;
    memcpy(slot, &(uint32_t){sampler_bits(sampler)}, sizeof(uint32_t));
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct argument *argument = &kernel->info->arguments.at[index];
    uint8_t *slot = kernel->arguments + argument->offset;
    switch (argument->kind) {
    case ARGUMENT_GLOBAL:
    case ARGUMENT_CONSTANT: return set_buffer(kernel, index, size, value);
    case ARGUMENT_LOCAL:
        if (value || !size)
            return value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
        memcpy(slot, &(uint32_t){(uint32_t)MIN(size, UINT32_MAX)}, sizeof(uint32_t));
        return CL_SUCCESS;
    case ARGUMENT_VALUE:
        if (!value || size != argument->size)
            return !value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
        memcpy(slot, value, size);
        return CL_SUCCESS;
    case ARGUMENT_IMAGE:
    case ARGUMENT_SAMPLER:
    case ARGUMENT_KIND_COUNT: break;
    }
    void *handle;
    if (!value || size != sizeof handle)
        return !value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
    memcpy((void *)&handle, value, sizeof handle);
    return argument->kind == ARGUMENT_IMAGE ? set_image(kernel, index, handle)
                                            : set_sampler(kernel, slot, handle);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!is_a(kernel, TYPE_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->info->arguments.count)
        return CL_INVALID_ARG_INDEX;
    pthread_mutex_lock(&kernel->lock);
    cl_int error = set_argument(kernel, index, size, value);
    kernel->bindings[index].is_set |= !error;
    pthread_mutex_unlock(&kernel->lock);
    return error;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                       size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(kernel, TYPE_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return answer_text(query, kernel->info->name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(query, cl_uint, kernel->info->arguments.count);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(query, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT: return ANSWER(query, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM: return ANSWER(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return answer_text(query, kernel->info->attributes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_ulong local_memory_of(cl_kernel kernel)
{
    pthread_mutex_lock(&kernel->lock);
    cl_ulong used = local_memory_used(kernel->info, kernel->arguments);
    pthread_mutex_unlock(&kernel->lock);
    return used;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(kernel, TYPE_KERNEL))
        return CL_INVALID_KERNEL;
    if (device)
        TRY(check_devices(1, &device));
    const uint32_t *required = kernel->info->required_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(query, size_t, largest_group(gpu_machine()));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t, gpu_machine()->lanes);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(query, cl_ulong, local_memory_of(kernel));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(query, cl_ulong, kernel->info->program.private_size);
    default: return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct argument *argument)
{
    static const cl_kernel_arg_address_qualifier QUALIFIERS[ARGUMENT_KIND_COUNT] = {
        [ARGUMENT_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [ARGUMENT_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARGUMENT_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [ARGUMENT_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [ARGUMENT_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARGUMENT_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    return QUALIFIERS[argument->kind];
}

static cl_kernel_arg_access_qualifier access_qualifier(const struct argument *argument)
{
    return same_text(argument->access, "read_only")    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
           : same_text(argument->access, "write_only") ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                       : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier type_qualifier(const struct argument *argument)
{
    return (strstr(argument->qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (strstr(argument->qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (strstr(argument->qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(kernel, TYPE_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->info->arguments.count)
        return CL_INVALID_ARG_INDEX;
    if (kernel->program->build.hides_argument_info)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const struct argument *argument = &kernel->info->arguments.at[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(query, cl_uint, address_qualifier(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return ANSWER(query, cl_uint, access_qualifier(argument));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return ANSWER(query, cl_bitfield, type_qualifier(argument));
    case CL_KERNEL_ARG_TYPE_NAME: return answer_text(query, argument->type);
    case CL_KERNEL_ARG_NAME: return answer_text(query, argument->name);
    default: return CL_INVALID_VALUE;
    }
}
