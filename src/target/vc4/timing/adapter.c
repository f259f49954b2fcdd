/* Feeds the timing model the instructions of a VideoCore IV's QPUs.
 *
 * Each runs ahead of the model by one straight run of instructions. That ends at any use of a
 * semaphore or the mutex, so those are granted in the order of the model's time. Lookups go through
 * the model's caches. The two DMA engines, and the uniforms, are timed here. */
#include "target/vc4/core/state.h"
#include "tools/timing/listed_code.h"
#include "tools/timing/stages.h"

/* What an instruction can wait for. */
enum {
    VPM_DATA = 1,
    DMA_DONE, /* by enum vc4_file */
    FIRST_LOOKUP = DMA_DONE + 2,
    REGISTERS = FIRST_LOOKUP + TMUS * TMU_QUEUE
};

/* What an op does beyond its issue. All keep the memory of their requests for the next use. */
struct event {
    uint32_t op;
    enum { EVENT_LOOKUP, EVENT_DMA, EVENT_UNIFORMS } kind;
    struct memory_request request;
    struct vpm_dma dma;
    uint32_t address; /* of a line of uniforms */
};

/* A QPU's last run, as far as the model has yet to take it. */
struct run_ahead {
    struct vc4_qpu *qpu;
    ARRAY(struct timed_op) ops;
    ARRAY(struct event) events;
    uint32_t next_op, next_event, event_count;
    uint32_t uniform_line; /* that it has last read from */
    uint64_t executed;     /* before this run */
    bool is_parked;
};

struct timing_adapter {
    struct profiler profiler;
    struct listed_code listed;
    struct vc4 *vc4;
    uint64_t dma_free[2];
    struct run_ahead qpus[VC4_MOST_QPUS];
};

static struct profile *profile_of(const struct timing_adapter *adapter)
{
    return &adapter->listed.code->profile;
}

static struct timed_op op_for(union vc4_inst inst)
{
    struct timed_op op = {.class = inst.sig == SIGNAL_branch ? CLASS_BRANCH : CLASS_INTEGER};
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++) {
        enum vc4_op own = vc4_alu(inst, unit).op;
        op.flops += own == VC4_fadd || own == VC4_fsub || own == VC4_fmul;
        op.class = vc4_ops[own].gives_float ? CLASS_FLOAT : op.class;
    }
    op.operands[1] = vc4_reads(inst, READ_VPM, READ_VPM) ? VPM_DATA : 0;
    for (enum vc4_file file = FILE_A; file <= FILE_B; file++)
        if (vc4_read_address(inst, file) == READ_DMA_WAIT ||
            vc4_read_address(inst, file) == READ_DMA_BUSY)
            op.operands[2 + file] = DMA_DONE + (unsigned)file;
    return op;
}

static enum mix mix_of(union vc4_inst inst, enum op_class class)
{
    if (vc4_writes(inst, WRITE_RECIP, WRITE_LOG))
        return MIX_special;
    if (vc4_synchronizes(inst))
        return MIX_control;
    return vc4_loads_tmu(inst) || vc4_reads(inst, READ_VPM, READ_DMA_WAIT) ||
                   vc4_writes(inst, WRITE_VPM, WRITE_TMU1)
               ? MIX_memory
               : class_mixes[class];
}

static void add_op(struct timing_adapter *adapter, struct run_ahead *ahead,
                   const struct vc4_guest *guest)
{
    struct listed_code *listed = &adapter->listed;
    const struct timed_op *known =
        machine_code_find(listed->code, listed_code_key(listed, guest->pc, guest->inst.word));
    if (!known) {
        struct timed_op op = op_for(guest->inst);
        known =
            listed_code_add(listed, guest->pc, guest->inst.word, mix_of(guest->inst, op.class), op);
    }
    if (!known || !ARRAY_PUSH(ahead->ops, *known)) {
        profile_of(adapter)->has_failed = true;
        return;
    }
    struct instruction *instruction = &profile_of(adapter)->instructions.at[known->instruction];
    count_execution(instruction, known, VC4_LANES);
    instruction->stats.count[COUNT_branches] +=
        guest->inst.sig == SIGNAL_branch && guest->inst.cond_br != BRANCH_ALWAYS;
}

/* Adds the run's ops up to so many. Returns the last of them, or NULL if memory has run out. */
static struct timed_op *catch_up(struct timing_adapter *adapter, struct run_ahead *ahead,
                                 uint32_t count)
{
    while (ahead->ops.count < count && !profile_of(adapter)->has_failed)
        add_op(adapter, ahead, &ahead->qpu->code->translation.guests.at[ahead->ops.count]);
    return profile_of(adapter)->has_failed ? NULL : &ahead->ops.at[count - 1];
}

