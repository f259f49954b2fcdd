/* The formats of pixels by their numbers. One of size 0 is unknown, or compressed. */
#pragma once

#include "texture/pixel.h"

/* In a texture's state, and in a job of the TFU. */
struct pixel_format texture_format(unsigned type);

/* In a render list's loads and stores. */
struct pixel_format tile_format(unsigned number);

/* A field of one of the chip's records, of at most 32 bits. */
static inline uint32_t bits_at(const uint8_t *record, unsigned first, unsigned width)
{
    uint64_t window = 0;
    memcpy(&window, record + first / 8, divide_up(first % 8 + width, 8));
    return (uint32_t)(window >> first % 8 & low_bits(width));
}

/* A record may ask for its channels to be reversed, and then for red and blue to be swapped. */
struct channel_order_bits {
    bool reverses, swaps;
};

/* Which stored channel gives that one. */
static inline unsigned stored_channel(struct channel_order_bits order, unsigned channel)
{
    channel ^= order.swaps && channel % 2 == 0 ? 2 : 0;
    return order.reverses ? 3 - channel : channel;
}
