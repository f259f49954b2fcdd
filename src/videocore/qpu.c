/* One QPU: its threads go from block to block, and give way at a thread switch. */
#include "videocore/state.h"

#include <assert.h>

enum { MOST_INSTS = 1 << 15, BLOCK_OVERHEAD = 16 };

static void free_block(struct block *block)
{
    interp_free(&block->code);
    qpu_block_free(&block->translation);
    free(block);
}

void blocks_clear(struct block_cache *cache)
{
    for (size_t i = 0; i < BLOCK_BUCKETS && cache->inst_count; i++)
        for (struct block *block; (block = cache->buckets[i]);) {
            cache->buckets[i] = block->next;
            free_block(block);
        }
    cache->inst_count = 0;
}

/* NULL after a hang. */
static struct block *add_block(struct qpu *qpu, struct block_cache *cache, uint32_t pc,
                               uint32_t limit)
{
    const struct v3d_setup *setup = &qpu->v3d->setup;
    struct page page = *memory_page(setup->memory, pc);
    const uint8_t *words = page_reach(&page, pc, QPU_INST_SIZE, ACCESS_READ);
    if (!words || pc % QPU_INST_SIZE) {
        qpu_problem(qpu, (struct problem_at){V3D_OUT_OF_BOUNDS, V3D_HANG, pc, pc},
                    "the code goes on outside every buffer, or at a misaligned address");
        return NULL;
    }
    if (cache->inst_count > MOST_INSTS)
        blocks_clear(cache);
    struct block *block = calloc(1, sizeof *block),
                 **bucket = &cache->buckets[pc / QPU_INST_SIZE % BLOCK_BUCKETS];
    uint32_t room = (page.size[ACCESS_READ] - (pc - page.start)) / QPU_INST_SIZE;
    if (!block || !qpu_translate(&block->translation, words, MIN(room, limit)) ||
        !interp_decode(&block->code, &block->translation.program, QPU_LANES, setup->isa)) {
        if (block)
            free_block(block);
        qpu_problem(qpu, (struct problem_at){V3D_OUT_OF_MEMORY, V3D_HANG, pc},
                    "the host has no memory left for this code");
        return NULL;
    }
    assert(lir_verify(&block->translation.program, &(struct diag){0}));
    block->pc = pc;
    block->limit = limit;
    block->checked_after = UINT64_MAX;
    block->next = *bucket;
    cache->inst_count += block->translation.insts.count + BLOCK_OVERHEAD;
    return *bucket = block;
}

/* A block must end where a branch or a switch from an earlier one takes effect. */
static struct block *find_block(struct qpu *qpu, struct block_cache *cache)
{
    const struct thread *thread = qpu->thread;
    uint32_t limit = BLOCK_LIMIT;
    if (thread->branch_at)
        limit = (uint32_t)(thread->branch_at - thread->clock);
    if (thread->switch_at)
        limit = MIN(limit, (uint32_t)(thread->switch_at - thread->clock));
    for (struct block *block = cache->buckets[thread->pc / QPU_INST_SIZE % BLOCK_BUCKETS]; block;
         block = block->next)
        if (block->pc == thread->pc && block->limit == limit)
            return block;
    return add_block(qpu, cache, thread->pc, limit);
}

static void take_switch(struct qpu *qpu)
{
    struct thread *thread = qpu->thread;
    struct problem_at here = {V3D_HAZARD, V3D_ERROR, inst_address(qpu)};
    if (thread->tmu.data_count)
        qpu_problem(qpu, here,
                    "the thread switches between the tmud and the address of one TMU access");
    if (thread->wants_barrier && thread->tmu.count)
        qpu_problem(qpu, here, "the thread reaches a barrier with TMU results still unread");
    thread->switch_at = 0;
    thread->state = thread->is_ending       ? SLOT_FREE
                    : thread->wants_barrier ? THREAD_AT_BARRIER
                                            : THREAD_RUNNING;
    thread->wants_barrier = false;
    qpu->is_between_threads = true;
    if (thread->state == SLOT_FREE)
        dispatch_batch(qpu, thread);
}

static bool run_block(struct qpu *qpu, struct block_cache *cache)
{
    struct thread *thread = qpu->thread;
    struct block *block = find_block(qpu, cache);
    if (!block)
        return false;
    if (qpu->v3d->setup.checks)
        rules_check(qpu, block);
    qpu->block = block;
    qpu->turn.warp = &thread->engine;
    qpu->turn.layout = &block->code.layout;
    thread->engine.next_inst = 0;
    interp_run(&block->code, &qpu->turn);
    if (thread->engine.stop == STOP_FAULT)
        return false;

    uint32_t count = block->translation.insts.count;
    qpu->executed += count;
    thread->clock += count;
    thread->pc += count * QPU_INST_SIZE;
    if (thread->branch_at == thread->clock) {
        thread->pc = thread->branch_target;
        thread->branch_at = 0;
    }
    if (thread->switch_at == thread->clock)
        take_switch(qpu);
    return true;
}

/* The accumulators, rtop and the flags belong to the QPU, so the next thread finds them as they
 * are. */
static bool choose_thread(struct qpu *qpu)
{
    const struct thread *last = qpu->thread;
    for (uint32_t step = 1; step <= V3D_SLOTS; step++) {
        struct thread *next = &qpu->threads[(last->slot + step) % V3D_SLOTS];
        if (next->state != THREAD_RUNNING)
            continue;
        memmove(thread_row(next, AT_R0), thread_row(last, AT_R0),
                (ROW_TOP + 1 - AT_R0) * sizeof(qpu_row));
        for (lir_reg flag = REG_A; flag <= REG_B; flag++)
            *thread_mask(qpu->v3d, next, flag) = *thread_mask(qpu->v3d, last, flag);
        qpu->thread = next;
        qpu->is_between_threads = false;
        return true;
    }
    return false;
}

bool qpu_can_run(const struct qpu *qpu)
{
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
        if (qpu->threads[slot].state == THREAD_RUNNING)
            return true;
    return false;
}

void qpu_run(struct qpu *qpu, struct block_cache *cache, uint64_t count, bool one_turn)
{
    for (uint64_t end = qpu->executed + count;
         qpu->executed < end && !atomic_load_explicit(&qpu->v3d->has_hung, memory_order_relaxed);) {
        if ((qpu->is_between_threads || qpu->thread->state != THREAD_RUNNING) &&
            !choose_thread(qpu))
            return;
        if (!run_block(qpu, cache) || (one_turn && qpu->is_between_threads))
            return;
    }
}
