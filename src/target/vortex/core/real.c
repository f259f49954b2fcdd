/* Floating point lane by lane, in any rounding mode, with exact flags.
 *
 * The host does the arithmetic and keeps the flags. Only ties away from zero, which the host lacks,
 * and ARM's rule for underflow need a detour. */
#include "engine/underflow.h"
#include "target/vortex/core/state.h"

#include <fenv.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

enum { INEXACT = 1, UNDERFLOWED = 2, OVERFLOWED = 4, DIVIDED_BY_ZERO = 8, INVALID = 16 };

static uint8_t host_flags(void)
{
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return (raised & FE_INEXACT ? INEXACT : 0) | (raised & FE_UNDERFLOW ? UNDERFLOWED : 0) |
           (raised & FE_OVERFLOW ? OVERFLOWED : 0) | (raised & FE_DIVBYZERO ? DIVIDED_BY_ZERO : 0) |
           (raised & FE_INVALID ? INVALID : 0);
}

void flags_collect(struct vx_warp *warp)
{
    warp->fflags |= host_flags();
}

/* Clearing is slow, and flags that the warp has anyway may stay. */
void flags_lend(const struct vx_warp *warp)
{
    if (host_flags() & ~warp->fflags)
        feclearexcept(FE_ALL_EXCEPT);
}

/* A float or a double, as bits. */
struct real {
    uint64_t bits;
    bool is_double;
};

static uint64_t sign_of(bool is_double)
{
    return UINT64_C(1) << (is_double ? 63 : 31);
}

static uint64_t infinity_of(bool is_double)
{
    return is_double ? UINT64_C(0x7ff) << 52 : 0xff << 23;
}

static uint64_t quiet_bit(bool is_double)
{
    return UINT64_C(1) << (is_double ? 51 : 22);
}

static struct real canonical_nan(bool is_double)
{
    return (struct real){infinity_of(is_double) | quiet_bit(is_double), is_double};
}

static uint64_t magnitude(struct real x)
{
    return x.bits & ~sign_of(x.is_double);
}

static bool is_nan(struct real x)
{
    return magnitude(x) > infinity_of(x.is_double);
}

static bool is_signaling(struct real x)
{
    return is_nan(x) && !(x.bits & quiet_bit(x.is_double));
}

static float as_float(struct real x)
{
    return __builtin_bit_cast(float, (uint32_t)x.bits);
}

/* Raises the invalid flag for a signaling float. */
static double as_double(struct real x)
{
    return x.is_double ? __builtin_bit_cast(double, x.bits) : as_float(x);
}

static struct real rounded(double value, bool is_double)
{
    struct real x = {is_double ? __builtin_bit_cast(uint64_t, value)
                               : __builtin_bit_cast(uint32_t, (float)value),
                     is_double};
    return is_nan(x) ? canonical_nan(is_double) : x;
}

/* One lane's instruction. A word that is converted is in x[0] as a double. */
struct operation {
    enum rv_op op;
    struct real x[3];
    bool to_double;
    uint8_t *flags;
};

/* Fused forms have their signs in the operands by now, and conversions only round. */
#define ARITHMETIC(op, a, b, c, fma, sqrt) \
    ((op) <= RV_fnmadd  ? fma(a, b, c)     \
     : (op) == RV_fadd  ? (a) + (b)        \
     : (op) == RV_fsub  ? (a) - (b)        \
     : (op) == RV_fmul  ? (a) * (b)        \
     : (op) == RV_fdiv  ? (a) / (b)        \
     : (op) == RV_fsqrt ? sqrt(a)          \
                        : (a))

static struct real compute_on_host(const struct operation *o)
{
    const struct real *x = o->x;
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): these are no integers */
    return rounded(
        x->is_double
            ? ARITHMETIC(o->op, as_double(x[0]), as_double(x[1]), as_double(x[2]), fma, sqrt)
            : ARITHMETIC(o->op, as_float(x[0]), as_float(x[1]), as_float(x[2]), fmaf, sqrtf),
        o->to_double);
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
}

/* Twice a result near the least normal number has full precision. */
static bool rounds_to_normal(struct operation o)
{
    for (unsigned i = 0; i < 3; i += 2)
        o.x[i] = rounded(2 * as_double(o.x[i]), o.x[i].is_double);
    return magnitude(compute_on_host(&o)) == 4 * quiet_bit(o.to_double);
}

