/* The kernels of kernels.cl. */
#include "workloads.h"

#include <math.h>

static bool is_close(float value, double expected)
{
    return fabs(value - expected) <= 1e-5 * fabs(expected);
}

static bool sgemm(const float *a, const float *b, const union word *c, int n)
{
    for (int i = 0; i < n * n; i++) {
        double sum = 0;
        for (int k = 0; k < n; k++)
            sum += (double)a[i / n * n + k] * b[k * n + i % n];
        if (!is_close(c[i].real, sum))
            return false;
    }
    return true;
}

static bool reduce(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int group = 0; group < n / 256; group++) {
        double sum = 0;
        for (int i = 0; i < 256; i++)
            sum += a[group * 256 + i];
        if (!is_close(c[group].real, sum))
            return false;
    }
    return true;
}

static bool histogram(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    int32_t bins[256] = {0};
    for (int i = 0; i < n; i++)
        bins[(int)(a[i] * 256.F) & 255]++;
    for (int i = 0; i < 256; i++)
        if (c[i].integer != bins[i])
            return false;
    return true;
}

/* Near the set's edge one fused operation changes the count, so one pixel in 200 may differ. */
static bool mandelbrot(const float *a, const float *b, const union word *c, int n)
{
    (void)a, (void)b;
    int differing = 0;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) {
            float cx = 3.F * (float)column / (float)n - 2.F,
                  cy = 3.F * (float)row / (float)n - 1.5F;
            int count = 0;
            for (float x = 0, y = 0; count < 256 && x * x + y * y < 4.F; count++) {
                float next_x = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next_x;
            }
            differing += c[row * n + column].integer != count;
        }
    return differing <= n * n / 200;
}

static bool stencil(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int i = 0; i < n * n; i++) {
        bool is_inside = i % n > 0 && i % n < n - 1 && i / n > 0 && i / n < n - 1;
        if (!is_close(c[i].real,
                      is_inside ? .2 * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]) : a[i]))
            return false;
    }
    return true;
}

static bool bitonic(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int i = 0; i < n; i++) {
        bool takes_lesser = !(i & 64) == !(i & 256);
        if (c[i].real != (takes_lesser ? fminf(a[i], a[i ^ 64]) : fmaxf(a[i], a[i ^ 64])))
            return false;
    }
    return true;
}

const struct workload WORKLOADS[] = {
    {"sgemm", 128, {128, 128}, {16, 16}, sgemm},
    {"reduce", 131072, {131072, 1}, {256, 1}, reduce},
    {"histogram", 262144, {16384, 1}, {256, 1}, histogram},
    {"mandelbrot", 256, {256, 256}, {16, 16}, mandelbrot},
    {"stencil", 512, {512, 512}, {16, 16}, stencil},
    {"bitonic", 262144, {131072, 1}, {256, 1}, bitonic},
    {NULL},
};
