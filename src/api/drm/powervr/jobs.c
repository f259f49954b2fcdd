/* The jobs of SUBMIT_JOBS. Of the firmware there is only this: they run in order. */
#include "api/drm/powervr/objects.h"

#include "device/save_sources.h"
#include "device/transfers.h"

#include <errno.h>

/* Which dispatches it has shows only as it runs, and a check is to miss one that never does. */
static const char UNBEGUN[] = "a compute job";

struct firmware_job {
    struct drm_job queued;
    struct vm_context *vm;
    uint32_t words[TRANSFER_WORDS]; /* the start of the firmware's stream */
};

static void save_shader(const struct settings *settings, const struct usc_shader *shader)
{
    struct sources *sources =
        sources_create(&(struct source){shader->name, shader->listing.data}, 1);
    if (sources)
        save_sources(settings, sources);
    sources_free(sources);
}

static bool run_dispatch(struct queue *queue, const struct usc_dispatch *dispatch)
{
    struct launcher *launcher = queue->launcher;
    struct job job = rogue_job(dispatch);
    if (launcher->settings->sources_folder.text[0])
        save_shader(launcher->settings, dispatch->shader);
    launcher_note_queue(launcher, job.name, LAUNCH_QUEUED);
    if (queue_launch(queue, &job, job.name))
        return true;
    if (launcher->gpu->refusal.message[0])
        journal_refusal(&launcher->settings->journal, launcher->gpu->refusal.message);
    launcher->gpu->refusal.message[0] = '\0';
    return false;
}

/* As on the chip, a dispatch that fails ends its job. */
static bool run_compute(struct queue *queue, struct drm_job *queued)
{
    enum { CONTROL_STREAM = 4 };
    struct firmware_job *job = (struct firmware_job *)queued;
    struct control_stream stream = {&job->vm->space, &rogue_of(queue->launcher->main.gpu)->shaders};
    memcpy(&stream.next, job->words + CONTROL_STREAM, sizeof stream.next);
    struct diag diag;
    enum stream_state state;
    while ((state = stream_advance(&stream, &diag)) == STREAM_DISPATCHES &&
           run_dispatch(queue, &stream.dispatch))
        continue;
    if (state == STREAM_FAILED)
        journal_refusal(&queue->launcher->settings->journal, diag.message);
    launcher_note_queue(queue->launcher, UNBEGUN, LAUNCH_CANCELLED);
    return state != STREAM_DISPATCHES;
}

static bool run_transfer(struct queue *queue, struct drm_job *queued)
{
    struct firmware_job *job = (struct firmware_job *)queued;
    struct rogue *rogue = rogue_of(queue->launcher->main.gpu);
    struct transfer_job transfer = {&job->vm->space, &rogue->shaders};
    struct diag diag;
    memcpy(transfer.words, job->words, sizeof transfer.words);
    if (!render(&rogue->renderer, &transfer, &diag))
        journal_refusal(&queue->launcher->settings->journal, diag.message);
    else if (transfer.bytes_stored)
        note_transfer(queue->launcher->settings, "SUBMIT_JOBS",
                      transfer.has_shaded ? TRANSFER_COPY : TRANSFER_FILL, transfer.bytes_stored);
    return true;
}

/* It ends like any other job. After a failed submit, a program might wait for ever. */
static bool refuse_draw(struct queue *queue, struct drm_job *queued)
{
    (void)queued;
    journal_refusal(&queue->launcher->settings->journal,
                    "the program draws, and heddle runs only compute shaders, copies and fills");
    return true;
}

static void free_job(struct drm_job *queued)
{
    vm_release(&((struct firmware_job *)queued)->vm->object);
    free(queued);
}

/* Leaves the caller a copy to free, whose items have that size whatever the program's stride. */
static int read_objects(struct drm_call *call, struct drm_pvr_obj_array array, void **copy,
                        size_t size)
{
    enum { MOST_OBJECTS = 1 << 16 };
    if (array.count > MOST_OBJECTS || !(*copy = calloc(array.count + 1, size)))
        return ENOMEM;
    for (uint64_t i = 0; i < array.count; i++)
        if (!call->caller->read(call->caller, (char *)*copy + i * size,
                                array.array + i * array.stride, MIN(array.stride, size)))
            return EFAULT;
    return 0;
}

static int queue_job(struct drm_call *call, const struct drm_pvr_job *given,
                     struct job_handles handles)
{
    struct firmware_job blank = {{given->type == DRM_PVR_JOB_TYPE_COMPUTE         ? run_compute
                                  : given->type == DRM_PVR_JOB_TYPE_TRANSFER_FRAG ? run_transfer
                                                                                  : refuse_draw,
                                  free_job},
                                 vm_of_context(call->client, given->context_handle)};
    if (!blank.vm || given->type > DRM_PVR_JOB_TYPE_TRANSFER_FRAG)
        return EINVAL;
    if (!call->caller->read(call->caller, blank.words, given->cmd_stream,
                            MIN(given->cmd_stream_len, sizeof blank.words)))
        return EFAULT;
    struct firmware_job *job = malloc(sizeof *job);
    if (!job)
        return ENOMEM;
    *job = blank;
    job->vm->references++;
    if (given->type == DRM_PVR_JOB_TYPE_COMPUTE)
        launcher_note_queue(&call->device->launcher, UNBEGUN, LAUNCH_QUEUED);
    return drm_submit(call, &job->queued, handles);
}

static int submit_job(struct drm_call *call, const struct drm_pvr_job *given)
{
    struct drm_pvr_sync_op *ops = NULL;
    int error = read_objects(call, given->sync_ops, (void **)&ops, sizeof *ops);
    uint32_t *signals = error ? NULL : calloc(given->sync_ops.count + 1, sizeof *signals);
    uint64_t *points = signals ? calloc(given->sync_ops.count + 1, sizeof *points) : NULL;
    struct job_handles handles = {.signals = signals, .points = points};
    for (uint32_t i = 0; points && i < given->sync_ops.count; i++)
        if (ops[i].flags & DRM_PVR_SYNC_OP_FLAG_SIGNAL) {
            points[handles.signal_count] = ops[i].value;
            signals[handles.signal_count++] = ops[i].handle;
        }
    if (!error)
        error = points ? drm_admit(call, handles) : ENOMEM;
    if (!error)
        error = queue_job(call, given, handles);
    free(ops);
    free(signals);
    free(points);
    return error;
}

int pvr_submit(struct drm_call *call, void *arguments)
{
    const struct drm_pvr_ioctl_submit_jobs_args *submit = arguments;
    struct drm_pvr_job *jobs = NULL;
    int error = submit->jobs.count ? read_objects(call, submit->jobs, (void **)&jobs, sizeof *jobs)
                                   : EINVAL;
    for (uint32_t i = 0; !error && i < submit->jobs.count; i++)
        error = submit_job(call, &jobs[i]);
    free(jobs);
    return error;
}
