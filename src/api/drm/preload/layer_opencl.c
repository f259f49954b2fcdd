/* A layer of OpenCL's ICD loader, which the command names to it. */
#define CL_TARGET_OPENCL_VERSION 300
#include "api/drm/preload/layers.h"

#include <CL/cl_layer.h>

static const cl_icd_dispatch *below;

static cl_mem described(cl_mem buffer, size_t size)
{
    if (buffer)
        describe_part(DRM_SET_ONLY_PART, last_subject, 0, 0, size);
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
                                          .clCreateBufferWithProperties = create_with_properties};
    below = next;
    *own = &CALLS;
    *own_count = MIN(count, (cl_uint)(sizeof CALLS / sizeof(void *)));
    return CL_SUCCESS;
}
