/* C = A B for SIZE x SIZE floats, with a task for each element. The elements are small whole
 * numbers, so the sums are exact and the result can be checked as C x = A (B x). */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vx_spawn.h>

#ifndef SIZE
#define SIZE 64
#endif

static float a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];

static void fill(int i, void *unused)
{
    (void)unused;
    a[i] = (float)(i * 7 % 11 - 5);
    b[i] = (float)(i * 5 % 13 - 6);
}

static void multiply(int i, void *size)
{
    int n = *(int *)size, row = i / n, column = i % n;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[i] = sum;
}

static float times(const float *matrix, int row, const float *vector)
{
    float sum = 0;
    for (int k = 0; k < SIZE; k++)
        sum += matrix[row * SIZE + k] * vector[k];
    return sum;
}

static void check(void)
{
    static float x[SIZE], bx[SIZE];
    for (int i = 0; i < SIZE; i++)
        x[i] = (float)(i % 3 + 1);
    for (int i = 0; i < SIZE; i++)
        bx[i] = times(b, i, x);
    bool is_right = true;
    for (int i = 0; i < SIZE; i++)
        is_right &= times(c, i, x) == times(a, i, bx);
    puts(is_right ? "right" : "wrong");
}

/* Every core runs this. Exit handlers run once, when all the cores have done their shares. */
int main(void)
{
    enum { ACROSS_CORES = INT_MIN };
    if (vx_core_id() == 0)
        atexit(check);
    vx_spawn_tasks(SIZE * SIZE, fill, NULL);
    if (vx_num_cores() > 1)
        vx_barrier(ACROSS_CORES, vx_num_cores());
    vx_spawn_tasks(SIZE * SIZE, multiply, &(int){SIZE});
    return 0;
}
