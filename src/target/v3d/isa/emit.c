#include "target/v3d/isa/emit.h"

enum { REG_EXTRA = REG_IMMEDIATE + AT_END - AT_IMMEDIATE };

static const uint32_t EXTRA_CONSTANTS[] = {16,      24,       0xffff,     0xffff0000,
                                           0x10001, 0xffffff, 0x7fffffff, 0xff00ff,
                                           0x3ff,   0xffc00,  20,         0xbf800000};

enum { REAL_ONE = 0x3f800000 };
static const uint32_t REAL_MINUS_ONE = 0xbf800000;

static bool is_row(lir_reg reg)
{
    return reg >= REG_FIRST_ROW && reg < REG_ROWS_END;
}

bool qpu_add_registers(struct lir_program *program)
{
    if (!ARRAY_RESERVE(program->regs, REG_EXTRA + COUNT_OF(EXTRA_CONSTANTS)))
        return false;
    program->machine_regs = REG_FIRST_ROW + ROW_SCRATCH;
    for (lir_reg reg = 0; reg < REG_EXTRA + COUNT_OF(EXTRA_CONSTANTS); reg++) {
        struct lir_reg_info *info = &program->regs.at[program->regs.count++];
        *info = (struct lir_reg_info){!reg || reg >= REG_IMMEDIATE ? LIR_SCALAR32
                                      : is_row(reg)                ? LIR_VECTOR32
                                                                   : LIR_MASK_REG};
        if (reg < REG_NO_LANES)
            continue;
        info->input = LIR_CONSTANT;
        info->value = reg == REG_ALL_LANES  ? low_bits(QPU_LANES)
                      : reg < REG_IMMEDIATE ? reg == REG_LANE_0
                      : reg < REG_EXTRA     ? qpu_immediate(reg - REG_IMMEDIATE)
                                            : EXTRA_CONSTANTS[reg - REG_EXTRA];
    }
    return true;
}

/* One unit's work. It has scratch rows of its own: two for operands, two more, and the result. */
struct work {
    const struct qpu_alu *alu;
    lir_reg scratch, a, b, value;
};

enum { SCRATCH_ROWS = 5, RESULT_SCRATCH = 4 };

static lir_reg emit(struct qpu_emitter *e, enum lir_op op, lir_reg to, lir_reg a, lir_reg b,
                    lir_reg c)
{
    e->failed |=
        !ARRAY_PUSH(e->program->insts,
                    (struct lir_inst){(uint16_t)op, .result = to, {a, b, c}, .guest = e->guest});
    return to;
}

#define EMIT2(e, op, to, a, b) emit(e, LIR_##op, to, a, b, 0)
#define EMIT1(e, op, to, a) emit(e, LIR_##op, to, a, 0, 0)

static lir_reg constant(const struct qpu_emitter *e, uint32_t value)
{
    lir_reg reg = REG_IMMEDIATE;
    while (e->program->regs.at[reg].value != value)
        reg++;
    return reg;
}

static lir_reg reg_at(unsigned place)
{
    return place < AT_IMMEDIATE ? REG_FIRST_ROW + place : REG_IMMEDIATE + place - AT_IMMEDIATE;
}

/* Registers that are 0 are left out. */
static lir_reg call(struct qpu_emitter *e, enum qpu_helper helper, unsigned argument, lir_reg a,
                    lir_reg b, lir_reg to)
{
    struct lir_program *program = e->program;
    struct lir_call call = {helper + argument * HELPER_ARGUMENT, program->call_operands.count,
                            (a != 0) + (b != 0), to != 0};
    const lir_reg operands[] = {a, b, to};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        e->failed |= operands[i] && !ARRAY_PUSH(program->call_operands, operands[i]);
    e->failed |=
        !ARRAY_PUSH(program->insts,
                    (struct lir_inst){LIR_call, .imm = program->calls.count, .guest = e->guest}) ||
        !ARRAY_PUSH(program->calls, call);
    return to;
}

/* Helpers take only rows. */
static lir_reg as_row(struct qpu_emitter *e, lir_reg value, lir_reg scratch)
{
    return is_row(value) ? value : EMIT1(e, mov_i32, scratch, value);
}

