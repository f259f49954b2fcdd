/* How a process's device is set up. The heddle command passes its options on as these variables. */
#pragma once

#include "compiler/toolchain/toolchain.h"
#include "device/choice.h"
#include "engine/native/native.h"
#include "machine/machine.h"
#include "report/journal.h"
#include "target/plugins.h"
#include "tools/trace/trace.h"

#define MACHINE_VARIABLE "HEDDLE_MACHINE"
#define SET_VARIABLE "HEDDLE_SET"
#define THREADS_VARIABLE "HEDDLE_THREADS"
#define TIMEOUT_VARIABLE "HEDDLE_TIMEOUT"
#define ENGINE_VARIABLE "HEDDLE_ENGINE"
#define TRACE_VARIABLE "HEDDLE_TRACE"
#define CACHE_VARIABLE "HEDDLE_CACHE"
#define CHECK_VARIABLE "HEDDLE_CHECK"
#define KEEP_ATOMICS_VARIABLE "HEDDLE_NO_ATOMIC_OPTIMIZER"
#define PLUGINS_VARIABLE "HEDDLE_PLUGINS"
#define LOCKSTEP_VARIABLE "HEDDLE_ASSUME_LOCKSTEP"
#define KERNEL_VARIABLE "HEDDLE_KERNEL"
#define LAUNCHES_VARIABLE "HEDDLE_LAUNCHES"
#define JOURNAL_VARIABLE "HEDDLE_JOURNAL"
#define PROFILE_VARIABLE "HEDDLE_PROFILE"
#define COUNTERS_VARIABLE "HEDDLE_COUNTERS_ONLY"
#define NO_SAMPLING_VARIABLE "HEDDLE_NO_SAMPLING"
#define TRANSFERS_VARIABLE "HEDDLE_NOTE_TRANSFERS"
#define MODEL_CLOCK_VARIABLE "HEDDLE_MODEL_CLOCK"
#define SOURCES_VARIABLE "HEDDLE_SAVE_SOURCES"
#define DEBUG_VARIABLE "HEDDLE_DEBUG_SESSION"
#define CAPTURE_VARIABLE "HEDDLE_CAPTURE"
#define SYSROOT_VARIABLE "HEDDLE_SYSROOT"

struct settings {
    struct machine machine;
    unsigned threads;
    uint64_t timeout; /* nanoseconds for one launch, or 0 */
    enum engine engine;
    enum host_isa isa;
    struct plugins plugins;
    bool checks, assumes_lockstep;
    struct trace_filter trace;
    struct toolchain toolchain;
    struct journal journal;
    bool profiles, counts_only, times_all, notes_transfers, shares_clock;
    struct choice choice;
    struct path sources_folder; /* absolute: where programs' sources are saved; empty for nowhere */
    struct path capture_folder; /* the same for the chosen launches */
    struct path debug_folder;   /* that of the debugger's session; empty without one */
    struct path sysroot;        /* absolute: the libraries of ARM programs; empty for none */
};

/* Under `check` and `profile`, a launch that does not run to its end is a gap in the report. */
static inline bool settings_observe(const struct settings *settings)
{
    return settings->checks || settings->profiles;
}

static inline bool settings_choose(const struct settings *settings)
{
    return settings_observe(settings) && choice_is_made(&settings->choice);
}

static inline bool settings_capture(const struct settings *settings)
{
    return settings->capture_folder.text[0];
}

/* Whether an API must tell what only a checker needs, such as the bounds of buffers. A capture may
 * be checked later. */
static inline bool settings_track(const struct settings *settings)
{
    return settings->checks || settings_capture(settings);
}

/* The defaults, with that machine. */
bool settings_start(struct settings *settings, const char *machine, struct diag *diag);

/* Those, and then the environment. An empty variable counts as unset. */
bool settings_load(struct settings *settings, const char *default_machine, struct diag *diag);

/* The same, with a default that is not built in. */
bool settings_load_for(struct settings *settings, const struct machine *default_machine,
                       struct diag *diag);

/* Whether they fit together. To be called once all are set. */
bool settings_check(const struct settings *settings, struct diag *diag);

/* The native tier that they ask for, which may be NULL. */
struct native *settings_open_native(const struct settings *settings);

/* Takes the value of one of the variables. The message does not name it. */
bool settings_apply(struct settings *settings, const char *variable, const char *value,
                    struct diag *diag);
