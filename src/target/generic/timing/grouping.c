/* Which ops of lane IR take a turn at the issue port. The others pass their operands on. */
#include "target/generic/timing/slices.h"

/* The op after the last one of the instruction that starts there. */
static uint32_t end_of_guest(const struct lir_program *program, uint32_t first)
{
    uint32_t end = first;
    while (end < program->insts.count &&
           program->insts.at[end].guest == program->insts.at[first].guest)
        end++;
    return end;
}

/* The engine computes a half in wider numbers, between conversions that the machine does not need.
 */
static void find_halves(struct timed_kernel *kernel)
{
    const struct lir_program *program = &kernel->info->program;
    uint32_t halves = 0;
    for (uint32_t first = 0, end; first < program->insts.count; first = end) {
        bool widens = false, computes = false;
        end = end_of_guest(program, first);
        for (uint32_t i = first; i < end; i++) {
            widens |= program->insts.at[i].op == LIR_f32_from_f16;
            computes |= kernel->ops[i].flops || kernel->ops[i].class == CLASS_COMPARE;
        }
        for (struct timed_op *op = kernel->ops + first;
             widens && computes && op < kernel->ops + end; op++)
            if (op->class == CLASS_CONVERT)
                op->class = CLASS_FORWARD;
            else if (op->class == CLASS_FLOAT)
                op->class = halves++ % 2 ? CLASS_PAIRED_HALF : CLASS_HALF;
    }
}

static bool computes_in_doubles(const struct lir_program *program, const struct lir_inst *inst)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    return program->guests.at[inst->guest].in_doubles &&
           (info->result == LIR_F64 || info->operand[0] == LIR_F64);
}

static void find_doubles(struct timed_kernel *kernel)
{
    const struct lir_program *program = &kernel->info->program;
    for (uint32_t i = 0; i < program->insts.count; i++) {
        struct timed_op *op = &kernel->ops[i];
        if (computes_in_doubles(program, &program->insts.at[i]))
            op->class = class_mixes[op->class] == MIX_special ? CLASS_DOUBLE_DIVIDE : CLASS_DOUBLE;
    }
}

static bool is_quotient(const struct lir_program *program, const struct lir_inst *inst)
{
    const struct lir_reg_info *dividend = &program->regs.at[inst->operand[0]];
    enum { ONE = 0x3f800000 };
    return inst->op == LIR_div_f32 && (dividend->input != LIR_CONSTANT || dividend->value != ONE);
}

/* The last op stands for all that the special unit does at once. A quotient is a reciprocal and a
 * product. */
static void find_natives(struct timed_kernel *kernel)
{
    const struct lir_program *program = &kernel->info->program;
    const struct pipeline pipeline = pipeline_of(&kernel->profile.machine, NULL);
    for (uint32_t first = 0, end; first < program->insts.count; first = end) {
        end = end_of_guest(program, first);
        if (!program->guests.at[program->insts.at[first].guest].is_native)
            continue;
        for (struct timed_op *op = kernel->ops + first; op < kernel->ops + end; op++) {
            op->flops = op + 1 == kernel->ops + end;
            op->class = op->flops ? CLASS_NATIVE : CLASS_FORWARD;
        }
        if (is_quotient(program, &program->insts.at[end - 1]))
            kernel->ops[end - 1].extra_cycles = (uint8_t)pipeline.classes[CLASS_FLOAT].issue;
    }
}

static bool needs_its_unit(const struct timed_op *op)
{
    return op->class >= CLASS_TEXTURE && op->class != CLASS_FENCE && op->class != CLASS_FORWARD;
}

/* Of the ops that stand for one instruction, only the slowest is issued, unless some access memory
 * or steer the warp. Returns that one. A reciprocal or a root is as fast as any other op. */
static struct timed_op *issue_once(struct timed_op *first, const struct timed_op *end)
{
    struct timed_op *slowest = first;
    for (struct timed_op *op = first; op < end; op++) {
        if (class_mixes[op->class] == MIX_special)
            op->class = CLASS_FLOAT;
        if (needs_its_unit(op) ||
            (!needs_its_unit(slowest) && class_mixes[op->class] >= class_mixes[slowest->class]))
            slowest = op;
    }
    for (struct timed_op *op = first; op < end; op++)
        if (op != slowest && !needs_its_unit(op))
            op->class = CLASS_FORWARD;
    while (slowest > first && slowest[-1].class == slowest->class)
        slowest--; /* the first part of an access stands for all */
    return slowest;
}

