#include "api/opencl/buffer.h"

#include "api/opencl/image.h"
#include "api/opencl/shared.h"
#include "device/transfers.h"

static const cl_mem_flags DEVICE_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
static const cl_mem_flags HOST_ACCESS =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
static const cl_mem_flags PLACEMENT =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_int check_memory_for(const struct enqueue *args, cl_mem buffer, const char *argument)
{
    TRY(check_enqueue(args));
    TRY(check_handle(buffer, TYPE_BUFFER, argument));
    return buffer->context == args->queue->context
               ? CL_SUCCESS
               : REFUSE(CL_INVALID_CONTEXT, "%s belongs to another context than command_queue",
                        argument);
}

cl_int check_buffer_for(const struct enqueue *args, cl_mem buffer, const char *argument)
{
    TRY(check_memory_for(args, buffer, argument));
    return buffer->shape ? REFUSE(CL_INVALID_MEM_OBJECT, "%s is an image", argument) : CL_SUCCESS;
}

cl_int check_range(cl_mem buffer, size_t offset, size_t size)
{
    if (size > buffer->size || offset > buffer->size - size)
        return REFUSE(CL_INVALID_VALUE,
                      "offset %zu and size %zu reach beyond the buffer's %zu bytes", offset, size,
                      buffer->size);
    return CL_SUCCESS;
}

bool buffer_import(cl_mem buffer)
{
    cl_mem root = root_of(buffer);
    return !(root->flags & CL_MEM_USE_HOST_PTR) || root->is_shared ||
           memory_import(&gpu()->memory, (struct region){root->address, (uint32_t)root->size},
                         root->content);
}

static void destroy_buffer(void *object)
{
    cl_mem buffer = object;
    struct usage whole = use_of_all(buffer);
    if (!buffer->parent && !buffer->is_shared && buffer->address)
        hazards_free(&whole);
    if (buffer->destructors.count)
        hazards_learn_all();
    while (buffer->destructors.count) {
        struct destructor destructor = buffer->destructors.at[--buffer->destructors.count];
        destructor.notify(buffer, destructor.user_data);
    }
    if (!buffer->parent && !buffer->is_shared && buffer->address)
        device_free(gpu(), buffer->address, (uint32_t)buffer->size);
    ARRAY_FREE(buffer->destructors);
    mappings_forget(buffer);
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

/* CL_MEM_KERNEL_READ_AND_WRITE matters only in a query of formats. piglit gives it to buffers. */
static bool flags_are_valid(cl_mem_flags flags)
{
    return !(flags & ~(DEVICE_ACCESS | HOST_ACCESS | PLACEMENT | CL_MEM_KERNEL_READ_AND_WRITE)) &&
           __builtin_popcountll(flags & DEVICE_ACCESS) <= 1 &&
           __builtin_popcountll(flags & HOST_ACCESS) <= 1 &&
           (!(flags & CL_MEM_USE_HOST_PTR) || (flags & PLACEMENT) == CL_MEM_USE_HOST_PTR);
}

cl_int check_flags(cl_mem_flags flags)
{
    if (!flags_are_valid(flags))
        return REFUSE(CL_INVALID_VALUE,
                      "flags 0x%llx has unknown bits, or some that exclude each other",
                      (unsigned long long)flags);
    return CL_SUCCESS;
}

cl_int check_host_pointer(cl_mem_flags flags, const void *host)
{
    bool needs_one = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (needs_one != (host != NULL))
        return REFUSE(CL_INVALID_HOST_PTR,
                      "host_ptr is %s CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR",
                      host ? "given, but flags lacks" : "NULL, but flags has");
    return CL_SUCCESS;
}

cl_int create_memory(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     cl_mem *result)
{
    struct shared_block shared = shared_find(flags & CL_MEM_USE_HOST_PTR ? host : NULL).block;
    if (shared.extent.is_freed || (shared.extent.size && size > shared.start + shared.extent.size -
                                                                    address_of_byte(NULL, host)))
        return REFUSE(
            CL_INVALID_BUFFER_SIZE,
            "host_ptr leads into shared memory that is freed, or has less than %zu bytes there",
            size);
    cl_mem buffer = new_buffer(context, flags ? flags : CL_MEM_READ_WRITE, size);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    buffer->is_shared = shared.extent.size != 0;
    buffer->address =
        buffer->is_shared ? address_of_byte(NULL, host) : allocate_memory((uint32_t)size);
    if (!buffer->address) {
        drop(buffer);
        return DECLINE(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "the device has no room left for %zu bytes", size);
    }
    buffer->content = flags & CL_MEM_USE_HOST_PTR ? host : device_pointer(gpu(), buffer->address);
    struct usage whole = use_of_all(buffer);
    if (flags & CL_MEM_COPY_HOST_PTR) {
        hazards_read_host(host, size);
        note_transfer(&gpu()->settings, current_call, TRANSFER_WRITE, size);
    }
    if (flags & CL_MEM_USE_HOST_PTR && !buffer->is_shared)
        hazards_share(&whole);
    *result = buffer;
    return CL_SUCCESS;
}

static cl_int create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_mem *result)
{
    TRY(check_handle(context, TYPE_CONTEXT, "context"));
    TRY(check_flags(flags));
    if (!size || size > largest_buffer(gpu_machine()))
        return REFUSE(CL_INVALID_BUFFER_SIZE, "size is %zu, but a buffer has 1 to %u bytes", size,
                      largest_buffer(gpu_machine()));
    TRY(check_host_pointer(flags, host));
    TRY(create_memory(context, flags, size, host, result));
    if (host && flags & CL_MEM_COPY_HOST_PTR)
        memcpy((*result)->content, host, size);
    if (host)
        buffer_mark_written(*result, 0, size);
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *error_out)
{
    NOTE_CALL();
    cl_mem buffer = NULL;
    cl_int error = create_buffer(context, flags, size, host, &buffer);
    return conclude(buffer, error, error_out);
}

