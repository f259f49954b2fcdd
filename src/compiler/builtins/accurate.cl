/* Functions for which libclc 19 flushes subnormal results, or misses OpenCL's bounds. */

/* In steps that the type can hold, the odd one first. So only the last product can round, or else
 * the result is zero. */
#define SCALAR_LDEXP(type, word, step)                      \
    BUILTIN type ldexp(type x, int n)                       \
    {                                                       \
        n = clamp(n, -3 * step, 3 * step);                  \
        x *= two_to_the((word)(n % step));                  \
        for (int steps = abs(n / step); steps > 0; steps--) \
            x *= two_to_the((word)(n < 0 ? -step : step));  \
        return x;                                           \
    }
SCALAR_LDEXP(float, uint, 100)
SCALAR_LDEXP(double, ulong, 1000)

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

/* libclc takes 0 less the most negative number for an underflow. */
#define SUB_SAT(n, type)                              \
    BUILTIN type##n sub_sat(type##n a, type##n b)     \
    {                                                 \
        return __builtin_elementwise_sub_sat(a, b);   \
    }
SCALAR_AND_VECTORS(SUB_SAT, int)
SCALAR_AND_VECTORS(SUB_SAT, long)
