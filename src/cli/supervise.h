/* Runs the work in a child process, and reports on it as it goes. */
#pragma once

#include "report/gather/report.h"

/* Runs in the child; its result is the child's exit status. */
typedef int child_main(void *context);

/* Prints findings as they come, and progress if asked. Passes on signals that end a program, after
 * asking running launches to stop. Returns the child's status as waitpid gives it, or -1. */
int supervise(struct report *report, bool shows_progress, child_main *main, void *context);
