/* Exponentials, logarithms, powers and sines within OpenCL's bounds. libclc's look up tables and
 * branch by range, and both cost a warp more than a longer series does. builtins.cl includes this
 * once for each value of BITS. Every series is Taylor's.
 *
 * They are OpenCL C, and not calls of SLEEF or libmvec, because they must also compile for Vortex,
 * be counted, and give the same bits on every host. */

#if BITS == 32
#define real float
#define word uint
#define LIMIT(name) FLT_##name
#define BY_TYPE(of_float, of_double) of_float
#else
#define real double
#define word ulong
#define LIMIT(name) DBL_##name
#define BY_TYPE(of_float, of_double) of_double
#endif

#define HELPER static BUILTIN
#define BITS_OF(x) __builtin_astype((real)(x), word)
#define REAL_OF(bits) __builtin_astype((word)(bits), real)
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)

/* One step of Horner's rule in z; the second is one that a float does not need. */
#define TERM(coefficient) sum = fma(sum, z, (real)(coefficient))
#define FINE_TERM(coefficient) BY_TYPE(sum = (real)(coefficient), TERM(coefficient))

/* What is left of a constant after its nearest real, and then after that. */
#define LN2_REST BY_TYPE(-0x1.05c610p-29f, 0x1.abc9e3b39803fp-56)
#define LOG10_2 (real)0.30102999566398120
#define LOG10_2_REST BY_TYPE(-0x1.ec10c0p-27f, -0x1.9dc1da994fd21p-59)
#define TWO_THIRDS_REST BY_TYPE(-0x1.555556p-26f, 0x1.5555555555555p-55)
#define PI_REST BY_TYPE(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_LAST BY_TYPE(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

/* Unlike clamp, it keeps a NaN. */
HELPER real within(real x, real limit)
{
    return fabs(x) > limit ? copysign(limit, x) : x;
}

/* The low bits of a small whole number. */
HELPER word whole_bits(real n)
{
    return BITS_OF(n + (real)1.5 / LIMIT(EPSILON));
}

HELPER real two_to_the(word exponent)
{
    return REAL_OF((exponent + LIMIT(MAX_EXP) - 1) << FRACTION_BITS);
}

/* x * 2^n, in two steps so that only the last can round. */
HELPER real scaled(real x, real n)
{
    word exponent = whole_bits(n), half_of_it = exponent >> 1;
    return x * two_to_the(half_of_it) * two_to_the(exponent - half_of_it);
}

/* (e^z - 1 - z) / z^2, for |z| <= ln(2) / 2. */
HELPER real exp_series(real z)
{
    real sum = 1.0 / 6227020800;
    FINE_TERM(1.0 / 479001600);
    FINE_TERM(1.0 / 39916800);
    FINE_TERM(1.0 / 3628800);
    FINE_TERM(1.0 / 362880);
    FINE_TERM(1.0 / 40320);
    FINE_TERM(1.0 / 5040);
    TERM(1.0 / 720);
    TERM(1.0 / 120);
    TERM(1.0 / 24);
    TERM(1.0 / 6);
    return TERM(1.0 / 2);
}

HELPER real reduced_exp(real r)
{
    return fma(fma(exp_series(r), r, (real)1), r, (real)1);
}

/* Gives r and n, where x = r + n ln(2). A huge x counts as one that still overflows. */
HELPER real reduce_by_ln2(real x, real *n)
{
    x = within(x, (real)BY_TYPE(110, 760));
    *n = rint(x * (real)M_LOG2E);
    return fma(*n, -LN2_REST, fma(*n, -(real)M_LN2, x));
}

BUILTIN real exp(real x)
{
    real n, r = reduce_by_ln2(x, &n);
    return scaled(reduced_exp(r), n);
}

BUILTIN real exp2(real x)
{
    real y = within(x, (real)BY_TYPE(160, 1100)), n = rint(y);
    return scaled(reduced_exp((y - n) * (real)M_LN2), n);
}

BUILTIN real exp10(real x)
{
    real y = within(x, (real)BY_TYPE(50, 330)), n = rint(y * (1 / LOG10_2));
    return scaled(reduced_exp(fma(n, -LOG10_2_REST, fma(n, -LOG10_2, y)) * (real)M_LN10), n);
}

