/* Mapping and migrating buffers. Their content is always in the host's reach, so these commands
 * only take their place in the queue. */
#include "doors/opencl/transfer.h"

static bool add_mapping(cl_mem buffer, void *pointer)
{
    pthread_mutex_lock(&buffer->lock);
    bool added = ARRAY_PUSH(buffer->mappings, pointer);
    pthread_mutex_unlock(&buffer->lock);
    return added;
}

static bool remove_mapping(cl_mem buffer, const void *pointer)
{
    pthread_mutex_lock(&buffer->lock);
    uint32_t index = 0;
    while (index < buffer->mappings.count && buffer->mappings.at[index] != pointer)
        index++;
    bool found = index < buffer->mappings.count;
    if (found)
        ARRAY_REMOVE(buffer->mappings, index);
    pthread_mutex_unlock(&buffer->lock);
    return found;
}

/* For the checker: from its place in the queue on, the host may have written this. */
struct grant {
    struct action action;
    cl_mem buffer;
    size_t offset, size;
};

static cl_int run_grant(struct action *action)
{
    const struct grant *grant = (struct grant *)action;
    buffer_mark_written(grant->buffer, grant->offset, grant->size);
    return CL_COMPLETE;
}

static void release_grant(struct action *action)
{
    drop(((struct grant *)action)->buffer);
}

static cl_int enqueue_grant(const struct order *order, cl_mem buffer, size_t offset, size_t size)
{
    struct grant *grant = malloc(sizeof *grant);
    if (!grant)
        return CL_OUT_OF_HOST_MEMORY;
    *grant = (struct grant){{run_grant, release_grant}, hold(buffer), offset, size};
    return order_submit(order, &grant->action);
}

cl_int enqueue_map(const struct order *order, cl_mem buffer, cl_map_flags flags, uint8_t *start,
                   size_t size)
{
    const cl_map_flags writes = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION &&
        flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE))
        return REFUSE(CL_INVALID_VALUE,
                      "map_flags 0x%llx has unknown bits, or some that exclude each other",
                      (unsigned long long)flags);
    if ((flags & CL_MAP_READ && !host_may_read(buffer)) ||
        (flags & writes && !host_may_write(buffer)))
        return REFUSE(CL_INVALID_OPERATION,
                      "map_flags asks for what the buffer's CL_MEM_HOST flag forbids");
    if (!add_mapping(buffer, start))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int error = flags == CL_MAP_READ
                       ? order_submit(order, NULL)
                       : enqueue_grant(order, buffer, (size_t)(start - buffer->content), size);
    if (error)
        remove_mapping(buffer, start);
    return error;
}

static cl_int map(const struct order *order, cl_mem buffer, cl_map_flags flags, size_t offset,
                  size_t size)
{
    TRY(check_buffer_for(order, buffer, "buffer"));
    TRY(size ? check_range(buffer, offset, size) : REFUSE(CL_INVALID_VALUE, "size is 0"));
    return enqueue_map(order, buffer, flags, buffer->content + offset, size);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event, cl_int *error_out)
{
    NOTE_CALL();
    struct order order = {queue, CL_COMMAND_MAP_BUFFER, wait_count, wait_list, event, blocks};
    cl_int error = map(&order, buffer, flags, offset, size);
    return conclude(error ? NULL : buffer->content + offset, error, error_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct order order = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, wait_list, event};
    TRY(check_memory_for(&order, buffer, "memobj"));
    return remove_mapping(buffer, pointer)
               ? order_submit(&order, NULL)
               : REFUSE(CL_INVALID_VALUE, "mapped_ptr is no open mapping of memobj");
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    struct order order = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, wait_list, event};
    TRY(order_check(&order));
    if (!count || !buffers || flags & ~known)
        return REFUSE(CL_INVALID_VALUE, "%s",
                      flags & ~known ? "flags has unknown bits" : "mem_objects is empty");
    for (cl_uint i = 0; i < count; i++)
        TRY(check_memory_for(&order, buffers[i], "an entry of mem_objects"));
    return order_submit(&order, NULL);
}
