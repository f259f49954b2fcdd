/* The TMU's lookups in textures: sampling, and the fetch, store or atomic update of one texel.
 *
 * Up to three words of configuration come first, then operands such as t, and last s, whose
 * register says which kind it is. The texture has as many axes as the lookup has coordinates. */
#include "target/v3d/core/state.h"
#include "target/v3d/image/state.h"

/* The second word of configuration has these, and the sampler's address. */
enum { RETURNS_WORDS = 1, UNNORMALIZED = 2, SAMPLER_FLAGS = 7 };

struct lookup {
    struct qpu *qpu;
    struct tmu *tmu;
    unsigned place;
    const uint32_t *s;
    uint32_t lanes;

    uint32_t wanted; /* a bit for each word of the result */
    bool returns_words;
    uint8_t options[4]; /* the third word of configuration */
    unsigned axes;
    struct v3d_texture texture;

    /* The lanes that have touched a texel, and the first of each. */
    uint32_t touching, lane;
    qpu_row addresses;
};

static bool has_operand(const struct tmu *tmu, unsigned place)
{
    return tmu->given_operands >> (place - AT_tmut) & 1;
}

static uint32_t operand(const struct tmu *tmu, unsigned place, uint64_t lane)
{
    return has_operand(tmu, place) ? tmu->operands[place - AT_tmut][lane] : 0;
}

static float real_operand(const struct tmu *tmu, unsigned place, uint64_t lane)
{
    return __builtin_bit_cast(float, operand(tmu, place, lane));
}

static int32_t offset_along(const struct lookup *l, unsigned axis, uint64_t lane)
{
    uint32_t offsets = has_operand(l->tmu, AT_tmuoff) ? operand(l->tmu, AT_tmuoff, lane)
                                                      : bits_at(l->options, 8, 12);
    return (int32_t)sign_extend(offsets >> 4 * axis, 4);
}

static bool read_state(const struct lookup *l, uint32_t address, uint8_t state[STATE_BYTES])
{
    const uint8_t *host = v3d_reach(l->qpu->v3d, address, STATE_BYTES);
    if (!host)
        return qpu_problem(
            l->qpu,
            (struct problem_at){FINDING_OUT_OF_BOUNDS, V3D_HANG, inst_address(l->qpu), address},
            "the state of the lookup's texture or sampler, at 0x%08x, is outside every buffer",
            address);
    memcpy(state, host, STATE_BYTES);
    return true;
}

static union colour fetch_texel(void *lookup, const struct texel_place *place)
{
    struct lookup *l = lookup;
    uint32_t address = texel_address(&l->texture, place);
    const uint8_t *host = v3d_reach(l->qpu->v3d, address, l->texture.format.size);
    if (!(l->touching >> l->lane & 1))
        l->addresses[l->lane] = address;
    l->touching |= 1U << l->lane;
    return host ? pixel_decode(l->texture.format, host) : (union colour){0};
}

/* A word of the result has one channel, or two as halves. */
static uint32_t result_word(const struct lookup *l, union colour colour, size_t word)
{
    if (l->returns_words)
        return colour.bits[word];
    enum pixel_kind kind = pixel_is_integer(l->texture.format) ? PIXEL_UINT : PIXEL_FLOAT;
    return word >= 2 ? 0
                     : channel_encode(kind, 16, colour.bits[2 * word]) |
                           channel_encode(kind, 16, colour.bits[2 * word + 1]) << 16;
}

static void tell_tools(const struct lookup *l, enum access_kind kind)
{
    uint32_t size = kind == ACCESS_KIND_ATOMIC ? 4 : l->texture.format.size;
    l->tmu->is_in_texture = true;
    l->tmu->results_due = kind == ACCESS_KIND_READ ? (uint32_t)__builtin_popcount(l->wanted)
                                                   : kind == ACCESS_KIND_ATOMIC;
    TOOLS_CALL(&l->qpu->v3d->gpu.tools, access,
               &(struct access_event){&l->qpu->timeslice, kind, l->touching, l->addresses,
                                      MIN(size, 4U), (uint32_t)divide_up(size, 4),
                                      l->tmu->data_count ? l->tmu->data[0] : NULL});
}

static void return_colours(const struct lookup *l, const union colour colours[QPU_LANES])
{
    tell_tools(l, ACCESS_KIND_READ);
    for (size_t word = 0; word < MOST_COMPONENTS; word++) {
        if (!(l->wanted >> word & 1))
            continue;
        uint32_t *results = tmu_push(l->tmu);
        EACH_LANE (lane, l->lanes)
            results[lane] = result_word(l, colours[lane], word);
    }
}

static union colour sample_lane(const struct lookup *l, const struct sampler *sampler,
                                const struct sampled_image *image, uint64_t lane)
{
    const struct tmu *tmu = l->tmu;
    struct sample_point point = {
        {__builtin_bit_cast(float, l->s[lane]), real_operand(tmu, AT_tmut, lane),
         real_operand(tmu, AT_tmur, lane)},
        real_operand(tmu, AT_tmui, lane),
        real_operand(tmu, AT_tmub, lane),
        {offset_along(l, 0, lane), offset_along(l, 1, lane), offset_along(l, 2, lane)},
        has_operand(tmu, AT_tmudref),
        real_operand(tmu, AT_tmudref, lane)};
    if (!bits_at(l->options, 7, 1))
        return texture_swizzle(&l->texture, sampler_read(sampler, image, &point));
    union colour texels[4], gathered;
    sampler_gather(sampler, image, &point, texels);
    for (unsigned i = 0; i < 4; i++)
        gathered.bits[i] = texture_swizzle(&l->texture, texels[i]).bits[bits_at(l->options, 5, 2)];
    return gathered;
}