static lir_reg half_of(struct qpu_emitter *e, lir_reg to, lir_reg pair, bool is_high)
{
    return EMIT1(e, f32_from_f16, to,
                 is_high ? EMIT2(e, ushr_i32, to, pair, constant(e, 16)) : pair);
}

static lir_reg clamp(struct qpu_emitter *e, lir_reg to, lir_reg value, uint32_t least)
{
    return EMIT2(e, min_f32, to, EMIT2(e, max_f32, to, value, constant(e, least)),
                 constant(e, REAL_ONE));
}

static lir_reg read_operand(struct qpu_emitter *e, struct qpu_operand operand, lir_reg to)
{
    lir_reg reg = reg_at(operand.place);
    switch (operand.modifier) {
    case LOW_HALF:
    case HIGH_HALF: return half_of(e, to, reg, operand.modifier == HIGH_HALF);
    case ABSOLUTE: return EMIT2(e, and_i32, to, reg, constant(e, 0x7fffffff));
    case FROM_0_TO_1: return clamp(e, to, reg, 0);
    case FROM_MINUS_1_TO_1: return clamp(e, to, reg, REAL_MINUS_ONE);
    case FROM_0: return EMIT2(e, max_f32, to, reg, constant(e, 0));
    case LOW_UNSIGNED: return EMIT2(e, and_i32, to, reg, constant(e, 0xffff));
    case HIGH_UNSIGNED: return EMIT2(e, ushr_i32, to, reg, constant(e, 16));
    case LOW_SIGNED: return EMIT2(e, sext_i32, to, reg, constant(e, 16));
    case HIGH_SIGNED: return EMIT2(e, shr_i32, to, reg, constant(e, 16));
    default: return reg;
    }
}

/* Two floats as halves. Both rows are overwritten. */
static lir_reg pack_pair(struct qpu_emitter *e, lir_reg to, lir_reg low, lir_reg high, lir_reg rows)
{
    EMIT1(e, f16_from_f32, rows, low);
    EMIT2(e, shl_i32, rows + 1, EMIT1(e, f16_from_f32, rows + 1, high), constant(e, 16));
    return EMIT2(e, or_i32, to, rows, rows + 1);
}

static lir_reg compute_halves(struct qpu_emitter *e, const struct work *w, lir_reg to)
{
    enum qpu_modifier modifier = w->alu->source[0].modifier;
    lir_reg a = modifier == FLOAT_TWICE ? EMIT1(e, f16_from_f32, w->scratch, w->a) : w->a,
            rows = w->scratch + 2;
    for (unsigned high = 0; high < 2; high++) {
        bool takes_high = modifier == AS_IS     ? high
                          : modifier == SWAPPED ? !high
                                                : modifier == HIGH_TWICE;
        half_of(e, rows + high, a, takes_high);
        emit(e, qpu_rows[w->alu->op].meaning, rows + high, rows + high,
             half_of(e, w->scratch + 1, w->b, high), 0);
    }
    return pack_pair(e, to, rows, rows + 1, rows);
}

static lir_reg multiply_24(struct qpu_emitter *e, const struct work *w, lir_reg to)
{
    lir_reg a = w->scratch, b = w->scratch + 1, top = REG_FIRST_ROW + ROW_TOP,
            shift = constant(e, 24);
    if (w->alu->op == QPU_smul24) {
        EMIT2(e, sext_i32, a, w->a, shift);
        return EMIT2(e, mul_i32, to, a, EMIT2(e, sext_i32, b, w->b, shift));
    }
    if (w->alu->op == QPU_multop) {
        EMIT2(e, mul_i32, a, EMIT2(e, ushr_i32, a, w->a, shift), w->b);
        emit(e, LIR_mad_i32, a, EMIT2(e, ushr_i32, b, w->b, shift), w->a, a);
        EMIT2(e, shl_i32, top, a, shift);
        return constant(e, 0);
    }
    EMIT2(e, and_i32, a, w->a, constant(e, 0xffffff));
    emit(e, LIR_mad_i32, to, a, EMIT2(e, and_i32, b, w->b, constant(e, 0xffffff)), top);
    EMIT1(e, mov_i32, top, constant(e, 0));
    return to;
}

