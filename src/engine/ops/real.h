/* Floating-point ops. ops.h includes this once for each value of BITS.
 *
 * Results are IEEE 754's, rounded to nearest even, with subnormals. Every NaN that comes out is the
 * same one, because hosts and compilers differ in which payload survives.
 *
 * Arithmetic, comparisons and conversions from i32 raise just the host flags that IEEE 754 asks
 * for, in every lane, active or not. The others may raise any. */

#define OP(name) PASTE(op_##name, _f, BITS)
#define OP_FROM(type) PASTE(op_f, BITS, _from_##type)
#define OP_TO(type) PASTE(op_##type, _from_f, BITS)
#define realv VECTOR_OF(f, BITS)
#define uintv VECTOR_OF(u, BITS)
#define intv VECTOR_OF(i, BITS)
#define canonical PASTE(canonical, _f, BITS)
#define in_range PASTE(in_range, _f, BITS)

LANEWISE realv canonical(realv a)
{
    return a != a ? (realv)__builtin_nanf("") : a;
}

/* Code that fuses ops does this itself, and only where the bits of a NaN could be seen. */
#if defined(OPS_ARE_FUSED)
#undef canonical
#define canonical(a) (a)
#endif

/* On aarch64, a comparison that the compiler has narrowed to one lane raises nothing for a NaN. */
LANEWISE realv with_flags(realv a, realv b)
{
#if defined(__aarch64__)
    __asm__ volatile("fcmpe %d0, %d1" : : "w"((double)a[0]), "w"((double)b[0]) : "cc");
#endif
    (void)b;
    return a;
}

/* On aarch64 a vector of one float gains a second lane, in which 0 / 0 would be invalid. */
LANEWISE realv divided(realv a, realv b)
{
#if defined(__aarch64__) && CHUNK == 1 && BITS == 32
    float result;
    __asm__("fdiv %s0, %s1, %s2" : "=w"(result) : "w"(a[0]), "w"(b[0]));
    return result;
#else
    return a / b;
#endif
}

/* clang-format off */
LANEWISE realv OP(add)(realv a, realv b)          { return canonical(a + b); }
LANEWISE realv OP(sub)(realv a, realv b)          { return canonical(a - b); }
LANEWISE realv OP(mul)(realv a, realv b)          { return canonical(a * b); }
LANEWISE realv OP(div)(realv a, realv b)          { return canonical(divided(a, b)); }
LANEWISE realv OP(fma)(realv a, realv b, realv c) { return canonical(__builtin_elementwise_fma(a, b, c)); }
LANEWISE realv OP(sqrt)(realv a)                  { return canonical(__builtin_elementwise_sqrt(a)); }
LANEWISE realv OP(floor)(realv a)                 { return canonical(__builtin_elementwise_floor(a)); }
LANEWISE realv OP(ceil)(realv a)                  { return canonical(__builtin_elementwise_ceil(a)); }
LANEWISE realv OP(trunc)(realv a)                 { return canonical(__builtin_elementwise_trunc(a)); }
LANEWISE realv OP(rint)(realv a)                  { return canonical(__builtin_elementwise_rint(a)); }
LANEWISE realv OP(round)(realv a)                 { return canonical(__builtin_elementwise_round(a)); }
LANEWISE lanemask OP(eq)(realv a, realv b)        { return MASK_OF(a == b); }
LANEWISE lanemask OP(ne)(realv a, realv b)        { return MASK_OF(a != b); }
LANEWISE lanemask OP(lt)(realv a, realv b)        { return MASK_OF(with_flags(a, b) < b); }
LANEWISE lanemask OP(le)(realv a, realv b)        { return MASK_OF(with_flags(a, b) <= b); }
LANEWISE realv OP_FROM(i32)(u32v a)               { return CONVERT(realv, BITS_AS(i32v, a)); }
LANEWISE realv OP_FROM(u32)(u32v a)               { return CONVERT(realv, a); }
/* clang-format on */

/* For aarch64, LLVM 19 converts a vector of longs to floats by way of doubles, and so rounds twice.
 * The first does no harm once the bits that a double lacks are folded into its last. */
#if defined(__aarch64__) && BITS == 32
#define FOLDED(a, size) ((size) >> 53 != 0 ? ((a) | (((a) & 0x7ff) + 0x7ff)) >> 11 << 11 : (a))
#else
#define FOLDED(a, size) (a)
#endif

