#include "target/rogue/transfer/transfer.h"

/* Words of the firmware's stream. */
enum {
    BACKGROUND_SHADER = 2,
    BACKGROUND_SHARED_CODE,
    BACKGROUND_SHARED_DATA = 5,
    PRIMITIVES = 8,
    TARGET_REGISTERS = 10,
    CLEAR_COLOUR = 30,
    TILES = 34,
    EVENT_CODE = 39,
    EVENT_DATA,
    RENDER_MODE,
};

enum { MODE_PRIMITIVES = 2, PIXEL_GROUP = 128, MOST_BIASED_TILES = 256 };

struct rendering {
    struct renderer *renderer;
    struct transfer_job *job;
    struct pixel_target target;
    struct usc_dispatch dispatch;
    struct diag *diag;
};

void renderer_open(struct renderer *renderer, const struct gpu_setup *setup)
{
    enum { SERIES_8XE = 22, A_SERIES = 33 };
    uint64_t branch = setup->machine->bvnc >> 48;
    renderer->generic.gpu = (struct gpu){&generic_target, *setup};
    renderer->primitives = branch >= A_SERIES     ? PRIMITIVES_SIMPLE_2
                           : branch >= SERIES_8XE ? PRIMITIVES_SIMPLE_1
                                                  : PRIMITIVES_OLDER;
}

void renderer_close(struct renderer *renderer)
{
    kernel_store_free(&renderer->kernels, &renderer->generic.gpu);
}

/* Narrow channels come as bytes or as halves, and all others as they are to be stored. */
static struct pixel_format source_format(struct pixel_format format, bool comes_in_bytes)
{
    unsigned widest = MAX(format.width[0], format.width[1]);
    if (widest > (pixel_is_integer(format) ? 8 : 11))
        return format;
    if (widest <= 8 && (comes_in_bytes || pixel_is_integer(format)))
        return (struct pixel_format){4, format.kind, {8, 8, 8, 8}, {0, 8, 16, 24}};
    return (struct pixel_format){8, PIXEL_FLOAT, {16, 16, 16, 16}, {0, 16, 32, 48}};
}

/* From the pixel back end's two words of state, and its two registers. */
static struct pixel_place place_of(const uint32_t state[2], const uint32_t words[4])
{
    uint64_t first = words[0] | (uint64_t)words[1] << 32,
             second = words[2] | (uint64_t)words[3] << 32;
    struct pixel_place place = {
        .format = rogue_target_format(bit_field(state[1], 7, 6), bit_field(state[1], 13, 1)),
        .least = {bit_field(first, 6, 14), bit_field(second, 46, 14)},
        {bit_field(second, 32, 14), bit_field(second, 0, 14)},
        bit_field(second, 14, 14)};
    place.source = source_format(place.format, bit_field(state[1], 19, 1));
    if (bit_field(first, 4, 1) && place.format.kind == PIXEL_UNORM)
        place.format.kind = PIXEL_SRGB;
    for (unsigned i = 0; i < 4; i++)
        place.swizzle[i] = (uint8_t)bit_field(first, 20 + 3 * i, 3);
    enum layout_kind layout = bit_field(first, 32, 2);
    place.surface =
        (struct rogue_surface){(uint64_t)bit_field(state[1], 0, 6) << 34 | (uint64_t)state[0] << 2,
                               layout,
                               place.format.size,
                               {layout == LAYOUT_LINEAR ? 2 * (bit_field(first, 34, 16) + 1)
                                                        : 1U << bit_field(second, 60, 4),
                                1U << bit_field(second, 28, 4), 1U << bit_field(first, 52, 4)}};
    return place;
}

