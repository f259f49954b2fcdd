/* The jobs of the device, which run in order on a thread of their own, and the waits for them. */
#pragma once

#include "api/drm/buffers.h"
#include "device/launcher.h"

struct queue;

/* A driver's own struct starts with this. */
struct drm_job {
    /* False if it has hung. It may let go of the lock meanwhile. */
    bool (*run)(struct queue *queue, struct drm_job *job);
    void (*free)(struct drm_job *job);
    struct drm_job *next;
    uint64_t client;
};

/* It starts with the first five, and zeros. Every function needs the lock, held once. */
struct queue {
    pthread_mutex_t *lock;
    pthread_cond_t has_job;
    struct launcher *launcher;
    uint64_t (*least_time)(struct gpu *gpu);
    /* Called with the lock, once the job counts as finished and before any wait for it ends. */
    void (*after_job)(uint64_t client, bool has_hung);

    struct job_counts counts;
    struct drm_job *first, *last; /* those that have yet to finish */
    struct waiter *waiters;
    ARRAY(struct held_file {
        uint64_t job;
        int file;
    }) held_files;
    uint64_t chip_time, job_time; /* least_time of the finished jobs, and of the running one */
    uint64_t abandoned;           /* the last job there was when a wait ended early */
    bool has_thread;
};

/* The job gets the number counts.submitted. False, and it is freed, if memory runs out. */
bool queue_submit(struct queue *queue, struct drm_job *job);

/* For a job's `run`. The name is that of its code when it was queued. */
bool queue_launch(struct queue *queue, const struct job *job, const char *name);

/* Closes a descriptor once that job has finished. False, and it is closed, if memory runs out. */
bool queue_close_after(struct queue *queue, uint64_t job, int file);

/* Gives 0 once a condition holds, or else ETIME, EINTR or ENOMEM, and leaves the time that remains.
 * It lets go of the lock meanwhile. The condition is tried after each job, and by queue_wake.
 *
 * A program's limit is meant for the chip. So while jobs run, it ends only when that time has
 * passed on the host, and they have also done as much as the chip could in it. */
int queue_wait(struct queue *queue, struct caller *caller, bool (*holds)(void *context),
               void *context, uint64_t *nanoseconds);
int queue_wait_for_job(struct queue *queue, struct caller *caller, uint64_t job,
                       uint64_t *nanoseconds);
void queue_wake(struct queue *queue);

/* Gives the jobs that are left as long as Linux does when a process ends. */
void queue_flush(struct queue *queue);
