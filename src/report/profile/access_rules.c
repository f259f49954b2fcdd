/* Advice on how one access reaches memory. */
#include "report/profile/advice.h"
#include "tools/profile/coalesce.h"

#include <math.h>

enum { WORD = 4, SHORTEST_ROW = 8 * WORD, MOST_PADDING = 8 };

/* What the remedies for latency ask to have under way at once. */
enum { LOADS_AT_ONCE = 4 };

/* Of the waits in that state, only the access's own turns at the unit are latency. The rest is the
 * queue before it, which shrinks with the unit's work. */
static void spare_turns(struct relief *relief, const struct breakdown *breakdown,
                        const struct instruction *instruction, enum unit unit, double share)
{
    bool is_local = unit == UNIT_local_memory;
    enum warp_state state = is_local ? STATE_local_memory : STATE_global_memory;
    double turns = ratio(is_local ? COUNT(local_cycles) : COUNT(cache_cycles),
                         instruction->stats.cycles[state]);
    relieve_unit(relief, breakdown, &instruction->stats, unit, share);
    relieve_wait(relief, breakdown, &instruction->stats, state, share * fmin(turns, 1));
}

/* The latency of one pass stays. */
static void relieve_conflict(struct relief *relief, const struct breakdown *breakdown,
                             const struct instruction *instruction)
{
    double excess = ratio(COUNT(excess_passes), COUNT(local_cycles));
    uint64_t latency = COUNT(local_load_requests) * breakdown->profile->machine.local_latency;
    relieve_unit(relief, breakdown, &instruction->stats, UNIT_local_memory, excess);
    relieve_wait(relief, breakdown, &instruction->stats, STATE_local_memory,
                 excess * fdim(1, ratio(latency, CYCLES(local_memory))));
}

static struct cost cost_with_rows_of(const struct memory_shape *shape, struct warp_access access,
                                     uint32_t stride, uint32_t padded)
{
    for (uint32_t *address = access.addresses; address < access.addresses + MOST_LANES; address++)
        *address = *address / stride * padded + *address % stride;
    return coalesce_local(shape, &access);
}

/* The shortest stride that does best, with a few more elements in a row; 0 if none halves the
 * excess. */
static uint32_t padded_stride(const struct machine *machine, const struct sample *sample,
                              uint32_t stride)
{
    struct memory_shape shape = memory_shape_of(machine);
    uint32_t element = MAX(sample->access.bytes, (uint32_t)WORD), best = 0;
    uint32_t to_beat = (sample->cost.actual + sample->cost.least) / 2 + 1;
    for (uint32_t padded = stride + element; padded <= stride + MOST_PADDING * element;
         padded += element) {
        uint32_t passes = cost_with_rows_of(&shape, sample->access, stride, padded).actual;
        best = passes < to_beat ? padded : best;
        to_beat = MIN(to_beat, passes);
    }
    return best;
}

/* Padding helps only where the stride stays the same, which shows in requests that are all about as
 * bad as the worst. */
static void word_conflict(const struct breakdown *breakdown, const struct instruction *instruction,
                          struct wording *out)
{
    uint64_t passes = COUNT(local_load_passes) + COUNT(local_store_passes),
             requests = COUNT(local_load_requests) + COUNT(local_store_requests);
    put_factor(ratio(passes, passes - COUNT(excess_passes)), &out->problem);
    bytes_append_text(&out->problem, "-way bank conflict");

    const struct sample *worst = instruction->worst;
    uint32_t stride = worst ? access_regular_stride(&worst->access) : 0, padded = 0;
    if (stride >= SHORTEST_ROW && stride % WORD == 0 &&
        ratio(COUNT(excess_passes), requests) >= 0.75 * (worst->cost.actual - worst->cost.least))
        padded = padded_stride(&breakdown->profile->machine, worst, stride);
    if (padded)
        bytes_printf(&out->remedy, "rows are %u words apart, try %u", stride / WORD, padded / WORD);
    else if (stride > WORD && stride % WORD == 0)
        bytes_printf(&out->remedy, "lanes are up to %u words apart, give them neighbouring banks",
                     stride / WORD);
    else
        bytes_append_text(&out->remedy, "spread the lanes' addresses over the banks");
}

/* The share of the traffic to memory that coalesced accesses would not cause. Where a group comes
 * back for the rest of a segment, as with an array of structs, that is none. */
static double wasted_traffic(const struct breakdown *breakdown)
{
    const uint64_t *count = breakdown->total.count;
    uint64_t spared = MAX(count[COUNT_excess_segments], count[COUNT_repeated_segments]);
    double needed = fdim((double)segments_of(&breakdown->total), (double)spared) *
                    (1U << memory_shape_of(&breakdown->profile->machine).segment_shift);
    return fdim(1, needed * ratio(1, count[COUNT_memory_bytes]));
}

/* The share of all waits for global memory that goes beyond a miss for each load. */
static double queued_share(const struct breakdown *breakdown)
{
    const struct machine *machine = &breakdown->profile->machine;
    const struct stats *total = &breakdown->total;
    uint64_t latency = machine->cache_latency + machine->memory_latency;
    return fdim(1, ratio(total->count[COUNT_global_load_requests] * latency,
                         total->cycles[STATE_global_memory]));
}