/* The program for the end of a tile hands the state to the back end in shared registers. */
static bool read_target(struct rendering *r)
{
    const uint32_t *words = r->job->words, *state = r->dispatch.parameters.shared;
    if (!pds_fill_shared(&r->dispatch, r->job->space,
                         (struct pds_program){words[EVENT_CODE] & ~15U, words[EVENT_DATA] & ~15U},
                         r->diag))
        return false;
    r->target.count = MIN(r->dispatch.shared_words / 2, (uint32_t)MOST_PIXEL_TARGETS);
    for (size_t i = 0; i < r->target.count; i++) {
        struct pixel_place *place = &r->target.places[i];
        *place = place_of(state + 2 * i, words + TARGET_REGISTERS + 4 * i);
        if (!place->format.size || place->format.kind == PIXEL_SHARED_EXPONENT ||
            place->surface.layout > LAYOUT_TWIDDLED_3D)
            return FAIL(r->diag,
                        "a transfer writes pixels of a format or a layout that heddle lacks");
        if (place->least[0] > place->greatest[0])
            return FAIL(r->diag,
                        "Mesa has made a copy into a row of more than 16,384 pixels, which the "
                        "chip cannot write; align the copy to 16 bytes");
    }
    return r->target.count || FAIL(r->diag, "a transfer has no target");
}

static bool report_stray(struct rendering *r, uint32_t address)
{
    return FAIL(r->diag, "a copy or a fill reaches address 0x%08x, which is not mapped",
                address & ~1U);
}

static bool fill(struct rendering *r, const uint32_t start[2])
{
    uint32_t in[2 + PIXEL_OUTPUTS];
    uint64_t stray;
    memcpy(in + 2, r->job->words + CLEAR_COLOUR, PIXEL_OUTPUTS * sizeof *in);
    for (uint32_t y = start[1]; y < r->target.end[1]; y++)
        for (uint32_t x = start[0]; x < r->target.end[0]; x++) {
            memcpy(in, (float[]){(float)x, (float)y}, sizeof(float[2]));
            if (!pixel_store(&r->job->space->memory, &r->target, in, &stray))
                return report_stray(r, (uint32_t)stray);
        }
    return true;
}

static bool has_loop(const struct lir_program *program)
{
    EACH (block, program->blocks)
        for (unsigned i = 0; i < lir_ops[lir_terminator(program, block)->op].successors; i++)
            if (program->blocks.at + block->next[i] <= block)
                return true;
    return false;
}

static bool shade(struct rendering *r, const uint32_t start[2])
{
    struct gpu *gpu = &r->renderer->generic.gpu;
    struct memory *memory = &r->job->space->memory;
    struct usc_kernel *kernel =
        kernel_store_find(&r->renderer->kernels, gpu, &r->dispatch, r->diag);
    if (!kernel)
        return false;
    if (kernel->translation.accesses.count || has_loop(&kernel->info.program))
        return FAIL(r->diag, "%s is no shader for a transfer", kernel->shader->name);
    memcpy(r->dispatch.parameters.first_pixel, start, sizeof r->dispatch.parameters.first_pixel);
    memcpy(memory->base + (uint32_t)GENERAL_END, &r->dispatch.parameters,
           sizeof r->dispatch.parameters);
    struct usc_helpers helpers = {kernel->shader, memory, 1, &r->target};
    struct code *code = &((struct program_code *)kernel->program.code)->kernels->code;
    struct tier tier;
    tier_open(&tier, NULL, code, USC_LANES);
    struct launch launch = {code,
                            &tier,
                            memory,
                            {{(uint32_t)divide_up(r->target.end[0] - start[0], PIXEL_GROUP),
                              r->target.end[1] - start[1], 1},
                             {PIXEL_GROUP, 1, 1}},
                            .parameters = (uint32_t)GENERAL_END,
                            .resident_groups = 1,
                            .helpers = {{usc_help, &helpers}}};
    while (launch_run(&launch, gpu->setup.pool, UINT64_MAX))
        continue;
    launch_end(&launch);
    tier_close(&tier);
    return launch.outcome.ending == ENDED_NORMALLY ||
           (launch.outcome.fault.kind == FAULT_UNMAPPED
                ? report_stray(r, launch.outcome.fault.address)
                : FAIL(r->diag, "a transfer reads pixels of a format that heddle lacks"));
}

