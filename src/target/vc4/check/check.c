/* The checker as a tool, and the bits that have no value. Those follow the ops of lane IR, and go
 * through the VPM. Memory has none, since the host writes to it unseen. */
#include "target/vc4/check/check.h"

#include <stdarg.h>
#include <stdio.h>

void vc4_report(struct qpu_check *q, struct finding finding)
{
    finding.accessor.site = vc4_site(q->qpu, vc4_current(q->qpu)->pc);
    finding_list_add(&q->check->findings, &finding);
}

void vc4_hazard(struct qpu_check *q, const char *format, ...)
{
    struct diag reason;
    va_list args;
    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    vc4_report(q, (struct finding){.kind = FINDING_QPU_HAZARD, reason.message});
}

void vc4_report_undefined(struct qpu_check *q, enum cause cause, struct origin origin)
{
    vc4_report(q, (struct finding){cause, .origin.site.pc = origin.pc,
                                   .origin_register = q->check->names[origin.place]});
}

/* Its uses after the first are the same fault. */
static void require_defined(struct qpu_check *q, const struct shadowed_op *op, lir_reg reg,
                            uint32_t lanes, enum cause cause)
{
    const struct register_shadow *cell = shadow_of(op, reg);
    EACH_LANE (lane, cell->is_tainted ? lanes : 0)
        if (cell->undefined[lane]) {
            vc4_report_undefined(q, cause, shadow_origin(op, reg));
            op->cells[reg].is_tainted = false;
            return;
        }
}

/* One lane that surely votes decides. */
static void follow_ballot(struct qpu_check *q, const struct shadowed_op *op)
{
    lir_reg votes = op->inst->operand[0];
    EACH_LANE (lane, vc4_lanes(op->timeslice, votes))
        if (!shadow_of(op, votes)->undefined[lane])
            return;
    require_defined(q, op, votes, VC4_ALL_LANES, CAUSE_UNDEFINED_BRANCH);
}

static void follow_write(struct qpu_check *q, const struct shadowed_op *op, unsigned argument,
                         const lir_reg regs[2])
{
    unsigned address = argument % FILE_B_WRITES;
    enum vc4_file file = argument / FILE_B_WRITES;
    const uint32_t *value = vc4_register(q->qpu, regs[0]);
    uint32_t lanes = vc4_lanes(op->timeslice, regs[1]);
    bool is_queue = address == WRITE_VPM || address >= WRITE_TMU0;
    require_defined(q, op, regs[1], is_queue ? VC4_ALL_LANES : 1, CAUSE_UNDEFINED_BRANCH);
    if (is_queue && lanes != VC4_ALL_LANES)
        vc4_hazard(q,
                   "the %s takes this write in all lanes, whatever the condition, and gets no "
                   "value in those that fail it",
                   address == WRITE_VPM ? "VPM" : "TMU");
    if (!is_queue && !(lanes & 1))
        return;
    vc4_check_write(q, address, file, value[0]);
    if (address == WRITE_VPM) {
        const struct register_shadow *cell = shadow_of(op, regs[0]);
        vc4_check_vpm_write(q, value, cell,
                            cell->is_tainted ? shadow_origin(op, regs[0]) : cell->origin);
        return;
    }
    require_defined(q, op, regs[0], is_queue ? lanes : 1, CAUSE_UNDEFINED_ADDRESS);
    if (is_queue)
        vc4_check_lookup(q, address == WRITE_TMU1, value, lanes);
    else if (address == WRITE_DMA_ADDRESS)
        vc4_check_dma(q, file, value[0]);
}

/* Each byte of such an op depends on no other, and a function on all bits. */
static void follow_arithmetic(const struct shadowed_op *op, const lir_reg regs[3], bool is_by_bytes)
{
    struct lir_inst like = {is_by_bytes ? LIR_xor_i32 : LIR_add_f32,
                            .result = regs[2],
                            {regs[0], regs[1] == regs[0] ? 0 : regs[1]}};
    struct shadowed_op own = *op;
    own.inst = &like;
    shadow_follow(&own);
}

static void follow_call(struct qpu_check *q, const struct shadowed_op *op)
{
    const struct lir_call *call = &op->timeslice->layout->program->calls.at[op->inst->imm];
    unsigned helper = call->helper % HELPER_ARGUMENT, argument = call->helper / HELPER_ARGUMENT;
    if (helper == HELP_AWAIT_DMA)
        vc4_order_await_dma(q, argument);
    if (!call->reads && !call->writes)
        return;
    const lir_reg *regs = vc4_operands(op->timeslice, call);
    switch (helper) {
    case HELP_READ_VPM: vc4_check_vpm_read(q, &op->cells[regs[0]]); break;
    case HELP_LOAD_TMU: op->cells[regs[0]].is_tainted = false; break;
    case HELP_WRITE: follow_write(q, op, argument, regs); break;
    default: follow_arithmetic(op, regs, helper == HELP_BYTES);
    }
}

static void follow_uniform(struct qpu_check *q)
{
    uint32_t address = *(uint32_t *)vc4_register(q->qpu, REG_UNIFORMS);
    if (!vc4_check_bounds(q, "uniform", address, sizeof address))
        return;
    vc4_order_touch(q, (struct vc4_touch){.address = address, sizeof address});
    vc4_check_cached_read(q, CACHE_UNIFORMS, address, sizeof address);
}

