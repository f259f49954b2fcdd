/* The inside of a GPU, and what its parts offer one another. */
#pragma once

#include "engine/cache/code_cache.h"
#include "target/vortex/core/events.h"
#include "target/vortex/core/unwritten.h"
#include "target/vortex/core/vortex.h"
#include "target/vortex/isa/translate.h"

enum { FEW_CONSTANTS = 4 };

struct vortex_code {
    struct cached_code cached;
    struct rv_translation translation;
    /* The constants are its last registers, and lie side by side. Zeros follow, so
     * that those of one instruction can be copied at a fixed size. */
    lir_reg first_constant;
    uint32_t constants_offset; /* in a frame */
    ARRAY(uint64_t) constants;
    /* Of its first instruction: it reads or raises floating-point flags; it leads straight on to
     * the next. */
    bool uses_flags, falls_through;
    /* The timing adapter's: the instruction's place in the profile, during that one of its
     * launches. */
    uint32_t profiled_as;
    uint64_t profiled_in;
};

/* Each host thread has its own. */
struct thread_cache {
    struct code_cache cache;
    unsigned epoch;
};

struct vortex_fault {
    enum finding_kind kind;
    struct site site;
    uint64_t address; /* of a bad access */
    struct diag reason;
};

/* What the dispatcher is to start. The grid's size is in blocks, and so is a cluster's. */
struct vortex_grid {
    uint64_t entry;
    uint32_t size[3], block_size[3], cluster_size[3];
    uint32_t local_bytes; /* of a block */
};

struct vortex_start {
    uint64_t pc, arguments;
    /* It is plain RISC-V, which passes by leaving 1 in x3 for an ecall, as RISC-V's tests do. Their
     * benchmarks print and exit through a word called tohost. */
    bool is_plain;
    uint32_t tohost; /* 0 if there is none */
    struct vortex_grid grid;
    uint32_t copy_descriptors[COPY_DESCRIPTORS][COPY_DESCRIPTOR_WORDS];
};

/* What follows from the grid. */
struct dispatcher {
    uint32_t threads, warps; /* of a block */
    uint32_t cluster_blocks, clusters[3];
    uint32_t stride, slots; /* the local memory of a block, and how many a core holds */
    uint64_t cluster_count;
    uint64_t next_cluster; /* this and the next are for a timing model */
    uint32_t next_core;
};

/* The next warp that a core gets. */
struct intake {
    uint64_t cluster;
    uint32_t block, rank, slot;
    /* Under a timing model: whether it has taken that cluster, and those that wait before it. */
    bool has_cluster;
    uint32_t queued;
    uint64_t queue[2], busy_until;
};

struct block_slot {
    uint32_t id[3], warps_left;
    uint32_t blocks; /* that it has had */
};

enum { MOST_BARRIERS = VORTEX_MAX_WARPS * VORTEX_BLOCK_BARRIERS };

struct barrier {
    uint32_t id, phase;
    uint32_t needed, arrivals;
    uint32_t arrived, held; /* warps; the second have come by an instruction that also waits */
    int64_t copies;         /* that are expected, less those that are done */
    bool is_global;
};

/* What the tensor unit has loaded for a warp. */
struct tensor_state {
    uint32_t sparsity[2 * VORTEX_MAX_LANES];
    uint8_t scales[2][4 * VORTEX_MAX_LANES]; /* of A and of B */
};

enum activity { STOPPED, RUNNING, AT_BARRIER, AT_SPAWN };

struct vx_warp {
    struct warp engine; /* its frame, mask and splits, whose tags are addresses */
    uint32_t number, pc;
    bool is_high; /* the upper word of the pc */
    enum activity activity;
    /* While it waits, at the instruction before `pc`. */
    const struct barrier *barrier;
    struct {
        uint32_t count;
        uint64_t pc;
    } spawn;

    bool has_had_block, is_in_block;
    uint32_t slot, rank;
    /* Before 3.0, all warps of a core use the mscratch of the first. */
    uint64_t scratch, trap_vector, trap_pc, trap_cause;

    uint8_t fflags, frm; /* during its timeslice, the host's flags are part of fflags */
    bool has_doubles;
    uint64_t loaded_code; /* the serial number of the one whose constants are in the frame */

