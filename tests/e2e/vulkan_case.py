"""Describes one case for tests/mesa/run_vulkan.c, and judges its results."""
import functools
import math
import shutil
import struct
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy

from vulkan_formats import Format

# The order of a list, or the numbers, are Vulkan's.
VIEWS = ["1D", "2D", "3D", "Cube", "1DArray", "2DArray", "CubeArray"]
FILTERS = ["nearest", "linear"]
ADDRESS_MODES = ["repeat", "mirror", "edge", "border", "mirror_edge"]
BORDERS = ["clear", "clear_int", "black", "black_int", "white", "white_int"]
TRANSFER_USAGE, TRANSFER_FEATURES, LINEAR_FEATURE = 0x3, 0xc000, 0x1000


@dataclass(frozen=True)
class Use:
    descriptor: int  # VkDescriptorType
    usage: int
    features: int = 0  # that a format needs


BUFFER_USES = {"storage": Use(7, 0x120), "uniform": Use(6, 0x10),
               "uniform_texels": Use(4, 0x4, 0x8), "storage_texels": Use(5, 0x8, 0x10)}
IMAGE_USES = {"transfer": Use(-1, 0), "sampled": Use(1, 0x4, 0x1), "storage": Use(3, 0x8, 0x2),
              "filtered": Use(1, 0x4, 0x1 | LINEAR_FEATURE)}


@dataclass(frozen=True)
class Shape:
    view: str
    width: int
    height: int = 1
    depth: int = 1
    layers: int = 1
    levels: int = 1

    def __str__(self):
        sizes = [self.width, *(n for n in (self.height, self.depth, self.layers) if n > 1)]
        return f"{self.view.lower()}_{'x'.join(map(str, sizes))}"

    def extent(self, level=0):
        return [max(size >> level, 1) for size in (self.width, self.height, self.depth)]

    def grid(self, level=0):
        """The ranges of an integer coordinate's three parts, of which one may be the layer."""
        width, height, depth = self.extent(level)
        if self.view == "1DArray":
            return width, self.layers, 1
        return width, height, depth * self.layers

    def texels(self, level=0):
        return math.prod(self.grid(level))


@dataclass(frozen=True)
class Resource:
    name: str
    binding: str  # the words of a `bind` statement

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Image(Resource):
    format: Format
    shape: Shape

    def level_offsets(self):
        """Of each level in a buffer, and last the buffer's size."""
        offsets = [0]
        for level in range(self.shape.levels):
            size = self.shape.texels(level) * self.format.size
            offsets.append(offsets[-1] + size + -size % 4)
        return offsets