static void relieve_scatter(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    const struct stats *stats = &instruction->stats;
    double excess = ratio(COUNT(excess_segments), segments_of(stats));
    if (excess == 0)
        return;
    double own = ratio(COUNT(memory_bytes), breakdown->total.count[COUNT_memory_bytes]);
    double waste = own > 0 ? fmin(excess, wasted_traffic(breakdown) / own) : 0;
    spare_turns(relief, breakdown, instruction, UNIT_cache, excess);
    relieve_unit(relief, breakdown, stats, UNIT_memory, waste);
    relieve_wait(relief, breakdown, &breakdown->total, STATE_global_memory,
                 own * waste * queued_share(breakdown));
}

/* The distance between the addresses of work-items that are neighbours along y, or else -1. */
static int64_t row_stride(const struct profile *profile, const struct warp_access *access)
{
    uint32_t width = profile->residency.group_width;
    bool spans_rows = width && width < profile->machine.lanes;
    return spans_rows && access->lanes & 1 && access->lanes >> width & 1
               ? llabs((int64_t)access->addresses[width] - access->addresses[0])
               : -1;
}

static void word_scatter_remedy(const struct profile *profile, const struct warp_access *access,
                                struct bytes *out)
{
    uint32_t stride = access_regular_stride(access), width = profile->residency.group_width;
    uint32_t lanes = profile->machine.lanes;
    int64_t between_rows = row_stride(profile, access);
    if (!stride)
        bytes_append_text(out, "addresses are scattered, sort them or stage them locally");
    else if (stride <= access->bytes && between_rows > (int64_t)width * stride)
        bytes_printf(out, "a warp spans %u rows of its group, try groups %u wide",
                     (uint32_t)divide_up(lanes, width), lanes);
    else if (stride <= access->bytes)
        bytes_append_text(out, "align the start of each run of lanes to a segment");
    else if (between_rows >= 0 && between_rows <= access->bytes)
        bytes_printf(out, "lanes are %u bytes apart along x, swap the roles of x and y", stride);
    else
        bytes_printf(out, "lanes are %u bytes apart, give them neighbouring addresses", stride);
}

static void word_scatter(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    uint64_t requests = COUNT(global_load_requests) + COUNT(global_store_requests),
             segments = segments_of(&instruction->stats);
    bytes_printf(&out->problem, "uncoalesced %s: ", COUNT(global_load_requests) ? "load" : "store");
    put_factor(ratio(segments, requests), &out->problem);
    bytes_append_text(&out->problem, " segments where ");
    put_factor(ratio(segments - COUNT(excess_segments), requests), &out->problem);
    bytes_append_text(&out->problem, " would do");
    static const struct warp_access UNKNOWN;
    word_scatter_remedy(breakdown->profile,
                        instruction->worst ? &instruction->worst->access : &UNKNOWN, &out->remedy);
}

/* In global memory each lane takes a turn at the cache, so further copies would not help. */
static void relieve_contention(struct relief *relief, const struct breakdown *breakdown,
                               const struct instruction *instruction)
{
    if (COUNT(cache_cycles))
        spare_turns(relief, breakdown, instruction, UNIT_cache,
                    ratio(COUNT(atomic_repeats), COUNT(atomic_operations)));
    else
        spare_turns(relief, breakdown, instruction, UNIT_local_memory,
                    ratio(COUNT(atomic_repeats), COUNT(local_cycles)));
}

static void word_contention(const struct breakdown *breakdown,
                            const struct instruction *instruction, struct wording *out)
{
    (void)breakdown;
    put_factor(ratio(COUNT(atomic_operations), COUNT(atomic_operations) - COUNT(atomic_repeats)),
               &out->problem);
    bytes_append_text(&out->problem, " lanes of an atomic queue at each address");
    bytes_append_text(&out->remedy, COUNT(cache_cycles)
                                        ? "combine them first"
                                        : "combine them first, or spread them over several copies");
}

static void relieve_latency(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    if (COUNT(global_load_requests))
        relieve_wait(relief, breakdown, &instruction->stats, STATE_global_memory,
                     1 - ratio(1, LOADS_AT_ONCE));
}

static void word_latency(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    (void)breakdown;
    bytes_printf(&out->problem, "warps wait %.0f cycles for a load that misses %.0f%% of the time",
                 ratio(CYCLES(global_memory), COUNT(warp_instructions)),
                 100 * ratio(COUNT(cache_misses), COUNT(cache_hits) + COUNT(cache_misses)));
    bytes_printf(&out->remedy, "start %d loads before using any", LOADS_AT_ONCE);
}

static void relieve_texture(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    if (COUNT(texture_requests))
        relieve_all(relief, breakdown, &instruction->stats, 0.5);
}

static void word_texture(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    (void)breakdown;
    double hits = ratio(COUNT(texture_hits), COUNT(texture_hits) + COUNT(texture_misses));
    bytes_printf(&out->problem, "%llu texture requests that hit %.0f%% of the time",
                 (unsigned long long)COUNT(texture_requests), 100 * hits);
    bytes_append_text(&out->remedy,
                      hits < 0.5
                          ? "give a group a square of texels, and use each more"
                          : "take half as many samples, as by letting the filter blend them");
}

const struct line_rule access_rules[] = {
    {"bank-conflict", relieve_conflict, word_conflict},
    {"uncoalesced", relieve_scatter, word_scatter},
    {"atomic-contention", relieve_contention, word_contention},
    {"memory-latency", relieve_latency, word_latency},
    {"texture", relieve_texture, word_texture},
    {0},
};
