"""Reads and writes images of random kinds on any OpenCL device, and saves what came of it.

usage: images.py SEED CASES OUTPUT"""
import ctypes
import itertools
import pickle
import sys

import numpy
import pyopencl as cl

# The type in OpenCL C, its axes, and the width of its points.
SHAPES = {"IMAGE1D": ("image1d_t", 1, ""), "IMAGE1D_ARRAY": ("image1d_array_t", 1, "2"),
          "IMAGE2D": ("image2d_t", 2, "2"), "IMAGE2D_ARRAY": ("image2d_array_t", 2, "4"),
          "IMAGE3D": ("image3d_t", 3, "4")}
ORDERS = {"R": 1, "A": 1, "RG": 2, "RA": 2, "RGBA": 4, "BGRA": 4, "ARGB": 4, "INTENSITY": 1,
          "LUMINANCE": 1}
TYPES = {"UNORM_INT8": "u1f", "UNORM_INT16": "u2f", "SNORM_INT8": "i1f", "SNORM_INT16": "i2f",
         "SIGNED_INT8": "i1i", "SIGNED_INT16": "i2i", "SIGNED_INT32": "i4i",
         "UNSIGNED_INT8": "u1ui", "UNSIGNED_INT16": "u2ui", "UNSIGNED_INT32": "u4ui",
         "HALF_FLOAT": "f2f", "FLOAT": "f4f"}
COLOURS = {"f": ("float4", "f4"), "i": ("int4", "i4"), "ui": ("uint4", "u4")}
FORMATS = [(order, kind) for order in ORDERS for kind in TYPES
           if (order not in ("BGRA", "ARGB") or kind.endswith("8"))
           and (len(order) <= 4 or TYPES[kind].endswith("f"))]
POINTS = 48
SOURCE = "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n" + "".join(f"""
    kernel void sample_{shape}_{suffix}(read_only {image} image, sampler_t sampler,
                                        global float4 *at, global {colour} *out) {{
        int i = get_global_id(0);
        out[i] = read_image{suffix}(image, sampler, *(global float{n} *)&at[i]);
    }}
    kernel void fetch_{shape}_{suffix}(read_only {image} image, sampler_t sampler,
                                       global int4 *at, global {colour} *out) {{
        int i = get_global_id(0);
        out[i] = read_image{suffix}(image, sampler, *(global int{n} *)&at[i]);
    }}
    kernel void write_{shape}_{suffix}(write_only {image} image, global int4 *at,
                                       global {colour} *in) {{
        int i = get_global_id(0);
        if (i % 5)
            write_image{suffix}(image, *(global int{n} *)&at[i], in[i]);
    }}""" for shape, (image, _, n) in SHAPES.items() for suffix, (colour, _) in COLOURS.items())

# pyopencl can neither make nor read a 1-D array, and lacks one order.
ARGB = 0x10B7
OPENCL = ctypes.CDLL("libOpenCL.so.1")
OPENCL.clCreateImage.restype = ctypes.c_void_p

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build(cache_dir=False)


def buffer_of(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.ascontiguousarray(values))


def random_numbers(rng, dtype, shape):
    if dtype.startswith("f"):
        return rng.uniform(-1.5, 1.5, shape).astype(dtype)
    values = rng.integers(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max, shape, endpoint=True)
    return (values >> rng.choice([0, 0, numpy.iinfo(dtype).bits * 3 // 4], shape)).astype(dtype)


class Case:
    def __init__(self, rng, order, kind):
        self.rng, self.shape, self.suffix = rng, rng.choice(list(SHAPES)), TYPES[kind][2:]
        self.axes, is_array = SHAPES[self.shape][1], "ARRAY" in self.shape
        self.size = [int(side) for side in rng.integers(2, 9, self.axes + is_array)]
        self.texels = random_numbers(rng, TYPES[kind][:2], [*self.size[::-1], ORDERS[order]])
        sides = [*self.size[:self.axes], 0, 0][:3]
        description = (ctypes.c_size_t * 9)(getattr(cl.mem_object_type, self.shape), *sides,
                                            self.size[-1] if is_array else 0)
        codes = (ctypes.c_uint * 2)(getattr(cl.channel_order, order, ARGB),
                                    getattr(cl.channel_type, kind))
        self.image = cl.Image.from_int_ptr(OPENCL.clCreateImage(
            ctypes.c_void_p(context.int_ptr), ctypes.c_ulong(cl.mem_flags.COPY_HOST_PTR), codes,
            description, ctypes.c_void_p(self.texels.ctypes.data), None))

    def kernel(self, verb):
        return getattr(program, f"{verb}_{self.shape}_{self.suffix}")

    def read(self, is_real, is_normalized, addressing, is_linear):
        """Real points keep clear of the lines between texels, where rounding decides."""
        size = numpy.array([*self.size, 1, 1, 1][:4])
        margin = 0 if addressing == "NONE" else 2 * size
        at = self.rng.integers(-margin, size + margin, (POINTS, 4)).astype("i4")
        if is_real:
            at = (at + self.rng.uniform(.05, .45, at.shape)).astype("f4")
        if is_normalized:
            at[:, :self.axes] /= size[:self.axes]
        sampler = cl.Sampler(context, is_normalized, getattr(cl.addressing_mode, addressing),
                             cl.filter_mode.LINEAR if is_linear else cl.filter_mode.NEAREST)
        colours = numpy.zeros((POINTS, 4), COLOURS[self.suffix][1])
        out = buffer_of(colours)
        self.kernel("sample" if is_real else "fetch")(queue, (POINTS,), None, self.image, sampler,
                                                      buffer_of(at), out)
        cl.enqueue_copy(queue, colours, out)
        return colours

    def write(self):
        places = self.rng.permutation(list(numpy.ndindex(*self.size)))[:POINTS]
        at = numpy.zeros((len(places), 4), "i4")
        at[:, :len(self.size)] = places
        colours = random_numbers(self.rng, COLOURS[self.suffix][1], at.shape)
        self.kernel("write")(queue, (len(at),), None, self.image, buffer_of(at), buffer_of(colours))
        texels = numpy.empty_like(self.texels)
        point, pointer = ctypes.c_size_t * 3, ctypes.c_void_p
        assert not OPENCL.clEnqueueReadImage(
            pointer(queue.int_ptr), pointer(self.image.int_ptr), True, point(),
            point(*[*self.size, 1, 1][:3]), None, None, pointer(texels.ctypes.data), 0, None, None)
        return texels

    def results(self):
        for addressing in ("NONE", "CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"):
            for how in itertools.product([False, True], repeat=3):
                is_real, is_normalized, is_linear = how
                is_defined = (is_real or not any(how)) and (self.suffix == "f" or not is_linear) \
                    and (is_normalized or "REPEAT" not in addressing)
                # Oclgrind blends nothing but zeros where there is no addressing mode.
                if is_defined and not (is_linear and addressing == "NONE"):
                    yield (addressing, *how), self.read(*how[:2], addressing, is_linear)
        yield ("write",), self.write()


def main(seed, count, output):
    rng = numpy.random.default_rng(int(seed))
    results = {}
    for order, kind in rng.permutation(FORMATS)[:int(count)]:
        case = Case(rng, order, kind)
        results |= {(case.shape, order, kind, *what): got for what, got in case.results()}
    with open(output, "wb") as file:
        pickle.dump(results, file)


main(*sys.argv[1:])
