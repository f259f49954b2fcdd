/* Lanes under the program's own control, in the manner of upstream's tests. For 4 lanes. */
#include <stdatomic.h>
#include <vx_print.h>
#include <vx_spawn.h>

static volatile int seen[4];

static void show(const char *name)
{
    vx_printf("%s %d %d %d %d\n", name, seen[0], seen[1], seen[2], seen[3]);
}

static __attribute__((noinline)) void split_by_hand(void)
{
    int lane = vx_thread_id();
#if __VORTEX__ == 1
    vx_split(lane < 1);
#else
    int token = vx_split(lane < 1);
#endif
    if (lane < 1)
        seen[lane] = vx_active_threads();
    else
        seen[lane] = -vx_active_threads();
#if __VORTEX__ == 1
    vx_join();
#else
    vx_join(token);
#endif
    seen[lane] += 100 * vx_active_threads();
}

static void note_mask(void *argument)
{
    seen[vx_thread_id()] = vx_active_threads() + (argument != NULL);
}

static void serial(void *argument)
{
    vx_serial(note_mask, argument);
}

/* All lanes reach the same block by two ways, and must be there together. */
static void meet(void *argument)
{
    if (vx_thread_id() == 3 || (seen[vx_thread_id()] & 5))
        note_mask(argument);
}

#if __VORTEX__ == 2
static void exchange(void *argument)
{
    int lane = vx_thread_id();
    seen[lane] = vx_shfl_bfly((size_t)lane, 1, 3, 0) + 10 * vx_vote_ballot(lane != 1) + !!argument;
}

static void count(void *argument)
{
    static atomic_int word;
    static _Atomic char byte;
    int old = 0;
    while (!atomic_compare_exchange_weak(&word, &old, old + 1))
        continue;
    seen[old] = atomic_fetch_add(&byte, 1) >= 0 && !argument ? old + 1 : 0;
}
#endif

static void run(const char *name, vx_kernel_func_cb kernel)
{
    vx_spawn_threads(1, &(uint32_t){4}, NULL, kernel, NULL);
    show(name);
}

int main(void)
{
    vx_tmc(-1);
    split_by_hand();
    vx_tmc_one();
    show("split");
    run("serial", serial);
    run("meet", meet);
#if __VORTEX__ == 2
    run("exchange", exchange);
    run("count", count);
#endif
    return 0;
}
