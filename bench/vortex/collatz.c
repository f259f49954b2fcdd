/* Follows the Collatz sequences of SIZE * SIZE numbers: a loop that lanes leave at different times,
 * around a call. Each count is checked against that of the next number in its sequence. */
#include <stdio.h>
#include <vx_spawn.h>

#ifndef SIZE
#define SIZE 64
#endif

static unsigned steps[SIZE * SIZE];

static __attribute__((noinline)) unsigned successor(unsigned n)
{
    return n % 2 ? 3 * n + 1 : n / 2;
}

static void count_steps(int i, void *counts)
{
    unsigned count = 0;
    for (unsigned n = (unsigned)i + 1; n != 1; n = successor(n))
        count++;
    ((unsigned *)counts)[i] = count;
}

int main(void)
{
    vx_spawn_tasks(SIZE * SIZE, count_steps, steps);
    for (unsigned n = 2; n <= SIZE * SIZE; n++)
        if (successor(n) <= SIZE * SIZE && steps[n - 1] != steps[successor(n) - 1] + 1)
            return 1;
    puts("right");
    return 0;
}
