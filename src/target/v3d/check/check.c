/* `heddle check` for QPU code, beside the rules that the V3D knows itself: registers that were
 * never written, accesses outside their buffers, and races between threads.
 *
 * Undefined bits follow the ops of the lane IR. Memory has none: the kernel's driver clears a new
 * buffer, and the host writes to it unseen. */
#include "target/v3d/check/bounds.h"
#include "target/v3d/check/races.h"
#include "tools/check/register_shadow.h"

#include <stdio.h>

enum { TMU_DATA = REG_IMMEDIATE, TMU_COORDINATES, CELL_COUNT };

struct slot {
    uint64_t batch; /* plus one, of the thread that the cells are for */
    struct register_shadow cells[CELL_COUNT];
    struct thread_provenance provenance;
};

/* One for each QPU. */
struct qpu_state {
    struct qpu_check *check;
    struct qpu *qpu;
    const struct slot *last; /* that has run, and whose accumulators the QPU has */
    struct slot slots[V3D_SLOTS];
};

struct qpu_check {
    struct v3d *v3d;
    struct qpu_races races;
    struct finding_list findings;
    char names[REG_ROWS_END][16];
    struct qpu_state qpus[];
};

/* A thread starts with its ids in two registers. It loses the accumulators when another runs. */
static struct register_shadow *cells_now(struct qpu_state *qpu_state)
{
    const struct thread *thread = qpu_state->qpu->thread;
    const struct v3d *v3d = qpu_state->qpu->v3d;
    struct slot *slot = &qpu_state->slots[thread->slot];
    bool is_new = slot->batch != thread->batch + 1;
    if (LIKELY(!is_new && slot == qpu_state->last))
        return slot->cells;
    if (is_new) {
        memset(slot, 0, sizeof *slot);
        provenance_start(&slot->provenance, &v3d->job);
        shadow_taint(&slot->cells[REG_A]);
        shadow_taint(&slot->cells[REG_B]);
    }
    for (unsigned place = is_new ? 0 : AT_R0; place <= AT_R5; place++)
        if (place != ROW_WORK_ITEM && place != v3d->version->group_register)
            shadow_taint(&slot->cells[REG_FIRST_ROW + place]);
    slot->batch = thread->batch + 1;
    qpu_state->last = slot;
    return slot->cells;
}

/* One op that is about to run. */
struct step_view {
    struct shadowed_op op;
    struct qpu_state *qpu_state;
};

static uint32_t pc_of(const struct qpu *qpu, const struct lir_inst *inst)
{
    const struct qpu_translation *translation = &qpu->thread->code->translation;
    return inst->guest ? translation->guests.at[inst->guest - 1].pc : translation->points.at->pc;
}

static void report_undefined(struct qpu_state *qpu_state, enum cause type, uint32_t pc,
                             struct origin origin, uint64_t lane)
{
    struct finding finding = {
        type, .accessor.site = qpu_site(qpu_state->qpu, pc), .origin.site.pc = origin.pc,
        .origin_register = qpu_state->check->names[origin.place % REG_ROWS_END]};
    name_work_item(&qpu_state->qpu->v3d->job, qpu_state->qpu->thread->batch, lane,
                   &finding.accessor);
    finding_list_add(&qpu_state->check->findings, &finding);
}

static void require_defined(const struct step_view *view, lir_reg reg, uint64_t lanes,
                            enum cause type)
{
    const struct register_shadow *cell = shadow_of(&view->op, reg);
    EACH_LANE (lane, cell->is_tainted ? lanes & ALL_QPU_LANES : 0)
        if (cell->undefined[lane]) {
            report_undefined(view->qpu_state, type, view->op.pc, shadow_origin(&view->op, reg),
                             lane);
            view->op.cells[reg].is_tainted = false;
            return;
        }
}

/* An operand of an access waits for its last, which says which lanes take part. */
static void hold_operand(const struct step_view *view, lir_reg cell, lir_reg value, bool is_first)
{
    struct register_shadow *held = &view->op.cells[cell];
    if (is_first)
        *held = (struct register_shadow){0};
    if (shadow_of(&view->op, value)->is_tainted)
        held->origin = shadow_origin(&view->op, value);
    for (unsigned lane = 0; lane < QPU_LANES; lane++)
        held->undefined[lane] |= shadow_of(&view->op, value)->undefined[lane];
}

/* A texture is read in all lanes, even where the coordinates have no value, since that is harmless.
 */
