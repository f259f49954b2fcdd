/* What lane IR has no ops for. */
#include "target/vc4/core/state.h"

#include <math.h>

static uint8_t compute_byte(enum vc4_op op, unsigned a, unsigned b)
{
    switch (op) {
    case VC4_av8adds:
    case VC4_v8adds: return (uint8_t)MIN(a + b, (unsigned)UINT8_MAX);
    case VC4_v8muld: return (uint8_t)((a * b + UINT8_MAX / 2) / UINT8_MAX);
    case VC4_v8min: return (uint8_t)MIN(a, b);
    case VC4_v8max: return (uint8_t)MAX(a, b);
    default: return (uint8_t)(a - MIN(a, b));
    }
}

/* The chip's are approximations that nobody has published. The last two ignore the sign, as
 * py-videocore's tests show. */
static float special_function(unsigned address, float x)
{
    x = isnan(x) ? copysignf(INFINITY, x) : x;
    switch (address) {
    case WRITE_RECIP: return 1 / x;
    case WRITE_EXP: return x < 128 ? (float)exp2((double)x) : INFINITY;
    case WRITE_RECIPSQRT: return (float)(1 / sqrt(fabs((double)x)));
    default: return (float)log2(fabs((double)x));
    }
}

/* To the nearest float, though the host cuts off: half a unit in the last place is added. */
static float colour(uint32_t byte)
{
    uint64_t bits = __builtin_bit_cast(uint64_t, byte / 255.0);
    return (float)__builtin_bit_cast(double, bits + (1 << 28));
}

void vc4_compute(enum vc4_helper helper, unsigned argument, const vc4_row a, const vc4_row b,
                 vc4_row to)
{
    for (unsigned i = 0; helper == HELP_BYTES && i < sizeof(vc4_row); i++)
        ((uint8_t *)to)[i] =
            compute_byte(argument, ((const uint8_t *)a)[i], ((const uint8_t *)b)[i]);
    for (unsigned lane = 0; helper != HELP_BYTES && lane < VC4_LANES; lane++)
        to[lane] = __builtin_bit_cast(
            uint32_t, helper == HELP_COLOUR
                          ? colour(a[lane])
                          : special_function(argument, __builtin_bit_cast(float, a[lane])));
}
