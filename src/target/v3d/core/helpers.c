/* What a translation cannot do with lane-IR ops: rare arithmetic, and all that has state. */
#include "target/v3d/core/state.h"

static uint32_t flag_a(const struct qpu *qpu)
{
    return *thread_mask(qpu->v3d, qpu->thread, REG_A) & ALL_QPU_LANES;
}

static uint32_t compute_lane(const struct qpu *qpu, enum qpu_op op, const uint32_t *a,
                             const uint32_t *b, unsigned lane)
{
    const struct thread *thread = qpu->thread;
    uint32_t candidates = thread->live_lanes & (op == QPU_flafirst ? flag_a(qpu) : ~flag_a(qpu));
    switch (op) {
    case QPU_tidx: return qpu->number * V3D_SLOTS + thread->slot;
    case QPU_lr: return thread->link;
    case QPU_msf: return thread->live_lanes >> lane & 1;
    case QPU_barrierid: return thread->supergroup;
    case QPU_flafirst:
    case QPU_flnafirst: return (candidates & -candidates) >> lane & 1;
    default: return qpu_compute_lane(op, a[lane], b[lane]);
    }
}

static uint32_t vote(const struct thread *thread, enum qpu_op op, const uint32_t *a,
                     const uint32_t *is_chosen)
{
    uint32_t ballot = 0, first = a[0];
    bool has_first = false, are_equal = true;
    EACH_LANE (lane, thread->live_lanes) {
        if (!is_chosen[lane])
            continue;
        first = has_first ? first : a[lane];
        has_first = true;
        ballot |= (uint32_t)(a[lane] != 0) << lane;
        are_equal &= op == QPU_allfeq
                         ? __builtin_bit_cast(float, a[lane]) == __builtin_bit_cast(float, first)
                         : a[lane] == first;
    }
    return op == QPU_ballot ? ballot : op == QPU_bcastf ? first : are_equal;
}

static void compute(const struct qpu *qpu, enum qpu_op op, const uint32_t *a, const uint32_t *b,
                    uint32_t *to)
{
    uint32_t outcome = qpu_is_vote(op) ? vote(qpu->thread, op, a, b) : 0;
    for (unsigned lane = 0; lane < QPU_LANES; lane++)
        to[lane] = qpu_is_vote(op) ? outcome : compute_lane(qpu, op, a, b, lane);
}

static uint32_t live_lanes(const struct thread *thread, bool by_quads)
{
    uint32_t lanes = thread->live_lanes;
    return by_quads ? ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111) * 15 : lanes;
}

static void set_live_lanes(struct thread *thread, const uint32_t *value, uint64_t chosen)
{
    EACH_LANE (lane, chosen & ALL_QPU_LANES)
        thread->live_lanes =
            (uint16_t)((thread->live_lanes & ~(1U << lane)) | (unsigned)(value[lane] != 0) << lane);
}

static bool write_peripheral(struct qpu *qpu, unsigned place, const uint32_t *value, uint32_t lanes)
{
    struct thread *thread = qpu->thread;
    if (place == AT_unifa) {
        thread->unifa = value[0];
    } else if (place == AT_syncb) {
        thread->wants_barrier = true;
        thread->barrier_pc = inst_address(qpu);
    } else {
        return tmu_write(qpu, place, value, lanes & thread->live_lanes);
    }
    return true;
}

static bool load(struct qpu *qpu, unsigned signal, uint32_t *to)
{
    if (signal == SIG_ldtmu)
        return tmu_pop(qpu, to);
    uint32_t word = next_uniform(
        qpu, signal & (SIG_ldunifa | SIG_ldunifarf) ? &qpu->thread->unifa : &qpu->thread->uniforms);
    for (unsigned lane = 0; lane < QPU_LANES; lane++)
        to[lane] = word;
    return true;
}

static void prepare_branch(struct qpu *qpu, enum qpu_decision decision, const uint32_t *reg,
                           uint64_t votes)
{
    struct thread *thread = qpu->thread;
    const struct qpu_branch *branch = &current_guest(qpu)->inst.branch;
    uint32_t word = branch->moves_uniforms && branch->uniform_target <= TO_RELATIVE
                        ? next_uniform(qpu, &thread->uniforms)
                        : 0;
    if (decision == (votes & ALL_QPU_LANES ? TAKEN_IF_NONE : TAKEN_IF_ANY))
        return;
    const uint32_t streams[] = {word, thread->uniforms + word, thread->link_uniforms, reg[1] & ~7U};
    thread->branch_target = branch->target == TO_LINK ? thread->link : reg[0];
    if (branch->links) {
        thread->link = inst_address(qpu) + (1 + BRANCH_SLOTS) * QPU_INST_SIZE;
        thread->link_uniforms = thread->uniforms;
    }
    if (branch->moves_uniforms)
        thread->uniforms = streams[branch->uniform_target];
}

static bool reject(struct qpu *qpu)
{
    const struct qpu_inst *inst = &current_guest(qpu)->inst;
    if (inst->kind == QPU_INVALID)
        return HANG(qpu, FINDING_ILLEGAL_INSTRUCTION, "this is no instruction of %s",
                    qpu->v3d->version->title);
    return HANG(qpu, FINDING_ILLEGAL_INSTRUCTION,
                "%s is for graphics, or for synchronisation other than a barrier, which "
                "heddle does not run",
                qpu_graphics_part(inst));
}

bool qpu_help(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    struct qpu *qpu = context;
    const lir_reg *regs = timeslice->layout->program->call_operands.at;
#define ROW(index) thread_row(qpu->thread, regs[call->first + (index)] - REG_FIRST_ROW)
#define MASK(index) *thread_mask(qpu->v3d, qpu->thread, regs[call->first + (index)])
    unsigned argument = call->helper / HELPER_ARGUMENT;
    switch (call->helper % HELPER_ARGUMENT) {
    case HELP_COMPUTE: compute(qpu, argument, ROW(0), ROW(1), ROW(2)); break;
    case HELP_WRITE: return write_peripheral(qpu, argument, ROW(0), (uint32_t)MASK(1));
    case HELP_LOAD: return load(qpu, argument, ROW(0));
    case HELP_CONFIGURE:
        tmu_configure(&qpu->thread->tmu, next_uniform(qpu, &qpu->thread->uniforms));
        break;
    case HELP_LIVE: MASK(0) = live_lanes(qpu->thread, argument == 2); break;
    case HELP_SET_LIVE: set_live_lanes(qpu->thread, ROW(0), MASK(1)); break;
    case HELP_BRANCH: prepare_branch(qpu, argument, ROW(0), MASK(1)); break;
    default: return reject(qpu);
    }
    return true;
}
