#include "module/maths.h"

#include <fnmatch.h>

#define NATIVE(name) {#name, "native_" #name, SPECIAL_IF_RELAXED}
#define FAST(name) {#name, "fast_" #name, SPECIAL_BY_NAME}
#define AS_IT_IS(name) {name, .has_no_remedy = true}

/* clang-format off */
const struct maths_builtin maths_builtins[] = {
    {""},
    NATIVE(sin), NATIVE(cos), NATIVE(tan), NATIVE(exp), NATIVE(exp2), NATIVE(exp10), NATIVE(log),
    NATIVE(log2), NATIVE(log10), NATIVE(powr), NATIVE(sqrt), NATIVE(rsqrt),
    FAST(length), FAST(distance), FAST(normalize),
    {"pow", "native_powr", SPECIAL_IF_RELAXED},
    {"pown", "native_powr"}, {"rootn", "native_powr"}, {"cbrt", "native_powr"},
    {"sincos", "native_sin and native_cos"}, {"sinpi", "native_sin"}, {"cospi", "native_cos"},
    {"tanpi", "native_tan"}, {"hypot", "fast_length"},
    {"expm1", "native_exp(x) - 1"}, {"log1p", "native_log(1 + x)"},
    {"sinh", "its formula with native_exp"}, {"cosh", "its formula with native_exp"},
    {"tanh", "its formula with native_exp"}, {"asinh", "its formula with native_log"},
    {"acosh", "its formula with native_log"}, {"atanh", "its formula with native_log"},
    {"fmod", "x - y * trunc(native_divide(x, y))"},
    {"remainder", "x - y * rint(native_divide(x, y))"},
    {"remquo"}, {"asin"}, {"acos"}, {"atan"}, {"atan2"}, {"asinpi"}, {"acospi"}, {"atanpi"},
    {"atan2pi"}, {"erf"}, {"erfc"}, {"tgamma"}, {"lgamma"}, {"lgamma_r"},
    AS_IT_IS("smoothstep"), AS_IT_IS("fast_*"), AS_IT_IS("ldexp"), AS_IT_IS("frexp"),
    AS_IT_IS("*logb"), AS_IT_IS("nextafter"), AS_IT_IS("fract"), AS_IT_IS("modf"),
    AS_IT_IS("get_*"), AS_IT_IS("async_work_group_*"), AS_IT_IS("wait_group_events"),
    AS_IT_IS("*_group_reduce_*"), AS_IT_IS("*_group_scan_*"), AS_IT_IS("work_group_broadcast"),
    AS_IT_IS("work_group_a*"),
};
/* clang-format on */

const unsigned maths_builtin_count = COUNT_OF(maths_builtins);

unsigned maths_builtin_named(const char *name)
{
    for (unsigned number = 1; number < maths_builtin_count; number++)
        if (fnmatch(maths_builtins[number].name, name, 0) == 0)
            return number;
    return 0;
}