cl_int check_memory_properties(const cl_mem_properties *properties)
{
    return properties && properties[0]
               ? REFUSE(CL_INVALID_PROPERTY, "properties has the unknown name 0x%llx",
                        (unsigned long long)properties[0])
               : CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *error_out)
{
    NOTE_CALL();
    cl_mem buffer = NULL;
    cl_int error = check_memory_properties(properties);
    if (!error && !(error = create_buffer(context, flags, size, host, &buffer)))
        buffer->has_properties = properties != NULL;
    return conclude(buffer, error, error_out);
}

bool inherit_flags(cl_mem_flags parent, cl_mem_flags *flags)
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

cl_int create_view(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size, cl_mem *result)
{
    cl_mem view = new_buffer(parent->context, flags, size);
    if (!view)
        return CL_OUT_OF_HOST_MEMORY;
    view->parent = hold(parent);
    view->origin = origin;
    view->address = parent->address + (uint32_t)origin;
    view->content = parent->content + origin;
    *result = view;
    return CL_SUCCESS;
}

static cl_int create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, cl_mem *result)
{
    TRY(check_handle(parent, TYPE_BUFFER, "buffer"));
    if (parent->parent || parent->shape)
        return REFUSE(CL_INVALID_MEM_OBJECT, "buffer is a sub-buffer itself, or an image");
    if (!inherit_flags(parent->flags, &flags))
        return REFUSE(CL_INVALID_VALUE,
                      "flags 0x%llx is not valid, or allows more than those of buffer",
                      (unsigned long long)flags);
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return REFUSE(CL_INVALID_VALUE, "buffer_create_type and buffer_create_info give no region");
    TRY(check_range(parent, region->origin, region->size));
    if (!region->size)
        return REFUSE(CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    if (region->origin % DEVICE_ALIGNMENT)
        return REFUSE(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                      "the region's origin %zu is no multiple of %d", region->origin,
                      DEVICE_ALIGNMENT);
    return create_view(parent, flags, region->origin, region->size, result);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *error_out)
{
    NOTE_CALL();
    cl_mem buffer = NULL;
    cl_int error = create_sub_buffer(parent, flags, type, region, &buffer);
    return conclude(buffer, error, error_out);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, buffer_callback *notify, void *user_data)
{
    NOTE_CALL();
    TRY(check_handle(buffer, TYPE_BUFFER, "buffer"));
    if (!notify)
        return REFUSE(CL_INVALID_VALUE, "pfn_notify is NULL");
    pthread_mutex_lock(&buffer->lock);
    bool added = ARRAY_PUSH(buffer->destructors, (struct destructor){notify, user_data});
    pthread_mutex_unlock(&buffer->lock);
    return added ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void *value, size_t *size)
{
    NOTE_CALL();
    struct query query = {name, room, value, size};
    TRY(check_handle(buffer, TYPE_BUFFER, "buffer"));
    switch (name) {
    case CL_MEM_TYPE:
        return ANSWER(query, cl_mem_object_type,
                      buffer->shape ? buffer->shape->code : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return ANSWER(query, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE: return ANSWER(query, size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return ANSWER(query, void *,
                      (buffer->flags & CL_MEM_USE_HOST_PTR) ? buffer->content : NULL);
    case CL_MEM_MAP_COUNT: return ANSWER(query, cl_uint, mappings_count(buffer));
    case CL_MEM_REFERENCE_COUNT: return ANSWER(query, cl_uint, buffer->object.references);
    case CL_MEM_CONTEXT: return ANSWER(query, cl_context, buffer->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(query, cl_mem, buffer->parent);
    case CL_MEM_USES_SVM_POINTER: return ANSWER(query, cl_bool, root_of(buffer)->is_shared);
    case CL_MEM_PROPERTIES:
        return buffer->has_properties ? ANSWER(query, cl_mem_properties, 0)
                                      : answer(query, NULL, 0);
    case CL_MEM_OFFSET: return ANSWER(query, size_t, buffer->origin);
    default: return decline_query(name);
    }
}
