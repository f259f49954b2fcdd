/* `heddle check` for USC code: registers and local memory that were never written, accesses outside
 * their buffers, races, and barriers that some work-items miss.
 *
 * Undefined bits follow the ops of the lane IR. Global memory has none: Linux clears a new buffer,
 * and the host writes to it unseen. */
#include "target/rogue/check/state.h"

#include "engine/schedule/group.h"

/* A probe's tag is one of these, or else FIRST_ACCESS plus the index of its access. */
enum { AT_ENTRY, AT_OP, FIRST_ACCESS };

/* The place of an origin is a register, or one of these. */
enum { IN_SHARED_MEMORY = 1 << 30, IN_SCRATCH_MEMORY, PAST_CONSTANTS };

struct accessor accessor_at(const struct usc_check *check, uint32_t line, uint64_t group,
                            uint64_t local_index)
{
    const struct rogue *rogue = check->rogue;
    struct accessor accessor = {{rogue->kernel->shader->name, line},
                                .has_local_index = true,
                                .work_item = {(uint32_t)local_index},
                                .site.pc = line};
    coordinates(group, rogue->generic.launch.grid.groups, accessor.group);
    return accessor;
}

struct accessor step_accessor(const struct step *step, uint64_t lane)
{
    const struct timeslice *timeslice = step->op.timeslice;
    return accessor_at(step->check, step->op.pc, timeslice->resident->number,
                       (uint64_t)(timeslice->warp - timeslice->resident->warps) * USC_LANES + lane);
}

static void name_origin(struct usc_check *check, struct origin origin, struct finding *finding)
{
    const struct usc_translation *translation = &check->rogue->kernel->translation;
    finding->origin = accessor_at(check, origin.pc, 0, 0);
    finding->was_loaded = origin.place >= IN_SHARED_MEMORY;
    if (origin.place == IN_SHARED_MEMORY)
        finding->object = shared_variables(check);
    else if (origin.place == IN_SCRATCH_MEMORY)
        finding->object = (struct finding_object){"private", .title = PRIVATE_ARRAYS};
    else if (origin.place == PAST_CONSTANTS)
        finding->object =
            (struct finding_object){"constant", .title = "the registers past the push constants"};
    else
        finding->origin_register = "p0";
    EACH (named, translation->names)
        if (named->reg == origin.place) {
            char *name = check->names[named - translation->names.at];
            usc_name_operand(named->operand, name);
            finding->origin_register = name;
        }
}

static void require_defined(const struct step *step, lir_reg reg, enum cause cause)
{
    const struct register_shadow *cell = shadow_of(&step->op, reg);
    EACH_LANE (lane, cell->is_tainted ? step->op.timeslice->warp->mask : 0)
        if (cell->undefined[lane]) {
            struct finding finding = {cause, .accessor = step_accessor(step, lane)};
            name_origin(step->check, shadow_origin(&step->op, reg), &finding);
            finding_list_add(&step->check->findings, &finding);
            step->op.cells[reg].is_tainted = false;
            return;
        }
}

/* NULL if memory runs out. */
static struct word_shadow *word_at(const struct step *step, const struct lane_access *access,
                                   uint32_t address)
{
    if (access->is_local)
        return &step->group->local[address / 4].shadow;
    struct scratch_word *known = TABLE_FIND(step->task->scratch, &address);
    if (!known && TABLE_ADD(step->task->scratch, (struct scratch_word){address, {UINT32_MAX}}))
        known = TABLE_FIND(step->task->scratch, &address);
    step->check->shadow.has_failed |= !known;
    return known ? &known->shadow : NULL;
}

/* For shared and scratch memory, whose words keep undefined bits as registers do. */
static void follow_words(const struct step *step, const struct lane_access *access)
{
    const struct lir_inst *inst = step->op.inst;
    const struct register_shadow *value = shadow_of(&step->op, inst->operand[1]);
    bool replaces = lir_kind_of(inst) == LIR_KIND_STORE ||
                    (lir_kind_of(inst) == LIR_KIND_ATOMIC && inst->imm == LIR_ATOMIC_exchange);
    struct origin here = {step->op.pc, access->is_local ? IN_SHARED_MEMORY : IN_SCRATCH_MEMORY};
    struct register_shadow result = {0};
    EACH_LANE (lane, access->lanes) {
        struct word_shadow *word = word_at(step, access, access->addresses[lane]);
        if (!word)
            break;
        if ((result.undefined[lane] = word->undefined)) {
            result.is_tainted = true;
            result.origin = word->origin.pc ? word->origin : here;
        }
        word->undefined =
            replaces ? value->undefined[lane] : word->undefined | value->undefined[lane];
        if (value->undefined[lane])
            word->origin = shadow_origin(&step->op, inst->operand[1]);
    }
    step->op.cells[inst->result] = inst->result ? result : (struct register_shadow){0};
}

