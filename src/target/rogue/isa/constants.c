/* The special registers that hold constants. */
#include "target/rogue/isa/isa.h"

enum { SMALL = 32, POWERS = 64, FRACTIONS = 75, IRRATIONALS = 89, FURTHER = 128 };

/* e, 1/e, the root of 2 and its inverse, and a quarter of pi to pi. */
static const uint32_t IRRATIONAL[] = {0x402df854, 0x3ebc5ab2, 0x3fb504f3, 0x3f3504f3,
                                      0x3f490fdb, 0x3fc90fdb, 0x40490fdb};

/* More of pi, those of sRGB, limits of the types, and factors of logarithms. */
static const uint32_t FURTHER_ONES[] = {
    0x3ea2f983, 0x3f22f983, 0x3fa2f983, 0x40c90fdb, 0x41490fdb, 0x41c90fdb, 0x37800000, 0x38000000,
    0x3b4d2e1c, 0x414eb852, 0x3ed55555, 0x3f870a3d, 0x3d6147ae, 0x80000000, 0x7f800000, 0xffffffff,
    0x7fff7fff, 0x3e9a209b, 0x3f317218, 0x0000007f, 0x7f7fffff, 0x4b000000, 0x4b800000, 0x3f860a92,
    0x3eaaaaab, 0x3e2aaaab, 0x40549a78, 0x3fb8aa3b, 0x3d25aee6, 0x3d9e8391, 0x3f72a76f, 0x4019999a};

static uint32_t power_of_two(unsigned exponent)
{
    return (127 + exponent) << 23;
}

bool usc_constant(struct usc_operand operand, uint32_t *value)
{
    unsigned number = operand.number;
    if (operand.bank != BANK_SPECIAL)
        return false;
    if (number < SMALL)
        *value = number;
    else if (number >= POWERS && number < IRRATIONALS)
        *value = power_of_two(number < FRACTIONS ? number - POWERS : FRACTIONS - 1 - number);
    else if (number - IRRATIONALS < COUNT_OF(IRRATIONAL))
        *value = IRRATIONAL[number - IRRATIONALS];
    else if (number - FURTHER < COUNT_OF(FURTHER_ONES))
        *value = FURTHER_ONES[number - FURTHER];
    else
        return false;
    return true;
}
