/* Finds the number below 2^18 whose Collatz sequence is longest, and checks the answer on the CPU.
 *
 * An ordinary OpenCL program. Under heddle, the summary shows that `count_steps` keeps only about
 * half its lanes busy, because neighbouring numbers need very different numbers of steps. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 18, GROUP = 64 };

static const char *SOURCE =
    "kernel void count_steps(global uint2 *found)\n"
    "{\n"
    "    uint start = get_global_id(0) + 1, steps = 0;\n"
    "    for (ulong n = start; n != 1; steps++)\n"
    "        n = n % 2 ? 3 * n + 1 : n / 2;\n"
    "    found[start - 1] = (uint2)(steps, start);\n"
    "}\n"
    "\n"
    "kernel void keep_longest(global const uint2 *in, global uint2 *out, local uint2 *best)\n"
    "{\n"
    "    size_t i = get_local_id(0);\n"
    "    best[i] = in[get_global_id(0)];\n"
    "    for (size_t gap = get_local_size(0) / 2; gap > 0; gap /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (i < gap && best[i + gap].x > best[i].x)\n"
    "            best[i] = best[i + gap];\n"
    "    }\n"
    "    if (i == 0)\n"
    "        out[get_group_id(0)] = best[0];\n"
    "}\n";

struct result {
    cl_uint steps, start;
};

static void check(cl_int error, const char *what)
{
    if (error == CL_SUCCESS)
        return;
    fprintf(stderr, "collatz: cannot %s: OpenCL error %d\n", what, error);
    exit(1);
}

static cl_device_id find_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
    printf("Device: %s\n", name);
    return device;
}

/* Its first `count` arguments are buffers; one more, if there is one, is local memory. */
static void launch(cl_command_queue queue, cl_program program, const char *name, size_t size,
                   cl_uint count, const cl_mem *buffers)
{
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, "create a kernel");
    for (cl_uint i = 0; i < count; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]), "set a buffer");
    if (count > 1)
        check(clSetKernelArg(kernel, count, GROUP * sizeof(struct result), NULL),
              "set local memory");
    const size_t group = GROUP;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &group, 0, NULL, NULL), "launch");
    clReleaseKernel(kernel);
}

static struct result search_on(cl_device_id device)
{
    cl_int error;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "create a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &error);
    check(error, "create the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, 0, COUNT * sizeof(struct result), NULL, &error);
        check(error, "create a buffer");
    }

    launch(queue, program, "count_steps", COUNT, 1, buffers);
    int current = 0;
    for (size_t left = COUNT; left > 1; left /= GROUP, current = !current)
        launch(queue, program, "keep_longest", left, 2,
               (cl_mem[]){buffers[current], buffers[!current]});
    struct result longest;
    check(clEnqueueReadBuffer(queue, buffers[current], CL_TRUE, 0, sizeof longest, &longest, 0,
                              NULL, NULL),
          "read the result");

    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return longest;
}

static struct result search_on_cpu(void)
{
    struct result longest = {0, 1};
    for (cl_uint start = 1; start <= COUNT; start++) {
        cl_uint steps = 0;
        for (cl_ulong n = start; n != 1; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        if (steps > longest.steps)
            longest = (struct result){steps, start};
    }
    return longest;
}

int main(void)
{
    struct result found = search_on(find_device()), expected = search_on_cpu();
    printf("The longest Collatz sequence up to %d starts at %u and takes %u steps.\n", COUNT,
           found.start, found.steps);
    if (found.start != expected.start || found.steps != expected.steps) {
        printf("WRONG: the CPU finds %u, with %u steps.\n", expected.start, expected.steps);
        return 1;
    }
    puts("Verified against the CPU.");
    return 0;
}
