"""Sets up an OpenCL context, a queue and a kernel, and then runs the Python of its argument."""
import ctypes
import sys

SOURCE = b"""kernel void copy(global const int *from, global int *to, int n)
{
    if (get_global_id(0) < n)
        to[get_global_id(0)] = from[get_global_id(0)];
}"""
library = ctypes.CDLL("libOpenCL.so.1")
Word = ctypes.c_size_t
host = (ctypes.c_int * 256)()


def call(name, *arguments):
    """Every integer goes as a whole word, and so does the result."""
    function = getattr(library, name)
    function.restype = Word
    return function(*(Word(value) if isinstance(value, int) else value for value in arguments))


def words(*values):
    return (Word * len(values))(*values)


def buffer(size, flags=0):
    return call("clCreateBuffer", context, flags, size, 0, 0)


def launch(source, target, n, group=4):
    for index, value in enumerate([source, target, n]):
        call("clSetKernelArg", kernel, index, 4 if index == 2 else 8, words(value))
    call("clEnqueueNDRangeKernel", queue, kernel, 1, 0, words(64), words(group), 0, 0, 0)
    call("clFinish", queue)


platform, device = words(0), words(0)
call("clGetPlatformIDs", 1, platform, 0)
call("clGetDeviceIDs", platform[0], 1, 1, device, 0)
context = call("clCreateContext", 0, 1, device, 0, 0, 0)
queue = call("clCreateCommandQueue", context, device[0], 0, 0)
program = call("clCreateProgramWithSource", context, 1, (ctypes.c_char_p * 1)(SOURCE), 0, 0)
call("clBuildProgram", program, 0, 0, 0, 0, 0)
kernel = call("clCreateKernel", program, b"copy", 0)
a, b = buffer(256), buffer(256)
exec(sys.argv[1])
