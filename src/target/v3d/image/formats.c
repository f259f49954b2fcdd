#include "target/v3d/image/formats.h"

/* clang-format off */
#define R(w, kind) {(w) / 8, PIXEL_##kind, {w}}
#define RG(w, kind) {(w) / 4, PIXEL_##kind, {w, w}, {0, w}}
#define RGB8(kind) {3, PIXEL_##kind, {8, 8, 8}, {0, 8, 16}}
#define RGBA(w, kind) {(w) / 2, PIXEL_##kind, {w, w, w, w}, {0, w, 2 * (w), 3 * (w)}}
#define RGB10_A2(kind) {4, PIXEL_##kind, {10, 10, 10, 2}, {0, 10, 20, 30}}
#define RGB565 {2, PIXEL_UNORM, {5, 6, 5}, {11, 5, 0}}
#define RGBA4 {2, PIXEL_UNORM, {4, 4, 4, 4}, {12, 8, 4, 0}}
#define RGB5_A1 {2, PIXEL_UNORM, {5, 5, 5, 1}, {11, 6, 1, 0}}
#define A1_BGR5 {2, PIXEL_UNORM, {5, 5, 5, 1}, {0, 5, 10, 15}}
#define RG11_B10 {4, PIXEL_FLOAT, {11, 11, 10}, {0, 11, 22}}
#define RGB9_E5 {4, PIXEL_SHARED_EXPONENT, {9, 9, 9}, {0, 9, 18}}
#define DEPTH24 {4, PIXEL_UNORM, {24}, {8}}
#define GROWING(w, first, second) \
    R(w, first), R(w, second), RG(w, first), RG(w, second), RGBA(w, first), RGBA(w, second)
#define SHRINKING(w, kind) RGBA(w, kind), RG(w, kind), R(w, kind)

static const struct pixel_format TEXTURE_FORMATS[] = {
    [0] = GROWING(8, UNORM, SNORM),
    [6] = RGB565, RGBA4, RGB5_A1, RGB10_A2(UNORM),
    [10] = GROWING(16, UNORM, SNORM),
    [16] = R(16, FLOAT), RG(16, FLOAT), RGBA(16, FLOAT), RG11_B10, RGB9_E5,
    [21] = R(16, UNORM), DEPTH24, R(32, FLOAT), DEPTH24,
    [27] = R(8, UINT), R(16, UINT), R(32, FLOAT), RG(32, FLOAT), RGBA(32, FLOAT),
    [96] = GROWING(8, SINT, UINT), GROWING(16, SINT, UINT), GROWING(32, SINT, UINT),
    [114] = RGB10_A2(UINT), A1_BGR5,
};

static const struct pixel_format TILE_FORMATS[] = {
    [0] = RGBA(8, SRGB), RGB8(SRGB), RGB10_A2(UINT), RGB10_A2(UNORM), RGB5_A1,
    [6] = RGBA4, RGB565, RG11_B10,
    [9] = SHRINKING(32, FLOAT), SHRINKING(32, SINT), SHRINKING(32, UINT),
    [18] = SHRINKING(16, FLOAT), SHRINKING(16, SINT), SHRINKING(16, UINT),
    [27] = RGBA(8, UNORM), RGB8(UNORM), RG(8, UNORM), R(8, UNORM),
    [31] = SHRINKING(8, SINT), SHRINKING(8, UINT),
    [45] = A1_BGR5,
};
/* clang-format on */

struct pixel_format texture_format(unsigned type)
{
    return type < COUNT_OF(TEXTURE_FORMATS) ? TEXTURE_FORMATS[type] : (struct pixel_format){0};
}

struct pixel_format tile_format(unsigned number)
{
    return number < COUNT_OF(TILE_FORMATS) ? TILE_FORMATS[number] : (struct pixel_format){0};
}
