/* The meaning of each computing op of the lane IR, written once: op_NAME for the op NAME.
 *
 * Include it once for each CHUNK, the number of lanes in a host vector. Build with
 * -ffp-contract=off, and run in the default floating-point environment. */
#include "engine/ops/common.h"
#include "engine/ops/vector.h"
#include "engine/warp.h"

/* This warning takes the condition of a lane-wise `?:` for a conversion to bool. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wconversion"

#define BITS 32
#include "engine/ops/int.h"
#include "engine/ops/real.h"
#undef BITS

#define BITS 64
#include "engine/ops/int.h"
#include "engine/ops/real.h"
#undef BITS

/* clang-format off */
LANEWISE u64v op_i64_from_i32(u32v a) { return CONVERT(u64v, BITS_AS(i32v, a)); }
LANEWISE u64v op_i64_from_u32(u32v a) { return CONVERT(u64v, a); }
LANEWISE u32v op_i32_from_i64(u64v a) { return CONVERT(u32v, a); }
LANEWISE f64v op_f64_from_f32(f32v a) { return canonical_f64(CONVERT(f64v, a)); }
LANEWISE f32v op_f32_from_f64(f64v a) { return canonical_f32(CONVERT(f32v, a)); }
/* clang-format on */

/* For a chip that has no NaN. The result is typed as bits, which need no more care. */
LANEWISE u32v op_nan_to_infinity(f32v a)
{
    uint32_t bits = 0x7f800000;
    __asm__("" : "+r"(bits)); /* or the compiler would not see a minimum in this */
    f32v infinity = BITS_AS(f32v, (u32v)bits);
    return BITS_AS(u32v, a < infinity ? a : infinity);
}

LANEWISE f32v op_f32_from_f16(u32v half)
{
    u32v magnitude = half & (HALF_SIGN - 1);
    /* Scaling by the difference of the biases is exact, and normalises a subnormal. */
    f32v value = BITS_AS(f32v, magnitude << HALF_LOST_BITS) * 0x1p112F;
    value = magnitude == HALF_INFINITY ? (f32v)__builtin_inff() : value;
    value = BITS_AS(f32v, BITS_AS(u32v, value) | (half & HALF_SIGN) << 16);
    return magnitude > HALF_INFINITY ? (f32v)__builtin_nanf("") : value;
}

LANEWISE u32v op_f16_from_f32(f32v a)
{
    f32v magnitude = __builtin_elementwise_abs(a);
    u32v bits = BITS_AS(u32v, magnitude);
    u32v tie_breaker = (bits >> HALF_LOST_BITS) & 1;
    u32v rounded = bits + (1 << (HALF_LOST_BITS - 1)) - 1 + tie_breaker;
    u32v normal = op_umin_i32((rounded - HALF_REBIAS) >> HALF_LOST_BITS, HALF_INFINITY);
    /* Floats near 0.5 lie 2^-24 apart, as subnormal halves do, so this sum rounds to one. */
    u32v subnormal = BITS_AS(u32v, magnitude + 0.5F) - BITS_AS(uint32_t, 0.5F);
    u32v half = magnitude < 0x1p-14F ? subnormal : normal;
    return a != a ? (u32v)HALF_NAN : half | (BITS_AS(u32v, a) >> 16 & HALF_SIGN);
}

/* Goes through a float that is rounded to odd, so that the second rounding is still right. */
LANEWISE u32v op_f16_from_f64(f64v a)
{
    const uint64_t lost = (UINT64_C(1) << (52 - 23)) - 1;
    u64v bits = BITS_AS(u64v, a);
    u64v odd = (bits | ((bits & lost) + lost)) & ~lost;
    return op_f16_from_f32(CONVERT(f32v, BITS_AS(f64v, odd)));
}

#pragma clang diagnostic pop

#include "engine/ops/transfer.h"
