/* The set-up that any OpenCL program needs. Nothing here knows of heddle. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

struct gpu {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

static inline void check(cl_int error, const char *what)
{
    if (error == CL_SUCCESS)
        return;
    fprintf(stderr, "cannot %s: OpenCL error %d\n", what, error);
    exit(1);
}

/* The first device, with that source built for it. */
static inline struct gpu open_gpu(const char *source)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
    printf("Device: %s\n", name);

    cl_int error;
    struct gpu gpu = {clCreateContext(NULL, 1, &device, NULL, NULL, &error)};
    check(error, "create a context");
    gpu.queue = clCreateCommandQueue(gpu.context, device, 0, &error);
    check(error, "create a queue");
    gpu.program = clCreateProgramWithSource(gpu.context, 1, &source, NULL, &error);
    check(error, "create the program");
    check(clBuildProgram(gpu.program, 1, &device, "", NULL, NULL), "build the program");
    return gpu;
}

static inline void close_gpu(struct gpu gpu)
{
    clReleaseProgram(gpu.program);
    clReleaseCommandQueue(gpu.queue);
    clReleaseContext(gpu.context);
}

/* `content` may be NULL. */
static inline cl_mem create_buffer(struct gpu gpu, size_t size, void *content)
{
    cl_int error;
    cl_mem buffer =
        clCreateBuffer(gpu.context, content ? CL_MEM_COPY_HOST_PTR : 0, size, content, &error);
    check(error, "create a buffer");
    return buffer;
}

/* Its first `count` arguments are these buffers. */
static inline cl_kernel create_kernel(struct gpu gpu, const char *name, cl_uint count,
                                      const cl_mem *buffers)
{
    cl_int error;
    cl_kernel kernel = clCreateKernel(gpu.program, name, &error);
    check(error, "create a kernel");
    for (cl_uint i = 0; i < count; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]), "set a buffer");
    return kernel;
}

static inline void read_buffer(struct gpu gpu, cl_mem buffer, size_t size, void *content)
{
    check(clEnqueueReadBuffer(gpu.queue, buffer, CL_TRUE, 0, size, content, 0, NULL, NULL),
          "read the result");
}
