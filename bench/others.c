/* The kernels of others.cl, and one of the blur example. */
#include "workloads.h"

#include "../examples/blur.h"

#include <complex.h>
#include <math.h>

static bool is_near(float value, double expected)
{
    return fabs(value - expected) <= 1e-5;
}

static bool life(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int i = 0; i < n * n; i++) {
        int neighbours = 0;
        for (int k = 0; k < 9; k++)
            neighbours +=
                k != 4 && a[(i / n + k / 3 + n - 1) % n * n + (i + k % 3 + n - 1) % n] < .3F;
        if (c[i].integer != (neighbours == 3 || (neighbours == 2 && a[i] < .3F)))
            return false;
    }
    return true;
}

/* Element 0 is the sum of all. Any other is the run before it less the run that it starts. */
static bool haar(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int i = 0; i < WORDS; i++) {
        int run = i % n ? i & -i : n;
        double expected = 0;
        for (int k = 0; k < run; k++)
            expected += i % n ? (double)a[i - run + k] - a[i + k] : a[i + k];
        if (!is_near(c[i].real, expected))
            return false;
    }
    return true;
}

static float distance(const float *point, const float *centre)
{
    return fabsf(point[0] - centre[0]) + fabsf(point[1] - centre[1]);
}

static bool nearest(const float *a, const float *b, const union word *c, int n)
{
    for (size_t i = 0; i < 32768; i++) {
        size_t best = 0;
        for (size_t k = 1; k < (size_t)n; k++)
            best = distance(a + 2 * i, b + 2 * k) < distance(a + 2 * i, b + 2 * best) ? k : best;
        if (c[i].integer != (int)best)
            return false;
    }
    return true;
}

static bool match(const float *a, const float *b, const union word *c, int n)
{
    for (int i = 0; i < 131072; i++) {
        int length = 0;
        while (length < n && (a[i + length] < .8F) == (b[length] < .8F))
            length++;
        if (c[i].integer != length)
            return false;
    }
    return true;
}

static bool butterfly(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (size_t to = 0, span = (size_t)n; to < WORDS / 2; to++) {
        const float *u = a + 2 * (to / (2 * span) * span + to % span), *v = u + WORDS / 2;
        double complex expected =
            (u[0] + I * (double)u[1]) +
            (v[0] + I * (double)v[1]) * cexp(-I * M_PI * (double)(to % (2 * span)) / n);
        if (!is_near(c[2 * to].real, creal(expected)) ||
            !is_near(c[2 * to + 1].real, cimag(expected)))
            return false;
    }
    return true;
}

static bool enlarge(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    for (int i = 0; i < n * n; i++) {
        int x = i % n * 3, y = i / n * 3, corner = y / 4 * n + x / 4;
        double expected = 0;
        for (int k = 0; k < 4; k++) {
            int weight = (k % 2 ? x % 4 : 4 - x % 4) * (k / 2 ? y % 4 : 4 - y % 4);
            int at = corner + k / 2 * n + k % 2;
            expected += weight / 16.0 * a[at];
        }
        if (!is_near(c[i].real, expected))
            return false;
    }
    return true;
}

const struct workload OTHER_WORKLOADS[] = {
    {"life", 256, {256, 256}, {32, 4}, life},
    {"haar", 8, {32768, 1}, {64, 1}, haar},
    {"nearest", 32, {32768, 1}, {128, 1}, nearest},
    {"match", 24, {131072, 1}, {256, 1}, match},
    {"butterfly", 64, {65536, 1}, {64, 1}, butterfly},
    {"enlarge", 512, {512, 512}, {16, 8}, enlarge},
    {NULL},
};

static bool blur(const float *a, const float *b, const union word *c, int n)
{
    (void)b;
    return is_blurred((const uint8_t *)a, (const uint8_t *)c, n);
}

const struct workload IMAGE_WORKLOAD = {"blur_image", 512, {512, 512}, {8, 8}, blur};