static void follow_write(const struct step_view *view, unsigned place, lir_reg value,
                         lir_reg chosen)
{
    const struct qpu *qpu = view->qpu_state->qpu;
    const struct tmu *tmu = &qpu->thread->tmu;
    uint64_t lanes = *thread_mask(qpu->v3d, qpu->thread, chosen) & qpu->thread->live_lanes;
    if (place == AT_tmud) {
        hold_operand(view, TMU_DATA, value, !tmu->data_count);
    } else if (place == AT_unifa || place == AT_tmuc) {
        require_defined(view, value, 1, CAUSE_UNDEFINED_ADDRESS);
    } else if (place >= AT_tmus) {
        hold_operand(view, TMU_COORDINATES, value, !tmu->given_operands);
    } else if (place != AT_syncb) {
        require_defined(view, value, lanes, CAUSE_UNDEFINED_ADDRESS);
    }
    if (qpu_starts_access(place))
        require_defined(view, chosen, qpu->thread->live_lanes, CAUSE_UNDEFINED_BRANCH);
}

/* One lane that takes part spoils it. */
static void follow_vote(const struct step_view *view, enum qpu_op op, const lir_reg regs[3])
{
    uint32_t undefined = 0;
    EACH_LANE (lane, view->qpu_state->qpu->thread->live_lanes) {
        struct bits chosen = shadow_bits(&view->op, regs[1], (unsigned)lane);
        undefined |= chosen.value ? shadow_bits(&view->op, regs[0], (unsigned)lane).undefined : 0;
        if (chosen.value && op == QPU_bcastf)
            break;
    }
    struct register_shadow result = {undefined, shadow_origin(&view->op, regs[0])};
    memset(result.undefined, 0xff, sizeof result.undefined);
    view->op.cells[regs[2]] = result;
}

static struct thread_provenance *provenance_now(struct qpu_state *qpu_state)
{
    return &qpu_state->slots[qpu_state->qpu->thread->slot].provenance;
}

static void follow_call(const struct step_view *view)
{
    const struct lir_program *program = view->op.timeslice->layout->program;
    const struct lir_call *call = &program->calls.at[view->op.inst->imm];
    const lir_reg *regs = program->call_operands.at;
    enum qpu_helper helper = call->helper % HELPER_ARGUMENT;
    unsigned argument = call->helper / HELPER_ARGUMENT;
    if (helper == HELP_WRITE) {
        follow_write(view, argument, regs[call->first], regs[call->first + 1]);
    } else if (helper == HELP_COMPUTE && qpu_is_vote(argument)) {
        follow_vote(view, argument, &regs[call->first]);
    } else if (helper == HELP_COMPUTE) {
        struct lir_inst like = {LIR_add_f32,
                                .result = regs[call->first + 2],
                                {regs[call->first], regs[call->first + 1]},
                                .guest = view->op.inst->guest};
        struct shadowed_op op = view->op;
        op.inst = &like;
        shadow_follow(&op);
    } else if (call->writes) {
        view->op.cells[regs[call->first + call->reads]].is_tainted = false;
    }
    if (helper == HELP_LOAD && argument & (SIG_ldunifa | SIG_ldunifarf))
        bounds_check_unifa(view->qpu_state->qpu, view->op.pc,
                           provenance_now(view->qpu_state)->unifa,
                           &view->qpu_state->check->findings);
}

static bool is_conditional(const struct step_view *view)
{
    const struct qpu_translation *translation = &view->qpu_state->qpu->thread->code->translation;
    return translation->guests.at[view->op.inst->guest - 1].inst.branch.test != TEST_NONE;
}

/* A compiler lets the lanes that have no work-item vote where either outcome is right. */
static uint64_t voting_lanes(const struct qpu *qpu)
{
    return qpu->v3d->gpu.job.is_compiled ? qpu->thread->live_lanes : ALL_QPU_LANES;
}

static void instrument(void *state, struct probes *probes)
{
    (void)state;
    for (uint32_t op = 0; op < probes->program->insts.count; op++)
        if (lir_kind_of(&probes->program->insts.at[op]) != LIR_KIND_CONTROL)
            probe_add(probes, op, 0);
}

static struct qpu_state *state_of(struct qpu_check *check, const struct timeslice *timeslice)
{
    return &check->qpus[qpu_of(timeslice)->number];
}

