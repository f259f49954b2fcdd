#include "device/model_clock.h"

static _Atomic uint64_t elapsed;

uint64_t model_clock_read(void)
{
    return elapsed;
}

void model_clock_advance(uint64_t nanoseconds)
{
    elapsed += nanoseconds;
    if (heddle_clock_advance)
        heddle_clock_advance(nanoseconds);
}
