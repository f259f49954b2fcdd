/* The functions of a GPU's special unit. Each is one instruction of the guest, so it has no branch.
 * The series are Taylor's, and the results are within a few ulp: for a sine, up to 2^16. */
#include "compiler/lower/lowering.h"

#include <math.h>

enum { FRACTION_BITS = 23, BIAS = 127 };

static lir_reg real(struct lowering *l, double value)
{
    float rounded = (float)value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return constant(l, 32, bits);
}

static lir_reg times(struct lowering *l, lir_reg a, double factor)
{
    return emit2(l, LIR_mul_f32, a, real(l, factor));
}

static lir_reg add_multiple(struct lowering *l, lir_reg sum, lir_reg a, double factor)
{
    return emit3(l, LIR_fma_f32, a, real(l, factor), sum);
}

static lir_reg where(struct lowering *l, enum lir_op test, lir_reg a, lir_reg b, lir_reg then,
                     lir_reg otherwise)
{
    return choose(l, 32, emit2(l, test, a, b), then, otherwise);
}

/* The coefficients start with the highest. */
static lir_reg polynomial(struct lowering *l, lir_reg z, const double *coefficients, size_t count)
{
    lir_reg sum = real(l, coefficients[0]);
    for (size_t i = 1; i < count; i++)
        sum = emit3(l, LIR_fma_f32, sum, z, real(l, coefficients[i]));
    return sum;
}

static lir_reg scaled(struct lowering *l, lir_reg a, lir_reg exponent)
{
    lir_reg biased = integer_op_with(l, LIR_add_i32, 32, exponent, BIAS);
    return emit2(l, LIR_mul_f32, a, integer_op_with(l, LIR_shl_i32, 32, biased, FRACTION_BITS));
}

/* It scales in two steps, so that only the last can round. */
static lir_reg power_of_two(struct lowering *l, lir_reg x)
{
    static const double SERIES[] = {1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24,
                                    1.0 / 6,    1.0 / 2,   1,         1};
    lir_reg high = real(l, 160), low = real(l, -160);
    x = where(l, LIR_lt_f32, high, x, high, x);
    x = where(l, LIR_lt_f32, x, low, low, x);
    lir_reg whole = emit1(l, LIR_rint_f32, x), rest = emit2(l, LIR_sub_f32, x, whole);
    lir_reg result = polynomial(l, times(l, rest, M_LN2), SERIES, COUNT_OF(SERIES));
    lir_reg exponent = emit1(l, LIR_i32_from_f32, whole);
    lir_reg half = integer_op_with(l, LIR_shr_i32, 32, exponent, 1);
    result = scaled(l, result, half);
    return scaled(l, result, emit2(l, LIR_sub_i32, exponent, half));
}

/* log2(1 + f), by s = f / (2 + f), as in builtins/elementary.cl. */
static lir_reg logarithm_near_one(struct lowering *l, lir_reg f)
{
    static const double SERIES[] = {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3};
    lir_reg s = emit2(l, LIR_div_f32, f, emit2(l, LIR_add_f32, f, real(l, 2)));
    lir_reg z = emit2(l, LIR_mul_f32, s, s), sum = polynomial(l, z, SERIES, COUNT_OF(SERIES));
    sum = emit2(l, LIR_sub_f32, emit2(l, LIR_mul_f32, z, sum), f);
    return times(l, emit3(l, LIR_fma_f32, s, sum, f), M_LOG2E);
}

static lir_reg logarithm(struct lowering *l, lir_reg x)
{
    lir_reg zero = real(l, 0), is_tiny = emit2(l, LIR_lt_f32, x, real(l, 0x1p-126));
    lir_reg normal = choose(l, 32, is_tiny, times(l, x, 1 << FRACTION_BITS), x);
    lir_reg above = emit2(l, LIR_sub_i32, normal, real(l, M_SQRT1_2));
    lir_reg exponent = integer_op_with(l, LIR_shr_i32, 32, above, FRACTION_BITS);
    lir_reg near_one =
        emit2(l, LIR_sub_i32, normal, integer_op_with(l, LIR_shl_i32, 32, exponent, FRACTION_BITS));
    lir_reg whole = emit1(l, LIR_f32_from_i32, exponent);
    whole = emit2(l, LIR_sub_f32, whole, choose(l, 32, is_tiny, real(l, FRACTION_BITS), zero));
    lir_reg part = logarithm_near_one(l, emit2(l, LIR_sub_f32, near_one, real(l, 1)));
    lir_reg result = emit2(l, LIR_add_f32, whole, part);
    result = where(l, LIR_lt_f32, x, real(l, INFINITY), result, x);
    result = where(l, LIR_eq_f32, x, zero, real(l, -INFINITY), result);
    return where(l, LIR_lt_f32, x, zero, real(l, NAN), result);
}

/* sin(x + shift * pi). Where x is too large to be reduced, the result still lies within +-1. */
static lir_reg shifted_sine(struct lowering *l, lir_reg x, double shift)
{
    static const double SERIES[] = {-1.0 / 39916800, 1.0 / 362880, -1.0 / 5040,
                                    1.0 / 120,       -1.0 / 6,     1};
    static const double PI_PARTS[] = {M_PI, -0x1.777a5cp-24, -0x1.ee59dap-49};
    lir_reg turns = emit1(l, LIR_rint_f32, add_multiple(l, real(l, shift), x, M_1_PI));
    lir_reg taken = emit2(l, LIR_sub_f32, real(l, shift), turns), r = x;
    for (size_t i = 0; i < COUNT_OF(PI_PARTS); i++)
        r = add_multiple(l, r, taken, PI_PARTS[i]);
    lir_reg sum = polynomial(l, emit2(l, LIR_mul_f32, r, r), SERIES, COUNT_OF(SERIES));
    lir_reg result = emit2(l, LIR_mul_f32, r, sum), one = real(l, 1), least = real(l, -1);
    result = where(l, LIR_lt_f32, one, result, one, result);
    result = where(l, LIR_lt_f32, result, least, least, result);
    lir_reg sign = integer_op_with(l, LIR_shl_i32, 32, emit1(l, LIR_i32_from_f32, turns), 31);
    return emit2(l, LIR_xor_i32, result, sign);
}

lir_reg lower_special(struct lowering *l, LLVMValueRef call)
{
    const char *name = callee_name(call) + strlen(primitive_names[PRIMITIVE_SPECIAL]);
    lir_reg x = operand_part(l, call, 0, 0);
    if (same_text(name, "exp2"))
        return power_of_two(l, x);
    if (same_text(name, "log2"))
        return logarithm(l, x);
    if (same_text(name, "sin"))
        return where(l, LIR_eq_f32, x, real(l, 0), x, shifted_sine(l, x, 0));
    if (same_text(name, "cos"))
        return shifted_sine(l, x, 0.5);
    lir_reg root = emit1(l, LIR_sqrt_f32, x);
    return same_text(name, "sqrt") ? root : emit2(l, LIR_div_f32, real(l, 1), root);
}
