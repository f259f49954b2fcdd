/* Runs a sweep's points as a job array. Each task is a worker, so the nodes must see heddle, the
 * working folder and the store under the same names. The job is named for the store's plan, by
 * which a later command finds it again. */
#pragma once

#include "cli/sweep/store.h"

/* Whether Slurm's commands are installed. */
bool slurm_check(struct diag *diag);

/* Waits for a job that an earlier command has left, submits the points that are still missing, and
 * waits for those. A signal that ends the sweep cancels the job; those signals must be held. */
bool slurm_run(const struct request *request, struct store *store, struct diag *diag);

/* Cancels the job of the store's plan, if it has had one. */
void slurm_cancel(const struct store *store);

/* Is one task of the array. Complains, and returns the exit status. */
int slurm_run_task(const struct request *request, const struct store *store);
