/* One instruction as lane-IR ops. */
#include "engine/underflow.h"
#include "target/vortex/isa/emitter.h"

static const uint32_t FLOAT_ONE = 0x3f800000, FLOAT_SIGN = 0x80000000;

static void add_register(struct emitter *e, struct lir_reg_info info)
{
    e->failed |= !ARRAY_PUSH(e->program->regs, info);
}

void emit_registers(struct emitter *e)
{
    e->program->machine_regs = SCRATCH;
    e->program->keeps_flags = true;
    add_register(e, (struct lir_reg_info){0});
    for (lir_reg reg = RV_FIRST_ROW; reg < CONDITION; reg++)
        add_register(e, (struct lir_reg_info){reg < WIDE_SCRATCH ? LIR_VECTOR32 : LIR_VECTOR64});
    add_register(e, (struct lir_reg_info){LIR_MASK_REG});
    for (lir_reg reg = SCALAR_SCRATCH; reg < ALL_LANES; reg++)
        add_register(e, (struct lir_reg_info){reg < LANES_SCRATCH ? LIR_SCALAR32 : LIR_SCALAR64});
    add_register(e, (struct lir_reg_info){LIR_MASK_REG, LIR_CONSTANT, UINT64_MAX});
}

void emit(struct emitter *e, struct lir_inst inst)
{
    inst.guest = e->guest;
    e->failed |= !ARRAY_PUSH(e->program->insts, inst);
}

static lir_reg constant_of(struct emitter *e, enum lir_class class, uint64_t value)
{
    for (lir_reg reg = FIRST_CONSTANT; reg < e->program->regs.count; reg++)
        if (e->program->regs.at[reg].value == value && e->program->regs.at[reg].class == class)
            return reg;
    add_register(e, (struct lir_reg_info){class, LIR_CONSTANT, value});
    return e->program->regs.count - 1;
}

lir_reg constant(struct emitter *e, uint32_t value)
{
    return constant_of(e, LIR_SCALAR32, value);
}

lir_reg wide_constant(struct emitter *e, uint64_t value)
{
    return constant_of(e, LIR_SCALAR64, value);
}

static lir_reg second_source(struct emitter *e)
{
    return e->inst->has_imm ? constant(e, e->inst->imm) : source(e, 1);
}

void write_row(struct emitter *e, unsigned row, struct lir_inst inst)
{
    row = row == RV_UPPER_HALF ? 0 : row;
    bool merges = row && e->variant & VARIANT_PARTIAL, only_moves = inst.op == LIR_mov_i32;
    inst.result = row && !merges ? RV_FIRST_ROW + row : RESULT_SCRATCH;
    if (!merges || !only_moves)
        emit(e, inst);
    if (merges)
        EMIT(e, LIR_merge_i32, .result = RV_FIRST_ROW + row,
             .operand = {ALL_LANES, only_moves ? inst.operand[0] : RESULT_SCRATCH});
}

static void write_result(struct emitter *e, enum lir_op op, lir_reg a, lir_reg b, lir_reg c)
{
    write_row(e, e->inst->rd, (struct lir_inst){(uint16_t)op, .operand = {a, b, c}});
}

static void write_upper(struct emitter *e, enum lir_op op, lir_reg a, lir_reg b, lir_reg c)
{
    write_row(e, e->inst->rd + RV_UPPER_HALF,
              (struct lir_inst){(uint16_t)op, .operand = {a, b, c}});
}

/* After a result of 32 bits: an f register is marked as holding a float, and RV64 extends the sign.
 */
static void widen_result(struct emitter *e)
{
    unsigned rd = e->inst->rd;
    if (rd >= RV_F0 && e->variant & VARIANT_DOUBLES)
        write_upper(e, LIR_mov_i32, constant(e, UINT32_MAX), 0, 0);
    else if (rd < RV_F0 && e->is_64)
        write_upper(e, LIR_shr_i32, RV_FIRST_ROW + rd, constant(e, 31), 0);
}

static void write_condition(struct emitter *e)
{
    lir_reg one = constant(e, 1);
    write_result(e, LIR_select_i32, CONDITION, one, constant(e, 0));
    widen_result(e);
}

static void list_operand(struct emitter *e, unsigned reg, uint32_t *count)
{
    unsigned halves = !reg ? 0 : reg >= RV_F0 || e->is_64 ? 2 : 1;
    for (unsigned half = 0; half < halves; half++)
        e->failed |=
            !ARRAY_PUSH(e->program->call_operands, RV_FIRST_ROW + reg + half * RV_UPPER_HALF);
    *count += halves;
}

/* The tensor unit's are in fixed registers. */
static void list_fragments(struct emitter *e, uint32_t *count)
{
    for (unsigned reg = RV_F0; rv_kind_of(e->inst) == RV_TENSOR && reg < RV_REGISTERS; reg++)
        list_operand(e, reg, count);
}

