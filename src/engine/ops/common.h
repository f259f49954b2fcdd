/* What the ops share, whatever the number of lanes. Names of types follow the value that CHUNK has
 * where they are used: u32v is u32x8 while it is 8. */
#pragma once

#include "base/util.h"
#include "engine/underflow.h"

#define PASTE_(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_(a, b, c)

#define VECTOR_OF(kind, bits) PASTE(PASTE(kind, , bits), x, CHUNK)
#define boolv PASTE(bool, x, CHUNK)
#define u8v VECTOR_OF(u, 8)
#define u16v VECTOR_OF(u, 16)
#define u32v VECTOR_OF(u, 32)
#define u64v VECTOR_OF(u, 64)
#define i32v VECTOR_OF(i, 32)
#define i64v VECTOR_OF(i, 64)
#define f32v VECTOR_OF(f, 32)
#define f64v VECTOR_OF(f, 64)
#define lanemask PASTE(lanemask, _, CHUNK)

/* Functions of vectors exist for each CHUNK. These two have no argument that tells which. */
#define LANEWISE INLINE __attribute__((overloadable))
#define lane_numbers PASTE(lane_numbers, _, CHUNK)
#define read_row PASTE(read_row, _, CHUNK)

/* For ops that take much code. Fused with others, they may meet constants that make them small. */
#if defined(OPS_ARE_FUSED)
#define LANEWISE_OUTLINE static inline __attribute__((overloadable))
#else
#define LANEWISE_OUTLINE OUTLINE __attribute__((overloadable))
#endif

#define CONVERT(type, vector) __builtin_convertvector(vector, type)
#define BITS_AS(type, vector) __builtin_bit_cast(type, vector)

#define ALL_LANES ((lanemask)(UINT64_MAX >> (64 - CHUNK)))

/* The lanes in which a vector comparison holds. */
#define MASK_OF(comparison) \
    (CHUNK == 1 ? (lanemask)((comparison)[0] & 1) : mask_of_bools(CONVERT(boolv, comparison)))

/* The reverse: a condition for `?:` over vectors of `type`. The first form suits hosts with mask
 * registers, and lets the compiler cancel it against a MASK_OF nearby. */
#if defined(__AVX512F__) || defined(OPS_ARE_FUSED)
#define LANES_OF(type, mask)   \
    ((CHUNK == 1               \
          ? (type)((mask) & 1) \
          : CONVERT(type, *(boolv *)memcpy(&(boolv){0}, &(lanemask){mask}, sizeof(boolv)))) != 0)
#else
#define LANES_OF(type, mask) (((type)(mask) & CONVERT(type, (u32v)1 << lane_numbers())) != 0)
#endif

/* A load may read a whole row, and drop what its idle lanes got. Another thread may be writing just
 * there, which does no harm, but which ThreadSanitizer cannot tell from a race. */
enum { READS_UNDER_IDLE_LANES = !__has_feature(thread_sanitizer) };

/* A half sits in the low 16 bits of a lane. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };
enum { HALF_LOST_BITS = 23 - 10, HALF_REBIAS = (127 - 15) << 23 };

INLINE bool holds_in(uint64_t live, uint64_t condition)
{
    return (live & ~condition) == 0;
}

INLINE uint64_t read_one(const uint8_t *host, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, host, size);
    return value;
}

#define READ_ROW(type, host) CONVERT(u64v, *(const type *)memcpy(&(type){0}, host, sizeof(type)))
#define WRITE_ROW(type, host, values) memcpy(host, (type[]){CONVERT(type, values)}, sizeof(type))
