/* Advice on how a kernel moves its data as a whole. What a group asks for again could be kept in
 * local memory, what it then reads many times in registers, and what it streams could go in
 * vectors. */
#include "base/text.h"
#include "lir/spaces.h"
#include "report/profile/advice.h"
#include "tools/profile/coalesce.h"

#include <math.h>

/* To move a word between global and local memory, with its indices. */
static const double COPY_INSTRUCTIONS = 8;
/* How often data must be read, for a copy that is nearer to pay. */
static const double LEAST_READS = 3;
/* Of the arithmetic for global addresses. The addresses in a tile are mostly constant offsets. */
static const double INDEXING_SPARED = 0.75;
enum { RESULTS_AT_ONCE = 4 };

static double passes_of_warp(const struct machine *machine)
{
    return (double)divide_up(machine->lanes, issue_lanes_of(machine));
}

static double segment_words(const struct machine *machine)
{
    return ratio(1U << memory_shape_of(machine).segment_shift, sizeof(uint32_t));
}

/* Adds the work of copying so many words. */
static void burden_with_copies(struct relief *relief, const struct breakdown *breakdown,
                               double words)
{
    const struct machine *machine = &breakdown->profile->machine;
    double passes = words / machine->lanes * passes_of_warp(machine);
    burden_unit(relief, breakdown, UNIT_issue, passes * COPY_INSTRUCTIONS);
    burden_unit(relief, breakdown, UNIT_local_memory, passes);
}

/* Moves that share of an access from the cache to local memory, where it has no conflict. */
static void move_to_local(struct relief *relief, const struct breakdown *breakdown,
                          const struct instruction *instruction, double share)
{
    const struct machine *machine = &breakdown->profile->machine;
    relieve_unit(relief, breakdown, &instruction->stats, UNIT_cache, share);
    relieve_wait(relief, breakdown, &instruction->stats, STATE_global_memory,
                 share * fdim(1, ratio(machine->local_latency, machine->cache_latency)));
    burden_unit(relief, breakdown, UNIT_local_memory,
                (double)COUNT(warp_instructions) * passes_of_warp(machine));
}

static double fresh_loads(const struct stats *total)
{
    return fdim((double)total->count[COUNT_global_load_segments],
                (double)total->count[COUNT_repeated_segments]);
}

static double global_reads(const struct breakdown *breakdown)
{
    struct stats loads = {0};
    EACH (load, breakdown->profile->instructions)
        if (load->stats.count[COUNT_global_load_segments] && !load->purpose.builtin)
            stats_add(&loads, &load->stats);
    return (double)loads.count[COUNT_global_load_segments] / fmax(fresh_loads(&loads), 1);
}

static bool rereads_global(const struct breakdown *breakdown)
{
    return global_reads(breakdown) >= LEAST_READS;
}

static void relieve_rereading(struct relief *relief, const struct breakdown *breakdown,
                              const struct instruction *instruction)
{
    double repeats = ratio(COUNT(repeated_segments), COUNT(global_load_segments));
    if (instruction->purpose.indexes >> LIR_GLOBAL & 1)
        relieve_execution(relief, breakdown, &instruction->stats, INDEXING_SPARED);
    if (!COUNT(global_load_segments))
        return;
    const struct machine *machine = &breakdown->profile->machine;
    double fresh = fresh_loads(&instruction->stats);
    move_to_local(relief, breakdown, instruction, repeats);
    relieve_unit(relief, breakdown, &instruction->stats, UNIT_memory,
                 fdim(1, fresh * ratio(1, COUNT(cache_misses))));
    burden_with_copies(relief, breakdown, fresh * segment_words(machine));
}

static void word_rereading(const struct breakdown *breakdown, const struct instruction *instruction,
                           struct wording *out)
{
    (void)instruction;
    bytes_append_text(&out->problem, "a group loads each segment ");
    put_factor(global_reads(breakdown), &out->problem);
    bytes_append_text(&out->problem, " times");
    bytes_append_text(&out->remedy, "copy a tile to local memory, and read that");
}

