/* The spawn functions, on any number of cores. Core 0 checks the results on its way out. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <vx_spawn.h>

enum { TASKS = 53, BLOCKS = 6, THREADS = 6 };

static int constructed;
static unsigned tasks[TASKS], groups[2][3][4], points[3][5], mirrored[BLOCKS][THREADS];

static void task(int id, void *step)
{
    tasks[id] += *(unsigned *)step + (unsigned)id;
}

static void group(const void *argument, const context_t *context, uint32_t x, uint32_t y,
                  uint32_t z)
{
    groups[z][y][x - 10] += *(const unsigned *)argument + context->num_groups[0];
}

static void point(void *argument)
{
    points[blockIdx.y][blockIdx.x] += gridDim.x + blockDim.x + threadIdx.x + (argument != NULL);
}

static void mirror(void *argument)
{
    unsigned *shared = __local_mem(THREADS * sizeof *shared);
    unsigned self = threadIdx.y * blockDim.x + threadIdx.x;
    unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    shared[self] = *(unsigned *)argument * block + self;
    __syncthreads();
    mirrored[block][self] += shared[THREADS - 1 - self];
}

static void check(void)
{
    for (unsigned i = 0; i < TASKS; i++)
        assert(tasks[i] == 100 + i);
    for (unsigned i = 0; i < 24; i++)
        assert(groups[i / 12][i / 4 % 3][i % 4] == 104);
    for (unsigned i = 0; i < 15; i++)
        assert(points[i / 5][i % 5] == 6);
    for (unsigned i = 0; i < BLOCKS * THREADS; i++)
        assert(mirrored[i / THREADS][i % THREADS] == i / THREADS * 100 + THREADS - 1 - i % THREADS);
    printf("constructed %d time, %.3f\n", constructed, 2.0 / 3);
}

__attribute__((constructor)) static void construct(void)
{
    constructed += 1 + atexit(check);
}

__attribute__((destructor)) static void destruct(void)
{
    puts("destructed");
}

int main(void)
{
    unsigned hundred = 100;
    vx_spawn_tasks(TASKS, task, &hundred);
    vx_spawn_tasks(0, task, NULL);
    vx_spawn_kernel(&(context_t){{4, 3, 2}, {10, 0, 0}}, group, &hundred);
    return vx_spawn_threads(2, (uint32_t[]){5, 3}, NULL, point, NULL) ||
           vx_spawn_threads(2, (uint32_t[]){2, 3}, (uint32_t[]){3, 2}, mirror, &hundred);
}
