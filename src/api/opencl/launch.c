/* Enqueueing kernels. */
#include "api/opencl/buffer.h"
#include "api/opencl/kernel.h"
#include "api/opencl/shared.h"

#include <errno.h>

struct bound_memory {
    cl_mem object;
    const struct argument *argument;
    bool is_written_image;
    unsigned padded_to;
    atomic_bool accesses[2]; /* by enum access; noted only while a mapping forbids one */
};

/* It has its own copy of the arguments, which the host may change at once. */
struct kernel_launch {
    struct action action;
    cl_kernel kernel;
    ARRAY(struct bound_memory) buffers; /* and images */
    ARRAY(const struct texture *) textures;
    struct extent *extents; /* only for a check or a capture */
    usage_list uses;        /* only under `check` */
    char *failure;          /* for the context's callback */
    struct dispatch dispatch;
    uint8_t arguments[];
};

/* The texture unit goes past the page table, so an image must allow all that may be done to it. */
static bool import(const struct bound_memory *bound, struct diag *diag)
{
    cl_mem object = bound->object;
    if (!buffer_import(object))
        return FAIL(diag, "the host memory of argument '%s' cannot be looked up in /proc: %s",
                    bound->argument->name, strerror(errno));
    if (object->shape && !memory_allows_all(&gpu()->memory, object->address, (uint32_t)object->size,
                                            bound->is_written_image ? ACCESS_WRITE : ACCESS_READ))
        return FAIL(diag, "the host memory of image '%s' cannot be %s", bound->argument->name,
                    bound->is_written_image ? "written" : "read");
    return true;
}

static bool import_all(const struct kernel_launch *launch, struct diag *diag)
{
    bool is_imported = true;
    EACH (bound, launch->buffers)
        is_imported = is_imported && import(bound, diag);
    memory_drop_old_imports(&gpu()->memory);
    if (!is_imported)
        device_report_refusal(gpu(), &launch->dispatch, diag->message);
    return is_imported;
}

static void prepare_checker(struct kernel_launch *launch, struct bound_memory *bound)
{
    if (bound->object->shape)
        bound->accesses[bound->is_written_image ? ACCESS_WRITE : ACCESS_READ] = true;
    else if (mappings_forbid(bound->object, ACCESS_WRITE))
        launch->extents[bound->argument - launch->kernel->info->arguments.at].accesses =
            bound->accesses;
}

static void check_mappings(const struct kernel_launch *launch, const struct bound_memory *bound)
{
    if (!mappings_forbid(bound->object, ACCESS_WRITE))
        return;
    struct diag name;
    diag_set(&name, "the %s in argument '%s' of kernel %s",
             bound->object->shape ? "image" : "buffer", bound->argument->name,
             launch->kernel->info->title);
    if (bound->accesses[ACCESS_WRITE])
        mappings_check(bound->object, ACCESS_WRITE, name.message);
    else if (bound->accesses[ACCESS_READ])
        mappings_check(bound->object, ACCESS_READ, name.message);
    else if (mappings_forbid(bound->object, ACCESS_READ))
        report_misuse(NULL, SEVERITY_WARNING, "%s is still mapped for writing", name.message);
}

static const struct shared_block *block_in(const struct kernel_launch *launch,
                                           const struct argument *argument)
{
    uint64_t pointer = 0;
    if (argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT)
        memcpy(&pointer, launch->arguments + argument->offset, argument->size);
    return shared_block_at(&launch->dispatch.shared, memory_address(&gpu()->memory, pointer));
}

/* As it is now: an allocation may have been freed since the launch was enqueued. */
static bool find_shared_memory(struct kernel_launch *launch)
{
    if (!shared_list(&launch->dispatch.shared))
        return false;
    EACH (argument, launch->kernel->info->arguments) {
        struct extent *extent = &launch->extents[argument - launch->kernel->info->arguments.at];
        const struct shared_block *block = extent->size ? NULL : block_in(launch, argument);
        if (block) {
            *extent = block->extent;
            extent->before = argument_word(launch->arguments, argument) - block->start;
        }
    }
    return true;
}

/* As in struct check_variable. With no argument, by pointers of unknown origin alone. */
static unsigned touches_of(const struct kernel_launch *launch, const struct argument *argument)
{
    const struct kernel_info *kernel = launch->kernel->info;
    unsigned touches = kernel->checks.variables.at[TAG_UNKNOWN].touches;
    EACH (variable, kernel->checks.variables)
        if (variable->kind == VARIABLE_ARGUMENT &&
            &kernel->arguments.at[variable->place] == argument)
            touches |= variable->touches;
    return touches;
}

