"""The named cases that use images or texel buffers, in tables like those of mesa_corpus.py."""
import itertools
from functools import partial

import numpy

from mesa_corpus import groups_for, named, source
from vulkan_case import ADDRESS_MODES, FILTERS, Shape
from vulkan_formats import FORMATS

CASES, BUGS, PARTIAL_COPIES = {}, {}, {}

LOOKUPS = 256
LINEAR_ERROR = 1.2e-2  # weights have 8 bits, and lavapipe also blends 8-bit texels in 8 bits

# From one tile to many, so that a driver takes each of its layouts.
FLAT = [Shape("2D", *size) for size in [(3, 3), (7, 13), (16, 9), (29, 37), (70, 45)]]
LARGE = [Shape("2D", 130, 100), Shape("2D", 64, 256), Shape("2D", 300, 260)]
OTHER = [Shape("1D", 100), Shape("1DArray", 37, layers=3), Shape("2DArray", 21, 34, layers=3),
         Shape("3D", 19, 22, 5), Shape("Cube", 12, 12, layers=6)]
MIPPED = [Shape("2D", 64, 64, levels=7), Shape("2D", 147, 91, levels=8),
          Shape("1D", 70, levels=4), Shape("2DArray", 40, 27, layers=3, levels=4),
          Shape("3D", 20, 17, 9, levels=4)]
EACH_SIZE = [FORMATS[name] for name in ("r8ui", "r16ui", "r32ui", "rg32ui", "rgba32ui")]
RGBA8, RGBA16F = FORMATS["rgba8"], FORMATS["rgba16f"]


# Transfers

def copy_image(texel_format, shape, case):
    first = case.random_image(texel_format, shape, "transfer")
    second = case.image(texel_format, shape, "transfer")
    for level in range(shape.levels):
        case.step("copy_image", first, level, second, level)
    case.download(second)


def clear_image(texel_format, shape, case):
    image = case.image(texel_format, shape, "transfer")
    case.step("clear", image, *texel_format.clear_colour)
    case.download(image)


@named(CASES)
def copy_between_levels(case):
    large = case.random_image(RGBA8, Shape("2D", 128, 64, levels=3), "transfer")
    small = case.image(RGBA8, Shape("2D", 32, 16), "transfer")
    case.step("copy_image", large, 2, small, 0)
    case.download(small)


def partial_copy(direction, case):
    image = case.random_image(RGBA8, Shape("2D", 32, 32), "transfer")
    case.step(direction, image, 0, case.buffer(case.words(10 * 7)), 0, 3, 5, 10, 7)
    case.download(image)


for direction in ("upload", "download"):
    PARTIAL_COPIES[f"partial_{direction}"] = partial(partial_copy, direction)


# Images by integer coordinates

def image_macros(texel_format, view):
    """`COORDINATE(v)` takes as much of a vector as the view needs."""
    coordinate = {"1D": "int", "Buffer": "int", "2D": "ivec2", "1DArray": "ivec2"}
    prefix = texel_format.prefix
    return {"FORMAT": texel_format.name, "TEXEL": f"{prefix}vec4",
            "IMAGE": f"{prefix}image{view}", "SAMPLER": f"{prefix}sampler{view}",
            "COORDINATE": coordinate.get(view, "ivec3")}


def texel_results(case, texel_format, count, tolerance=0):
    return case.buffer(numpy.zeros(4 * count, texel_format.result),
                       tolerance=max(tolerance, texel_format.tolerance))


def fetch(texel_format, shape, case):
    image = case.sampled(case.random_image(texel_format, shape, "sampled"))
    starts = [0, *itertools.accumulate(map(shape.texels, range(shape.levels)))]
    case.shader(source("fetch"), image, texel_results(case, texel_format, starts[-1]),
                **image_macros(texel_format, shape.view))
    for level in range(shape.levels):
        case.dispatch(groups_for(shape.texels(level)),
                      push=[*shape.grid(level), level, starts[level]])


def load_store(texel_format, shape, case):
    first = case.random_image(texel_format, shape, "storage")
    second = case.image(texel_format, shape, "storage")
    case.shader(source("load_store"), first, second,
                texel_results(case, texel_format, shape.texels()),
                **image_macros(texel_format, shape.view))
    case.dispatch(groups_for(shape.texels()), push=shape.grid())
    case.download(second)


