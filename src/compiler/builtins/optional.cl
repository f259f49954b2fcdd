/* Halves and images. They are a library of their own, which few programs need to read. */
#include "compiler/builtins/common.cl"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "compiler/builtins/half.cl"
#include "compiler/builtins/image.cl"
