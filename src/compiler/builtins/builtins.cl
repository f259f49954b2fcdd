/* Our part of the OpenCL C builtin library. What is defined here is used in place of libclc's. */
#include "compiler/builtins/common.cl"

#define BITS 32
#include "compiler/builtins/elementary.cl"
#undef BITS
#define BITS 64
#include "compiler/builtins/elementary.cl"
#undef BITS

#include "compiler/builtins/accurate.cl"
#include "compiler/builtins/async.cl"
#include "compiler/builtins/atomic.cl"
#include "compiler/builtins/edges.cl"
#include "compiler/builtins/erf.cl"
#include "compiler/builtins/generic.cl"
#include "compiler/builtins/math.cl"
#include "compiler/builtins/remainder.cl"
#include "compiler/builtins/rounding.cl"
#include "compiler/builtins/special.cl"
#include "compiler/builtins/work_item.cl"

#include "compiler/builtins/sub_group.cl"
