#include "cli/sweep/workers.h"

#include "base/child.h"
#include "cli/cli.h"
#include "cli/sweep/point.h"
#include "cli/sweep/progress.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each round is shifted by one, or else a task might get only the slowest value of the last key. */
uint32_t task_of_point(uint32_t point, uint32_t task_count)
{
    return (point + point / task_count) % task_count;
}

static bool run_and_record(const struct request *request, uint32_t point, struct watch *watch,
                           int log, struct diag *diag)
{
    json_t *record = point_run(request, point);
    if (!record)
        return FAIL(diag, "cannot run a point: %m");
    json_object_set_new(record, "written", watch_changes(watch));
    bool is_recorded = store_append(log, record) || FAIL(diag, "cannot record a point: %m");
    json_decref(record);
    return is_recorded;
}

static int work_with(const struct request *request, const struct store *store, struct work *work,
                     struct watch *watch)
{
    int log = store_create_log(store);
    if (log < 0)
        return complain("cannot write to %s: %m", store->folder.text);
    struct diag diag;
    bool is_fine = true;
    for (uint32_t point; is_fine && (point = work->next++) < request->sweep.point_count;)
        if (!request->sweep.points[point].is_finished &&
            task_of_point(point, work->task_count) == work->task)
            is_fine = run_and_record(request, point, watch, log, &diag);
    close(log);
    return is_fine ? EXIT_FINE : complain("%s", diag.message);
}

int worker_run(const struct request *request, const struct store *store, struct work *work)
{
    struct watch watch;
    int status = watch_start(&watch, request) ? work_with(request, store, work, &watch)
                                              : complain("out of memory");
    watch_end(&watch);
    return status;
}

typedef ARRAY(pid_t) pid_list;

static void reap(pid_list *workers)
{
    for (uint32_t i = workers->count; i-- > 0;)
        if (waitpid(workers->at[i], NULL, WNOHANG) != 0)
            ARRAY_REMOVE(*workers, i);
}

static void await_workers(const struct request *request, struct store *store, pid_list *workers)
{
    struct progress progress = progress_start(store, request->quiet);
    while (workers->count && progress_wait(&progress, 200 * MILLISECOND))
        reap(workers);
    progress_end(&progress);
    EACH (worker, *workers)
        kill(*worker, SIGKILL);
    EACH (worker, *workers)
        waitpid(*worker, NULL, 0);
    store_update(store);
}

/* If not all can be started, fewer do the work. */
static bool start_workers(const struct request *request, const struct store *store,
                          struct work *work, const sigset_t *signal_mask, pid_list *workers)
{
    uint32_t count = MIN(request->threads, request->sweep.point_count - store->finished_count);
    struct watch watch;
    bool is_ready = watch_start(&watch, request) && ARRAY_RESERVE(*workers, count);
    for (pid_t worker;
         is_ready && workers->count < count && (worker = fork_dependent(SIGKILL)) >= 0;) {
        if (worker == 0) {
            sigprocmask(SIG_SETMASK, signal_mask, NULL);
            _exit(work_with(request, store, work, &watch));
        }
        workers->at[workers->count++] = worker;
    }
    watch_end(&watch);
    return workers->count || !count;
}

bool workers_run(const struct request *request, struct store *store, const sigset_t *signal_mask,
                 struct diag *diag)
{
    struct work *work =
        mmap(NULL, sizeof *work, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (work == MAP_FAILED)
        return FAIL_NO_MEMORY(diag);
    work->task_count = 1;
    pid_list workers = {0};
    bool are_started = start_workers(request, store, work, signal_mask, &workers) ||
                       FAIL(diag, "cannot start a process: %m");
    await_workers(request, store, &workers);
    ARRAY_FREE(workers);
    munmap(work, sizeof *work);
    return are_started;
}
