/* Advice on a kernel as a whole: on how its longest launch fills the machine, and on its size. */
#include "base/text.h"
#include "module/maths.h"
#include "report/profile/advice.h"

#include <fnmatch.h>
#include <inttypes.h>

/* The threads that a core holds when nothing limits it. */
static uint32_t full_core(const struct machine *machine)
{
    return machine->warps * machine->lanes;
}

/* Those that the grid has for each core that gets any. */
static double threads_offered(const struct profile *profile)
{
    const struct residency *residency = &profile->residency;
    return ratio(residency->groups * residency->demand.group_size,
                 MIN(residency->groups, profile->machine.cores));
}

/* Returns how many threads that would make resident. */
static uint32_t word_next_threshold(const struct machine *machine, struct demand demand,
                                    struct occupancy fit, struct bytes *out)
{
    struct demand smaller;
    bool is_registers = fit.limiter == LIMITER_REGISTERS;
    if (!occupancy_next(machine, demand, &smaller)) {
        bytes_printf(out, "try another size of group than %u", demand.group_size);
        return full_core(machine);
    }
    uint32_t threads = occupancy_of(machine, smaller).resident_threads;
    bytes_printf(out, "%u %s, not %u, would give %u",
                 is_registers ? smaller.registers : smaller.local_bytes,
                 is_registers ? "registers" : "bytes of local memory",
                 is_registers ? demand.registers : demand.local_bytes, threads);
    return threads;
}

/* That many times the warps hide as much more latency, until a unit is saturated. */
static double gain_of_more_warps(const struct breakdown *breakdown, double factor)
{
    return factor > 1 ? relief_gain(&(struct relief){.waits = 1 - 1 / factor}, breakdown) : 0;
}

static double low_occupancy(const struct breakdown *breakdown, struct wording *out)
{
    const struct profile *profile = breakdown->profile;
    const struct machine *machine = &profile->machine;
    if (!profile->isa->has_work_items)
        return 0;
    struct occupancy fit = occupancy_of(machine, profile->residency.demand);
    bytes_printf(&out->problem, "only %u of a core's %u threads are resident", fit.resident_threads,
                 full_core(machine));
    uint32_t more = word_next_threshold(machine, profile->residency.demand, fit, &out->remedy);
    return gain_of_more_warps(breakdown,
                              MIN(threads_offered(profile), more) / fit.resident_threads);
}

/* Where cores are built to order, the remedy for latency may be another core. */
static double few_warps(const struct breakdown *breakdown, struct wording *out)
{
    const struct machine *machine = &breakdown->profile->machine;
    double warps = ratio(stats_warp_cycles(&breakdown->total), breakdown->usage.core_cycles);
    bool is_full = warps > 0.75 * machine->warps;
    uint32_t most = breakdown->profile->isa->most_warps;
    if (!most || (is_full && machine->warps == most))
        return 0;
    bytes_printf(&out->problem, "%.1f active warps cannot hide the pipeline's latency", warps);
    if (is_full)
        bytes_printf(&out->remedy, "try a core with more, as with --set warps=%u",
                     MIN(2 * machine->warps, most));
    else
        bytes_printf(&out->remedy, "give all %u work for more of the time", machine->warps);
    double wanted = is_full ? MIN(2 * machine->warps, most) : machine->warps;
    struct relief relief = {0};
    for (enum warp_state state = STATE_fetch; state <= STATE_dependency; state++)
        relieve_wait(&relief, breakdown, &breakdown->total, state, 1 - warps / wanted);
    return relief_gain(&relief, breakdown);
}

