/* Counts the primes below 20,000 on Vortex, with one task for each number.
 *
 *     heddle cc examples/primes.c -o primes.elf
 *     heddle run --set cores=4 --set lanes=32 primes.elf
 *
 * Plain C: the compiler parts and rejoins the lanes. Most numbers leave the loop at once while a
 * prime stays to the end, so the summary shows fewer lanes active the wider a warp is. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vx_spawn.h>

enum { LIMIT = 20000 };

static bool is_prime[LIMIT];

static void try_number(int number, void *unused)
{
    (void)unused;
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return;
    is_prime[number] = number > 1;
}

static void report(void)
{
    int count = 0;
    for (int number = 0; number < LIMIT; number++)
        count += is_prime[number];
    printf("%d primes below %d\n", count, LIMIT);
}

/* Every core runs this. Exit handlers run once, when all the cores have done their shares. */
int main(void)
{
    if (vx_core_id() == 0)
        atexit(report);
    vx_spawn_tasks(LIMIT, try_number, NULL);
    return 0;
}
