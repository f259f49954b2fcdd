/* Arithmetic that libclc lacks, or does in a way that does not suit us. */

/* libclc emulates fma for floats and guards sqrt; the engine has both. */
#define DIRECT(n, type)                                  \
    BUILTIN type##n fma(type##n a, type##n b, type##n c) \
    {                                                    \
        return __builtin_elementwise_fma(a, b, c);       \
    }                                                    \
    BUILTIN type##n sqrt(type##n a)                      \
    {                                                    \
        return __builtin_elementwise_sqrt(a);            \
    }
SCALAR_AND_VECTORS(DIRECT, float)
SCALAR_AND_VECTORS(DIRECT, double)

/* libclc leaves these to the hardware. They serve Vortex, which has no special unit. */
#define NATIVE(n, name)                        \
    BUILTIN float##n native_##name(float##n a) \
    {                                          \
        return name(a);                        \
    }
SCALAR_AND_VECTORS(NATIVE, sin)
SCALAR_AND_VECTORS(NATIVE, cos)
SCALAR_AND_VECTORS(NATIVE, tan)
SCALAR_AND_VECTORS(NATIVE, exp)
SCALAR_AND_VECTORS(NATIVE, exp2)
SCALAR_AND_VECTORS(NATIVE, exp10)
SCALAR_AND_VECTORS(NATIVE, log)
SCALAR_AND_VECTORS(NATIVE, log2)
SCALAR_AND_VECTORS(NATIVE, log10)

#define NATIVE_POWR(n, type)                          \
    BUILTIN type##n native_powr(type##n a, type##n b) \
    {                                                 \
        return powr(a, b);                            \
    }
SCALAR_AND_VECTORS(NATIVE_POWR, float)

#define MAD_HI(n, type)                                     \
    BUILTIN type##n mad_hi(type##n a, type##n b, type##n c) \
    {                                                       \
        return mul_hi(a, b) + c;                            \
    }
#define MAD_HI_FOR(type) SCALAR_AND_VECTORS(MAD_HI, type)
INTEGER_TYPES(MAD_HI_FOR)

#define SMOOTHSTEP(n, type)                                    \
    BUILTIN type##n smoothstep(type low, type high, type##n x) \
    {                                                          \
        return smoothstep((type##n)low, (type##n)high, x);     \
    }
VECTORS(SMOOTHSTEP, double)
