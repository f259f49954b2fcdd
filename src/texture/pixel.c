#include "texture/pixel.h"

#include "base/half.h"

#include <math.h>

enum { HALF_BITS = 16, UNSIGNED_HALF_BITS = 15, HALF_INFINITY = 0x7c00 };

static float real_of(enum pixel_kind kind, unsigned width, uint32_t field)
{
    if (kind == PIXEL_FLOAT)
        return float_of_half(
            (cl_half)(width == HALF_BITS ? field : field << (UNSIGNED_HALF_BITS - width)));
    if (kind == PIXEL_SNORM)
        return MAX((float)sign_extend(field, width) / (float)low_bits(width - 1), -1);
    float value = (float)field / (float)low_bits(width);
    return kind != PIXEL_SRGB  ? value
           : value <= 0.04045F ? value / 12.92F
                               : powf((value + 0.055F) / 1.055F, 2.4F);
}

uint32_t channel_decode(enum pixel_kind kind, unsigned width, uint32_t field)
{
    if (kind == PIXEL_UINT || width == 32)
        return field;
    return kind == PIXEL_SINT ? (uint32_t)sign_extend(field, width)
                              : __builtin_bit_cast(uint32_t, real_of(kind, width, field));
}

/* A half that has lost its sign and some of its fraction. It stays finite if it was. */
static uint32_t small_float_of(unsigned width, float value)
{
    unsigned lost = UNSIGNED_HALF_BITS - width;
    uint32_t half = cl_half_from_float(value > 0 ? value : 0, CL_HALF_RTZ),
             infinity = HALF_INFINITY >> lost;
    if (!isfinite(value))
        return isnan(value) ? infinity | 1 : half >> lost;
    return MIN((half + (1U << (lost - 1)) - 1 + (half >> lost & 1)) >> lost, infinity - 1);
}

static uint32_t normalize(float value, float least, uint64_t scale)
{
    double clamped = isnan(value) ? 0 : value < least ? least : value > 1 ? 1 : value;
    return (uint32_t)lrint(clamped * (double)scale);
}

static uint32_t field_of(enum pixel_kind kind, unsigned width, float value)
{
    if (kind == PIXEL_FLOAT)
        return width == HALF_BITS ? cl_half_from_float(value, CL_HALF_RTE)
                                  : small_float_of(width, value);
    if (kind == PIXEL_SNORM)
        return normalize(value, -1, low_bits(width - 1));
    if (kind == PIXEL_SRGB)
        value = value <= 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
    return normalize(value, 0, low_bits(width));
}

uint32_t channel_encode(enum pixel_kind kind, unsigned width, uint32_t value)
{
    if (kind < PIXEL_UINT && width < 32)
        value = field_of(kind, width, __builtin_bit_cast(float, value));
    return value & (uint32_t)low_bits(width);
}

static enum pixel_kind kind_of(struct pixel_format format, unsigned channel)
{
    return format.kind == PIXEL_SRGB && channel == 3 ? PIXEL_UNORM : format.kind;
}

union colour pixel_decode(struct pixel_format format, const void *pixel)
{
    enum { EXPONENT_SHIFT = 27, EXPONENT_BIAS = 15 + 9 };
    uint32_t words[4] = {0};
    memcpy(words, pixel, format.size);
    union colour colour = {.bits[3] = pixel_one(format)};
    for (unsigned i = 0; i < 4 && format.width[i]; i++) {
        uint32_t field = words[format.shift[i] / 32] >> format.shift[i] % 32 &
                         (uint32_t)low_bits(format.width[i]);
        if (format.kind == PIXEL_SHARED_EXPONENT)
            colour.real[i] =
                ldexpf((float)field, (int)(words[0] >> EXPONENT_SHIFT) - EXPONENT_BIAS);
        else
            colour.bits[i] = channel_decode(kind_of(format, i), format.width[i], field);
    }
    return colour;
}

void pixel_encode(struct pixel_format format, union colour colour, void *pixel)
{
    uint32_t words[4] = {0};
    for (unsigned i = 0; i < 4 && format.width[i]; i++)
        words[format.shift[i] / 32] |=
            channel_encode(kind_of(format, i), format.width[i], colour.bits[i])
            << format.shift[i] % 32;
    memcpy(pixel, words, format.size);
}
