/* Calls of primitives. All other functions have been inlined, so they are errors. */
#include "compiler/lower/lowering.h"

static void lower_printf(struct lowering *l, LLVMValueRef call, lir_reg *result)
{
    ARRAY(lir_reg) operands = {0};
    l->is_uniform = false; /* the result is, but not the arguments */
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        part_list shape = shape_of(l, LLVMTypeOf(operand_of(call, i)));
        const lir_reg *value = parts_of(l, operand_of(call, i));
        EACH (part, shape) {
            lir_reg operand = part->is_real ? real_resize(l, *value, part->bits, 64) : *value;
            PUSH(operands, operand);
            value++;
        }
        ARRAY_FREE(shape);
    }
    emit_call(l, HELPER_PRINTF, operands.at, operands.count, 0);
    ARRAY_FREE(operands);
    *result = constant(l, 32, 0);
}

typedef ARRAY(lir_reg) reg_list;

/* Adds to some operands the parts of the call's arguments from `first` on, and then of its result.
 * Gives the index of the call. */
static uint32_t add_helper_call(struct lowering *l, LLVMValueRef call, enum helper helper,
                                reg_list operands, unsigned first, lir_reg *result)
{
    for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++)
        for (unsigned part = 0; part < part_count(LLVMTypeOf(operand_of(call, i))); part++)
            PUSH(operands, operand_part(l, call, i, part));
    unsigned reads = operands.count;
    part_list shape = shape_of(l, LLVMTypeOf(call));
    EACH (part, shape) {
        *result = new_reg(l, class_for(part->bits, !l->is_uniform));
        PUSH(operands, *result++);
    }
    uint32_t index = add_call(l, helper, operands.at, reads, shape.count);
    ARRAY_FREE(shape);
    ARRAY_FREE(operands);
    return index;
}

static void lower_helper(struct lowering *l, LLVMValueRef call, enum helper helper, lir_reg *result)
{
    append(l, (struct lir_inst){LIR_call,
                                .imm = add_helper_call(l, call, helper, (reg_list){0}, 0, result)});
}

/* Whether the checker may let native code do it without a call. */
static bool may_use_window(const struct check_site *site)
{
    return site->op == CHECK_LOAD && site->variable && !site->is_pointer && !site->is_cas_load &&
           !(site->size & (site->size - 1)) &&
           (site->space == LIR_GLOBAL || (site->space == LIR_LOCAL && site->is_alone));
}

static void lower_check(struct lowering *l, LLVMValueRef call, lir_reg *result)
{
    uint32_t number = (uint32_t)LLVMConstIntGetZExtValue(operand_of(call, 0));
    const struct check_site *site = &l->kernel->checks.sites.at[number];
    reg_list address = {0};
    if (check_moves_value(site->op)) {
        guard_pointer(l, operand_of(call, 1), HELPER_CHECK_POINTER);
        PUSH(address, low_word_of(l, operand_of(call, 1), false));
    }
    struct lir_inst inst = {LIR_call, .imm = add_helper_call(l, call, HELPER_CHECK + number,
                                                             address, 1 + address.count, result)};
    struct lir_call *made = &l->program->calls.at[inst.imm];
    if (check_is_guard(site->op)) {
        inst.op = bits_of(l, operand_of(call, 1)) == 64 ? LIR_guard_i64 : LIR_guard_i32;
        memcpy(inst.operand, l->program->call_operands.at + made->first, sizeof inst.operand);
    }
    if (may_use_window(site))
        made->load =
            (struct lir_window_load){site->variable, (uint8_t)site->size, (uint8_t)site->count,
                                     (uint8_t)MIN(site->alignment, 128U), site->space == LIR_LOCAL};
    append(l, inst);
}

static void lower_barrier(struct lowering *l)
{
    label after = new_label(l);
    end_block(l, (struct lir_inst){LIR_barrier}, after, 0);
    start_block(l, after);
}

static lir_reg lower_ballot(struct lowering *l, LLVMValueRef call)
{
    struct lir_inst ballot = {LIR_ballot, .operand = {operand_part(l, call, 0, 0)}};
    ballot.result = new_reg(l, LIR_SCALAR64);
    append(l, ballot);
    return ballot.result;
}

static lir_reg lower_shuffle(struct lowering *l, LLVMValueRef call)
{
    lir_reg value = operand_part(l, call, 0, 0), lane = operand_part(l, call, 1, 0);
    if (!lir_is_vector(l->program, value))
        return value;
    lir_reg moved = new_reg(l, LIR_VECTOR32);
    append(l, (struct lir_inst){LIR_shuffle_i32, .result = moved, .operand = {value, lane}});
    return l->is_uniform ? emit1(l, LIR_mov_i32, moved) : moved;
}

void lower_call(struct lowering *l, LLVMValueRef call, lir_reg *result)
{
    switch (primitive_of(call)) {
    case PRIMITIVE_LOCAL_ID:
        *result = input_reg(l, LIR_LOCAL_ID, LIR_VECTOR32, axis_of(call));
        break;
    case PRIMITIVE_GROUP_ID:
        *result = input_reg(l, LIR_GROUP_ID, LIR_SCALAR32, axis_of(call));
        break;
    case PRIMITIVE_GROUP_SIZE:
        *result = input_reg(l, LIR_GROUP_SIZE, LIR_SCALAR32, axis_of(call));
        break;
    case PRIMITIVE_GROUP_ORIGIN:
        *result = input_reg(l, LIR_GROUP_ORIGIN, LIR_SCALAR32, axis_of(call));
        break;
    case PRIMITIVE_CHECK: lower_check(l, call, result); break;
    case PRIMITIVE_BARRIER: lower_barrier(l); break;
    case PRIMITIVE_FENCE: append(l, (struct lir_inst){LIR_fence}); break;
    case PRIMITIVE_PRINTF: lower_printf(l, call, result); break;
    case PRIMITIVE_READ_IMAGE: lower_helper(l, call, HELPER_READ_IMAGE, result); break;
    case PRIMITIVE_WRITE_IMAGE: lower_helper(l, call, HELPER_WRITE_IMAGE, result); break;
    case PRIMITIVE_QUERY_IMAGE: lower_helper(l, call, HELPER_QUERY_IMAGE, result); break;
    case PRIMITIVE_SPECIAL: *result = lower_special(l, call); break;
    case PRIMITIVE_LANE: *result = input_reg(l, LIR_LANE, LIR_VECTOR32, 0); break;
    case PRIMITIVE_WARP: *result = input_reg(l, LIR_WARP, LIR_SCALAR32, 0); break;
    case PRIMITIVE_LANES: *result = input_reg(l, LIR_LANES, LIR_SCALAR32, 0); break;
    case PRIMITIVE_BALLOT: *result = lower_ballot(l, call); break;
    case PRIMITIVE_SHUFFLE:
    case PRIMITIVE_BROADCAST: *result = lower_shuffle(l, call); break;
    case PRIMITIVE_NONE:
    case PRIMITIVE_COUNT:
        if (!LLVMIsAIntrinsicInst(call))
            reject_undefined(call);
        lower_intrinsic(l, call, result);
    }
}