static lir_reg lanes_for(struct qpu_emitter *e, enum qpu_condition condition)
{
    lir_reg flag = condition == IF_A || condition == IF_NOT_A ? REG_A : REG_B;
    return !condition          ? REG_ALL_LANES
           : condition <= IF_B ? flag
                               : EMIT2(e, xor_mask, REG_LANES, flag, REG_ALL_LANES);
}

/* Each lane gets the one whose number is its own, combined by `op` with `by`. */
static lir_reg shuffle(struct qpu_emitter *e, lir_reg to, lir_reg row, enum lir_op op, lir_reg by,
                       lir_reg scratch)
{
    return EMIT2(e, shuffle_i32, to, row, emit(e, op, scratch, REG_FIRST_ROW + ROW_LANE, by, 0));
}

/* Between the lanes that differ in that bit of their number. */
static lir_reg difference(struct qpu_emitter *e, const struct work *w, lir_reg to, uint32_t bit)
{
    lir_reg a = as_row(e, w->a, w->scratch), high = w->scratch + 1, low = w->scratch + 2;
    shuffle(e, high, a, LIR_or_i32, constant(e, bit), high);
    return EMIT2(e, sub_f32, to, high, shuffle(e, low, a, LIR_and_i32, constant(e, ~bit), low));
}

/* Towards lane 0, by the first b of all lanes or of each quad. */
static lir_reg rotate_down(struct qpu_emitter *e, const struct work *w, lir_reg to, uint32_t span)
{
    lir_reg a = as_row(e, w->a, w->scratch), b = as_row(e, w->b, w->scratch + 1),
            lane = REG_FIRST_ROW + ROW_LANE, first = w->scratch + 2, from = w->scratch + 3;
    EMIT2(e, and_i32, first, lane, constant(e, -span));
    EMIT2(e, add_i32, from, EMIT2(e, shuffle_i32, from, b, first), lane);
    EMIT2(e, or_i32, from, EMIT2(e, and_i32, from, from, constant(e, span - 1)), first);
    return EMIT2(e, shuffle_i32, to, a, from);
}

/* The low bits of both halves of a pair, side by side: bytes, or ten bits each. */
static lir_reg join_halves(struct qpu_emitter *e, lir_reg to, lir_reg pair, lir_reg spare,
                           bool are_bytes)
{
    if (are_bytes) {
        EMIT2(e, and_i32, to, pair, constant(e, 0xff00ff));
        EMIT2(e, or_i32, to, to, EMIT2(e, ushr_i32, spare, to, constant(e, 8)));
        return EMIT2(e, and_i32, to, to, constant(e, 0xffff));
    }
    EMIT2(e, and_i32, spare, EMIT2(e, ushr_i32, spare, pair, constant(e, 6)), constant(e, 0xffc00));
    return EMIT2(e, or_i32, to, EMIT2(e, and_i32, to, pair, constant(e, 0x3ff)), spare);
}

/* vpack, v8pack and v10pack. */
static lir_reg pack_integers(struct qpu_emitter *e, const struct work *w, lir_reg to)
{
    enum qpu_op op = w->alu->op;
    lir_reg low = w->scratch, high = w->scratch + 1, spare = w->scratch + 2, b = w->b;
    if (op == QPU_vpack) {
        EMIT2(e, and_i32, low, w->a, constant(e, 0xffff));
    } else {
        join_halves(e, low, w->a, spare, op == QPU_v8pack);
        b = join_halves(e, high, w->b, spare, op == QPU_v8pack);
    }
    return EMIT2(e, or_i32, to, low,
                 EMIT2(e, shl_i32, high, b, constant(e, op == QPU_v10pack ? 20 : 16)));
}

static lir_reg special_function(struct qpu_emitter *e, enum qpu_op op, lir_reg to, lir_reg x,
                                lir_reg spare)
{
    if (op == QPU_recip || op == QPU_rsqrt || op == QPU_rsqrt2)
        return EMIT2(e, div_f32, to, constant(e, REAL_ONE),
                     op == QPU_recip ? x : EMIT1(e, sqrt_f32, spare, x));
    x = as_row(e, x, spare);
    return call(e, HELP_COMPUTE, op, x, x, to);
}