void emit_helper(struct emitter *e, uint32_t flags)
{
    struct lir_call call = {(e->guest - 1) | flags, e->program->call_operands.count};
    if (!flags) {
        for (unsigned i = 0; i < 3; i++)
            list_operand(e, e->inst->op == RV_wgmma ? RV_A0 + i : e->inst->rs[i], &call.reads);
        list_fragments(e, &call.reads);
        list_operand(e, e->inst->rd, &call.writes);
        list_fragments(e, &call.writes);
    }
    EMIT(e, LIR_call, .imm = e->program->calls.count);
    e->failed |= !ARRAY_PUSH(e->program->calls, call);
}

/* The helper looks out for a stack overflow. */
static bool may_grow_stack(const struct rv_inst *inst)
{
    bool is_shrinking = inst->rs[0] == RV_SP && (int32_t)inst->imm >= 0;
    return inst->rd == RV_SP &&
           (inst->op == RV_add || inst->op == RV_sub || (inst->op == RV_addi && !is_shrinking));
}

static void emit_word_alu(struct emitter *e, enum lir_op op)
{
    const struct rv_inst *inst = e->inst;
    if (op == LIR_mov_i32 || (inst->op == RV_addi && !inst->imm))
        write_result(e, LIR_mov_i32, source(e, 0), 0, 0);
    else if (inst->op == RV_addi && !inst->rs[0])
        write_result(e, LIR_mov_i32, second_source(e), 0, 0);
    else
        write_result(e, op, source(e, 0), second_source(e), 0);
    widen_result(e);
}

static void emit_alu(struct emitter *e, enum lir_op op)
{
    if (may_grow_stack(e->inst))
        emit_helper(e, 0);
    else
        (e->inst->is_wide ? emit_wide_alu : emit_word_alu)(e, op);
}

static void emit_upper(struct emitter *e)
{
    const struct rv_inst *inst = e->inst;
    uint64_t pc = inst->pc | (e->variant & VARIANT_HIGH ? UINT64_C(1) << 32 : 0);
    uint64_t value = (uint64_t)(int32_t)inst->imm + (inst->op == RV_auipc ? pc : 0);
    emit_result(e, constant(e, (uint32_t)value), (uint32_t)(value >> 32));
}

static void emit_multiply_high(struct emitter *e)
{
    const lir_reg a = WIDE_SCRATCH, b = WIDE_SCRATCH + 1;
    compute(e, a, e->inst->op == RV_mulhu ? LIR_i64_from_u32 : LIR_i64_from_i32, source(e, 0), 0);
    compute(e, b, e->inst->op == RV_mulh ? LIR_i64_from_i32 : LIR_i64_from_u32, source(e, 1), 0);
    compute(e, a, LIR_mul_i64, a, b);
    compute(e, a, LIR_ushr_i64, a, wide_constant(e, 32));
    write_result(e, LIR_i32_from_i64, a, 0, 0);
}

static void emit_choice(struct emitter *e)
{
    lir_reg zero = constant(e, 0);
    if (e->inst->op == RV_czero_eqz || e->inst->op == RV_czero_nez) {
        lir_reg bits = source(e, 1);
        bits = e->is_64 ? compute(e, SCRATCH, LIR_or_i32, bits, bits + RV_UPPER_HALF) : bits;
        compute(e, CONDITION, e->inst->op == RV_czero_eqz ? LIR_eq_i32 : LIR_ne_i32, bits, zero);
        write_result(e, LIR_select_i32, CONDITION, zero, source(e, 0));
        if (e->is_64)
            write_upper(e, LIR_select_i32, CONDITION, zero, source(e, 0) + RV_UPPER_HALF);
    } else {
        compute(e, CONDITION, LIR_ne_i32, source(e, 0), zero);
        write_result(e, LIR_select_i32, CONDITION, source(e, 1), source(e, 2));
    }
}

/* With its address, and nothing else yet. */
static struct lir_inst access_of(struct emitter *e, enum lir_op op)
{
    return e->is_64 ? (struct lir_inst){(uint16_t)op, .operand = {emit_wide_address(e)}}
                    : (struct lir_inst){(uint16_t)op, .operand = {source(e, 0)}, e->inst->imm};
}

static void emit_load(struct emitter *e, enum lir_op op)
{
    const struct rv_inst *inst = e->inst;
    struct lir_inst load = access_of(e, op);
    if (inst->op == RV_lb || inst->op == RV_lh) {
        load.result = SCRATCH;
        emit(e, load);
        write_result(e, LIR_sext_i32, SCRATCH, constant(e, lir_access_size(op) * 8), 0);
    } else {
        write_row(e, inst->rd, load);
    }
    load.imm += 4;
    if (rv_access_size(inst) == 8)
        write_row(e, inst->rd + RV_UPPER_HALF, load);
    else if (inst->op == RV_lwu)
        write_upper(e, LIR_mov_i32, constant(e, 0), 0, 0);
    else
        widen_result(e);
}

static void emit_store(struct emitter *e, enum lir_op op)
{
    struct lir_inst store = access_of(e, op);
    for (unsigned half = 0; half < divide_up(rv_access_size(e->inst), 4); half++, store.imm += 4) {
        store.operand[1] = source(e, 1) + half * RV_UPPER_HALF;
        emit(e, store);
    }
}

