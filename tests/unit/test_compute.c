/* Every computing op, in every shape, width and host instruction set, against plain scalar C. */
#include "support.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>

static double real_of(uint64_t bits, enum lir_type type)
{
    return type == LIR_F32 ? __builtin_bit_cast(float, (uint32_t)bits)
                           : __builtin_bit_cast(double, bits);
}

/* A long double holds every operand exactly, so this is the only rounding of a conversion. */
static uint64_t bits_of(long double value, enum lir_type type)
{
    value = isnan(value) ? NAN : value;
    return type == LIR_F32 ? __builtin_bit_cast(uint32_t, (float)value)
                           : __builtin_bit_cast(uint64_t, (double)value);
}

static uint64_t saturate(double value, bool is_signed, int bits)
{
    long double end = ldexpl(1, bits - is_signed);
    long double cut = isnan(value) ? 0 : fminl(fmaxl(trunc(value), is_signed ? -end : 0), end - 1);
    return is_signed ? (uint64_t)(int64_t)cut : (uint64_t)cut;
}

static double lesser(double a, double b)
{
    return a == b ? (signbit(a) ? a : b) : fmin(a, b);
}

/* These switch on the 32-bit twin of an op. */
static uint64_t integer_op(enum lir_op op, unsigned bits, uint64_t a, uint64_t b, uint64_t c)
{
    __int128 x = sign_extend(a, bits), y = sign_extend(b, bits);
    unsigned count = (unsigned)(b % bits);
    switch (op) {
    case LIR_mov_i32: return a;
    case LIR_clz_i32: return a ? (unsigned)__builtin_clzll(a) - (64 - bits) : bits;
    case LIR_ctz_i32: return a ? (unsigned)__builtin_ctzll(a) : bits;
    case LIR_popcount_i32: return (unsigned)__builtin_popcountll(a);
    case LIR_add_i32: return a + b;
    case LIR_sub_i32: return a - b;
    case LIR_mul_i32: return a * b;
    case LIR_div_i32: return y ? (uint64_t)(x / y) : UINT64_MAX;
    case LIR_udiv_i32: return b ? a / b : UINT64_MAX;
    case LIR_rem_i32: return y ? (uint64_t)(x % y) : a;
    case LIR_urem_i32: return b ? a % b : a;
    case LIR_and_i32: return a & b;
    case LIR_or_i32: return a | b;
    case LIR_xor_i32: return a ^ b;
    case LIR_shl_i32: return a << count;
    case LIR_shr_i32: return (uint64_t)(x >> count);
    case LIR_ushr_i32: return a >> count;
    case LIR_rotl_i32: return count ? a << count | a >> (bits - count) : a;
    case LIR_sext_i32: return count ? (uint64_t)sign_extend(a, count) : a;
    case LIR_min_i32: return x < y ? a : b;
    case LIR_max_i32: return x > y ? a : b;
    case LIR_umin_i32: return MIN(a, b);
    case LIR_umax_i32: return MAX(a, b);
    case LIR_eq_i32: return a == b;
    case LIR_ne_i32: return a != b;
    case LIR_lt_i32: return x < y;
    case LIR_le_i32: return x <= y;
    case LIR_ult_i32: return a < b;
    case LIR_ule_i32: return a <= b;
    case LIR_mad_i32: return a * b + c;
    case LIR_select_i32: return a ? b : c;
    default: fail(); return 0;
    }
}