/* An instruction holds the issue port equally long whichever of its phases work. */
static void group_machine_code(struct timed_kernel *kernel)
{
    const struct kernel_info *info = kernel->info;
    const struct pipeline pipeline = pipeline_of(&kernel->profile.machine, NULL);
    for (uint32_t first = 0, end; first < info->program.insts.count; first = end) {
        uint32_t guest = info->program.insts.at[first].guest;
        end = end_of_guest(&info->program, first);
        if (!guest)
            continue;
        struct timed_op *op = issue_once(kernel->ops + first, kernel->ops + end);
        uint32_t own = pipeline.classes[op->class].issue,
                 turn = MAX(own, pipeline.classes[CLASS_INTEGER].issue);
        op->extra_cycles = (uint8_t)(turn * info->guest_code->work(info, guest).repeats - own);
    }
}

/* Where an op stands in an ALU whose phases feed each other within a cycle; 0 for nowhere. */
enum phase {
    MODIFIES = 1,
    COMPUTES,
    TESTS,
    MOVES,
    /* The unit for bits. */
    SHIFTS_LEFT = 8,
    COMBINES,
    SHIFTS_RIGHT
};

static enum phase phase_of(const struct lir_inst *inst, const struct timed_op *op)
{
    if (op->class >= CLASS_NATIVE)
        return 0;
    switch (inst->op) {
    case LIR_floor_f32:
    case LIR_mul_i32: return MODIFIES;
    case LIR_add_i32:
    case LIR_sub_i32:
    case LIR_mad_i32:
    case LIR_add_f32:
    case LIR_sub_f32:
    case LIR_mul_f32:
    case LIR_fma_f32: return COMPUTES;
    case LIR_min_i32:
    case LIR_max_i32:
    case LIR_umin_i32:
    case LIR_umax_i32:
    case LIR_min_f32:
    case LIR_max_f32: return TESTS;
    case LIR_select_i32: return MOVES;
    case LIR_shl_i32: return SHIFTS_LEFT;
    case LIR_and_i32:
    case LIR_or_i32:
    case LIR_xor_i32: return COMBINES;
    case LIR_shr_i32:
    case LIR_ushr_i32: return SHIFTS_RIGHT;
    default:
        return lir_ops[inst->op].result == LIR_MASK && lir_kind_of(inst) == LIR_KIND_COMPUTE ? TESTS
                                                                                             : 0;
    }
}

static bool reads_result(const struct lir_inst *user, const struct lir_inst *inst)
{
    return inst->result && (user->operand[0] == inst->result || user->operand[1] == inst->result ||
                            user->operand[2] == inst->result);
}

/* An op goes with the next one, if that takes its result in a later phase of the same unit. */
static void chain_phases(struct timed_kernel *kernel, const struct lir_block *block)
{
    const struct lir_inst *insts = kernel->info->program.insts.at;
    for (uint32_t i = block->first; i + 1 < block->first + block->count; i++) {
        enum phase own = phase_of(&insts[i], &kernel->ops[i]),
                   next = phase_of(&insts[i + 1], &kernel->ops[i + 1]);
        if (own && own < next && (own < SHIFTS_LEFT) == (next < SHIFTS_LEFT) &&
            reads_result(&insts[i + 1], &insts[i]))
            kernel->ops[i].class = CLASS_FORWARD;
    }
}

void group_ops(struct timed_kernel *kernel)
{
    if (kernel->info->guest_code) {
        group_machine_code(kernel);
        return;
    }
    find_doubles(kernel);
    find_halves(kernel);
    find_natives(kernel);
    EACH (block, kernel->info->program.blocks)
        if (kernel->profile.machine.chains_phases)
            chain_phases(kernel, block);
}

uint32_t loop_control_ops(const struct timed_kernel *kernel, const struct lir_block *block)
{
    const struct lir_program *program = &kernel->info->program;
    const struct lir_inst *branch = lir_terminator(program, block), *first = branch;
    if (kernel->info->guest_code || branch->op != LIR_branch ||
        (program->blocks.at + block->next[0] != block &&
         program->blocks.at + block->next[1] != block))
        return 0;
    while (first > program->insts.at + block->first && lir_kind_of(first - 1) == LIR_KIND_COMPUTE &&
           reads_result(first, first - 1) && !lir_is_vector(program, first[-1].operand[0]) &&
           branch - first < 2)
        first--;
    return branch - first == 2 ? 3 : 0;
}
