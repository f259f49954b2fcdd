"""Vulkan's image formats, and texels for them that every GPU must keep as they are."""
from dataclasses import dataclass

import numpy

HALF_ERROR = 6e-4  # below 1; a GPU may return a narrow format as halves


@dataclass(frozen=True)
class Format:
    name: str      # for a storage format, GLSL's qualifier
    number: int    # VkFormat
    size: int      # bytes of a texel
    kind: str
    storage: bool = True

    @property
    def prefix(self):
        """Of GLSL's sampler, image and vector types."""
        return {"uint": "u", "sint": "i"}.get(self.kind, "")

    @property
    def result(self):
        """The type in which a shader sees a channel."""
        return numpy.uint32 if self.prefix else numpy.float32

    @property
    def tolerance(self):
        if self.kind == "srgb":
            return 4e-3  # lavapipe approximates the curve
        if self.kind not in ("unorm", "snorm"):
            return 0
        return 4e-6 if "16" in self.name else HALF_ERROR

    @property
    def clear_colour(self):
        """Needs no rounding, or none that is in doubt."""
        if self.kind == "unorm" and "rgb5" not in self.name:
            return 2 / 3, 1 / 3, 0.0, 1.0
        return {"uint": (201, 7, 90, 2), "sint": (-101, 7, 90, -2), "snorm": (-1.0, 1.0, 0.0, 1.0),
                "half": (-1.5, 0.25, 3.0, 0.5), "float": (-1.1, 0.3, 1e9, 0.5),
                "ufloat": (1.5, 0.25, 3.0, 1.0)}.get(self.kind, (1.0, 0.0, 0.0, 1.0))

    def random_texels(self, rng, count):
        """Their bytes. There is no NaN, infinity, denormal, or second way to write -1."""
        size = count * self.size
        if self.kind in ("half", "float"):
            dtype = numpy.dtype("f2" if self.kind == "half" else "f4")
            values = rng.uniform(-0.25, 1, size // dtype.itemsize)
            return numpy.where(abs(values) < 1e-3, 0, values).astype(dtype).view(numpy.uint8)
        if self.kind == "ufloat":
            red, green = rng.integers(10 << 6, 15 << 6, (2, count))
            blue = rng.integers(10 << 5, 15 << 5, count)
            return (red | green << 11 | blue << 22).astype(numpy.uint32).view(numpy.uint8)
        if self.kind == "snorm":
            dtype = numpy.dtype("i2" if "16" in self.name else "i1")
            most = numpy.iinfo(dtype).max
            values = rng.integers(-most, most + 1, size // dtype.itemsize)
            return values.astype(dtype).view(numpy.uint8)
        return rng.integers(0, 256, size, numpy.uint8)


FORMATS = {row[0]: Format(*row) for row in [
    ("bgra4", 3, 2, "unorm", False),
    ("r5g6b5", 4, 2, "unorm", False), ("a1_rgb5", 8, 2, "unorm", False),
    ("r8", 9, 1, "unorm"), ("r8_snorm", 10, 1, "snorm"),
    ("r8ui", 13, 1, "uint"), ("r8i", 14, 1, "sint"),
    ("rg8", 16, 2, "unorm"), ("rg8_snorm", 17, 2, "snorm"),
    ("rg8ui", 20, 2, "uint"), ("rg8i", 21, 2, "sint"),
    ("rgba8", 37, 4, "unorm"), ("rgba8_snorm", 38, 4, "snorm"),
    ("rgba8ui", 41, 4, "uint"), ("rgba8i", 42, 4, "sint"), ("rgba8_srgb", 43, 4, "srgb", False),
    ("bgra8", 44, 4, "unorm", False), ("bgra8_srgb", 50, 4, "srgb", False),
    ("rgb10_a2", 64, 4, "unorm"), ("rgb10_a2ui", 68, 4, "uint"),
    ("r16", 70, 2, "unorm"), ("r16_snorm", 71, 2, "snorm"),
    ("r16ui", 74, 2, "uint"), ("r16i", 75, 2, "sint"), ("r16f", 76, 2, "half"),
    ("rg16", 77, 4, "unorm"), ("rg16_snorm", 78, 4, "snorm"),
    ("rg16ui", 81, 4, "uint"), ("rg16i", 82, 4, "sint"), ("rg16f", 83, 4, "half"),
    ("rgba16", 91, 8, "unorm"), ("rgba16_snorm", 92, 8, "snorm"),
    ("rgba16ui", 95, 8, "uint"), ("rgba16i", 96, 8, "sint"), ("rgba16f", 97, 8, "half"),
    ("r32ui", 98, 4, "uint"), ("r32i", 99, 4, "sint"), ("r32f", 100, 4, "float"),
    ("rg32ui", 101, 8, "uint"), ("rg32i", 102, 8, "sint"), ("rg32f", 103, 8, "float"),
    ("rgba32ui", 107, 16, "uint"), ("rgba32i", 108, 16, "sint"), ("rgba32f", 109, 16, "float"),
    ("r11f_g11f_b10f", 122, 4, "ufloat"),
]}
