/* A test program runs each of its cases in spawned tasks, and prints a sum of the results. The test
 * compares that with what the same program prints on the host. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define APART __attribute__((noinline))

#ifdef __VORTEX__
#include <vx_spawn.h>
#else
static void vx_spawn_tasks(int count, void (*callback)(int, void *), void *argument)
{
    for (int task = 0; task < count; task++)
        callback(task, argument);
}
#endif

enum { TASKS = 37 };

struct test_case {
    const char *name;
    uint32_t (*run)(uint32_t task);
};
#define CASE(name) {#name, name}

static uint32_t results[TASKS];

static void run_task(int task, void *test_case)
{
    results[task] = ((const struct test_case *)test_case)->run((uint32_t)task);
}

static int run_cases(const struct test_case *cases, unsigned count)
{
    for (const struct test_case *each = cases; each < cases + count; each++) {
        vx_spawn_tasks(TASKS, run_task, (void *)each);
        uint32_t sum = 0;
        for (unsigned task = 0; task < TASKS; task++)
            sum = sum * 31 + results[task];
        printf("%s %08x\n", each->name, (unsigned)sum);
    }
    return 0;
}
