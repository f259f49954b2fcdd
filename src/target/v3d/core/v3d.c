/* Building a V3D, and its scheduler.
 *
 * A job whose batches all fit at once may count on their going at about the same pace after the
 * launch or a barrier. So at first its QPUs take one thread's timeslice each. Their quantum then
 * grows, and they run through switches. Epochs that have much work go to several host threads. */
#include "target/v3d/core/state.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    CAREFUL_ROUNDS = 256,
    CAREFUL_QUANTUM = 256,
    THREADED_EPOCH = 1 << 14,
    MOST_QUANTUM = 1 << 18
};

static bool open_frames(struct v3d *v3d, struct qpu *qpu)
{
    for (struct thread *thread = qpu->threads; thread < qpu->threads + V3D_SLOTS; thread++) {
        uint8_t *frame = thread->engine.frame = aligned_alloc(CACHE_LINE, v3d->layout.size);
        if (!frame)
            return false;
        memset(frame, 0, v3d->layout.size);
        for (lir_reg reg = REG_A; reg < v3d->registers.regs.count; reg++)
            *thread_mask(v3d, thread, reg) = v3d->registers.regs.at[reg].value;
        for (uint32_t lane = 0; lane < QPU_LANES; lane++)
            thread_row(thread, ROW_LANE)[lane] = lane;
        thread->slot = (uint32_t)(thread - qpu->threads);
    }
    return true;
}

static bool open_parts(struct v3d *v3d)
{
    size_t size = v3d->qpu_count * sizeof *v3d->qpus;
    v3d->qpus = aligned_alloc(CACHE_LINE, size);
    if (v3d->qpus)
        memset(v3d->qpus, 0, size);
    bool opened = v3d->qpus && qpu_add_registers(&v3d->registers) &&
                  layout_init(&v3d->layout, &v3d->registers, QPU_LANES) &&
                  old_pages_open(&v3d->old_pages);
    for (uint32_t i = 0; opened && i < v3d->qpu_count; i++) {
        struct qpu *qpu = &v3d->qpus[i];
        qpu->v3d = v3d;
        qpu->number = i;
        /* Tools are to see every access. */
        helper_function *helper =
            v3d->gpu.tools.count ? qpu_help : qpu_helper_for(v3d->gpu.setup.host_isa);
        qpu->timeslice =
            (struct timeslice){.pages = v3d->gpu.setup.memory->pages, .helpers = {{helper, qpu}}};
        qpu->memory_base = v3d->gpu.setup.memory->base;
        opened = open_frames(v3d, qpu);
    }
    return opened;
}

static bool fetch(const void *context, uint32_t pc, uint64_t *word)
{
    return v3d_fetch(context, pc, word);
}

bool v3d_open(struct gpu *gpu)
{
    struct v3d *v3d = v3d_of(gpu);
    v3d->version = v3d_version_of(gpu->setup.isa);
    v3d->has_rules = gpu->tools.needs & NEEDS_RULES;
    v3d->qpu_count = gpu->setup.machine->cores;
    v3d->source = (struct qpu_source){v3d->version, fetch, v3d, gpu->tools.needs & NEEDS_STEPS};
    v3d->cache = (struct code_cache){&v3d_translator,   v3d,
                                     QPU_LANES,         gpu->setup.host_isa,
                                     gpu->setup.native, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_init(&v3d->lock, NULL);
    return open_parts(v3d);
}

void v3d_close(struct gpu *gpu)
{
    struct v3d *v3d = v3d_of(gpu);
    for (uint32_t i = 0; v3d->qpus && i < v3d->qpu_count * V3D_SLOTS; i++)
        free(v3d->qpus[i / V3D_SLOTS].threads[i % V3D_SLOTS].engine.frame);
    code_cache_clear(&v3d->cache);
    old_pages_close(&v3d->old_pages);
    layout_free(&v3d->layout);
    lir_free(&v3d->registers);
    TABLE_FREE(v3d->reported);
    free(v3d->qpus);
    bytes_free(&v3d->instruction);
}

bool v3d_identify(const struct v3d *v3d, const uint32_t config[JOB_REGISTERS],
                  struct v3d_program *program)
{
    struct qpu_point entry = job_of(v3d, config).entry;
    program->address = entry.pc;
    bool had_memory = qpu_identify(&program->identity, &v3d->source, entry);
    snprintf(program->name, sizeof program->name, "qpu@%012" PRIx64,
             program->identity.digest >> 16);
    return had_memory;
}

/* Batches go to the first slot of every QPU before any second. */
static void fill_slots(struct v3d *v3d)
{
    v3d->awaits_shared_slot = false;
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot += v3d->job.slot_step)
        for (struct qpu *qpu = v3d->qpus; qpu < v3d->qpus + v3d->qpu_count; qpu++)
            if (qpu->threads[slot].state == SLOT_FREE)
                dispatch_batch(qpu, &qpu->threads[slot]);
}

