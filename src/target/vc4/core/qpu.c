/* One QPU: its program goes from translation to translation. */
#include "target/vc4/core/state.h"

/* The chip cuts results off towards zero, and has no subnormal numbers. C has no call for the
 * second. */
fenv_t vc4_round_as_chip(void)
{
    fenv_t before, own;
    fegetenv(&before);
    own = before;
#if defined(__x86_64__)
    own.__mxcsr |= 1 << 15 | 1 << 6;
#else
    own.__fpcr |= 1 << 24;
#endif
    fesetenv(&own);
    fesetround(FE_TOWARDZERO);
    return before;
}

void vc4_dispatch(struct vc4_qpu *qpu)
{
    struct vc4 *vc4 = qpu->vc4;
    memset(&qpu->state, 0, offsetof(struct vc4_qpu, tmus) - offsetof(struct vc4_qpu, state));
    if (vc4->next_request == vc4->request_count)
        return;
    struct vc4_request request = vc4->requests[qpu->request = vc4->next_request++];
    qpu->state = QPU_RUNNING;
    qpu->at.pc = request.code;
    qpu->engine.mask = VC4_ALL_LANES;
    *(uint32_t *)vc4_register(qpu, REG_UNIFORMS) = request.uniforms & BUS_MASK & ~3U;
    for (struct vc4_tmu *tmu = qpu->tmus; tmu < qpu->tmus + TMUS; tmu++)
        tmu->requested = tmu->loaded = 0;
}

static void load_constants(struct vc4_qpu *qpu)
{
    const struct lir_program *program = &qpu->code->translation.program;
    uint64_t *to = vc4_register(qpu, REG_ALL_LANES);
    for (lir_reg reg = REG_ALL_LANES; reg < program->regs.count; reg++)
        *to++ = program->regs.at[reg].value;
}

/* The others then translate again from where they are. */
static void make_room_for_code(struct vc4 *vc4)
{
    code_cache_clear(&vc4->cache);
    EACH_QPU (qpu, vc4)
        qpu->code = NULL;
}

/* False after a hang. */
static bool enter_code(struct vc4_qpu *qpu)
{
    struct vc4 *vc4 = qpu->vc4;
    uint32_t pc = qpu->at.pc;
    if (code_cache_is_full(&vc4->cache))
        make_room_for_code(vc4);
    if (!vc4_fetch(vc4, pc, &(union vc4_inst){0}))
        return vc4_hang(qpu, (struct vc4_hang){FINDING_OUT_OF_BOUNDS, pc, pc},
                        "the code goes on outside every buffer, or at a misaligned address");
    if (!(qpu->code = vc4_find_code(vc4, &qpu->at)))
        return vc4_hang(qpu, (struct vc4_hang){FINDING_INTERNAL_ERROR, pc},
                        "the host has no memory left for this code");
    qpu->engine.next_inst = 0;
    load_constants(qpu);
    return true;
}

static void note_point(struct vc4_qpu *qpu)
{
    qpu->at = *vc4_point_at(&qpu->code->translation, qpu->engine.next_inst);
    if (qpu->at.computed_by)
        qpu->at.pc = *(uint32_t *)vc4_register(qpu, REG_TARGET + qpu->at.computed_by - 1);
    qpu->at.computed_by = 0;
}

void vc4_run_timeslice(struct vc4_qpu *qpu, uint64_t fuel)
{
    if (qpu->at.has_ended) {
        qpu->end_pc = qpu->at.pc - (1 + VC4_END_SLOTS) * VC4_INST_SIZE;
        vc4_dispatch(qpu);
        return;
    }
    if (!qpu->code && !enter_code(qpu))
        return;
    qpu->timeslice.fuel = (int64_t)fuel;
    timeslice_enter(&qpu->timeslice, &qpu->code->cached.code);
    tier_run(&qpu->code->cached.tier, &qpu->timeslice);
    qpu->executed += fuel - (uint64_t)qpu->timeslice.fuel;
    if (qpu->engine.stop == STOP_FAULT)
        return;
    TOOLS_CALL(&qpu->vc4->gpu.tools, leave, &qpu->timeslice, 0);
    note_point(qpu);
    if (qpu->engine.stop == STOP_BARRIER)
        qpu->state = QPU_WAITING;
    if (qpu->engine.stop == STOP_EXIT)
        qpu->code = NULL;
}
