#include "target/v3d/image/surface.h"

#include "texture/sampler.h"

enum { UTILE_BYTES = 64, BLOCK_BYTES = 4 * UTILE_BYTES, COLUMN_BLOCKS = 4, XOR_ROWS = 16 };

/* Rows of blocks: in a page of memory and a half, and in one page of each of its banks. */
enum { PAGE_AND_A_HALF = 6, ALL_BANKS = 32 };

static uint32_t utile_width(uint32_t pixel_size)
{
    return pixel_size <= 2 ? 8 : pixel_size <= 8 ? 4 : 2;
}

uint32_t block_height(uint32_t pixel_size)
{
    return pixel_size == 1 ? 16 : pixel_size <= 4 ? 8 : 4;
}

static uint32_t block_number(const struct surface *surface, uint32_t x, uint32_t y)
{
    if (surface->tiling < TILING_UIF)
        return y * (surface->tiling == TILING_ONE_BLOCK_WIDE ? 1 : 2) + x;
    uint32_t column = x / COLUMN_BLOCKS;
    y ^= surface->tiling == TILING_UIF_XOR && column % 2 ? XOR_ROWS : 0;
    return (column * surface->pitch + y) * COLUMN_BLOCKS + x % COLUMN_BLOCKS;
}

uint32_t surface_address(const struct surface *surface, uint32_t x, uint32_t y)
{
    uint32_t size = surface->pixel_size;
    if (surface->tiling == TILING_RASTER)
        return surface->address + y * surface->pitch + x * size;
    uint32_t width = utile_width(size), height = block_height(size) / 2,
             across = x >> log2_down(width), down = y >> log2_down(height),
             in_utile = ((y & (height - 1)) * width + (x & (width - 1))) * size;
    if (surface->tiling == TILING_UTILES)
        return surface->address + (across + down) * UTILE_BYTES + in_utile;
    return surface->address + block_number(surface, across / 2, down / 2) * BLOCK_BYTES +
           (down % 2 * 2 + across % 2) * UTILE_BYTES + in_utile;
}

void surface_move(const struct memory *memory, const struct surface *surface, const uint32_t at[2],
                  uint32_t count, uint8_t *pixels, enum access access, struct stray_access *stray)
{
    uint32_t width = utile_width(surface->pixel_size);
    for (uint32_t x = at[0], end = x + count, run; x < end; x += run) {
        run = surface->tiling == TILING_RASTER ? count : MIN(width - x % width, end - x);
        uint32_t address = surface_address(surface, x, at[1]), size = run * surface->pixel_size;
        uint8_t *host = memory_reach_own(memory, address, size);
        if (host)
            memcpy(access == ACCESS_READ ? pixels : host, access == ACCESS_READ ? host : pixels,
                   size);
        else if (access == ACCESS_READ)
            memset(pixels, 0, size);
        if (!host && !stray->has_happened)
            *stray = (struct stray_access){true, access, address};
        pixels += size;
    }
}

/* Neighbouring columns are to start in different banks: by padding, or else by the XOR. */
static uint32_t pad_column(uint32_t blocks)
{
    uint32_t rest = blocks % ALL_BANKS;
    if (rest && rest < PAGE_AND_A_HALF && blocks > ALL_BANKS)
        return blocks - rest + PAGE_AND_A_HALF;
    return rest > ALL_BANKS - PAGE_AND_A_HALF ? blocks - rest + ALL_BANKS : blocks;
}

/* Pads the size too. */
static struct surface choose_layout(const struct mipmap *mipmap, uint32_t size[2])
{
    uint32_t pixel = mipmap->pixel_size, across = utile_width(pixel),
             down = block_height(pixel) / 2;
    if (mipmap->is_raster) {
        size[0] = (uint32_t)round_up(size[0], UTILE_BYTES / pixel);
        return (struct surface){0, TILING_RASTER, pixel, size[0] * pixel};
    }
    enum tiling tiling = size[0] <= across || size[1] <= down ? TILING_UTILES
                         : size[0] <= 2 * across              ? TILING_ONE_BLOCK_WIDE
                         : size[0] <= 4 * across              ? TILING_TWO_BLOCKS_WIDE
                                                              : TILING_UIF;
    size[0] = (uint32_t)round_up(size[0], across << (tiling - TILING_UTILES));
    size[1] = (uint32_t)round_up(size[1], tiling == TILING_UTILES ? down : 2 * down);
    if (tiling != TILING_UIF)
        return (struct surface){0, tiling, pixel};
    uint32_t blocks = pad_column(size[1] / (2 * down));
    size[1] = blocks * 2 * down;
    return (struct surface){0, blocks % ALL_BANKS ? TILING_UIF : TILING_UIF_XOR, pixel, blocks};
}

/* As if level 1 had been rounded up to a power of two. */
static uint32_t padded_size(uint32_t size, uint32_t level)
{
    uint32_t half = size_at_level(size, 1);
    return size_at_level(half > 1 ? 4U << log2_down(half - 1) : 2, level);
}

void mipmap_lay_out(const struct mipmap *mipmap, uint32_t last, struct mip_level *levels)
{
    uint32_t address = mipmap->address, pixel = mipmap->pixel_size;
    for (uint32_t level = 0; level <= last; level++) {
        uint32_t (*shrink)(uint32_t, uint32_t) = level < 2 ? size_at_level : padded_size;
        uint32_t size[] = {shrink(mipmap->size[0], level), shrink(mipmap->size[1], level)};
        struct surface surface = choose_layout(mipmap, size);
        uint32_t plane = size[0] * size[1] * pixel,
                 all = plane * padded_size(mipmap->size[2], level);
        bool may_need_xor = size[0] > COLUMN_BLOCKS * 2 * utile_width(pixel) &&
                            size[1] > (ALL_BANKS - PAGE_AND_A_HALF) * block_height(pixel);
        address -= !level                       ? 0
                   : level == 1 && may_need_xor ? (uint32_t)round_up(all, GUEST_PAGE)
                                                : all;
        surface.address = address;
        levels[level] = (struct mip_level){surface, plane};
    }
}
