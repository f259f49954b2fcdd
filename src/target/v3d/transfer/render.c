/* A render list without primitives. It names supertiles, and a generic list runs for each of their
 * tiles, which it loads into the tile buffer or leaves cleared, and stores. */
#include "target/v3d/image/formats.h"
#include "target/v3d/transfer/packets.h"

enum { LARGEST_TILE = 64, NO_BUFFER = 8 };

/* How pixels stand in memory. The tile buffer keeps them so until they are stored in another way,
 * which makes a copy exact. */
struct layout_of_pixel {
    struct pixel_format format;
    struct channel_order_bits order;
};

struct renderer {
    struct transfer *transfer;
    uint32_t frame[2], tile_size[2], supertile[2]; /* the last is in tiles */
    struct pixel_format internal;
    uint8_t clear_colour[LARGEST_PIXEL];
    struct control_list generic;
    bool is_in_generic;

    uint32_t tile[2];
    bool is_cleared;
    struct layout_of_pixel loaded;
    uint8_t rows[LARGEST_TILE][LARGEST_TILE * LARGEST_PIXEL];
};

static bool refuse(const struct renderer *r, const char *what)
{
    return FAIL(&r->transfer->refusal,
                "a job %s, and heddle has no graphics pipeline. The program has probably begun a "
                "render pass, or has copied, cleared or resolved such an image",
                what);
}

/* Either version's number of a type, as that of a tile's format with four channels. */
static struct pixel_format internal_format(const struct v3d_version *version, unsigned type)
{
    enum { I8 = 31, U8 = 34, N8 = 27, I16 = 21, U16 = 24, F16 = 18, I32 = 12, U32 = 15, F32 = 9 };
    enum { CLAMPED_HALVES = 24 };
    static const uint8_t BY_WIDTH[16] = {I8, U8, N8, 0, I16, U16, F16, 0, I32, U32, F32},
                         BY_KIND[16] = {I8, I16, I32, 0, U8, U16, U32, 0, N8, F16, F32};
    if (!version->states_tile_size)
        return tile_format(BY_WIDTH[type]);
    return tile_format(type >= CLAMPED_HALVES ? F16 : BY_KIND[type % 16]);
}

static bool set_frame(struct renderer *r, const uint8_t *fields)
{
    unsigned halvings = bits_at(fields, 40, 2) + bits_at(fields, 43, 1);
    bool is_stated = r->transfer->version->states_tile_size;
    for (unsigned axis = 0; axis < 2; axis++) {
        r->frame[axis] = bits_at(fields, 8 + 16 * axis, 16);
        r->tile_size[axis] = is_stated ? 8U << bits_at(fields, 52 + 3 * axis, 2)
                                       : (uint32_t)LARGEST_TILE >> (halvings + axis) / 2;
    }
    return (!bits_at(fields, 4, 4) && !bits_at(fields, 42, 1)) ||
           refuse(r, "has several render targets, or several samples to a pixel");
}

/* The colour to clear with comes in three parts. */
static bool set_mode(struct renderer *r, const uint8_t *fields)
{
    static const struct colour_part {
        uint8_t from, to, size;
    } PARTS[2][8] = {{[3] = {1, 0, 7}, {1, 7, 7}, {1, 14, 2}},
                     {[2] = {4, 0, 4}, {3, 4, 5}, {1, 9, 7}}};
    const struct v3d_version *version = r->transfer->version;
    bool is_by_target = version->states_tile_size;
    unsigned part = bits_at(fields, 0, 3);
    struct colour_part colour = PARTS[is_by_target][part];
    memcpy(r->clear_colour + colour.to, fields + colour.from, colour.size);
    if (part == (is_by_target ? 2 : 1))
        r->internal =
            internal_format(version, is_by_target ? bits_at(fields, 27, 5) : bits_at(fields, 6, 4));
    return part || set_frame(r, fields);
}

static void convert(struct layout_of_pixel from, const uint8_t *pixel, struct layout_of_pixel to,
                    uint8_t *result)
{
    union colour before = pixel_decode(from.format, pixel), after;
    for (unsigned i = 0; i < 4; i++)
        after.bits[stored_channel(to.order, i)] = before.bits[stored_channel(from.order, i)];
    pixel_encode(to.format, after, result);
}

/* Returns the pixels of a row of the tile in that layout. `spare` keeps a cleared one. */
static uint8_t *row_to_store(struct renderer *r, uint32_t y, uint32_t count,
                             struct layout_of_pixel layout, uint8_t *spare)
{
    size_t size = layout.format.size;
    if (r->is_cleared && !y) {
        convert((struct layout_of_pixel){r->internal}, r->clear_colour, layout, spare);
        for (size_t x = 1; x < count; x++)
            memcpy(spare + x * size, spare, size);
    }
    if (!r->is_cleared && memcmp(&r->loaded, &layout, sizeof layout) == 0)
        return r->rows[y];
    for (size_t x = 0; !r->is_cleared && x < count; x++)
        convert(r->loaded, r->rows[y] + x * r->loaded.format.size, layout, spare + x * size);
    return spare;
}