BUILTIN real expm1(real x)
{
    const real overflows = BY_TYPE(88.8f, 709.8);
    real n, r = reduce_by_ln2(x < -40 ? -40 : x > overflows ? overflows : x, &n);
    real half_scale = two_to_the(whole_bits(n) - 1), part = fma(r * r, exp_series(r), r);
    return fabs(x) < LIMIT(EPSILON) / 4 ? x : 2 * fma(half_scale, part, half_scale - (real)0.5);
}

/* (sinh(r) - r) / r^3 for z = r^2, or (r - sin(r)) / r^3 for z = -r^2, for |r| <= pi / 2. */
HELPER real odd_series(real z)
{
    real sum = 1 / 51090942171709440000.0;
    FINE_TERM(1 / 121645100408832000.0);
    FINE_TERM(1 / 355687428096000.0);
    FINE_TERM(1 / 1307674368000.0);
    FINE_TERM(1 / 6227020800.0);
    TERM(1.0 / 39916800);
    TERM(1.0 / 362880);
    TERM(1.0 / 5040);
    TERM(1.0 / 120);
    return TERM(1.0 / 6);
}

HELPER real half_of_exp(real x)
{
    real n, r = reduce_by_ln2(x, &n);
    return scaled(reduced_exp(r), n - 1);
}

BUILTIN real sinh(real x)
{
    real a = fabs(x), h = half_of_exp(a);
    return copysign(a < (real)1.5 ? fma(a * a * a, odd_series(a * a), a) : h - (real)0.25 / h, x);
}

BUILTIN real cosh(real x)
{
    real h = half_of_exp(fabs(x));
    return h + (real)0.25 / h;
}

BUILTIN real tanh(real x)
{
    real t = expm1(2 * fabs(within(x, (real)20)));
    return copysign(t / (t + 2), x);
}

/* Gives f and e, where x = (1 + f) 2^e and 1 + f lies between the roots of 1/2 and 2. */
HELPER real split_off_exponent(real x, real *e)
{
    bool is_tiny = x < LIMIT(MIN);
    word bits = BITS_OF(is_tiny ? x * (1 / LIMIT(EPSILON)) : x), above = bits - BITS_OF(M_SQRT1_2);
    int exponent = (int)(above >> (BITS - 32)) >> (FRACTION_BITS - (BITS - 32));
    *e = exponent - (is_tiny ? FRACTION_BITS : 0);
    return REAL_OF(bits - (above >> FRACTION_BITS << FRACTION_BITS)) - 1;
}

/* With s = f / (2 + f) and z = s^2, ln(1 + f) = 2 s + s^3 (2/3 + z log_series(z)). */
HELPER real log_series(real z)
{
    real sum = 2.0 / 23;
    FINE_TERM(2.0 / 21);
    FINE_TERM(2.0 / 19);
    FINE_TERM(2.0 / 17);
    FINE_TERM(2.0 / 15);
    FINE_TERM(2.0 / 13);
    FINE_TERM(2.0 / 11);
    TERM(2.0 / 9);
    TERM(2.0 / 7);
    return TERM(2.0 / 5);
}

/* ln(1 + f) - f. It rests on 2 s = f - s f. */
HELPER real log_less_first_term(real f)
{
    real s = f / (2 + f), z = s * s;
    return s * fma(z, fma(z, log_series(z), (real)(2.0 / 3)), -f);
}

HELPER real log_or_special(real x, real result)
{
    return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}

BUILTIN real log(real x)
{
    real e, f = split_off_exponent(x, &e);
    return log_or_special(x, fma(e, (real)M_LN2, f + log_less_first_term(f)));
}

BUILTIN real log2(real x)
{
    real e, f = split_off_exponent(x, &e);
    return log_or_special(x, fma(f + log_less_first_term(f), (real)M_LOG2E, e));
}

BUILTIN real log10(real x)
{
    real e, f = split_off_exponent(x, &e);
    real rest = fma(log_less_first_term(f), (real)M_LOG10E, e * LOG10_2_REST);
    return log_or_special(x, fma(e, LOG10_2, fma(f, (real)M_LOG10E, rest)));
}

BUILTIN real log1p(real x)
{
    real sum = 1 + x, lost = x - (sum - 1), e, f = split_off_exponent(sum, &e);
    real rest = fma(e, LN2_REST, log_less_first_term(f) + lost / sum);
    return fabs(x) < LIMIT(EPSILON) / 4 ? x : log_or_special(sum, fma(e, (real)M_LN2, f + rest));
}

