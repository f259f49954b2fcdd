/* Operations for which LLVM's RISC-V backend would make a branch or a call. */
#include "check.h"

#include <math.h>
#include <string.h>

static uint64_t wide_from(uint32_t task)
{
    return task % 5 ? task * UINT64_C(0x9e3779b97f4a7c15) >> task : 0;
}

static uint32_t fold(uint64_t value)
{
    return (uint32_t)(value ^ value >> 32);
}

static uint32_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return fold(bits);
}

static uint32_t wide_integers(uint32_t task)
{
    uint64_t a = wide_from(task), b = wide_from(task + 1) | 1;
    int64_t least = (int64_t)a < (int64_t)b ? (int64_t)a : (int64_t)b, product;
    return fold(a / b + a % (task + 3) + (a << (task + 20)) + (uint64_t)(least >> task) +
                (uint64_t)(least / 10) + __builtin_mul_overflow(least, (int64_t)task, &product));
}

static uint32_t bit_counts(uint32_t task)
{
    uint64_t a = wide_from(task);
    uint32_t low = (uint32_t)a;
    return (uint32_t)((low ? __builtin_clz(low) : 32) + 64 * (a ? __builtin_ctzll(a) : 64) +
                      8192 * __builtin_popcountll(a));
}

static uint32_t floats(uint32_t task)
{
    float x = ((float)task - 18) * (task % 3 ? 0.25F : 3e6F), chosen = task & 2 ? x : 1.5F;
    return bits_of(floorf(x)) + 3 * bits_of(ceilf(x)) + 5 * bits_of(truncf(x)) +
           7 * bits_of(roundf(x)) + 11 * bits_of(rintf(x)) + 13 * bits_of(chosen) +
           bits_of(sqrtf(fabsf(x)) + (float)(task > 9)) + fold((uint64_t)(int64_t)(x * 1e9F));
}

static uint32_t doubles(uint32_t task)
{
    double x = (double)wide_from(task) / 7 - 1e9;
    while (x > 1000)
        x = sqrt(x);
    return bits_of(x < 0 ? floor(x) : x * 0.1) + (uint32_t)(int)x;
}

static uint32_t halves(uint32_t task)
{
    volatile _Float16 half =
        (_Float16)ldexpf(task & 1 ? 1.0007F : -1.4996F, (int)task * 5 / 4 - 27);
    return bits_of((float)half);
}

int main(void)
{
    static const struct test_case CASES[] = {CASE(wide_integers), CASE(bit_counts), CASE(floats),
                                             CASE(doubles), CASE(halves)};
    return run_cases(CASES, COUNT_OF(CASES));
}
