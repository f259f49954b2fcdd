/* Pixels as GPUs store them: up to four channels, each a field of bits. */
#pragma once

#include "base/util.h"

/* Red, green, blue and alpha: integers where the format has those, and otherwise reals. */
union colour {
    float real[4];
    uint32_t bits[4];
};

enum pixel_kind {
    PIXEL_UNORM,
    PIXEL_SRGB, /* alpha is linear */
    PIXEL_SNORM,
    PIXEL_FLOAT, /* of 32 or 16 bits; or of 11 or 10, without a sign */
    PIXEL_SHARED_EXPONENT,
    PIXEL_UINT,
    PIXEL_SINT,
};

enum { LARGEST_PIXEL = 16 };

/* A channel of width 0 is missing. None crosses from one word to the next. */
struct pixel_format {
    uint8_t size, kind; /* a size of 0 is for no format */
    uint8_t width[4], shift[4];
};

static inline bool pixel_is_integer(struct pixel_format format)
{
    return format.kind >= PIXEL_UINT;
}

static inline uint32_t pixel_one(struct pixel_format format)
{
    return pixel_is_integer(format) ? 1 : __builtin_bit_cast(uint32_t, 1.0F);
}

/* A missing alpha is 1, and any other missing channel 0. */
union colour pixel_decode(struct pixel_format format, const void *pixel);
/* Rounds reals to nearest and saturates them, and cuts integers short. Not for a shared exponent.
 */
void pixel_encode(struct pixel_format format, union colour colour, void *pixel);

/* One channel. */
uint32_t channel_decode(enum pixel_kind kind, unsigned width, uint32_t field);
uint32_t channel_encode(enum pixel_kind kind, unsigned width, uint32_t value);