static bool move_tile(struct renderer *r, const uint8_t *fields, enum access access)
{
    struct layout_of_pixel layout = {tile_format(bits_at(fields, 12, 6)),
                                     {bits_at(fields, 19, 1), bits_at(fields, 20, 1)}};
    struct surface surface = {bits_at(fields, 64, 32), bits_at(fields, 4, 3), layout.format.size,
                              bits_at(fields, 28, 20)};
    unsigned buffer = bits_at(fields, 0, 4);
    if (buffer == NO_BUFFER)
        return true;
    if (buffer || !layout.format.size || surface.tiling >= TILING_COUNT || bits_at(fields, 7, 1))
        return refuse(r, "loads or stores depth, stencil, or a layout that is only for displays");

    uint32_t left = r->tile[0] * r->tile_size[0], top = r->tile[1] * r->tile_size[1],
             count = MIN(r->tile_size[0], r->frame[0] - MIN(left, r->frame[0]));
    uint8_t spare[sizeof *r->rows];
    uint32_t rows = MIN(r->tile_size[1], r->frame[1] - MIN(top, r->frame[1]));
    r->transfer->has_loaded |= access == ACCESS_READ;
    r->transfer->bytes_stored += access == ACCESS_WRITE ? rows * count * layout.format.size : 0;
    for (uint32_t y = 0; y < rows; y++)
        surface_move(r->transfer->memory, &surface, (uint32_t[]){left, top + y}, count,
                     access == ACCESS_READ ? r->rows[y] : row_to_store(r, y, count, layout, spare),
                     access, &r->transfer->stray);
    r->loaded = access == ACCESS_READ ? layout : r->loaded;
    r->is_cleared = access == ACCESS_WRITE && (r->is_cleared || bits_at(fields, 18, 1));
    return true;
}

enum { LARGEST_FRAME = 8192 };

static bool take(void *renderer, const struct packet *packet);

static bool render_supertile(struct renderer *r, const uint8_t at[2])
{
    uint32_t first[2], end[2];
    for (unsigned axis = 0; axis < 2; axis++) {
        first[axis] = at[axis] * r->supertile[axis];
        end[axis] = MIN(first[axis] + r->supertile[axis],
                        (uint32_t)divide_up(r->frame[axis], r->tile_size[axis]));
    }
    if (r->is_in_generic)
        return FAIL(&r->transfer->refusal, "the list for a tile names a supertile");
    if (MAX(r->frame[0], r->frame[1]) > LARGEST_FRAME)
        return FAIL(&r->transfer->refusal,
                    "a render job has a frame of %u by %u pixels, and the "
                    "chip's limit is %d",
                    r->frame[0], r->frame[1], LARGEST_FRAME);
    if (r->transfer->deadline && now() > r->transfer->deadline)
        return FAIL(&r->transfer->refusal, "a render job has run past the timeout");
    bool is_fine = r->is_in_generic = true;
    for (uint32_t y = first[1]; y < end[1]; y++)
        for (uint32_t x = first[0]; is_fine && x < end[0]; x++) {
            memcpy(r->tile, (uint32_t[]){x, y}, sizeof r->tile);
            is_fine = packets_walk(r->transfer, r->generic, take, r);
        }
    r->is_in_generic = false;
    return is_fine;
}

static bool take(void *renderer, const struct packet *packet)
{
    struct renderer *r = renderer;
    const uint8_t *fields = packet->fields;
    switch (packet->code) {
    case PACKET_RENDERING_MODE: return set_mode(r, fields);
    case PACKET_SUPERTILE: return render_supertile(r, fields);
    case PACKET_LOAD: return move_tile(r, fields, ACCESS_READ);
    case PACKET_STORE: return move_tile(r, fields, ACCESS_WRITE);
    case PACKET_CLEAR: r->is_cleared = true; break;
    case PACKET_GENERIC_TILE_LIST:
        r->generic = (struct control_list){bits_at(fields, 0, 32), bits_at(fields, 32, 32)};
        break;
    case PACKET_SUPERTILE_SIZE:
        r->supertile[0] = fields[0] + 1U;
        r->supertile[1] = fields[1] + 1U;
        break;
    case PACKET_TILE:
        r->tile[0] = bits_at(fields, 0, 12);
        r->tile[1] = bits_at(fields, 12, 12);
        break;
    default: break;
    }
    return true;
}

bool transfer_render(struct transfer *transfer, struct control_list list)
{
    struct renderer *r = calloc(1, sizeof *r);
    if (!r)
        return FAIL_NO_MEMORY(&transfer->refusal);
    r->transfer = transfer;
    r->tile_size[0] = r->tile_size[1] = LARGEST_TILE;
    r->is_cleared = true;
    bool is_done = packets_walk(transfer, list, take, r);
    free(r);
    return is_done;
}
