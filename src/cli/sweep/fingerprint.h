/* All that the points of a sweep depend on besides its command line, so that none is reused after a
 * change. It is an object with `heddle`, `machine`, and by their names the `variables` of the
 * environment, the files of `code` and the other files, `data`. It holds only digests of them. */
#pragma once

#include "base/digest.h"
#include "cli/sweep/inputs.h"

/* NULL if memory runs out. */
json_t *fingerprint_take(const struct request *request);

/* What finished points have seen of the files. One of `data` that has changed during every point
 * that succeeded is the program's output, and may differ. */
struct writes {
    json_t *counts;      /* by file that has changed during a point: during how many good ones */
    uint32_t good_count; /* of all points */
};

/* If not, `change` names the first thing that differs. */
bool fingerprint_holds(const json_t *old, const json_t *new, const struct writes *writes,
                       struct diag *change);

/* Notices which inputs change from one moment to the next. */
struct watch {
    struct inputs inputs;
    struct digest *stamps;
};

bool watch_start(struct watch *watch, const struct request *request);
void watch_end(struct watch *watch);

/* The names of those that have changed since the last call. The caller releases the array. */
json_t *watch_changes(struct watch *watch);