    uint32_t reserving; /* lanes */
    struct {
        uint32_t address;
        uint64_t value;
    } reservations[VORTEX_MAX_LANES];
    struct tensor_state tensor;
};

/* What a plug-in's instruction is given. */
struct plugin_call {
    struct heddle_warp warp;
    struct core *core;
    bool copies_results; /* to the register */
};

enum { TEXTURE_UNITS = 2, TEXTURE_STATES = 23 };

struct core {
    _Alignas(CACHE_LINE) struct timeslice timeslice;
    struct vortex *vortex;
    uint32_t number;
    struct vx_warp *warps;
    uint32_t active; /* the warps that are not STOPPED */
    uint64_t executed;
    uint64_t clock;      /* in cycles, if a timing model sets it */
    uint64_t changed_at; /* what that was when it last became serial, or ceased to be */
    bool is_past_start;  /* it has worked for long with several threads, or minds its own order */

    /* While a warp has its timeslice. */
    struct vx_warp *warp;
    struct vortex_code *code;
    const struct rv_inst *inst; /* if the core or a helper executes one */
    bool yields;
    bool single_steps;

    struct page *pages; /* filled as they are touched, since each core sees its own local memory */
    uint8_t *local_memory;
    struct bytes lines[VORTEX_CONSOLE_SLOTS];
    struct intake intake;
    struct block_slot slots[VORTEX_MAX_WARPS];
    bool has_global_arrival; /* at one of these */
    struct barrier barriers[MOST_BARRIERS];
    uint64_t events[EVENT_COUNT];
    struct plugin_call plugin_calls[16];          /* by address */
    uint32_t plugin_results[2][VORTEX_MAX_LANES]; /* the lower words, and the upper */
    uint64_t plugin_counts[MOST_PLUGIN_COUNTERS];
    uint32_t texture_unit, textures[TEXTURE_UNITS][TEXTURE_STATES];

    bool has_fault;
    struct vortex_fault fault;
};

struct vortex {
    struct gpu gpu;
    const struct vortex_version *version;
    struct rv_dialect dialect;
    /* Then only the regions of its memory exist. If not, all addresses do, and what was never
     * written reads as upstream's simulators have it. */
    bool is_guarded;
    bool has_followers; /* tools that want to know when a warp leaves a translation */
    uint32_t lanes, warp_count, core_count;
    unsigned width;     /* of a row of a frame, in lanes */
    uint64_t full_mask; /* a bit for each of those */
    uint32_t local_start, local_size, stack_size;
    struct unwritten unwritten;

    struct core *cores;
    struct thread_cache *caches;
    atomic_uint code_epoch; /* changes when code may have */

    uint32_t printf_buffer, kernel_room; /* guest addresses, for OpenCL kernels */
    const struct symbols *symbols;       /* of the job */
    struct debug_cache *debug_cache;     /* of those, once the debugger has looked at them */
    struct vortex_start start;
    struct dispatcher dispatcher;
    bool is_timed;          /* a timing model runs the job */
    atomic_bool has_exited; /* through tohost or ecall, with this code */
    _Atomic uint32_t exit_code;

    /* Not 0 once a core of 1.x has stopped them all. The others may lag, and get this far. */
    atomic_uint_fast64_t halt_after;
    _Atomic(const struct vx_warp *)
        exiting_warp; /* whose x3 counts, where there is no word for the code */

    atomic_int waiters;
    struct bytes listed_counts; /* of plug-ins, for the last launch's record */

    int64_t quantum;
    struct core **batch; /* the scheduler's room */
};

/* The lanes of a register of the core's current warp. */
static inline uint32_t *row(const struct core *core, unsigned reg)
{
    return (uint32_t *)core->warp->engine.frame + (size_t)reg * core->vortex->width;
}

static inline uint32_t active_lanes(const struct core *core)
{
    return (uint32_t)core->warp->engine.mask;
}

/* The current instruction's operands and result, for x registers. */
static inline uint32_t *operand(const struct core *core, unsigned index)
{
    return row(core, core->inst->rs[index]);
}

/* All of a register, which in RV32 is extended with zeros. */
static inline uint64_t whole_register(const struct core *core, unsigned reg, uint64_t lane)
{
    uint64_t upper = core->vortex->dialect.is_64 ? row(core, reg + RV_UPPER_HALF)[lane] : 0;
    return upper << 32 | row(core, reg)[lane];
}

