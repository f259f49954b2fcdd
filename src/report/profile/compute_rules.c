/* Advice on arithmetic, branches and barriers. */
#include "base/text.h"
#include "module/maths.h"
#include "report/profile/advice.h"

#include <math.h>

/* What the remedy for a dependency asks to interleave. */
enum { CHAINS_AT_ONCE = 4 };

static void relieve_divergence(struct relief *relief, const struct breakdown *breakdown,
                               const struct instruction *instruction)
{
    uint64_t lanes =
        breakdown->total.count[COUNT_warp_instructions] * breakdown->profile->machine.lanes;
    if (COUNT(idle_lanes))
        relieve_execution(relief, breakdown, &breakdown->total, ratio(COUNT(idle_lanes), lanes));
}

static void word_divergence(const struct breakdown *breakdown,
                            const struct instruction *instruction, struct wording *out)
{
    (void)breakdown;
    double often = 100 * ratio(COUNT(divergent_branches), COUNT(branches));
    bytes_printf(&out->problem, "lanes idle after a branch that diverges %.*f%% of the time",
                 often < 1, often);
    bytes_append_text(
        &out->remedy,
        "give a warp work-items that go the same way, or spread the work over its lanes");
}

static bool is_slow_float(const struct breakdown *breakdown, const struct instruction *instruction)
{
    return COUNT(flops) || !breakdown->profile->isa->divides_integers;
}

static void relieve_slow(struct relief *relief, const struct breakdown *breakdown,
                         const struct instruction *instruction)
{
    const struct stats *stats = &instruction->stats;
    if (instruction->mix != MIX_special || instruction->purpose.is_native)
        return;
    const struct machine *machine = &breakdown->profile->machine;
    double latency = is_slow_float(breakdown, instruction)
                         ? ratio(machine->float_latency, machine->float_divide_latency)
                         : ratio(machine->multiply_latency, machine->divide_latency);
    relieve_unit(relief, breakdown, stats, UNIT_special, 1);
    relieve_wait(relief, breakdown, stats, STATE_unit, 1);
    relieve_wait(relief, breakdown, stats, STATE_dependency, fdim(1, latency));
}

static void word_slow(const struct breakdown *breakdown, const struct instruction *instruction,
                      struct wording *out)
{
    bool is_float = is_slow_float(breakdown, instruction);
    bytes_append_text(&out->problem, is_float ? "slow division or root" : "slow integer division");
    bytes_append_text(&out->remedy, is_float ? "take it out of loops, or multiply by a reciprocal"
                                             : "make the divisor a constant, or a power of two");
}

/* The packet that names it comes from another process. */
static const struct maths_builtin *builtin_of(const struct instruction *instruction)
{
    unsigned number = instruction->purpose.builtin;
    return number && number < maths_builtin_count && !instruction->purpose.in_doubles
               ? &maths_builtins[number]
               : NULL;
}

/* A fast form, or a polynomial that does for one, is a few instructions, where the routine has
 * twenty to a hundred. For the other functions a polynomial is taken to be half as long. */
static void relieve_builtin(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    const struct maths_builtin *builtin = builtin_of(instruction);
    if (!builtin)
        return;
    const struct machine *machine = &breakdown->profile->machine;
    if (instruction->mix != MIX_special) {
        relieve_all(relief, breakdown, &instruction->stats, builtin->fast_form ? 0.85 : 0.5);
        return;
    }
    if (breakdown->profile->isa->lacks_fast_maths)
        return;
    double share = fdim(1, ratio(machine->native_cycles, machine->special_cycles));
    relieve_unit(relief, breakdown, &instruction->stats, UNIT_special, share);
    relieve_wait(relief, breakdown, &instruction->stats, STATE_unit, share);
}

static bool is_on_line_of(const struct instruction *other, const struct instruction *instruction)
{
    return other->file == instruction->file && other->line == instruction->line;
}

