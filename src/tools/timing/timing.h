/* The cycle-level model of a GPU, for every kind of code. It decides which warp goes next, and has
 * an adapter execute that warp's next instructions and say what they cost. docs/profile.md lists
 * what it leaves out.
 *
 * Only fetch and issue are simulated cycle by cycle. All that follows issue is in order, so it is
 * worked out at once, from the cycles at which units and queues come free.
 *
 * Every cycle of a resident warp is charged to one state and one instruction. The clock runs on
 * from launch to launch, so that whatever a launch leaves behind lies in the past. */
#pragma once

#include "tools/timing/event_queue.h"
#include "tools/timing/hierarchy.h"
#include "tools/timing/queue.h"
#include "tools/timing/ready_set.h"
#include "tools/timing/recorder.h"
#include "tools/tool.h"

/* Registers are the adapter's to number, with 0 for none. */
struct timed_op {
    uint32_t instruction; /* its index in the profile */
    uint32_t result, operands[4];
    uint8_t class;        /* enum op_class */
    uint8_t extra_cycles; /* at the issue port, as to read its operands */
    uint8_t flops;        /* for each lane */
    bool continues;       /* an earlier op has issued for the same execution of its instruction */
    /* These count only where there is a fetch stage. */
    uint16_t extra_latency; /* beyond that of its class */
    uint8_t status;         /* one more register, which it both reads and writes */
    bool drains;            /* it waits for all results of its warp */
};

/* What a load, store or atomic asks of the banks and of the cache. A read of an image
 * asks for passes of the texture unit, and lines of its cache. */
struct memory_request {
    uint32_t passes, lanes, local_lanes; /* the second are those of a global access */
    ARRAY(uint32_t) segments;
};

/* Ops that a warp has executed, and has yet to issue. Only the first may have a request. With a
 * fetch stage there is just one, which was fetched from `address`. */
struct issue_batch {
    const struct timed_op *op, *end;
    struct memory_request request;
    struct timed_op room; /* for an op that the adapter has no lasting place for */
    uint32_t address;
    uint64_t arrives;         /* at the scoreboard */
    struct issue_batch *next; /* in its warp's ring */
};

struct result {
    uint64_t ready;
    /* One word, since the host stalls on loading at once what it has just stored in halves. The
     * state is that of a warp that waits for it. */
    uint64_t instruction : 32, state : 32;
};

struct timed_warp {
    uint64_t since;         /* its cycles before this one have been charged */
    struct result *results; /* by register */
    /* In a ring of batches, which without a fetch stage has just one. */
    struct issue_batch *oldest, *vacant;
    uint32_t count;
    uint32_t slot, last_instruction;
    bool is_woken; /* since it was last on the event queue */
    struct timed_core *core;
    struct issue_slice *slice;
    const struct warp *warp; /* that the adapter runs in the slot */
    uint64_t next_sample;    /* NEVER if it is not on the timeline */
};

enum { BUFFER_RING = 8, MOST_STAGED = 20, MOST_FETCHING_WARPS = 32 };

struct operand_stage {
    uint64_t free, room_at[MOST_STAGED]; /* the second is a ring */
    uint32_t next;
    struct result held; /* the last op to be held up, and until when that kept others from issue */
};

/* What issues for some warps of a core with a fetch stage. */
struct issue_slice {
    struct ready_set to_issue;
    uint64_t issue_free;
    uint32_t next; /* of its arbiter */
    struct operand_stage operands;
};

/* Of a core with a fetch stage. */
struct front_end {
    struct ready_set to_fetch;
    uint64_t offerable[MOST_FETCHING_WARPS]; /* in place of to_issue, if the arbiter rotates */
    struct fetched {
        uint64_t arrives; /* NEVER if the place is empty */
        struct timed_warp *warp;
    } on_the_way[MOST_FETCHING_WARPS]; /* to decode: a ring */
    uint32_t first, end;
    uint64_t decode_due;      /* for the first of those; NEVER while its warp's buffer is full */
    uint32_t decoded, missed; /* slots whose buffers hold something, and that wait for a line */
    uint32_t full;            /* slots that wait for room in their buffers */
    uint32_t offered, next;   /* by that arbiter */
    uint64_t decode_free;
    uint64_t port_free; /* of a shared cache, for this core */
    struct issue_slice slices[MOST_SLICES];
};

