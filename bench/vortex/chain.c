/* A hot loop of little but one instruction: a product, or with -DPLUGIN the same from a plug-in. */
#include <stdio.h>
#include <vx_spawn.h>

#ifndef SIZE
#define SIZE 10
#endif

enum { TASKS = 16 };

static unsigned results[TASKS];

static void chain(int id, void *unused)
{
    unsigned x = 1, factor = 2 * id + 1;
    for (int i = 0; i < 1 << SIZE; i++)
#ifdef PLUGIN
        __asm__(".insn r 0x0b, 0, 3, %0, %0, %1" : "+r"(x) : "r"(factor));
#else
        __asm__("mul %0, %0, %1" : "+r"(x) : "r"(factor));
#endif
    results[id] = x;
}

int main(void)
{
    vx_spawn_tasks(TASKS, chain, NULL);
    unsigned power = 7;
    for (int i = 0; i < SIZE; i++)
        power *= power;
    puts(results[3] == power ? "right" : "wrong");
}