BUILTIN real asinh(real x)
{
    real a = fabs(x), more = a * a / (1 + sqrt(fma(a, a, (real)1)));
    bool is_huge = a > 1 / LIMIT(EPSILON);
    return copysign(log1p(is_huge ? a : a + more) + (is_huge ? (real)M_LN2 : 0), x);
}

BUILTIN real acosh(real x)
{
    real t = x - 1;
    bool is_huge = x > 1 / LIMIT(EPSILON);
    return x < 1 ? NAN : log1p(is_huge ? t : t + sqrt(fma(t, t, 2 * t))) + (is_huge ? (real)M_LN2 : 0);
}

BUILTIN real atanh(real x)
{
    real a = fabs(x);
    return a > 1 ? NAN : copysign(log1p(2 * a / (1 - a)) / 2, x);
}

/* Adds to a sum that is zero or the greater, and keeps what that loses. */
HELPER real add_exactly(real sum, real part, real *rest)
{
    real whole = sum + part;
    *rest += part - (whole - sum);
    return whole;
}

/* ln(x) as the sum of the result and `rest`, with some ten more bits than a real has. */
HELPER real fine_log(real x, real *rest)
{
    const real two_thirds = 2.0 / 3;
    real e, f = split_off_exponent(x, &e), inverse = 1 / (2 + f);
    real s = f * inverse, s_rest = fma(-s, f, f - 2 * s) * inverse;
    real z = s * s, cube = z * s, cube_rest = fma(fma(s, s, -z), s, fma(z, s, -cube));
    real term = cube * two_thirds, whole = e * (real)M_LN2;
    *rest = fma(cube, fma(z, log_series(z), TWO_THIRDS_REST),
                fma(cube_rest, two_thirds, fma(cube, two_thirds, -term)));
    *rest = fma(s_rest, fma(z, (real)2, (real)2), *rest) + fma(e, LN2_REST, fma(e, (real)M_LN2, -whole));
    return add_exactly(add_exactly(whole, 2 * s, rest), term, rest);
}

BUILTIN real powr(real x, real y)
{
    real rest, logarithm = fine_log(x, &rest);
    logarithm = log_or_special(x, logarithm);
    real product = y * logarithm, n, r = reduce_by_ln2(product, &n);
    rest = fma(y, rest, fma(y, logarithm, -product));
    return scaled(reduced_exp(fabs(product) < BY_TYPE(110, 760) ? r + rest : r), n);
}

BUILTIN real pow(real x, real y)
{
    real a = fabs(x), result = powr(a, y), half_of_y = y / 2;
    bool is_whole = rint(y) == y, is_odd = is_whole & (rint(half_of_y) != half_of_y);
    result = ((y == 0) | (x == 1) | ((a == 1) & (fabs(y) == INFINITY))) ? 1 : result;
    return is_odd ? copysign(result, x) : ((x < 0) & (a < INFINITY) & !is_whole) ? NAN : result;
}

/* x - turns * pi. Three parts of pi suffice below REDUCIBLE; libclc has all of it. */
#define REDUCIBLE BY_TYPE(0x1p16f, 0x1p30)

HELPER real less_half_turns(real x, real turns)
{
    return fma(turns, -PI_LAST, fma(turns, -PI_REST, fma(turns, -(real)M_PI, x)));
}

HELPER real reduced_sin(real r)
{
    real z = -r * r;
    return fma(z * r, odd_series(z), r);
}

HELPER real negated_if_odd(real x, real n)
{
    return x * fma(floor(n / 2) - n / 2, (real)4, (real)1);
}

BUILTIN real libclc_sin(real) IN_LIBCLC(BY_TYPE("_Z3sinf", "_Z3sind"));
BUILTIN real libclc_cos(real) IN_LIBCLC(BY_TYPE("_Z3cosf", "_Z3cosd"));
BUILTIN real libclc_tan(real) IN_LIBCLC(BY_TYPE("_Z3tanf", "_Z3tand"));

BUILTIN real sin(real x)
{
    if (fabs(x) > REDUCIBLE)
        return libclc_sin(x);
    real turns = rint(x * (real)M_1_PI);
    return x == 0 ? x : negated_if_odd(reduced_sin(less_half_turns(x, turns)), turns);
}

