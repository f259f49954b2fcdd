/* The host vectors that ops are written over: CHUNK lanes, which the includer defines. */
#pragma once

#include "base/util.h"

#define VECTOR_OF(type) type __attribute__((ext_vector_type(CHUNK)))
typedef VECTOR_OF(bool) boolv;
typedef VECTOR_OF(uint8_t) u8v;
typedef VECTOR_OF(uint16_t) u16v;
typedef VECTOR_OF(uint32_t) u32v;
typedef VECTOR_OF(uint64_t) u64v;
typedef VECTOR_OF(int32_t) i32v;
typedef VECTOR_OF(int64_t) i64v;
typedef VECTOR_OF(float) f32v;
typedef VECTOR_OF(double) f64v;

/* One bit for each lane of a chunk. */
typedef uint32_t lanemask;
#define ALL_LANES ((lanemask)((1U << CHUNK) - 1))

#define CONVERT(type, vector) __builtin_convertvector(vector, type)
#define BITS_AS(type, vector) __builtin_bit_cast(type, vector)

#define PASTE_(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_(a, b, c)

INLINE lanemask mask_of_bools(boolv lanes)
{
    lanemask mask = 0;
    memcpy(&mask, &lanes, sizeof lanes);
    return mask & ALL_LANES;
}

/* The lanes in which a vector comparison holds. */
#define MASK_OF(comparison) mask_of_bools(CONVERT(boolv, comparison))

/* 0, 1, 2 and so on. */
INLINE u32v lane_numbers(void)
{
    u32v numbers = 0;
#pragma unroll
    for (unsigned lane = 0; lane < CHUNK; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* The reverse of MASK_OF: a condition for `?:` over vectors of `type`. */
#if defined(__AVX512F__)
#define LANES_OF(type, mask) (CONVERT(type, BITS_AS(boolv, (uint16_t)(mask))) != 0)
#else
#define LANES_OF(type, mask) (((type)(mask) & CONVERT(type, (u32v)1 << lane_numbers())) != 0)
#endif