/* A result that rounds to the least normal number at full precision has not underflowed. */
static struct real compute(const struct operation *o)
{
    bool may_err = HOST_UNDERFLOWS_EARLY && !fetestexcept(FE_UNDERFLOW);
    struct real result = compute_on_host(o);
    if (may_err && fetestexcept(FE_UNDERFLOW) && rounds_to_normal(*o))
        feclearexcept(FE_UNDERFLOW);
    return result;
}

/* This differs from ties to even only at a tie, which a long double holds exactly. The flags are
 * the same in both. */
static struct real compute_ties_away(const struct operation *o)
{
    struct real even = compute(o);
    fenv_t environment;
    feholdexcept(&environment);
    long double a = as_double(o->x[0]), b = as_double(o->x[1]), c = as_double(o->x[2]);
    volatile long double exact = ARITHMETIC(o->op, a, b, c, fmal, sqrtl);
    struct real away = {even.bits + 1, even.is_double};
    bool is_tie = !fetestexcept(FE_INEXACT) && magnitude(away) < infinity_of(away.is_double) &&
                  2 * exact == (long double)as_double(even) + as_double(away);
    fesetenv(&environment);
    return is_tie ? away : even;
}

static struct real arithmetic(struct operation *o, enum rounding rounding)
{
    struct real *x = o->x;
    if (o->op <= RV_fnmadd) {
        uint64_t infinity = infinity_of(x->is_double), a = magnitude(x[0]), b = magnitude(x[1]);
        *o->flags |= MIN(a, b) == 0 && MAX(a, b) == infinity ? INVALID : 0; /* even before a NaN */
        x[0].bits ^= o->op == RV_fnmsub || o->op == RV_fnmadd ? sign_of(x->is_double) : 0;
        x[2].bits ^= o->op == RV_fmsub || o->op == RV_fnmadd ? sign_of(x->is_double) : 0;
    }
    return rounding == TO_NEAREST_AWAY ? compute_ties_away(o) : compute(o);
}

static struct real inject_sign(const struct operation *o)
{
    struct real a = o->x[0];
    uint64_t from = o->x[1].bits, sign = o->op == RV_fsgnj    ? from
                                         : o->op == RV_fsgnjn ? ~from
                                                              : from ^ a.bits;
    return (struct real){magnitude(a) | (sign & sign_of(a.is_double)), a.is_double};
}

/* Numbers in order, with -0 just below +0. */
static int64_t rank(struct real x)
{
    return x.bits & sign_of(x.is_double) ? ~(int64_t)magnitude(x) : (int64_t)magnitude(x);
}

static struct real extreme(const struct operation *o)
{
    struct real a = o->x[0], b = o->x[1];
    *o->flags |= is_signaling(a) || is_signaling(b) ? INVALID : 0;
    if (is_nan(a) || is_nan(b))
        return !is_nan(a) ? a : !is_nan(b) ? b : canonical_nan(a.is_double);
    return (rank(a) < rank(b)) == (o->op == RV_fmin) ? a : b;
}

static uint32_t compare(const struct operation *o)
{
    double a = as_double(o->x[0]), b = as_double(o->x[1]);
    return o->op == RV_feq ? a == b : o->op == RV_flt ? a < b : a <= b;
}

static uint32_t classify(struct real x)
{
    enum { POSITIVE_ZERO = 4, SIGNALING_NAN = 8, QUIET_NAN };
    if (is_nan(x))
        return 1U << (is_signaling(x) ? SIGNALING_NAN : QUIET_NAN);
    uint64_t size = magnitude(x), least_normal = 2 * quiet_bit(x.is_double);
    int steps = (size > 0) + (size >= least_normal) + (size == infinity_of(x.is_double));
    return 1U << (x.bits == size ? POSITIVE_ZERO + steps : POSITIVE_ZERO - 1 - steps);
}

