/* The folder in which a sweep keeps its finished points until it has ended. It is named for the
 * command line, and holds these:
 *
 *     plan.json        `format`, a random `id`, and the `fingerprint` from before the first point
 *     ID-XXXXXX.points a line of JSON for each point, as point_run gives it, with the files that
 *                      were `written` meanwhile. Each writer has its own, so NFS will do
 *     lock             held by the command
 *     job.sh, task-N   for Slurm: the script, and the stderr of each task
 *
 * A line that is cut off or damaged is passed over, so its point runs again. */
#pragma once

#include "cli/sweep/fingerprint.h"

enum { PLAN_ID_LENGTH = 16 };

struct store {
    struct sweep *sweep; /* which gets the points */
    struct path folder;
    int lock;
    json_t *plan;    /* NULL if there is none that can be read */
    json_t *offsets; /* by log: how much of it has been read */
    uint32_t finished_count, failed_count;
    struct writes writes;
};

/* Reads the plan and the points, if there are any. For all but a task, it first creates and locks
 * the folder. Close the store either way. */
bool store_open(struct store *store, struct request *request, struct diag *diag);
void store_close(struct store *store);

/* Removes the folder. */
void store_remove(struct store *store);

/* Empty if there is no plan. */
const char *store_id(const struct store *store);

/* Drops all that it has, for a new plan. */
bool store_start_over(struct store *store, json_t *fingerprint, struct diag *diag);

/* Takes in the points that have finished since the last call. */
void store_update(struct store *store);

/* A new log, or -1 with errno; and a record for it. */
int store_create_log(const struct store *store);
bool store_append(int log, const json_t *record);
