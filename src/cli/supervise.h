/* Runs the work in a child process, and reports on it as it goes. */
#pragma once

#include "report/gather/report.h"

#include <signal.h>

/* Runs in the child; its result is the child's exit status. */
typedef int child_main(void *context);

/* From now on the signals that end a program wait for `supervise`. Returns the mask that this
 * process has started with. */
sigset_t supervise_hold_signals(void);

/* The debugger's part in a run. It shows the findings, and gets SIGINT. */
struct attendant {
    void (*prepare_child)(struct attendant *attendant);
    void (*interrupt)(struct attendant *attendant);
    /* Waits a moment for the child's processes, and serves them. */
    void (*attend)(struct attendant *attendant, struct report *report);
    bool has_cut_short; /* the child is then killed */
    bool has_shown_error;
};

struct supervision {
    struct report *report;
    bool shows_progress;
    struct attendant *attendant; /* may be NULL */
};

/* Prints findings as they come, and progress if asked. Passes those signals on; before SIGINT,
 * SIGTERM, SIGHUP and SIGQUIT it asks running launches to stop. Returns the child's status as
 * waitpid gives it, or -1. Afterwards one of those four only interrupts a call that waits. Once one
 * has come, a stderr that nobody reads is given up. */
int supervise(const struct supervision *how, child_main *main, void *context);

/* For an attendant: prints the findings that have come, and says whether one is an error. */
bool supervise_show_news(struct report *report);

/* Between these two, one of those four signals interrupts a call that waits. The second returns the
 * last that came, or 0. */
struct signal_window {
    sigset_t mask;
};

struct signal_window supervise_open_window(void);
int supervise_close_window(const struct signal_window *window);

/* Whether a signal has asked this process to end. */
bool supervise_is_told_to_end(void);