/* For the last op. If memory runs out, the launch stops anyway. */
static struct event *add_event(struct timing_adapter *adapter, struct run_ahead *ahead, int kind)
{
    if (ahead->event_count == ahead->events.count &&
        !ARRAY_PUSH(ahead->events, (struct event){0})) {
        profile_of(adapter)->has_failed = true;
        return NULL;
    }
    struct event *event = &ahead->events.at[ahead->event_count++];
    event->op = ahead->ops.count - 1;
    event->kind = (unsigned)kind;
    return event;
}

static uint32_t lookup_register(unsigned tmu, uint32_t number)
{
    return FIRST_LOOKUP + tmu * TMU_QUEUE + number % TMU_QUEUE;
}

static void note_lookup(struct timing_adapter *adapter, struct run_ahead *ahead, unsigned tmu,
                        const vc4_row addresses)
{
    struct timed_op *op = &ahead->ops.at[ahead->ops.count - 1];
    struct event *event = add_event(adapter, ahead, EVENT_LOOKUP);
    struct warp_access access = {VC4_ALL_LANES, sizeof(uint32_t)};
    for (unsigned lane = 0; lane < VC4_LANES; lane++)
        access.addresses[lane] = addresses[lane] & BUS_MASK & ~3U;
    op->class = CLASS_LOAD;
    op->result = lookup_register(tmu, ahead->qpu->tmus[tmu].requested);
    if (!event)
        return;
    request_clear(&event->request);
    profiler_access(&adapter->profiler, op, &access, true, &event->request);
}

static void count_vpm(const struct timing_adapter *adapter, const struct timed_op *op,
                      enum op_class class)
{
    uint64_t *count = profile_of(adapter)->instructions.at[op->instruction].stats.count;
    count[requests_of(true, class)]++;
    count_costs(count, true, class, 1, 1);
}

static void note_write(struct timing_adapter *adapter, struct run_ahead *ahead, unsigned address,
                       enum vc4_file file, const vc4_row value, uint32_t lanes)
{
    struct timed_op *op = &ahead->ops.at[ahead->ops.count - 1];
    struct event *event;
    if (address >= WRITE_TMU0) {
        note_lookup(adapter, ahead, address == WRITE_TMU1, value);
    } else if (address == WRITE_VPM) {
        count_vpm(adapter, op, CLASS_STORE);
    } else if (address == WRITE_SETUP && file == FILE_A &&
               vpm_setup_kind(file, value[0]) == SETUP_BLOCK && op->class != CLASS_LOAD) {
        op->class = CLASS_PRIVATE;
        op->result = VPM_DATA;
    } else if (address == WRITE_DMA_ADDRESS && lanes & 1 &&
               (event = add_event(adapter, ahead, EVENT_DMA))) {
        event->dma = vpm_dma_of(&ahead->qpu->setups, file, value[0]);
    }
}

static void note_call(struct timing_adapter *adapter, struct run_ahead *ahead,
                      const struct lir_call *call)
{
    const struct vc4_qpu *qpu = ahead->qpu;
    const lir_reg *operands = vc4_operands(&qpu->timeslice, call);
    struct timed_op *op = &ahead->ops.at[ahead->ops.count - 1];
    unsigned helper = call->helper % HELPER_ARGUMENT, argument = call->helper / HELPER_ARGUMENT;
    if (helper == HELP_READ_VPM)
        count_vpm(adapter, op, CLASS_LOAD);
    else if (helper == HELP_LOAD_TMU)
        op->operands[0] = lookup_register(argument, qpu->tmus[argument].loaded);
    else if (helper == HELP_WRITE)
        note_write(adapter, ahead, argument % FILE_B_WRITES, argument / FILE_B_WRITES,
                   vc4_register(qpu, operands[0]), vc4_lanes(&qpu->timeslice, operands[1]));
}

static void note_uniform(struct timing_adapter *adapter, struct run_ahead *ahead)
{
    uint32_t address = *(uint32_t *)vc4_register(ahead->qpu, REG_UNIFORMS),
             line = address / adapter->vc4->gpu.setup.machine->cache_line;
    struct event *event =
        line == ahead->uniform_line ? NULL : add_event(adapter, ahead, EVENT_UNIFORMS);
    if (event)
        event->address = address;
    ahead->uniform_line = line;
}

static void instrument(void *state, struct probes *probes)
{
    (void)state;
    const struct lir_program *program = probes->program;
    for (uint32_t op = 0; op < program->insts.count; op++)
        if (program->insts.at[op].guest &&
            (program->insts.at[op].op == LIR_call || program->insts.at[op].op == LIR_load_32))
            probe_add(probes, op, 0);
}

