#include "doors/opencl/sampler.h"

uint32_t sampler_bits(cl_sampler sampler)
{
    static const enum addressing MODES[] = {ADDRESS_NONE, ADDRESS_EDGE, ADDRESS_BORDER,
                                            ADDRESS_REPEAT, ADDRESS_MIRROR};
    return MODES[sampler->addressing - CL_ADDRESS_NONE] |
           (sampler->is_normalized ? SAMPLER_NORMALIZED : 0) |
           (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
}

static void destroy_sampler(void *sampler)
{
    drop(((cl_sampler)sampler)->context);
}

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *error_out)
{
    cl_int error = check_has_images(context);
    if (!error && (is_normalized > CL_TRUE || addressing < CL_ADDRESS_NONE ||
                   addressing > CL_ADDRESS_MIRRORED_REPEAT ||
                   (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)))
        error = CL_INVALID_VALUE;
    if (error)
        return conclude(NULL, error, error_out);
    cl_sampler sampler = object_create(TYPE_SAMPLER, sizeof *sampler, destroy_sampler);
    if (!sampler)
        return conclude(NULL, CL_OUT_OF_HOST_MEMORY, error_out);
    sampler->context = hold(context);
    sampler->is_normalized = is_normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    return conclude(sampler, CL_SUCCESS, error_out);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return object_retain(sampler, TYPE_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return object_release(sampler, TYPE_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                        size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(sampler, TYPE_SAMPLER))
        return CL_INVALID_SAMPLER;
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return ANSWER(query, cl_uint, sampler->object.references);
    case CL_SAMPLER_CONTEXT: return ANSWER(query, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS: return ANSWER(query, cl_bool, sampler->is_normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return ANSWER(query, cl_uint, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return ANSWER(query, cl_uint, sampler->filter);
    default: return CL_INVALID_VALUE;
    }
}
