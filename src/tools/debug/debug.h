/* heddle debug: a tool that stops a checked launch, and answers the user or GDB while it stands.
 *
 * It runs in the process that has the device, within a probe or a report, so the launch needs no
 * way to be suspended. A tick is a call of a probe at a point, and the count of ticks is the time
 * by which a replay finds the same moment again. */
#pragma once

#include "tools/debug/connection.h"
#include "tools/debug/session.h"

/* It must follow the checker. */
extern const struct tool debugger;

enum command_outcome { COMMAND_STAYS, COMMAND_MOVES, COMMAND_QUITS, COMMAND_RUNS };

/* Executes a line at the prompt while no program runs, and appends what it prints. */
enum command_outcome command_without_program(struct session *session, const char *line,
                                             struct bytes *out);
/* Whether an empty line is to repeat it. */
bool command_repeats(const char *line);
