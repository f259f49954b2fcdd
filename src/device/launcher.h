/* A GPU with its tools, and the one loop that runs a job on it: within its timeout, until the
 * command wants it stopped, and into the journal. For one thread at a time. */
#pragma once

#include "device/capturing.h"
#include "device/settings.h"
#include "target/target.h"

/* A GPU, and the threads and the native tier that its tools allow. */
struct runner {
    struct pool pool;
    struct native *native;
    struct gpu *gpu;
};

/* A launch that the user has not chosen runs on a GPU without tools. If it needs what only the
 * other one has, it runs there, and the tools' results are dropped. */
enum launch_manner { LAUNCH_OBSERVED, LAUNCH_PLAIN, LAUNCH_MUTED };

/* A zeroed one may be closed. It may not move once it is open. */
struct launcher {
    const struct settings *settings;
    struct runner main, plain; /* the second has a GPU only if it may be needed */
    struct gpu *gpu;           /* the main one, except from a plain launch until the next launch */
    struct launch_log log, queue_log;

    /* Of the last launch. */
    bool is_chosen;
    struct capturing capturing;
    enum launch_manner manner;
    enum run_state state;  /* RUN_FAULTED also after it was stopped or refused */
    struct diag failure;   /* what went wrong on the device; empty if nothing did */
    struct sources *files; /* those that have been quoted, for a job without sources */
    uint64_t start, next_publish;
    uint64_t provisional_since; /* the time of its first such finding, or 0 */
};

/* Of the setup it takes the instruction set, the memory and what is for OpenCL. It must be closed
 * either way. */
bool launcher_open(struct launcher *launcher, const struct settings *settings,
                   struct gpu_setup setup, struct diag *diag);
void launcher_close(struct launcher *launcher);

/* The host's address space that it takes, with its memory. */
uint64_t launcher_reservation(const struct settings *settings, const struct isa *isa);

/* Once for each launch, which must then be started in that manner or muted. `alias` may be NULL. */
enum launch_manner launcher_choose(struct launcher *launcher, const char *name, const char *alias);
void launcher_start_as(struct launcher *launcher, const struct job *job, enum launch_manner manner);
/* Both of those. */
void launcher_start(struct launcher *launcher, const struct job *job);
/* Goes on until the job ends or about that time by now(), and at least a little. */
enum run_state launcher_run(struct launcher *launcher, uint64_t until);
/* To the end. False if anything has failed. The second also starts the job. */
bool launcher_complete(struct launcher *launcher);
bool launcher_launch(struct launcher *launcher, const struct job *job);

/* For an API with a queue, so that launches which never begin are missed. `stage` is LAUNCH_QUEUED
 * or LAUNCH_CANCELLED. For one thread at a time, which need not be the one that launches. */
void launcher_note_queue(struct launcher *launcher, const char *kernel, enum launch_stage stage);
