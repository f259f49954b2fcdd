/* The VideoCore IV's side of a captured launch. A job may reach any buffer, so all are kept. */
#include "target/capturer.h"
#include "target/vc4/loader.h"

static bool save(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct job *job = &gpu->job;
    const struct vc4_request *requests = (const void *)job->more_registers;
    struct bytes *out = &saved->writer->sections[SECTION_JOB];
    bytes_append(out, job->registers, sizeof job->registers);
    bytes_append(out, requests, job->registers[VC4_REQUESTS] * sizeof *requests);

    struct vc4_program program;
    bool had_memory = vc4_identify(gpu, requests->code, &program) &&
                      regions_list(gpu->setup.memory, &saved->outputs);
    saved->name = path_format("%s", program.name);
    regions_save(saved->writer, gpu->setup.memory, &saved->outputs);
    return had_memory || FAIL_NO_MEMORY(diag);
}

static bool restore(struct gpu *gpu, const struct capture *capture, struct restored_job *restored,
                    struct diag *diag)
{
    struct job *job = &restored->job;
    struct reader in = capture_reader(capture, SECTION_JOB);
    reader_fill(&in, job->registers, sizeof job->registers);
    uint32_t count = job->registers[VC4_REQUESTS];
    if (!(job->more_registers = restored->own =
              calloc(VC4_MOST_REQUESTS, sizeof(struct vc4_request))))
        return FAIL_NO_MEMORY(diag);
    reader_fill(&in, restored->own,
                MIN(count, (uint32_t)VC4_MOST_REQUESTS) * sizeof(struct vc4_request));
    if (job->registers[VC4_FLAGS] & ~(uint32_t)(VC4_NEEDS_INTERRUPT | VC4_FOLLOWS_RESET))
        restored->caveat = "the caches start empty, so what earlier jobs left there is not found";
    return ((!in.failed && count - 1 < VC4_MOST_REQUESTS) ||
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
    struct vc4_program program;
    out->failed |= !vc4_identify(gpu, ((const struct vc4_request *)restored->own)->code, &program);
    vc4_list(gpu, program.address, program.length, out);
}

const struct capturer vc4_capturer = {save, restore, release, .listing = list};
