/* A tool watches the launches of a GPU: a checker, a profiler, the tracer.
 *
 * It sees code through probes that it adds at translation, and all that happens outside lane IR
 * through events, each of which is about a whole warp. Every hook may be NULL. */
#pragma once

#include "engine/warp.h"
#include "lir/probe.h"
#include "report/finding.h"
#include "report/launch_log.h"

struct gpu;

enum run_state { RUN_PAUSED, RUN_DONE, RUN_FAULTED };

enum tool_need {
    NEEDS_ONE_THREAD = 1,
    NEEDS_INTERPRETER = 2,
    NEEDS_STEPS = 4, /* translations without a branch inside, which are as short as is cheap */
    NEEDS_RULES = 8, /* the target also reports what its chip forbids, but lets pass */
};

/* An access that a target is about to make outside lane IR. */
struct access_event {
    const struct timeslice *timeslice;
    enum access_kind kind;
    uint64_t lanes;
    const uint32_t *addresses; /* by lane */
    uint32_t size, components; /* bytes in each, and how many a lane moves */
    const uint32_t *values;    /* what it writes: a row of lanes for each component; or NULL */
};

/* Warps of one core that a barrier lets go. More events follow if it also holds those of others. */
struct barrier_event {
    uint32_t core;
    uint64_t warps;
    bool is_last;
    /* Where arriving and waiting are apart, each is an event too, with the barrier's number in the
     * whole GPU and the phase that it belongs to. */
    enum barrier_step { BARRIER_OPENED, BARRIER_REACHED, BARRIER_PASSED } step;
    uint32_t number, phase;
};

/* What a host has allocated, in address order, and up to where it allocates. */
struct allocations {
    const struct region *blocks;
    uint32_t count;
    uint64_t end;
};

/* With neither of them, anything is allowed. */
enum permission { MAY_READ = 1, MAY_WRITE = 2 };

/* What a host does to memory, where its API shows that. */
struct host_event {
    enum { HOST_WROTE, HOST_DISCARDED, HOST_PERMITTED, HOST_ALLOCATED, HOST_WIPED } kind;
    uint32_t address;
    uint64_t size;
    unsigned permissions;
    struct allocations allocations; /* all that there are now */
};

struct tool {
    unsigned needs;
    /* Returns the state that all other hooks get, which without this is the GPU. NULL is for lack
     * of memory, unless it sets the GPU's refusal. */
    void *(*open)(struct gpu *gpu);
    void (*close)(void *state);

    /* After the target has started the job, and before it finishes it. */
    void (*launch_begin)(void *state);
    void (*launch_end)(void *state, struct launch_record *record);
    /* Runs the job in place of the target's own scheduler, until about that time by now(). Once it
     * is false, that scheduler goes on, if only to say why no warp can. */
    bool (*schedule)(void *state, uint64_t until);

    /* After each stretch of the job, and so also after its last. */
    void (*pause)(void *state, enum run_state how);
    /* The launcher has passed it on. */
    void (*finding)(void *state, const struct finding *finding);

    /* Once for each translation or kernel. */
    void (*instrument)(void *state, struct probes *probes);
    /* Takes the calls of its probes. The warp's last_inst is the probe. */
    helper_function *probe;

    void (*access)(void *state, const struct access_event *event);
    void (*barrier)(void *state, const struct barrier_event *event);
    /* A warp has left a translation, and the target has done what that left to it, which may have
     * written a register. */
    void (*leave)(void *state, const struct timeslice *timeslice, lir_reg result);
    /* A timing model issues the oldest instruction that the warp has executed. */
    void (*issue)(void *state, const struct warp *warp, uint64_t cycle);
    void (*host)(void *state, const struct host_event *event);
};

/* Those of one GPU. The calls of the first have the owner 1, and so on. */
struct tools {
    unsigned count, needs;
    struct attached_tool {
        const struct tool *tool;
        void *state;
    } at[LIR_OWNERS - 1];
};

/* Calls a hook of each tool that has it. */
#define TOOLS_CALL(tools, hook, ...)                            \
    for (const struct attached_tool *each = (tools)->at;        \
         UNLIKELY(each < (tools)->at + (tools)->count); each++) \
        if (each->tool->hook)                                   \
    each->tool->hook(each->state __VA_OPT__(, ) __VA_ARGS__)

/* False if memory runs out. */
bool tools_instrument(const struct tools *tools, struct lir_program *program);
/* Lets a timeslice call their probes. */
void tools_attach(const struct tools *tools, struct call_handler helpers[LIR_OWNERS]);