static void reset_qpu(struct qpu *qpu)
{
    qpu->thread = qpu->threads;
    qpu->is_between_threads = qpu->has_overstayed = false;
    qpu->last_buffer = (struct region){0};
    tools_attach(&qpu->v3d->gpu.tools, qpu->timeslice.helpers);
    qpu->executed = qpu->timeslice.atomic_operations = 0;
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
        qpu->threads[slot].state = SLOT_FREE;
}

void v3d_start(struct v3d *v3d)
{
    const uint32_t *config = v3d->gpu.job.registers;
    v3d->job = job_of(v3d, config);
    v3d->next_batch = 0;
    memset((void *)v3d->ended_batches, 0, sizeof v3d->ended_batches);
    v3d->has_hung = false;
    v3d->quantum = v3d->job.is_resident ? 0 : CAREFUL_ROUNDS;
    v3d->last_epoch = 0;
    code_cache_revalidate(&v3d->cache);
    old_pages_reset(&v3d->old_pages);
    for (uint32_t i = 0; i < v3d->qpu_count; i++)
        reset_qpu(&v3d->qpus[i]);
    fill_slots(v3d);
    bool had_memory = v3d_identify(v3d, config, &v3d->program);
    v3d->gpu.job.name = v3d->gpu.job.name ? v3d->gpu.job.name : v3d->program.name;
    v3d->gpu.code_address = v3d->program.address;
    if (!had_memory)
        qpu_problem(v3d->qpus,
                    (struct problem_at){FINDING_INTERNAL_ERROR, V3D_HANG, v3d->job.entry.pc},
                    "the host has no memory left for this code");
}

/* Programs that need a warning need it all over, so that is told only where it is first due. */
static bool is_news(struct v3d *v3d, struct problem_at at, const char *text)
{
    if (at.severity == V3D_HANG)
        return !atomic_exchange(&v3d->has_hung, true);
    struct problem_key key = {text, v3d->program.identity.digest};
    if (at.severity == V3D_ERROR) {
        key.offset = at.pc - v3d->program.address;
        v3d_fetch(v3d, at.pc, &key.word);
    }
    if (TABLE_FIND(v3d->reported, &key))
        return false;
    (void)TABLE_ADD(v3d->reported, (struct known_problem){key});
    return true;
}

bool qpu_problem(struct qpu *qpu, struct problem_at at, const char *format, ...)
{
    struct v3d *v3d = qpu->v3d;
    if (at.severity != V3D_HANG && !v3d->has_rules)
        return true;
    pthread_mutex_lock(&v3d->lock);
    if (is_news(v3d, at, at.rule ? at.rule : format)) {
        struct diag reason;
        va_list args;
        va_start(args, format);
        vsnprintf(reason.message, sizeof reason.message, format, args);
        va_end(args);
        struct finding finding = {.kind = at.kind,
                                  reason.message,
                                  at.severity == V3D_WARNING ? SEVERITY_WARNING : SEVERITY_ERROR,
                                  .accessor.site = qpu_site(qpu, at.pc),
                                  .address = at.address};
        if (at.lanes)
            name_work_item(&v3d->job, qpu->thread->batch, log2_down(at.lanes), &finding.accessor);
        if (at.kind == FINDING_DEADLOCK)
            v3d_list_warps(&v3d->gpu, &finding);
        gpu_report(&v3d->gpu, &finding);
    }
    pthread_mutex_unlock(&v3d->lock);
    return at.severity != V3D_HANG;
}

static struct thread *thread_number(const struct v3d *v3d, uint32_t number)
{
    return &v3d->qpus[number / V3D_SLOTS].threads[number % V3D_SLOTS];
}

/* Counts the threads that wait with this one, and with `opens` lets them go. */
static uint32_t visit_barrier(struct v3d *v3d, uint32_t supergroup, bool opens)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS; i++) {
        struct thread *thread = thread_number(v3d, i);
        if (thread->state == THREAD_AT_BARRIER && thread->supergroup == supergroup) {
            thread->state = opens ? THREAD_RUNNING : THREAD_AT_BARRIER;
            count++;
        }
    }
    return count;
}

void unblock_threads(struct v3d *v3d)
{
    if (v3d->awaits_shared_slot)
        fill_slots(v3d);
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS; i++) {
        const struct thread *thread = thread_number(v3d, i);
        if (thread->state == THREAD_AT_BARRIER &&
            visit_barrier(v3d, thread->supergroup, false) ==
                supergroup_size(&v3d->job, thread->supergroup)) {
            visit_barrier(v3d, thread->supergroup, true);
            v3d->quantum = v3d->job.is_resident ? 0 : v3d->quantum;
        }
    }
}

