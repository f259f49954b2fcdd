#include "api/drm/v3d/jobs.h"

#include "api/drm/parts.h"
#include "device/save_sources.h"
#include "device/transfers.h"

#include <errno.h>

struct dispatch_job {
    struct drm_job queued;
    struct job job;
    struct v3d_program program; /* as it was queued */
    struct part_list parts;
    struct indirect_size indirect; /* unless its address is 0 */
};

static void save_listing(const struct launcher *launcher, const struct job *job)
{
    const struct v3d *v3d = v3d_of(launcher->main.gpu);
    struct v3d_program program;
    struct bytes text = {0};
    if (v3d_identify(v3d, job->registers, &program))
        v3d_list(v3d, program.address, program.identity.length, &text);
    save_source(launcher->settings, &(struct source){program.name, bytes_text(&text)});
    bytes_free(&text);
}

static void read_size(const struct gpu *gpu, struct dispatch_job *job)
{
    const struct memory *memory = gpu->setup.memory;
    uint32_t counts[3] = {0};
    const uint8_t *given = memory_reach_own(memory, job->indirect.address, sizeof counts);
    if (given)
        memcpy(counts, given, sizeof counts);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint8_t *uniform = memory_reach_own(memory, job->indirect.uniforms[axis], sizeof *counts);
        if (uniform)
            memcpy(uniform, &counts[axis], sizeof *counts);
    }
    v3d_set_groups(v3d_version_of(gpu->setup.isa), job->job.registers, counts,
                   job->indirect.group_size);
}

/* Linux skips a job without work-groups. */
static bool run_dispatch(struct queue *queue, struct drm_job *queued)
{
    struct dispatch_job *job = (struct dispatch_job *)queued;
    if (job->indirect.address)
        read_size(queue->launcher->main.gpu, job);
    if (!v3d_has_groups(job->job.registers)) {
        if (job->program.name[0])
            launcher_note_queue(queue->launcher, job->program.name, LAUNCH_CANCELLED);
        return true;
    }
    if (queue->launcher->settings->sources_folder.text[0])
        save_listing(queue->launcher, &job->job);
    return queue_launch(queue, &job->job, job->program.name);
}

static void free_dispatch(struct drm_job *job)
{
    ARRAY_FREE(((struct dispatch_job *)job)->parts.regions);
    free(job);
}

/* A check or a profile is to miss a job that never begins. It goes by the name of its code. */
static void note_queued(struct drm_device *device, struct dispatch_job *job)
{
    if (v3d_has_groups(job->job.registers)) {
        (void)v3d_identify(v3d_of(device->launcher.main.gpu), job->job.registers, &job->program);
        launcher_note_queue(&device->launcher, job->program.name, LAUNCH_QUEUED);
    } else if (device->settings.checks) {
        journal_misuse(&device->settings.journal,
                       (struct finding){.reason = "the job has 0 work-groups along an axis, so "
                                                  "Linux skips it",
                                        SEVERITY_WARNING,
                                        .call = "SUBMIT_CSD"});
    }
}

/* Of the hosts that there are, only a compiler's driver has sync objects. */
int submit_dispatch(struct drm_call *call, const uint32_t config[JOB_REGISTERS],
                    const struct indirect_size *indirect, struct job_handles handles)
{
    struct drm_device *device = call->device;
    struct dispatch_job *job = calloc(1, sizeof *job);
    if (!job)
        return ENOMEM;
    job->queued = (struct drm_job){run_dispatch, free_dispatch};
    if (settings_track(&device->settings) && !parts_list(&device->buffers, &job->parts)) {
        free_dispatch(&job->queued);
        return ENOMEM;
    }
    memcpy(job->job.registers, config, sizeof job->job.registers);
    if (indirect)
        job->indirect = *indirect;
    job->job.buffers = (struct allocations){job->parts.regions.at, job->parts.regions.count};
    job->job.is_compiled = call->client->sync_objects.objects.count;
    job->job.has_all_buffers = job->parts.is_complete;
    if (job->job.is_compiled)
        drm_expect_parts(device, &job->parts);
    if (settings_observe(&device->settings) || settings_capture(&device->settings))
        note_queued(device, job);
    return drm_submit(call, &job->queued, handles);
}

struct transfer_job {
    struct drm_job queued;
    struct transfer transfer;
    bool is_for_tfu;
    struct control_list binning, rendering;
    struct tfu_job registers;
};

static const char *call_of(const struct transfer_job *job)
{
    return job->is_for_tfu ? "SUBMIT_TFU" : "SUBMIT_CL";
}

static void report_stray(const struct journal *journal, const struct transfer_job *job)
{
    struct stray_access stray = job->transfer.stray;
    struct diag text;
    diag_set(&text, "a copy or a fill %s address 0x%08x, which is outside every buffer",
             stray.access == ACCESS_READ ? "reads" : "writes", stray.address);
    journal_misuse(journal, (struct finding){.reason = text.message, .call = call_of(job)});
}

/* One that is refused ends like any other. After a failed submit, Mesa would wait for ever. */
static bool run_transfer(struct queue *queue, struct drm_job *queued)
{
    struct transfer_job *job = (struct transfer_job *)queued;
    const struct settings *settings = queue->launcher->settings;
    job->transfer.deadline = settings->timeout ? now() + settings->timeout : 0;
    pthread_mutex_unlock(queue->lock);
    bool is_done = job->is_for_tfu ? transfer_format(&job->transfer, &job->registers)
                                   : transfer_bin(&job->transfer, job->binning) &&
                                         transfer_render(&job->transfer, job->rendering);
    pthread_mutex_lock(queue->lock);
    if (job->transfer.bytes_stored)
        note_transfer(settings, call_of(job),
                      job->transfer.has_loaded ? TRANSFER_COPY : TRANSFER_FILL,
                      job->transfer.bytes_stored);
    if (!is_done)
        journal_refusal(&settings->journal, job->transfer.refusal.message);
    if (job->transfer.stray.has_happened && settings->checks)
        report_stray(&settings->journal, job);
    return true;
}

static void free_transfer(struct drm_job *job)
{
    free(job);
}

static struct transfer_job blank_transfer(const struct drm_device *device)
{
    return (struct transfer_job){{run_transfer, free_transfer},
                                 {v3d_version_of(device->settings.machine.isa), &device->memory}};
}

static int submit_transfer(struct drm_call *call, const struct transfer_job *job,
                           struct job_handles handles)
{
    struct transfer_job *copy = malloc(sizeof *copy);
    if (!copy)
        return ENOMEM;
    *copy = *job;
    return drm_submit(call, &copy->queued, handles);
}

int submit_lists(struct drm_call *call, struct control_list binning, struct control_list rendering,
                 struct job_handles handles)
{
    struct transfer_job job = blank_transfer(call->device);
    job.binning = binning;
    job.rendering = rendering;
    return submit_transfer(call, &job, handles);
}

int submit_tfu(struct drm_call *call, const struct tfu_job *registers, struct job_handles handles)
{
    struct transfer_job job = blank_transfer(call->device);
    job.is_for_tfu = true;
    job.registers = *registers;
    return submit_transfer(call, &job, handles);
}
