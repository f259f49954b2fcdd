/* The API for .sim files: one launch of one kernel, in Oclgrind's format (docs/command.md).
 * Value i of a range is START + i * STEP, whereas Oclgrind adds up the steps. */
#pragma once

#include "api/exit_status.h"
#include "device/settings.h"

/* Dumps go to stdout, and what is wrong with the input to stderr. `build_options` may be NULL. */
int sim_run(const char *path, const char *build_options, const struct settings *settings);
