/* Building a VideoCore IV, and its scheduler. The QPUs share the VPM and meet at semaphores all the
 * time, so they take turns on one host thread. */
#include "target/vc4/core/state.h"

#include <stdarg.h>
#include <stdio.h>

enum { QUANTUM = 1 << 12, CYCLES_PER_INSTRUCTION = 4, ROUNDS_AT_ONCE = 16 };

/* Lane IR loads only uniforms. */
static bool read_nothing(void *context, uint64_t lane, uint32_t address, void *value, unsigned size,
                         enum access access)
{
    (void)context, (void)lane, (void)address, (void)access;
    return memset(value, 0, size);
}

static size_t frame_size(const struct vc4 *vc4)
{
    return round_up(vc4->layout.size + MOST_CONSTANTS * sizeof(uint64_t), CACHE_LINE);
}

static bool open_qpu(struct vc4 *vc4, struct vc4_qpu *qpu)
{
    qpu->vc4 = vc4;
    qpu->number = (uint32_t)(qpu - vc4->qpus);
    qpu->timeslice = (struct timeslice){.pages = vc4->gpu.setup.memory->pages,
                                        .warp = &qpu->engine,
                                        .helpers = {{vc4_help, qpu}},
                                        read_nothing};
    return (qpu->engine.frame = aligned_alloc(CACHE_LINE, frame_size(vc4)));
}

bool vc4_open(struct gpu *gpu)
{
    struct vc4 *vc4 = vc4_of(gpu);
    size_t size = gpu->setup.machine->cores * sizeof *vc4->qpus;
    vc4->source =
        (struct vc4_source){vc4_fetch, vc4, gpu->tools.needs & NEEDS_STEPS, !gpu->tools.count};
    vc4->cache = (struct code_cache){&vc4_translator,   vc4,
                                     VC4_LANES,         gpu->setup.host_isa,
                                     gpu->setup.native, PTHREAD_MUTEX_INITIALIZER};
    if (!vc4_add_registers(&vc4->registers) ||
        !layout_init(&vc4->layout, &vc4->registers, VC4_LANES) ||
        !(vc4->qpus = aligned_alloc(CACHE_LINE, size)))
        return false;
    memset(vc4->qpus, 0, size);
    vc4->qpu_count = gpu->setup.machine->cores;
    EACH_QPU (qpu, vc4)
        if (!open_qpu(vc4, qpu))
            return false;
    return true;
}

void vc4_close(struct gpu *gpu)
{
    struct vc4 *vc4 = vc4_of(gpu);
    EACH_QPU (qpu, vc4)
        free(qpu->engine.frame);
    free(vc4->qpus);
    code_cache_clear(&vc4->cache);
    layout_free(&vc4->layout);
    lir_free(&vc4->registers);
    bytes_free(&vc4->instruction);
}

static void reset_qpu(struct vc4_qpu *qpu)
{
    memset(qpu->engine.frame, 0, qpu->vc4->layout.size);
    for (uint32_t lane = 0; lane < VC4_LANES; lane++)
        ((uint32_t *)vc4_register(qpu, REG_LANE))[lane] = lane;
    *(uint32_t *)vc4_register(qpu, REG_QPU) = qpu->number;
    tools_attach(&qpu->vc4->gpu.tools, qpu->timeslice.helpers);
    qpu->executed = 0;
}

