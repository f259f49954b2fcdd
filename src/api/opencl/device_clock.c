#include "api/opencl/device_clock.h"

#include "api/opencl/platform.h"
#include "device/model_clock.h"

/* Of a command that the model does not time, such as a transfer. Programs divide by a duration. */
enum { NOMINAL_TIME = 1000 };

static _Atomic uint64_t nominal_times;

static bool is_modelled(void)
{
    return gpu()->settings.profiles && !gpu()->settings.counts_only;
}

/* Programs take a time of 0 for a failure. */
uint64_t device_clock_read(void)
{
    return is_modelled() ? SECOND + model_clock_read() + nominal_times : now();
}

uint64_t device_clock_end(uint64_t start)
{
    if (is_modelled() && device_clock_read() == start)
        nominal_times += NOMINAL_TIME;
    return device_clock_read();
}