static struct usage usage_by_launch(cl_mem object, struct rows rows, unsigned touches,
                                    const char *argument)
{
    bool writes = touches & (1U << TOUCH_WRITE | 1U << TOUCH_ATOMIC);
    return (struct usage){object,   rows,   true, writes, argument ? USE_ARGUMENT : USE_INDIRECT,
                          argument, touches};
}

static bool add_buffer_use(struct kernel_launch *launch, const struct bound_memory *bound)
{
    cl_mem object = bound->object;
    struct usage use = usage_by_launch(object, use_of_all(object).rows,
                                       object->shape ? 0 : touches_of(launch, bound->argument),
                                       bound->argument->name);
    use.writes = bound->is_written_image || (use.writes && !(object->flags & CL_MEM_READ_ONLY) &&
                                             bound->argument->kind != ARGUMENT_CONSTANT);
    if (use.writes) {
        root_of(object)->is_output = true;
        root_of(object)->padded_to = bound->padded_to;
    }
    return ARRAY_PUSH(launch->uses, use);
}

/* One for each allocation that has not been freed. */
static bool add_shared_uses(struct kernel_launch *launch)
{
    const shared_blocks *blocks = &launch->dispatch.shared;
    uint32_t first = launch->uses.count, count = first;
    if (!ARRAY_RESERVE(launch->uses, (uint64_t)first + blocks->count))
        return false;
    struct usage *uses = launch->uses.at;
    unsigned touches = touches_of(launch, NULL);
    for (uint32_t i = 0; i < blocks->count; i++)
        uses[first + i] = usage_by_launch(
            NULL, one_row(device_pointer(gpu(), blocks->at[i].start), blocks->at[i].extent.size),
            touches, NULL);
    EACH (argument, launch->kernel->info->arguments) {
        const struct shared_block *block = block_in(launch, argument);
        struct usage *use = block ? &uses[first + (block - blocks->at)] : NULL;
        if (use)
            *use = usage_by_launch(NULL, use->rows, use->touches | touches_of(launch, argument),
                                   use->argument ? use->argument : argument->name);
    }
    for (uint32_t i = 0; i < blocks->count; i++)
        if (!blocks->at[i].extent.is_freed)
            uses[count++] = uses[first + i];
    launch->uses.count = count;
    return true;
}

static bool list_uses(struct kernel_launch *launch)
{
    EACH (bound, launch->buffers)
        if (!add_buffer_use(launch, bound))
            return false;
    return add_shared_uses(launch);
}

/* Nothing has seen what such a launch wrote, so all that it may have written has a value. */
static void pass_over(const struct kernel_launch *launch)
{
    EACH (use, launch->uses)
        if (use->writes)
            mark_written(use->object, use->rows.start, use->rows.region[0]);
    hazards_pass_over(launch->action.order, launch->uses.at, launch->uses.count);
}

/* Recording its accesses slows a launch, so that is only for one that may race. */
static bool launch_among_others(struct kernel_launch *launch, struct diag *diag)
{
    const struct order *order = launch->action.order;
    struct access_set touched = {0};
    if (hazards_before(order, launch->uses.at, launch->uses.count) ||
        launch->kernel->program->context->streams > 1)
        launch->dispatch.touched = &touched;
    bool succeeded = device_launch(gpu(), &launch->dispatch, diag);
    if (gpu()->launcher.manner == LAUNCH_OBSERVED)
        hazards_after(order, launch->uses.at, launch->uses.count, launch->dispatch.touched);
    else
        pass_over(launch);
    launch->dispatch.touched = NULL;
    access_set_free(&touched);
    return succeeded;
}