static lir_reg compute_by_helper(struct qpu_emitter *e, const struct work *w, lir_reg to)
{
    lir_reg a = w->a ? as_row(e, w->a, w->scratch) : REG_FIRST_ROW + ROW_LANE,
            b = w->b ? as_row(e, w->b, w->scratch + 1) : a;
    if (qpu_is_vote(w->alu->op))
        b = emit(e, LIR_select_i32, w->scratch + 1, lanes_for(e, w->alu->condition), constant(e, 1),
                 constant(e, 0));
    return call(e, HELP_COMPUTE, w->alu->op, a, b, to);
}

static bool is_move(const struct work *w)
{
    enum qpu_op op = w->alu->op;
    return op == QPU_mov || op == QPU_fmov || op == QPU_add_mov || op == QPU_add_fmov ||
           (op == QPU_or && w->a == w->b);
}

/* Returns where the result is: in `to`, or anywhere that the op leaves as it is. */
static lir_reg compute(struct qpu_emitter *e, const struct work *w, lir_reg to)
{
    enum qpu_op op = w->alu->op;
    const struct qpu_row *row = &qpu_rows[op];
    lir_reg zero = constant(e, 0), spare = w->scratch + 2;
    if (row->in[BY_SELECTORS].form == FORM_HALVES)
        return compute_halves(e, w, to);
    if (is_move(w))
        return w->a;
    if (row->meaning)
        return emit(e, row->meaning, to, w->a, w->b, 0);
    switch (op) {
    case QPU_vfpack: return pack_pair(e, to, w->a, w->b, spare);
    case QPU_ror: return EMIT2(e, rotl_i32, to, w->a, EMIT2(e, sub_i32, spare, zero, w->b));
    case QPU_not: return EMIT2(e, xor_i32, to, w->a, constant(e, UINT32_MAX));
    case QPU_neg: return EMIT2(e, sub_i32, to, zero, w->a);
    case QPU_flpop: return EMIT2(e, ushr_i32, to, w->a, constant(e, 2));
    case QPU_ftoin: return EMIT1(e, i32_from_f32, to, EMIT1(e, rint_f32, spare, w->a));
    case QPU_flapush:
    case QPU_flbpush:
        emit(e, LIR_select_i32, spare, op == QPU_flapush ? REG_A : REG_B, constant(e, 3), zero);
        return emit(e, LIR_mad_i32, to, w->a, constant(e, 4), spare);
    case QPU_vfla:
    case QPU_vflb:
        return emit(e, LIR_select_i32, to, op == QPU_vfla ? REG_A : REG_B, constant(e, 0x10001),
                    zero);
    case QPU_vflna:
    case QPU_vflnb:
        return emit(e, LIR_select_i32, to, op == QPU_vflna ? REG_A : REG_B, zero,
                    constant(e, 0x10001));
    case QPU_umul24:
    case QPU_smul24:
    case QPU_multop: return multiply_24(e, w, to);
    case QPU_eidx: return REG_FIRST_ROW + ROW_LANE;
    case QPU_fdx: return difference(e, w, to, 1);
    case QPU_fdy: return difference(e, w, to, 2);
    case QPU_rotq: return rotate_down(e, w, to, 4);
    case QPU_rot: return rotate_down(e, w, to, QPU_LANES);
    case QPU_shuffle: return EMIT2(e, shuffle_i32, to, as_row(e, w->a, spare), w->b);
    case QPU_vpack:
    case QPU_v8pack:
    case QPU_v10pack: return pack_integers(e, w, to);
    case QPU_recip:
    case QPU_rsqrt:
    case QPU_rsqrt2: return special_function(e, op, to, w->a, spare);
    case QPU_setmsf:
        spare = as_row(e, w->a, spare);
        call(e, HELP_SET_LIVE, 0, spare, lanes_for(e, w->alu->condition), 0);
        return zero;
    case QPU_tmuwt: /* accesses are done as soon as they start */
    case QPU_nop:
    case QPU_nop42:
    case QPU_mul_nop: return zero;
    default: return compute_by_helper(e, w, to);
    }
}

