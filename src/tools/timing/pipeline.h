/* What the core model needs to know of a machine, worked out from its keys. */
#pragma once

#include "tools/profile/coalesce.h"
#include "tools/timing/cache.h"

/* Name, what it counts as, and the key that has its latency. */
#define OP_CLASSES(X)                                                                \
    X(INTEGER, integer, integer_latency)                                             \
    X(MULTIPLY, integer, multiply_latency)                                           \
    X(DIVIDE, special, divide_latency)                                               \
    X(FLOAT, float, float_latency)                                                   \
    X(HALF, float, float_latency)                                                    \
    /* Every second one, which gets what is left of the cycles that two take. */     \
    X(PAIRED_HALF, float, float_latency)                                             \
    X(COMPARE, float, compare_latency)                                               \
    X(CONVERT, float, convert_latency)                                               \
    X(FLOAT_DIVIDE, special, float_divide_latency)                                   \
    X(ROOT, special, root_latency)                                                   \
    /* Only lane IR has these: an approximation by the special unit, and doubles. */ \
    X(NATIVE, special, root_latency)                                                 \
    X(DOUBLE, float, float_latency)                                                  \
    X(DOUBLE_DIVIDE, special, float_divide_latency)                                  \
    X(STATUS, integer, status_latency)                                               \
    X(PRIVATE, memory, local_latency)                                                \
    X(TEXTURE, memory, texture_latency)                                              \
    X(LOAD, memory, cache_latency)                                                   \
    X(STORE, memory, cache_latency)                                                  \
    X(ATOMIC, memory, cache_latency)                                                 \
    X(FENCE, memory, cache_latency)                                                  \
    /* The warp fetches nothing until these take effect. */                          \
    X(BRANCH, control, branch_latency)                                               \
    X(JOIN, control, join_latency)                                                   \
    X(BARRIER, control, barrier_latency)

#define AS_CLASS(name, ...) CLASS_##name,
/* A FORWARD takes no time: its result is there as soon as its operands are. */
enum op_class { OP_CLASSES(AS_CLASS) CLASS_FORWARD, CLASS_COUNT };
#undef AS_CLASS

extern const enum mix class_mixes[CLASS_COUNT];

static inline bool class_has_addresses(enum op_class class)
{
    return class >= CLASS_LOAD && class <= CLASS_ATOMIC;
}

/* For each lane. */
static inline uint8_t class_flops(enum op_class class, bool has_three_operands)
{
    bool computes = class == CLASS_FLOAT || class == CLASS_FLOAT_DIVIDE || class == CLASS_ROOT;
    return computes ? 1 + has_three_operands : 0;
}

struct class_timing {
    uint32_t issue;   /* cycles for which it holds the issue port */
    uint32_t special; /* and the unit for division and roots */
    uint32_t latency; /* from its issue until that of one which needs it */
    enum unit unit;
    bool uses_float_queue;
    bool holds_fetch; /* the warp fetches nothing until it has taken effect */
    bool is_simple;   /* it needs no unit but the issue port, and holds no fetch */
};

/* A queue of depth 0 has no limit. */
struct pipeline {
    struct class_timing classes[CLASS_COUNT];
    struct memory_shape shape;

    /* With a buffer of depth 0 there is no fetch stage, and a warp's next op is always at hand. */
    uint32_t buffer_depth, buffer_latency;
    uint32_t register_banks;
    /* Warps are dealt to this many slices by their numbers. Each issues one op in a cycle, through
     * an operand stage of its own, and may have its own unit for floating point. */
    uint32_t slices;
    bool slices_have_floats;
    /* One warp with a decoded instruction is offered each cycle, in turn, ready or not. Otherwise
     * one that is ready is chosen. */
    bool rotates;
    /* Of those, the last to issue goes on if it can, and else the next in turn. Otherwise the one
     * after the last goes if it can, and else the lowest. */
    bool is_greedy;
    /* A warp fetches only while its buffer has room. Otherwise a full one holds up all. */
    bool reserves_buffer;
    /* With an operand stage, an op that finds its unit's dispatch queue full holds up all warps,
     * and not just its own. */
    uint32_t operand_queue;
    uint32_t operand_round_trip; /* from when an op leaves it until another has taken its place */
    uint32_t operand_latency;    /* what it adds to the machine's latencies */
    uint32_t dispatch_queue, memory_dispatch_queue, float_queue, load_queue;
    uint32_t access_queue; /* between the load queue and the banks */
    uint32_t cache_banks, bank_queue;
    bool deals_segments;   /* to the banks in turn, and not by their addresses */
    uint32_t bank_sharers; /* cores that take turns at the same banks */
    /* If not 0, the first caches take one request in a cycle from all their cores, and the
     * arbiters for that add so many cycles. */
    uint32_t arbiter_latency;
    enum write_policy write_policy,
        last_write_policy;  /* the second if all cores share that cache */
    uint32_t outer_sectors; /* lines that share a tag in an outer cache */
    bool clears_outer_tags; /* as a launch starts */
    /* Cycles of an op's latency that it spends outside each of those queues. */
    uint32_t outside_floats, outside_loads, outside_bank;
    /* If not 0, a fence empties the data cache, in this many cycles more than its sets take. */
    uint32_t flush_latency;
    uint32_t texture_cores, texture_lanes;
    struct dram_traits dram;
    /* Stores never wait for memory, and a launch does not wait for them. */
    bool posts_stores;
    /* Cores run this many cycles at a time. */
    uint32_t quantum;
};

/* `adjust` is the target's, and may be NULL. */
struct pipeline pipeline_of(const struct machine *machine,
                            void (*adjust)(const struct machine *machine,
                                           struct pipeline *pipeline));
