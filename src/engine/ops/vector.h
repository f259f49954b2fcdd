/* Host vectors of CHUNK lanes. Part of ops.h. */

typedef bool boolv __attribute__((ext_vector_type(CHUNK)));
typedef uint8_t u8v __attribute__((ext_vector_type(CHUNK)));
typedef uint16_t u16v __attribute__((ext_vector_type(CHUNK)));
typedef uint32_t u32v __attribute__((ext_vector_type(CHUNK)));
typedef uint64_t u64v __attribute__((ext_vector_type(CHUNK)));
typedef int32_t i32v __attribute__((ext_vector_type(CHUNK)));
typedef int64_t i64v __attribute__((ext_vector_type(CHUNK)));
typedef float f32v __attribute__((ext_vector_type(CHUNK)));
typedef double f64v __attribute__((ext_vector_type(CHUNK)));

/* One bit for each lane. */
#if CHUNK > 32
typedef uint64_t lanemask;
#else
typedef uint32_t lanemask;
#endif

LANEWISE lanemask mask_of_bools(boolv lanes)
{
    lanemask mask = 0;
    memcpy(&mask, &lanes, sizeof lanes);
    return mask & ALL_LANES;
}

/* 0, 1, 2 and so on. */
INLINE u32v lane_numbers(void)
{
    u32v numbers = 0;
#pragma unroll
    for (unsigned lane = 0; lane < CHUNK; lane++)
        numbers[lane] = lane;
    return numbers;
}