enum flag { FLAG_Z, FLAG_N, FLAG_C };

/* Into REG_TEST. The operands are still as they were. */
static void test_result(struct qpu_emitter *e, const struct work *w)
{
    static const enum lir_op COMPARISONS[] = {LIR_eq_f32, LIR_lt_f32, LIR_le_f32};
    enum qpu_op op = w->alu->op;
    enum flag flag = w->alu->flags < FIRST_UPDATE ? w->alu->flags - 1 : w->alu->flags / 4 - 1;
    lir_reg zero = constant(e, 0);
    if (qpu_rows[op].result == IS_FLOAT)
        emit(e, COMPARISONS[flag], REG_TEST, op == QPU_fcmp ? w->a : w->value,
             op == QPU_fcmp ? w->b : zero, 0);
    else if (flag != FLAG_C)
        emit(e, flag == FLAG_Z ? LIR_eq_i32 : LIR_lt_i32, REG_TEST, w->value, zero, 0);
    else if (qpu_rows[op].meaning == LIR_add_i32)
        EMIT2(e, ult_i32, REG_TEST, w->value, w->a);
    else if (qpu_rows[op].meaning == LIR_sub_i32)
        EMIT2(e, ult_i32, REG_TEST, w->a, w->b);
    else if (op >= QPU_min && op <= QPU_umax)
        emit(e, op <= QPU_max ? LIR_lt_i32 : LIR_ult_i32, REG_TEST, w->b, w->a, 0);
    else
        EMIT1(e, mov_mask, REG_TEST, REG_NO_LANES);
}

static void write_flags(struct qpu_emitter *e, unsigned flags)
{
    enum { AND, AND_NOT, NOR_NOT, NOR };
    if (flags < FIRST_UPDATE) {
        EMIT1(e, mov_mask, REG_B, REG_A);
        EMIT1(e, mov_mask, REG_A, REG_TEST);
        return;
    }
    if (flags % 4 == AND_NOT || flags % 4 == NOR)
        EMIT2(e, xor_mask, REG_TEST, REG_TEST, REG_ALL_LANES);
    if (flags % 4 >= NOR_NOT)
        EMIT2(e, xor_mask, REG_A, REG_A, REG_ALL_LANES);
    EMIT2(e, and_mask, REG_A, REG_A, REG_TEST);
}

/* The other half of the place is kept. */
static lir_reg pack_half(struct qpu_emitter *e, struct qpu_operand result, lir_reg value,
                         lir_reg scratch)
{
    bool is_high = result.modifier == HIGH_HALF;
    EMIT1(e, f16_from_f32, scratch, value);
    if (is_high)
        EMIT2(e, shl_i32, scratch, scratch, constant(e, 16));
    if (result.place > AT_R5)
        return scratch;
    return EMIT2(e, or_i32, scratch, scratch,
                 EMIT2(e, and_i32, scratch + 1, reg_at(result.place),
                       constant(e, is_high ? 0xffff : 0xffff0000)));
}

static void write_place(struct qpu_emitter *e, const struct qpu_inst *inst,
                        struct qpu_operand result, enum qpu_condition condition, lir_reg value,
                        lir_reg scratch)
{
    static const enum qpu_op FUNCTIONS[] = {QPU_recip, QPU_rsqrt, QPU_exp,
                                            QPU_log,   QPU_sin,   QPU_rsqrt2};
    unsigned place = result.place;
    if (place == AT_NOTHING)
        return;
    if (result.modifier)
        value = pack_half(e, result, value, scratch);
    if (place >= AT_recip && place <= AT_rsqrt2) {
        value = special_function(e, FUNCTIONS[place - AT_recip], scratch, value, scratch);
        place = AT_R4;
    } else if (place == AT_R5 || place == AT_r5rep) {
        lir_reg to = condition ? scratch : reg_at(inst->spread_place);
        if (is_row(value) && place == AT_R5)
            value = shuffle(e, to, value, LIR_and_i32, constant(e, ~3U), scratch + 1);
        else if (is_row(value))
            value = EMIT2(e, shuffle_i32, to, value, constant(e, 0));
        place = inst->spread_place;
    }
    if (place == AT_syncb)
        EMIT1(e, mov_mask, REG_YIELDS, REG_ALL_LANES);
    if (place > AT_R5) {
        value = as_row(e, value, scratch);
        call(e, HELP_WRITE, place, value, lanes_for(e, condition), 0);
    } else if (condition) {
        EMIT2(e, merge_i32, reg_at(place), lanes_for(e, condition), value);
    } else if (value != reg_at(place)) {
        EMIT1(e, mov_i32, reg_at(place), value);
    }
}

