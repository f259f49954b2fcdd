#include "compiler/lower/control.h"
#include "compiler/lower/lir_passes.h"

static void lower_instruction(struct lowering *l, LLVMValueRef inst)
{
    lir_reg *result = NEW(lir_reg, part_count(LLVMTypeOf(inst)));
    switch (opcode_of(inst)) {
    case LLVMAlloca: lower_alloca(l, inst, result); break;
    case LLVMLoad: lower_load(l, inst, result); break;
    case LLVMStore: lower_store(l, inst); break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: lower_atomic(l, inst, result); break;
    case LLVMFence: append(l, (struct lir_inst){LIR_fence}); break;
    case LLVMCall: lower_call(l, inst, result); break;
    default: lower_operation(l, inst, result);
    }
    define(l, inst, result);
    lower_low_word(l, inst);
}

/* What is left of an affine value without its strides, which should be uniform. */
static lir_reg without_strides(struct lowering *l, lir_reg value, unsigned bits, struct affine fact)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!fact.stride[axis])
            continue;
        lir_reg id = resize(l, input_reg(l, LIR_LOCAL_ID, LIR_VECTOR32, axis), 32, bits, false);
        lir_reg term = integer_op_with(l, LIR_mul_i32, bits, id, fact.stride[axis]);
        value = integer_op(l, LIR_sub_i32, bits, value, term);
    }
    return value;
}

static void check_fact(struct lowering *l, LLVMValueRef inst)
{
    struct affine fact = divergence_of(l->divergence, inst);
    if (!affine_has_known_strides(fact))
        return;
    l->is_counted = false;
    for (unsigned i = 0; i < part_count(LLVMTypeOf(inst)); i++) {
        lir_reg rest = fact.is_low ? without_strides(l, low_word_of(l, inst, false), 32, fact)
                                   : without_strides(l, parts_of(l, inst)[i],
                                                     integer_bits(LLVMTypeOf(inst)), fact);
        if (lir_is_vector(l->program, rest) || l->program->regs.at[rest].class == LIR_MASK_REG)
            emit_call(l, HELPER_EXPECT_UNIFORM, &rest, 1, 0);
    }
}

static void lower_body(struct lowering *l, uint32_t block)
{
    LLVMValueRef terminator = cfg_terminator(l->cfg, block);
    EACH_INSTRUCTION (inst, l->cfg->blocks.at[block].block) {
        if (inst == terminator)
            break;
        start_instruction(l, inst);
        if (!LLVMIsAPHINode(inst))
            lower_instruction(l, inst);
        if (l->verify)
            check_fact(l, inst);
    }
}

void lower_kernel(struct kernel_info *kernel, const struct cfg *cfg,
                  const struct divergence *divergence, struct constant_data *data, bool verify)
{
    struct lowering l = {
        .kernel = kernel,
        .program = &kernel->program,
        .cfg = cfg,
        .divergence = divergence,
        .data = data,
        .layout = layout_of(cfg->function),
        .verify = verify,
    };
    start_program(&l, cfg->function);
    find_indexing(&l, cfg->function);
    place_global_variables(&l, LLVMGetGlobalParent(cfg->function));
    struct control control = control_start(&l);
    for (uint32_t block = 0; block < cfg->blocks.count; block++) {
        control_enter(&control, block);
        lower_body(&l, block);
        control_leave(&control, block);
    }
    control_finish(&control);
    resolve_labels(&l);

    remove_dead_code(l.program);
    allocate_registers(l.program);
    remove_dead_code(l.program);

    struct diag diag;
    if (!lir_verify(l.program, &diag))
        internal_error("invalid lane IR in kernel %s: %s", kernel->name, diag.message);
}