static bool has_global_atomics(const struct breakdown *breakdown)
{
    const uint64_t *count = breakdown->total.count;
    return count[COUNT_atomic_operations] && count[COUNT_repeated_segments];
}

/* Of the addresses that a group's atomic reaches, as if it used its segments whole. */
static double atomic_words(const struct breakdown *breakdown, const struct instruction *instruction)
{
    double operations = (double)COUNT(atomic_operations);
    return fmin(fdim(operations, (double)COUNT(repeated_segments)) *
                    segment_words(&breakdown->profile->machine),
                operations - (double)COUNT(atomic_repeats));
}

static void relieve_global_atomic(struct relief *relief, const struct breakdown *breakdown,
                                  const struct instruction *instruction)
{
    if (!COUNT(atomic_operations) || !COUNT(repeated_segments))
        return;
    double words = atomic_words(breakdown, instruction);
    move_to_local(relief, breakdown, instruction, 1 - words / (double)COUNT(atomic_operations));
    burden_unit(relief, breakdown, UNIT_local_memory, (double)COUNT(atomic_repeats));
    /* Each warp passes the code that clears the words, and that which adds them up. */
    const struct residency *residency = &breakdown->profile->residency;
    double items = (double)residency->groups * residency->demand.group_size;
    burden_with_copies(relief, breakdown, fmax(2 * words, items));
}

static void word_global_atomic(const struct breakdown *breakdown,
                               const struct instruction *instruction, struct wording *out)
{
    bytes_append_text(&out->problem, "a group has ");
    put_factor((double)COUNT(atomic_operations) / fmax(atomic_words(breakdown, instruction), 1),
               &out->problem);
    bytes_append_text(&out->problem, " global atomics for each word");
    bytes_append_text(&out->remedy, "gather them in local memory first");
}

/* How many times over the launch fills the machine; 0 for code without work-groups. */
static double rounds_of(const struct profile *profile)
{
    if (!profile->residency.demand.group_size)
        return 0;
    return ratio(profile->residency.groups,
                 occupancy_groups(&profile->machine, profile->residency.demand));
}

/* An atomic that hardly misses the cache goes to words that other groups have updated too. One that
 * is then repeated for each group costs less with fewer groups. */
static void relieve_merging(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    if (!COUNT(atomic_operations) || !COUNT(repeated_segments))
        return;
    double segments = fdim((double)COUNT(atomic_operations), (double)COUNT(repeated_segments));
    double rounds = rounds_of(breakdown->profile);
    if (rounds >= 2 && 2 * (double)COUNT(cache_misses) < segments)
        relieve_all(relief, breakdown, &instruction->stats,
                    (1 - 1 / rounds) * atomic_words(breakdown, instruction) /
                        (double)COUNT(atomic_operations));
}

static void word_merging(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    (void)instruction;
    const struct profile *profile = breakdown->profile;
    bytes_printf(&out->problem, "%llu groups update the same words",
                 (unsigned long long)profile->residency.groups);
    bytes_printf(&out->remedy, "gather in local memory, in %u groups that loop over the input",
                 occupancy_groups(&profile->machine, profile->residency.demand));
}

static double local_reads(const struct breakdown *breakdown)
{
    const uint64_t *count = breakdown->total.count;
    return ratio(count[COUNT_local_load_requests], count[COUNT_local_store_requests]);
}

/* With a quarter of the work-items, the launch must still come near to filling the machine. */
static bool rereads_local(const struct breakdown *breakdown)
{
    const struct profile *profile = breakdown->profile;
    return local_reads(breakdown) >= 2 * LEAST_READS && rounds_of(profile) >= 2 &&
           profile->residency.groups >= (uint64_t)RESULTS_AT_ONCE * profile->machine.cores;
}

