/* Waits while others run the points, and shows a bar if stderr is a terminal. The signals of
 * supervise_hold_signals must be held. */
#pragma once

#include "cli/sweep/store.h"

struct progress {
    struct store *store;
    bool has_bar;
    uint32_t finished_before; /* which do not tell how fast it goes */
    uint64_t start;
};

struct progress progress_start(struct store *store, bool is_quiet);

/* Waits that many nanoseconds, less than a second, or until a child ends. Then it updates the store
 * and the bar. False once a signal has told this process to end. */
bool progress_wait(struct progress *progress, uint64_t period);

/* Erases the bar. */
void progress_end(const struct progress *progress);
