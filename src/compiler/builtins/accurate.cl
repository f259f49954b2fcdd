/* Functions for which libclc 19 flushes subnormal results, or misses OpenCL's bounds. */

/* 2^n, which must be normal. */
static float float_power(int n)
{
    return as_float((n + 127) << 23);
}

static double double_power(int n)
{
    return as_double((long)(n + 1023) << 52);
}

/* e^r * 2^n for |r| <= ln(2) / 2, by Taylor's series; NaN if x is one. */
static float reduced_exp(float r, float n, float x)
{
    float sum = 1.0f / 5040;
    sum = fma(sum, r, 1.0f / 720);
    sum = fma(sum, r, 1.0f / 120);
    sum = fma(sum, r, 1.0f / 24);
    sum = fma(sum, r, 1.0f / 6);
    sum = fma(sum, r, 1.0f / 2);
    sum = fma(fma(sum, r, 1), r, 1);
    return x != x ? x : sum * float_power((int)n / 2) * float_power((int)n - (int)n / 2);
}

BUILTIN float exp(float x)
{
    const float ln2_rest = M_LN2 - M_LN2_F;
    float y = clamp(x, -110.0f, 110.0f), n = rint(y * M_LOG2E_F);
    return reduced_exp(fma(n, -ln2_rest, fma(n, -M_LN2_F, y)), n, x);
}

BUILTIN float exp2(float x)
{
    float y = clamp(x, -160.0f, 160.0f), n = rint(y);
    return reduced_exp((y - n) * M_LN2_F, n, x);
}

BUILTIN float exp10(float x)
{
    const float log2 = M_LN2 / M_LN10, log2_rest = M_LN2 / M_LN10 - log2;
    float y = clamp(x, -50.0f, 50.0f), n = rint(y * (1 / log2));
    return reduced_exp(fma(n, -log2_rest, fma(n, -log2, y)) * M_LN10_F, n, x);
}

BUILTIN float erfc(float x)
{
    return (float)erfc((double)x);
}

/* In steps that the type can hold, the odd one first. So only the last product can round, or else
 * the result is zero. */
#define SCALAR_LDEXP(type, step, power_of_two)              \
    BUILTIN type ldexp(type x, int n)                       \
    {                                                       \
        n = clamp(n, -3 * step, 3 * step);                  \
        x *= power_of_two(n % step);                        \
        for (int steps = abs(n / step); steps > 0; steps--) \
            x *= power_of_two(n < 0 ? -step : step);        \
        return x;                                           \
    }
SCALAR_LDEXP(float, 100, float_power)
SCALAR_LDEXP(double, 1000, double_power)

#define LDEXP(n, type)                         \
    BUILTIN type##n ldexp(type##n a, int##n b) \
    {                                          \
        EACH_ELEMENT (i, n)                    \
            a[i] = ldexp(a[i], b[i]);          \
        return a;                              \
    }                                          \
    BUILTIN type##n ldexp(type##n a, int b)    \
    {                                          \
        return ldexp(a, (int##n)b);            \
    }
VECTORS(LDEXP, float)
VECTORS(LDEXP, double)

/* Gamma(x + 1) for 0 <= x <= 200, as two factors, since the product may overflow. Stirling's series
 * needs y >= 12, so x is first moved up there. */
static double2 factorial_factors(double x)
{
    double steps = fmax(ceil(12 - x), 0.0), y = x + steps, product = 1;
    for (double step = 1; step <= steps; step++)
        product *= x + step;
    double lost = x - (y - steps), w = 1 / (y * y);
    double series = 1.0 / 156;
    series = fma(series, w, -691.0 / 360360);
    series = fma(series, w, 1.0 / 1188);
    series = fma(series, w, -1.0 / 1680);
    series = fma(series, w, 1.0 / 1260);
    series = fma(series, w, -1.0 / 360);
    series = fma(series, w, 1.0 / 12) / y;
    double root = pow(y, y / 2);
    return (double2)(root,
                     root * exp(-y) * sqrt(2 * M_PI * y) * exp(series + lost * log(y)) / product);
}

BUILTIN double tgamma(double x)
{
    if (x != x || (x < 0 && x == floor(x)))
        return NAN;
    double bounded = fmin(fabs(x), 200.0);
    double2 factors = factorial_factors(bounded);
    if (x < 0)
        return M_PI / sinpi(x) / factors.x / factors.y;
    return factors.y / copysign(bounded, x) * factors.x;
}

BUILTIN float tgamma(float x)
{
    return (float)tgamma((double)x);
}

VECTORS(EACH_OF_1, float, exp)
VECTORS(EACH_OF_1, float, exp2)
VECTORS(EACH_OF_1, float, exp10)
VECTORS(EACH_OF_1, float, erfc)
VECTORS(EACH_OF_1, float, tgamma)
VECTORS(EACH_OF_1, double, tgamma)

/* The sum has 128 bits, and fits if the high half only repeats the sign of the low one. */
BUILTIN long mad_sat(long a, long b, long c)
{
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_SAT(n, type)                                     \
    BUILTIN type##n mad_sat(type##n a, type##n b, type##n c) \
    {                                                        \
        EACH_ELEMENT (i, n)                                  \
            a[i] = mad_sat(a[i], b[i], c[i]);                \
        return a;                                            \
    }
VECTORS(MAD_SAT, long)