/* False if nothing of it lies within the target. */
static bool clip(struct rendering *r, const struct rectangle *rectangle, uint32_t start[2])
{
    bool is_seen = true;
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t least = UINT32_MAX, end = 0;
        for (unsigned i = 0; i < r->target.count; i++) {
            least = MIN(least, r->target.places[i].least[axis]);
            end = MAX(end, r->target.places[i].greatest[axis] + 1);
        }
        start[axis] = MAX(least, (uint32_t)MAX(rectangle->start[axis], 0));
        r->target.end[axis] = MIN(end, (uint32_t)MAX(rectangle->end[axis], 0));
        is_seen &= start[axis] < r->target.end[axis];
    }
    return is_seen;
}

/* The first varying changes along x, the second along y, and the third not at all. */
static void set_planes(float planes[PRESET_AXES][4], const struct rectangle *rectangle)
{
    memset(planes, 0, sizeof(float[PRESET_AXES][4]));
    planes[2][2] = rectangle->at_start[2];
    for (unsigned axis = 0; rectangle->varyings && axis < 2; axis++) {
        planes[axis][axis] = (rectangle->at_end[axis] - rectangle->at_start[axis]) /
                             (float)(rectangle->end[axis] - rectangle->start[axis]);
        planes[axis][2] =
            rectangle->at_start[axis] - planes[axis][axis] * (float)rectangle->start[axis];
    }
}

static void count_stores(const struct rendering *r, const uint32_t start[2])
{
    for (unsigned i = 0; i < r->target.count; i++) {
        const struct pixel_place *place = &r->target.places[i];
        uint64_t bytes = place->format.size;
        for (unsigned axis = 0; axis < 2; axis++) {
            uint32_t end = MIN(r->target.end[axis], place->greatest[axis] + 1);
            bytes *= end - MIN(end, MAX(start[axis], place->least[axis]));
        }
        r->job->bytes_stored += bytes;
    }
}

/* Without shared registers, a shader can only keep the clear colour. */
static bool draw(void *context, const struct rectangle *rectangle)
{
    struct rendering *r = context;
    const struct pixel_programs *programs = &rectangle->programs;
    uint32_t start[2];
    uint64_t task;
    if (!clip(r, rectangle, start))
        return true;
    count_stores(r, start);
    if (!programs->shared.code)
        return fill(r, start);
    r->job->has_shaded = true;
    if (!address_space_read(r->job->space, PDS_HEAP + programs->shader, &task, sizeof task))
        return FAIL(r->diag, "a transfer's PDS program is not mapped");
    set_planes(r->dispatch.parameters.planes, rectangle);
    return pds_fill_shared(&r->dispatch, r->job->space, programs->shared, r->diag) &&
           (r->dispatch.shader =
                shader_store_find(r->job->shaders, r->job->space, (uint32_t)task & ~3U, r->diag)) &&
           shade(r, start);
}

/* Under primitives, the background only keeps what the target held. */
bool render(struct renderer *renderer, struct transfer_job *job, struct diag *diag)
{
    const uint32_t *words = job->words;
    struct rendering r = {renderer, job, .dispatch.setting.shades_pixels = true, .diag = diag};
    struct rectangle background = {
        {words[BACKGROUND_SHADER] & ~15U,
         {words[BACKGROUND_SHARED_CODE] & ~15U, words[BACKGROUND_SHARED_DATA] & ~15U}},
        .end = {INT32_MAX, INT32_MAX}};
    if (!read_target(&r))
        return false;
    if (bit_field(words[RENDER_MODE], 0, 2) != MODE_PRIMITIVES)
        return draw(&r, &background);
    bool is_vast =
        MAX(bit_field(words[TILES], 16, 10), bit_field(words[TILES], 0, 10)) > MOST_BIASED_TILES;
    return primitives_walk(job->space, words[PRIMITIVES] | (uint64_t)words[PRIMITIVES + 1] << 32,
                           is_vast && renderer->primitives == PRIMITIVES_SIMPLE_2
                               ? PRIMITIVES_UNBIASED
                               : renderer->primitives,
                           draw, &r, diag);
}
