/* What only a target knows of a captured launch: what its job is made of, and where its memory is.
 * An OpenCL kernel needs none of this; see device/kernel_capture.h. */
#pragma once

#include "capture/regions.h"
#include "target/target.h"

/* What a target says of the GPU's job, before it has started. */
struct saved_job {
    struct capture_writer *writer;
    struct path name;    /* starts as the job's, or empty */
    region_list outputs; /* where its results will be: in address order, and apart */
};

struct restored_job {
    struct job job;     /* starts with its name and the files to quote */
    void *own;          /* what that points to */
    const char *caveat; /* something that a check of it cannot find; may be NULL */
};

struct capturer {
    /* Fills the sections JOB and MEMORY, and any of REGIONS, STATES and FILES. False if it cannot.
     * For an OpenCL kernel it adds at most files. */
    bool (*save)(struct gpu *gpu, struct saved_job *saved, struct diag *diag);

    /* Into a GPU that has run nothing. Its machine may be any of this target's, and is refused if
     * the code does not suit it. The job is released even after a failure. */
    bool (*restore)(struct gpu *gpu, const struct capture *capture, struct restored_job *restored,
                    struct diag *diag);
    void (*release)(struct restored_job *restored);

    /* One of these two. The first prints a restored job's disassembly. The second appends it, where
     * reports count its lines. */
    void (*list)(struct gpu *gpu, const struct restored_job *restored);
    void (*listing)(struct gpu *gpu, const struct restored_job *restored, struct bytes *out);
};

/* For code that has no mark of its own: whether the GPU has the captured one's instruction set. */
static inline bool capture_check_isa(const struct capture *capture, const struct gpu *gpu,
                                     struct diag *diag)
{
    return gpu->setup.isa == capture->machine.isa ||
           FAIL(diag, "it has machine code for %s, which %s cannot run; leave the machine out",
                capture->machine.isa->name, gpu->setup.machine->name);
}

/* Copies a page of the memory that the GPU's job runs in. */
static inline void gpu_read_page(struct gpu *gpu, uint32_t address, uint8_t page[GUEST_PAGE])
{
    if (gpu->target->memory && !gpu->setup.parameters /* which OpenCL's memory has */)
        memcpy(page, gpu->target->memory(gpu, address, GUEST_PAGE), GUEST_PAGE);
    else
        regions_read_page(gpu->setup.memory, address, page);
}