static void follow_access(const struct step *step, const struct usc_access *known)
{
    const struct lir_inst *inst = step->op.inst;
    struct lane_access access;
    require_defined(step, inst->operand[0], CAUSE_UNDEFINED_ADDRESS);
    check_access(step, known, &access);
    if (access.is_local || known->is_private) {
        follow_words(step, &access);
        return;
    }
    require_defined(step, inst->operand[1], CAUSE_UNDEFINED_STORE);
    step->op.cells[inst->result].is_tainted = false;
}

/* Mesa may load a push constant before it tests the index, so one that is not there only has no
 * value. */
static void follow_shared_register(const struct step *step)
{
    const struct usc_dispatch *dispatch = dispatch_of(&step->check->rogue->generic.gpu);
    uint32_t end = (uint32_t)(GENERAL_END + offsetof(struct usc_parameters, shared)) +
                   4 * dispatch->shared_words;
    struct register_shadow result = {.origin = {step->op.pc, PAST_CONSTANTS}};
    EACH_LANE (lane, step->op.timeslice->warp->mask) {
        result.undefined[lane] =
            all_if(timeslice_read(step->op.timeslice, step->op.inst->operand[0], lane) >= end);
        result.is_tainted |= result.undefined[lane] != 0;
    }
    step->op.cells[step->op.inst->result] = result;
}

/* What a lookup reads has a value. What another helper computes has none if an operand has none. */
static void follow_call(const struct step *step)
{
    const struct lir_program *program = step->op.timeslice->layout->program;
    const struct lir_call *call = &program->calls.at[step->op.inst->imm];
    if (!call->reads && !call->writes)
        return;
    const lir_reg *regs = program->call_operands.at + call->first;
    bool is_lookup = call->helper % USC_HELPERS == USC_SAMPLE;
    uint32_t written = is_lookup && !call->writes ? 4 : 0;
    for (uint32_t i = 0; is_lookup && i < call->reads; i++)
        require_defined(step, regs[i],
                        i < call->reads - written ? CAUSE_UNDEFINED_ADDRESS
                                                  : CAUSE_UNDEFINED_STORE);
    for (uint32_t i = 0; i < call->writes; i++)
        step->op.cells[regs[call->reads + i]].is_tainted = false;
    if (is_lookup)
        check_lookup(step, call);
    for (uint32_t i = 0; !is_lookup && i < call->reads; i++) {
        struct shadowed_op op = step->op;
        op.inst = &(struct lir_inst){
            LIR_add_f32, .result = regs[call->reads], {regs[i], regs[call->reads]}};
        shadow_follow(&op);
    }
}

static void follow(const struct step *step)
{
    const struct lir_inst *inst = step->op.inst;
    if (inst->op == LIR_barrier)
        check_barrier(step);
    else if (inst->op == LIR_exit)
        check_end(step);
    else if (inst->op == LIR_call)
        follow_call(step);
    else if (lir_kind_of(inst) == LIR_KIND_CONTROL)
        require_defined(step, inst->operand[0], CAUSE_UNDEFINED_BRANCH);
    else if (lir_kind_of(inst) == LIR_KIND_LOAD)
        follow_shared_register(step);
    else
        shadow_follow(&step->op);
}

static void instrument(void *state, struct probes *probes)
{
    const struct usc_check *check = state;
    const struct usc_translation *translation = &check->rogue->kernels.loading->translation;
    uint32_t next = 0;
    probe_add(probes, 0, AT_ENTRY);
    for (uint32_t op = 0; op < probes->program->insts.count; op++) {
        const struct lir_inst *inst = &probes->program->insts.at[op];
        if (next < translation->accesses.count && translation->accesses.at[next].op == op)
            probe_add(probes, op, FIRST_ACCESS + next++);
        else if (lir_kind_of(inst) != LIR_KIND_CONTROL || inst->op == LIR_barrier ||
                 inst->op == LIR_split || inst->op == LIR_branch || inst->op == LIR_exit)
            probe_add(probes, op, AT_OP);
    }
}

