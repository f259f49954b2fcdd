#include "target/generic/timing/estimate.h"

#include "target/generic/timing/counting.h"

#include <math.h>

/* The stats of each instruction in the sample, beside the profile with the counters of all groups.
 */
struct comparison {
    const struct stats *timed;
    struct profile *profile;
    struct stats timed_total, total;
    double growth; /* of the warps' cycles */
};

static uint64_t scaled(uint64_t count, double factor)
{
    return (uint64_t)llround((double)count * factor);
}

static double executions(const struct stats *stats)
{
    return (double)stats->count[COUNT_warp_instructions];
}

/* Each instruction takes as long as it did in the sample. */
static void scale_instructions(struct comparison *c)
{
    const struct stats *timed = c->timed;
    EACH (instruction, c->profile->instructions) {
        struct stats *stats = &instruction->stats;
        double factor = executions(stats) / MAX(executions(timed), 1);
        for (unsigned state = 0; state < STATE_COUNT; state++)
            stats->cycles[state] = scaled(stats->cycles[state], factor);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            if (counter_needs_model(counter))
                stats->count[counter] = scaled(stats->count[counter], factor);
        stats_add(&c->timed_total, timed++);
        stats_add(&c->total, stats);
    }
    c->growth =
        (double)stats_warp_cycles(&c->total) / (double)MAX(stats_warp_cycles(&c->timed_total), 1U);
}

/* The share of the warps' cycles that lies at other instructions than in the sample. */
static double shifted_share(const struct comparison *c)
{
    const struct stats *timed = c->timed;
    double shifted = 0;
    EACH (instruction, c->profile->instructions)
        shifted += fdim((double)stats_warp_cycles(&instruction->stats),
                        (double)stats_warp_cycles(timed++) * c->growth);
    return shifted / (double)MAX(stats_warp_cycles(&c->total), 1U);
}

/* The most that instructions could take which the sample has never reached. */
static double unreached_cycles(const struct comparison *c)
{
    const struct machine *machine = &c->profile->machine;
    const struct stats *timed = c->timed;
    double cycles = 0;
    EACH (instruction, c->profile->instructions)
        if (executions(timed++) == 0)
            cycles +=
                executions(&instruction->stats) *
                (instruction->mix == MIX_memory ? machine->memory_latency + machine->cache_latency
                 : instruction->mix == MIX_special ? machine->divide_latency
                                                   : machine->float_latency);
    return cycles;
}

/* By how many segments or passes the requests of that counter miss what the sample foretells. */
static double unforeseen_costs(const struct comparison *c, enum counter requests)
{
    const struct stats *timed = c->timed;
    double unforeseen = 0;
    EACH (instruction, c->profile->instructions) {
        const uint64_t *count = instruction->stats.count;
        double each = (double)timed->count[requests + 1] / (double)MAX(timed->count[requests], 1U);
        unforeseen += (double)count[requests + 1] - each * (double)count[requests];
        timed++;
    }
    return fabs(unforeseen);
}

/* What those could take, if each segment went to memory. */
static double unforeseen_access_cycles(const struct comparison *c)
{
    const struct machine *machine = &c->profile->machine;
    double segments = unforeseen_costs(c, COUNT_global_load_requests) +
                      unforeseen_costs(c, COUNT_global_store_requests),
           passes = unforeseen_costs(c, COUNT_local_load_requests) +
                    unforeseen_costs(c, COUNT_local_store_requests);
    return segments * machine->cache_line / machine->memory_bytes_per_cycle +
           passes / machine->cores;
}

/* A warp that is longer than the others may run on when they have ended, or hide among them. */
static double tail_cycles(const struct comparison *c, uint64_t groups, uint64_t longest_warp)
{
    uint64_t warps =
        groups * divide_up(c->profile->residency.demand.group_size, c->profile->machine.lanes);
    double instructions = MAX(executions(&c->total), 1);
    return fdim((double)longest_warp, instructions / (double)warps) *
           (double)stats_warp_cycles(&c->total) / instructions;
}

static void scale_usage(const struct comparison *c, uint64_t more_cycles)
{
    struct usage *usage = &c->profile->usage;
    usage->cycles += more_cycles;
    usage->core_cycles += more_cycles * c->profile->machine.cores;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        usage->busy[unit] = MIN(scaled(usage->busy[unit], c->growth),
                                unit == UNIT_memory ? usage->cycles : usage->core_cycles);
}

void estimate_launch(const struct sample_of_groups *sample, uint64_t groups, uint64_t longest_warp,
                     struct timed_kernel *kernel)
{
    struct profile *profile = &kernel->profile;
    struct stats *timed = profile_copy_stats(profile);
    counting_end(kernel);
    profile->has_failed |= !timed;
    if (!timed)
        return;
    struct comparison c = {timed, profile};
    scale_instructions(&c);
    double more = executions(&c.timed_total) * (c.growth - 1) * sample_rate(sample);
    scale_usage(&c, (uint64_t)llround(more));

    struct usage *usage = &profile->usage;
    usage->timed_groups = sample->started;
    usage->estimated_groups = groups - sample->started;
    /* The last wave of groups may end otherwise than the sample's. */
    double half_wave = more / (double)usage->estimated_groups * (double)sample->resident / 2;
    /* Those that may go either way add as squares. */
    double scatter =
        hypot(hypot(more * sample_error(sample), half_wave),
              hypot(tail_cycles(&c, groups, longest_warp), unforeseen_access_cycles(&c)));
    usage->error_cycles = (uint64_t)(scatter + more * shifted_share(&c) + unreached_cycles(&c));
    free(timed);
}
