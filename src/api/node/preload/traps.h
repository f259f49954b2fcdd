/* Takes the program's faults, and can have it execute just the instruction at fault. The program's
 * own handlers get all others, even those that it installs later. */
#pragma once

#include <stdbool.h>

enum fault_verdict { FAULT_IS_PROGRAMS, FAULT_NEEDS_STEP, FAULT_IS_MENDED };

/* The second is called after a step. Until then, the first must keep other threads from asking for
 * one. False with errno. */
bool traps_install(enum fault_verdict (*on_fault)(char *address), void (*after_step)(void));
