#include "target/v3d/image/state.h"

enum { SIZE_BITS = 14, ALIGNMENT = 64 };

/* Level 0 may be UIF whatever its size, and then states its own padding. */
static void amend_first_level(struct v3d_texture *texture, const uint8_t *state)
{
    struct surface *surface = &texture->levels[0].surface;
    bool is_extended = bits_at(state, 107, 1), is_uif = bits_at(state, 134, 1);
    if (!is_extended || !is_uif || surface->tiling == TILING_RASTER)
        return;
    surface->tiling = bits_at(state, 132, 1) ? TILING_UIF_XOR : TILING_UIF;
    surface->pitch = (uint32_t)divide_up(texture->size[1], block_height(surface->pixel_size)) +
                     bits_at(state, 128, 4);
}

/* With one axis, the height's field has the upper bits of the width. */
static void read_size(struct v3d_texture *texture, const uint8_t *state, unsigned axes)
{
    uint32_t depth = MAX(bits_at(state, 86, SIZE_BITS), 1U);
    texture->size[0] = MAX(bits_at(state, 58, axes == 1 ? 2 * SIZE_BITS : SIZE_BITS), 1U);
    texture->size[1] = axes > 1 ? MAX(bits_at(state, 72, SIZE_BITS), 1U) : 1;
    texture->size[2] = axes > 2 ? depth : 1;
    texture->layers = axes > 2 ? 1 : depth;
}

bool texture_from_state(struct v3d_texture *texture, const struct v3d_version *version,
                        const uint8_t state[STATE_BYTES], unsigned axes)
{
    bool orders = version->orders_channels;
    texture->type = bits_at(state, 100, 7);
    texture->format = texture_format(texture->type);
    if (!texture->format.size)
        return false;
    if (orders ? bits_at(state, 2, 3) == 1 : bits_at(state, 3, 1))
        texture->format.kind = texture->format.kind ? texture->format.kind : PIXEL_SRGB;
    texture->order = (struct channel_order_bits){orders && bits_at(state, 5, 1),
                                                 orders && bits_at(state, 32, 1)};
    for (unsigned i = 0; i < 4; i++)
        texture->swizzle[i] = (uint8_t)bits_at(state, 108 + 3 * i, 3);
    read_size(texture, state, axes);
    texture->layer_bytes = (orders ? bits_at(state, 33, 24) : bits_at(state, 32, 26)) * ALIGNMENT;
    texture->first_level = bits_at(state, 124, 4);
    texture->last_level = MAX(bits_at(state, 120, 4), texture->first_level);

    struct mipmap mipmap = {bits_at(state, 0, 32) & -(uint32_t)ALIGNMENT, texture->format.size,
                            .is_raster = axes == 1};
    memcpy(mipmap.size, texture->size, sizeof mipmap.size);
    mipmap_lay_out(&mipmap, texture->last_level, texture->levels);
    amend_first_level(texture, state);
    if (axes > 2)
        texture->levels[0].plane_bytes = texture->layer_bytes;
    return true;
}

/* A word of a border is as the filter holds that channel. */
static uint32_t border_channel(struct pixel_format format, unsigned width, uint32_t word)
{
    enum { SNORM8_WIDTH = 15 };
    bool is_whole_bytes = width == 8 || width == 16;
    if (pixel_is_integer(format) || width > 16)
        return word;
    if (format.kind == PIXEL_SNORM)
        return channel_decode(PIXEL_SNORM, width == 8 ? SNORM8_WIDTH : 16, word);
    return channel_decode(format.kind == PIXEL_UNORM && is_whole_bytes ? PIXEL_UNORM : PIXEL_FLOAT,
                          16, word & UINT16_MAX);
}

static union colour border_of(const struct v3d_texture *texture, const struct v3d_version *version,
                              const uint8_t *state)
{
    enum { OPAQUE_BLACK = 1, WHITE = 2, CUSTOM = 7 };
    struct pixel_format format = texture->format;
    unsigned mode = bits_at(state, 58, 3);
    union colour border = {0};
    for (unsigned i = 0; i < 4; i++) {
        uint32_t word = bits_at(state, 64 + 32 * i, 32);
        if (mode == CUSTOM && !version->orders_channels)
            word = border_channel(format, format.width[i], word);
        else if (mode != CUSTOM)
            word = mode == WHITE || (mode == OPAQUE_BLACK && i == 3) ? pixel_one(format) : 0;
        border.bits[stored_channel(texture->order, i)] = word;
    }
    return border;
}

struct sampler sampler_from_state(const struct v3d_texture *texture,
                                  const struct v3d_version *version,
                                  const uint8_t state[STATE_BYTES])
{
    const float LEVEL_UNIT = 1.0F / 256;
    return (struct sampler){
        .wrap = {bits_at(state, 48, 3), bits_at(state, 51, 3), bits_at(state, 54, 3)},
        .magnifies_linearly = !bits_at(state, 0, 1),
        .minifies_linearly = !bits_at(state, 1, 1),
        .blends_levels = !bits_at(state, 2, 1),
        .least_level = (float)bits_at(state, 8, 12) * LEVEL_UNIT,
        .greatest_level = (float)bits_at(state, 20, 12) * LEVEL_UNIT,
        .bias = (float)sign_extend(bits_at(state, 32, 16), 16) * LEVEL_UNIT,
        .comparison = bits_at(state, 4, 3),
        .border = border_of(texture, version, state),
    };
}

bool texture_holds(const struct v3d_texture *texture, const struct texel_place *place)
{
    bool holds = place->level >= texture->first_level && place->level <= texture->last_level &&
                 place->layer < texture->layers;
    for (unsigned axis = 0; holds && axis < 3; axis++)
        holds = place->at[axis] < size_at_level(texture->size[axis], place->level);
    return holds;
}

uint32_t texel_address(const struct v3d_texture *texture, const struct texel_place *place)
{
    const struct mip_level *level = &texture->levels[place->level];
    return surface_address(&level->surface, place->at[0], place->at[1]) +
           place->at[2] * level->plane_bytes + place->layer * texture->layer_bytes;
}

union colour texture_swizzle(const struct v3d_texture *texture, union colour stored)
{
    enum { ONE = 1, RED = 2 };
    union colour colour;
    for (unsigned i = 0; i < 4; i++) {
        unsigned from = texture->swizzle[i];
        colour.bits[i] = from >= RED ? stored.bits[stored_channel(texture->order, (from - RED) % 4)]
                         : from == ONE ? pixel_one(texture->format)
                                       : 0;
    }
    return colour;
}