/* How many times fewer threads a core would hold, if each had twice the registers. */
static double crowding_of(const struct profile *profile)
{
    struct demand demand = profile->residency.demand;
    uint32_t threads = occupancy_of(&profile->machine, demand).resident_threads;
    demand.registers *= 2;
    return ratio(threads, occupancy_of(&profile->machine, demand).resident_threads);
}

/* Four results of a product or a stencil need about half the loads that they take one by one, and
 * twice the registers. */
static void relieve_local_rereading(struct relief *relief, const struct breakdown *breakdown,
                                    const struct instruction *instruction)
{
    if (!instruction->purpose.indexes && instruction->mix < MIX_memory)
        return;
    struct relief own = {0};
    relieve_all(&own, breakdown, &instruction->stats, 0.5);
    own.waits *= 2 - crowding_of(breakdown->profile);
    relief_add(relief, &own);
}

static void word_local_rereading(const struct breakdown *breakdown,
                                 const struct instruction *instruction, struct wording *out)
{
    (void)instruction;
    put_factor(local_reads(breakdown), &out->problem);
    bytes_append_text(&out->problem, " local loads for each store");
    bytes_printf(&out->remedy,
                 "give a work-item %d results that share loads, as a vector or a column",
                 RESULTS_AT_ONCE);
}

/* Whether a vector of it would take fewer turns at the cache. */
static bool is_narrow(const struct machine *machine, const struct instruction *instruction)
{
    return segments_of(&instruction->stats) &&
           2 * COUNT(excess_segments) <= segments_of(&instruction->stats) &&
           instruction->purpose.bytes &&
           instruction->purpose.bytes < sizeof(uint32_t) + (machine->access_lanes != 0);
}

static bool streams_narrowly(const struct breakdown *breakdown)
{
    EACH (instruction, breakdown->profile->instructions)
        if (is_narrow(&breakdown->profile->machine, instruction))
            return !rereads_global(breakdown);
    return false;
}

static void relieve_narrow(struct relief *relief, const struct breakdown *breakdown,
                           const struct instruction *instruction)
{
    const struct machine *machine = &breakdown->profile->machine;
    const struct stats *stats = &instruction->stats;
    double share = 1 - ratio(1, RESULTS_AT_ONCE);
    if (instruction->purpose.indexes >> LIR_GLOBAL & 1)
        relieve_execution(relief, breakdown, stats, share);
    if (!is_narrow(machine, instruction))
        return;
    double filled = ratio((uint64_t)machine->lanes * instruction->purpose.bytes,
                          1U << memory_shape_of(machine).segment_shift);
    relieve_execution(relief, breakdown, stats, share);
    relieve_wait(relief, breakdown, stats, STATE_global_memory, share);
    if (COUNT(global_store_requests))
        relieve_unit(relief, breakdown, stats, UNIT_memory, fmin(share, fdim(1, filled)));
    relieve_unit(relief, breakdown, stats, UNIT_cache,
                 machine->access_lanes ? share : fmin(share, fdim(1, filled)));
}

static void word_narrow(const struct breakdown *breakdown, const struct instruction *instruction,
                        struct wording *out)
{
    (void)instruction;
    uint32_t bytes = sizeof(uint32_t);
    EACH (other, breakdown->profile->instructions)
        if (is_narrow(&breakdown->profile->machine, other))
            bytes = MIN(bytes, other->purpose.bytes);
    bytes_printf(&out->problem, "a lane moves only %u byte%s at a time", bytes, PLURAL(bytes));
    bytes_printf(&out->remedy, "give a work-item vectors of %d", RESULTS_AT_ONCE);
}

const struct line_rule traffic_rules[] = {
    {"local-reuse", relieve_rereading, word_rereading, rereads_global, COUNT_global_load_requests},
    {"register-reuse", relieve_local_rereading, word_local_rereading, rereads_local,
     COUNT_local_load_requests},
    {"global-atomics", relieve_global_atomic, word_global_atomic, has_global_atomics},
    {"global-atomics", relieve_merging, word_merging, has_global_atomics},
    {"narrow-access", relieve_narrow, word_narrow, streams_narrowly},
    {0},
};
