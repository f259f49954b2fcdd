#include "target/vortex/timing/classes.h"

#include "target/vortex/core/units.h"

static enum op_class class_of_real(enum rv_op op)
{
    return op == RV_fdiv                          ? CLASS_FLOAT_DIVIDE
           : op == RV_fsqrt                       ? CLASS_ROOT
           : op >= RV_fmadd && op <= RV_fmul      ? CLASS_FLOAT
           : op >= RV_fcvt_w && op <= RV_fcvt_d_s ? CLASS_CONVERT
                                                  : CLASS_COMPARE;
}

static enum op_class class_of_control(enum rv_op op)
{
    return op == RV_join || op == RV_join_1 ? CLASS_JOIN
           : rv_is_barrier(op)              ? CLASS_BARRIER
                                            : CLASS_BRANCH;
}

static enum op_class class_of_custom(const struct rv_inst *inst)
{
    static const enum op_class CLASSES[] = {[HEDDLE_UNIT_ALU] = CLASS_INTEGER,
                                            [HEDDLE_UNIT_FPU] = CLASS_COMPARE,
                                            [HEDDLE_UNIT_SFU] = CLASS_STATUS,
                                            [HEDDLE_UNIT_LSU] = CLASS_LOAD};
    enum op_class class = CLASSES[inst->custom->unit];
    return class == CLASS_LOAD && !inst->rd ? CLASS_STORE : class;
}

static enum op_class class_of(const struct rv_inst *inst, const struct vortex_version *version)
{
    switch (rv_kind_of(inst)) {
    case RV_ALU:
        return inst->op == RV_mul || inst->op == RV_mulw ? CLASS_MULTIPLY
               : inst->op >= RV_fmv_x_w                  ? CLASS_COMPARE
                                                         : CLASS_INTEGER;
    case RV_MULTIPLY_HIGH: return CLASS_MULTIPLY;
    case RV_DIVIDE: return CLASS_DIVIDE;
    case RV_SIGN:
    case RV_REAL: return class_of_real(inst->op);
    case RV_LOAD: return CLASS_LOAD;
    case RV_STORE: return CLASS_STORE;
    case RV_ATOMIC: return inst->op == RV_lr ? CLASS_LOAD : CLASS_ATOMIC;
    case RV_FENCE: return CLASS_FENCE;
    case RV_NOTHING:
        return inst->op == RV_mret    ? CLASS_INTEGER
               : inst->op == RV_wsync ? CLASS_BRANCH
                                      : CLASS_LOAD;
    case RV_PACK: return CLASS_LOAD;
    case RV_TENSOR: return inst->op == RV_tcu_load ? CLASS_LOAD : CLASS_FLOAT;
    case RV_CUSTOM: return class_of_custom(inst);
    case RV_COPY:
    case RV_TEXTURE: return CLASS_STATUS;
    case RV_CSR:
        return version->fpu_csrs_stall && inst->imm <= CSR_fcsr ? CLASS_BRANCH : CLASS_STATUS;
    case RV_BRANCH:
    case RV_JUMP:
    case RV_CONTROL: return class_of_control(inst->op);
    default: return CLASS_INTEGER;
    }
}

/* Each bank of the register file gives one operand in a cycle, even if two are the same. */
static uint8_t bank_conflicts(const struct rv_inst *inst, uint32_t banks)
{
    uint8_t most = 0;
    for (unsigned i = 0; banks && i < COUNT_OF(inst->rs); i++) {
        uint8_t later = 0;
        for (unsigned j = i + 1; inst->rs[i] && j < COUNT_OF(inst->rs); j++)
            later += inst->rs[j] && inst->rs[j] % banks == inst->rs[i] % banks;
        most = MAX(most, later);
    }
    return most;
}

/* From 3.0 on the scoreboard has fflags too, so a warp has one of these under way at most. */
static bool raises_flags(const struct rv_inst *inst)
{
    return rv_kind_of(inst) == RV_REAL && inst->op != RV_fclass;
}

/* The scoreboard also waits for the register that an instruction is about to write. A product of
 * tiles issues once for each step, and its last register stands for all. */
struct timed_op timed_op_of(const struct vortex *vortex, const struct pipeline *pipeline,
                            const struct rv_inst *inst)
{
    enum op_class class = class_of(inst, vortex->version);
    struct timed_op op = {
        .result = inst->rd,
        .operands = {inst->rs[0], inst->rs[1], inst->rs[2], inst->rd},
        .class = (uint8_t)class,
        .extra_cycles = bank_conflicts(inst, pipeline->register_banks),
        .flops = class_flops(class, inst->rs[2] != 0),
        .extra_latency = inst->custom ? (uint16_t)(MAX(inst->custom->latency, 1U) - 1) : 0,
        .drains = inst->op == RV_wsync,
    };
    if (vortex->version->has_dispatcher && raises_flags(inst))
        op.status = FLAGS_REGISTER;
    if (rv_kind_of(inst) == RV_TENSOR && class == CLASS_FLOAT) {
        struct tensor_use use = tensor_use_of(vortex, inst);
        op.result = op.operands[0] = 63U - (unsigned)__builtin_clzll(use.writes | 1);
        op.operands[1] = 63U - (unsigned)__builtin_clzll(use.reads | 1);
        op.extra_cycles = (uint8_t)(use.steps - 1);
        op.flops = 0;
    }
    return op;
}
