/* Feeds the timing model the instructions of a V3D's QPUs.
 *
 * One thread has the QPU until it switches, even while it waits for the TMU. It runs ahead of the
 * model by one timeslice: to that switch, or to its next backward branch. The only dependences are
 * those of ldtmu on a place in the TMU's queue, and of tmuwt on the last store. */
#include "target/v3d/core/state.h"
#include "tools/timing/listed_code.h"

#include <inttypes.h>

enum { FIRST_RESULT = 1, LAST_STORE = FIRST_RESULT + TMU_DEPTH, REGISTERS };

/* Linux looks at a job this often, and resets the GPU if no batch has started since it last did. */
enum { WATCHDOG_MILLISECONDS = 500 };

struct access_in_timeslice {
    uint32_t op;
    struct memory_request request;
};

/* A QPU's last timeslice, as far as the model has yet to take it. */
struct run_ahead {
    struct timing_adapter *adapter;
    struct qpu *qpu;
    ARRAY(struct timed_op) ops;
    ARRAY(struct access_in_timeslice) accesses; /* all that have been used keep their memory */
    uint32_t next_op, next_access, access_count;
    uint32_t next_guest; /* within a block that has begun; otherwise 0 */
    uint32_t popped[V3D_SLOTS];
    bool was_at_barrier[V3D_SLOTS];
    bool is_idle;
};

struct timing_adapter {
    struct profiler profiler;
    struct v3d *v3d;
    struct listed_code listed;
    uint64_t batches, last_dispatch, reset_cycle;
    uint32_t qpu_count;
    struct run_ahead qpus[];
};

static struct timed_op op_for(const struct qpu_inst *inst)
{
    struct timed_op op = {.class = inst->kind == QPU_BRANCH ? CLASS_BRANCH : CLASS_INTEGER};
    for (const struct qpu_alu *alu = inst->alu; alu < inst->alu + COUNT_OF(inst->alu); alu++) {
        enum lir_op meaning = qpu_rows[alu->op].meaning;
        bool is_special = qpu_is_special(alu->op) ||
                          (alu->result.place >= AT_recip && alu->result.place <= AT_rsqrt2);
        if (meaning == LIR_add_f32 || meaning == LIR_sub_f32 || meaning == LIR_mul_f32)
            op.flops += alu->op == QPU_vfmul ? 2 : 1;
        if (is_special)
            op.class = CLASS_ROOT;
        else if (op.class == CLASS_INTEGER && (op.flops || qpu_rows[alu->op].result == IS_FLOAT))
            op.class = CLASS_FLOAT;
        op.operands[1] |= alu->op == QPU_tmuwt ? LAST_STORE : 0;
    }
    return op;
}

OUTLINE const struct timed_op *describe(struct timing_adapter *adapter,
                                        const struct qpu_guest *guest)
{
    struct timed_op op = op_for(&guest->inst);
    bool uses_tmu =
        guest->inst.signals & SIG_ldtmu || op.operands[1] || qpu_writes_tmu(&guest->inst);
    return listed_code_add(&adapter->listed, guest->pc, guest->word,
                           uses_tmu ? MIX_memory : class_mixes[op.class], op);
}

/* Returns the copy, or NULL if memory runs out. */
static struct timed_op *add_op(struct run_ahead *ahead, const struct timed_op *op)
{
    if (ahead->ops.count == ahead->ops.capacity &&
        !ARRAY_RESERVE(ahead->ops, ahead->ops.count + 1ULL)) {
        ahead->adapter->listed.code->profile.has_failed = true;
        return NULL;
    }
    return memcpy(&ahead->ops.at[ahead->ops.count++], op, sizeof *op);
}

static void add_guest(struct run_ahead *ahead, const struct qpu_guest *guest)
{
    struct machine_code *code = ahead->adapter->listed.code;
    const struct timed_op *known =
        machine_code_find(code, listed_code_key(&ahead->adapter->listed, guest->pc, guest->word));
    known = known ? known : describe(ahead->adapter, guest);
    struct timed_op *op = known ? add_op(ahead, known) : NULL;
    if (!op)
        return;
    struct instruction *instruction = &code->profile.instructions.at[known->instruction];
    count_execution(instruction, known, QPU_LANES);
    if (guest->inst.signals & SIG_ldtmu)
        op->operands[0] = FIRST_RESULT + ahead->popped[ahead->qpu->thread->slot]++ % TMU_DEPTH;
    if (guest->inst.kind == QPU_BRANCH && guest->inst.branch.test != TEST_NONE)
        instruction->stats.count[COUNT_branches]++;
}