static bool probe(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    (void)call;
    struct timing_adapter *adapter = state;
    struct run_ahead *ahead = &adapter->qpus[qpu_in(timeslice)->number];
    const struct lir_program *program = timeslice->layout->program;
    const struct lir_inst *inst = lir_skip_probes(program, timeslice->warp->last_inst);
    if (!adapter->profiler.is_running || !catch_up(adapter, ahead, inst->guest))
        return true;
    if (inst->op == LIR_call)
        note_call(adapter, ahead, &program->calls.at[inst->imm]);
    else
        note_uniform(adapter, ahead);
    return true;
}

/* What follows a wait in its translation has no instructions. */
static void leave(void *state, const struct timeslice *timeslice, lir_reg result)
{
    (void)result;
    struct timing_adapter *adapter = state;
    const struct vc4_qpu *qpu = qpu_in(timeslice);
    if (adapter->profiler.is_running && qpu->executed != adapter->qpus[qpu->number].executed)
        catch_up(adapter, &adapter->qpus[qpu->number], qpu->code->translation.guests.count);
}

/* An engine takes one transfer at a time, and a row of that at a time. Returns when it is done. */
static uint64_t time_dma(struct timing_adapter *adapter, const struct vpm_dma *dma, uint64_t cycle,
                         struct stats *stats)
{
    struct timing *timing = &adapter->profiler.timing;
    const struct machine *machine = timing->machine;
    uint64_t *free_at = &adapter->dma_free[dma->is_store], done = 0,
             traffic = timing->memory.dram.traffic;
    uint32_t length = dma->columns * dma->size;
    enum op_class class = dma->is_store ? CLASS_STORE : CLASS_LOAD;
    cycle = MAX(cycle, *free_at);
    for (uint32_t row = 0; row < dma->rows; row++) {
        uint32_t address = (dma->address + row * dma->pitch) & BUS_MASK;
        cycle += machine->dma_cycles;
        done =
            (dma->is_store ? dram_write : dram_read)(&timing->memory.dram, address, length, cycle);
        cycle = dma->is_store ? MAX(cycle, done) : cycle;
    }
    *free_at = MAX(cycle, done) + machine->dma_latency;
    stats->count[requests_of(false, class)]++;
    count_costs(stats->count, false, class, dma->rows * divide_up(length, machine->segment_bytes),
                divide_up((uint64_t)dma->rows * length, machine->segment_bytes));
    stats->count[COUNT_memory_bytes] += timing->memory.dram.traffic - traffic;
    return *free_at;
}

static void start_dma(struct timing_adapter *adapter, struct timed_warp *warp,
                      const struct vpm_dma *dma, uint32_t instruction)
{
    struct timing *timing = &adapter->profiler.timing;
    struct result *result = &warp->results[DMA_DONE + dma->is_store];
    charge(timing, warp, result->ready, instruction, STATE_dma);
    *result = (struct result){time_dma(adapter, dma, warp->since, stats_at(timing, instruction)),
                              instruction, STATE_dma};
}

/* The QPU waits for each new line, which comes by way of the L2. */
static void fetch_uniforms(struct timing *timing, struct timed_warp *warp, uint32_t address,
                           uint32_t instruction)
{
    struct cache *outer = hierarchy_outer(&timing->memory, LEVEL_DATA, warp->core->number);
    uint64_t traffic = timing->memory.dram.traffic,
             arrives = outer ? cache_read(outer, address, warp->since).arrives +
                                   timing->machine->l2_latency
                             : dram_read(&timing->memory.dram, address, timing->machine->cache_line,
                                         warp->since);
    stats_at(timing, instruction)->count[COUNT_memory_bytes] +=
        timing->memory.dram.traffic - traffic;
    charge(timing, warp, arrives, instruction, STATE_global_memory);
}

static void take_event(struct timing_adapter *adapter, struct timed_warp *warp, struct event *event,
                       struct issue_batch *batch)
{
    if (event->kind == EVENT_DMA) {
        start_dma(adapter, warp, &event->dma, batch->op->instruction);
    } else if (event->kind == EVENT_UNIFORMS) {
        fetch_uniforms(&adapter->profiler.timing, warp, event->address, batch->op->instruction);
    } else {
        struct memory_request spare = batch->request;
        batch->request = event->request;
        event->request = spare;
    }
}

/* The QPUs after this one come first. One that goes on may free another in its turn. */
static void wake_others(struct timing_adapter *adapter, const struct timed_warp *warp)
{
    uint32_t count = adapter->profiler.timing.launch.cores;
    for (uint32_t step = 1; step < count; step++) {
        uint32_t number = (warp->core->number + step) % count;
        struct run_ahead *other = &adapter->qpus[number];
        if (!other->is_parked || !vc4_resume(other->qpu))
            continue;
        other->is_parked = false;
        timing_wake(adapter->profiler.timing.cores[number].warps, warp->since, STATE_barrier);
        step = 0;
    }
}