struct float_unit {
    uint64_t free_at;
    struct queue dispatch, under_way;
};

struct texture_unit {
    uint64_t free_at;
    struct cache cache;
};

/* What a core with a fetch stage has done in this launch. The latencies are sums. */
struct core_counts {
    uint64_t fetches, fetch_latency;
    uint64_t fetch_stalls, decode_stalls; /* cycles spent at the port, and before a full buffer */
    uint64_t issues, decoded_cycles;      /* the second are those with something in a buffer */
    uint64_t operand_stalls;
    /* These count lanes. */
    uint64_t loads, stores, load_latency, local_loads, local_stores;
    uint64_t extra_passes, extra_rounds; /* beyond the first of an access; of the coalescer */
};

struct timed_core {
    struct timing *timing;
    uint32_t number;
    uint64_t now, issue_free;
    struct event_queue event_queue; /* without a fetch stage */
    struct timed_warp *warps;
    struct front_end front;
    struct core_counts counts;

    uint64_t special_free, memory_free, local_free, cache_free, loads_done;
    struct queue special_dispatch, memory_dispatch, loads, accesses;
    struct float_unit float_units[MOST_SLICES], *floats; /* the second is that of the issuing op */
    struct cache_bank {
        uint64_t free_at;
        uint64_t access; /* the last that it has served, by how many ops had issued */
        uint32_t busy;   /* cycles for that */
        struct queue queue;
    } *banks;
    struct cache *data_cache, *code_cache;
    struct texture_unit *texture;
    uint64_t texture_free; /* from this core's own work */
    struct queue texture_dispatch;
};

/* Executes what the warp does next, and fills in `batch`. If the warp has ended or must wait,
 * this is false, and is not called again until timing_wake. */
typedef bool feed_function(void *context, struct timed_warp *warp, struct issue_batch *batch);

struct timed_launch {
    struct profile *profile;
    uint32_t cores, slots, registers; /* those that it uses; the last for each warp */
    feed_function *feed;
    void *context;
};

struct timing {
    const struct machine *machine;
    struct pipeline pipeline;
    struct timed_core *cores;
    struct texture_unit *textures;
    uint32_t texture_count;
    struct hierarchy memory;

    struct timed_launch launch;
    const struct tools *listeners; /* to each issue; may be NULL */
    uint64_t start, next_cycle, issued;
    uint32_t first_core; /* of the next round */
    uint64_t next_group; /* the first cycle at which another may start */
    bool is_stopped;     /* for the adapter to set */
    bool has_woken;      /* a warp, in this round of the cores */
    struct recorder recorder;
    /* Room for all warps, which only grows. */
    ARRAY(struct timed_warp) warps;
    ARRAY(struct issue_batch) batches;
    ARRAY(struct result) results;
    ARRAY(uint64_t) event_queues;
};

/* False if memory runs out; it must be closed either way. The machine must outlive it. */
bool timing_open(struct timing *timing, const struct machine *machine, struct pipeline pipeline);
void timing_close(struct timing *timing);

/* Empties the caches and the slots. False if memory runs out. */
bool timing_begin(struct timing *timing, const struct timed_launch *launch);

/* For a work-group that a core has room for at that cycle. Returns when its warps can start. */
uint64_t timing_start_group(struct timing *timing, uint64_t cycle);

/* Puts a warp into an empty slot. */
void timing_admit(struct timed_warp *warp, uint64_t cycle);

/* Lets a warp go on that was waiting in that state, at its last instruction. */
void timing_wake(struct timed_warp *warp, uint64_t cycle, enum warp_state state);

/* Runs for a millisecond or so. False once no warp can go on, or the adapter has stopped it. */
bool timing_advance(struct timing *timing);

/* For how long a unit has been busy in this launch so far, in the mean of the cores. */
double timing_busy_cycles(const struct timing *timing, enum unit unit);

/* Leaves the launch's usage and timeline in its profile. */
void timing_end(struct timing *timing);

/* The cycle at which the launch's first warps may start. */
static inline uint64_t timing_first_cycle(const struct timing *timing)
{
    return timing->start + timing->machine->launch_cycles;
}
