"""Launches that depend on what a host has done before: opencl_state.py CASE"""
import os
import sys

import numpy
import pyopencl as cl

SOURCE = """
#ifdef VARIABLES
global int total = 5;
kernel void count(global int *out) { out[0] = ++total; }
#endif
kernel void fill(global int *out, int n) { if (get_global_id(0) < n) out[get_global_id(0)] = 7; }
kernel void add(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    out[i] = in[i] + 1;
}
kernel void spin(volatile global int *flag) { while (*flag == 0) {} }
"""
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
FLAGS = cl.mem_flags


def built(options=""):
    return cl.Program(context, SOURCE).build(options, cache_dir=False)


def empty():
    return cl.Buffer(context, FLAGS.READ_WRITE, 256)


def half_set():
    """A launch sets 32 of the 64 numbers that the next reads."""
    program, middle = built(), empty()
    program.fill(queue, (64,), (8,), middle, numpy.int32(32))
    program.add(queue, (64,), (8,), middle, empty())


def all_set():
    """A launch, a write, a copy and a map each set a quarter, and the host's are zeros."""
    program, middle = built(), empty()
    program.fill(queue, (64,), (8,), middle, numpy.int32(16))
    cl.enqueue_copy(queue, middle, numpy.zeros(16, "i4"), dst_offset=64)
    cl.enqueue_copy(queue, middle, middle, byte_count=64, src_offset=64, dst_offset=128)
    mapped, _ = cl.enqueue_map_buffer(queue, middle, cl.map_flags.WRITE, 192, 16, "i4")
    mapped[:] = 0
    mapped.base.release()
    program.add(queue, (64,), (8,), middle, empty())


def views():
    """A part of the host's own memory, which is too short, and no size for the groups."""
    numbers = numpy.arange(1000, dtype="i4")
    whole = cl.Buffer(context, FLAGS.USE_HOST_PTR, hostbuf=numbers)
    built().add(queue, (64,), None, whole.get_sub_region(128, 252), empty())
    queue.finish()


def variables():
    kernel, out = built("-DVARIABLES -cl-std=CL2.0").count, empty()
    for _ in range(3):
        kernel(queue, (1,), (1,), out)


def binary():
    program = cl.Program(context, context.devices, built().binaries).build()
    program.fill(queue, (64,), (8,), empty(), numpy.int32(64))


def linked():
    """Of two parts, with a header that is no file. The kernel reads beyond its buffer."""
    header = cl.Program(context, "int next(global int *a, int i);")
    parts = [cl.Program(context, source).compile(headers=[("next.h", header)]) for source in (
        "int next(global int *a, int i) { return a[i + 1]; }",
        """#include "next.h"
        kernel void shift(global int *in, global int *out) {
            out[get_global_id(0)] = next(in, get_global_id(0)); }""")]
    numbers = cl.Buffer(context, FLAGS.COPY_HOST_PTR, hostbuf=numpy.arange(64, dtype="i4"))
    cl.link_program(context, parts).shift(queue, (64,), (8,), numbers, empty())


def crash():
    """The process dies while the launch runs."""
    flag = cl.Buffer(context, FLAGS.COPY_HOST_PTR, hostbuf=numpy.zeros(1, "i4"))
    built().spin(queue, (1,), (1,), flag)
    queue.flush()
    while not os.path.exists("c/1-spin.launch"):
        os.sched_yield()
    os.kill(os.getpid(), 9)


globals()[sys.argv[1]]()
queue.finish()
