/* Halves on the host: Khronos's conversions, and one that mends theirs. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_half.h>

/* cl_half_to_float would shift a sign into that of an int, which C leaves undefined. */
static inline float float_of_half(cl_half bits)
{
    float magnitude = cl_half_to_float(bits & INT16_MAX);
    return bits > INT16_MAX ? -magnitude : magnitude;
}
