/* The inside of a VideoCore IV, and what its parts offer one another. */
#pragma once

#include "engine/cache/code_cache.h"
#include "target/vc4/core/vc4.h"
#include "target/vc4/core/vpm.h"

#include <fenv.h>

typedef uint32_t vc4_row[VC4_LANES];

struct vc4_code {
    struct cached_code cached;
    struct vc4_translation translation;
};

/* The chip has room for 8 requests and 8 results. */
enum { TMU_QUEUE = 16, TMUS = 2 };

struct vc4_tmu {
    _Alignas(CACHE_LINE) vc4_row results[TMU_QUEUE];
    uint32_t requested, loaded;
};

struct vc4_qpu {
    struct timeslice timeslice;
    struct warp engine;
    struct vc4 *vc4;
    uint32_t number;
    uint64_t executed;
    uint32_t end_pc; /* of the signal that has ended its last program */

    /* Of its program. */
    enum { QPU_IDLE, QPU_RUNNING, QPU_WAITING } state;
    uint32_t request;      /* its number in the job */
    struct vc4_point at;   /* between timeslices */
    struct vc4_code *code; /* in which the engine goes on, or NULL */
    /* What it has asked of the semaphores and the mutex, as for HELP_REQUEST, and where. */
    uint32_t wishes[2], wish_count, wish_pc;
    struct vpm_setups setups;
    struct vc4_tmu tmus[TMUS];
};

struct vc4 {
    struct gpu gpu;
    uint32_t qpu_count;
    struct vc4_qpu *qpus;
    struct vc4_source source;
    struct code_cache cache;
    struct lir_program registers;
    struct layout layout;

    struct vc4_request requests[VC4_MOST_REQUESTS];
    uint32_t request_count, next_request;
    struct vc4_program program; /* of the first */
    uint32_t interrupts;        /* a bit for each QPU that has raised one */
    bool has_hung;

    uint8_t semaphores[SEMAPHORES];
    const struct vc4_qpu *mutex_owner;
    uint8_t vpm[VPM_SIZE];

    struct bytes instruction; /* the text of the last that was located */
    uint32_t arguments;       /* the guest address of an executable's, once it needs one */
};

#define EACH_QPU(qpu, vc4) \
    for (struct vc4_qpu *qpu = (vc4)->qpus; qpu < (vc4)->qpus + (vc4)->qpu_count; qpu++)

static inline struct vc4 *vc4_of(const struct gpu *gpu)
{
    return (struct vc4 *)gpu;
}

static inline struct vc4_qpu *qpu_in(const struct timeslice *timeslice)
{
    return timeslice->helpers->context;
}

static inline struct site vc4_site(const struct vc4_qpu *qpu, uint32_t pc)
{
    return (struct site){.pc = pc, qpu->number};
}

/* Of one that is no constant. */
static inline void *vc4_register(const struct vc4_qpu *qpu, lir_reg reg)
{
    return qpu->engine.frame + qpu->vc4->layout.offset[reg];
}

/* The operands and then the result of a call. */
static inline const lir_reg *vc4_operands(const struct timeslice *timeslice,
                                          const struct lir_call *call)
{
    const lir_reg *all = timeslice->layout->program->call_operands.at;
    return all ? all + call->first : NULL;
}

/* A mask, which may be a constant. */
static inline uint32_t vc4_lanes(const struct timeslice *timeslice, lir_reg reg)
{
    return *(uint64_t *)(timeslice->warp->frame + timeslice->layout->offset[reg]) & VC4_ALL_LANES;
}

/* The instruction that an op belongs to, or that follows a probe. */
static inline const struct vc4_guest *vc4_guest_at(const struct vc4_qpu *qpu, uint32_t op)
{
    const struct vc4_translation *translation = &qpu->code->translation;
    return &translation->guests.at[lir_skip_probes(&translation->program, op)->guest - 1];
}

/* While a helper or a probe runs. */
static inline const struct vc4_guest *vc4_current(const struct vc4_qpu *qpu)
{
    return vc4_guest_at(qpu, qpu->engine.last_inst);
}

/* By a bus address. NULL outside the pages of every buffer. */
static inline uint8_t *vc4_reach(const struct vc4 *vc4, uint32_t address, uint32_t size)
{
    return memory_reach_own(vc4->gpu.setup.memory, address & BUS_MASK, size);
}

/* program.c. False where there is no buffer, or the address is misaligned. */
bool vc4_fetch(const void *vc4, uint32_t pc, union vc4_inst *inst);

/* translator.c, whose context is the GPU. The point must be in memory. */
extern const struct translator vc4_translator;
struct vc4_code *vc4_find_code(struct vc4 *vc4, const struct vc4_point *point);

/* vc4.c. These are as the hooks of struct target, but the third takes the job's requests. */
bool vc4_open(struct gpu *gpu);
void vc4_close(struct gpu *gpu);
void vc4_start(struct vc4 *vc4, const struct vc4_request *requests, uint32_t count);
enum run_state vc4_run(struct gpu *gpu, uint64_t until);
void vc4_list_warps(struct gpu *gpu, struct finding *finding);

/* Ends the job if the QPU has executed more than its host would wait for. */
void vc4_check_time(struct vc4_qpu *qpu);

/* Ends the job, with a finding at an instruction and perhaps an address. Returns false. */
struct vc4_hang {
    enum finding_kind kind;
    uint32_t pc, address;
};
bool vc4_hang(struct vc4_qpu *qpu, struct vc4_hang at, const char *format, ...) PRINTF_LIKE(3);

/* qpu.c. Starts the job's next program on an idle QPU, if there is one. */
void vc4_dispatch(struct vc4_qpu *qpu);
/* Of a running QPU: about that many instructions, but no further than its next wait or translation.
 * The host must be rounding as the chip does. */
void vc4_run_timeslice(struct vc4_qpu *qpu, uint64_t fuel);
/* Has the host do so, and returns what fesetenv needs to undo that. */
fenv_t vc4_round_as_chip(void);

/* sync.c. Grants what a waiting QPU has asked for, if it can. True if that is running afterwards.
 */
bool vc4_resume(struct vc4_qpu *qpu);
/* For when none can run. */
void vc4_report_deadlock(struct vc4 *vc4);

/* peripherals.c */
helper_function vc4_help;

/* arithmetic.c: for the helpers that only compute. */
void vc4_compute(enum vc4_helper helper, unsigned argument, const vc4_row a, const vc4_row b,
                 vc4_row to);

extern const struct tool vc4_checker, vc4_profiler;
extern const struct inspector vc4_inspector;
