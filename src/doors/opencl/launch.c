/* Enqueueing kernels. */
#include "doors/opencl/buffer.h"
#include "doors/opencl/kernel.h"

/* It has its own copy of the arguments, which the host may change at once. */
struct kernel_launch {
    struct action action;
    cl_kernel kernel;
    ARRAY(cl_mem) buffers;
    struct extent *extents; /* only under `check` */
    struct dispatch dispatch;
    uint8_t arguments[];
};

static cl_int run_launch(struct action *action)
{
    struct kernel_launch *launch = (struct kernel_launch *)action;
    EACH (buffer, launch->buffers)
        buffer_before_launch(*buffer);
    struct diag diag;
    bool succeeded = device_launch(gpu(), &launch->dispatch, &diag);
    EACH (buffer, launch->buffers)
        buffer_after_launch(*buffer);
    if (!succeeded)
        context_notify(launch->kernel->program->context, diag.message);
    return succeeded ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static void release_launch(struct action *action)
{
    struct kernel_launch *launch = (struct kernel_launch *)action;
    EACH (buffer, launch->buffers)
        drop(*buffer);
    ARRAY_FREE(launch->buffers);
    free(launch->extents);
    drop(launch->kernel);
}

static cl_int take_buffer(struct kernel_launch *launch, const struct argument *argument,
                          cl_mem handle)
{
    if (!ARRAY_RESERVE(launch->buffers, launch->buffers.count + 1))
        return CL_OUT_OF_HOST_MEMORY;
    cl_mem buffer = hold_if_a(handle, TYPE_BUFFER);
    if (!buffer)
        return CL_INVALID_MEM_OBJECT;
    launch->buffers.at[launch->buffers.count++] = buffer;
    memcpy(launch->arguments + argument->offset, &buffer->address, sizeof buffer->address);
    if (launch->extents)
        launch->extents[argument - launch->kernel->info->arguments.at] =
            (struct extent){(uint32_t)buffer->size, buffer->flags & CL_MEM_READ_ONLY,
                            buffer->flags & CL_MEM_WRITE_ONLY};
    if (argument->kind == ARGUMENT_CONSTANT)
        launch->dispatch.largest_constant =
            MAX(launch->dispatch.largest_constant, (uint32_t)buffer->size);
    return CL_SUCCESS;
}

/* Takes the arguments as they are now. */
static cl_int take_arguments(struct kernel_launch *launch)
{
    cl_kernel kernel = launch->kernel;
    cl_int error = CL_SUCCESS;
    if (gpu()->settings.checks) {
        launch->extents = calloc(kernel->info->arguments.count + 1, sizeof *launch->extents);
        launch->dispatch.extents = launch->extents;
        if (!launch->extents)
            return CL_OUT_OF_HOST_MEMORY;
    }
    pthread_mutex_lock(&kernel->lock);
    memcpy(launch->arguments, kernel->arguments, kernel->info->program.parameter_size);
    for (uint32_t i = 0; !error && i < kernel->info->arguments.count; i++)
        if (!kernel->bindings[i].is_set)
            error = CL_INVALID_KERNEL_ARGS;
        else if (kernel->bindings[i].buffer)
            error = take_buffer(launch, &kernel->info->arguments.at[i], kernel->bindings[i].buffer);
    pthread_mutex_unlock(&kernel->lock);
    return error;
}

struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

static cl_int take_range(struct dispatch *dispatch, struct range range)
{
    if (range.dimensions < 1 || range.dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    if (!range.global)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    dispatch->dimensions = range.dimensions;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_given = axis < range.dimensions;
        size_t global = is_given ? range.global[axis] : 1;
        size_t offset = is_given && range.offset ? range.offset[axis] : 0;
        size_t local = is_given && range.local ? range.local[axis] : 1;
        if (!global || global > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (offset > UINT32_MAX - global)
            return CL_INVALID_GLOBAL_OFFSET;
        if (local > largest_group(gpu_machine()))
            return range.dimensions == 1 ? CL_INVALID_WORK_GROUP_SIZE : CL_INVALID_WORK_ITEM_SIZE;
        dispatch->global_size[axis] = (uint32_t)global;
        dispatch->offset[axis] = (uint32_t)offset;
        dispatch->group_size[axis] = (uint32_t)local;
    }
    if (!range.local && dispatch->kernel->required_size[0])
        return CL_INVALID_WORK_GROUP_SIZE;
    if (!range.local)
        dispatch_choose_group(dispatch, gpu_machine());
    return CL_SUCCESS;
}

static cl_int prepare(struct kernel_launch *launch, struct range range)
{
    TRY(take_arguments(launch));
    TRY(take_range(&launch->dispatch, range));
    struct diag diag;
    enum dispatch_problem problem = dispatch_check(&launch->dispatch, gpu_machine(), &diag);
    if (problem == DISPATCH_FINE)
        return CL_SUCCESS;
    context_notify(launch->kernel->program->context, diag.message);
    if (problem == DISPATCH_BAD_GROUP)
        return CL_INVALID_WORK_GROUP_SIZE;
    device_report_refusal(gpu(), &launch->dispatch, diag.message);
    return CL_OUT_OF_RESOURCES;
}

static cl_int enqueue_kernel(const struct order *order, cl_kernel kernel, struct range range)
{
    TRY(order_check(order));
    if (!is_a(kernel, TYPE_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->program->context != order->queue->context)
        return CL_INVALID_CONTEXT;
    struct kernel_launch *launch = malloc(sizeof *launch + kernel->info->program.parameter_size);
    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;
    *launch = (struct kernel_launch){
        {run_launch, release_launch},
        hold(kernel),
        .dispatch = {&kernel->program->build.loaded, kernel->info, .arguments = launch->arguments},
    };
    cl_int error = prepare(launch, range);
    if (!error)
        return order_submit(order, &launch->action);
    release_launch(&launch->action);
    free(launch);
    return error;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct order order = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, wait_list, event};
    return enqueue_kernel(&order, kernel, (struct range){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event)
{
    const size_t one = 1;
    struct order order = {queue, CL_COMMAND_TASK, wait_count, wait_list, event};
    return enqueue_kernel(&order, kernel, (struct range){1, NULL, &one, &one});
}