/* Adds the instructions of the block that holds that op, up to the op's own. */
static void catch_up(struct run_ahead *ahead, uint32_t inst)
{
    const struct qpu_translation *translation = &ahead->qpu->thread->code->translation;
    const struct lir_program *program = &translation->program;
    const struct lir_inst *insts = program->insts.at;
    uint32_t first = inst, last = inst;
    while (!ahead->next_guest && first && lir_kind_of(&insts[first - 1]) != LIR_KIND_CONTROL)
        first--;
    if (!ahead->next_guest)
        ahead->next_guest = lir_skip_probes(program, first)->guest;
    while (ahead->next_guest && !insts[last].guest)
        last--;
    for (; ahead->next_guest && ahead->next_guest <= insts[last].guest; ahead->next_guest++)
        add_guest(ahead, &translation->guests.at[ahead->next_guest - 1]);
}

static void instrument(void *state, struct probes *probes)
{
    (void)state;
    EACH (block, probes->program->blocks)
        probe_add(probes, block->first + block->count - 1, 0);
}

/* NULL if the job runs without the model. */
static struct run_ahead *ahead_of(struct timing_adapter *adapter, const struct timeslice *timeslice)
{
    return adapter->profiler.is_running ? &adapter->qpus[qpu_of(timeslice)->number] : NULL;
}

static bool on_block_end(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    (void)call;
    const struct lir_program *program = timeslice->layout->program;
    struct run_ahead *ahead = ahead_of(state, timeslice);
    if (ahead) {
        catch_up(ahead, (uint32_t)(lir_skip_probes(program, timeslice->warp->last_inst) -
                                   program->insts.at));
        ahead->next_guest = 0;
    }
    return true;
}

/* Turns the op of the current instruction into the access, or adds one if it already is another. */
static struct timed_op *op_for_access(struct run_ahead *ahead)
{
    uint32_t count = ahead->ops.count;
    catch_up(ahead, ahead->qpu->thread->engine.last_inst);
    if (count && ahead->ops.count == count)
        add_op(ahead, &(struct timed_op){ahead->ops.at[count - 1].instruction, .continues = true});
    if (ahead->access_count == ahead->accesses.count)
        ahead->adapter->listed.code->profile.has_failed |=
            !ARRAY_PUSH(ahead->accesses, (struct access_in_timeslice){0});
    return ahead->adapter->listed.code->profile.has_failed ? NULL
                                                           : &ahead->ops.at[ahead->ops.count - 1];
}

static void on_access(void *state, const struct access_event *event)
{
    struct run_ahead *ahead = ahead_of(state, event->timeslice);
    struct timed_op *op = ahead ? op_for_access(ahead) : NULL;
    if (!op)
        return;
    const struct tmu *tmu = &ahead->qpu->thread->tmu;
    bool stores = event->kind == ACCESS_KIND_WRITE,
         prefetches = event->kind == ACCESS_KIND_PREFETCH;
    uint32_t place = tmu->first + tmu->count, results = tmu->results_due;
    op->class = stores                              ? CLASS_STORE
                : event->kind == ACCESS_KIND_ATOMIC ? CLASS_ATOMIC
                                                    : CLASS_LOAD;
    op->result = results ? FIRST_RESULT + place % TMU_DEPTH : stores ? LAST_STORE : 0;

    bool wraps = ahead->adapter->v3d->version->wraps_vectors;
    struct warp_access access;
    access.lanes = event->lanes;
    access.bytes = event->size * event->components;
    access.is_local = false;
    for (unsigned lane = 0; lane < QPU_LANES; lane++)
        access.addresses[lane] = event->addresses[lane] & (wraps && access.bytes > 4 ? ~15U : ~0U);
    struct access_in_timeslice *entry = &ahead->accesses.at[ahead->access_count++];
    entry->op = ahead->ops.count - 1;
    request_clear(&entry->request);
    profiler_access(&ahead->adapter->profiler, op, &access, !prefetches, &entry->request);

    struct timed_op part = {op->instruction, .operands = {op->result}, CLASS_FORWARD};
    for (uint32_t i = 1; i < results; i++) {
        part.result = FIRST_RESULT + (place + i) % TMU_DEPTH;
        add_op(ahead, &part);
    }
}