static double partial_warps(const struct breakdown *breakdown, struct wording *out)
{
    const struct machine *machine = &breakdown->profile->machine;
    uint32_t size = breakdown->profile->residency.demand.group_size;
    if (!breakdown->profile->isa->has_work_items)
        return 0;
    double filled = ratio(size, round_up(size, machine->lanes));
    bytes_printf(&out->problem, "groups of %u fill %.0f%% of their warps' lanes", size,
                 100 * filled);
    out->helps_only_model = machine->groups_per_warp > 1 && 2 * size <= machine->lanes;
    if (out->helps_only_model)
        bytes_append_text(&out->remedy, "the chip would pack such groups, and not lose those");
    else
        bytes_printf(&out->remedy, "try a multiple of %u", machine->lanes);
    struct relief relief = {0};
    relieve_execution(&relief, breakdown, &breakdown->total, 1 - filled);
    relief.busy[UNIT_group_start] = (1 - filled) * unit_use(&breakdown->usage, UNIT_group_start);
    return relief_gain(&relief, breakdown);
}

/* Some cores get nothing, or the others too little to hide latency. */
static double small_grid(const struct breakdown *breakdown, struct wording *out)
{
    const struct profile *profile = breakdown->profile;
    const struct machine *machine = &profile->machine;
    uint64_t groups = profile->residency.groups, wanted = machine->cores;
    double busy = MIN(ratio(groups, machine->cores), 1), unhidden = 0;
    if (!groups)
        return 0;
    if (profile->isa->has_work_items) {
        struct demand demand = profile->residency.demand;
        uint32_t resident = occupancy_of(machine, demand).resident_threads;
        unhidden = gain_of_more_warps(breakdown, resident / threads_offered(profile));
        wanted = divide_up((uint64_t)machine->cores * resident, demand.group_size);
    }
    bytes_printf(&out->problem, "%" PRIu64 " %s cannot fill %u core%s", groups,
                 groups == 1 ? profile->isa->group_word : profile->isa->groups_word, machine->cores,
                 PLURAL(machine->cores));
    bytes_printf(&out->remedy, "cut the work into %" PRIu64 " or more%s", wanted,
                 profile->isa->has_work_items ? " of the same size" : "");
    return 1 - busy + busy * unhidden;
}

/* A warp that has instructions in its buffer does not wait for a miss. */
static double code_misses(const struct breakdown *breakdown, struct wording *out)
{
    bytes_printf(&out->problem, "the instruction cache misses, with %u instructions in use",
                 breakdown->profile->instructions.count);
    bytes_append_text(&out->remedy, "unroll less, or do more in each launch");
    const struct stats *total = &breakdown->total;
    struct relief relief = {0};
    relieve_wait(
        &relief, breakdown, total, STATE_fetch,
        MIN(ratio(total->count[COUNT_fetch_miss_cycles], total->cycles[STATE_fetch]), 1.0));
    return relief_gain(&relief, breakdown);
}

/* Vortex of 32 bits leaves doubles to libgcc, whose files have `df` in their names. */
static double software_doubles(const struct breakdown *breakdown, struct wording *out)
{
    const struct profile *profile = breakdown->profile;
    struct relief relief = {0};
    bool calls_tgamma = false;
    EACH (instruction, profile->instructions) {
        if (fnmatch("*/soft-fp/*df*", profile->files.at[instruction->file].name, 0) == 0)
            relieve_all(&relief, breakdown, &instruction->stats, 1);
        calls_tgamma |= instruction->purpose.builtin == maths_builtin_named("tgamma");
    }
    bytes_append_text(&out->problem,
                      calls_tgamma ? "tgamma takes doubles, in software" : "doubles, in software");
    bytes_append_text(&out->remedy, calls_tgamma
                                        ? "try exp(lgamma(x)), if x is positive"
                                        : "use floats if they will do, also for constants");
    return relief_gain(&relief, breakdown);
}

const struct kernel_rule kernel_rules[] = {
    {"occupancy", low_occupancy},
    {"occupancy", few_warps},
    {"partial-warps", partial_warps},
    {"small-grid", small_grid},
    {"instruction-cache", code_misses},
    {"doubles", software_doubles},
    {0},
};
