/* The records in memory that describe a texture and a sampler to the TMU. */
#pragma once

#include "target/v3d/image/formats.h"
#include "target/v3d/image/surface.h"
#include "target/v3d/isa/version.h"
#include "texture/sampler.h"

enum { STATE_BYTES = 24 };

struct v3d_texture {
    unsigned type;
    struct pixel_format format;
    struct channel_order_bits order;
    uint8_t swizzle[4];
    uint32_t size[3], layers, layer_bytes; /* unused axes have a size of 1 */
    uint32_t first_level, last_level;
    struct mip_level levels[MOST_LEVELS];
};

/* The record does not say how many axes there are: that is up to the lookup. False if the format
 * is unknown. */
bool texture_from_state(struct v3d_texture *texture, const struct v3d_version *version,
                        const uint8_t state[STATE_BYTES], unsigned axes);

struct sampler sampler_from_state(const struct v3d_texture *texture,
                                  const struct v3d_version *version,
                                  const uint8_t state[STATE_BYTES]);

bool texture_holds(const struct v3d_texture *texture, const struct texel_place *place);
uint32_t texel_address(const struct v3d_texture *texture, const struct texel_place *place);

/* What a lookup returns of a texel. */
union colour texture_swizzle(const struct v3d_texture *texture, union colour stored);
