#include "doors/opencl/buffer.h"

static const cl_mem_flags DEVICE_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
static const cl_mem_flags HOST_ACCESS =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
static const cl_mem_flags PLACEMENT =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_int check_buffer_for(const struct order *order, cl_mem buffer)
{
    TRY(order_check(order));
    if (!is_a(buffer, TYPE_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    return buffer->context == order->queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

void buffer_before_launch(cl_mem buffer)
{
    if (buffer->flags & CL_MEM_USE_HOST_PTR)
        memcpy(device_pointer(gpu(), buffer->address), buffer->content, buffer->size);
}

/* Writes only what differs, because the host's memory may be read-only whatever the flags say. */
void buffer_after_launch(cl_mem buffer)
{
    if (!(buffer->flags & CL_MEM_USE_HOST_PTR) || buffer->flags & CL_MEM_READ_ONLY)
        return;
    const uint8_t *copy = device_pointer(gpu(), buffer->address);
    for (size_t done = 0; done < buffer->size; done += GUEST_PAGE) {
        size_t size = MIN(buffer->size - done, GUEST_PAGE);
        if (memcmp(buffer->content + done, copy + done, size) != 0)
            memcpy(buffer->content + done, copy + done, size);
    }
}

static void destroy_buffer(void *object)
{
    cl_mem buffer = object;
    while (buffer->destructors.count) {
        struct destructor destructor = buffer->destructors.at[--buffer->destructors.count];
        destructor.notify(buffer, destructor.user_data);
    }
    if (!buffer->parent && buffer->address)
        device_free(gpu(), buffer->address, (uint32_t)buffer->size);
    ARRAY_FREE(buffer->destructors);
    ARRAY_FREE(buffer->mappings);
    drop(buffer->parent);
    drop(buffer->context);
}

static cl_mem new_buffer(cl_context context, cl_mem_flags flags, size_t size)
{
    cl_mem buffer = object_create(TYPE_BUFFER, sizeof *buffer, destroy_buffer);
    if (!buffer)
        return NULL;
    buffer->context = hold(context);
    buffer->flags = flags;
    buffer->size = size;
    pthread_mutex_init(&buffer->lock, NULL);
    return buffer;
}

static bool flags_are_valid(cl_mem_flags flags)
{
    return !(flags & ~(DEVICE_ACCESS | HOST_ACCESS | PLACEMENT)) &&
           __builtin_popcountll(flags & DEVICE_ACCESS) <= 1 &&
           __builtin_popcountll(flags & HOST_ACCESS) <= 1 &&
           (!(flags & CL_MEM_USE_HOST_PTR) || (flags & PLACEMENT) == CL_MEM_USE_HOST_PTR);
}

static cl_int create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_mem *result)
{
    if (!is_a(context, TYPE_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!flags_are_valid(flags))
        return CL_INVALID_VALUE;
    if (!size || size > largest_buffer(gpu_machine()))
        return CL_INVALID_BUFFER_SIZE;
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return CL_INVALID_HOST_PTR;

    cl_mem buffer = new_buffer(context, flags ? flags : CL_MEM_READ_WRITE, size);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    buffer->address = device_allocate(gpu(), (uint32_t)size);
    if (!buffer->address) {
        drop(buffer);
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    buffer->content = flags & CL_MEM_USE_HOST_PTR ? host : device_pointer(gpu(), buffer->address);
    if (host && flags & CL_MEM_COPY_HOST_PTR)
        memcpy(buffer->content, host, size);
    if (host)
        buffer_mark_written(buffer, 0, size);
    *result = buffer;
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *error_out)
{
    cl_mem buffer = NULL;
    cl_int error = create_buffer(context, flags, size, host, &buffer);
    return conclude(buffer, error, error_out);
}

/* A sub-buffer may allow less than its parent, but not more. */
static bool inherit_flags(cl_mem_flags parent, cl_mem_flags *flags)
{
    cl_mem_flags device = *flags & DEVICE_ACCESS, host = *flags & HOST_ACCESS;
    if (!flags_are_valid(*flags) || *flags & PLACEMENT)
        return false;
    if (device && parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && !(parent & device))
        return false;
    if (host && host != CL_MEM_HOST_NO_ACCESS && parent & HOST_ACCESS && !(parent & host))
        return false;
    *flags |= parent & (PLACEMENT | (device ? 0 : DEVICE_ACCESS) | (host ? 0 : HOST_ACCESS));
    return true;
}

static cl_int create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, cl_mem *result)
{
    if (!is_a(parent, TYPE_BUFFER) || parent->parent)
        return CL_INVALID_MEM_OBJECT;
    if (!inherit_flags(parent->flags, &flags) || type != CL_BUFFER_CREATE_TYPE_REGION || !region ||
        !buffer_holds(parent, region->origin, region->size))
        return CL_INVALID_VALUE;
    if (!region->size)
        return CL_INVALID_BUFFER_SIZE;
    if (region->origin % DEVICE_ALIGNMENT)
        return CL_MISALIGNED_SUB_BUFFER_OFFSET;

    cl_mem buffer = new_buffer(parent->context, flags, region->size);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    buffer->parent = hold(parent);
    buffer->origin = region->origin;
    buffer->address = parent->address + (uint32_t)region->origin;
    buffer->content = parent->content + region->origin;
    *result = buffer;
    return CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *error_out)
{
    cl_mem buffer = NULL;
    cl_int error = create_sub_buffer(parent, flags, type, region, &buffer);
    return conclude(buffer, error, error_out);
}

cl_int clRetainMemObject(cl_mem buffer)
{
    return object_retain(buffer, TYPE_BUFFER, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    return object_release(buffer, TYPE_BUFFER, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, buffer_callback *notify, void *user_data)
{
    if (!is_a(buffer, TYPE_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    if (!notify)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&buffer->lock);
    bool added = ARRAY_PUSH(buffer->destructors, (struct destructor){notify, user_data});
    pthread_mutex_unlock(&buffer->lock);
    return added ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_uint map_count(cl_mem buffer)
{
    pthread_mutex_lock(&buffer->lock);
    cl_uint count = buffer->mappings.count;
    pthread_mutex_unlock(&buffer->lock);
    return count;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(buffer, TYPE_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE: return ANSWER(query, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return ANSWER(query, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE: return ANSWER(query, size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return ANSWER(query, void *,
                      (buffer->flags & CL_MEM_USE_HOST_PTR) ? buffer->content : NULL);
    case CL_MEM_MAP_COUNT: return ANSWER(query, cl_uint, map_count(buffer));
    case CL_MEM_REFERENCE_COUNT: return ANSWER(query, cl_uint, buffer->object.references);
    case CL_MEM_CONTEXT: return ANSWER(query, cl_context, buffer->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(query, cl_mem, buffer->parent);
    case CL_MEM_OFFSET: return ANSWER(query, size_t, buffer->origin);
    default: return CL_INVALID_VALUE;
    }
}
