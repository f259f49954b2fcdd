/* Replaces all of an OpenCL buffer's content in each way, and writes past its end after each. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

enum { SIZE = 1000, WAYS = 3 };

int main(void)
{
    static const char *source = "kernel void k(global int *p) { p[get_global_id(0)] = 1; }";
    static char zeros[SIZE];
    cl_platform_id platform;
    cl_device_id device;
    cl_int error = clGetPlatformIDs(1, &platform, NULL);
    error |= clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    error |= clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    for (int way = 0; way < WAYS; way++) {
        cl_mem buffer = clCreateBuffer(context, 0, SIZE, NULL, NULL);
        if (way == 0)
            error |= clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, zeros, 0, NULL, NULL);
        if (way == 1)
            error |= clEnqueueFillBuffer(queue, buffer, zeros, 4, 0, SIZE, 0, NULL, NULL);
        if (way == 2) {
            void *mapping = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0,
                                               NULL, NULL, NULL);
            error |= clEnqueueUnmapMemObject(queue, buffer, mapping, 0, NULL, NULL);
        }
        error |= clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
        error |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){SIZE / 4 + 1}, NULL, 0,
                                        NULL, NULL);
        error |= clFinish(queue);
    }
    return error ? 3 : 0;
}