/* Only addresses and targets are taken from one lane. */
static void follow(struct qpu_check *q, const struct shadowed_op *op)
{
    switch (op->inst->op) {
    case LIR_call: follow_call(q, op); break;
    case LIR_ballot: follow_ballot(q, op); break;
    case LIR_load_32: follow_uniform(q); break;
    case LIR_first_i32:
        require_defined(q, op, op->inst->operand[0], 1, CAUSE_UNDEFINED_ADDRESS);
        break;
    default: shadow_follow(op);
    }
}

static void begin_program(struct qpu_check *q)
{
    *q = (struct qpu_check){q->check, q->qpu, q->qpu->request + 1, {.last.sig = SIGNAL_load}};
    for (lir_reg reg = REG_FILES; reg < REG_TAKEN; reg++)
        if (reg < REG_LANE || reg >= REG_FLAGS)
            shadow_taint(&q->cells[reg]);
}

/* A probe's tag says whether an instruction starts there. */
static void instrument(void *state, struct probes *probes)
{
    (void)state;
    uint32_t last_guest = 0;
    for (uint32_t op = 0; op < probes->program->insts.count; op++)
        if (probes->program->insts.at[op].guest)
            probe_add(probes, op, lir_starts_guest(&probes->program->insts.at[op], &last_guest));
}

static bool probe(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    struct vc4_check *check = state;
    const struct vc4_qpu *qpu = qpu_in(timeslice);
    struct qpu_check *q = &check->qpus[qpu->number];
    const struct lir_inst *inst =
        lir_skip_probes(timeslice->layout->program, qpu->engine.last_inst);
    const struct vc4_guest *guest = &qpu->code->translation.guests.at[inst->guest - 1];
    if (call->helper) {
        if (UNLIKELY(q->request != qpu->request + 1))
            begin_program(q);
        vc4_check_cached_read(q, CACHE_CODE, guest->pc, VC4_INST_SIZE);
        vc4_check_instruction(q, guest->inst);
    }
    follow(q, &(struct shadowed_op){q->cells, REG_ALL_LANES, timeslice, inst, guest->pc});
    return true;
}

static void on_barrier(void *state, const struct barrier_event *event)
{
    struct vc4_check *check = state;
    const struct vc4_qpu *qpu = &check->vc4->qpus[event->core];
    if (event->step == BARRIER_PASSED && check->is_left_over[event->number])
        finding_list_add(&check->findings,
                         &(struct finding){.kind = FINDING_QPU_HAZARD,
                                           "an earlier job has left this semaphore above 0, so on "
                                           "a Pi this wait may end too early",
                                           .accessor.site = vc4_site(qpu, qpu->wish_pc)});
    vc4_order_sync(&check->order, event);
}

static void close_check(void *state)
{
    struct vc4_check *check = state;
    vc4_order_close(&check->order);
    finding_list_free(&check->findings);
    free(check);
}

static void *open_check(struct gpu *gpu)
{
    struct vc4 *vc4 = vc4_of(gpu);
    struct vc4_check *check = calloc(1, sizeof *check + vc4->qpu_count * sizeof *check->qpus);
    if (!check)
        return NULL;
    if (!vc4_order_open(&check->order, vc4->qpu_count)) {
        close_check(check);
        return NULL;
    }
    check->vc4 = vc4;
    check->findings.gpu = gpu;
    for (lir_reg reg = 0; reg < REG_ALL_LANES; reg++)
        vc4_name_register(reg, check->names[reg]);
    for (uint32_t row = 0; row < VPM_ROWS; row++)
        snprintf(check->names[VPM_PLACES + row], sizeof *check->names, "VPM row %u", row);
    EACH_QPU (qpu, vc4)
        check->qpus[qpu->number] = (struct qpu_check){check, qpu};
    return check;
}

static void begin_launch(void *state)
{
    struct vc4_check *check = state;
    vc4_order_restart(&check->order);
    vc4_clear_caches(check, check->vc4->gpu.job.registers[VC4_FLAGS]);
    if (check->vc4->gpu.job.registers[VC4_FLAGS] & VC4_FOLLOWS_RESET)
        memset(check->is_left_over, 0, sizeof check->is_left_over);
    check->last_buffer = (struct region){0};
    memset(check->vpm.undefined, 0xff, sizeof check->vpm.undefined);
    memset(check->vpm.origins, 0, sizeof check->vpm.origins);
    EACH_QPU (qpu, check->vc4)
        check->qpus[qpu->number].request = 0;
}

static void end_launch(void *state, struct launch_record *record)
{
    (void)record;
    struct vc4_check *check = state;
    const struct vc4_order *order = &check->order;
    for (unsigned i = 0; i < SEMAPHORES; i++)
        check->is_left_over[i] |= check->vc4->semaphores[i] && !check->vc4->has_hung;
    finding_list_finish(&check->findings, order->memory.has_failed || order->clocks.lacks_memory ||
                                              order->clocks.lacks_time);
}

const struct tool vc4_checker = {
    .needs = NEEDS_ONE_THREAD | NEEDS_INTERPRETER | NEEDS_STEPS,
    .open = open_check,
    .close = close_check,
    .launch_begin = begin_launch,
    .launch_end = end_launch,
    .instrument = instrument,
    .probe = probe,
    .barrier = on_barrier,
};