/* To be told of each cycle at which a batch starts, and of the job's last. */
static void advance_watchdog(struct timing_adapter *adapter, uint64_t cycle)
{
    const struct timing *timing = &adapter->profiler.timing;
    uint64_t period = UINT64_C(1000) * WATCHDOG_MILLISECONDS * timing->machine->clock_mhz;
    uint64_t second_look = (adapter->last_dispatch / period + 2) * period;
    cycle -= timing->start;
    if (cycle > second_look && !adapter->reset_cycle)
        adapter->reset_cycle = second_look;
    adapter->last_dispatch = MAX(adapter->last_dispatch, cycle);
}

/* Runs the QPU's next timeslice. False if it has none for now. */
static bool run_timeslice(struct timing_adapter *adapter, struct run_ahead *ahead, uint64_t cycle)
{
    struct v3d *v3d = adapter->v3d;
    bool *is_stopped = &adapter->profiler.timing.is_stopped;
    ahead->ops.count = ahead->next_op = ahead->next_access = ahead->access_count =
        ahead->next_guest = 0;
    while (!ahead->ops.count && qpu_can_run(ahead->qpu) && !*is_stopped) {
        if (code_cache_is_full(&v3d->cache))
            make_room_for_code(v3d);
        qpu_run(ahead->qpu, 1, true);
        *is_stopped = v3d->has_hung || adapter->listed.code->profile.has_failed;
    }
    uint64_t batches = v3d->next_batch;
    if (batches != adapter->batches)
        advance_watchdog(adapter, cycle);
    adapter->batches = batches;
    ahead->is_idle = !ahead->ops.count;
    return ahead->ops.count;
}

static void wake_thread(struct timing_adapter *adapter, struct run_ahead *ahead, uint64_t cycle)
{
    uint32_t slot = ahead->qpu->thread->slot;
    timing_wake(&adapter->profiler.timing.cores[ahead->qpu->number].warps[slot], cycle,
                ahead->was_at_barrier[slot] ? STATE_barrier : STATE_other_warps);
    ahead->was_at_barrier[slot] = false;
}

static void start_idle_qpus(struct timing_adapter *adapter, uint64_t cycle)
{
    for (struct run_ahead *ahead = adapter->qpus; ahead < adapter->qpus + adapter->qpu_count;
         ahead++)
        if (ahead->is_idle && run_timeslice(adapter, ahead, cycle))
            wake_thread(adapter, ahead, cycle);
}

/* False if the QPU goes to another thread, or to none. */
static bool go_on(struct timing_adapter *adapter, struct run_ahead *ahead,
                  const struct timed_warp *warp)
{
    bool has_arrived = false;
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
        if (ahead->qpu->threads[slot].state == THREAD_AT_BARRIER)
            has_arrived = ahead->was_at_barrier[slot] = true;
    if (has_arrived || adapter->v3d->awaits_shared_slot) {
        unblock_threads(adapter->v3d);
        start_idle_qpus(adapter, warp->since);
    }
    if (!run_timeslice(adapter, ahead, warp->since))
        return false;
    bool is_same = ahead->qpu->thread->slot == warp->slot;
    if (is_same)
        ahead->was_at_barrier[warp->slot] = false;
    else
        wake_thread(adapter, ahead, warp->since);
    return is_same;
}

static bool feed(void *context, struct timed_warp *warp, struct issue_batch *batch)
{
    struct timing_adapter *adapter = context;
    struct run_ahead *ahead = &adapter->qpus[warp->core->number];
    if (ahead->next_op == ahead->ops.count && !go_on(adapter, ahead, warp))
        return false;
    warp->warp = &ahead->qpu->threads[warp->slot].engine;
    batch->op = ahead->ops.at + ahead->next_op;
    if (ahead->next_access < ahead->access_count &&
        ahead->accesses.at[ahead->next_access].op == ahead->next_op) {
        struct memory_request *request = &ahead->accesses.at[ahead->next_access++].request,
                              spare = batch->request;
        batch->request = *request;
        *request = spare;
    }
    ahead->next_op = ahead->next_access < ahead->access_count
                         ? ahead->accesses.at[ahead->next_access].op
                         : ahead->ops.count;
    batch->end = ahead->ops.at + ahead->next_op;
    return true;
}

