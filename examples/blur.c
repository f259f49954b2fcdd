/* Blurs a picture with the three kernels of blur.cl, or those that are named, and checks them.
 *
 *     heddle profile --json buffer.json -- blur blur_buffer
 *     heddle profile --json image.json -- blur blur_image
 *     heddle diff buffer.json image.json
 */
#include "blur.h"

#include "opencl.h"

#include <string.h>

enum { SIDE = 256, BYTES = SIDE * SIDE * 4 };

#pragma clang diagnostic ignored "-Wc23-extensions"
static const char SOURCE[] = {
#embed "blur.cl" suffix(, 0)
};

static uint8_t picture[BYTES], blurred[BYTES];

static cl_mem create_image(struct gpu gpu, void *content)
{
    cl_int error;
    cl_mem image = clCreateImage(
        gpu.context, content ? CL_MEM_COPY_HOST_PTR : 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
        &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE}, content, &error);
    check(error, "create an image");
    return image;
}

static bool try_kernel(struct gpu gpu, const char *name)
{
    const size_t whole[] = {SIDE, SIDE, 1};
    bool takes_images = strcmp(name, "blur_image") == 0;
    cl_mem in = takes_images ? create_image(gpu, picture) : create_buffer(gpu, BYTES, picture),
           out = takes_images ? create_image(gpu, NULL) : create_buffer(gpu, BYTES, NULL);
    cl_kernel kernel = create_kernel(gpu, name, 2, (cl_mem[]){in, out});
    check(
        clEnqueueNDRangeKernel(gpu.queue, kernel, 2, NULL, whole, (size_t[]){8, 8}, 0, NULL, NULL),
        "launch");
    if (takes_images)
        check(clEnqueueReadImage(gpu.queue, out, CL_TRUE, (size_t[3]){0}, whole, 0, 0, blurred, 0,
                                 NULL, NULL),
              "read the result");
    else
        read_buffer(gpu, out, BYTES, blurred);
    clReleaseKernel(kernel);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    bool passes = is_blurred(picture, blurred, SIDE);
    printf("%s: %s\n", name, passes ? "verified against the CPU" : "WRONG");
    return passes;
}

int main(int argc, char **argv)
{
    /* Rings, of another width in each colour. */
    for (int i = 0; i < BYTES; i++) {
        int x = i / 4 % SIDE - SIDE / 2, y = i / 4 / SIDE - SIDE / 2;
        picture[i] = (uint8_t)((x * x + y * y) >> (1 + i % 4));
    }
    struct gpu gpu = open_gpu(SOURCE);
    char *all[] = {"blur_buffer", "blur_image", "blur_half", NULL};
    bool passes = true;
    for (char **name = argc > 1 ? argv + 1 : all; *name; name++)
        passes &= try_kernel(gpu, *name);
    close_gpu(gpu);
    return !passes;
}