/* The result is the first operand, with its sign flipped where it has to change. */
static void emit_sign(struct emitter *e)
{
    lir_reg a = source(e, 0), flips = source(e, 1);
    if (e->inst->op == RV_fsgnj && a == flips) {
        write_result(e, LIR_mov_i32, a, 0, 0);
        return;
    }
    if (e->inst->op != RV_fsgnjx)
        flips = compute(e, SCRATCH, LIR_xor_i32, a, flips);
    if (e->inst->op == RV_fsgnjn)
        flips = compute(e, SCRATCH, LIR_xor_i32, flips, constant(e, FLOAT_SIGN));
    flips = compute(e, SCRATCH, LIR_and_i32, flips, constant(e, FLOAT_SIGN));
    write_result(e, LIR_xor_i32, a, flips, 0);
}

/* The host's flags are the guest's, so inactive lanes get an operand that raises none. */
static lir_reg real_operand(struct emitter *e, unsigned index)
{
    enum rv_op op = e->inst->op;
    lir_reg reg = source(e, index), scratch = SCRATCH + index;
    if (e->variant & VARIANT_PARTIAL) {
        EMIT(e, LIR_select_i32, .result = scratch, {ALL_LANES, reg, constant(e, FLOAT_ONE)});
        reg = scratch;
    }
    bool negates = op == RV_fnmadd   ? index != 1
                   : op == RV_fnmsub ? index == 0
                                     : op == RV_fmsub && index == 2;
    return negates ? compute(e, scratch, LIR_xor_i32, reg, constant(e, FLOAT_SIGN)) : reg;
}

static void emit_real(struct emitter *e, enum lir_op op)
{
    enum rounding rounding = e->inst->rounding;
    bool rounds_as_host = rounding == DYNAMIC_ROUNDING ? !(e->variant & VARIANT_ROUNDING)
                                                       : rounding == TO_NEAREST_EVEN;
    if (!op || !rounds_as_host || e->variant & VARIANT_DOUBLES) {
        emit_helper(e, 0);
        return;
    }
    lir_reg operands[3] = {0};
    for (unsigned i = 0; i < 3 && lir_ops[op].operand[i]; i++)
        operands[i] = real_operand(e, i);
    if (lir_ops[op].result == LIR_MASK) {
        compute(e, CONDITION, op, operands[0], operands[1]);
        write_condition(e);
    } else if (HOST_UNDERFLOWS_EARLY && op == LIR_mul_f32) {
        write_result(e, LIR_signaling_fma_f32, operands[0], operands[1], constant(e, FLOAT_SIGN));
    } else {
        write_result(e, op, operands[0], operands[1], operands[2]);
    }
}

void emit_comparison(struct emitter *e)
{
    enum lir_op op = rv_rows[e->inst->op].meaning;
    if (e->is_64)
        emit_wide_comparison(e, op);
    else
        compute(e, CONDITION, op, source(e, 0),
                rv_kind_of(e->inst) == RV_SET ? second_source(e) : source(e, 1));
}

void emit_other_target(struct emitter *e, uint32_t target)
{
    compute(e, CONDITION, LIR_ne_i32, source(e, 0), constant(e, target - e->inst->imm));
}

void emit_result(struct emitter *e, lir_reg value, uint32_t upper)
{
    write_result(e, LIR_mov_i32, value, 0, 0);
    if (e->is_64)
        write_upper(e, LIR_mov_i32, constant(e, upper), 0, 0);
}

/* Instructions are counted as their block ends, so a counter is right only after the translation.
 */
bool ends_translation(const struct rv_inst *inst, unsigned variant)
{
    if (rv_kind_of(inst) == RV_CSR)
        return rv_is_counter(inst->imm) ||
               (rv_writes_csr(inst) && (inst->imm == CSR_frm || inst->imm == CSR_fcsr));
    return rv_kind_of(inst) == RV_CONTROL || (inst->op == RV_jal && inst->rd) ||
           (inst->is_double && !(variant & VARIANT_DOUBLES));
}

void emit_instruction(struct emitter *e)
{
    const struct rv_inst *inst = e->inst;
    enum lir_op op = rv_rows[inst->op].meaning;
    switch (rv_kind_of(inst)) {
    case RV_ALU: emit_alu(e, op); break;
    case RV_SET:
        emit_comparison(e);
        write_condition(e);
        break;
    case RV_UPPER: emit_upper(e); break;
    case RV_MULTIPLY_HIGH: e->is_64 ? emit_helper(e, 0) : emit_multiply_high(e); break;
    case RV_CHOOSE: emit_choice(e); break;
    case RV_LOAD: emit_load(e, op); break;
    case RV_STORE: emit_store(e, op); break;
    case RV_FENCE: EMIT(e, LIR_fence); break;
    case RV_NOTHING: compute(e, CONDITION, LIR_mov_mask, CONDITION, 0); break; /* to be counted */
    case RV_SIGN: e->variant &VARIANT_DOUBLES ? emit_helper(e, 0) : emit_sign(e); break;
    case RV_REAL: emit_real(e, op); break;
    default: emit_helper(e, 0);
    }
}
