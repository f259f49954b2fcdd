/* A layer of OpenCL's ICD loader, which the command names to it. */
#define CL_TARGET_OPENCL_VERSION 300
#include "api/node/preload/layers.h"

#include <CL/cl_layer.h>

static const cl_icd_dispatch *below;

static cl_mem described(cl_mem buffer, size_t size)
{
    if (buffer)
        describe_part(NODE_SET_ONLY_PART, last_subject, 0, 0, size);
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error)
{
    last_subject = 0;
    return described(below->clCreateBuffer(context, flags, size, host, error), size);
}

static cl_mem create_with_properties(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    last_subject = 0;
    return described(
        below->clCreateBufferWithProperties(context, properties, flags, size, host, error), size);
}

static void after_probe(cl_event event, cl_int status, void *size)
{
    (void)event;
    if (status >= 0)
        describe_part(NODE_SET_ONLY_PART, last_subject, 0, 0, (uintptr_t)size);
}

/* Mesa gives a buffer a new object when all its content is replaced, later and on a thread of its
 * own. To read a byte it waits for that object, and then it calls back on the same thread. */
static cl_int probed(cl_command_queue queue, cl_mem buffer, cl_int error)
{
    static char byte;
    cl_mem parent = NULL;
    size_t size = 0;
    cl_event probe;
    if (error)
        return error;
    below->clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent,
                              NULL);
    below->clGetMemObjectInfo(parent ? parent : buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (below->clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 1, &byte, 0, NULL, &probe))
        return CL_SUCCESS;
    below->clSetEventCallback(probe, CL_SUBMITTED, after_probe, __builtin_bit_cast(void *, size));
    below->clReleaseEvent(probe);
    return CL_SUCCESS;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *data, cl_uint count, const cl_event *awaited,
                           cl_event *event)
{
    return probed(queue, buffer,
                  below->clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, data, count,
                                              awaited, event));
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint count,
                          const cl_event *awaited, cl_event *event)
{
    return probed(queue, buffer,
                  below->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                             count, awaited, event));
}

static cl_int unmap(cl_command_queue queue, cl_mem buffer, void *mapping, cl_uint count,
                    const cl_event *awaited, cl_event *event)
{
    return probed(queue, buffer,
                  below->clEnqueueUnmapMemObject(queue, buffer, mapping, count, awaited, event));
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *own_count,
                            const cl_icd_dispatch **own)
{
    static const cl_icd_dispatch CALLS = {.clCreateBuffer = create_buffer,
                                          .clCreateBufferWithProperties = create_with_properties,
                                          .clEnqueueWriteBuffer = write_buffer,
                                          .clEnqueueFillBuffer = fill_buffer,
                                          .clEnqueueUnmapMemObject = unmap};
    below = next;
    *own = &CALLS;
    *own_count = MIN(count, (cl_uint)(sizeof CALLS / sizeof(void *)));
    return CL_SUCCESS;
}
