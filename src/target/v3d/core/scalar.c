/* The rare arithmetic of a QPU, a lane at a time. */
#include "target/v3d/core/state.h"
#include "texture/pixel.h"

#include <math.h>

static uint32_t special_function(enum qpu_op op, float x)
{
    float y = op == QPU_exp   ? exp2f(x)
              : op == QPU_log ? log2f(x)
                              : (float)sin(M_PI * (x > .5F    ? .5F
                                                   : x < -.5F ? -.5F
                                                              : x));
    return __builtin_bit_cast(uint32_t, isnan(y) ? NAN : y);
}

/* A half as a channel of a pixel. */
static uint32_t channel_of(uint32_t half, enum pixel_kind kind, unsigned width)
{
    return channel_encode(kind, width, channel_decode(PIXEL_FLOAT, 16, half & UINT16_MAX));
}

static uint32_t channels_of(uint32_t pair, enum pixel_kind kind, unsigned low, unsigned high)
{
    return channel_of(pair, kind, low) | channel_of(pair >> 16, kind, high) << 16;
}

uint32_t qpu_compute_lane(enum qpu_op op, uint32_t a, uint32_t b)
{
    switch (op) {
    case QPU_vadd: return ((a + b) & UINT16_MAX) | ((a >> 16) + (b >> 16)) << 16;
    case QPU_vsub: return ((a - b) & UINT16_MAX) | ((a >> 16) - (b >> 16)) << 16;
    case QPU_ftounorm16: return channel_encode(PIXEL_UNORM, 16, a);
    case QPU_ftosnorm16: return channel_encode(PIXEL_SNORM, 16, a);
    case QPU_vftounorm8: return channels_of(a, PIXEL_UNORM, 8, 8);
    case QPU_vftosnorm8: return channels_of(a, PIXEL_SNORM, 8, 8);
    case QPU_vftounorm10lo: return channels_of(a, PIXEL_UNORM, 10, 10);
    case QPU_vftounorm10hi: return channels_of(a, PIXEL_UNORM, 10, 2);
    case QPU_funpackunormlo: return channel_decode(PIXEL_UNORM, 16, a & UINT16_MAX);
    case QPU_funpackunormhi: return channel_decode(PIXEL_UNORM, 16, a >> 16);
    case QPU_funpacksnormlo: return channel_decode(PIXEL_SNORM, 16, a & UINT16_MAX);
    case QPU_funpacksnormhi: return channel_decode(PIXEL_SNORM, 16, a >> 16);
    case QPU_v11fpack:
        return channel_of(a, PIXEL_FLOAT, 11) | channel_of(a >> 16, PIXEL_FLOAT, 11) << 11 |
               channel_of(b, PIXEL_FLOAT, 10) << 22;
    default: return special_function(op, __builtin_bit_cast(float, a));
    }
}
