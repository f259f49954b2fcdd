/* The clock that events show, in nanoseconds. Under the timing model it is the model's, so that a
 * program which tunes itself does so for the simulated GPU. Otherwise it is the host's. */
#pragma once

#include "base/util.h"

uint64_t device_clock_read(void);

/* The time at which a command ends that started then. */
uint64_t device_clock_end(uint64_t start);
