/* The door for .sim files: one launch of one kernel, in Oclgrind's format (docs/command.md). */
#pragma once

#include "device/settings.h"

enum sim_result { SIM_DONE, SIM_LAUNCH_FAILED, SIM_BAD_INPUT };

/* Dumps go to stdout, and what is wrong with the input to stderr. */
enum sim_result sim_run(const char *path, const struct settings *settings);
