/* Integer ops. ops.h includes this once for each value of BITS.
 *
 * Every op is defined for all operands, since inactive lanes hold anything. Where C leaves a result
 * open, these give RISC-V's. None but division raises a floating-point flag of the host. */

#define OP(name) PASTE(op_##name, _i, BITS)
#define uintv VECTOR_OF(u, BITS)
#define intv VECTOR_OF(i, BITS)
#define SIGNED(x) BITS_AS(intv, x)
#define UNSIGNED(x) BITS_AS(uintv, x)

LANEWISE uintv OP(shl)(uintv a, uintv b)
{
#if defined(__SSE2__) && !defined(__AVX2__) && BITS == 32
    /* SSE2 shifts lanes by way of a float, and 2^31 would raise the invalid flag. */
    return a << (b & 15) << (b & 16);
#else
    return a << (b & (BITS - 1));
#endif
}

/* clang-format off */
LANEWISE uintv OP(mov)(uintv a)                   { return a; }
LANEWISE uintv OP(add)(uintv a, uintv b)          { return a + b; }
LANEWISE uintv OP(sub)(uintv a, uintv b)          { return a - b; }
LANEWISE uintv OP(mul)(uintv a, uintv b)          { return a * b; }
LANEWISE uintv OP(mad)(uintv a, uintv b, uintv c) { return a * b + c; }
LANEWISE uintv OP(and)(uintv a, uintv b)          { return a & b; }
LANEWISE uintv OP(or)(uintv a, uintv b)           { return a | b; }
LANEWISE uintv OP(xor)(uintv a, uintv b)          { return a ^ b; }
LANEWISE uintv OP(ushr)(uintv a, uintv b)         { return a >> (b & (BITS - 1)); }
LANEWISE uintv OP(shr)(uintv a, uintv b)          { return UNSIGNED(SIGNED(a) >> SIGNED(b & (BITS - 1))); }
LANEWISE uintv OP(rotl)(uintv a, uintv b)         { return OP(shl)(a, b) | OP(ushr)(a, -b); }
LANEWISE uintv OP(min)(uintv a, uintv b)          { return SIGNED(a) < SIGNED(b) ? a : b; }
LANEWISE uintv OP(max)(uintv a, uintv b)          { return SIGNED(a) > SIGNED(b) ? a : b; }
LANEWISE uintv OP(umin)(uintv a, uintv b)         { return a < b ? a : b; }
LANEWISE uintv OP(umax)(uintv a, uintv b)         { return a > b ? a : b; }
LANEWISE lanemask OP(eq)(uintv a, uintv b)        { return MASK_OF(a == b); }
LANEWISE lanemask OP(ne)(uintv a, uintv b)        { return MASK_OF(a != b); }
LANEWISE lanemask OP(lt)(uintv a, uintv b)        { return MASK_OF(SIGNED(a) < SIGNED(b)); }
LANEWISE lanemask OP(le)(uintv a, uintv b)        { return MASK_OF(SIGNED(a) <= SIGNED(b)); }
LANEWISE lanemask OP(ult)(uintv a, uintv b)       { return MASK_OF(a < b); }
LANEWISE lanemask OP(ule)(uintv a, uintv b)       { return MASK_OF(a <= b); }
/* clang-format on */

LANEWISE uintv OP(select)(lanemask chosen, uintv a, uintv b)
{
    return LANES_OF(uintv, chosen) ? a : b;
}

/* Extends the sign of the low `bits` bits. */
LANEWISE uintv OP(sext)(uintv a, uintv bits)
{
    return OP(shr)(OP(shl)(a, -bits), -bits);
}

LANEWISE uintv OP(popcount)(uintv a)
{
    const uintv ones = ~(uintv)0;
    a -= (a >> 1) & (ones / 3);
    a = (a & (ones / 5)) + ((a >> 2) & (ones / 5));
    a = (a + (a >> 4)) & (ones / 17);
    return (a * (ones / 255)) >> (BITS - 8);
}

LANEWISE uintv OP(clz)(uintv a)
{
#pragma unroll
    for (unsigned shift = 1; shift < BITS; shift *= 2)
        a |= a >> shift;
    return OP(popcount)(~a);
}

LANEWISE uintv OP(ctz)(uintv a)
{
    return OP(popcount)(~a & (a - 1));
}

/* Dividing by zero gives all ones. */
LANEWISE_OUTLINE uintv OP(udiv)(uintv a, uintv b)
{
    uintv divisor = b == 0 ? (uintv)1 : b;
#if BITS == 32 && CHUNK > 1
    /* Hosts divide vectors only in floating point, and a double is exact enough for 32 bits. For a
     * constant, the compiler multiplies. */
    uintv quotient = __builtin_constant_p(__builtin_reduce_max(b))
                         ? a / divisor
                         : CONVERT(uintv, CONVERT(f64v, a) / CONVERT(f64v, divisor));
#else
    uintv quotient = a / divisor;
#endif
    return b == 0 ? ~(uintv)0 : quotient;
}

LANEWISE uintv OP(div)(uintv a, uintv b)
{
    uintv magnitude = OP(udiv)(SIGNED(a) < 0 ? -a : a, SIGNED(b) < 0 ? -b : b);
    return ((SIGNED(a ^ b) < 0) & (b != 0)) ? -magnitude : magnitude;
}

LANEWISE uintv OP(urem)(uintv a, uintv b)
{
    return a - OP(udiv)(a, b) * b;
}

LANEWISE uintv OP(rem)(uintv a, uintv b)
{
    return a - OP(div)(a, b) * b;
}

#undef OP
#undef uintv
#undef intv
#undef SIGNED
#undef UNSIGNED
