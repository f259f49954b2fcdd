#include "api/drm/queue.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

/* It is not on its thread's stack, which a signal's handler may leave by longjmp. Nor is its
 * context. */
struct waiter {
    struct waiter *next;
    bool (*holds)(void *context);
    void *context;
    uint64_t limit, host_start, chip_start;
    sem_t is_woken;
};

static uint64_t time_waited(const struct queue *queue, const struct waiter *waiter)
{
    uint64_t on_host = now() - waiter->host_start,
             on_chip = queue->chip_time + queue->job_time - waiter->chip_start;
    return queue->first ? MIN(on_host, on_chip) : on_host;
}

static bool is_over(const struct queue *queue, const struct waiter *waiter)
{
    return waiter->holds(waiter->context) || time_waited(queue, waiter) >= waiter->limit;
}

void queue_wake(struct queue *queue)
{
    for (struct waiter *waiter = queue->waiters; waiter; waiter = waiter->next)
        if (is_over(queue, waiter) || !queue->first)
            sem_post(&waiter->is_woken);
}

/* The code may have changed while the job was waiting, and then it has run under another name. */
static void note_begun(struct launcher *launcher, const char *queued_name)
{
    const char *name = launcher->gpu->job.name;
    if (same_text(name, queued_name))
        return;
    launcher_note_queue(launcher, queued_name, LAUNCH_CANCELLED);
    launcher_note_queue(launcher, name, LAUNCH_QUEUED);
}

bool queue_launch(struct queue *queue, const struct job *job, const char *name)
{
    struct launcher *launcher = queue->launcher;
    pthread_mutex_unlock(queue->lock);
    launcher_start_as(launcher, job, launcher_choose(launcher, name, NULL));
    while (launcher_run(launcher, now() + 20 * MILLISECOND) == RUN_PAUSED) {
        pthread_mutex_lock(queue->lock);
        queue->job_time = queue->least_time(launcher->gpu);
        queue_wake(queue);
        pthread_mutex_unlock(queue->lock);
    }
    pthread_mutex_lock(queue->lock);
    note_begun(launcher, name);
    queue->chip_time += queue->least_time(launcher->gpu);
    queue->job_time = 0;
    return launcher->state == RUN_DONE;
}

static void close_due_files(struct queue *queue)
{
    for (uint32_t i = queue->held_files.count; i-- > 0;)
        if (queue->held_files.at[i].job <= queue->counts.finished) {
            close(queue->held_files.at[i].file);
            queue->held_files.at[i] = queue->held_files.at[--queue->held_files.count];
        }
}

bool queue_close_after(struct queue *queue, uint64_t job, int file)
{
    if (!ARRAY_PUSH(queue->held_files, (struct held_file){job, file})) {
        close(file);
        return false;
    }
    close_due_files(queue);
    return true;
}

static void *run_jobs(void *context)
{
    struct queue *queue = context;
    pthread_mutex_lock(queue->lock);
    for (;;) {
        while (!queue->first)
            pthread_cond_wait(&queue->has_job, queue->lock);
        struct drm_job *job = queue->first;
        bool is_done = job->run(queue, job);
        queue->first = job->next;
        queue->counts.finished++;
        queue->after_job(job->client, !is_done);
        job->free(job);
        close_due_files(queue);
        queue_wake(queue);
    }
    return NULL;
}

bool queue_submit(struct queue *queue, struct drm_job *job)
{
    if (!queue->has_thread && !(queue->has_thread = thread_start(NULL, run_jobs, queue))) {
        job->free(job);
        return false;
    }
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    queue->counts.submitted++;
    pthread_cond_signal(&queue->has_job);
    return true;
}

/* False after a signal. Like the ioctl, sem_wait goes on if the handler has SA_RESTART. With no job
 * to tell the time, the host's clock does. */
static bool sleep_as(struct queue *queue, struct waiter *waiter)
{
    uint64_t end = waiter->host_start + MIN(waiter->limit, (uint64_t)INT64_MAX);
    struct timespec deadline = {(time_t)(end / SECOND), (long)(end % SECOND)};
    bool is_idle = !queue->first;
    pthread_mutex_unlock(queue->lock);
    int result = is_idle ? sem_clockwait(&waiter->is_woken, CLOCK_MONOTONIC, &deadline)
                         : sem_wait(&waiter->is_woken);
    bool is_interrupted = result != 0 && errno == EINTR;
    pthread_mutex_lock(queue->lock);
    return !is_interrupted;
}

static void remove_waiter(struct queue *queue, struct waiter *waiter)
{
    struct waiter **link = &queue->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
    sem_destroy(&waiter->is_woken);
    free(waiter);
}

int queue_wait(struct queue *queue, struct caller *caller, bool (*holds)(void *context),
               void *context, uint64_t *nanoseconds)
{
    if (holds(context))
        return 0;
    struct waiter *waiter = *nanoseconds ? malloc(sizeof *waiter) : NULL;
    if (!waiter)
        return *nanoseconds ? ENOMEM : ETIME;
    *waiter = (struct waiter){queue->waiters, holds, context,
                              *nanoseconds,   now(), queue->chip_time + queue->job_time};
    sem_init(&waiter->is_woken, false, 0);
    queue->waiters = waiter;
    if (caller && caller->begin_wait)
        caller->begin_wait(caller);
    bool is_interrupted = false;
    while (!is_interrupted && !is_over(queue, waiter))
        is_interrupted = !sleep_as(queue, waiter);
    *nanoseconds -= MIN(*nanoseconds, time_waited(queue, waiter));
    remove_waiter(queue, waiter);
    if (holds(context))
        return 0;
    queue->abandoned = queue->counts.submitted;
    return is_interrupted ? EINTR : ETIME;
}

struct awaited_job {
    const struct queue *queue;
    uint64_t job;
};

static bool has_finished(void *context)
{
    const struct awaited_job *awaited = context;
    return awaited->job <= awaited->queue->counts.finished;
}

int queue_wait_for_job(struct queue *queue, struct caller *caller, uint64_t job,
                       uint64_t *nanoseconds)
{
    struct awaited_job *awaited = malloc(sizeof *awaited);
    if (!awaited)
        return ENOMEM;
    *awaited = (struct awaited_job){queue, job};
    int error = queue_wait(queue, caller, has_finished, awaited, nanoseconds);
    free(awaited);
    return error;
}

/* A program that has given up on a job is not made to wait for it again. */
void queue_flush(struct queue *queue)
{
    if (queue->abandoned <= queue->counts.finished)
        queue_wait_for_job(queue, NULL, queue->counts.submitted, &(uint64_t){SECOND});
}
