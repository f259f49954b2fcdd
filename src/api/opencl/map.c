/* Mapping and migrating buffers. Their content is always in the host's reach, so these commands
 * only take their place in the queue. */
#include "api/opencl/check_unwritten.h"
#include "api/opencl/shared.h"
#include "api/opencl/transfer.h"
#include "device/transfers.h"

/* For the checker, a mapping begins and ends at its commands' places in the queue. */
struct mapping_change {
    struct action action;
    struct mapping mapping;
};

static const struct mapping *mapping_of(const struct action *action)
{
    return &((const struct mapping_change *)action)->mapping;
}

/* What the host may do meanwhile counts as done by both commands. */
static struct usage use_of(const struct action *action)
{
    const struct mapping *mapping = mapping_of(action);
    return (struct usage){mapping->object, mapping->rows, !mapping->writes, mapping->writes};
}

static void announce_map(struct action *action, bool blocks)
{
    struct usage use = use_of(action);
    hazards_map(action->order, &use, blocks);
}

static void announce_unmap(struct action *action, bool blocks)
{
    (void)blocks;
    struct usage use = use_of(action);
    hazards_unmap(action->order, &use);
}

/* Hosts also map in order to fill a buffer, or to have pinned memory. */
static bool is_for_results(const struct mapping *mapping)
{
    cl_mem root = mapping->object ? root_of(mapping->object) : NULL;
    if (root && root->is_output)
        return mapping->reads;
    return !mapping->writes && !(root && root->flags & CL_MEM_ALLOC_HOST_PTR);
}

static cl_int run_map(struct action *action)
{
    const struct mapping *mapping = mapping_of(action);
    struct usage use = use_of(action);
    hazards_before(action->order, &use, 1);
    hazards_after(action->order, &use, 1, NULL);
    hazards_note_fetch();
    note_transfer(&gpu()->settings, current_call, TRANSFER_MAP, rows_size(&mapping->rows));
    if (is_for_results(mapping))
        unwritten_check(action->order, &use);
    for (size_t row = 0; mapping->writes && row < row_count(&mapping->rows); row++)
        mark_written(mapping->object, row_at(&mapping->rows, row), mapping->rows.region[0]);
    return !mapping->object || mapping_enforce(mapping) ? CL_COMPLETE : CL_OUT_OF_HOST_MEMORY;
}

static cl_int run_unmap(struct action *action)
{
    struct usage use = use_of(action);
    hazards_end_mapping(action->order, &use);
    mapping_lift(mapping_of(action));
    note_transfer(&gpu()->settings, current_call, TRANSFER_UNMAP, rows_size(&use.rows));
    return CL_COMPLETE;
}

static void release_change(struct action *action)
{
    drop(mapping_of(action)->object);
}

static const struct action MAP = {run_map, release_change, .announce = announce_map},
                           UNMAP = {run_unmap, release_change, .announce = announce_unmap};

/* By a check, a capture or a timeline. */
static bool are_maps_followed(void)
{
    return settings_track(&gpu()->settings) || gpu()->settings.notes_transfers;
}

static cl_int enqueue_change(const struct enqueue *args, struct action action,
                             const struct mapping *mapping)
{
    if (!are_maps_followed())
        return enqueue_submit(args, NULL);
    struct mapping_change *change = malloc(sizeof *change);
    if (!change)
        return CL_OUT_OF_HOST_MEMORY;
    *change = (struct mapping_change){action, *mapping};
    hold(mapping->object);
    return enqueue_submit(args, &change->action);
}

cl_int check_map_flags(cl_map_flags flags)
{
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION &&
        flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE))
        return REFUSE(CL_INVALID_VALUE,
                      "map_flags 0x%llx has unknown bits, or some that exclude each other",
                      (unsigned long long)flags);
    return CL_SUCCESS;
}

static cl_int open_mapping(const struct enqueue *args, cl_mem buffer, cl_map_flags flags,
                           struct rows rows)
{
    struct mapping mapping = {buffer, rows, flags != CL_MAP_READ, flags & CL_MAP_READ};
    TRY(mapping_open(&mapping));
    cl_int error = enqueue_change(args, MAP, &mapping);
    if (error) {
        mapping_close(&mapping);
        mapping_lift(&mapping);
    }
    return error;
}

cl_int enqueue_map(const struct enqueue *args, cl_mem buffer, cl_map_flags flags, struct rows rows)
{
    const cl_map_flags writes = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    TRY(check_map_flags(flags));
    if ((flags & CL_MAP_READ && !host_may_read(buffer)) ||
        (flags & writes && !host_may_write(buffer)))
        return REFUSE(CL_INVALID_OPERATION,
                      "map_flags asks for what the buffer's CL_MEM_HOST flag forbids");
    return open_mapping(args, buffer, flags, rows);
}

/* Only one of coarse grain matters. */
cl_int enqueue_shared_map(const struct enqueue *args, cl_map_flags flags, struct rows rows)
{
    return are_maps_followed() && !host_may_reach(rows.start)
               ? open_mapping(args, NULL, flags, rows)
               : enqueue_submit(args, NULL);
}

cl_int enqueue_shared_unmap(const struct enqueue *args, void *pointer)
{
    struct mapping mapping = {NULL, {pointer}};
    return mapping_close(&mapping) ? enqueue_change(args, UNMAP, &mapping)
                                   : enqueue_submit(args, NULL);
}

static cl_int map(const struct enqueue *args, cl_mem buffer, cl_map_flags flags, size_t offset,
                  size_t size)
{
    TRY(check_buffer_for(args, buffer, "buffer"));
    TRY(size ? check_range(buffer, offset, size) : REFUSE(CL_INVALID_VALUE, "size is 0"));
    return enqueue_map(args, buffer, flags,
                       (struct rows){buffer->content + offset, .region = {size, 1, 1}});
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event, cl_int *error_out)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_MAP_BUFFER, wait_count, wait_list, event, blocks};
    cl_int error = map(&args, buffer, flags, offset, size);
    return conclude(error ? NULL : buffer->content + offset, error, error_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, wait_list, event};
    TRY(check_memory_for(&args, buffer, "memobj"));
    struct mapping mapping = {buffer, {pointer}};
    return mapping_close(&mapping)
               ? enqueue_change(&args, UNMAP, &mapping)
               : REFUSE(CL_INVALID_VALUE, "mapped_ptr is no open mapping of memobj");
}

cl_int check_migration_flags(cl_mem_migration_flags flags)
{
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    return flags & ~known ? REFUSE(CL_INVALID_VALUE, "flags has unknown bits") : CL_SUCCESS;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, wait_list, event};
    TRY(check_enqueue(&args));
    TRY(count && buffers ? check_migration_flags(flags)
                         : REFUSE(CL_INVALID_VALUE, "mem_objects is empty"));
    for (cl_uint i = 0; i < count; i++)
        TRY(check_memory_for(&args, buffers[i], "an entry of mem_objects"));
    return enqueue_submit(&args, NULL);
}