static cl_int run_launch(struct action *action)
{
    struct kernel_launch *launch = (struct kernel_launch *)action;
    EACH (bound, launch->buffers)
        prepare_checker(launch, bound);
    bool checks = gpu()->settings.checks;
    if ((launch->extents && !find_shared_memory(launch)) || (checks && !list_uses(launch)))
        return CL_OUT_OF_HOST_MEMORY;
    struct diag diag;
    bool succeeded =
        import_all(launch, &diag) && (checks ? launch_among_others(launch, &diag)
                                             : device_launch(gpu(), &launch->dispatch, &diag));
    EACH (bound, launch->buffers)
        check_mappings(launch, bound);
    if (!succeeded)
        launch->failure = strdup(diag.message);
    return succeeded ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static void release_launch(struct action *action)
{
    struct kernel_launch *launch = (struct kernel_launch *)action;
    if (launch->failure)
        context_notify(launch->kernel->program->context, launch->failure);
    free(launch->failure);
    EACH (bound, launch->buffers)
        drop(bound->object);
    ARRAY_FREE(launch->buffers);
    ARRAY_FREE(launch->textures);
    ARRAY_FREE(launch->uses);
    ARRAY_FREE(launch->dispatch.shared);
    free(launch->extents);
    drop(launch->kernel);
}

/* OpenCL lets a kernel both read and write an image only through a read_write argument. */
static void check_access_to(cl_kernel kernel, const struct argument *argument, cl_mem image)
{
    const struct argument *arguments = kernel->info->arguments.at;
    for (const struct argument *other = arguments; other < argument; other++)
        if (kernel->bindings[other - arguments].buffer == image &&
            !same_text(other->access, argument->access))
            report_misuse(NULL, SEVERITY_ERROR, "kernel %s has one image as %s '%s' and as %s '%s'",
                          kernel->info->title, other->access, other->name, argument->access,
                          argument->name);
}

static cl_int take_image(struct kernel_launch *launch, const struct argument *argument,
                         cl_mem image)
{
    if (!ARRAY_PUSH(launch->textures, &image->texture))
        return CL_OUT_OF_HOST_MEMORY;
    check_access_to(launch->kernel, argument, image);
    uint32_t handle = launch->textures.count;
    memcpy(launch->arguments + argument->offset, &handle, sizeof handle);
    launch->dispatch.textures = (struct bound_textures){launch->textures.at, handle};
    return CL_SUCCESS;
}

static cl_int take_buffer(struct kernel_launch *launch, const struct argument *argument,
                          cl_mem handle)
{
    if (!ARRAY_RESERVE(launch->buffers, launch->buffers.count + 1))
        return CL_OUT_OF_HOST_MEMORY;
    cl_mem buffer = hold_if_a(handle, TYPE_BUFFER);
    if (!buffer)
        return REFUSE(CL_INVALID_MEM_OBJECT,
                      "the buffer in argument '%s' of kernel %s has been released", argument->name,
                      launch->kernel->info->title);
    launch->buffers.at[launch->buffers.count++] = (struct bound_memory){
        buffer, argument, buffer->shape && !same_text(argument->access, "read_only"),
        launch->kernel->bindings[argument - launch->kernel->info->arguments.at].pointee.padded_to};
    /* Another object may have come to lie where a released one was. */
    if ((argument->kind == ARGUMENT_IMAGE) != (buffer->shape != NULL))
        return REFUSE(CL_INVALID_MEM_OBJECT,
                      "the object in argument '%s' of kernel %s has been released", argument->name,
                      launch->kernel->info->title);
    if (buffer->shape)
        return take_image(launch, argument, buffer);
    argument_point_at(launch->arguments, argument, &gpu()->memory, buffer->address);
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
    if (settings_track(&gpu()->settings)) {
        launch->extents = calloc(kernel->info->arguments.count + 1, sizeof *launch->extents);
        launch->dispatch.extents = launch->extents;
        if (!launch->extents)
            return CL_OUT_OF_HOST_MEMORY;
    }
    pthread_mutex_lock(&kernel->lock);
    memcpy(launch->arguments, kernel->arguments, kernel->info->program.parameter_size);
    for (uint32_t i = 0; !error && i < kernel->info->arguments.count; i++)
        if (!kernel->bindings[i].is_set)
            error =
                REFUSE(CL_INVALID_KERNEL_ARGS, "argument %u of kernel %s, '%s', has not been set",
                       i, kernel->info->title, kernel->info->arguments.at[i].name);
        else if (kernel->bindings[i].buffer)
            error = take_buffer(launch, &kernel->info->arguments.at[i], kernel->bindings[i].buffer);
    pthread_mutex_unlock(&kernel->lock);
    return error;
}

struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

/* A program that was written for a larger GPU meets this first. Under `check` it is a misuse. */
static void warn_of_large_group(const struct dispatch *dispatch, const struct diag *why)
{
    if (!gpu()->settings.checks)
        device_report_refusal(gpu(), dispatch, why->message);
}

static cl_int refuse_local_size(const struct dispatch *dispatch, struct range range, unsigned axis)
{
    struct diag why;
    diag_set(&why, "local_work_size[%u] is %zu, but %s allows %u (%s)", axis, range.local[axis],
             gpu_machine()->name, largest_group(gpu_machine()), largest_group_keys(gpu_machine()));
    warn_of_large_group(dispatch, &why);
    return range.dimensions == 1 || dispatch->kernel->required_size[0]
               ? REFUSE(CL_INVALID_WORK_GROUP_SIZE, "%s", why.message)
               : REFUSE(CL_INVALID_WORK_ITEM_SIZE, "%s", why.message);
}

static cl_int take_range(struct dispatch *dispatch, struct range range)
{
    if (range.dimensions < 1 || range.dimensions > 3)
        return REFUSE(CL_INVALID_WORK_DIMENSION, "work_dim is %u, and not 1, 2 or 3",
                      range.dimensions);
    dispatch->dimensions = range.dimensions;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_given = axis < range.dimensions;
        size_t global = !range.global ? 0 : is_given ? range.global[axis] : 1;
        size_t offset = is_given && range.offset ? range.offset[axis] : 0;
        size_t local = is_given && range.local ? range.local[axis] : 1;
        if (global > UINT32_MAX)
            return REFUSE(CL_INVALID_GLOBAL_WORK_SIZE,
                          "global_work_size[%u] is %zu, and the limit is %u", axis, global,
                          UINT32_MAX);
        if (offset > UINT32_MAX - global)
            return REFUSE(CL_INVALID_GLOBAL_OFFSET,
                          "global_work_offset[%u] is %zu, which takes ids beyond 32 bits", axis,
                          offset);
        if (range.local && local > largest_group(gpu_machine()))
            return refuse_local_size(dispatch, range, axis);
        dispatch->global_size[axis] = (uint32_t)global;
        dispatch->offset[axis] = (uint32_t)offset;
        dispatch->group_size[axis] = (uint32_t)local;
    }
    if (!range.local && dispatch->kernel->required_size[0])
        memcpy(dispatch->group_size, dispatch->kernel->required_size, sizeof dispatch->group_size);
    else if (!range.local)
        dispatch_choose_group(dispatch, gpu_machine());
    return CL_SUCCESS;
}