/* One accumulator among the operands is enough to turn the result over all lanes. */
static bool rotates_in_quads(const struct qpu_alu *alu)
{
    bool reads_rf = false, reads_accumulator = false;
    for (unsigned i = 0; i < qpu_source_count(alu->op); i++) {
        reads_rf |= alu->source[i].place < AT_R0;
        reads_accumulator |= alu->source[i].place >= AT_R0 && alu->source[i].place <= AT_R5;
    }
    return reads_rf && !reads_accumulator;
}

static lir_reg rotate(struct qpu_emitter *e, const struct qpu_inst *inst, const struct work *w,
                      lir_reg to)
{
    lir_reg by = reg_at(AT_IMMEDIATE + inst->rotation), from = w->scratch + 2, quad = from + 1,
            lane = REG_FIRST_ROW + ROW_LANE;
    if (!is_row(w->value))
        return w->value;
    if (!inst->rotation)
        by = EMIT2(e, shuffle_i32, from, reg_at(AT_R5), constant(e, 0));
    if (!rotates_in_quads(w->alu))
        return shuffle(e, to, w->value, LIR_sub_i32, by, from);
    EMIT2(e, and_i32, from, EMIT2(e, sub_i32, from, lane, by), constant(e, 3));
    EMIT2(e, or_i32, from, from, EMIT2(e, and_i32, quad, lane, constant(e, ~3U)));
    return EMIT2(e, shuffle_i32, to, w->value, from);
}

/* What goes into the flags turns with the result. */
static void rotate_work(struct qpu_emitter *e, const struct qpu_inst *inst, struct work *w,
                        lir_reg to)
{
    w->value = rotate(e, inst, w, to);
    if (!w->alu->flags)
        return;
    struct work test = *w;
    lir_reg zero = constant(e, 0);
    test.value = emit(e, LIR_select_i32, w->scratch + 1, REG_TEST, constant(e, 1), zero);
    EMIT2(e, ne_i32, REG_TEST, rotate(e, inst, &test, test.value), zero);
}

/* Rotating into r5rep is the usual way to spread one lane over all, and takes a single op. */
static bool is_broadcast(const struct qpu_inst *inst)
{
    const struct qpu_alu *mul = &inst->alu[QPU_MUL];
    return inst->rotation && mul->op == QPU_mov && mul->result.place == AT_r5rep &&
           mul->source[0].place < AT_IMMEDIATE && !mul->condition && !mul->flags;
}

/* Returns the work that is left: none. */
static struct work broadcast(struct qpu_emitter *e, const struct qpu_alu *mul, uint32_t rotation)
{
    static const struct qpu_alu NOP = {QPU_mul_nop, .result = {AT_NOTHING}};
    uint32_t lane = -rotation % (rotates_in_quads(mul) ? 4 : QPU_LANES);
    EMIT2(e, shuffle_i32, reg_at(AT_R5), reg_at(mul->source[0].place), constant(e, lane));
    return (struct work){&NOP};
}

/* All operands are read before any place changes. So a unit computes straight into its place only
 * if the other unit, and the flags, have no more use for the old value. */
