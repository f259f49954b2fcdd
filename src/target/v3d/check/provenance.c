#include "target/v3d/check/provenance.h"

#include "tools/check/undefined.h"

void provenance_start(struct thread_provenance *thread, const struct csd_job *job)
{
    *thread = (struct thread_provenance){0};
    thread->registers[REG_FIRST_ROW + ROW_WORK_ITEM].part_bits =
        (uint32_t)low_bits(16 - job->index_bits) << 16;
}

static struct provenance of(const struct thread_provenance *thread, lir_reg reg)
{
    return reg < REG_IMMEDIATE ? thread->registers[reg] : (struct provenance){0};
}

static const struct qpu_branch *branch_of(const struct qpu *qpu, const struct lir_inst *inst)
{
    return &qpu->thread->code->translation.guests.at[inst->guest - 1].inst.branch;
}

static struct provenance take_load(struct thread_provenance *thread, const struct qpu *qpu,
                                   unsigned signal)
{
    if (signal == SIG_ldtmu) {
        bool *is_by_slot = &thread->results_are_by_slot[qpu->thread->tmu.first % TMU_DEPTH];
        struct provenance result = {*is_by_slot};
        *is_by_slot = false;
        return result;
    }
    bool is_by_unifa = signal & (SIG_ldunifa | SIG_ldunifarf);
    uint32_t word = 0, address = (is_by_unifa ? qpu->thread->unifa : qpu->thread->uniforms) & ~3U;
    const uint8_t *host = v3d_reach(qpu->v3d, address, sizeof word);
    if (host)
        memcpy(&word, host, sizeof word);
    uint32_t buffer = block_holding(qpu->v3d->gpu.job.buffers, word);
    return (struct provenance){is_by_unifa && thread->unifa.is_by_slot,
                               !is_by_unifa && !buffer && v3d_reach(qpu->v3d, word, 1),
                               .buffer = buffer};
}

static void follow_call(struct thread_provenance *thread, const struct qpu *qpu,
                        const struct lir_inst *inst)
{
    const struct lir_program *program = &qpu->thread->code->translation.program;
    const struct lir_call *call = &program->calls.at[inst->imm];
    const lir_reg *regs = program->call_operands.at;
    unsigned argument = call->helper / HELPER_ARGUMENT;
    struct provenance value = of(thread, call->reads ? regs[call->first] : 0);
    value.is_by_slot |= call->reads > 1 && of(thread, regs[call->first + 1]).is_by_slot;
    switch (call->helper % HELPER_ARGUMENT) {
    case HELP_COMPUTE: value = (struct provenance){value.is_by_slot || argument == QPU_tidx}; break;
    case HELP_LOAD: value = take_load(thread, qpu, argument); break;
    case HELP_WRITE: *(argument == AT_unifa ? &thread->unifa : &thread->access) = value; break;
    case HELP_SET_LIVE: thread->path_is_by_slot |= value.is_by_slot; break;
    case HELP_BRANCH: {
        const struct qpu_branch *branch = branch_of(qpu, inst);
        thread->path_is_by_slot |= value.is_by_slot && (branch->target == TO_REGISTER ||
                                                        branch->uniform_target == TO_REGISTER);
        break;
    }
    default: break;
    }
    if (call->writes)
        thread->registers[regs[call->first + call->reads]] = value;
}

/* The masks and shifts that take the first register apart are the same in all lanes. */
static uint32_t part_bits_after(const struct qpu *qpu, const struct lir_inst *inst,
                                const struct provenance from[3])
{
    struct bits operands[2];
    for (unsigned i = 0; i < 2; i++)
        operands[i] = (struct bits){
            inst->operand[i] ? (uint32_t)timeslice_read(&qpu->timeslice, inst->operand[i], 0) : 0,
            from[i].part_bits};
    return lir_ops[inst->op].result == LIR_MASK
               ? 0
               : undefined_after(inst->op, operands[0], operands[1]) | from[2].part_bits;
}

static uint32_t buffer_after(enum lir_op op, const struct provenance from[3])
{
    switch (op) {
    case LIR_mov_i32:
    case LIR_shuffle_i32: return from[0].buffer;
    case LIR_add_i32: return from[0].buffer && from[1].buffer ? 0 : from[0].buffer | from[1].buffer;
    case LIR_merge_i32: return from[1].buffer == from[2].buffer ? from[1].buffer : 0;
    default: return 0;
    }
}

void provenance_follow(struct thread_provenance *thread, const struct qpu *qpu,
                       const struct lir_inst *inst)
{
    if (inst->op == LIR_call) {
        follow_call(thread, qpu, inst);
        return;
    }
    const lir_reg *regs = inst->operand;
    const struct provenance from[] = {
        of(thread, regs[0]), of(thread, regs[1]),
        of(thread, inst->op == LIR_merge_i32 ? inst->result : regs[2])};
    struct provenance result = {0};
    if (regs[0] != regs[1] || (inst->op != LIR_sub_i32 && inst->op != LIR_xor_i32))
        result = (struct provenance){from[0].is_by_slot || from[1].is_by_slot || from[2].is_by_slot,
                                     (inst->op == LIR_mov_i32 || inst->op == LIR_add_i32) &&
                                         (from[0].is_drivers || from[1].is_drivers),
                                     from[0].part_bits | from[1].part_bits | from[2].part_bits
                                         ? part_bits_after(qpu, inst, from)
                                         : 0,
                                     buffer_after(inst->op, from)};
    thread->registers[inst->result] = result;
    thread->path_is_by_slot |=
        result.is_by_slot && inst->result == REG_VOTES && branch_of(qpu, inst)->test != TEST_NONE;
}
