/* One QPU: its threads go from translation to translation, and give way at a thread switch. */
#include "target/v3d/core/state.h"

/* Leaves the thread without a translation after a hang. */
static void enter_code(struct qpu *qpu)
{
    struct thread *thread = qpu->thread;
    struct v3d *v3d = qpu->v3d;
    uint32_t pc = thread->at.pc;
    thread->engine.next_inst = 0;
    if (!v3d_fetch(v3d, pc, &(uint64_t){0}))
        qpu_problem(qpu, (struct problem_at){FINDING_OUT_OF_BOUNDS, V3D_HANG, pc, pc},
                    "the code goes on outside every buffer, or at a misaligned address");
    else if (!(thread->code = v3d_find_code(v3d, &thread->at)))
        qpu_problem(qpu, (struct problem_at){FINDING_INTERNAL_ERROR, V3D_HANG, pc},
                    "the host has no memory left for this code");
    else if (v3d->has_rules)
        rules_check(qpu, thread->code);
}

static void take_switch(struct qpu *qpu)
{
    struct thread *thread = qpu->thread;
    if (qpu->v3d->has_rules && thread->code->translation.guests.count)
        rules_check_switch(qpu);
    thread->state = thread->at.stage == HAS_ENDED ? SLOT_FREE
                    : thread->wants_barrier       ? THREAD_AT_BARRIER
                                                  : THREAD_RUNNING;
    thread->barriers += thread->wants_barrier;
    thread->wants_barrier = false;
    qpu->is_between_threads = true;
    qpu->has_overstayed = false;
    if (thread->state != SLOT_FREE)
        return;
    retire_batch(qpu->v3d, thread);
    dispatch_batch(qpu, thread);
}

static unsigned running_threads(const struct qpu *qpu)
{
    unsigned count = 0;
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
        count += qpu->threads[slot].state == THREAD_RUNNING;
    return count;
}

/* A thread need not stop at its switches if it has the QPU to itself. Where no thread can count on
 * another's pace, it need only stop now and then. */
static bool must_give_way(const struct qpu *qpu)
{
    const struct v3d *v3d = qpu->v3d;
    return v3d->has_rules || qpu->thread->wants_barrier ||
           ((v3d->job.is_resident || qpu->has_overstayed) && running_threads(qpu) > 1);
}

/* False after a hang. */
static bool run_timeslice(struct qpu *qpu, uint64_t fuel, bool one_timeslice)
{
    struct thread *thread = qpu->thread;
    if (!thread->code)
        enter_code(qpu);
    if (!thread->code)
        return false;
    *thread_mask(qpu->v3d, thread, REG_YIELDS) = one_timeslice || must_give_way(qpu);
    qpu->call_operands = thread->code->translation.program.call_operands.at;
    qpu->timeslice.warp = &thread->engine;
    qpu->timeslice.fuel = (int64_t)fuel;
    timeslice_enter(&qpu->timeslice, &thread->code->cached.code);
    tier_run(&thread->code->cached.tier, &qpu->timeslice);
    qpu->executed += fuel - (uint64_t)qpu->timeslice.fuel;

    enum stop stop = thread->engine.stop;
    if (stop == STOP_FAULT)
        return false;
    TOOLS_CALL(&qpu->v3d->gpu.tools, leave, &qpu->timeslice, 0);
    thread->at = *qpu_point_at(&thread->code->translation, thread->engine.next_inst);
    if (thread->at.pc == COMPUTED_TARGET)
        thread->at.pc = thread->branch_target;
    if (stop == STOP_BARRIER || thread->at.stage == HAS_ENDED)
        take_switch(qpu);
    if (stop == STOP_EXIT)
        thread->code = NULL;
    return true;
}

/* The accumulators and rtop belong to the QPU, so the next thread finds them as they are. The flags
 * are each thread's own. */
static bool choose_thread(struct qpu *qpu)
{
    const struct thread *last = qpu->thread;
    for (uint32_t step = 1; step <= V3D_SLOTS; step++) {
        struct thread *next = &qpu->threads[(last->slot + step) % V3D_SLOTS];
        if (next->state != THREAD_RUNNING)
            continue;
        if (next != last)
            memcpy(thread_row(next, AT_R0), thread_row(last, AT_R0),
                   (ROW_TOP + 1 - AT_R0) * sizeof(qpu_row));
        qpu->thread = next;
        qpu->is_between_threads = false;
        return true;
    }
    return false;
}

bool qpu_can_run(const struct qpu *qpu)
{
    return running_threads(qpu) > 0;
}

void qpu_run(struct qpu *qpu, uint64_t count, bool one_timeslice)
{
    struct v3d *v3d = qpu->v3d;
    drop_words_ahead(qpu);
    for (uint64_t end = qpu->executed + count; qpu->executed < end && !v3d->has_hung;) {
        if ((qpu->is_between_threads || qpu->thread->state != THREAD_RUNNING) &&
            !choose_thread(qpu))
            return;
        if (!run_timeslice(qpu, end - qpu->executed, one_timeslice) ||
            (one_timeslice && qpu->is_between_threads) || code_cache_is_full(&v3d->cache))
            return;
    }
    qpu->has_overstayed = !qpu->is_between_threads;
}
