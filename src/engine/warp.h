/* A warp, as the scheduler and the tiers that execute it both see it.
 *
 * The scheduler gives a warp a timeslice. That ends at a barrier, an exit or a fault, or
 * at the first backward branch after its fuel has run out. */
#pragma once

#include "engine/memory.h"
#include "engine/splits.h"
#include "lir/lir.h"

/* Where the registers of a program lie in a warp's frame, for one warp width. */
struct layout {
    const struct lir_program *program;
    unsigned lanes;
    unsigned width;   /* lanes rounded up to whole host vectors */
    uint32_t *offset; /* by register */
    uint32_t size;
};

/* The vector registers come first, in their order, and then the others, at 8 bytes each. */
unsigned layout_width(unsigned lanes);
bool layout_init(struct layout *layout, const struct lir_program *program, unsigned lanes);
void layout_free(struct layout *layout);

enum stop { STOP_FUEL, STOP_BARRIER, STOP_EXIT, STOP_FAULT };

/* A range of guest memory that is known to allow an access. Offsets count from its start. */
struct window {
    uint8_t *host;
    uint32_t start, size;
};

/* For a struct lir_window_load. */
struct load_window {
    struct window bytes;
    uint8_t *holes; /* for each byte, one that is zero if the window holds it after all */
};

struct warp {
    uint8_t *frame; /* the registers, aligned to a cache line */
    /* Word w of lane l is word w * width + l here, so a uniform address is one vector. */
    uint8_t *private_memory;
    const struct load_window *windows; /* for a tool to set, at any time */
    uint64_t mask;
    uint64_t executed; /* guest instructions, where it is part of a group */
    uint32_t next_inst, last_inst;
    enum stop stop; /* why its last timeslice ended */
    struct split_stack splits;
};

INLINE void warp_stop(struct warp *warp, enum stop why, uint32_t last_inst, uint32_t next_inst,
                      uint64_t mask)
{
    warp->mask = mask;
    warp->next_inst = next_inst;
    warp->last_inst = last_inst;
    warp->stop = why;
}

enum fault_kind {
    FAULT_NONE,
    FAULT_UNMAPPED,
    FAULT_READ_ONLY,
    FAULT_MISALIGNED,
    FAULT_HELPER,
};

/* The op at fault is the warp's last_inst. */
struct fault {
    enum fault_kind kind;
    unsigned lane;
    uint32_t address;
    /* Of an access through a pointer that leads outside guest memory: that, and what it came from.
     */
    uint64_t pointer, base;
};

struct counters {
    uint64_t warp_instructions, lane_instructions, atomic_operations;
};

struct timeslice;

/* Runs one call for the warp's active lanes. To fault, it returns timeslice_fail(...). It may be
 * running on several threads at once. */
typedef bool helper_function(void *context, const struct lir_call *call,
                             struct timeslice *timeslice);

/* Does one lane's load or store that the page table does not allow: the front end may have more
 * memory than that, or devices. It faults as a helper does. */
typedef bool miss_function(void *context, uint64_t lane, uint32_t address, void *value,
                           unsigned size, enum access access);

struct call_handler {
    helper_function *function;
    void *context;
};

/* Everything that an op can reach. Each host thread has its own. */
struct timeslice {
    int64_t fuel; /* guest instructions left */
    uint64_t lane_instructions;
    uint64_t atomic_operations;
    uint64_t longest_warp; /* the most instructions of one that has ended */
    int64_t hotness;       /* guest instructions interpreted, that no tier has been told of */

    const struct page *pages;
    uint8_t *local_memory, *private_memory;
    uint32_t local_size, private_size;

    const struct step *steps; /* the interpreter's */
    uint64_t deferred;        /* lanes that a fast path left to access_by_lane */

    struct warp *warp;
    uint64_t group;         /* its number in the launch */
    struct group *resident; /* that group itself, in the launch of a grid */
    const struct layout *layout;
    struct call_handler helpers[LIR_OWNERS]; /* by the owner of a call */
    miss_function *miss;                     /* may be NULL; it gets the first helper's context */

    struct tallies *tallies; /* if the program has probes for those */

    struct fault fault;
};

static inline bool timeslice_fail(struct timeslice *timeslice, enum fault_kind kind, unsigned lane,
                                  uint32_t address)
{
    timeslice->fault = (struct fault){kind, lane, address};
    return false;
}

/* For global memory, this is the region that `address` points into. */
INLINE struct window window_at(const struct timeslice *timeslice, enum lir_space space,
                               uint32_t address, enum access access)
{
    if (space == LIR_LOCAL)
        return (struct window){timeslice->local_memory, LIR_LOCAL_BASE, timeslice->local_size};
    if (space == LIR_PRIVATE)
        return (struct window){timeslice->private_memory, LIR_PRIVATE_BASE,
                               timeslice->private_size};
    struct page page = timeslice->pages[address >> GUEST_PAGE_BITS];
    return (struct window){page.host, page.start, page.size[access]};
}

/* Executes the call that is op `inst`. False after a fault. */
INLINE bool timeslice_call(struct timeslice *timeslice, uint32_t inst, uint32_t call, uint64_t mask)
{
    timeslice->warp->mask = mask;
    timeslice->warp->last_inst = inst;
    const struct lir_call *made = &timeslice->layout->program->calls.at[call];
    const struct call_handler *helper = &timeslice->helpers[made->owner];
    return helper->function(helper->context, made, timeslice);
}

/* Where one lane of a register lies. A scalar is the same in every lane. */
static inline uint8_t *register_lane(const struct layout *layout, uint8_t *frame, lir_reg reg,
                                     uint64_t lane)
{
    uint64_t index = lir_is_vector(layout->program, reg) ? lane : 0;
    return frame + layout->offset[reg] + index * lir_reg_size(layout->program, reg);
}

/* One lane of any register of the timeslice's warp, zero-extended; a mask gives 0 or 1. */
uint64_t timeslice_read(const struct timeslice *timeslice, lir_reg reg, uint64_t lane);
void timeslice_write(const struct timeslice *timeslice, lir_reg reg, uint64_t lane, uint64_t value);
