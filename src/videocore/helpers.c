/* What a block cannot do with lane-IR ops: work across lanes, and all that has state. */
#include "videocore/state.h"

#include <math.h>

static uint32_t special_function(enum qpu_op op, float x)
{
    float y = op == QPU_recip ? 1 / x
              : op == QPU_exp ? exp2f(x)
              : op == QPU_log ? log2f(x)
              : op == QPU_sin ? (float)sin(M_PI * (x > .5F    ? .5F
                                                   : x < -.5F ? -.5F
                                                              : x))
                              : 1 / sqrtf(x);
    return __builtin_bit_cast(uint32_t, isnan(y) ? NAN : y);
}

static uint32_t difference(const uint32_t *x, unsigned lane, unsigned bit)
{
    float y = __builtin_bit_cast(float, x[lane | bit]) - __builtin_bit_cast(float, x[lane & ~bit]);
    return __builtin_bit_cast(uint32_t, isnan(y) ? NAN : y);
}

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
    case QPU_vadd:
        return ((a[lane] + b[lane]) & 0xffff) | ((a[lane] >> 16) + (b[lane] >> 16)) << 16;
    case QPU_vsub:
        return ((a[lane] - b[lane]) & 0xffff) | ((a[lane] >> 16) - (b[lane] >> 16)) << 16;
    case QPU_fdx: return difference(a, lane, 1);
    case QPU_fdy: return difference(a, lane, 2);
    case QPU_tidx: return qpu->number * V3D_SLOTS + thread->slot;
    case QPU_lr: return thread->link;
    case QPU_msf: return thread->live_lanes >> lane & 1;
    case QPU_barrierid: return thread->supergroup;
    case QPU_flafirst:
    case QPU_flnafirst: return (candidates & -candidates) >> lane & 1;
    case QPU_setmsf:
    case QPU_tmuwt: return 0;
    default: return special_function(op, __builtin_bit_cast(float, a[lane]));
    }
}

static void compute(struct qpu *qpu, enum qpu_op op, const uint32_t *a, const uint32_t *b,
                    uint32_t *to)
{
    qpu_row result = {0};
    uint16_t nonzero = 0;
    for (unsigned lane = 0; lane < QPU_LANES && op != QPU_tmuwt; lane++) {
        result[lane] = compute_lane(qpu, op, a, b, lane);
        nonzero |= (a[lane] != 0) << lane;
    }
    if (op == QPU_setmsf) {
        enum qpu_condition condition =
            qpu->block->translation.insts.at[inst_index(qpu)].alu[QPU_ADD].condition;
        uint64_t flag = *thread_mask(qpu->v3d, qpu->thread,
                                     condition == IF_A || condition == IF_NOT_A ? REG_A : REG_B);
        uint16_t chosen = (uint16_t)(!condition ? ALL_QPU_LANES : condition <= IF_B ? flag : ~flag);
        qpu->thread->live_lanes = (qpu->thread->live_lanes & ~chosen) | (nonzero & chosen);
    }
    memcpy(to, result, sizeof result);
}

static void rotate(unsigned code, const uint32_t *from, const uint32_t *r5, uint32_t *to)
{
    uint32_t twice[2 * QPU_LANES], count = (code % ROTATE_IN_QUADS ? code : r5[0]) % QPU_LANES;
    memcpy(twice, from, sizeof(qpu_row));
    memcpy(twice + QPU_LANES, from, sizeof(qpu_row));
    if (code < ROTATE_IN_QUADS)
        memcpy(to, twice + QPU_LANES - count, sizeof(qpu_row));
    else
        for (unsigned lane = 0; lane < QPU_LANES; lane++)
            to[lane] = twice[(lane & ~3U) | ((lane - count) & 3)];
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

static bool is_taken(const struct qpu *qpu, const struct qpu_branch *branch)
{
    uint32_t a = flag_a(qpu), lanes = branch->ignoring ? qpu->thread->live_lanes : ALL_QPU_LANES;
    if (branch->ignoring == 2)
        lanes = ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111) * 15;
    bool holds = branch->test <= TEST_NOT_A0    ? a & 1
                 : branch->test <= TEST_ANY_NOT ? !(lanes & ~a)
                                                : lanes & a;
    return branch->test == TEST_NONE || holds != branch->test % 2;
}