static inline uint64_t whole_operand(const struct core *core, unsigned index, uint64_t lane)
{
    return whole_register(core, core->inst->rs[index], lane);
}

static inline void put_register(const struct core *core, unsigned reg, uint64_t lane,
                                uint64_t value)
{
    row(core, reg)[lane] = (uint32_t)value;
    if (reg >= RV_F0 || core->vortex->dialect.is_64)
        row(core, reg + RV_UPPER_HALF)[lane] = (uint32_t)(value >> 32);
}

static inline void put_result(const struct core *core, uint64_t lane, uint64_t value)
{
    if (core->inst->rd)
        put_register(core, core->inst->rd, lane, value);
}

/* A float is boxed: the upper half of its register is all ones. */
static inline void put_float(const struct core *core, unsigned reg, uint64_t lane, uint32_t bits)
{
    put_register(core, reg, lane, (uint64_t)UINT32_MAX << 32 | bits);
}

static inline uint64_t warp_address(const struct vx_warp *warp)
{
    return (uint64_t)warp->is_high << 32 | warp->pc;
}

static inline void warp_jump(struct vx_warp *warp, uint64_t address)
{
    warp->pc = (uint32_t)address;
    warp->is_high = address >> 32;
}

/* As the program sees it, from an offset. */
static inline uint64_t local_address(const struct vortex *vortex, uint32_t offset)
{
    return ((uint64_t)vortex->dialect.is_64 << 32 | vortex->local_start) + offset;
}

/* As such an offset, for the current warp. */
static inline uint32_t block_memory_of(const struct core *core)
{
    return core->warp->slot * core->vortex->dispatcher.stride;
}

static inline uint32_t thread_number(const struct core *core, uint64_t lane)
{
    const struct vortex *vortex = core->vortex;
    return (core->number * vortex->warp_count + core->warp->number) * vortex->lanes +
           (uint32_t)lane;
}

/* Where the stacks are a core's own memory, each core has them at the same addresses. */
static inline uint32_t stack_top_of(const struct core *core, uint64_t lane)
{
    const struct vortex *vortex = core->vortex;
    uint32_t thread = !vortex->version->local_start
                          ? core->warp->number * vortex->lanes + (uint32_t)lane
                          : thread_number(core, lane);
    return vortex->version->stack_top - thread * vortex->stack_size;
}

/* Each function that returns bool is false after it has recorded a fault with this. */
#define FAULT(core, kind, lanes, ...) (diag_set(core_fault(core, kind, lanes), __VA_ARGS__), false)

/* vortex.c. The first is false if memory runs out. The second resets the cores and keeps the
 * memory, which may hold new code. */
bool vortex_open(struct vortex *vortex);
void vortex_start(struct vortex *vortex, const struct vortex_start *start);
void vortex_close(struct vortex *vortex);
/* That of the lowest core, or NULL. */
const struct vortex_fault *vortex_fault(const struct vortex *vortex);
/* What a program that is done has reported, by its version's convention; 0 if nothing. */
uint32_t vortex_exit_code(struct vortex *vortex);

/* Whether a host could yet write to memory while the job runs. */
bool vortex_host_may_write(const struct vortex *vortex);

/* target.c: if the launch has one. */
void vortex_report_fault(struct gpu *gpu);

/* debug/ */
extern const struct inspector vortex_inspector;
void debug_cache_close(struct vortex *vortex);

/* schedule.c */
enum run_state vortex_run(struct vortex *vortex, uint64_t until);

/* translator.c, whose context is the GPU. */
extern const struct translator vortex_translator;

/* core.c */
/* The one that the current warp is executing, or NULL between translations. */
const struct rv_inst *core_instruction(const struct core *core);
struct diag *core_fault(struct core *core, enum finding_kind kind, uint32_t lanes);
helper_function core_help;
/* Gives each warp timeslices of at most `fuel`, or with 1 of just one instruction, until the core
 * has executed `total` or cannot go on. */
void core_run(struct core *core, struct thread_cache *cache, int64_t fuel, int64_t total);
bool core_can_run(const struct core *core);
/* For another scheduler: makes a running warp the current one, and decodes its next instruction,
 * which is NULL after a fault. Then the second executes just that. */
