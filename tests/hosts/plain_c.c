/* run_kernel for a kernel that is linked in as plain C. Each work-item is a coroutine.
 *
 * usage: PROGRAM OUT_BYTES GRID_X GRID_Y GROUP_X GROUP_Y < IN > OUT */
#include "plain_c.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MOST_ITEMS = 256, MOST_WORDS = 1 << 16, STACK_BYTES = 1 << 16 };

static struct item {
    ucontext_t context;
    bool has_ended;
    char stack[STACK_BYTES];
} items[MOST_ITEMS];

static ucontext_t scheduler;
static uint inputs[MOST_WORDS], outputs[MOST_WORDS];
static uint group_size[2], group_id[2], current;

uint get_local_id(uint axis)
{
    return axis ? current / group_size[0] : current % group_size[0];
}

uint get_group_id(uint axis)
{
    return group_id[axis];
}

uint get_global_id(uint axis)
{
    return group_id[axis] * group_size[axis] + get_local_id(axis);
}

uint atomic_add(uint *sum, uint value)
{
    return (*sum += value) - value;
}

void barrier(int flags)
{
    (void)flags;
    swapcontext(&items[current].context, &scheduler);
}

static void run_item(void)
{
    test(inputs, outputs);
    items[current].has_ended = true;
}

static void run_group(void)
{
    uint count = group_size[0] * group_size[1];
    for (struct item *item = items; item < items + count; item++) {
        getcontext(&item->context);
        item->context.uc_stack = (stack_t){.ss_sp = item->stack, .ss_size = STACK_BYTES};
        item->context.uc_link = &scheduler;
        item->has_ended = false;
        makecontext(&item->context, run_item, 0);
    }
    while (!items[0].has_ended)
        for (current = 0; current < count; current++)
            swapcontext(&scheduler, &items[current].context);
}

int main(int argc, char **argv)
{
    uint sizes[5];
    if (argc != 6 || !fread(inputs, 1, sizeof inputs, stdin))
        return 2;
    for (int i = 0; i < 5; i++)
        sizes[i] = (uint)strtoul(argv[1 + i], NULL, 10);
    group_size[0] = sizes[3];
    group_size[1] = sizes[4];
    for (group_id[1] = 0; group_id[1] < sizes[2] / group_size[1]; group_id[1]++)
        for (group_id[0] = 0; group_id[0] < sizes[1] / group_size[0]; group_id[0]++)
            run_group();
    return fwrite(outputs, sizes[0], 1, stdout) != 1;
}
