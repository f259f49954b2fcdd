/* The V3D's side of a captured launch. A job may reach any of its driver's buffers, so all are
 * kept. */
#include "target/capturer.h"
#include "target/v3d/loader.h"

enum { HAS_ALL_BUFFERS = 1, IS_COMPILED = 2 };

/* Beside the program's buffers, a driver has its own for spills and shared memory. What is left in
 * those depends on the order of the threads. */
static bool list_outputs(const struct job *job, const region_list *all, region_list *outputs)
{
    struct allocations known =
        job->buffers.count ? job->buffers : (struct allocations){all->at, all->count};
    for (uint32_t i = 0; i < known.count; i++)
        if (!ARRAY_PUSH(*outputs, known.blocks[i]))
            return false;
    return true;
}

static bool save(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct job *job = &gpu->job;
    struct bytes *out = &saved->writer->sections[SECTION_JOB];
    bytes_append(out, job->registers, sizeof job->registers);
    bytes_put_u32(out, (job->has_all_buffers ? HAS_ALL_BUFFERS : 0U) |
                           (job->is_compiled ? IS_COMPILED : 0U));
    bytes_put_blob(out, job->buffers.blocks, job->buffers.count * sizeof(struct region));

    struct v3d_program program;
    region_list all = {0};
    bool had_memory = v3d_identify(v3d_of(gpu), job->registers, &program) &&
                      regions_list(gpu->setup.memory, &all) &&
                      list_outputs(job, &all, &saved->outputs);
    saved->name = path_format("%s", program.name);
    regions_save(saved->writer, gpu->setup.memory, &all);
    ARRAY_FREE(all);
    return had_memory || FAIL_NO_MEMORY(diag);
}

static bool restore(struct gpu *gpu, const struct capture *capture, struct restored_job *restored,
                    struct diag *diag)
{
    struct job *job = &restored->job;
    struct reader in = capture_reader(capture, SECTION_JOB);
    region_list buffers = {0};
    reader_fill(&in, job->registers, sizeof job->registers);
    uint32_t flags = reader_u32(&in);
    reader_regions(&in, &buffers);
    restored->own = buffers.at;
    job->buffers = (struct allocations){buffers.at, buffers.count};
    job->has_all_buffers = flags & HAS_ALL_BUFFERS;
    job->is_compiled = flags & IS_COMPILED;
    if (job->is_compiled && !buffers.count)
        restored->caveat =
            "the size of no buffer is known, so only overruns of whole pages are found";
    return ((!in.failed && v3d_has_groups(job->registers)) ||
            FAIL_DAMAGED(diag, "its job makes no sense")) &&
           capture_check_isa(capture, gpu, diag) &&
           regions_restore_in_place(capture, gpu->setup.memory, diag);
}

static void release(struct restored_job *restored)
{
    free(restored->own);
}

static void list(struct gpu *gpu, const struct restored_job *restored, struct bytes *out)
{
    struct v3d_program program;
    if (v3d_identify(v3d_of(gpu), restored->job.registers, &program))
        v3d_list(v3d_of(gpu), program.address, program.identity.length, out);
    else
        out->failed = true;
}

const struct capturer v3d_capturer = {save, restore, release, .listing = list};