/* A NaN counts as too large. */
static uint64_t to_integer(const struct operation *o, enum rounding rounding)
{
    static double (*const ROUND[])(double) = {roundeven, trunc, floor, ceil, round};
    bool is_signed = o->op == RV_fcvt_w || o->op == RV_fcvt_l;
    unsigned bits = o->op == RV_fcvt_l || o->op == RV_fcvt_lu ? 64 : 32;
    uint64_t most = low_bits(bits - is_signed), result;
    double end = ldexp(1, (int)bits - is_signed);
    double value = is_nan(o->x[0]) ? INFINITY : as_double(o->x[0]), whole = ROUND[rounding](value);
    if (whole < (is_signed ? -end : 0) || whole >= end) {
        *o->flags |= INVALID;
        result = value > 0 ? most : is_signed ? ~most : 0;
    } else {
        *o->flags |= whole != value ? INEXACT : 0;
        result = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    }
    return (uint64_t)sign_extend(result, bits);
}

/* A long double holds it exactly, so it is rounded once. */
static struct real from_long(const struct operation *o, uint64_t bits, enum rounding rounding)
{
    long double exact = o->op == RV_fcvt_f_l ? (long double)(int64_t)bits : (long double)bits;
    struct real even = rounded(o->to_double ? (double)exact : (float)exact, o->to_double),
                away = {even.bits + 1, even.is_double};
    bool is_tie = rounding == TO_NEAREST_AWAY && exact != 0 &&
                  2 * exact == (long double)as_double(even) + as_double(away);
    return is_tie ? away : even;
}

/* A float must be boxed: the upper half of its register is all ones. */
static struct real read_real(const struct core *core, unsigned index, uint64_t lane, bool is_double)
{
    unsigned reg = core->inst->rs[index];
    uint32_t low = row(core, reg)[lane];
    if (reg < RV_F0)
        return index ? (struct real){0, is_double}
                     : rounded(core->inst->op == RV_fcvt_f_w ? (int32_t)low : (double)low, true);
    uint64_t high = row(core, reg + RV_UPPER_HALF)[lane];
    if (is_double)
        return (struct real){high << 32 | low, true};
    return high == UINT32_MAX ? (struct real){low} : canonical_nan(false);
}

static void write_real(const struct core *core, uint64_t lane, struct real x)
{
    if (x.is_double)
        put_register(core, core->inst->rd, lane, x.bits);
    else
        put_float(core, core->inst->rd, lane, (uint32_t)x.bits);
}

static void execute_lane(const struct core *core, uint64_t lane, enum rounding rounding)
{
    const struct rv_inst *inst = core->inst;
    struct operation o = {inst->op, .to_double = inst->is_double && inst->op != RV_fcvt_s_d,
                          &core->warp->fflags};
    for (unsigned i = 0; i < 3; i++)
        o.x[i] = read_real(core, i, lane, inst->is_double && inst->op != RV_fcvt_d_s);
    switch (o.op) {
    case RV_fsgnj:
    case RV_fsgnjn:
    case RV_fsgnjx: write_real(core, lane, inject_sign(&o)); break;
    case RV_fmin:
    case RV_fmax: write_real(core, lane, extreme(&o)); break;
    case RV_feq:
    case RV_flt:
    case RV_fle: put_result(core, lane, compare(&o)); break;
    case RV_fclass: put_result(core, lane, classify(o.x[0])); break;
    case RV_fcvt_f_l:
    case RV_fcvt_f_lu:
        write_real(core, lane, from_long(&o, whole_operand(core, 0, lane), rounding));
        break;
    case RV_fcvt_l:
    case RV_fcvt_lu:
    case RV_fcvt_w:
    case RV_fcvt_wu: put_result(core, lane, to_integer(&o, rounding)); break;
    default: write_real(core, lane, arithmetic(&o, rounding));
    }
}

bool real_execute(struct core *core)
{
    static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    enum rounding rounding =
        core->inst->rounding == DYNAMIC_ROUNDING ? core->warp->frm : core->inst->rounding;
    if (rounding > TO_NEAREST_AWAY)
        return FAULT(core, FINDING_ILLEGAL_INSTRUCTION, active_lanes(core),
                     "frm holds %u, which is no rounding mode", rounding);
    bool sets_mode = MODES[rounding] != FE_TONEAREST && core->inst->rd >= RV_F0;
    if (sets_mode)
        fesetround(MODES[rounding]);
    EACH_LANE (lane, active_lanes(core))
        execute_lane(core, lane, rounding);
    if (sets_mode)
        fesetround(FE_TONEAREST);
    return true;
}