BUILTIN real cos(real x)
{
    if (fabs(x) > REDUCIBLE)
        return libclc_cos(x);
    real turns = rint(fma(x, (real)M_1_PI, (real)0.5));
    real result = negated_if_odd(reduced_sin(less_half_turns(x, turns - (real)0.5)), turns);
    return fabs(x) < BY_TYPE(0x1p-12f, 0x1p-27) ? 1 : result;
}

/* For |r| <= pi / 4. */
HELPER real reduced_cos(real r)
{
    real z = -r * r, sum = 1 / 20922789888000.0;
    FINE_TERM(1 / 87178291200.0);
    FINE_TERM(1.0 / 479001600);
    FINE_TERM(1.0 / 3628800);
    TERM(1.0 / 40320);
    TERM(1.0 / 720);
    TERM(1.0 / 24);
    TERM(1.0 / 2);
    return TERM(1);
}

/* Gives the sine of x, which must be reducible, and its cosine. */
HELPER real sine_and_cosine(real x, real *cosine)
{
    real quarters = rint(x * (real)M_2_PI), r = less_half_turns(x, quarters / 2);
    real odd = x == 0 ? x : reduced_sin(r), even = reduced_cos(r);
    word quadrant = whole_bits(quarters), sign = (word)1 << (BITS - 1);
    *cosine = REAL_OF(BITS_OF(quadrant & 1 ? odd : even) ^ ((quadrant + 1) << (BITS - 2) & sign));
    return REAL_OF(BITS_OF(quadrant & 1 ? even : odd) ^ (quadrant << (BITS - 2) & sign));
}

BUILTIN real tan(real x)
{
    if (fabs(x) > REDUCIBLE)
        return libclc_tan(x);
    real cosine, sine = sine_and_cosine(x, &cosine);
    return sine / cosine;
}

BUILTIN real sincos(real x, private real *cosine)
{
    if (!(fabs(x) > REDUCIBLE))
        return sine_and_cosine(x, cosine);
    *cosine = libclc_cos(x);
    return libclc_sin(x);
}

#define SINCOS_OF_VECTOR(n, type)                              \
    BUILTIN type##n sincos(type##n x, private type##n *cosine) \
    {                                                          \
        type##n all;                                           \
        EACH_ELEMENT (i, n) {                                  \
            type one;                                          \
            x[i] = sincos(x[i], &one);                         \
            all[i] = one;                                      \
        }                                                      \
        *cosine = all;                                         \
        return x;                                              \
    }

#define SINCOS(n, type, space)                               \
    BUILTIN type##n sincos(type##n x, space type##n *cosine) \
    {                                                        \
        type##n own, sine = sincos(x, (private type##n *)&own); \
        *cosine = own;                                       \
        return sine;                                         \
    }

#define ALL_FORMS(type)                                                               \
    VECTORS(EACH_OF_1, type, exp) VECTORS(EACH_OF_1, type, exp2)                      \
    VECTORS(EACH_OF_1, type, exp10) VECTORS(EACH_OF_1, type, expm1)                   \
    VECTORS(EACH_OF_1, type, log) VECTORS(EACH_OF_1, type, log2)                      \
    VECTORS(EACH_OF_1, type, log10) VECTORS(EACH_OF_1, type, log1p)                   \
    VECTORS(EACH_OF_1, type, sinh) VECTORS(EACH_OF_1, type, asinh)                    \
    VECTORS(EACH_OF_1, type, cosh) VECTORS(EACH_OF_1, type, acosh)                    \
    VECTORS(EACH_OF_1, type, tanh) VECTORS(EACH_OF_1, type, atanh)                    \
    VECTORS(EACH_OF_1, type, sin) VECTORS(EACH_OF_1, type, cos)                       \
    VECTORS(EACH_OF_1, type, tan)                                                     \
    VECTORS(EACH_OF_2, type, type, pow) VECTORS(EACH_OF_2, type, type, powr)          \
    VECTORS(SINCOS_OF_VECTOR, type)           SCALAR_AND_VECTORS(SINCOS, type, local) \
    SCALAR_AND_VECTORS(SINCOS, type, global)
ALL_FORMS(real)

#undef real
#undef word
#undef LIMIT
#undef BY_TYPE