def image_atomics(texel_format, shape, case):
    image = case.random_image(texel_format, shape, "storage")
    case.shader(source("image_atomics"), image, case.buffer(case.words(shape.texels())),
                SCALAR="uint" if texel_format.prefix == "u" else "int",
                **image_macros(texel_format, shape.view))
    case.dispatch(groups_for(shape.texels()), push=shape.grid())
    case.download(image)


def texel_buffers(texel_format, count, case):
    offset = 256  # the largest alignment that Vulkan may ask for
    views = [case.texel_buffer(texel_format.random_texels(case.rng,
                                                          count + offset // texel_format.size),
                               texel_format, use, offset)
             for use in ("uniform_texels", "storage_texels")]
    case.shader(source("texel_buffers"), *views, texel_results(case, texel_format, 2 * count),
                **image_macros(texel_format, "Buffer"))
    case.dispatch(groups_for(count))


def add_each(function, pairs):
    for texel_format, shape in pairs:
        name = f"{function.__name__}_{texel_format.name}_{shape}"
        CASES[name] = partial(function, texel_format, shape)


def in_turn(formats, shapes):
    return list(zip(formats, itertools.cycle(shapes)))


ALL = list(FORMATS.values())
STORABLE = [texel_format for texel_format in ALL if texel_format.storage]
LAYOUTS = [*itertools.product(EACH_SIZE, [Shape("2D", 2, 9), *FLAT, *LARGE[:2]]),
           (EACH_SIZE[0], Shape("2D", 70, 512)), (EACH_SIZE[2], LARGE[2])]
NOT_CUBES = [shape for shape in OTHER + MIPPED if shape.view != "Cube"]
add_each(fetch, in_turn(ALL, FLAT) + LAYOUTS + [(RGBA8, shape) for shape in NOT_CUBES])
add_each(load_store, in_turn(STORABLE, FLAT[::-1]) + in_turn(EACH_SIZE, LARGE[::-1])
         + [(RGBA8, shape) for shape in OTHER])
add_each(copy_image, in_turn(ALL, FLAT) + LAYOUTS + in_turn(EACH_SIZE * 2, OTHER + MIPPED))
add_each(clear_image, in_turn(ALL, FLAT + LARGE[:1]) + [(RGBA8, s) for s in OTHER + MIPPED + LARGE])
add_each(image_atomics, in_turn([FORMATS["r32ui"], FORMATS["r32i"]] * 2, FLAT[2:4] + OTHER[2:4]))
add_each(texel_buffers, in_turn(STORABLE, [77, 300]) + [(EACH_SIZE[0], 20000)])


@named(CASES)
def texel_buffer_atomics(case):
    bins = case.texel_buffer(case.words(37), FORMATS["r32ui"], "storage_texels")
    case.shader(source("texel_buffer_atomics"), bins, case.buffer(case.words(512)))
    case.dispatch(8)


@named(CASES)
def image_queries(case):
    sampled = [case.sampled(case.random_image(RGBA8, shape, "sampled")) for shape in MIPPED[1:]]
    stored = case.random_image(RGBA8, OTHER[2], "storage")
    case.shader(source("image_queries"), *sampled, stored,
                case.buffer(numpy.zeros(4 * 5 * 4, numpy.int32)))
    case.dispatch(1)


@named(CASES)
def blur(case):
    shape = Shape("2D", 48, 40)
    first, second = (case.random_image(FORMATS["r32ui"], shape, "storage") for _ in range(2))
    for images in [(first, second), (second, first)]:
        case.shader(source("blur"), *images)
        case.dispatch(6, 5)
    case.download(first)


# Sampling

def safe_coordinates(case, size, levels, low, high):
    """At each level they avoid the edges and the centres of texels, where GPUs may differ."""
    values = case.rng.uniform(low, high, 16 * LOOKUPS).astype(numpy.float32)
    for level in range(levels):
        halves = values * 2 * max(size >> level, 1)
        values = values[abs(halves - numpy.round(halves)) > 0.06]
    return values[:LOOKUPS]


def cube_directions(case, shape):
    """They avoid the corners, where three faces meet."""
    directions = numpy.stack([
        case.rng.choice([-1, 1], LOOKUPS),
        2 * safe_coordinates(case, shape.width, shape.levels, 0, 1) - 1,
        2 * safe_coordinates(case, shape.width, shape.levels, 0.2, 0.8) - 1], 1)
    return case.rng.permuted(directions, axis=1) * case.rng.choice([0.5, 1, 4], (LOOKUPS, 1))


def lookups(case, shape, unnormalized=False):
    """For each: four parts of a coordinate, then a level of detail, then padding."""
    rows = numpy.zeros((LOOKUPS, 8), numpy.float32)
    axes = 3 if "Cube" in shape.view else int(shape.view[0])
    if "Cube" in shape.view:
        rows[:, :3] = cube_directions(case, shape)
    else:
        for axis, size in enumerate(shape.extent()[:axes]):
            rows[:, axis] = safe_coordinates(case, size, shape.levels, -0.6, 1.6)
            rows[:, axis] *= size if unnormalized else 1
    if "Array" in shape.view:
        layers = shape.layers // 6 if "Cube" in shape.view else shape.layers
        rows[:, axes] = case.rng.integers(-1, layers + 1, LOOKUPS) + 0.25
    if not unnormalized:
        rows[:, 4] = case.rng.integers(-1, shape.levels + 1, LOOKUPS)
        rows[:, 4] += case.rng.choice([0.25, 0.75], LOOKUPS)
    return rows


def sample(shader, texel_format, shape, sampler, case):
    linear = "linear" in sampler.values()
    image = case.random_image(texel_format, shape, "filtered" if linear else "sampled")
    points = case.buffer(lookups(case, shape, sampler.get("unnormalized")))
    results = texel_results(case, texel_format, 4 * LOOKUPS, LINEAR_ERROR * linear)
    parts = {"1D": "float", "2D": "vec2", "1DArray": "vec2", "CubeArray": "vec4"}
    if shader == "gather_offsets":
        case.add("needs", "extended_gather")
    case.shader(source(shader), case.sampled(image, **sampler), points, results,
                **image_macros(texel_format, shape.view), POSITION=parts.get(shape.view, "vec3"))
    case.dispatch(groups_for(LOOKUPS))


def add_sample(shader, texel_format, shape, mode="repeat", **sampler):
    name = "_".join([shader, texel_format.name, str(shape), mode,
                     *(key if value is True else value for key, value in sampler.items())])
    modes = tuple(mode.split("-") * 3)[:3]
    CASES[name] = partial(sample, shader, texel_format, shape, sampler | {"modes": modes})


PLAIN, PYRAMID = Shape("2D", 13, 22), Shape("2D", 52, 40, levels=4)
CUBE = Shape("Cube", 16, 16, layers=6, levels=3)
for mag in FILTERS:
    for mode in [*ADDRESS_MODES, "repeat-edge", "border-mirror"]:
        add_sample("sample", RGBA16F, PLAIN, mode, mag=mag)
    for border in ("black", "white"):
        add_sample("sample", RGBA8, PLAIN, "border", mag=mag, border=border)
    for mode in ("edge", "border"):
        add_sample("sample_base", RGBA8, PLAIN, mode, mag=mag, unnormalized=True)
    for minify, mip in itertools.product(FILTERS, FILTERS):
        add_sample("sample", RGBA16F, PYRAMID, mag=mag, minify=minify, mip=mip)
    for shape in [OTHER[1], *MIPPED[2:], CUBE, Shape("CubeArray", 8, 8, layers=18)]:
        add_sample("sample", RGBA16F, shape, "edge" if "Cube" in shape.view else
                   "mirror-repeat-border", mag=mag, mip=mag)
    add_sample("sample_offsets", RGBA8, PYRAMID, mag=mag)
    add_sample("sample_gradients", RGBA8, Shape("2D", 32, 32, levels=4), mag=mag)
    add_sample("sample_projected", RGBA8, PLAIN, mag=mag)
for name in ("r8", "rg8_snorm", "rgba8", "rgba8_srgb", "bgra8", "r5g6b5", "bgra4", "rgb10_a2",
             "r11f_g11f_b10f", "rgba16", "rg16f"):
    add_sample("sample", FORMATS[name], FLAT[3], mag="linear")
for name in ("rgba8ui", "rgba16i", "rgba32ui", "rgba32f"):
    add_sample("sample", FORMATS[name], PYRAMID, "border-repeat", border="white")
for shape in (PLAIN, OTHER[2], OTHER[4]):
    add_sample("gather", RGBA8, shape, "edge", mag="linear")
for name, mode in [("rgba32f", "repeat"), ("rgba8ui", "border")]:
    add_sample("gather", FORMATS[name], PLAIN, mode)
    add_sample("gather_offsets", FORMATS[name], PLAIN, mode)


# Planted bugs

@named(BUGS)
def store_outside_image(case):
    image = case.random_image(RGBA8, Shape("2D", 30, 30), "storage")
    case.shader(source("store_outside_image", "bugs"), image)
    case.dispatch(4, 4)
    case.download(image)
