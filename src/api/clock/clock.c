/* The library that --model-clock preloads, for programs that time a launch by their own clock.
 * Their clocks then go on by the model's time of each launch. They also go on a little at each
 * reading, so that no interval is empty and a loop that waits for a time ends. */
#include "device/model_clock.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { MICROSECOND = 1000 };

static _Atomic uint64_t elapsed;

/* By id: the host's time at the first reading, in nanoseconds. */
static _Atomic uint64_t origins[CLOCK_BOOTTIME + 1];

void heddle_clock_advance(uint64_t nanoseconds)
{
    elapsed += nanoseconds;
}

int heddle_host_clock(clockid_t clock, struct timespec *time)
{
    return (int)syscall(SYS_clock_gettime, clock, time);
}

static bool is_modelled(clockid_t clock)
{
    return clock >= 0 && clock <= CLOCK_BOOTTIME && clock != CLOCK_PROCESS_CPUTIME_ID &&
           clock != CLOCK_THREAD_CPUTIME_ID;
}

static uint64_t read_model(clockid_t clock)
{
    struct timespec host;
    if (!origins[clock] && heddle_host_clock(clock, &host) == 0)
        atomic_compare_exchange_strong(&origins[clock], &(uint64_t){0},
                                       (uint64_t)host.tv_sec * SECOND + (uint64_t)host.tv_nsec);
    return origins[clock] + (elapsed += MICROSECOND);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!is_modelled(clock))
        return heddle_host_clock(clock, time);
    uint64_t reading = read_model(clock);
    *time = (struct timespec){(time_t)(reading / SECOND), (long)(reading % SECOND)};
    return 0;
}

int gettimeofday(struct timeval *time, void *zone)
{
    if (zone)
        syscall(SYS_gettimeofday, NULL, zone);
    uint64_t reading = read_model(CLOCK_REALTIME);
    *time = (struct timeval){(time_t)(reading / SECOND), (long)(reading % SECOND / MICROSECOND)};
    return 0;
}
