/* A target: one family of GPUs, or OpenCL kernels as lane IR. It is all that the launcher and the
 * tools know of one. A GPU is for one thread at a time. */
#pragma once

#include "engine/native/native.h"
#include "engine/pool.h"
#include "machine/machine.h"
#include "target/loader.h"

struct capturer;
struct pipeline;
struct program;

/* What this points to must outlive the GPU. */
struct plugins;

struct gpu_setup {
    const struct machine *machine;
    const struct isa *isa; /* of its code: the machine's, unless that is lane IR */
    enum host_isa host_isa;
    struct native *native;
    struct pool *pool;
    struct memory *memory;
    uint32_t parameters;           /* the guest address of those of OpenCL kernels */
    const struct written *written; /* by the host: for those, and for a capture */
    const struct trace_filter *trace;
    const struct plugins *plugins;
    const char *debug_folder;    /* for the debugger */
    bool assumes_lockstep;       /* for the checker */
    bool counts_only, times_all; /* for the profiler */
    /* Called by one thread at a time. */
    void (*report)(void *context, const struct finding *finding);
    void *context;
};

/* A target's own struct starts with this. */
struct gpu {
    const struct target *target;
    struct gpu_setup setup;
    struct tools tools; /* all there before it starts or loads anything */
    struct job job;
    bool is_muted;         /* the job is not among those that the user has chosen */
    bool is_replay;        /* this process is a copy that the debugger runs, and must tell nobody */
    uint32_t code_address; /* where lines count from, if the job's source is its disassembly */
    struct diag refusal;   /* set if the user's file or machine is at fault, and not a program */
    _Atomic uint64_t printed; /* a digest of what its job has printed; see note_printed */
};

/* How to show a register of lane IR to a user. */
struct register_view {
    char name[16];
    enum lir_type type;
    lir_reg upper; /* if not 0, the upper halves of doubles, with all ones beside a float */
};

struct target {
    const struct isa *(*version)(size_t index); /* NULL after the last */
    const struct loader *loader;                /* NULL if it has no machine code */
    const struct loader
        *lister; /* of code that only a driver can run: it parses, lists and frees */
    const struct tool *checker, *profiler;
    const struct tool *counter; /* gives a profile without cycles; if NULL, the profiler does */
    const struct inspector *inspector;
    const struct capturer *capturer; /* NULL if it has no machine code */
    /* These two may be NULL. The first amends the timing model's plain pipeline. The second gives
     * the host's address space that a GPU reserves. */
    void (*pipeline)(const struct machine *machine, struct pipeline *pipeline);
    uint64_t (*reservation)(const struct machine *machine);

    /* `gpu` is the head of a zeroed struct of that size. It is closed even after a failure, which
     * is for lack of memory. */
    size_t size;
    bool (*open)(struct gpu *gpu);
    void (*close)(struct gpu *gpu);

    /* Where it runs OpenCL kernels. A program is unloaded even after a failure. */
    bool (*load)(struct gpu *gpu, struct program *program, struct diag *diag);
    void (*unload)(struct gpu *gpu, struct program *program);

    /* Sets up the GPU's job. False if it has reported that it cannot. */
    bool (*start)(struct gpu *gpu);
    /* Goes on until the job ends or somewhat past a time by now(), and at least a little. */
    enum run_state (*run)(struct gpu *gpu, uint64_t until);
    /* Ends the job wherever it is, reports any fault, and fills in the counters. */
    void (*finish)(struct gpu *gpu, struct launch_record *record);

    /* Adds each warp that has not ended to a finding, with finding_add_warp. */
    void (*list_warps)(struct gpu *gpu, struct finding *finding);
    /* These two may be NULL. The first fills in what follows from a site's pc, until its next call.
     * The second is as in struct quoter, for a job that has no source. */
    void (*locate)(struct gpu *gpu, struct accessor *accessor);
    char *(*quote)(const void *gpu, struct location location);

    /* Who executes the instruction that starts at an op of the timeslice's code, where it is in the
     * source, and its text. */
    void (*describe)(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text);
    /* The view comes with the type of the op that wrote it. False if a user knows no such register.
     */
    bool (*view_register)(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view);

    /* Where an executable has an address space to itself: the host's way to a range of it, and a
     * fresh one, between jobs. */
    uint8_t *(*memory)(struct gpu *gpu, uint32_t address, uint64_t size);
    void (*wipe)(struct gpu *gpu);
};

const struct target *target_of(const struct isa *isa);

/* Gives a finding what the GPU and its job know: a name, and each site's place in the source. */
void gpu_complete(struct gpu *gpu, struct finding *finding);
/* The same, and then passes it on. Frees its list of warps. */
void gpu_report(struct gpu *gpu, struct finding *finding);

/* Copies a host's data to memory that `memory` reaches. */
void gpu_write(struct gpu *gpu, uint32_t address, const void *data, uint64_t size);

/* Where an instruction stands in a listing from the code's address on, with a line for each of that
 * size. The line is 0 if it is far from there. */
static inline struct location gpu_listing_line(const struct gpu *gpu, uint32_t pc, uint32_t size)
{
    enum { LONGEST_PROGRAM = 16 << 20 };
    uint32_t offset = pc - gpu->code_address;
    return (struct location){gpu->job.name, offset < LONGEST_PROGRAM ? offset / size + 1 : 0};
}

/* For the lines of the GPU's job. */
struct quoter gpu_quoter(const struct gpu *gpu);
struct quoter quoter_of(const struct source *source);
