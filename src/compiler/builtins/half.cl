/* The builtins of cl_khr_fp16, of which libclc has none. Most compute in floats and round once more;
 * those that only move bits go through shorts. */

#define WIDE(n, a) convert_float##n(a)
#define NARROW(n, a) convert_half##n(a)

/* Conversions. A float holds any half exactly, and two roundings in one direction make one. */

#define CAST(from, to, name)          \
    BUILTIN to convert_##name(from a) \
    {                                 \
        return (to)a;                 \
    }
#define CAST_VECTOR(n, from, to, mode)               \
    BUILTIN to##n convert_##to##n##mode(from##n a)   \
    {                                                \
        return __builtin_convertvector(a, to##n);    \
    }
#define NEAREST(mode, from, to) CAST(from, to, to##mode) VECTORS(CAST_VECTOR, from, to, mode)
#define EXACT(mode, to) NEAREST(_##mode, half, to)
#define FROM_HALF_TO_REAL(to) NEAREST(, half, to) EXACT(rte, to) DIRECTED(EXACT, to)
REAL_TYPES(FROM_HALF_TO_REAL)
FROM_HALF_TO_REAL(half)

#define TO_HALF_DIRECTED(mode, from, real)                          \
    BUILTIN half convert_half_##mode(from a)                        \
    {                                                               \
        half rounded;                                               \
        vstore_half_##mode(convert_##real##_##mode(a), 0, &rounded); \
        return rounded;                                             \
    }                                                               \
    VECTORS(CONVERT_VECTOR, mode, half, from)
#define TO_HALF(from, real) \
    NEAREST(, from, half) NEAREST(_rte, from, half) DIRECTED(TO_HALF_DIRECTED, from, real)
TO_HALF(float, float)
TO_HALF(double, double)

#define THROUGH_FLOAT(n, to, how)                   \
    BUILTIN to##n convert_##to##n##how(half##n a)   \
    {                                               \
        return convert_##to##n##how(WIDE(n, a));    \
    }
#define ROUNDED_TO(mode, to) \
    SCALAR_AND_VECTORS(THROUGH_FLOAT, to, _##mode) SCALAR_AND_VECTORS(THROUGH_FLOAT, to, _sat_##mode)
#define WITH_INTEGER(type)                        \
    TO_HALF(type, float)                          \
    SCALAR_AND_VECTORS(THROUGH_FLOAT, type, )     \
    SCALAR_AND_VECTORS(THROUGH_FLOAT, type, _sat) \
    ROUNDED_TO(rte, type) DIRECTED(ROUNDED_TO, type)
INTEGER_TYPES(WITH_INTEGER)

/* clang-format off */

#define OF_1(n, name) BUILTIN half##n name(half##n a) { return NARROW(n, name(WIDE(n, a))); }
#define OF_2(n, name) \
    BUILTIN half##n name(half##n a, half##n b) { return NARROW(n, name(WIDE(n, a), WIDE(n, b))); }
#define OF_3(n, name)                                     \
    BUILTIN half##n name(half##n a, half##n b, half##n c) \
    { return NARROW(n, name(WIDE(n, a), WIDE(n, b), WIDE(n, c))); }
#define WITH_INT(n, name) \
    BUILTIN half##n name(half##n a, int##n b) { return NARROW(n, name(WIDE(n, a), b)); }

/* These three also give a second result. */
#define GIVES_INT(n, name, space) \
    BUILTIN half##n name(half##n a, space int##n *out) { return NARROW(n, name(WIDE(n, a), out)); }
#define GIVES_HALF(n, name, space, first)                \
    BUILTIN half##n name(half##n a, space half##n *out)  \
    {                                                    \
        float##n second;                                 \
        half##n r = NARROW(n, name(WIDE(n, a), &second)); \
        *out = NARROW(n, second);                        \
        return first;                                    \
    }
#define IN_SPACE(n, space)                                                     \
    GIVES_INT(n, frexp, space) GIVES_INT(n, lgamma_r, space)                   \
    GIVES_HALF(n, modf, space, r) GIVES_HALF(n, sincos, space, r)              \
    GIVES_HALF(n, fract, space, r == 1 ? (half##n)0x1.ffcp-1h : r)             \
    BUILTIN half##n remquo(half##n a, half##n b, space int##n *out)            \
    { return NARROW(n, remquo(WIDE(n, a), WIDE(n, b), out)); }

#define MATH(n, unused)                                                                            \
    OF_1(n, acos) OF_1(n, acosh) OF_1(n, acospi) OF_1(n, asin) OF_1(n, asinh) OF_1(n, asinpi)      \
    OF_1(n, atan) OF_1(n, atanh) OF_1(n, atanpi) OF_1(n, cbrt) OF_1(n, ceil) OF_1(n, cos)          \
    OF_1(n, cosh) OF_1(n, cospi) OF_1(n, degrees) OF_1(n, erf) OF_1(n, erfc) OF_1(n, exp)          \
    OF_1(n, exp10) OF_1(n, exp2) OF_1(n, expm1) OF_1(n, floor) OF_1(n, lgamma) OF_1(n, log)        \
    OF_1(n, log10) OF_1(n, log1p) OF_1(n, log2) OF_1(n, logb) OF_1(n, radians) OF_1(n, rint)       \
    OF_1(n, round) OF_1(n, rsqrt) OF_1(n, sign) OF_1(n, sin) OF_1(n, sinh) OF_1(n, sinpi)          \
    OF_1(n, tan) OF_1(n, tanh) OF_1(n, tanpi) OF_1(n, tgamma) OF_1(n, trunc)                       \
    OF_2(n, atan2) OF_2(n, atan2pi) OF_2(n, fdim) OF_2(n, fmod) OF_2(n, hypot) OF_2(n, maxmag)     \
    OF_2(n, minmag) OF_2(n, pow) OF_2(n, powr) OF_2(n, remainder) OF_2(n, step)                    \
    OF_3(n, smoothstep)                                                                            \
    WITH_INT(n, ldexp) WITH_INT(n, pown) WITH_INT(n, rootn)                                        \
    IN_SPACE(n, global) IN_SPACE(n, local) IN_SPACE(n, private)                                    \
    BUILTIN int##n ilogb(half##n a) { return ilogb(WIDE(n, a)); }                                  \
    BUILTIN half##n nan(ushort##n code) { return as_half##n((ushort##n)(code | (ushort)0x7e00)); } \
    /* The machine does these in 16 bits. */                                                       \
    BUILTIN half##n fabs(half##n a) { return __builtin_elementwise_abs(a); }                       \
    BUILTIN half##n sqrt(half##n a) { return __builtin_elementwise_sqrt(a); }                      \
    BUILTIN half##n copysign(half##n a, half##n b) { return __builtin_elementwise_copysign(a, b); } \
    BUILTIN half##n fmax(half##n a, half##n b) { return __builtin_elementwise_max(a, b); }         \
    BUILTIN half##n fmin(half##n a, half##n b) { return __builtin_elementwise_min(a, b); }         \
    BUILTIN half##n max(half##n a, half##n b) { return fmax(a, b); }                               \
    BUILTIN half##n min(half##n a, half##n b) { return fmin(a, b); }                               \
    BUILTIN half##n fma(half##n a, half##n b, half##n c) { return __builtin_elementwise_fma(a, b, c); } \
    BUILTIN half##n mad(half##n a, half##n b, half##n c) { return fma(a, b, c); }                  \
    BUILTIN half##n mix(half##n a, half##n b, half##n c) { return fma(b - a, c, a); }              \
    BUILTIN half##n clamp(half##n a, half##n b, half##n c) { return fmin(fmax(a, b), c); }         \
    BUILTIN half##n bitselect(half##n a, half##n b, half##n c)                                     \
    { return as_half##n(bitselect(as_short##n(a), as_short##n(b), as_short##n(c))); }              \
    BUILTIN half##n select(half##n a, half##n b, short##n c) { return c ? b : a; }                 \
    BUILTIN half##n select(half##n a, half##n b, ushort##n c) { return as_short##n(c) ? b : a; }
SCALAR_AND_VECTORS(MATH, )

BUILTIN half nextafter(half a, half b)
{
    if (a != a || b != b || a == b)
        return a != a ? a : b;
    if (a == 0)
        return copysign(as_half((short)1), b);
    return as_half((short)(as_short(a) + ((a < b) == (a > 0) ? 1 : -1)));
}

#define TESTS(n, truth)                                                                    \
    BUILTIN truth isequal(half##n a, half##n b)        { return a == b; }                  \
    BUILTIN truth isnotequal(half##n a, half##n b)     { return a != b; }                  \
    BUILTIN truth isgreater(half##n a, half##n b)      { return a > b; }                   \
    BUILTIN truth isgreaterequal(half##n a, half##n b) { return a >= b; }                  \
    BUILTIN truth isless(half##n a, half##n b)         { return a < b; }                   \
    BUILTIN truth islessequal(half##n a, half##n b)    { return a <= b; }                  \
    BUILTIN truth islessgreater(half##n a, half##n b)  { return (a < b) | (a > b); }       \
    BUILTIN truth isordered(half##n a, half##n b)      { return (a == a) & (b == b); }     \
    BUILTIN truth isunordered(half##n a, half##n b)    { return (a != a) | (b != b); }     \
    BUILTIN truth isnan(half##n a)    { return a != a; }                                   \
    BUILTIN truth isfinite(half##n a) { return fabs(a) <= HALF_MAX; }                      \
    BUILTIN truth isinf(half##n a)    { return fabs(a) > HALF_MAX; }                       \
    BUILTIN truth isnormal(half##n a) { return isfinite(a) & (fabs(a) >= HALF_MIN); }      \
    BUILTIN truth signbit(half##n a)  { return as_short##n(a) < (short)0; }
TESTS(, int)

#define LOAD(n, space) \
    BUILTIN half##n vload##n(size_t at, const space half *from) \
    { return as_half##n(vload##n(at, (const space short *)from)); }
#define LOAD_AND_STORE(n, space)                                 \
    LOAD(n, space)                                               \
    BUILTIN void vstore##n(half##n a, size_t at, space half *to) \
    { vstore##n(as_short##n(a), at, (space short *)to); }

#define FOR_VECTORS(n, unused)                                                                     \
    TESTS(n, short##n)                                                                             \
    LOAD(n, constant) LOAD_AND_STORE(n, global) LOAD_AND_STORE(n, local) LOAD_AND_STORE(n, private) \
    BUILTIN half##n nextafter(half##n a, half##n b)                                                \
    { EACH_ELEMENT (i, n) a[i] = nextafter(a[i], b[i]); return a; }                                \
    /* A scalar stands for a vector of its copies. */                                              \
    BUILTIN half##n fmax(half##n a, half b) { return fmax(a, (half##n)b); }                        \
    BUILTIN half##n fmin(half##n a, half b) { return fmin(a, (half##n)b); }                        \
    BUILTIN half##n max(half##n a, half b)  { return max(a, (half##n)b); }                         \
    BUILTIN half##n min(half##n a, half b)  { return min(a, (half##n)b); }                         \
    BUILTIN half##n step(half a, half##n b) { return step((half##n)a, b); }                        \
    BUILTIN half##n ldexp(half##n a, int b) { return ldexp(a, (int##n)b); }                        \
    BUILTIN half##n mix(half##n a, half##n b, half c) { return mix(a, b, (half##n)c); }            \
    BUILTIN half##n clamp(half##n a, half b, half c)  { return clamp(a, (half##n)b, (half##n)c); } \
    BUILTIN half##n smoothstep(half a, half b, half##n c) { return smoothstep((half##n)a, (half##n)b, c); }
VECTORS(FOR_VECTORS, )

/* libclc moves each element by itself, which a profile would call uncoalesced. */
#define WIDE_LOAD(n, name, space) \
    BUILTIN float##n name##n(size_t at, const space half *from) { return WIDE(n, vload##n(at, from)); }
#define WIDE_STORE(mode, n, name, space)                               \
    BUILTIN void name##n##mode(float##n a, size_t at, space half *to) \
    { vstore##n(convert_half##n##mode(a), at, to); }
#define WIDE_STORES(...)                                                                \
    WIDE_STORE(, __VA_ARGS__) WIDE_STORE(_rte, __VA_ARGS__) WIDE_STORE(_rtz, __VA_ARGS__) \
    WIDE_STORE(_rtp, __VA_ARGS__) WIDE_STORE(_rtn, __VA_ARGS__)
#define WIDE_MOVES(n, load, store)                                                   \
    WIDE_LOAD(n, load, global) WIDE_LOAD(n, load, local) WIDE_LOAD(n, load, constant) \
    WIDE_STORES(n, store, global) WIDE_STORES(n, store, local)
#define WIDE_VECTOR(n) WIDE_MOVES(n, vload_half, vstore_half) WIDE_MOVES(n, vloada_half, vstorea_half)
WIDE_VECTOR(2) WIDE_VECTOR(4) WIDE_VECTOR(8) WIDE_VECTOR(16)

#define GEOMETRY(n)                                                                      \
    OF_1(n, normalize)                                                                   \
    BUILTIN half length(half##n a)              { return length(WIDE(n, a)); }           \
    BUILTIN half distance(half##n a, half##n b) { return distance(WIDE(n, a), WIDE(n, b)); } \
    BUILTIN half dot(half##n a, half##n b)      { return dot(WIDE(n, a), WIDE(n, b)); }
GEOMETRY() GEOMETRY(2) GEOMETRY(3) GEOMETRY(4)
OF_2(3, cross) OF_2(4, cross)

#define SHUFFLE(m, n)                                                                 \
    BUILTIN half##n shuffle(half##m a, ushort##n order)                               \
    { return as_half##n(shuffle(as_short##m(a), order)); }                            \
    BUILTIN half##n shuffle2(half##m a, half##m b, ushort##n order)                   \
    { return as_half##n(shuffle2(as_short##m(a), as_short##m(b), order)); }
#define SHUFFLES(m) SHUFFLE(m, 2) SHUFFLE(m, 4) SHUFFLE(m, 8) SHUFFLE(m, 16)
SHUFFLES(2) SHUFFLES(4) SHUFFLES(8) SHUFFLES(16)

#define COPIES(n, to_space, from_space)                                                            \
    BUILTIN event_t async_work_group_strided_copy(to_space half##n *to, const from_space half##n *from, \
                                                  size_t count, size_t stride, event_t event)      \
    { return async_work_group_strided_copy((to_space short##n *)to, (const from_space short##n *)from, \
                                           count, stride, event); }                                \
    BUILTIN event_t async_work_group_copy(to_space half##n *to, const from_space half##n *from,    \
                                          size_t count, event_t event)                             \
    { return async_work_group_strided_copy(to, from, count, 1, event); }
#define ASYNC(n, unused)                                \
    COPIES(n, local, global) COPIES(n, global, local)   \
    BUILTIN void prefetch(const global half##n *from, size_t count) {}
SCALAR_AND_VECTORS(ASYNC, )

/* Sub-group functions. Reductions and scans are in passes/expand_folds.c. */
#define MOVE(n, name, parameters, arguments)            \
    BUILTIN short##n name(short##n a LIST parameters);  \
    BUILTIN half##n name(half##n a LIST parameters) { return as_half##n(name(as_short##n(a) LIST arguments)); }
#define LIST(...) __VA_ARGS__
#define BY_LANE(n, name) MOVE(n, sub_group_##name, (, uint lane), (, lane))
SCALAR_AND_VECTORS(BY_LANE, broadcast)
SCALAR_AND_VECTORS(BY_LANE, non_uniform_broadcast)
BY_LANE(, shuffle) BY_LANE(, shuffle_xor) BY_LANE(, shuffle_up) BY_LANE(, shuffle_down)
MOVE(, sub_group_broadcast_first, (), ())
MOVE(, sub_group_rotate, (, int steps), (, steps))
MOVE(, sub_group_clustered_rotate, (, int steps, uint size), (, steps, size))
BUILTIN int sub_group_non_uniform_all_equal(float a);
BUILTIN int sub_group_non_uniform_all_equal(half a) { return sub_group_non_uniform_all_equal((float)a); }

/* clang-format on */
