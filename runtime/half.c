/* The conversions of halves that LLVM calls, and that libgcc 12 lacks for RISC-V. */
#include <stdint.h>

float __extendhfsf2(_Float16 half)
{
    uint32_t bits = __builtin_bit_cast(uint16_t, half), magnitude = (bits & 0x7fff) << 13;
    if (magnitude >= 0x7c00 << 13)
        magnitude |= 0x7f800000;
    else /* the product moves the exponent, and normalizes a subnormal */
        magnitude = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, magnitude) * 0x1p112f);
    return __builtin_bit_cast(float, (bits & 0x8000) << 16 | magnitude);
}

/* To the nearest, with ties to even. */
static uint16_t half_magnitude(uint64_t magnitude)
{
    int exponent = (int)(magnitude >> 52) - 1023;
    if (magnitude > UINT64_C(0x7ff) << 52)
        return 0x7e00;
    if (exponent > 15)
        return 0x7c00;
    if (exponent < -25)
        return 0;
    uint64_t significand = (magnitude & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    int dropped = exponent < -14 ? 42 - 14 - exponent : 42;
    significand += (UINT64_C(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
    /* The leading one, and a carry out of it, add to the exponent. */
    return (uint16_t)((exponent < -14 ? 0 : (exponent + 14) << 10) + (significand >> dropped));
}

_Float16 __truncdfhf2(double value)
{
    uint64_t bits = __builtin_bit_cast(uint64_t, value);
    uint16_t half = (uint16_t)(bits >> 63 << 15) | half_magnitude(bits << 1 >> 1);
    return __builtin_bit_cast(_Float16, half);
}

_Float16 __truncsfhf2(float value)
{
    return __truncdfhf2(value);
}
