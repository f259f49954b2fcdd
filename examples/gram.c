/* Runs a slow kernel and its fixed twin, or those that are named, and checks them on the CPU.
 *
 *     heddle profile --html gram.html -- gram
 *     heddle profile --json slow.json -- gram gram_slow
 *     heddle profile --json fixed.json -- gram gram_fixed
 *     heddle diff slow.json fixed.json
 */
#include "opencl.h"

#include <stdbool.h>

enum { N = 128, TILE = 16 };

#pragma clang diagnostic ignored "-Wc23-extensions"
static const char SOURCE[] = {
#embed "gram.cl" suffix(, 0)
};

static float a[N][N], c[N][N];

/* The elements are small whole numbers, so the sums are exact. */
static bool is_right(void)
{
    for (int i = 0; i < N * N; i++) {
        float sum = 0;
        for (int k = 0; k < N; k++)
            sum += a[i / N][k] * a[i % N][k];
        if (c[i / N][i % N] != sum)
            return false;
    }
    return true;
}

static bool try_kernel(struct gpu gpu, const char *name)
{
    const cl_mem buffers[] = {create_buffer(gpu, sizeof a, a), create_buffer(gpu, sizeof c, NULL)};
    cl_kernel kernel = create_kernel(gpu, name, 2, buffers);
    check(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){N}), "set the size");
    check(clEnqueueNDRangeKernel(gpu.queue, kernel, 2, NULL, (size_t[]){N, N},
                                 (size_t[]){TILE, TILE}, 0, NULL, NULL),
          "launch");
    read_buffer(gpu, buffers[1], sizeof c, c);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    bool passes = is_right();
    printf("%s: %s\n", name, passes ? "verified against the CPU" : "WRONG");
    return passes;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N * N; i++)
        a[i / N][i % N] = (float)(i * 7 % 11 - 5);
    struct gpu gpu = open_gpu(SOURCE);
    bool passes = true;
    for (char **name = argc > 1 ? argv + 1 : (char *[]){"gram_slow", "gram_fixed", NULL}; *name;
         name++)
        passes &= try_kernel(gpu, *name);
    close_gpu(gpu);
    return !passes;
}
