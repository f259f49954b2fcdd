/* The TFU copies an image into another layout, and can filter it down into a mipmap. */
#include "target/v3d/image/formats.h"
#include "target/v3d/transfer/transfer.h"
#include "texture/sampler.h"

enum { LARGEST_IMAGE = 1 << 14, CHUNK = 256 };

struct conversion {
    struct pixel_format format;
    struct surface input, output;
    uint32_t size[2], last_level;
    bool skips_level_0;
};

static uint32_t field(uint32_t word, unsigned first, unsigned width)
{
    return word >> first & (uint32_t)low_bits(width);
}

/* The tiled layouts are numbered from `first`. A pitch counts pixels or blocks. */
static struct surface surface_of(uint32_t address, uint32_t layout, uint32_t first,
                                 uint32_t pixel_size, uint32_t pitch)
{
    if (!layout)
        return (struct surface){address, TILING_RASTER, pixel_size, pitch * pixel_size};
    return (struct surface){address, layout < first ? TILING_COUNT : TILING_UTILES + layout - first,
                            pixel_size, pitch};
}

static struct conversion with_output_register(const struct tfu_job *job)
{
    uint32_t in = job->input_config, out = job->output_config;
    struct pixel_format format = texture_format(field(in, 16, 7));
    return (struct conversion){
        format, surface_of(job->input_address, field(in, 23, 4), 3, format.size, job->input_stride),
        surface_of(job->output_address, field(out, 12, 3), 3, format.size, field(out, 16, 16)),
        .last_level = field(out, 4, 4), .skips_level_0 = field(out, 0, 1)};
}

/* The output's layout is in the low bits of its address, and its padding beside the input's. */
static struct conversion without_output_register(const struct tfu_job *job)
{
    uint32_t in = job->input_config, out = job->output_address;
    struct pixel_format format = texture_format(field(in, 9, 7));
    uint32_t blocks = (uint32_t)divide_up(job->output_size >> 16, block_height(format.size));
    return (struct conversion){
        format,
        surface_of(job->input_address, field(in, 18, 4), 11, format.size, job->input_stride),
        surface_of(out & ~63U, field(out, 3, 3), 3, format.size, blocks + field(in, 22, 4)),
        .last_level = field(in, 5, 4), .skips_level_0 = field(out, 0, 1)};
}

static void copy(struct transfer *transfer, const struct conversion *c)
{
    uint8_t pixels[CHUNK * LARGEST_PIXEL];
    transfer->has_loaded = true;
    transfer->bytes_stored += (uint64_t)c->size[0] * c->size[1] * c->format.size;
    for (uint32_t y = 0; y < c->size[1]; y++)
        for (uint32_t x = 0; x < c->size[0]; x += CHUNK) {
            uint32_t at[] = {x, y}, count = MIN(CHUNK, c->size[0] - x);
            surface_move(transfer->memory, &c->input, at, count, pixels, ACCESS_READ,
                         &transfer->stray);
            surface_move(transfer->memory, &c->output, at, count, pixels, ACCESS_WRITE,
                         &transfer->stray);
        }
}

/* Each pixel of a level is the mean of four in the one before. */
static void filter(struct transfer *transfer, const struct conversion *c, uint32_t level,
                   const struct surface *from, const struct surface *to)
{
    uint32_t last[] = {size_at_level(c->size[0], level - 1) - 1,
                       size_at_level(c->size[1], level - 1) - 1};
    uint8_t pixel[LARGEST_PIXEL];
    for (uint32_t y = 0; y < size_at_level(c->size[1], level); y++)
        for (uint32_t x = 0; x < size_at_level(c->size[0], level); x++) {
            union colour mean = {0};
            for (uint32_t corner = 0; corner < 4; corner++) {
                uint32_t at[] = {MIN(2 * x + corner % 2, last[0]),
                                 MIN(2 * y + corner / 2, last[1])};
                surface_move(transfer->memory, from, at, 1, pixel, ACCESS_READ, &transfer->stray);
                union colour colour = pixel_decode(c->format, pixel);
                for (unsigned i = 0; i < 4; i++)
                    mean.real[i] += colour.real[i] / 4;
            }
            pixel_encode(c->format, mean, pixel);
            transfer->has_loaded = true;
            transfer->bytes_stored += c->format.size;
            surface_move(transfer->memory, to, (uint32_t[]){x, y}, 1, pixel, ACCESS_WRITE,
                         &transfer->stray);
        }
}

bool transfer_format(struct transfer *transfer, const struct tfu_job *job)
{
    struct conversion c = transfer->version->has_tfu_output_register ? with_output_register(job)
                                                                     : without_output_register(job);
    c.size[0] = field(job->output_size, 0, 16);
    c.size[1] = field(job->output_size, 16, 16);
    if (!c.format.size || c.input.tiling >= TILING_COUNT || c.output.tiling >= TILING_COUNT ||
        (c.last_level && c.format.kind >= PIXEL_SHARED_EXPONENT))
        return FAIL(&transfer->refusal,
                    "a job of the TFU has a format that heddle lacks, such as one for video");
    if (MAX(c.size[0], c.size[1]) > LARGEST_IMAGE)
        return FAIL(&transfer->refusal, "a job of the TFU has %u x %u pixels, and the limit is %d",
                    c.size[0], c.size[1], LARGEST_IMAGE);
    if (!c.skips_level_0)
        copy(transfer, &c);
    struct mip_level levels[MOST_LEVELS];
    mipmap_lay_out(&(struct mipmap){c.output.address, c.format.size, {c.size[0], c.size[1], 1}},
                   c.last_level, levels);
    for (uint32_t level = 1; level <= c.last_level; level++)
        filter(transfer, &c, level, level > 1 ? &levels[level - 1].surface : &c.input,
               &levels[level].surface);
    return true;
}
