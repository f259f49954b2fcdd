/* The device behind the DRM nodes, of which a process has one, and what a driver adds to it. All
 * that takes a call or a device runs under the device's lock, and int is 0 or an errno. */
#pragma once

#include "api/drm/clients.h"
#include "api/drm/mappings.h"
#include "api/drm/parts.h"
#include "api/drm/queue.h"
#include "api/node/caller.h"

struct drm_device {
    /* Recursive, since our own calls of mmap and munmap come back through the preloaded part. */
    pthread_mutex_t lock;
    const struct drm_driver *driver; /* once it is open */
    struct settings settings;
    struct diag refusal; /* why no job may run, or empty */
    struct memory memory;
    struct launcher launcher;
    struct queue queue;
    struct buffers buffers;
    struct mappings mappings;
    struct clients clients;
    bool has_known_parts; /* or has warned of their lack */
};

struct drm_call {
    struct drm_device *device;
    struct caller *caller;
    uint64_t client_id;
    struct client *client; /* not to be used after a wait */
    uint64_t fence;        /* for the ioctl of a sync file, its job */
    size_t argument_size;  /* as the caller has it */
    uint32_t subject;      /* for the reply */
};

/* As in the kernel, a caller's shorter struct is filled up with zeros to this size, and the rest of
 * a longer one is left alone. */
enum { LARGEST_ARGUMENTS = 128 };

/* A table of them ends with a NULL function. */
struct drm_ioctl {
    unsigned long request; /* of which only the number counts */
    int (*run)(struct drm_call *call, void *arguments);
};

struct drm_driver {
    const char *name, *date, *description;
    const char *job_for; /* what a machine lacks that cannot run its jobs */
    const struct drm_ioctl *ioctls;
    /* The nanoseconds that the chip would need at least to get as far with its launch. */
    uint64_t (*least_time)(struct gpu *gpu);
    bool has_timelines;
};

extern const struct drm_driver v3d_driver, powervr_driver;

/* ioctls.c: those of DRM itself, and then the driver's. */
int drm_control(struct drm_call *call, uint32_t command, uint64_t address);

/* Says so on stderr, and gives EINVAL. */
int drm_lacks(const struct drm_call *call, const char *what);

/* Leaves a copy of the program's array for the caller to free, even after a failure. */
int drm_read_array(struct drm_call *call, void **copy, uint64_t address, uint32_t count,
                   size_t size);

/* As queue_wait, for the jobs that have named the buffer. One of the client's that has hung gives
 * ETIME once, as the reset of a real GPU does. */
int drm_wait_for_buffer(struct drm_call *call, struct buffer *buffer, uint64_t *nanoseconds);

/* For a shader's job: a check warns once if no layer has told of any buffer. */
void drm_expect_parts(struct drm_device *device, const struct part_list *parts);

/* What a job names, as arrays of handles. */
struct job_handles {
    const uint32_t *buffers, *signals;
    uint32_t buffer_count, signal_count;
    const uint64_t *points; /* of those signals; may be NULL */
};

/* Whether the job may be submitted. Refuses it for good if the machine cannot run it. */
int drm_admit(struct drm_call *call, struct job_handles handles);
/* Takes over a job from malloc. */
int drm_submit(struct drm_call *call, struct drm_job *job, struct job_handles handles);