const struct rv_inst *core_fetch(struct core *core, struct vx_warp *warp);
void core_step(struct core *core);

/* Just one thread is at work, as in start-up code and in main. */
static inline bool core_is_serial(const struct core *core)
{
    return core->active == 1 && core->warps[0].engine.mask == 1 &&
           !core->warps[0].engine.splits.open.count;
}

/* control.c: what a translation hands over. */
bool control_execute(struct core *core);
/* The active lanes for which the condition of a split or pred holds. */
uint32_t control_condition(const struct core *core, const struct rv_inst *inst);

/* For an operand that the warp has only one of. */
static inline unsigned deciding_lane(const struct core *core)
{
    uint32_t lanes = active_lanes(core);
    return (unsigned)(core->vortex->version->highest_lane_decides ? 31 - __builtin_clz(lanes)
                                                                  : __builtin_ctz(lanes));
}

static inline struct core *core_of(const struct timeslice *timeslice)
{
    return timeslice->helpers->context;
}

/* dispatcher.c. The last is false for a CSR that is not its own. */
void dispatcher_start(struct vortex *vortex);
/* For a timing model. The first starts a launch. The second is for a core that may have room
 * again, before each warp that it is to start. */
void dispatcher_fill_cores(struct vortex *vortex);
void dispatcher_offer(struct core *core);
bool dispatcher_can_start(const struct core *core);
struct vx_warp *dispatcher_start_warp(struct core *core);
bool dispatcher_read(const struct core *core, uint32_t csr, uint32_t lane, uint64_t *value);

/* barriers.c. The first takes the operands of any of their instructions. */
bool barrier_execute(struct core *core, uint32_t id, uint32_t operand);
bool barrier_count_copy(struct core *core, uint32_t id);
/* While no core runs. */
void barriers_open_global(struct vortex *vortex);
void barrier_explain(const struct core *core, const struct barrier *barrier, struct diag *reason);

/* sync.c: warps that start and stop. */
void warp_set_lanes(struct core *core, struct vx_warp *warp, uint32_t lanes);
void sync_spawn(struct core *core, uint32_t count, uint64_t pc);
bool sync_can_spawn(const struct core *core, const struct vx_warp *warp);
void sync_finish_spawn(struct core *core, struct vx_warp *warp);
void sync_explain_deadlock(struct core *core);

/* csr.c, real.c, lanewise.c and texture.c: what helpers execute. */
bool csr_execute(struct core *core);
bool real_execute(struct core *core);
bool lanewise_grow_stack(struct core *core);
void lanewise_divide(struct core *core);
void lanewise_multiply_high(struct core *core);
bool lanewise_atomic(struct core *core);
void lanewise_cross(struct core *core);
/* For wgather: the lane that gives that one its operand of the number `distance`, from 1 on; with 0
 * it gets none. */
uint32_t lanewise_giver(const struct core *core, const struct rv_inst *gather, uint32_t lane,
                        unsigned *distance);
bool texture_sample(struct core *core);

/* real.c: the first adds the host's flags to the warp's; the second clears any that it lacks. */
void flags_collect(struct vx_warp *warp);
void flags_lend(const struct vx_warp *warp);

/* bus.c: the memory map. */
bool bus_open(struct vortex *vortex);
void bus_close(struct vortex *vortex);
void bus_reset(struct core *core);
miss_function bus_access;
/* The host address of plain memory, or NULL after a fault. */
uint8_t *bus_reach(struct core *core, uint64_t lane, uint32_t address, unsigned size,
                   enum access access);
/* Records the fault of an access to what is not there. */
bool bus_refuse(struct core *core, uint64_t lane, uint64_t address, unsigned size,
                enum access access);
uint32_t bus_fetch(void *vortex, uint32_t address);
/* Where the host finds a range of global memory, which must end within the 4 GiB. */
uint8_t *vortex_memory(struct vortex *vortex, uint32_t address, uint64_t size);
/* Makes all memory of a GPU that is not guarded read as never written. */
void vortex_wipe(struct vortex *vortex);

/* console.c: devices. */
/* A store at that offset in the console. */
void console_put(struct core *core, uint32_t offset, char c);
void tohost_put(struct core *core, uint32_t value);
/* Prints the lines that the console has not yet seen the end of. */
void vortex_flush_console(struct vortex *vortex);