static bool probe(void *check, const struct lir_call *call, struct timeslice *timeslice)
{
    (void)call;
    struct qpu_state *qpu_state = state_of(check, timeslice);
    const struct lir_inst *inst =
        lir_skip_probes(timeslice->layout->program, timeslice->warp->last_inst + 1);
    struct step_view view = {
        {cells_now(qpu_state), TMU_DATA, timeslice, inst, pc_of(qpu_state->qpu, inst)}, qpu_state};
    provenance_follow(provenance_now(qpu_state), qpu_state->qpu, inst);
    if (inst->op == LIR_call)
        follow_call(&view);
    else
        shadow_follow(&view.op);
    if (inst->result == REG_VOTES && is_conditional(&view))
        require_defined(&view, REG_VOTES, voting_lanes(qpu_state->qpu), CAUSE_UNDEFINED_BRANCH);
    return true;
}

/* A compiler spills a register whatever its lanes hold, and shared memory is no result either. */
static bool is_scratch(const struct v3d *v3d, struct provenance provenance)
{
    return v3d->gpu.job.is_compiled && (provenance.is_by_slot || provenance.part_bits);
}

static void check_stored(struct qpu_state *qpu_state, const struct access_event *event)
{
    const struct qpu *qpu = qpu_state->qpu;
    const struct register_shadow *cells = cells_now(qpu_state), *data = &cells[TMU_DATA],
                                 *coordinates = &cells[TMU_COORDINATES];
    EACH_LANE (lane, event->lanes) {
        if (qpu->thread->tmu.is_in_texture && coordinates->undefined[lane])
            report_undefined(qpu_state, CAUSE_UNDEFINED_ADDRESS, inst_address(qpu),
                             coordinates->origin, lane);
        if (!event->values || !(data->undefined[lane] & low_bits(8 * event->size)) ||
            is_scratch(qpu->v3d, provenance_now(qpu_state)->access))
            continue;
        for (unsigned i = 0; i < event->components; i++)
            report_undefined(qpu_state, CAUSE_UNDEFINED_STORE, inst_address(qpu), data->origin,
                             lane);
    }
}

static void on_access(void *state, const struct access_event *event)
{
    struct qpu_check *check = state;
    struct qpu_state *qpu_state = state_of(check, event->timeslice);
    struct thread_provenance *provenance = provenance_now(qpu_state);
    if (event->kind == ACCESS_KIND_PREFETCH)
        return;
    if (event->kind != ACCESS_KIND_READ)
        check_stored(qpu_state, event);
    bounds_check_access(qpu_state->qpu, provenance->access, event, &check->findings);
    qpu_races_take(&check->races, qpu_state->qpu, provenance, event, &check->findings);
}

static void *open_check(struct gpu *gpu)
{
    struct v3d *v3d = v3d_of(gpu);
    struct qpu_check *check = calloc(1, sizeof *check + v3d->qpu_count * sizeof *check->qpus);
    if (!check || !shadow_open(&check->races.shadow, GUEST_SIZE)) {
        free(check);
        return NULL;
    }
    check->v3d = v3d;
    check->findings.gpu = gpu;
    for (lir_reg reg = 0; reg < REG_ROWS_END; reg++)
        qpu_name_register(reg, check->names[reg]);
    for (uint32_t i = 0; i < v3d->qpu_count; i++)
        check->qpus[i] = (struct qpu_state){check, &v3d->qpus[i]};
    return check;
}

static void close_check(void *state)
{
    struct qpu_check *check = state;
    qpu_races_finish(&check->races);
    shadow_close(&check->races.shadow);
    finding_list_free(&check->findings);
    free(state);
}

static void begin_launch(void *state)
{
    struct qpu_check *check = state;
    const struct v3d *v3d = check->v3d;
    qpu_races_start(&check->races, v3d);
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS; i++)
        check->qpus[i / V3D_SLOTS].slots[i % V3D_SLOTS].batch = 0;
}

static void end_launch(void *state, struct launch_record *record)
{
    (void)record;
    struct qpu_check *check = state;
    finding_list_finish(&check->findings, !qpu_races_finish(&check->races));
}

const struct tool v3d_checker = {
    .needs = NEEDS_ONE_THREAD | NEEDS_INTERPRETER | NEEDS_STEPS | NEEDS_RULES,
    .open = open_check,
    .close = close_check,
    .launch_begin = begin_launch,
    .launch_end = end_launch,
    .instrument = instrument,
    .probe = probe,
    .access = on_access,
};
