/* The approximate builtins, as a GPU makes them from the functions of its special unit.
 * choose_maths calls these for native_, half_ and fast_, and under relaxed maths. The formulas are
 * those that OpenCL gives for relaxed maths, in its table of errors. */

#define PRIMITIVE(name) __attribute__((const, nothrow)) float __heddle_special_##name(float);
PRIMITIVE(exp2) PRIMITIVE(log2) PRIMITIVE(sin) PRIMITIVE(cos) PRIMITIVE(sqrt) PRIMITIVE(rsqrt)

BUILTIN float __special_divide(float a, float b)
{
#pragma clang fp reciprocal(on)
    return a / b;
}
VECTORS(EACH_OF_2, float, float, __special_divide)

#define SPECIAL(name, formula)               \
    BUILTIN float __special_##name(float x) \
    {                                        \
        return formula;                      \
    }                                        \
    VECTORS(EACH_OF_1, float, __special_##name)
SPECIAL(exp2, __heddle_special_exp2(x))
SPECIAL(log2, __heddle_special_log2(x))
SPECIAL(sin, __heddle_special_sin(x))
SPECIAL(cos, __heddle_special_cos(x))
SPECIAL(sqrt, __heddle_special_sqrt(x))
SPECIAL(rsqrt, __heddle_special_rsqrt(x))
SPECIAL(recip, __special_divide(1.0f, x))
SPECIAL(tan, __special_divide(__special_sin(x), __special_cos(x)))
SPECIAL(exp, __special_exp2(x * M_LOG2E_F))
SPECIAL(exp10, __special_exp2(x * (float)(M_LN10 / M_LN2)))
SPECIAL(log, __special_log2(x) * M_LN2_F)
SPECIAL(log10, __special_log2(x) * (float)(M_LN2 / M_LN10))

BUILTIN float __special_powr(float x, float y)
{
    return __special_exp2(y * __special_log2(x));
}
VECTORS(EACH_OF_2, float, float, __special_powr)

BUILTIN float __special_pow(float x, float y)
{
    float size = __special_powr(__builtin_fabsf(x), y), half_of_y = y / 2;
    bool is_odd = __builtin_rintf(half_of_y) != half_of_y;
    return y == 0 ? 1 : ((x < 0) & is_odd) ? -size : size;
}
VECTORS(EACH_OF_2, float, float, __special_pow)

#define GEOMETRY(type)                                       \
    BUILTIN float __special_length(type p)                   \
    {                                                        \
        return __special_sqrt(dot(p, p));                    \
    }                                                        \
    BUILTIN float __special_distance(type p, type q)         \
    {                                                        \
        return __special_length(p - q);                      \
    }                                                        \
    BUILTIN type __special_normalize(type p)                 \
    {                                                        \
        float square = dot(p, p);                            \
        return p * (square == 0 ? 1 : __special_rsqrt(square)); \
    }
GEOMETRY(float) GEOMETRY(float2) GEOMETRY(float3) GEOMETRY(float4)