static struct work run_unit(struct qpu_emitter *e, const struct qpu_inst *inst, enum qpu_unit unit)
{
    const struct qpu_alu *alu = &inst->alu[unit], *other = &inst->alu[!unit];
    struct work w = {alu, REG_FIRST_ROW + ROW_SCRATCH + unit * SCRATCH_ROWS};
    unsigned place = alu->result.place, sources = qpu_source_count(alu->op);
    w.a = sources > 0 ? read_operand(e, alu->source[0], w.scratch) : 0;
    w.b = sources > 1 ? read_operand(e, alu->source[1], w.scratch + 1) : 0;
    bool is_needed = other->result.place == place;
    for (unsigned i = 0; unit == QPU_ADD && i < qpu_source_count(other->op); i++)
        is_needed |= other->source[i].place == place;
    bool is_direct =
        place < AT_R5 && !is_needed && !alu->condition && !alu->flags && !alu->result.modifier;
    lir_reg to = is_direct ? reg_at(place) : w.scratch + RESULT_SCRATCH;

    w.value = compute(e, &w, to);
    if (alu->flags)
        test_result(e, &w);
    if (unit == QPU_MUL && inst->signals & SIG_rot)
        rotate_work(e, inst, &w, to);
    /* A mere move has left its value in a place, which may change before it is written. */
    if (w.value != to && w.value <= reg_at(AT_R5) &&
        (is_direct || qpu_writes(inst, w.value - REG_FIRST_ROW, w.value - REG_FIRST_ROW) ||
         (w.value == reg_at(AT_R4) && qpu_writes(inst, AT_recip, AT_rsqrt2))))
        w.value = EMIT1(e, mov_i32, to, w.value);
    return w;
}

/* Signals load before the units write, so that they see the queues and streams as they were. */
static void emit_units(struct qpu_emitter *e, const struct qpu_inst *inst)
{
    struct work add = run_unit(e, inst, QPU_ADD);
    struct work mul = is_broadcast(inst) ? broadcast(e, &inst->alu[QPU_MUL], inst->rotation)
                                         : run_unit(e, inst, QPU_MUL);
    unsigned with_place = inst->signals & SIGS_WITH_PLACE,
             spread = inst->signals & (SIG_ldunif | SIG_ldunifa);
    lir_reg loaded = inst->signal_place < AT_R5 ? reg_at(inst->signal_place) : add.scratch + 3;
    if (with_place)
        call(e, HELP_LOAD, with_place, 0, 0, loaded);
    if (inst->signals & SIG_wrtmuc)
        call(e, HELP_CONFIGURE, 0, 0, 0, 0);
    if (spread)
        call(e, HELP_LOAD, spread, 0, 0, reg_at(inst->spread_place));

    write_place(e, inst, add.alu->result, add.alu->condition, add.value, add.scratch);
    write_place(e, inst, mul.alu->result, mul.alu->condition, mul.value, mul.scratch);
    if (with_place)
        write_place(e, inst, (struct qpu_operand){inst->signal_place}, ALWAYS, loaded, add.scratch);
    if (add.alu->flags || mul.alu->flags)
        write_flags(e, add.alu->flags | mul.alu->flags);
}

void qpu_emit_nothing(struct qpu_emitter *e)
{
    EMIT1(e, mov_mask, REG_TEST, REG_NO_LANES);
}

void qpu_emit_alu(struct qpu_emitter *e, const struct qpu_inst *inst)
{
    uint32_t before = e->program->insts.count;
    emit_units(e, inst);
    if (e->program->insts.count == before)
        qpu_emit_nothing(e);
}

void qpu_emit_rejection(struct qpu_emitter *e)
{
    call(e, HELP_REJECT, 0, 0, 0, 0);
}

void qpu_emit_branch(struct qpu_emitter *e, const struct qpu_branch *branch)
{
    enum qpu_test test = branch->test;
    lir_reg voters = test <= TEST_NOT_A0 ? REG_LANE_0
                     : branch->ignoring  ? call(e, HELP_LIVE, branch->ignoring, 0, 0, REG_TEST)
                                         : REG_ALL_LANES;
    EMIT2(e, and_mask, REG_VOTES, voters,
          lanes_for(e, test == TEST_ALL || test == TEST_ANY_NOT ? IF_NOT_A : IF_A));
    if (branch->links || branch->moves_uniforms || branch->target > TO_RELATIVE)
        call(e, HELP_BRANCH, qpu_decision_of(branch), reg_at(branch->reg), REG_VOTES, 0);
}