/* Doubles are wide enough that rounding twice is harmless for floats, except in fma. */
static uint64_t real_op(enum lir_op op, enum lir_type type, uint64_t a, uint64_t b, uint64_t c)
{
    double x = real_of(a, type), y = real_of(b, type), z = real_of(c, type);
    switch (op) {
    case LIR_sqrt_f32: return bits_of(sqrt(x), type);
    case LIR_floor_f32: return bits_of(floor(x), type);
    case LIR_ceil_f32: return bits_of(ceil(x), type);
    case LIR_trunc_f32: return bits_of(trunc(x), type);
    case LIR_rint_f32: return bits_of(rint(x), type);
    case LIR_round_f32: return bits_of(round(x), type);
    case LIR_f32_from_i32: return bits_of((int32_t)a, type);
    case LIR_f32_from_i64: return bits_of((int64_t)a, type);
    case LIR_f32_from_u32:
    case LIR_f32_from_u64: return bits_of(a, type);
    case LIR_i32_from_f32: return saturate(x, true, 32);
    case LIR_u32_from_f32: return saturate(x, false, 32);
    case LIR_i64_from_f32: return saturate(x, true, 64);
    case LIR_u64_from_f32: return saturate(x, false, 64);
    case LIR_f16_from_f32: return isnan(x) ? 0x7e00 : __builtin_bit_cast(uint16_t, (_Float16)x);
    case LIR_add_f32: return bits_of(x + y, type);
    case LIR_sub_f32: return bits_of(x - y, type);
    case LIR_mul_f32: return bits_of(x * y, type);
    case LIR_div_f32: return bits_of(x / y, type);
    case LIR_min_f32: return bits_of(isnan(x) ? y : isnan(y) ? x : lesser(x, y), type);
    case LIR_max_f32: return bits_of(isnan(x) ? y : isnan(y) ? x : -lesser(-x, -y), type);
    case LIR_eq_f32: return x == y;
    case LIR_ne_f32: return x != y;
    case LIR_lt_f32: return x < y;
    case LIR_le_f32: return x <= y;
    case LIR_fma_f32:
    case LIR_signaling_fma_f32:
        return bits_of(type == LIR_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z), type);
    default: fail(); return 0;
    }
}

static uint64_t expected_result(enum lir_op op, uint64_t a, uint64_t b, uint64_t c)
{
    switch (op) {
    case LIR_i64_from_i32: return (uint64_t)sign_extend(a, 32);
    case LIR_i64_from_u32:
    case LIR_i32_from_i64: return a;
    case LIR_f64_from_f32: return bits_of(real_of(a, LIR_F32), LIR_F64);
    case LIR_f32_from_f64: return bits_of(real_of(a, LIR_F64), LIR_F32);
    case LIR_nan_to_infinity: return isnan(real_of(a, LIR_F32)) ? bits_of(INFINITY, LIR_F32) : a;
    case LIR_f32_from_f16:
        return bits_of((float)__builtin_bit_cast(_Float16, (uint16_t)a), LIR_F32);
    default: break;
    }
    if (op < LIR_mov_i64)
        return integer_op(op, 32, a, b, c);
    if (op < LIR_sqrt_f32)
        return integer_op(op - LIR_mov_i64, 64, a, b, c);
    return op < LIR_sqrt_f64 ? real_op(op, LIR_F32, a, b, c)
                             : real_op(op - (LIR_sqrt_f64 - LIR_sqrt_f32), LIR_F64, a, b, c);
}

/* Mostly values at or beside an edge. */
static uint64_t random_operand(enum lir_type type)
{
    static const double EDGES[] = {0,       0.5,     1,        2.5,       65504,    65520,
                                   0x1p-14, 0x1p-25, 0x1p-126, 0x1p23,    0x1p31,   0x1p32,
                                   0x1p52,  0x1p63,  0x1p64,   0x1p-1022, INFINITY, NAN};
    uint64_t nudge = random_below(3) - UINT64_C(1);
    if (random_below(4) == 0)
        return random_bits() >> random_below(2) * random_below(64);
    if (type != LIR_F32 && type != LIR_F64)
        return (random_below(2) ? UINT64_MAX : 1) * (UINT64_C(1) << random_below(64)) + nudge;
    double value =
        random_below(3) ? EDGES[random_below(COUNT_OF(EDGES))] : random_below(9999) / 16.;
    return bits_of(random_below(2) ? value : -value, type) + nudge;
}

