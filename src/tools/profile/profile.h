/* The profile of one kernel: what each of its instructions did, and where its cycles went.
 *
 * A guest's process fills one in during a launch, and then sends it to the heddle command, which
 * adds it to its own. Its size depends on the code alone. */
#pragma once

#include "base/array.h"
#include "machine/occupancy.h"

/* clang-format off */
/* docs/reports.md says what those of the first two lists mean. */
#define STANDING_COUNTERS(X)                                                                   \
    X(warp_instructions) X(lane_instructions) X(branches) X(divergent_branches)                \
    X(atomic_operations) X(global_load_requests) X(global_load_segments)                       \
    X(global_store_requests) X(global_store_segments) X(local_load_requests)                   \
    X(local_load_passes) X(local_store_requests) X(local_store_passes)
#define FURTHER_COUNTERS(X)                                                                    \
    X(excess_segments) X(excess_passes) X(private_requests) X(cache_hits) X(cache_misses)      \
    X(l2_hits) X(l2_misses) X(l3_hits) X(l3_misses) X(memory_bytes) X(flops)                   \
    X(texture_requests) X(texture_hits) X(texture_misses) X(image_writes)
/* For advice: instructions that lanes sat out because of this branch, lanes of an atomic that had
 * another's address, warp cycles spent on misses of the instruction cache, cycles for which it kept
 * three of the units busy, accesses that machine code made at its stack or thread pointer, and
 * segments of a load or an atomic that its group had asked for a short time before. */
#define INNER_COUNTERS(X)                                                                      \
    X(idle_lanes) X(atomic_repeats) X(fetch_miss_cycles) X(cache_cycles) X(special_cycles)    \
    X(local_cycles) X(frame_requests) X(repeated_segments)

#define WARP_STATES(X)                                                                         \
    X(issue) X(fetch) X(branch) X(dependency) X(unit) X(local_memory) X(global_memory)         \
    X(barrier) X(other_warps) X(dma)
#define UNITS(X)                                                                               \
    X(issue) X(integer) X(float) X(special) X(local_memory) X(cache) X(texture) X(memory)      \
    X(group_start)
#define MIXES(X) X(integer) X(float) X(special) X(memory) X(control)
/* clang-format on */

#define AS_COUNTER(name) COUNT_##name,
#define AS_STATE(name) STATE_##name,
#define AS_UNIT(name) UNIT_##name,
#define AS_MIX(name) MIX_##name,
enum counter {
    STANDING_COUNTERS(AS_COUNTER) FURTHER_COUNTERS(AS_COUNTER) INNER_COUNTERS(AS_COUNTER)
        COUNTER_COUNT
};
enum warp_state { WARP_STATES(AS_STATE) STATE_COUNT };
enum unit { UNITS(AS_UNIT) UNIT_COUNT };
enum mix { MIXES(AS_MIX) MIX_COUNT };
#undef AS_COUNTER
#undef AS_STATE
#undef AS_UNIT
#undef AS_MIX

/* Whether only the timing model counts it. */
static inline bool counter_needs_model(enum counter counter)
{
    return (counter >= COUNT_cache_hits && counter <= COUNT_memory_bytes) ||
           counter == COUNT_texture_hits || counter == COUNT_texture_misses ||
           counter >= COUNT_idle_lanes;
}

extern const char *const state_names[STATE_COUNT], *const unit_names[UNIT_COUNT],
                                                       *const mix_names[MIX_COUNT];

struct stats {
    uint64_t cycles[STATE_COUNT]; /* of warps */
    uint64_t count[COUNTER_COUNT];
};

void stats_add(struct stats *sum, const struct stats *part);
uint64_t stats_warp_cycles(const struct stats *stats);

static inline bool stats_is_empty(const struct stats *stats)
{
    return !stats->count[COUNT_warp_instructions] && !stats_warp_cycles(stats);
}

/* The lanes with which a branch has diverged, and how often. */
struct branch_masks {
    uint64_t active, taken, count;
};

enum { ALU_PHASES = 3, MOST_DIVERGENCES = 4, MOST_LANES = 64 };

/* What the lanes of a warp touch with one instruction. */
struct warp_access {
    uint64_t lanes;
    uint32_t bytes; /* for each lane */
    bool is_local;  /* then addresses count from the start of local memory */
    uint32_t addresses[MOST_LANES];
};

/* In passes, segments, or turns of an atomic: what an access takes, and what it would at best. */
struct cost {
    uint32_t actual, least;
};

struct sample {
    struct cost cost;
    struct warp_access access;
};

