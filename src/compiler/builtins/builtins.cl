/* Our part of the OpenCL C builtin library. What is defined here is used in place of libclc's. */
/* The full header, since defining one overload would hide those that clang declares lazily. */
#include <opencl-c.h>

#define BUILTIN __attribute__((overloadable))

/* Applies X to each vector width. */
#define VECTORS(X, ...) \
    X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define SCALAR_AND_VECTORS(X, ...) X(, __VA_ARGS__) VECTORS(X, __VA_ARGS__)

#define INTEGER_TYPES(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define REAL_TYPES(X) X(float) X(double)

#define EACH_ELEMENT(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)

/* Vector forms that apply the scalar form to each element. */
#define EACH_OF_1(n, type, name)    \
    BUILTIN type##n name(type##n a) \
    {                               \
        EACH_ELEMENT (i, n)         \
            a[i] = name(a[i]);      \
        return a;                   \
    }

#include "compiler/builtins/accurate.cl"
#include "compiler/builtins/async.cl"
#include "compiler/builtins/atomic.cl"
#include "compiler/builtins/edges.cl"
#include "compiler/builtins/math.cl"
#include "compiler/builtins/rounding.cl"
#include "compiler/builtins/work_item.cl"

#include "compiler/builtins/sub_group.cl"
