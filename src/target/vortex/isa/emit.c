/* One instruction as lane-IR ops. */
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

static lir_reg second_source(struct emitter *e)
{
    return e->inst->has_imm ? constant(e, e->inst->imm) : source(e, 1);
}

/* Runs an op so that its result reaches only the active lanes of a row, and never x0. */
static void write_row(struct emitter *e, unsigned row, struct lir_inst inst)
{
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

static void write_condition(struct emitter *e)
{
    lir_reg one = constant(e, 1);
    write_result(e, LIR_select_i32, CONDITION, one, constant(e, 0));
}

/* An instruction that has written a float marks the register as holding one. */
static void box_result(struct emitter *e)
{
    if (e->inst->rd >= RV_F0 && e->variant & VARIANT_DOUBLES)
        write_row(e, e->inst->rd + RV_UPPER_HALF,
                  (struct lir_inst){LIR_mov_i32, .operand = {constant(e, UINT32_MAX)}});
}

static void list_operand(struct emitter *e, unsigned reg, uint32_t *count)
{
    for (unsigned row = reg; reg && row < RV_ROWS; row += reg < RV_F0 ? RV_ROWS : RV_UPPER_HALF) {
        e->failed |= !ARRAY_PUSH(e->program->call_operands, RV_FIRST_ROW + row);
        ++*count;
    }
}

static void emit_helper(struct emitter *e)
{
    struct lir_call call = {e->guest - 1, e->program->call_operands.count};
    for (unsigned i = 0; i < 3; i++)
        list_operand(e, e->inst->rs[i], &call.reads);
    list_operand(e, e->inst->rd, &call.writes);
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

static void emit_alu(struct emitter *e, enum lir_op op)
{
    const struct rv_inst *inst = e->inst;
    if (may_grow_stack(inst))
        emit_helper(e);
    else if (op == LIR_mov_i32 || (inst->op == RV_addi && !inst->imm))
        write_result(e, LIR_mov_i32, source(e, 0), 0, 0);
    else if (inst->op == RV_addi && !inst->rs[0])
        write_result(e, LIR_mov_i32, second_source(e), 0, 0);
    else
        write_result(e, op, source(e, 0), second_source(e), 0);
    box_result(e);
}

static void emit_multiply_high(struct emitter *e)
{
    const lir_reg a = WIDE_SCRATCH, b = WIDE_SCRATCH + 1;
    compute(e, a, e->inst->op == RV_mulhu ? LIR_i64_from_u32 : LIR_i64_from_i32, source(e, 0), 0);
    compute(e, b, e->inst->op == RV_mulh ? LIR_i64_from_i32 : LIR_i64_from_u32, source(e, 1), 0);
    compute(e, a, LIR_mul_i64, a, b);
    compute(e, a, LIR_ushr_i64, a, constant_of(e, LIR_SCALAR64, 32));
    write_result(e, LIR_i32_from_i64, a, 0, 0);
}

static void emit_choice(struct emitter *e)
{
    lir_reg zero = constant(e, 0);
    if (e->inst->op == RV_czero_eqz || e->inst->op == RV_czero_nez) {
        compute(e, CONDITION, e->inst->op == RV_czero_eqz ? LIR_eq_i32 : LIR_ne_i32, source(e, 1),
                zero);
        write_result(e, LIR_select_i32, CONDITION, zero, source(e, 0));
    } else {
        compute(e, CONDITION, LIR_ne_i32, source(e, 0), zero);
        write_result(e, LIR_select_i32, CONDITION, source(e, 1), source(e, 2));
    }
}

static void emit_load(struct emitter *e, enum lir_op op)
{
    const struct rv_inst *inst = e->inst;
    struct lir_inst load = {(uint16_t)op, .result = SCRATCH, {source(e, 0)}, inst->imm};
    if (inst->op == RV_lb || inst->op == RV_lh) {
        emit(e, load);
        write_result(e, LIR_sext_i32, SCRATCH, constant(e, lir_access_size(op) * 8), 0);
        return;
    }
    write_row(e, inst->rd, load);
    load.imm += 4;
    if (inst->is_double)
        write_row(e, inst->rd + RV_UPPER_HALF, load);
    else
        box_result(e);
}

static void emit_store(struct emitter *e, enum lir_op op)
{
    EMIT(e, op, .operand = {source(e, 0), source(e, 1)}, e->inst->imm);
    if (e->inst->is_double)
        EMIT(e, op, .operand = {source(e, 0), source(e, 1) + RV_UPPER_HALF}, e->inst->imm + 4);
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
        emit_helper(e);
        return;
    }
    lir_reg operands[3] = {0};
    for (unsigned i = 0; i < 3 && lir_ops[op].operand[i]; i++)
        operands[i] = real_operand(e, i);
    if (lir_ops[op].result == LIR_MASK) {
        compute(e, CONDITION, op, operands[0], operands[1]);
        write_condition(e);
    } else {
        write_result(e, op, operands[0], operands[1], operands[2]);
    }
}

void emit_comparison(struct emitter *e)
{
    compute(e, CONDITION, rv_rows[e->inst->op].meaning, source(e, 0), source(e, 1));
}

void emit_other_target(struct emitter *e, uint32_t target)
{
    compute(e, CONDITION, LIR_ne_i32, source(e, 0), constant(e, target - e->inst->imm));
}

void emit_result(struct emitter *e, lir_reg value)
{
    write_result(e, LIR_mov_i32, value, 0, 0);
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
        compute(e, CONDITION, op, source(e, 0), second_source(e));
        write_condition(e);
        break;
    case RV_UPPER:
        write_result(e, LIR_mov_i32, constant(e, inst->imm + (inst->op == RV_auipc ? inst->pc : 0)),
                     0, 0);
        break;
    case RV_MULTIPLY_HIGH: emit_multiply_high(e); break;
    case RV_CHOOSE: emit_choice(e); break;
    case RV_LOAD: emit_load(e, op); break;
    case RV_STORE: emit_store(e, op); break;
    case RV_FENCE: EMIT(e, LIR_fence); break;
    case RV_NOTHING: compute(e, CONDITION, LIR_mov_mask, CONDITION, 0); break; /* to be counted */
    case RV_SIGN: (e->variant & VARIANT_DOUBLES ? emit_helper : emit_sign)(e); break;
    case RV_REAL: emit_real(e, op); break;
    default: emit_helper(e);
    }
}
