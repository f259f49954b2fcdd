/* The inside of a V3D, and what its parts offer one another. */
#pragma once

#include "frontend/qpu/translate.h"
#include "videocore/v3d.h"

typedef uint32_t qpu_row[QPU_LANES];
enum { ALL_QPU_LANES = 0xffff };

/* Deeper than the chip's, so that an overrun is a finding and the job can go on. */
enum { TMU_DEPTH = 64, TMU_WORDS = 16, MOST_COMPONENTS = 4 };

struct tmu {
    qpu_row results[TMU_DEPTH], data[MOST_COMPONENTS];
    uint32_t first, count, data_count;
    uint32_t config; /* a byte for each access to come */
};

/* What the rules need to know of the instructions before. Each age is 0 for "long ago". */
struct history {
    uint8_t branch, thrsw, sfu, unifa; /* 1 if it was the last instruction, and so on */
    uint8_t accumulators;              /* that the last instruction wrote */
    bool has_top, is_past_mark, is_ending;
};

struct block {
    uint32_t pc, limit; /* the most instructions that it was to have */
    struct block *next;
    struct qpu_block translation;
    struct code code;
    /* The history with which its rules were last checked, as bits, and the one that followed. */
    uint64_t checked_after;
    struct history leaves;
};

struct thread {
    struct warp engine;
    uint32_t slot, pc, supergroup;
    enum { SLOT_FREE, THREAD_RUNNING, THREAD_AT_BARRIER } state;
    uint32_t uniforms, unifa, link, link_uniforms;
    uint16_t live_lanes;

    /* Instructions done when its block began; and at which counts, if not 0, these take effect. */
    uint64_t clock, branch_at, switch_at;
    uint32_t branch_target, barrier_pc;
    bool is_past_mark, is_ending, wants_barrier;

    struct history history;
    struct tmu tmu;
};

struct qpu {
    _Alignas(CACHE_LINE) struct turn turn;
    struct v3d *v3d;
    uint32_t number;
    struct thread threads[V3D_SLOTS];
    struct thread *thread; /* the one that runs, or last ran */
    const struct block *block;
    bool is_between_threads;
    uint64_t executed;
};

enum { BLOCK_BUCKETS = 1024 };

struct block_cache {
    struct block *buckets[BLOCK_BUCKETS];
    size_t inst_count;
};

struct job {
    uint32_t first_id[3], groups[3];
    uint32_t group_size, groups_per_supergroup, batches_per_supergroup;
    uint64_t batches;
    uint32_t code, uniforms, slot_step;
    bool is_single_segment;
};

struct v3d {
    struct v3d_setup setup;
    uint32_t qpu_count;
    struct qpu *qpus;
    struct block_cache *caches; /* by host thread */
    struct lir_program registers;
    struct layout layout;

    struct job job;
    atomic_uint_fast64_t next_batch;
    atomic_bool has_hung;
    uint64_t quantum;

    /* What pages held before the job first stored to them, and for each whether that is so. */
    uint8_t *old_pages;
    _Atomic uint8_t *page_states;
    atomic_uint saved_pages;

    pthread_mutex_t lock; /* for the problems */
    ARRAY(uint64_t) reported;
};

static inline uint32_t *thread_row(const struct thread *thread, unsigned row)
{
    return ((qpu_row *)thread->engine.frame)[row];
}

static inline uint64_t *thread_mask(const struct v3d *v3d, const struct thread *thread, lir_reg reg)
{
    return (void *)(thread->engine.frame + v3d->layout.offset[reg]);
}

/* While a helper runs: the instruction's place in its block. */
static inline uint32_t inst_index(const struct qpu *qpu)
{
    return qpu->block->translation.program.insts.at[qpu->thread->engine.last_inst].guest - 1;
}

static inline uint32_t inst_address(const struct qpu *qpu)
{
    return qpu->block->pc + inst_index(qpu) * QPU_INST_SIZE;
}

/* v3d.c. Each function that returns bool is false after a hang. */
struct problem_at {
    enum v3d_problem_kind kind;
    enum v3d_severity severity;
    uint32_t pc, address;
};
bool qpu_problem(struct qpu *qpu, struct problem_at at, const char *format, ...) PRINTF_LIKE(3);
#define HANG(qpu, kind, ...) \
    qpu_problem(qpu, (struct problem_at){kind, V3D_HANG, inst_address(qpu)}, __VA_ARGS__)
#define HAZARD(qpu, ...) \
    qpu_problem(qpu, (struct problem_at){V3D_HAZARD, V3D_ERROR, inst_address(qpu)}, __VA_ARGS__)

/* dispatch.c */
struct job job_of(const uint32_t config[V3D_CONFIG_WORDS]);
/* Starts the next batch in a free slot, if there is one left. */
void dispatch_batch(struct qpu *qpu, struct thread *thread);
uint32_t supergroup_size(const struct job *job, uint32_t supergroup);

/* qpu.c: runs about that many instructions, and with `one_turn` no further than a thread switch. */
void qpu_run(struct qpu *qpu, struct block_cache *cache, uint64_t count, bool one_turn);
bool qpu_can_run(const struct qpu *qpu);
void blocks_clear(struct block_cache *cache);

/* helpers.c */
helper_function qpu_help;

/* tmu.c */
bool tmu_write(struct qpu *qpu, unsigned place, const uint32_t *value, uint32_t lanes);
bool tmu_pop(struct qpu *qpu, uint32_t *to);

/* uniforms.c */
enum { PAGE_UNTOUCHED, PAGE_BEING_SAVED, PAGE_SAVED, PAGE_NOT_SAVED };
bool old_pages_open(struct v3d *v3d);
void old_pages_reset(struct v3d *v3d);
void old_pages_close(struct v3d *v3d);
void save_page(struct v3d *v3d, uint32_t page);
/* Reads a word of a stream, and moves on. */
uint32_t next_uniform(struct qpu *qpu, uint32_t *pointer);

static inline void before_store(struct v3d *v3d, uint32_t address)
{
    if (UNLIKELY(atomic_load_explicit(&v3d->page_states[address >> GUEST_PAGE_BITS],
                                      memory_order_acquire) < PAGE_SAVED))
        save_page(v3d, address >> GUEST_PAGE_BITS);
}

/* rules.c: before a block runs. */
void rules_check(struct qpu *qpu, struct block *block);
