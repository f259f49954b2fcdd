/* Where the pixels of an image lie in memory.
 *
 * A utile is a rectangle of 64 bytes, and a block is two by two utiles. The UIF layouts stack rows
 * of four blocks into columns. */
#pragma once

#include "engine/memory.h"

/* As a render list numbers them. */
enum tiling {
    TILING_RASTER,
    TILING_UTILES, /* one row or column of them */
    TILING_ONE_BLOCK_WIDE,
    TILING_TWO_BLOCKS_WIDE,
    TILING_UIF,
    TILING_UIF_XOR, /* every other column has its rows exchanged, 16 apart */
    TILING_COUNT
};

/* A plane of pixels, whose size is a power of two up to 16 unless it is a raster. */
struct surface {
    uint32_t address;
    enum tiling tiling;
    uint32_t pixel_size;
    uint32_t pitch; /* of a raster, the bytes of a row; of UIF, the blocks down a column */
};

uint32_t surface_address(const struct surface *surface, uint32_t x, uint32_t y);
uint32_t block_height(uint32_t pixel_size);

/* The first access of a job that was outside every buffer. Such a read gives zeros. */
struct stray_access {
    bool has_happened;
    enum access access;
    uint32_t address;
};

/* Reads or writes pixels that follow one another in a row, from that one on. */
void surface_move(const struct memory *memory, const struct surface *surface, const uint32_t at[2],
                  uint32_t count, uint8_t *pixels, enum access access, struct stray_access *stray);

/* A mipmap's levels lie below its level 0, each in the layout that suits its size. */
enum { MOST_LEVELS = 16 };

struct mipmap {
    uint32_t address, pixel_size, size[3];
    bool is_raster;
};

struct mip_level {
    struct surface surface;
    uint32_t plane_bytes;
};

/* Fills in levels 0 to `last`. */
void mipmap_lay_out(const struct mipmap *mipmap, uint32_t last, struct mip_level *levels);
