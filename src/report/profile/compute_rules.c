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
    return number && number < maths_builtin_count && !instruction->purpose.in_doubles &&
                   !maths_builtins[number].has_no_remedy
               ? &maths_builtins[number]
               : NULL;
}

/* Without a special unit, the `native_` functions are the routines themselves. */
static const char *fast_form_on(const struct isa *isa, const struct maths_builtin *builtin)
{
    const char *form = builtin->fast_form;
    bool needs_unit = form && strstr(form, "native_") && !strstr(form, "native_divide");
    return needs_unit && isa->lacks_fast_maths ? NULL : form;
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

static bool line_spends_on(const struct breakdown *breakdown, const struct instruction *instruction,
                           const struct maths_builtin *builtin)
{
    struct relief relief = {0};
    EACH (other, breakdown->profile->instructions)
        if (is_on_line_of(other, instruction) && builtin_of(other) == builtin)
            relieve_builtin(&relief, breakdown, other);
    return relief_size(&relief, breakdown) > 0;
}

static void put_list(const char *const *words, unsigned count, struct bytes *out)
{
    for (unsigned i = 0; i < count; i++)
        bytes_printf(out, "%s %s", !i ? "" : i + 1 < count ? "," : " and", words[i]);
}

/* The gain is that of all the line's builtins, so it names them all. */
static void word_builtin(const struct breakdown *breakdown, const struct instruction *instruction,
                         struct wording *out)
{
    const struct isa *isa = breakdown->profile->isa;
    const char *names[UINT8_MAX], *forms[UINT8_MAX];
    unsigned count = 0, form_count = 0;
    for (unsigned number = 1; number < maths_builtin_count; number++) {
        const struct maths_builtin *builtin = &maths_builtins[number];
        if (!line_spends_on(breakdown, instruction, builtin))
            continue;
        names[count++] = builtin->name;
        forms[form_count] = fast_form_on(isa, builtin);
        form_count += forms[form_count] != NULL;
    }
    if (form_count < count) {
        forms[form_count] = form_count ? "a short polynomial for the rest" : "a short polynomial";
        form_count++;
    }
    bytes_append_text(&out->problem, isa->lacks_fast_maths ? "software" : "precise");
    put_list(names, count, &out->problem);
    bytes_append_text(&out->remedy, "try");
    put_list(forms, form_count, &out->remedy);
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