static void close_adapter(void *context)
{
    struct timing_adapter *adapter = context;
    for (struct run_ahead *ahead = adapter->qpus; ahead < adapter->qpus + adapter->qpu_count;
         ahead++) {
        EACH (access, ahead->accesses)
            ARRAY_FREE(access->request.segments);
        ARRAY_FREE(ahead->accesses);
        ARRAY_FREE(ahead->ops);
    }
    TABLE_FREE(adapter->listed.first_loads);
    profiler_close(adapter);
}

static bool fetch(const struct gpu *gpu, uint32_t pc, uint64_t *word)
{
    return v3d_fetch((const struct v3d *)gpu, pc, word);
}

static void list(const struct gpu *gpu, uint32_t address, uint32_t length, struct bytes *out)
{
    v3d_list((const struct v3d *)gpu, address, length, out);
}

static void *open_adapter(struct gpu *gpu)
{
    struct v3d *v3d = v3d_of(gpu);
    struct timing_adapter *adapter =
        profiler_open(gpu, sizeof *adapter + v3d->qpu_count * sizeof *adapter->qpus);
    if (adapter) {
        adapter->v3d = v3d;
        adapter->listed = (struct listed_code){fetch, list};
        adapter->qpu_count = v3d->qpu_count;
    }
    return adapter;
}

static void reset_qpus(struct timing_adapter *adapter)
{
    for (uint32_t i = 0; i < adapter->qpu_count; i++) {
        struct run_ahead *ahead = &adapter->qpus[i];
        *ahead = (struct run_ahead){adapter, &adapter->v3d->qpus[i], ahead->ops, ahead->accesses};
        ahead->ops.count = 0;
        for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
            ahead->popped[slot] = ahead->qpu->threads[slot].tmu.first;
    }
}

/* A profile's lines are always those of the disassembly. */
static void begin_launch(void *state)
{
    struct timing_adapter *adapter = state;
    struct profiler *profiler = &adapter->profiler;
    const struct v3d *v3d = adapter->v3d;
    const struct job *job = &v3d->gpu.job;
    listed_code_begin(&adapter->listed, profiler,
                      path_format("%s%s", job->name, job->source.text ? ", disassembled" : "").text,
                      v3d->program.identity.digest);
    struct machine_code *code = adapter->listed.code;
    uint32_t busy = (uint32_t)MIN(v3d->qpu_count, v3d->job.batches);
    adapter->batches = adapter->last_dispatch = adapter->reset_cycle = 0;
    if (!code || !profiler_begin(profiler, &(struct timed_launch){&code->profile, busy, V3D_SLOTS,
                                                                  REGISTERS, feed, adapter}))
        return;
    code->profile.residency.groups = v3d->job.batches;
    reset_qpus(adapter);
    for (uint32_t i = 0; i < busy; i++)
        timing_admit(profiler->timing.cores[i].warps, timing_first_cycle(&profiler->timing));
}

static bool schedule(void *state, uint64_t until)
{
    struct timing_adapter *adapter = state;
    const struct timing *timing = &adapter->profiler.timing;
    if (!adapter->profiler.is_running)
        return false;
    bool goes_on = profiler_advance(adapter, until);
    listed_code_list(&adapter->listed, adapter->v3d->program.identity.length);
    for (uint32_t i = 0; !goes_on && i < timing->launch.cores; i++)
        advance_watchdog(adapter, timing->cores[i].issue_free);
    return goes_on;
}

static void end_launch(void *state, struct launch_record *record)
{
    struct timing_adapter *adapter = state;
    struct gpu *gpu = adapter->profiler.gpu;
    double seconds = (double)adapter->reset_cycle / (1e6 * gpu->setup.machine->clock_mhz);
    struct diag text;
    diag_set(&text,
             "by the estimate, Linux would reset the GPU %" PRIu64 " ms into this job, as no batch "
             "starts for too long; cut it into more batches, or shorter jobs",
             (uint64_t)(seconds * 1000));
    if (adapter->reset_cycle)
        gpu_report(gpu,
                   &(struct finding){.kind = FINDING_WATCHDOG, text.message, .seconds = seconds});
    profiler_end(adapter, record);
}

const struct tool v3d_profiler = {
    PROFILER_NEEDS,
    open_adapter,
    close_adapter,
    begin_launch,
    end_launch,
    schedule,
    .instrument = instrument,
    .probe = on_block_end,
    .access = on_access,
};