/* Nothing of an earlier job is left, so that a capture of this one is whole. */
void vc4_start(struct vc4 *vc4, const struct vc4_request *requests, uint32_t count)
{
    memcpy(vc4->requests, requests, count * sizeof *requests);
    vc4->request_count = count;
    vc4->next_request = 0;
    vc4->has_hung = false;
    vc4->interrupts = 0;
    vc4->mutex_owner = NULL;
    memset(vc4->semaphores, 0, sizeof vc4->semaphores);
    memset(vc4->vpm, 0, sizeof vc4->vpm);
    code_cache_revalidate(&vc4->cache);
    EACH_QPU (qpu, vc4) {
        reset_qpu(qpu);
        vc4_dispatch(qpu);
    }
    bool had_memory = vc4_identify(&vc4->gpu, requests->code, &vc4->program);
    vc4->gpu.job.name = vc4->gpu.job.name ? vc4->gpu.job.name : vc4->program.name;
    vc4->gpu.code_address = requests->code;
    if (!had_memory)
        vc4_hang(vc4->qpus, (struct vc4_hang){FINDING_INTERNAL_ERROR, requests->code},
                 "the host has no memory left for this code");
}

bool vc4_hang(struct vc4_qpu *qpu, struct vc4_hang at, const char *format, ...)
{
    struct diag reason;
    va_list args;
    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    struct finding finding = {.kind = at.kind,
                              reason.message,
                              .accessor.site = vc4_site(qpu, at.pc),
                              .address = at.address};
    if (at.kind == FINDING_DEADLOCK)
        vc4_list_warps(&qpu->vc4->gpu, &finding);
    qpu->vc4->has_hung = true;
    gpu_report(&qpu->vc4->gpu, &finding);
    return false;
}

void vc4_check_time(struct vc4_qpu *qpu)
{
    const struct gpu *gpu = &qpu->vc4->gpu;
    uint64_t limit = gpu->job.registers[VC4_MILLISECONDS];
    if (limit && !qpu->vc4->has_hung &&
        qpu->executed * CYCLES_PER_INSTRUCTION > limit * 1000 * gpu->setup.machine->clock_mhz)
        vc4_hang(qpu, (struct vc4_hang){FINDING_DEADLOCK, qpu->at.pc},
                 "even at the chip's full speed, this would still run when the mailbox gives up "
                 "after %u ms",
                 (unsigned)limit);
}

/* False if no QPU could run. */
static bool run_round(struct vc4 *vc4)
{
    bool has_run = false;
    EACH_QPU (qpu, vc4) {
        for (uint64_t end = qpu->executed + QUANTUM;
             qpu->executed < end && !vc4->has_hung && vc4_resume(qpu); has_run = true)
            vc4_run_timeslice(qpu, end - qpu->executed);
        vc4_check_time(qpu);
    }
    return has_run;
}

static void end_job(struct vc4 *vc4)
{
    const struct vc4_qpu *first = vc4->qpus;
    vc4_report_deadlock(vc4);
    if (!vc4->has_hung && !vc4->interrupts &&
        vc4->gpu.job.registers[VC4_FLAGS] & VC4_NEEDS_INTERRUPT)
        vc4_hang(
            vc4->qpus, (struct vc4_hang){FINDING_DEADLOCK, first->end_pc},
            "all programs have ended, but none has written to irq, which the mailbox waits for");
}

enum run_state vc4_run(struct gpu *gpu, uint64_t until)
{
    struct vc4 *vc4 = vc4_of(gpu);
    fenv_t environment = vc4_round_as_chip();
    bool is_busy;
    for (unsigned round = 1;
         (is_busy = run_round(vc4)) && (round % ROUNDS_AT_ONCE || now() < until);)
        round++;
    fesetenv(&environment);
    if (!is_busy && !vc4->has_hung)
        end_job(vc4);
    return vc4->has_hung ? RUN_FAULTED : is_busy ? RUN_PAUSED : RUN_DONE;
}

uint32_t vc4_interrupts(const struct gpu *gpu)
{
    return vc4_of(gpu)->interrupts;
}

void vc4_list_warps(struct gpu *gpu, struct finding *finding)
{
    EACH_QPU (qpu, vc4_of(gpu)) {
        bool waits = qpu->state == QPU_WAITING;
        if (qpu->state != QPU_IDLE)
            finding_add_warp(
                finding,
                (struct accessor){.site = vc4_site(qpu, waits ? qpu->wish_pc : qpu->at.pc)}, waits);
    }
}
