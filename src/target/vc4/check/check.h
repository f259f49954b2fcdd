/* `heddle check` for VideoCore IV, and what its parts offer one another. */
#pragma once

#include "target/vc4/core/state.h"
#include "tools/check/finding_list.h"
#include "tools/check/race.h"
#include "tools/check/register_shadow.h"
#include "tools/check/vector_clocks.h"

/* What the rules need to know of the instructions before. */
struct vc4_history {
    union vc4_inst last;
    uint32_t last_lanes[VC4_UNITS]; /* that its units wrote */
    /* For how many more instructions these are on their way. */
    uint8_t sfu_in, uniforms_in, noswap_in, end_in;
};

struct qpu_check {
    struct vc4_check *check;
    struct vc4_qpu *qpu;
    uint32_t request; /* plus one, of the program that all below is for */
    struct vc4_history history;
    uint32_t store_pc; /* of a DMA store that it has yet to wait for, or 0 */
    bool keeps_tmus;   /* from being swapped */
    bool has_fetched;  /* the vector that it will read next from the VPM */
    struct register_shadow cells[REG_ALL_LANES];
};

/* As vc4asm's addendum has those of the TMUs. The others are taken to be the same. */
enum { CACHE_LINES = 64, LINE_BYTES = 64, SLICE_QPUS = 4 };
enum cache_kind { CACHE_TMU0, CACHE_TMU1, CACHE_UNIFORMS, CACHE_CODE, CACHE_KINDS };

struct slice_cache {
    uint32_t lines[CACHE_LINES]; /* their addresses; 0 for none */
    uint8_t data[CACHE_LINES][LINE_BYTES];
};

/* Each QPU has three that access memory and the VPM: itself, and its DMA for each file. */
enum { AGENTS_OF_QPU = 3, SEMAPHORE_UNITS = 16 };

struct vc4_order {
    struct clocks clocks;
    struct record_format format;
    /* Words of those clocks. Each unit of a semaphore has its own, and they are taken in order. */
    struct semaphore_order {
        uint32_t units[SEMAPHORE_UNITS], released, acquired;
    } semaphores[SEMAPHORES + 1];
    uint32_t handover;
    uint64_t vpm[VPM_SIZE / 4][WORD_RECORDS];
    struct shadow memory;
};

/* An origin names a register, or from here on a row of the VPM. */
enum { VPM_PLACES = REG_ALL_LANES };

struct vc4_check {
    struct vc4 *vc4;
    struct finding_list findings;
    struct vc4_order order;
    struct vpm_shadow {
        uint8_t undefined[VPM_SIZE];
        struct origin origins[VPM_SIZE / 4];
    } vpm;
    bool is_left_over[SEMAPHORES + 1]; /* above 0, by a job since the QPUs were turned on */
    struct region last_buffer;
    struct slice_cache caches[VC4_MOST_QPUS / SLICE_QPUS][CACHE_KINDS];
    char names[VPM_PLACES + VPM_ROWS][16];
    struct qpu_check qpus[];
};

/* check.c: a finding at the instruction that the QPU is about to execute. */
void vc4_report(struct qpu_check *q, struct finding finding);
void vc4_hazard(struct qpu_check *q, const char *format, ...) PRINTF_LIKE(2);
void vc4_report_undefined(struct qpu_check *q, enum cause cause, struct origin origin);

/* rules.c: before each instruction, and before a write to a peripheral. */
void vc4_check_instruction(struct qpu_check *q, union vc4_inst inst);
void vc4_check_write(struct qpu_check *q, unsigned address, enum vc4_file file, uint32_t value);

/* Who accesses a word, and which of its bytes. */
struct vc4_touch {
    unsigned agent; /* of its QPU: 0 for that itself, or 1 plus the file of its DMA */
    bool is_vpm, writes;
    uint32_t address, size;
    const uint8_t *old, *new; /* of a write */
};

/* order.c */
bool vc4_order_open(struct vc4_order *order, uint32_t qpus);
void vc4_order_close(struct vc4_order *order);
void vc4_order_restart(struct vc4_order *order);
void vc4_order_sync(struct vc4_order *order, const struct barrier_event *event);
void vc4_order_start_dma(struct qpu_check *q, enum vc4_file file);
void vc4_order_await_dma(struct qpu_check *q, enum vc4_file file);
void vc4_order_touch(struct qpu_check *q, struct vc4_touch touch);

/* memory.c. Addresses are those of the bus. */
void vc4_clear_caches(struct vc4_check *check, uint32_t kept);
void vc4_check_cached_read(struct qpu_check *q, enum cache_kind kind, uint32_t address,
                           uint32_t size);
void vc4_check_lookup(struct qpu_check *q, unsigned tmu, const vc4_row addresses, uint32_t lanes);
/* False outside the program's buffers. */
bool vc4_check_bounds(struct qpu_check *q, const char *access, uint32_t address, uint32_t size);

/* vpm.c */
void vc4_check_vpm_prefetch(struct qpu_check *q, union vpm_block block);
void vc4_check_vpm_read(struct qpu_check *q, struct register_shadow *to);
void vc4_check_vpm_write(struct qpu_check *q, const vc4_row value,
                         const struct register_shadow *from, struct origin origin);
void vc4_check_dma(struct qpu_check *q, enum vc4_file file, uint32_t address);