static bool is_empty(const struct dispatch *dispatch)
{
    return !dispatch->global_size[0] || !dispatch->global_size[1] || !dispatch->global_size[2];
}

static cl_int prepare(struct kernel_launch *launch, struct range range)
{
    TRY(take_arguments(launch));
    TRY(take_range(&launch->dispatch, range));
    if (is_empty(&launch->dispatch))
        return CL_SUCCESS;
    struct diag diag;
    enum dispatch_problem problem = dispatch_check(&launch->dispatch, gpu_machine(), &diag);
    if (problem == DISPATCH_FINE)
        return CL_SUCCESS;
    cl_int error = CL_OUT_OF_RESOURCES;
    if (problem == DISPATCH_LARGE_GROUP)
        warn_of_large_group(&launch->dispatch, &diag);
    if (problem != DISPATCH_TOO_LARGE)
        error = REFUSE(CL_INVALID_WORK_GROUP_SIZE, "local_work_size does not suit kernel %s: %s",
                       launch->kernel->info->title, diag.message);
    else
        device_report_refusal(gpu(), &launch->dispatch, diag.message);
    context_notify(launch->kernel->program->context, diag.message);
    return error;
}

static cl_int enqueue_kernel(const struct enqueue *args, cl_kernel kernel, struct range range)
{
    TRY(check_enqueue(args));
    TRY(check_handle(kernel, TYPE_KERNEL, "kernel"));
    if (kernel->program->context != args->queue->context)
        return REFUSE(CL_INVALID_CONTEXT, "kernel belongs to another context than command_queue");
    struct kernel_launch *launch = malloc(sizeof *launch + kernel->info->program.parameter_size);
    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;
    *launch = (struct kernel_launch){
        {run_launch, release_launch, kernel->info->title},
        hold(kernel),
        .dispatch = {&kernel->program->build.loaded, kernel->info, .arguments = launch->arguments},
    };
    cl_int error = prepare(launch, range);
    if (!error && !is_empty(&launch->dispatch))
        return enqueue_submit(args, &launch->action);
    release_launch(&launch->action);
    free(launch);
    return error ? error : enqueue_submit(args, NULL);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, wait_list, event};
    return enqueue_kernel(&args, kernel, (struct range){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    const size_t one = 1;
    struct enqueue args = {queue, CL_COMMAND_TASK, wait_count, wait_list, event};
    return enqueue_kernel(&args, kernel, (struct range){1, NULL, &one, &one});
}