@functools.cache
def spirv(source, *macros):
    with tempfile.NamedTemporaryFile() as output:
        result = subprocess.run(["glslangValidator", "--target-env", "vulkan1.1", "--stdin", "-S",
                                 "comp", *(f"-D{macro}" for macro in macros), "-o", output.name],
                                input=source, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr + source
        return Path(output.name).read_bytes()


def as_word(value):
    if isinstance(value, float):
        return struct.unpack("<I", struct.pack("<f", value))[0]
    return value


def agreement(dtype, tolerance):
    """A judge. The tolerance is absolute below 1, and relative above."""
    def judge(expected_bytes, actual_bytes):
        expected, actual = (numpy.frombuffer(b, dtype) for b in (expected_bytes, actual_bytes))
        if len(expected) != len(actual):
            return f"has {len(actual)} elements, not {len(expected)}"
        if expected.dtype.kind == "f":
            right = abs(actual - expected) <= tolerance * numpy.maximum(abs(expected), 1)
        else:
            right = actual == expected
        wrong = numpy.flatnonzero(~right)
        examples = ", ".join(f"[{i}] is {actual[i]}, not {expected[i]}" for i in wrong[:3])
        return f"{len(wrong)} of {len(expected)} differ: {examples}" if len(wrong) else None
    return judge


def ascending(_, actual_bytes):
    """A judge of timestamps."""
    ticks = numpy.frombuffer(actual_bytes, numpy.uint64).tolist()
    return None if ticks[-1] and ticks == sorted(ticks) else f"does not ascend: {ticks}"


class Case:
    def __init__(self, name):
        self.name = name
        self.rng = numpy.random.default_rng(zlib.crc32(name.encode()))
        self.robust = False
        self.lines = []
        self.files = {}
        self.judges = {}  # for each buffer: given expected and actual bytes, a complaint or None

    def add(self, *words):
        """A statement of the script."""
        self.lines.append(" ".join(str(as_word(word)) for word in words))

    def step(self, *words):
        """A statement, and a barrier after it."""
        self.add(*words)
        self.add("barrier")

    def new_name(self, kind):
        return f"{kind}{len(self.lines)}"

    def file(self, kind, contents):
        name = self.new_name(kind)
        self.files[name] = bytes(contents)
        return name

    def words(self, count):
        return self.rng.integers(0, 1 << 32, count, numpy.uint32)

    def bytes(self, count):
        return self.rng.integers(0, 256, count, numpy.uint8)

    def memory(self, size):
        name = self.new_name("memory")
        self.add("memory", name, size)
        return name

    def buffer(self, array, use="storage", tolerance=0, place=(), judge=None):
        """Its results are compared in the array's type. `place` is a memory and an offset."""
        name = self.file("buffer", array.tobytes())
        self.add("buffer", name, BUFFER_USES[use].usage | TRANSFER_USAGE, *place)
        self.judges[name] = judge or agreement(array.dtype, tolerance)
        return Resource(name, f"{BUFFER_USES[use].descriptor} {name}")

    def texel_buffer(self, array, texel_format, use, offset=0):
        buffer, name = self.buffer(array, use), self.new_name("texels")
        self.add("texels", name, texel_format.number, BUFFER_USES[use].features, buffer, offset)
        return Resource(name, f"{BUFFER_USES[use].descriptor} {name}")

    def image(self, texel_format, shape, use):
        name, how = self.new_name("image"), IMAGE_USES[use]
        if shape.view == "CubeArray":
            self.add("needs", "cube_arrays")
        self.add("image", name, texel_format.number, how.features | TRANSFER_FEATURES,
                 how.usage | TRANSFER_USAGE, VIEWS.index(shape.view), *shape.extent(),
                 shape.layers, shape.levels)
        return Image(name, f"{how.descriptor} {name}", texel_format, shape)

    def random_image(self, texel_format, shape, use):
        image = self.image(texel_format, shape, use)
        count = image.level_offsets()[-1] // texel_format.size
        self.copy_levels("upload", image, self.buffer(texel_format.random_texels(self.rng, count)))
        return image

    def download(self, image):
        """Makes the image's present contents part of the results."""
        self.copy_levels("download", image, self.buffer(self.bytes(image.level_offsets()[-1])))

    def copy_levels(self, direction, image, buffer):
        for level, offset in enumerate(image.level_offsets()[:-1]):
            self.add(direction, image, level, buffer, offset)
        self.add("barrier")

    def sampled(self, image, mag="nearest", minify=None, mip="nearest", modes=("edge",) * 3,
                border="clear", unnormalized=False):
        """The image, combined with a new sampler."""
        if "mirror_edge" in modes:
            self.add("needs", "mirror_clamp")
        name = self.new_name("sampler")
        border += "_int" if image.format.prefix else ""
        self.add("sampler", name, *map(FILTERS.index, (mag, minify or mag, mip)),
                 *map(ADDRESS_MODES.index, modes), BORDERS.index(border), int(unnormalized))
        return Resource(name, f"{image.binding} {name}")

    def shader(self, source, *resources, constants=(), **macros):
        for resource in resources:
            self.add("bind", resource.binding)
        code = spirv(source, *(f"{name}={value}" for name, value in macros.items()))
        self.files[self.new_name("shader") + ".comp"] = source.encode()
        self.add("shader", self.file("shader", code), *constants)

    def dispatch(self, x, y=1, z=1, push=()):
        if push:
            self.add("push", *push)
        self.step("dispatch", x, y, z)

    def write(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, contents in self.files.items():
            (folder / name).write_bytes(contents)
        device = "device robust" if self.robust else "device plain"
        (folder / "script").write_text("\n".join([device, *self.lines, ""]))

    def complaints(self, expected, actual):
        """Compares two folders of this case's results."""
        verdicts = {name: judge((expected / name).read_bytes(), (actual / name).read_bytes())
                    for name, judge in self.judges.items()}
        return [f"{name}: {verdict}" for name, verdict in verdicts.items() if verdict]
