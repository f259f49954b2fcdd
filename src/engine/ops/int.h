/* Integer ops. ops.h includes this once for each value of BITS.
 *
 * Every op is defined for all operands, since inactive lanes hold anything. Where C leaves a result
 * open, these give RISC-V's. None but division raises a floating-point flag of the host. */

#define OP(name) PASTE(op_##name, _i, BITS)
#define uintv PASTE(u, BITS, v)
#define intv PASTE(i, BITS, v)
#define SIGNED(x) BITS_AS(intv, x)
#define UNSIGNED(x) BITS_AS(uintv, x)

INLINE uintv OP(shl)(uintv a, uintv b)
{
#if defined(__SSE2__) && !defined(__AVX2__) && BITS == 32
    /* SSE2 shifts lanes by way of a float, and 2^31 would raise the invalid flag. */
    return a << (b & 15) << (b & 16);
#else
    return a << (b & (BITS - 1));
#endif
}

/* clang-format off */
INLINE uintv OP(mov)(uintv a)                   { return a; }
INLINE uintv OP(add)(uintv a, uintv b)          { return a + b; }
INLINE uintv OP(sub)(uintv a, uintv b)          { return a - b; }
INLINE uintv OP(mul)(uintv a, uintv b)          { return a * b; }
INLINE uintv OP(mad)(uintv a, uintv b, uintv c) { return a * b + c; }
INLINE uintv OP(and)(uintv a, uintv b)          { return a & b; }
INLINE uintv OP(or)(uintv a, uintv b)           { return a | b; }
INLINE uintv OP(xor)(uintv a, uintv b)          { return a ^ b; }
INLINE uintv OP(ushr)(uintv a, uintv b)         { return a >> (b & (BITS - 1)); }
INLINE uintv OP(shr)(uintv a, uintv b)          { return UNSIGNED(SIGNED(a) >> SIGNED(b & (BITS - 1))); }
INLINE uintv OP(rotl)(uintv a, uintv b)         { return OP(shl)(a, b) | OP(ushr)(a, -b); }
INLINE uintv OP(min)(uintv a, uintv b)          { return SIGNED(a) < SIGNED(b) ? a : b; }
INLINE uintv OP(max)(uintv a, uintv b)          { return SIGNED(a) > SIGNED(b) ? a : b; }
INLINE uintv OP(umin)(uintv a, uintv b)         { return a < b ? a : b; }
INLINE uintv OP(umax)(uintv a, uintv b)         { return a > b ? a : b; }
INLINE lanemask OP(eq)(uintv a, uintv b)        { return MASK_OF(a == b); }
INLINE lanemask OP(ne)(uintv a, uintv b)        { return MASK_OF(a != b); }
INLINE lanemask OP(lt)(uintv a, uintv b)        { return MASK_OF(SIGNED(a) < SIGNED(b)); }
INLINE lanemask OP(le)(uintv a, uintv b)        { return MASK_OF(SIGNED(a) <= SIGNED(b)); }
INLINE lanemask OP(ult)(uintv a, uintv b)       { return MASK_OF(a < b); }
INLINE lanemask OP(ule)(uintv a, uintv b)       { return MASK_OF(a <= b); }
/* clang-format on */

INLINE uintv OP(select)(lanemask chosen, uintv a, uintv b)
{
    return LANES_OF(uintv, chosen) ? a : b;
}

/* Extends the sign of the low `bits` bits. */
INLINE uintv OP(sext)(uintv a, uintv bits)
{
    return OP(shr)(OP(shl)(a, -bits), -bits);
}

INLINE uintv OP(popcount)(uintv a)
{
    const uintv ones = ~(uintv)0;
    a -= (a >> 1) & (ones / 3);
    a = (a & (ones / 5)) + ((a >> 2) & (ones / 5));
    a = (a + (a >> 4)) & (ones / 17);
    return (a * (ones / 255)) >> (BITS - 8);
}

INLINE uintv OP(clz)(uintv a)
{
#pragma unroll
    for (unsigned shift = 1; shift < BITS; shift *= 2)
        a |= a >> shift;
    return OP(popcount)(~a);
}

INLINE uintv OP(ctz)(uintv a)
{
    return OP(popcount)(~a & (a - 1));
}

/* Dividing by zero gives all ones. */
OUTLINE uintv OP(udiv)(uintv a, uintv b)
{
    uintv divisor = b == 0 ? (uintv)1 : b;
#if BITS == 32 && CHUNK > 1
    /* Hosts divide vectors only in floating point, and a double is exact enough for 32 bits. */
    uintv quotient = CONVERT(uintv, CONVERT(f64v, a) / CONVERT(f64v, divisor));
#else
    uintv quotient = a / divisor;
#endif
    return b == 0 ? ~(uintv)0 : quotient;
}

INLINE uintv OP(div)(uintv a, uintv b)
{
    uintv magnitude = OP(udiv)(SIGNED(a) < 0 ? -a : a, SIGNED(b) < 0 ? -b : b);
    return ((SIGNED(a ^ b) < 0) & (b != 0)) ? -magnitude : magnitude;
}

INLINE uintv OP(urem)(uintv a, uintv b)
{
    return a - OP(udiv)(a, b) * b;
}

INLINE uintv OP(rem)(uintv a, uintv b)
{
    return a - OP(div)(a, b) * b;
}

#undef OP
#undef uintv
#undef intv
#undef SIGNED
#undef UNSIGNED
