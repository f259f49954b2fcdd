/* The inside of a V3D, and what its parts offer one another. */
#pragma once

#include "base/table.h"
#include "engine/cache/code_cache.h"
#include "target/v3d/core/v3d.h"
#include "target/v3d/image/surface.h"

typedef uint32_t qpu_row[QPU_LANES];
enum { ALL_QPU_LANES = 0xffff };

struct qpu_code {
    struct cached_code cached;
    struct qpu_translation translation;
    _Atomic uint64_t rule_memo; /* for rules.c; 0 at the start of each job */
};

/* Deeper than the chip's, so that an overrun is a finding and the job can go on. */
enum { TMU_DEPTH = 64, TMU_WORDS = 16, MOST_COMPONENTS = 4, WORDS_AHEAD = 16 };
enum { TMU_PARAMETERS = 3, TMU_OPERANDS = AT_tmuoff + 1 - AT_tmut };

struct tmu {
    _Alignas(CACHE_LINE) qpu_row results[TMU_DEPTH];
    qpu_row data[MOST_COMPONENTS];
    /* Where lanes that each walk along a row would load next, and words read ahead from there.
     * They are dropped whenever this QPU stores, or others may have had a timeslice. */
    qpu_row walk, ahead[WORDS_AHEAD];
    uint32_t ahead_left, last_row;
    bool is_walking;
    uint32_t first, count, data_count;
    uint32_t config; /* a byte for each access to come */

    /* Of the lookup in a texture that is being set up. */
    qpu_row operands[TMU_OPERANDS];
    uint32_t parameters[TMU_PARAMETERS], parameter_count, given_operands;

    /* For tools, of the access that they are told of. */
    bool is_in_texture;
    uint32_t results_due;
};

/* What the rules need to know of the instructions before. Each age is 0 for "long ago". */
struct history {
    unsigned branch : 2, thrsw : 2, sfu : 2, unifa : 2; /* 1 for the last instruction, and so on */
    unsigned loaded : 6, wrote_r5 : 1; /* the last instruction: the accumulator of its ldtmu; r5 */
    unsigned has_top : 1, is_past_mark : 1, is_ending : 1;
    unsigned rf0_is_held : 1, rf0_is_lost : 1, unused : 12;
};

struct thread {
    struct warp engine;
    uint32_t slot, supergroup;
    enum { SLOT_FREE, THREAD_RUNNING, THREAD_AT_BARRIER } state;
    struct qpu_point at;   /* between timeslices */
    struct qpu_code *code; /* in which the engine goes on, or NULL */
    uint32_t uniforms, unifa, link, link_uniforms, branch_target, barrier_pc;
    uint16_t live_lanes;
    bool wants_barrier;

    /* For the rules. */
    struct history history;
    bool has_switched, has_switched_once;
    bool has_filled_queue; /* beyond its share, which has been reported */
    uint32_t loads_at_switch;
    uint64_t batch, barriers; /* which it is, and how many it has come to */

    struct tmu tmu;
};

struct qpu {
    _Alignas(CACHE_LINE) struct timeslice timeslice;
    struct v3d *v3d;
    uint32_t number;
    struct thread *thread; /* the one that runs, or last ran */
    bool is_between_threads;
    bool has_overstayed; /* its thread has used up a quantum without giving way */
    uint64_t executed;
    struct region last_buffer; /* that the rules have looked up in this job */
    /* Copies, which spare the TMU's quick paths a chain of loads. */
    const lir_reg *call_operands;
    const uint8_t *memory_base;
    struct thread threads[V3D_SLOTS];
};

struct csd_job {
    uint32_t first_id[3], groups[3];
    uint32_t group_size, groups_per_supergroup, batches_per_supergroup;
    /* What those groups fill. py-videocore7's sgemm states a longer supergroup, and on a Pi the ids
     * just go on. */
    uint32_t packed_batches;
    uint64_t batches;
    struct qpu_point entry;
    uint32_t uniforms, slot_step;
    /* A work-item's number in its group has so many bits. Beside it stands the number of the
     * group's part of shared memory, of which there are enough for so many supergroups. */
    uint32_t index_bits, shared_slots;
    /* All its batches fit at once, so they may count on going at about the same pace. */
    bool is_resident;
};

enum { MOST_SHARED_SLOTS = 1 << 10 };

struct known_problem {
    struct problem_key {
        const char *text;
        uint64_t program, offset, word;
    } key;
};

