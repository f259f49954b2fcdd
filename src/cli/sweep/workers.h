/* A worker is a process that runs one point after the other, and records each in the store. It
 * handles no signal, so what ends a sweep ends it before it can record a point that was cut off. */
#pragma once

#include "cli/sweep/store.h"

#include <signal.h>
#include <stdatomic.h>

/* Workers that share this never take the same point. */
struct work {
    _Atomic uint32_t next;
    uint32_t task, task_count; /* only that task's points are taken */
};

/* Which of so many tasks a point belongs to. */
uint32_t task_of_point(uint32_t point, uint32_t task_count);

/* Makes this process a worker for the points that the store lacks. Complains, and returns the exit
 * status. */
int worker_run(const struct request *request, const struct store *store, struct work *work);

/* Runs those points on this computer, until they are done or a signal ends the sweep. `signal_mask`
 * is what supervise_hold_signals has returned. */
bool workers_run(const struct request *request, struct store *store, const sigset_t *signal_mask,
                 struct diag *diag);
