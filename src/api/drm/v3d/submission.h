/* What the ioctls that submit a job have in common. */
#pragma once

#include "api/drm/device.h"

#include <v3d_drm.h>

/* It starts with the first four and perhaps its buffers, and zeros. */
struct submission {
    uint32_t flags, perfmon, out_sync;
    uint64_t extensions;
    struct job_handles handles;
    uint32_t *buffers, *signals; /* copies of the program's arrays, or NULL */
    /* The extension that says what a job for the CPU is to do, if there is one. */
    uint32_t task;
    uint64_t task_address;
};

int submission_read_buffers(struct drm_call *call, struct submission *submission, uint64_t address,
                            uint32_t count);
/* Reads the extensions, and then is as drm_admit. */
int submission_admit(struct drm_call *call, struct submission *submission);
/* Frees the copies, and passes the error on. */
int submission_conclude(struct submission *submission, int error);

/* cpu_jobs.c: the ioctl SUBMIT_CPU. */
int submit_cpu(struct drm_call *call, void *arguments);
