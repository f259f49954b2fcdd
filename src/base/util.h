/* Small things that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline, unused))
/* For a function with loops in vectors. It gives the same bits with AVX2, in half the time. What it
 * calls should be INLINE. The choice is made before ThreadSanitizer has started, and would crash
 * it. */
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define WIDE_IF_POSSIBLE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_IF_POSSIBLE
#endif

/* A loop over lanes that the compiler can do in vectors. */
#define EACH_OF(lanes) for (unsigned i = 0, count = (lanes); i < count; i++)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { CACHE_LINE = 64 };

static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return divide_up(value, unit) * unit;
}

/* 0 if there is no whole. */
static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* The value must not be 0. */
static inline unsigned log2_down(uint32_t value)
{
    return 31 - (unsigned)__builtin_clz(value);
}

/* The lowest `count` bits set, for a count of 0 to 64. */
static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << count) - 1;
}

static inline uint32_t bit_field(uint64_t word, unsigned low, unsigned width)
{
    return (uint32_t)(word >> low & low_bits(width));
}

#define EACH_LANE(lane, mask)                                                  \
    for (uint64_t lanes_left = (mask), lane;                                   \
         lanes_left && ((lane) = (uint64_t)__builtin_ctzll(lanes_left), true); \
         lanes_left &= lanes_left - 1)

/* The low `bits` bits of a value, read as two's complement. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && same_text(text + length - tail, suffix);
}

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

/* Where api/clock has taken over a program's clocks, this reads the host's. Otherwise it is NULL.
 */
__attribute__((weak, visibility("default"))) int heddle_host_clock(clockid_t clock,
                                                                   struct timespec *time);

/* Nanoseconds on a clock that all processes share and that never goes back. */
static inline uint64_t now(void)
{
    struct timespec time;
    (heddle_host_clock ? heddle_host_clock : clock_gettime)(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}
