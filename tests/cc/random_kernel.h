/* Runs a kernel of tests/e2e/random_kernel.py as plain C under vx_spawn_threads, on one core, and
 * prints a sum of its output. The test defines the sizes and INPUT. */
#pragma once

#include <stdio.h>
#include <vx_spawn.h>

typedef uint8_t uchar;
typedef uint16_t ushort;
typedef uint32_t uint;
typedef uint64_t ulong;
#define char signed char

#define kernel
#define global
#define local static /* so the test gives the core room for only one block */
#define get_local_id(axis) threadIdx.m[axis]
#define get_group_id(axis) blockIdx.m[axis]
#define get_global_id(axis) (blockIdx.m[axis] * blockDim.m[axis] + threadIdx.m[axis])
#define atomic_add(sum, value) __atomic_fetch_add(sum, value, __ATOMIC_RELAXED)
#define barrier(flags) __syncthreads()

void test(const uint *in, uint *out);

uint input[] = {INPUT};

static void run_test(void *out)
{
    test(input, out);
}

int main(void)
{
    static uint out[OUTPUT_WORDS];
    vx_spawn_threads(2, (uint[]){GRID}, (uint[]){BLOCK}, run_test, out);
    uint sum = 0;
    for (uint i = 0; i < OUTPUT_WORDS; i++)
        sum = sum * 31 + out[i];
    printf("%u\n", sum);
}