static void report_deadlock(struct v3d *v3d)
{
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS && !v3d->has_hung; i++) {
        struct qpu *qpu = &v3d->qpus[i / V3D_SLOTS];
        struct thread *thread = qpu->thread = thread_number(v3d, i);
        if (thread->state == THREAD_AT_BARRIER)
            qpu_problem(qpu, (struct problem_at){FINDING_DEADLOCK, V3D_HANG, thread->barrier_pc},
                        "the barrier cannot complete: %u of the supergroup's %u threads wait at "
                        "it, and the others have ended or find no free slot",
                        visit_barrier(v3d, thread->supergroup, false),
                        supergroup_size(&v3d->job, thread->supergroup));
    }
}

struct epoch {
    struct v3d *v3d;
    atomic_uint next;
    atomic_uint_fast64_t executed;
};

static void run_qpus(void *context, unsigned host_thread)
{
    struct epoch *epoch = context;
    struct v3d *v3d = epoch->v3d;
    bool is_careful = v3d->quantum < CAREFUL_ROUNDS;
    (void)host_thread;
    for (unsigned i; (i = epoch->next++) < v3d->qpu_count;) {
        struct qpu *qpu = &v3d->qpus[i];
        uint64_t before = qpu->executed;
        qpu_run(qpu, is_careful ? CAREFUL_QUANTUM : v3d->quantum, is_careful);
        epoch->executed += qpu->executed - before;
    }
}

void make_room_for_code(struct v3d *v3d)
{
    code_cache_clear(&v3d->cache);
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS; i++)
        thread_number(v3d, i)->code = NULL;
}

/* False if no QPU can run. While it is small, the quantum counts the careful rounds. */
static bool run_epoch(struct v3d *v3d)
{
    if (code_cache_is_full(&v3d->cache))
        make_room_for_code(v3d);
    unblock_threads(v3d);
    unsigned busy = 0;
    for (uint32_t i = 0; i < v3d->qpu_count; i++)
        busy += qpu_can_run(&v3d->qpus[i]);
    struct epoch epoch = {v3d};
    bool is_worth_sharing = v3d->quantum >= CAREFUL_ROUNDS && v3d->last_epoch >= THREADED_EPOCH;
    pool_run(v3d->gpu.setup.pool,
             is_worth_sharing && busy ? MIN(busy, v3d->gpu.setup.pool->threads) : 1, run_qpus,
             &epoch);
    v3d->last_epoch = epoch.executed;
    v3d->quantum =
        v3d->quantum < CAREFUL_ROUNDS ? v3d->quantum + 1 : MIN(v3d->quantum * 2, MOST_QUANTUM);
    return busy;
}

enum run_state v3d_run(struct gpu *gpu, uint64_t until)
{
    struct v3d *v3d = v3d_of(gpu);
    bool is_busy;
    while ((is_busy = run_epoch(v3d)) && !v3d->has_hung && now() < until)
        continue;
    if (!is_busy)
        report_deadlock(v3d);
    return v3d->has_hung ? RUN_FAULTED : is_busy ? RUN_PAUSED : RUN_DONE;
}

uint64_t v3d_least_time(const struct v3d *v3d)
{
    enum { CYCLES_PER_INSTRUCTION = 4 };
    uint64_t most = 0;
    for (uint32_t i = 0; i < v3d->qpu_count; i++)
        most = MAX(most, v3d->qpus[i].executed);
    return most * CYCLES_PER_INSTRUCTION * 1000 / v3d->gpu.setup.machine->clock_mhz;
}

void v3d_list_warps(struct gpu *gpu, struct finding *finding)
{
    const struct v3d *v3d = v3d_of(gpu);
    for (uint32_t i = 0; i < v3d->qpu_count * V3D_SLOTS; i++) {
        const struct thread *thread = thread_number(v3d, i);
        bool is_waiting = thread->state == THREAD_AT_BARRIER;
        struct site site = {NULL, is_waiting ? thread->barrier_pc : thread->at.pc, i / V3D_SLOTS,
                            thread->slot};
        if (thread->state != SLOT_FREE)
            finding_add_warp(finding, (struct accessor){.site = site}, is_waiting);
    }
}

bool v3d_fetch(const struct v3d *v3d, uint32_t pc, uint64_t *word)
{
    const uint8_t *host = pc % QPU_INST_SIZE ? NULL : v3d_reach(v3d, pc, sizeof *word);
    return host && memcpy(word, host, sizeof *word);
}