static bool line_calls(const struct profile *profile, const struct instruction *instruction,
                       const struct maths_builtin *builtin)
{
    EACH (other, profile->instructions)
        if (is_on_line_of(other, instruction) && builtin_of(other) == builtin)
            return true;
    return false;
}

/* The gain is that of all the line's builtins, so it names them all. */
static void word_builtin(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    bool lacks_fast_maths = breakdown->profile->isa->lacks_fast_maths;
    bytes_append_text(&out->problem, lacks_fast_maths ? "software" : "precise");
    for (unsigned number = 1, named = 0; number < maths_builtin_count; number++) {
        const struct maths_builtin *builtin = &maths_builtins[number];
        if (!line_calls(breakdown->profile, instruction, builtin))
            continue;
        const char *lead = named++ ? " and" : "",
                   *fast_form = lacks_fast_maths ? NULL : builtin->fast_form;
        bytes_printf(&out->problem, "%s %s", lead, builtin->name);
        if (!*lead || !lacks_fast_maths)
            bytes_printf(&out->remedy, "%s %s", *lead ? lead : "try",
                         fast_form ? fast_form : "a short polynomial");
    }
}

/* A conversion has no flops, and would go away. */
static void relieve_doubles(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    const struct machine *machine = &breakdown->profile->machine;
    if (instruction->purpose.in_doubles && machine->double_ratio > 1 &&
        (instruction->mix == MIX_float || instruction->mix == MIX_special))
        relieve_execution(relief, breakdown, &instruction->stats,
                          COUNT(flops) ? 1 - 1.0 / machine->double_ratio : 1);
}

static void word_doubles(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    float constant = 0;
    EACH (other, breakdown->profile->instructions)
        if (is_on_line_of(other, instruction) && constant == 0 && isfinite(other->purpose.constant))
            constant = fabsf(other->purpose.constant);
    bytes_printf(&out->problem, "doubles, at 1/%u of the rate of floats",
                 breakdown->profile->machine.double_ratio);
    bytes_append_text(&out->remedy, "use floats if they will do");
    if (constant == 0)
        return;
    bytes_append_text(&out->remedy, ", and write constants as ");
    text_put_float_literal(constant, &out->remedy);
}

/* The barrier's own latency stays. */
static void relieve_barrier(struct relief *relief, const struct breakdown *breakdown,
                            const struct instruction *instruction)
{
    uint64_t least = COUNT(warp_instructions) * breakdown->profile->machine.barrier_latency;
    relieve_wait(relief, breakdown, &instruction->stats, STATE_barrier,
                 fdim(1, ratio(least, CYCLES(barrier))));
}

static void word_barrier(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    (void)breakdown;
    bytes_printf(&out->problem, "warps wait %.0f cycles at a barrier",
                 ratio(CYCLES(barrier), COUNT(warp_instructions)));
    bytes_append_text(&out->remedy, "even out the work before it, or use smaller groups");
}

static void relieve_chain(struct relief *relief, const struct breakdown *breakdown,
                          const struct instruction *instruction)
{
    if (instruction->mix != MIX_special)
        relieve_wait(relief, breakdown, &instruction->stats, STATE_dependency,
                     1 - ratio(1, CHAINS_AT_ONCE));
}

static void word_chain(const struct breakdown *breakdown, const struct instruction *instruction,
                       struct wording *out)
{
    (void)breakdown;
    bytes_printf(&out->problem, "warps wait %.0f cycles for a result",
                 ratio(CYCLES(dependency), COUNT(warp_instructions)));
    bytes_printf(&out->remedy, "interleave %d chains that do not depend on each other",
                 CHAINS_AT_ONCE);
}

const struct line_rule compute_rules[] = {
    {"divergence", relieve_divergence, word_divergence},
    {"slow-operation", relieve_slow, word_slow},
    {"precise-builtin", relieve_builtin, word_builtin, .sees_builtins = true},
    {"doubles", relieve_doubles, word_doubles, .sees_builtins = true},
    {"barrier", relieve_barrier, word_barrier},
    {"dependency", relieve_chain, word_chain},
    {0},
};
