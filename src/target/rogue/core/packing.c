/* The conversions of `pck` and `unpck`. */
#include "target/rogue/core/kernel.h"
#include "texture/pixel.h"

#include "base/half.h"

#include <math.h>

/* Without scaling, a normalized channel holds the whole number itself. */
static const struct packing {
    enum pixel_kind kind;
    uint8_t widths[4];
} PACKINGS[] = {
    [0] = {PIXEL_UNORM, {8, 8, 8, 8}},    [1] = {PIXEL_SNORM, {8, 8, 8, 8}},
    [3] = {PIXEL_UNORM, {16, 16}},        [4] = {PIXEL_SNORM, {16, 16}},
    [PACK_U32] = {PIXEL_UNORM, {32}},     [PACK_S32] = {PIXEL_SNORM, {32}},
    [8] = {PIXEL_UNORM, {10, 10, 10, 2}}, [9] = {PIXEL_SNORM, {10, 10, 10, 2}},
    [10] = {PIXEL_UNORM, {11, 11, 10}},   [11] = {PIXEL_SNORM, {11, 11, 10}},
    [12] = {PIXEL_FLOAT, {11, 11, 10}},   [PACK_HALVES] = {PIXEL_FLOAT, {16, 16}},
    [PACK_F32] = {PIXEL_FLOAT, {32}},     [17] = {PIXEL_UNORM, {5, 6, 5}},
};

static struct packing packing_of(uint32_t format)
{
    return format < COUNT_OF(PACKINGS) ? PACKINGS[format] : (struct packing){0};
}

static uint32_t pack_whole(bool is_signed, unsigned width, double value)
{
    double greatest = (double)low_bits(width - is_signed);
    return isnan(value)
               ? 0
               : (uint32_t)(int64_t)fmin(fmax(value, is_signed ? -greatest - 1 : 0), greatest);
}

static uint32_t pack_channel(enum pixel_kind kind, unsigned width, bool scales, bool rounds_to_zero,
                             uint32_t bits)
{
    float real = __builtin_bit_cast(float, bits);
    if (kind == PIXEL_FLOAT && width == 16 && rounds_to_zero)
        return cl_half_from_float(real, CL_HALF_RTZ);
    if (kind == PIXEL_FLOAT || scales)
        return channel_encode(kind, width, bits);
    return pack_whole(kind == PIXEL_SNORM, width, rounds_to_zero ? truncf(real) : rintf(real));
}

uint32_t usc_pack(uint32_t format, bool scales, bool rounds_to_zero, const uint32_t *reals,
                  unsigned count)
{
    struct packing packing = packing_of(format);
    uint64_t word = 0;
    for (unsigned i = 0, shift = 0; i < count && shift < 32 && packing.widths[i];
         shift += packing.widths[i++])
        word |= (pack_channel(packing.kind, packing.widths[i], scales, rounds_to_zero, reals[i]) &
                 low_bits(packing.widths[i]))
                << shift;
    return (uint32_t)word;
}

uint32_t usc_unpack(uint32_t format, bool scales, uint32_t word, unsigned element)
{
    struct packing packing = packing_of(format);
    unsigned width = packing.widths[element % 4], shift = 0;
    for (unsigned i = 0; i < element % 4; i++)
        shift += packing.widths[i];
    if (!width)
        return 0;
    uint32_t field = bit_field(word, shift, width);
    if (packing.kind == PIXEL_FLOAT || scales)
        return channel_decode(packing.kind, width, field);
    return __builtin_bit_cast(
        uint32_t, packing.kind == PIXEL_SNORM ? (float)sign_extend(field, width) : (float)field);
}