static void check_once(struct rig *rig, const struct lir_inst *inst, const char *isa)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    const struct timeslice *timeslice = &rig->timeslice;
    rig->warp.mask = random_mask(timeslice->layout->lanes);
    for (unsigned i = 0; i < 3 && inst->operand[i]; i++) {
        bool is_shared = info->operand[i] == LIR_MASK &&
                         !lir_is_vector(timeslice->layout->program, inst->result);
        uint64_t value = random_operand(info->operand[i]);
        EACH_LANE (lane, rig->warp.mask)
            timeslice_write(timeslice, inst->operand[i], lane,
                            is_shared ? value : random_operand(info->operand[i]));
    }
    feclearexcept(FE_ALL_EXCEPT);
    rig_run(rig);
    if (inst->op < LIR_sqrt_f32 && !strstr(info->name, "div") && !strstr(info->name, "rem"))
        assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    uint64_t kept = low_bits(lir_reg_size(timeslice->layout->program, inst->result) * 8);
    EACH_LANE (lane, rig->warp.mask) {
        uint64_t a = timeslice_read(timeslice, inst->operand[0], lane),
                 b = timeslice_read(timeslice, inst->operand[1], lane),
                 c = timeslice_read(timeslice, inst->operand[2], lane);
        uint64_t result = timeslice_read(timeslice, inst->result, lane);
        uint64_t expected = expected_result(inst->op, a, b, c) & kept;
        if (result != expected)
            fail_msg("%s on %s of %" PRIx64 ", %" PRIx64 ", %" PRIx64 " is %" PRIx64
                     ", not %" PRIx64,
                     info->name, isa, a, b, c, result, expected);
    }
}

/* Bits 0 to 2 of the shape make the operands vectors, and any bit at all the result. */
static void check_shape(enum lir_op op, unsigned shape)
{
    const struct lir_op_info *info = &lir_ops[op];
    struct lir_program program = empty_program();
    struct lir_inst inst = {(uint16_t)op, .result = add_reg(&program, info->result, shape != 0)};
    for (unsigned i = 0; i < 3; i++)
        inst.operand[i] = add_reg(&program, info->operand[i], shape >> i & 1);
    add_last_inst(&program, inst);

    for (enum host_isa isa = 0; isa <= host_isa_best(); isa++)
        for (unsigned lanes = 4; lanes <= LIR_MAX_LANES; lanes *= 2) {
            struct rig rig;
            rig_open(&rig, &program, lanes - random_below(2), isa);
            for (int round = 0; round < 40; round++)
                check_once(&rig, &inst, host_isa_names[isa]);
            rig_close(&rig);
        }
    lir_free(&program);
}

TEST(ops_agree_with_scalar_c)
{
    for (enum lir_op op = 0; lir_ops[op].kind == LIR_KIND_COMPUTE; op++)
        for (unsigned shape = 0; shape <= 8; shape++)
            check_shape(op, shape);
}

static void check_shuffle(const struct lir_program *program, unsigned lanes, enum host_isa isa)
{
    const struct lir_inst *inst = program->insts.at;
    struct rig rig;
    rig_open(&rig, program, lanes, isa);
    rig.warp.mask = random_mask(lanes);
    uint64_t expected[LIR_MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++)
        expected[lane] =
            timeslice_read(&rig.timeslice, inst->operand[0],
                           timeslice_read(&rig.timeslice, inst->operand[1], lane) % lanes);
    rig_run(&rig);
    for (unsigned lane = 0; lane < lanes; lane++)
        assert_int_equal(timeslice_read(&rig.timeslice, inst->result, lane), expected[lane]);
    rig_close(&rig);
}

TEST(a_register_can_be_shuffled_in_place)
{
    for (int by_vector = 0; by_vector < 2; by_vector++) {
        struct lir_program program = empty_program();
        lir_reg row = add_reg(&program, LIR_I32, true);
        add_last_inst(&program, (struct lir_inst){LIR_shuffle_i32,
                                                  .result = row,
                                                  {row, add_reg(&program, LIR_I32, by_vector)}});
        for (enum host_isa isa = 0; isa <= host_isa_best(); isa++)
            for (unsigned lanes = 4; lanes <= LIR_MAX_LANES; lanes *= 2)
                check_shuffle(&program, lanes, isa);
        lir_free(&program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ops_agree_with_scalar_c),
                                       cmocka_unit_test(a_register_can_be_shuffled_in_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
