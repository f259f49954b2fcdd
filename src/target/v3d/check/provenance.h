/* Follows where a thread's addresses come from, which says what memory they are meant for.
 *
 * Which slot a batch gets is up to the dispatcher, and so is its group's part of shared memory. So
 * that two batches have used one of those in turn orders their accesses only if it has chosen them:
 * in another slot or part they would not have met. */
#pragma once

#include "target/v3d/core/state.h"
#include "tools/check/lost_update.h"

struct provenance {
    bool is_by_slot; /* it depends on `tidx` */
    bool is_drivers; /* it is a uniform in memory that is none of the job's buffers, plus an offset
                      */
    uint32_t part_bits; /* those that depend on the group's part of shared memory */
    uint32_t buffer;    /* if it is a uniform in one of the job's buffers plus an offset, that
                           buffer's index plus one */
};

struct thread_provenance {
    bool path_is_by_slot;     /* it has branched, or turned lanes off, by such a value */
    struct provenance access; /* the one that the TMU is making */
    struct provenance unifa;
    struct common_load common_load;
    struct provenance registers[REG_IMMEDIATE];
    bool results_are_by_slot[TMU_DEPTH]; /* by their place in the TMU's queue */
};

void provenance_start(struct thread_provenance *thread, const struct csd_job *job);

/* Before an op of the QPU's current thread. */
void provenance_follow(struct thread_provenance *thread, const struct qpu *qpu,
                       const struct lir_inst *inst);

/* For a result that the TMU is about to queue. */
static inline void provenance_taint_result(struct thread_provenance *thread, const struct tmu *tmu,
                                           unsigned component)
{
    thread->results_are_by_slot[(tmu->first + tmu->count + component) % TMU_DEPTH] = true;
}

/* The index plus one of the block that holds an address, or 0. */
static inline uint32_t block_holding(struct allocations all, uint32_t address)
{
    uint32_t count = all.count ? regions_up_to(all.blocks, all.count, address) : 0;
    return count && address - all.blocks[count - 1].start < all.blocks[count - 1].size ? count : 0;
}
