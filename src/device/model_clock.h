/* The time that the launches of this process have taken in the timing model, in nanoseconds. */
#pragma once

#include "base/util.h"

uint64_t model_clock_read(void);
void model_clock_advance(uint64_t nanoseconds);

/* Defined by api/clock if that is preloaded, and otherwise NULL. */
__attribute__((weak, visibility("default"))) void heddle_clock_advance(uint64_t nanoseconds);
