/* How pixels lie in memory. */
#pragma once

#include "target/rogue/mmu/address_space.h"
#include "texture/pixel.h"

/* Each gives one of size 0 for a format that is unknown or compressed. Whole numbers stand for
 * fractions if `is_normalized`. */
struct pixel_format rogue_texture_format(unsigned number, bool is_normalized);
struct pixel_format rogue_target_format(unsigned number, bool is_normalized);

enum layout_kind { LAYOUT_LINEAR, LAYOUT_TWIDDLED, LAYOUT_TWIDDLED_3D };

struct rogue_surface {
    uint64_t address;
    enum layout_kind layout;
    uint32_t pixel_size;
    uint32_t size[3]; /* as stored: a linear one's stride, and otherwise powers of two */
};

uint64_t rogue_pixel_address(const struct rogue_surface *surface, const uint32_t at[3]);
uint64_t rogue_surface_bytes(const struct rogue_surface *surface);
