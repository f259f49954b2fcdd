/* One run of a program, with its reports. */
#pragma once

#include "cli/options.h"
#include "cli/supervise.h"

/* Returns our own exit status, which counts if the child's is 0, and leaves that as waitpid gives
 * it. `attendant` may be NULL. */
int run_and_report(struct options *options, struct attendant *attendant, int *child_status);