LANEWISE_OUTLINE realv OP_FROM(i64)(u64v a)
{
    return CONVERT(realv, BITS_AS(i64v, FOLDED(a, BITS_AS(i64v, a) < 0 ? -a : a)));
}

LANEWISE_OUTLINE realv OP_FROM(u64)(u64v a)
{
    return CONVERT(realv, FOLDED(a, a));
}

/* No underflow is raised for a result that rounds to the least normal number at full precision.
 * Twice the result shows those lanes, and they get half of that, which is exact. */
LANEWISE realv late_underflow_fma(realv a, realv b, realv c)
{
    const uintv one = BITS_AS(uintv, (realv)1), size = ~BITS_AS(uintv, (realv)-0.0F),
                least = BITS_AS(uintv, (realv)2) - one;
    uintv x = BITS_AS(uintv, a), y = BITS_AS(uintv, b), z = BITS_AS(uintv, c);
    uintv is_small = BITS_AS(uintv, ((x & size) + (y & size) < one + one / 2) & ((z & size) < one));
    uintv twice = BITS_AS(uintv, __builtin_elementwise_fma(BITS_AS(realv, x & is_small) * 2,
                                                           BITS_AS(realv, y & is_small),
                                                           BITS_AS(realv, z & is_small) * 2));
    uintv is_least = BITS_AS(uintv, (twice & size) == 2 * least);
    return __builtin_elementwise_fma(BITS_AS(realv, x & ~is_least), b,
                                     BITS_AS(realv, is_least ? twice - least : z));
}

/* As fma, with RISC-V's flags: 0 * infinity + a quiet NaN is invalid too. */
LANEWISE realv OP(signaling_fma)(realv a, realv b, realv c)
{
    uintv is_hidden = BITS_AS(uintv, (c != c) & ((a == 0) | (b == 0)));
    c = BITS_AS(realv, BITS_AS(uintv, c) & ~is_hidden);
    realv sum =
        HOST_UNDERFLOWS_EARLY ? late_underflow_fma(a, b, c) : __builtin_elementwise_fma(a, b, c);
    return canonical(BITS_AS(realv, BITS_AS(uintv, sum) | is_hidden));
}

/* In min and max a NaN loses to a number, and -0 is less than +0. */
LANEWISE realv OP(min)(realv a, realv b)
{
    realv either_sign = BITS_AS(realv, BITS_AS(uintv, a) | BITS_AS(uintv, b));
    return canonical(a == b ? either_sign : ((a < b) | (b != b)) ? a : b);
}

LANEWISE realv OP(max)(realv a, realv b)
{
    realv both_signs = BITS_AS(realv, BITS_AS(uintv, a) & BITS_AS(uintv, b));
    return canonical(a == b ? both_signs : ((a > b) | (b != b)) ? a : b);
}

/* Conversions to integers cut toward zero and saturate, and a NaN gives 0. This makes the host's
 * conversion safe for lanes below `end`; the caller replaces the others. */
LANEWISE realv in_range(realv a, realv least, realv end)
{
    return a < end ? (a > least ? a : least) : (realv)0;
}

LANEWISE u32v OP_TO(i32)(realv a)
{
    i32v cut = CONVERT(i32v, in_range(a, -0x1p31F, 0x1p31F));
    return CONVERT(i32v, a >= 0x1p31F) ? (u32v)INT32_MAX : BITS_AS(u32v, cut);
}

LANEWISE u32v OP_TO(u32)(realv a)
{
    return CONVERT(u32v, in_range(a, 0, 0x1p32F)) | CONVERT(u32v, a >= 0x1p32F);
}

LANEWISE_OUTLINE u64v OP_TO(i64)(realv a)
{
    i64v cut = CONVERT(i64v, in_range(a, -0x1p63F, 0x1p63F));
    return CONVERT(i64v, a >= 0x1p63F) ? (u64v)INT64_MAX : BITS_AS(u64v, cut);
}

LANEWISE_OUTLINE u64v OP_TO(u64)(realv a)
{
    return CONVERT(u64v, in_range(a, 0, 0x1p64F)) | CONVERT(u64v, a >= 0x1p64F);
}

#undef FOLDED
#undef OP
#undef OP_FROM
#undef OP_TO
#undef realv
#undef uintv
#undef intv
#undef canonical
#undef in_range
