/* heddle sweep. Workers, here or under Slurm, put finished points into the store, and the command
 * only reads them from there. So a sweep that is resumed is no different from any other. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/supervise.h"
#include "cli/sweep/results.h"
#include "cli/sweep/slurm.h"
#include "cli/sweep/workers.h"

#include <fcntl.h>
#include <unistd.h>

#define HOW_TO_RESUME "the same command resumes the sweep"

static bool plan_holds(const struct store *store, const json_t *fingerprint, struct diag *change)
{
    return fingerprint_holds(json_object_get(store->plan, "fingerprint"), fingerprint,
                             &store->writes, change);
}

/* Whether the points in the store, and those that a job may still add, stand. */
static bool may_resume(const struct request *request, const struct store *store,
                       const json_t *fingerprint)
{
    struct diag change;
    if (!store->plan || request->restarts)
        return false;
    bool holds = plan_holds(store, fingerprint, &change);
    if (store->finished_count && !holds)
        complain("starting over, since %s has changed", change.message);
    else if (store->finished_count && !request->quiet)
        complain("resuming after %u of %u points", store->finished_count,
                 request->sweep.point_count);
    return holds;
}

static bool prepare(const struct request *request, struct store *store, struct diag *diag)
{
    json_t *fingerprint = fingerprint_take(request);
    if (!fingerprint)
        return FAIL_NO_MEMORY(diag);
    bool resumes = may_resume(request, store, fingerprint);
    if (!resumes || !request->uses_slurm)
        slurm_cancel(store);
    bool is_ready = resumes || store_start_over(store, fingerprint, diag);
    json_decref(fingerprint);
    return is_ready;
}

/* A signal that ends the sweep is held until the workers are gone, and then ends this process. */
static bool run_points(const struct request *request, struct store *store, struct diag *diag)
{
    sigset_t mask = supervise_hold_signals();
    bool has_run = request->uses_slurm ? slurm_run(request, store, diag)
                                       : workers_run(request, store, &mask, diag);
    if (supervise_is_told_to_end())
        complain("interrupted after %u of %u points; " HOW_TO_RESUME, store->finished_count,
                 request->sweep.point_count);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return has_run;
}

static void warn_of_changes(const struct request *request, const struct store *store)
{
    json_t *fingerprint = fingerprint_take(request);
    struct diag change;
    if (fingerprint && !plan_holds(store, fingerprint, &change))
        complain("warning: %s has changed during the sweep, so its points may not be comparable",
                 change.message);
    json_decref(fingerprint);
}

/* The store stays for as long as it has something that the results lack. */
static int conclude(const struct request *request, struct store *store)
{
    uint32_t count = request->sweep.point_count, missing = count - store->finished_count;
    signal(SIGPIPE, SIG_IGN);
    bool are_written = results_write(request);
    warn_of_changes(request, store);
    if (store->failed_count)
        complain("%u of %u point%s failed", store->failed_count, count, PLURAL(count));
    if (missing)
        return complain("%u of %u point%s did not run; " HOW_TO_RESUME, missing, count,
                        PLURAL(count));
    if (!are_written)
        return EXIT_USAGE;
    store_remove(store);
    return store->failed_count ? EXIT_FOUND : EXIT_FINE;
}

static int run_with_store(struct request *request)
{
    struct store store;
    struct diag diag;
    bool is_open = store_open(&store, request, &diag);
    int status = is_open && request->task ? slurm_run_task(request, &store)
                 : is_open && prepare(request, &store, &diag) && run_points(request, &store, &diag)
                     ? conclude(request, &store)
                     : complain("%s", diag.message);
    store_close(&store);
    return status;
}

int command_sweep(char **argv)
{
    struct request request;
    struct diag diag;
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child has a status */
    bool is_accepted = request_parse(&request, argv, &diag) &&
                       (request.task || (results_check(&request, &diag) &&
                                         (!request.uses_slurm || slurm_check(&diag))));
    int status = is_accepted ? run_with_store(&request) : complain("%s", diag.message);
    request_free(&request);
    return status;
}
