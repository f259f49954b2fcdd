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
    static const uint32_t NUMBERS[] = {
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
    return *(u32v *)memcpy(&(u32v){0}, NUMBERS, sizeof(u32v));
}