/* False if the QPU must wait, or has no more to do. */
static bool run_next(struct timing_adapter *adapter, struct run_ahead *ahead,
                     const struct timed_warp *warp)
{
    bool *is_stopped = &adapter->profiler.timing.is_stopped;
    ahead->ops.count = ahead->next_op = ahead->next_event = ahead->event_count = 0;
    while (!ahead->ops.count && !*is_stopped) {
        bool has_wishes = ahead->qpu->wish_count;
        ahead->is_parked = !vc4_resume(ahead->qpu);
        if (has_wishes)
            wake_others(adapter, warp);
        if (ahead->is_parked && (ahead->is_parked = !vc4_resume(ahead->qpu)))
            return false;
        ahead->executed = ahead->qpu->executed;
        vc4_run_timeslice(ahead->qpu, 1);
        vc4_check_time(ahead->qpu);
        *is_stopped = adapter->vc4->has_hung || profile_of(adapter)->has_failed;
    }
    return !*is_stopped;
}

/* The end of the ops, if there is none. */
static uint32_t op_of_next_event(const struct run_ahead *ahead)
{
    return ahead->next_event < ahead->event_count ? ahead->events.at[ahead->next_event].op
                                                  : ahead->ops.count;
}

static bool feed(void *context, struct timed_warp *warp, struct issue_batch *batch)
{
    struct timing_adapter *adapter = context;
    struct run_ahead *ahead = &adapter->qpus[warp->core->number];
    if (ahead->next_op == ahead->ops.count && !run_next(adapter, ahead, warp))
        return false;
    warp->warp = &ahead->qpu->engine;
    batch->op = ahead->ops.at + ahead->next_op;
    while (op_of_next_event(ahead) == ahead->next_op)
        take_event(adapter, warp, &ahead->events.at[ahead->next_event++], batch);
    ahead->next_op = op_of_next_event(ahead);
    batch->end = ahead->ops.at + ahead->next_op;
    return true;
}

static bool fetch(const struct gpu *gpu, uint32_t pc, uint64_t *word)
{
    return vc4_fetch(gpu, pc, (union vc4_inst *)word);
}

static void *open_adapter(struct gpu *gpu)
{
    struct timing_adapter *adapter = profiler_open(gpu, sizeof *adapter);
    if (adapter) {
        adapter->listed = (struct listed_code){fetch, vc4_list};
        adapter->vc4 = vc4_of(gpu);
    }
    return adapter;
}

static void close_adapter(void *state)
{
    struct timing_adapter *adapter = state;
    for (struct run_ahead *ahead = adapter->qpus; ahead < adapter->qpus + VC4_MOST_QPUS; ahead++) {
        EACH (event, ahead->events)
            ARRAY_FREE(event->request.segments);
        ARRAY_FREE(ahead->events);
        ARRAY_FREE(ahead->ops);
    }
    TABLE_FREE(adapter->listed.first_loads);
    profiler_close(adapter);
}

static void begin_launch(void *state)
{
    struct timing_adapter *adapter = state;
    struct profiler *profiler = &adapter->profiler;
    const struct vc4 *vc4 = adapter->vc4;
    uint32_t busy = MIN(vc4->qpu_count, vc4->request_count);
    if (!listed_code_begin(&adapter->listed, profiler, vc4->gpu.job.name, vc4->program.digest) ||
        !profiler_begin(profiler, &(struct timed_launch){profile_of(adapter), busy, 1, REGISTERS,
                                                         feed, adapter}))
        return;
    profile_of(adapter)->residency.groups = vc4->request_count;
    for (uint32_t i = 0; i < busy; i++) {
        struct run_ahead *ahead = &adapter->qpus[i];
        *ahead = (struct run_ahead){&vc4->qpus[i], ahead->ops, ahead->events};
        ahead->ops.count = 0;
        timing_admit(profiler->timing.cores[i].warps, timing_first_cycle(&profiler->timing));
    }
}

static bool schedule(void *state, uint64_t until)
{
    struct timing_adapter *adapter = state;
    if (!adapter->profiler.is_running)
        return false;
    fenv_t environment = vc4_round_as_chip();
    bool goes_on = profiler_advance(adapter, until);
    fesetenv(&environment);
    listed_code_list(&adapter->listed, adapter->vc4->program.length);
    return goes_on;
}

const struct tool vc4_profiler = {
    PROFILER_NEEDS | NEEDS_STEPS,
    open_adapter,
    close_adapter,
    begin_launch,
    profiler_end,
    schedule,
    .instrument = instrument,
    .probe = probe,
    .leave = leave,
};