/* What pages held before the job first stored to them. */
struct old_pages {
    const uint8_t *_Atomic *copies; /* by page; NULL for one that it has not stored to */
    ARRAY(uint32_t) numbers;        /* of the others */
    pthread_mutex_t lock;           /* for adding */
};

struct v3d {
    struct gpu gpu;
    const struct v3d_version *version;
    bool has_rules; /* a tool wants to hear of more than hangs */
    uint32_t qpu_count;
    struct qpu *qpus;
    struct qpu_source source;
    struct code_cache cache; /* which all host threads share */
    struct lir_program registers;
    struct layout layout;

    struct csd_job job;
    struct v3d_program program;
    atomic_uint_fast64_t next_batch;
    atomic_uint_fast64_t ended_batches[MOST_SHARED_SLOTS]; /* by their supergroup's shared slot */
    atomic_bool has_hung, awaits_shared_slot;
    uint64_t quantum, last_epoch; /* in instructions */
    struct old_pages old_pages;

    pthread_mutex_t lock; /* for the problems, and this */
    TABLE(struct known_problem) reported;
    struct bytes instruction; /* the text of the last that was located */
    uint32_t uniforms; /* the guest address of an executable's arguments, once it needs one */
};

static inline struct qpu *qpu_of(const struct timeslice *timeslice)
{
    return timeslice->helpers->context;
}

static inline struct site qpu_site(const struct qpu *qpu, uint32_t pc)
{
    return (struct site){.pc = pc, qpu->number, qpu->thread->slot};
}

static inline uint32_t component_address(const struct qpu *qpu, uint32_t address,
                                         unsigned component)
{
    return component && qpu->v3d->version->wraps_vectors
               ? (address & ~15U) | ((address + 4 * component) & 12)
               : address + 4 * component;
}

static inline uint32_t event_address(const struct access_event *event, uint64_t lane,
                                     unsigned component)
{
    uint32_t first = event->addresses[lane] & (event->kind == ACCESS_KIND_ATOMIC ? ~3U : ~0U);
    return component_address(qpu_of(event->timeslice), first, component);
}

static inline uint32_t *thread_row(const struct thread *thread, unsigned row)
{
    return ((qpu_row *)thread->engine.frame)[row];
}

static inline uint64_t *thread_mask(const struct v3d *v3d, const struct thread *thread, lir_reg reg)
{
    return (void *)(thread->engine.frame + v3d->layout.offset[reg]);
}

/* While a helper runs: the instruction that has called it. */
static inline const struct qpu_guest *current_guest(const struct qpu *qpu)
{
    const struct qpu_translation *translation = &qpu->thread->code->translation;
    uint32_t guest = translation->program.insts.at[qpu->thread->engine.last_inst].guest;
    return &translation->guests.at[guest - 1];
}

static inline uint32_t inst_address(const struct qpu *qpu)
{
    return current_guest(qpu)->pc;
}

static inline uint8_t *v3d_reach(const struct v3d *v3d, uint32_t address, uint32_t size)
{
    return memory_reach_own(v3d->gpu.setup.memory, address, size);
}

/* False where there is no buffer, or the address is misaligned. */
bool v3d_fetch(const struct v3d *v3d, uint32_t pc, uint64_t *word);

/* translator.c, whose context is the V3D. The point must be in memory. */
extern const struct translator v3d_translator;
struct qpu_code *v3d_find_code(struct v3d *v3d, const struct qpu_point *point);

extern const struct inspector v3d_inspector;

/* These are as the hooks of struct target. */
bool v3d_open(struct gpu *gpu);
void v3d_close(struct gpu *gpu);
enum run_state v3d_run(struct gpu *gpu, uint64_t until);
void v3d_list_warps(struct gpu *gpu, struct finding *finding);
/* By the launch registers of the GPU's job. */
void v3d_start(struct v3d *v3d);

/* A hang ends the job. */
enum v3d_severity { V3D_HANG, V3D_ERROR, V3D_WARNING };

/* v3d.c. A problem is reported once for each instruction of each program. Each function that
 * returns bool is false after a hang. */
struct problem_at {
    enum finding_kind kind;
    enum v3d_severity severity;
    uint32_t pc, address;
    const char *rule; /* if the format does not tell which */
    uint32_t lanes;   /* the one at fault, if not all are */
};
bool qpu_problem(struct qpu *qpu, struct problem_at at, const char *format, ...) PRINTF_LIKE(3);
#define HANG(qpu, kind, ...) \
    qpu_problem(qpu, (struct problem_at){kind, V3D_HANG, inst_address(qpu)}, __VA_ARGS__)
