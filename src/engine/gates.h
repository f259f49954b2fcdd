/* Lets native code pass by the probes that their tool does not want at the moment. */
#pragma once

#include "base/util.h"

enum { GATES = 1 << 12 };

/* The state of a tool whose calls have gates starts with this. The tool must be ready for a call
 * that could have been left out, and must advance the clock for each that is made. */
struct gates {
    uint64_t clock;      /* counts the calls, made or not */
    uint64_t alarm;      /* from this count on, all are made */
    bool is_open[GATES]; /* by the remainder of a call's gate */
};

INLINE bool gate_is_shut(const struct gates *gates, uint32_t gate)
{
    return gates->clock < gates->alarm && !gates->is_open[gate % GATES];
}