static void take_branch(struct qpu *qpu, const uint32_t *reg)
{
    struct thread *thread = qpu->thread;
    const struct qpu_branch *branch = &qpu->block->translation.insts.at[inst_index(qpu)].branch;
    uint32_t after = inst_address(qpu) + (1 + BRANCH_SLOTS) * QPU_INST_SIZE;
    uint32_t word = branch->moves_uniforms && branch->uniform_target <= TO_RELATIVE
                        ? next_uniform(qpu, &thread->uniforms)
                        : 0;
    if (!is_taken(qpu, branch))
        return;
    const uint32_t targets[] = {branch->offset, after + branch->offset, thread->link, reg[0]};
    const uint32_t streams[] = {word, thread->uniforms + word, thread->link_uniforms, reg[1] & ~7U};
    thread->branch_target = targets[branch->target];
    thread->branch_at = thread->clock + inst_index(qpu) + 1 + BRANCH_SLOTS;
    if (branch->links) {
        thread->link = after;
        thread->link_uniforms = thread->uniforms;
    }
    if (branch->moves_uniforms)
        thread->uniforms = streams[branch->uniform_target];
}

/* Two in a row are one switch, and mark it as the last before the one that ends the thread. */
static void ask_to_switch(struct qpu *qpu)
{
    struct thread *thread = qpu->thread;
    uint64_t due = thread->clock + inst_index(qpu) + 1 + SWITCH_SLOTS;
    if (thread->switch_at == due - 1) {
        thread->is_past_mark = true;
    } else if (!thread->switch_at) {
        thread->switch_at = due;
        thread->is_ending = thread->is_past_mark;
    }
}

static bool reject(struct qpu *qpu)
{
    const struct qpu_inst *inst = &qpu->block->translation.insts.at[inst_index(qpu)];
    if (inst->kind == QPU_INVALID)
        return HANG(qpu, V3D_ILLEGAL_INSTRUCTION, "this is no instruction of V3D 4.2");
    return HANG(qpu, V3D_ILLEGAL_INSTRUCTION,
                "%s is for graphics, textures or synchronisation other than a barrier, which "
                "heddle does not run",
                qpu_graphics_part(inst));
}

bool qpu_help(void *context, const struct lir_call *call, struct turn *turn)
{
    struct qpu *qpu = context;
    const lir_reg *regs = turn->layout->program->call_operands.at;
#define ROW(index) thread_row(qpu->thread, regs[call->first + (index)] - REG_FIRST_ROW)
    unsigned argument = call->helper / HELPER_ARGUMENT;
    switch (call->helper % HELPER_ARGUMENT) {
    case HELP_COMPUTE: compute(qpu, argument, ROW(0), ROW(1), ROW(2)); break;
    case HELP_ROTATE: rotate(argument, ROW(0), ROW(1), ROW(2)); break;
    case HELP_QUADS:
        for (unsigned lane = 0; lane < QPU_LANES; lane++)
            ROW(1)[lane] = ROW(0)[lane & ~3U];
        break;
    case HELP_WRITE:
        return write_peripheral(
            qpu, argument, ROW(0),
            (uint32_t)*thread_mask(qpu->v3d, qpu->thread, regs[call->first + 1]));
    case HELP_LOAD: return load(qpu, argument, ROW(0));
    case HELP_BRANCH: take_branch(qpu, ROW(0)); break;
    case HELP_SWITCH: ask_to_switch(qpu); break;
    default: return reject(qpu);
    }
    return true;
}
