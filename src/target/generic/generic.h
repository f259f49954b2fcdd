/* OpenCL kernels as lane IR, on any machine. */
#pragma once

#include "engine/schedule/launch.h"
#include "target/kernel.h"
#include "target/printf.h"

/* A kernel has a tier for each row length that it was launched with. */
struct kernel_code {
    struct code code;
    struct tier tiers[7];          /* by the row length's base-2 logarithm; 0 stands for 0 */
    struct timed_kernel *timed;    /* once it has been profiled */
    struct source_map *source_map; /* once the debugger has looked at it */
};

struct program_code {
    uint32_t data; /* a guest address */
    struct kernel_code kernels[];
};

struct generic {
    struct gpu gpu;
    struct launch launch;
    struct kernel_code *code;   /* that it runs */
    bool is_scheduled;          /* by a tool, which leaves the outcome in the launch */
    struct kernel_check *check; /* during a checked launch */
    struct run_store *runs;     /* from the first one on */
    struct printer printer;
    uint64_t start;
};

static inline struct generic *generic_of(struct gpu *gpu)
{
    return (struct generic *)gpu;
}

static inline struct kernel_code *code_of(const struct dispatch *dispatch)
{
    return &((struct program_code *)dispatch->program->code)->kernels[kernel_index(dispatch)];
}

/* A guest address as the running kernel has it. */
static inline uint64_t pointer_in_kernel(const struct gpu *gpu, uint32_t address)
{
    bool is_wide = gpu->job.dispatch->program->module.pointer_bits == 64;
    return is_wide ? memory_pointer(gpu->setup.memory, address) : address;
}

void kernel_code_close(struct kernel_code *code);

/* For a target that translates its code to such kernels, and builds on this one. */
extern const struct target generic_target;
/* As that one's `finish`, but leaves a fault to the caller. */
void generic_finish(struct generic *generic, struct launch_record *record);

/* For each scheduler, when the launch pauses. */
void generic_pause(struct generic *generic);

/* The whole pointer that the call of a guard is about; see enum pointer_operand. */
uint64_t generic_guarded_pointer(const struct lir_call *call, const struct timeslice *timeslice,
                                 uint64_t lane);

/* faults.c: if the launch has ended by one. */
void generic_report_fault(struct gpu *gpu);

/* debug/ */
extern const struct inspector generic_inspector;
void source_map_close(struct source_map *map);

/* check/ and timing/ */
extern const struct tool generic_checker, generic_profiler, generic_counter;
/* When a checked launch pauses. It reports what it finds. */
bool generic_finds_deadlock(struct generic *generic);
void timed_kernel_close(struct timed_kernel *kernel);
