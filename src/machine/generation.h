/* The generations of Vortex, and the facts in which they differ. All are from upstream's
 * VX_config.vh and simx at the tags v1.x, v2.x and v2.1, and at the 2.3 branch of October 2025. */
#pragma once

#include "base/util.h"

/* 2.2 runs as 2.3, which only adds to it. */
enum generation { NOT_VORTEX, VORTEX_1, VORTEX_2_0, VORTEX_2_1, VORTEX_2_3, GENERATION_COUNT };

/* Votes and shuffles came to Vortex with 2.3. Lane IR has them. */
static inline bool has_wave_operations(enum generation generation)
{
    return generation == NOT_VORTEX || generation == VORTEX_2_3;
}

enum { VORTEX_MAX_LANES = 32, VORTEX_MAX_WARPS = 32 };
enum { VORTEX_CONSOLE_SLOTS = 64, VORTEX_DUMP_SIZE = 256 /* bytes for each core */ };

#define VORTEX_STARTUP UINT32_C(0x80000000)
/* Before 2.1, where a host leaves a kernel's arguments. From then on mscratch has the address. */
#define VORTEX_ARGUMENTS UINT32_C(0x7ffff000)

/* What memory that was never written reads as, in upstream's simulators. */
#define VORTEX_UNWRITTEN UINT32_C(0xbaadf00d)

struct generation_facts {
    const char *name;     /* also that of its built-in machine */
    uint32_t stack_top;   /* that of thread 0; the others follow below */
    uint32_t stack_size;  /* for each thread */
    uint32_t local_start; /* of a core's own memory; 0 where the stacks are that memory */
    uint32_t console, counter_dump;
    uint32_t exit_code; /* its address; 0 where it is left in x3 */
};

extern const struct generation_facts generations[GENERATION_COUNT];
