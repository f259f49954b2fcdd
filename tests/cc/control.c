/* Divergent control flow, within functions and across them. */
#include "check.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static APART uint32_t collatz(uint32_t n)
{
    uint32_t steps = 0;
    for (n++; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}

static APART uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + 3 * fibonacci(n - 2);
}

static uint32_t recursion(uint32_t task)
{
    return fibonacci(task % 9);
}

/* Deeper than the divergence stack of 1.x. */
static APART uint32_t descend(uint32_t depth)
{
    volatile uint32_t here = depth;
    return depth ? descend(depth - 1) * 3 + here : 1;
}

static uint32_t deep_recursion(uint32_t task)
{
    return descend(12 + task % 8);
}

static uint32_t pointers(uint32_t task)
{
    static uint32_t (*const volatile TARGETS[])(uint32_t) = {collatz, recursion, deep_recursion};
    static int (*const volatile PREBUILT[])(const char *) = {atoi, NULL};
    uint32_t value = TARGETS[task % 3](task);
    return PREBUILT[task & 1] ? value + (uint32_t)PREBUILT[0](&"1234567"[task % 7]) : value;
}

static uint32_t switches(uint32_t task)
{
    volatile uint32_t value = task;
    switch (task % 7) {
    case 0: value += 5; /* falls through */
    case 1: value *= 3; break;
    case 3: return collatz(task);
    case 4:
        if (task & 8)
            break;
        value = 9; /* falls through */
    default: value ^= 0x55;
    }
    return value;
}

static uint32_t jumps(uint32_t task)
{
    volatile uint32_t value = task;
    if (task & 1)
        goto middle;
    while (value < 100) {
        value = value * 2 + 1;
    middle:
        for (uint32_t i = 0; i < task % 4; i++) {
            value += 3;
            if (value % 11 == 0)
                goto out;
            if (value % 13 == 0)
                return value;
        }
    }
    value += 1000;
out:
    return value * 2;
}

static _Thread_local uint32_t seeded = 7, zeroed;

static APART void bump(uint32_t *variable, uint32_t amount)
{
    if (*variable & 1)
        *variable += amount;
}

static uint32_t own_data(uint32_t task)
{
    uint32_t local = task, before = seeded + zeroed;
    seeded = task / 2;
    bump(&seeded, 100);
    bump(&local, 1000);
    uint32_t result = seeded > 50 ? collatz(local) : local;
    seeded = 7;
    return result + before;
}

static int compare(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

static uint32_t library(uint32_t task)
{
    char text[24];
    int length =
        snprintf(text, sizeof text, "%u%c%u%u%u%u%u", (unsigned)task * 7919, 'a' + task % 5, 1U, 2U,
                 3U, 4U, (unsigned)task); /* some of these are on the stack */
    qsort(text, strlen(text), 1, compare);
    return (uint32_t)text[length - 2] + (uint32_t)strtol(text + 4, NULL, 10);
}

static APART uint32_t sum_of(uint32_t count, ...)
{
    va_list values;
    va_start(values, count);
    uint32_t sum = 0;
    while (count--)
        sum = sum * 5 + va_arg(values, uint32_t);
    va_end(values);
    return sum;
}

static uint32_t variable_sizes(uint32_t task)
{
    volatile uint32_t array[task % 5 + 1];
    for (uint32_t i = 0; i <= task % 5; i++)
        array[i] = sum_of(i, task, 2, 3, 4);
    return array[task % 5] + array[0];
}

static uint32_t heap(uint32_t task)
{
    volatile uint32_t *block = calloc(task + 1, sizeof *block);
    for (uint32_t i = 0; i <= task; i++)
        block[i] += task;
    uint32_t sum = 0;
    for (uint32_t i = 0; i <= task; i++)
        sum += block[i];
    free((void *)block);
    return sum;
}

int main(void)
{
    static const struct test_case CASES[] = {
        CASE(collatz), CASE(recursion), CASE(deep_recursion), CASE(pointers),       CASE(switches),
        CASE(jumps),   CASE(own_data),  CASE(library),        CASE(variable_sizes), CASE(heap)};
    return run_cases(CASES, COUNT_OF(CASES));
}