/* What an instruction of lane IR is for, in the terms of its source. */
struct purpose {
    uint8_t builtin, indexes, is_native, in_doubles; /* as in struct lir_guest */
    uint32_t bytes;                                  /* that each lane moves, if it is an access */
    float constant; /* a double among its operands, rounded; 0 for none */
};

struct instruction {
    struct stats stats;
    uint64_t key; /* unique in its profile, and rising through the code */
    uint32_t address, file, line;
    enum mix mix;
    uint8_t phases; /* of an ALU that has them, with a bit for each that it uses */
    struct purpose purpose;
    char *text, *function; /* the second may be empty */
    struct branch_masks divergences[MOST_DIVERGENCES];
    struct sample *worst; /* the access with the greatest excess, if any had one */
    bool is_sent, is_worst_sent;
};

struct profile_file {
    char *name, *text; /* the text is NULL if it is not at hand */
    bool is_sent;
};

/* How busy the machine was. */
struct usage {
    uint64_t cycles;
    uint64_t core_cycles;      /* summed over the cores that had work, each until it ended */
    uint64_t busy[UNIT_COUNT]; /* out of core_cycles; for UNIT_memory, out of cycles */
    /* Of launches of which only a sample was timed, and how far that may have moved the cycles. */
    uint64_t unchecked_launches; /* with an instruction whose cost no RTL has checked */
    uint64_t timed_groups, estimated_groups, error_cycles;
    uint64_t untimed_launches; /* those have counters only */
};

void usage_add(struct usage *sum, const struct usage *part);

/* How a launch fills the machine. A QPU job has only groups, its batches, and Vortex code neither.
 */
struct residency {
    uint64_t groups;
    struct demand demand;
    uint32_t group_width; /* work-items along x */
};

enum { TIMELINE_LAUNCHES = 16, TIMELINE_WARPS = 64, TIMELINE_STEPS = 256 };

/* Each row is a warp slot, with a character for each step: a state's digit, or '.'. */
struct timeline {
    uint64_t cycles, cycles_per_step;
    struct bytes rows; /* each ends in a newline */
};

struct profile {
    char *name;
    const struct isa *isa; /* of its code */
    struct machine machine;
    uint64_t content; /* a digest of its code, if that is known before it runs; otherwise 0 */
    uint64_t id;      /* a hash of that, or else of what its first launch has told; 0 until then */
    uint64_t launches;

    ARRAY(struct instruction) instructions;
    ARRAY(struct profile_file) files;
    uint32_t *index, index_size; /* instructions by key, plus one; the size is a power of two */

    struct usage usage;
    struct residency residency;
    struct timeline timeline;
    bool has_failed; /* memory has run out, so something is missing */
};

/* Free it even if this is false, when memory has run out. */
bool profile_open(struct profile *profile, const char *name, const struct isa *isa,
                  const struct machine *machine);
void profile_close(struct profile *profile);

static inline uint32_t *profile_slot(const struct profile *profile, uint64_t key)
{
    uint32_t at = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32), *slot;
    do
        slot = &profile->index[at++ & (profile->index_size - 1)];
    while (*slot && profile->instructions.at[*slot - 1].key != key);
    return slot;
}

/* NULL if there is none. Adding an instruction may move the others. */
static inline struct instruction *profile_find(const struct profile *profile, uint64_t key)
{
    uint32_t slot = *profile_slot(profile, key);
    return slot ? &profile->instructions.at[slot - 1] : NULL;
}

struct description {
    uint64_t key;
    uint32_t address, line;
    enum mix mix;
    const char *file, *text, *function;
    uint8_t phases;
    struct purpose purpose;
};

/* Copies the texts. The key must be new. NULL if memory runs out. */
struct instruction *profile_add(struct profile *profile, const struct description *description);

/* Finds or adds a file. NULL if memory runs out. */
struct profile_file *profile_file(struct profile *profile, const char *name);
void profile_set_text(struct profile *profile, struct profile_file *file, const char *text);

void instruction_add_masks(struct instruction *instruction, struct branch_masks masks);

/* Keeps the access if none so far had a greater excess. */
void instruction_offer(struct instruction *instruction, const struct warp_access *access,
                       struct cost cost);

/* By instruction, for the caller to free. NULL if memory runs out. */
struct stats *profile_copy_stats(const struct profile *profile);

/* Leaves just the counters of its last launch that need no model. */
void profile_drop_timing(struct profile *profile);

/* Whether no RTL has checked the machine's latencies. */
static inline bool profile_is_estimate(const struct profile *profile)
{
    return !machine_is_checked(&profile->machine);
}