/* NULL if memory runs out. Mesa clears local memory only for its own counters, so a program may not
 * count on that. */
static struct resident_group *state_of(struct usc_check *check, const struct group *group)
{
    struct resident_group *known = TABLE_FIND(check->groups, &group);
    if (!known) {
        struct resident_group added = {group, 0,
                                       calloc(check->local_words + 1, sizeof *added.local),
                                       calloc(check->task_count, sizeof *added.tasks)};
        if (added.local && added.tasks && TABLE_ADD(check->groups, added))
            return state_of(check, group);
        free(added.local);
        free(added.tasks);
        return NULL;
    }
    if (known->number == group->number + 1)
        return known;
    for (uint32_t i = 0; i < check->local_words; i++)
        known->local[i] = (struct local_word){.shadow.undefined = UINT32_MAX};
    known->number = group->number + 1;
    known->meeting = (struct meeting){0};
    return known;
}

static void start_task(struct task_state *task, const struct usc_kernel *kernel)
{
    struct register_shadow *cells =
        task->cells ? task->cells : calloc(kernel->info.program.regs.count, sizeof *cells);
    TABLE_FREE(task->scratch);
    *task = (struct task_state){.cells = cells};
    for (uint32_t i = 0; cells && i < kernel->translation.names.count; i++)
        shadow_taint(&cells[kernel->translation.names.at[i].reg]);
}

static bool probe(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    struct usc_check *check = state;
    const struct usc_kernel *kernel = check->rogue->kernel;
    const struct lir_program *program = &kernel->info.program;
    struct resident_group *group =
        check->shadow.has_failed ? NULL : state_of(check, timeslice->resident);
    struct task_state *task =
        group ? &group->tasks[timeslice->warp - timeslice->resident->warps] : NULL;
    if (task && call->helper == AT_ENTRY)
        start_task(task, kernel);
    if (!task || !task->cells)
        return check->shadow.has_failed = true;
    const struct lir_inst *inst = lir_skip_probes(program, timeslice->warp->last_inst + 1);
    struct step step = {{task->cells, program->regs.count, timeslice, inst,
                         lir_position(program, (uint32_t)(inst - program->insts.at))->line},
                        check,
                        group,
                        task};
    if (call->helper == AT_OP)
        follow(&step);
    else if (call->helper >= FIRST_ACCESS)
        follow_access(&step, &kernel->translation.accesses.at[call->helper - FIRST_ACCESS]);
    return true;
}

static void *open_check(struct gpu *gpu)
{
    struct usc_check *check = calloc(1, sizeof *check);
    if (!check || !shadow_open(&check->shadow, GUEST_SIZE)) {
        free(check);
        return NULL;
    }
    check->rogue = rogue_of(check->findings.gpu = gpu);
    return check;
}

static void close_check(void *state)
{
    shadow_close(&((struct usc_check *)state)->shadow);
    free(state);
}

static void begin_launch(void *state)
{
    struct usc_check *check = state;
    const struct usc_dispatch *dispatch = dispatch_of(&check->rogue->generic.gpu);
    check->task_count = (uint32_t)divide_up(dispatch->group_size, USC_LANES);
    check->last_task_lanes = 0;
    find_variables(check);
    races_start(check);
}

static void end_launch(void *state, struct launch_record *record)
{
    (void)record;
    struct usc_check *check = state;
    finding_list_finish(&check->findings,
                        !atomic_order_finish(&check->order) || check->shadow.has_failed);
    shadow_restart(&check->shadow, 0);
    check->shadow.has_failed = false;
    EACH (group, check->groups) {
        for (uint32_t i = 0; i < check->task_count; i++) {
            free(group->tasks[i].cells);
            TABLE_FREE(group->tasks[i].scratch);
        }
        free(group->tasks);
        free(group->local);
    }
    TABLE_FREE(check->groups);
}

const struct tool rogue_checker = {
    NEEDS_ONE_THREAD | NEEDS_INTERPRETER,
    open_check,
    close_check,
    begin_launch,
    end_launch,
    .instrument = instrument,
    .probe = probe,
};