#define HAZARD(qpu, ...)                                                                    \
    qpu_problem(qpu, (struct problem_at){FINDING_QPU_HAZARD, V3D_ERROR, inst_address(qpu)}, \
                __VA_ARGS__)
#define DOUBT(qpu, ...)                                                                       \
    qpu_problem(qpu, (struct problem_at){FINDING_QPU_HAZARD, V3D_WARNING, inst_address(qpu)}, \
                __VA_ARGS__)

/* Lets the threads go on whose whole supergroup is at a barrier, and starts the batches that have
 * waited for a shared slot. */
void unblock_threads(struct v3d *v3d);
/* Drops all translations, while no QPU runs. */
void make_room_for_code(struct v3d *v3d);

/* dispatch.c */
struct csd_job job_of(const struct v3d *v3d, const uint32_t config[JOB_REGISTERS]);
/* Starts the next batch in a free slot, if there is one that can start. */
void dispatch_batch(struct qpu *qpu, struct thread *thread);
void retire_batch(struct v3d *v3d, const struct thread *thread);
/* Fills in which work-item that is. */
void name_work_item(const struct csd_job *job, uint64_t batch, uint64_t lane,
                    struct accessor *accessor);
uint32_t supergroup_size(const struct csd_job *job, uint32_t supergroup);

/* qpu.c: runs about that many instructions, and with `one_timeslice` no further than a thread
 * switch. */
void qpu_run(struct qpu *qpu, uint64_t count, bool one_timeslice);
bool qpu_can_run(const struct qpu *qpu);

/* helpers.c */
helper_function qpu_help;

/* scalar.c: one lane of an op that lane IR has nothing for. */
uint32_t qpu_compute_lane(enum qpu_op op, uint32_t a, uint32_t b);

/* tmu_fast.c */
helper_function *qpu_helper_for(enum host_isa isa);

static inline void drop_words_ahead(struct qpu *qpu)
{
    for (uint32_t slot = 0; slot < V3D_SLOTS; slot++)
        qpu->threads[slot].tmu.is_walking = false;
}

/* tmu.c */
bool tmu_write(struct qpu *qpu, unsigned place, const uint32_t *value, uint32_t lanes);
void tmu_configure(struct tmu *tmu, uint32_t word);
/* Queues a row of zeros, and returns it. */
uint32_t *tmu_push(struct tmu *tmu);
bool tmu_pop(struct qpu *qpu, uint32_t *to);

enum { TMU_PLAIN = 15 }; /* the op of a load or a store */

struct tmu_request {
    unsigned op;
    bool is_signed;
    unsigned components, size;
    const uint32_t *addresses;
    uint32_t lanes;
};

/* With the data that the thread has given, if any. */
bool tmu_carry_out(struct qpu *qpu, const struct tmu_request *request);

/* lookup.c */
bool tmu_look_up(struct qpu *qpu, unsigned place, const uint32_t *s, uint32_t lanes);

/* tmu_fast.c: loads or stores so many words for every lane. False, and nothing is done, unless all
 * lie well inside one buffer. */
bool tmu_move_vectors(struct qpu *qpu, const uint32_t *addresses, unsigned words);

/* uniforms.c */
bool old_pages_open(struct old_pages *old);
void old_pages_reset(struct old_pages *old);
void old_pages_close(struct old_pages *old);
void save_page(struct qpu *qpu, uint32_t number);
/* Reads a word of a stream, and moves on. */
uint32_t next_uniform(struct qpu *qpu, uint32_t *pointer);

static inline void before_store(struct qpu *qpu, uint32_t address)
{
    if (UNLIKELY(!atomic_load_explicit(&qpu->v3d->old_pages.copies[address / GUEST_PAGE],
                                       memory_order_acquire)))
        save_page(qpu, address / GUEST_PAGE);
}

/* rules.c: before a stepwise translation runs, and at a switch that follows its last instruction.
 */
void rules_check(struct qpu *qpu, struct qpu_code *code);
void rules_check_switch(struct qpu *qpu);
/* For an access to a buffer's pages. `access` is a constant that names it. */
void rules_check_size(struct qpu *qpu, uint32_t address, unsigned size, const char *access);
