/* Finds the number below 2^18 whose Collatz sequence is longest, and checks the answer on the CPU.
 *
 * An ordinary OpenCL program. Under heddle, the summary shows that `count_steps` keeps only about
 * half its lanes busy, because neighbouring numbers need very different numbers of steps. */
#include "opencl.h"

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

static void launch(struct gpu gpu, cl_kernel kernel, size_t size)
{
    const size_t group = GROUP;
    check(clEnqueueNDRangeKernel(gpu.queue, kernel, 1, NULL, &size, &group, 0, NULL, NULL),
          "launch");
    clReleaseKernel(kernel);
}

static struct result search_on_gpu(void)
{
    struct gpu gpu = open_gpu(SOURCE);
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++)
        buffers[i] = create_buffer(gpu, COUNT * sizeof(struct result), NULL);

    launch(gpu, create_kernel(gpu, "count_steps", 1, buffers), COUNT);
    int current = 0;
    for (size_t left = COUNT; left > 1; left /= GROUP, current = !current) {
        cl_kernel kernel =
            create_kernel(gpu, "keep_longest", 2, (cl_mem[]){buffers[current], buffers[!current]});
        check(clSetKernelArg(kernel, 2, GROUP * sizeof(struct result), NULL), "set local memory");
        launch(gpu, kernel, left);
    }
    struct result longest;
    read_buffer(gpu, buffers[current], sizeof longest, &longest);

    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    close_gpu(gpu);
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
    struct result found = search_on_gpu(), expected = search_on_cpu();
    printf("The longest Collatz sequence up to %d starts at %u and takes %u steps.\n", COUNT,
           found.start, found.steps);
    if (found.start != expected.start || found.steps != expected.steps) {
        printf("WRONG: the CPU finds %u, with %u steps.\n", expected.start, expected.steps);
        return 1;
    }
    puts("Verified against the CPU.");
    return 0;
}
