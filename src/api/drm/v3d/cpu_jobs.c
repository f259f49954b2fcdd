/* The jobs that Linux's driver does on the CPU, in their turn: it reads the size of an indirect
 * dispatch, and writes, resets and copies timestamps. */
#include "api/drm/sync.h"
#include "api/drm/v3d/jobs.h"
#include "api/drm/v3d/submission.h"

#include <errno.h>

static uint32_t address_in(const struct drm_call *call, uint32_t handle, uint32_t offset)
{
    return client_buffer(call->client, handle)->address + offset;
}

static int submit_indirect(struct drm_call *call, struct submission *s)
{
    struct drm_v3d_indirect_csd task;
    if (!call->caller->read(call->caller, &task, s->task_address, sizeof task))
        return EFAULT;
    if (s->handles.buffer_count != 1 || !client_buffer(call->client, task.indirect))
        return EINVAL;
    struct indirect_size size = {address_in(call, s->buffers[0], task.offset), task.wg_size};
    for (unsigned axis = 0; axis < 3; axis++)
        if (task.wg_uniform_offsets[axis] != UINT32_MAX)
            size.uniforms[axis] =
                address_in(call, task.indirect, 4 * task.wg_uniform_offsets[axis]);
    int error =
        submission_read_buffers(call, s, task.submit.bo_handles, task.submit.bo_handle_count);
    error = error ? error : drm_admit(call, s->handles);
    return error ? error : submit_dispatch(call, task.submit.cfg, &size, s->handles);
}

/* It stores the time, a timestamp that it copies, or a constant. */
struct query_store {
    uint32_t address, size;
    enum { STORE_CONSTANT, STORE_TIME, STORE_COPY } kind;
    uint32_t operand;
};

struct query_job {
    struct drm_job queued;
    const struct memory *memory;
    ARRAY(struct query_store) stores;
};

static bool run_queries(struct queue *queue, struct drm_job *queued)
{
    (void)queue;
    const struct query_job *job = (struct query_job *)queued;
    EACH (store, job->stores) {
        uint64_t value = store->kind == STORE_TIME ? now() : store->operand;
        const uint8_t *from = memory_reach_own(job->memory, store->operand, sizeof value);
        uint8_t *to = memory_reach_own(job->memory, store->address, store->size);
        if (store->kind == STORE_COPY && from)
            memcpy(&value, from, sizeof value);
        if (to)
            memcpy(to, &value, store->size);
    }
    return true;
}

static void free_queries(struct drm_job *job)
{
    ARRAY_FREE(((struct query_job *)job)->stores);
    free(job);
}

/* The three extensions, as far as they are alike. A query is available if its sync object has a
 * fence. */
struct queries {
    union {
        struct drm_v3d_timestamp_query write;
        struct drm_v3d_reset_timestamp_query reset;
        struct drm_v3d_copy_timestamp_query copy;
    };
    uint32_t count, *offsets, *syncs;
};

static int read_queries(struct drm_call *call, const struct submission *s, struct queries *q)
{
    bool writes = s->task == DRM_V3D_EXT_ID_CPU_TIMESTAMP_QUERY,
         copies = s->task == DRM_V3D_EXT_ID_CPU_COPY_TIMESTAMP_QUERY;
    if (s->handles.buffer_count != 1U + copies)
        return EINVAL;
    if (!call->caller->read(call->caller, q, s->task_address,
                            writes   ? sizeof q->write
                            : copies ? sizeof q->copy
                                     : sizeof q->reset))
        return EFAULT;
    q->count = writes ? q->write.count : copies ? q->copy.count : q->reset.count;
    int error =
        drm_read_array(call, (void **)&q->offsets, writes ? q->write.offsets : q->copy.offsets,
                       writes || copies ? q->count : 0, sizeof *q->offsets);
    return error ? error
                 : drm_read_array(call, (void **)&q->syncs,
                                  writes   ? q->write.syncs
                                  : copies ? q->copy.syncs
                                           : q->reset.syncs,
                                  q->count, sizeof *q->syncs);
}

static bool add_stores(struct query_job *job, const struct drm_call *call,
                       const struct submission *s, const struct queries *q, uint32_t i)
{
    enum { STAMP = sizeof(uint64_t) };
    uint32_t base = address_in(call, s->buffers[0], 0);
    if (s->task == DRM_V3D_EXT_ID_CPU_TIMESTAMP_QUERY)
        return ARRAY_PUSH(job->stores, (struct query_store){base + q->offsets[i], STAMP,
                                                            i ? STORE_CONSTANT : STORE_TIME});
    if (s->task == DRM_V3D_EXT_ID_CPU_RESET_TIMESTAMP_QUERY)
        return ARRAY_PUSH(job->stores,
                          (struct query_store){base + q->reset.offset + i * STAMP, STAMP});
    const struct sync_object *object = handles_find(&call->client->sync_objects, q->syncs[i]);
    bool is_available = object && object->fence.exists;
    uint32_t to = base + q->copy.offset + i * q->copy.stride, size = q->copy.do_64bit ? STAMP : 4;
    struct query_store value = {to, size, STORE_COPY,
                                address_in(call, s->buffers[1], q->offsets[i])},
                       flag = {to + size, size, STORE_CONSTANT, is_available};
    return (!(is_available || q->copy.do_partial) || ARRAY_PUSH(job->stores, value)) &&
           (!q->copy.availability_bit || ARRAY_PUSH(job->stores, flag));
}

static int submit_queries(struct drm_call *call, const struct submission *s,
                          const struct queries *q)
{
    struct query_job *job = malloc(sizeof *job);
    if (!job)
        return ENOMEM;
    *job = (struct query_job){{run_queries, free_queries}, &call->device->memory};
    for (uint32_t i = 0; i < q->count; i++)
        if (!add_stores(job, call, s, q, i)) {
            free_queries(&job->queued);
            return ENOMEM;
        }
    int error = drm_submit(call, &job->queued, s->handles);
    if (!error && s->task != DRM_V3D_EXT_ID_CPU_COPY_TIMESTAMP_QUERY)
        sync_set_fences(call, q->syncs, NULL, q->count,
                        (struct fence){s->task == DRM_V3D_EXT_ID_CPU_TIMESTAMP_QUERY,
                                       call->device->queue.counts.submitted});
    return error;
}

static int submit_task(struct drm_call *call, struct submission *s)
{
    if (s->task == DRM_V3D_EXT_ID_CPU_INDIRECT_CSD)
        return submit_indirect(call, s);
    if (!s->task || s->task > DRM_V3D_EXT_ID_CPU_COPY_TIMESTAMP_QUERY)
        return s->task ? drm_lacks(call, "queries of performance counters") : EINVAL;
    struct queries queries = {0};
    int error = read_queries(call, s, &queries);
    error = error ? error : submit_queries(call, s, &queries);
    free(queries.offsets);
    free(queries.syncs);
    return error;
}

int submit_cpu(struct drm_call *call, void *arguments)
{
    const struct drm_v3d_submit_cpu *job = arguments;
    struct submission s = {job->flags, .extensions = job->extensions};
    int error = submission_read_buffers(call, &s, job->bo_handles, job->bo_handle_count);
    error = error ? error : submission_admit(call, &s);
    return submission_conclude(&s, error ? error : submit_task(call, &s));
}