static bool sample(struct lookup *l, uint32_t config)
{
    const struct v3d_texture *texture = &l->texture;
    bool has_own_level = l->place == AT_tmuslod || bits_at(l->options, 1, 1);
    uint8_t state[STATE_BYTES];
    if (!has_own_level || bits_at(l->options, 4, 1) || bits_at(l->options, 24, 2))
        return HANG(l->qpu, FINDING_ILLEGAL_INSTRUCTION,
                    "this lookup takes its level from derivatives, which heddle does not run; use "
                    "textureLod");
    if (!read_state(l, config & ~(uint32_t)SAMPLER_FLAGS, state))
        return false;
    struct sampler sampler = sampler_from_state(texture, l->qpu->v3d->version, state);
    sampler.is_unnormalized = config & UNNORMALIZED;
    struct sampled_image image = {l->axes,
                                  l->place == AT_tmuscm,
                                  pixel_is_integer(texture->format),
                                  {texture->size[0], texture->size[1], texture->size[2]},
                                  texture->layers,
                                  texture->first_level,
                                  texture->last_level,
                                  fetch_texel,
                                  l};
    union colour colours[QPU_LANES];
    EACH_LANE (lane, l->lanes) {
        l->lane = (uint32_t)lane;
        colours[lane] = sample_lane(l, &sampler, &image, lane);
    }
    return_colours(l, colours);
    return true;
}

static struct texel_place place_of(const struct lookup *l, uint64_t lane)
{
    const struct tmu *tmu = l->tmu;
    struct texel_place place = {
        l->texture.first_level + operand(tmu, AT_tmub, lane),
        operand(tmu, AT_tmui, lane),
        {l->s[lane], operand(tmu, AT_tmut, lane), operand(tmu, AT_tmur, lane)}};
    for (unsigned axis = 0; axis < l->axes; axis++)
        place.at[axis] += (uint32_t)offset_along(l, axis, lane);
    return place;
}

/* Outside the texture, all that is stored counts as 0. */
static void fetch(struct lookup *l)
{
    union colour colours[QPU_LANES];
    EACH_LANE (lane, l->lanes) {
        struct texel_place place = place_of(l, lane);
        l->lane = (uint32_t)lane;
        colours[lane] =
            texture_swizzle(&l->texture, texture_holds(&l->texture, &place) ? fetch_texel(l, &place)
                                                                            : (union colour){0});
    }
    return_colours(l, colours);
}

static void find_texels_to_change(struct lookup *l)
{
    const uint32_t *size = l->texture.size, level = l->texture.first_level;
    EACH_LANE (lane, l->lanes) {
        struct texel_place place = place_of(l, lane);
        if (texture_holds(&l->texture, &place)) {
            l->addresses[lane] = texel_address(&l->texture, &place);
            l->touching |= 1U << lane;
            continue;
        }
        qpu_problem(l->qpu,
                    (struct problem_at){FINDING_OUT_OF_BOUNDS, V3D_WARNING, inst_address(l->qpu),
                                        .lanes = 1U << lane},
                    "the write to (%d, %d, %d) is dropped, since the image has %u x %u x %u texels",
                    (int32_t)place.at[0], (int32_t)place.at[1],
                    (int32_t)(place.at[2] + place.layer), size_at_level(size[0], level),
                    size_at_level(size[1], level),
                    size_at_level(size[2], level) * l->texture.layers);
    }
}

/* The shader has packed the texel itself. */
static bool change(struct lookup *l, unsigned op)
{
    uint32_t size = l->texture.format.size;
    struct tmu_request request = {op, .components = op == TMU_PLAIN ? (size + 3) / 4 : 1,
                                  .size = op == TMU_PLAIN ? MIN(size, 4U) : 4, l->addresses};
    find_texels_to_change(l);
    request.lanes = l->touching;
    tell_tools(l, op == TMU_PLAIN ? ACCESS_KIND_WRITE : ACCESS_KIND_ATOMIC);
    return tmu_carry_out(l->qpu, &request);
}

bool tmu_look_up(struct qpu *qpu, unsigned place, const uint32_t *s, uint32_t lanes)
{
    struct tmu *tmu = &qpu->thread->tmu;
    uint32_t config[TMU_PARAMETERS] = {0, 0, TMU_PLAIN << 20};
    memcpy(config, tmu->parameters, tmu->parameter_count * sizeof *config);
    struct lookup l = {qpu, tmu, place, s, lanes, config[0] & 15, config[1] & RETURNS_WORDS};
    memcpy(l.options, &config[2], sizeof l.options);
    l.axes = place == AT_tmuscm          ? 2
             : has_operand(tmu, AT_tmur) ? 3
                                         : 1U + has_operand(tmu, AT_tmut);

    uint8_t state[STATE_BYTES];
    if (!read_state(&l, config[0] & ~15U, state))
        return false;
    if (!texture_from_state(&l.texture, qpu->v3d->version, state, l.axes))
        return HANG(qpu, FINDING_ILLEGAL_INSTRUCTION,
                    "the texture has the format %u, and heddle reads none that is compressed or "
                    "for video",
                    l.texture.type);
    unsigned op = bits_at(l.options, 20, 4);
    if (place != AT_tmusf)
        return sample(&l, config[1]);
    if (op != TMU_PLAIN || tmu->data_count)
        return change(&l, op);
    fetch(&l);
    return true;
}
