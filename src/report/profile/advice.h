/* The rules of advice. Each works out what its remedy would spare the machine, and then words it.
 * tests/e2e/test_advice.py follows each, and holds the gain to the promise. */
#pragma once

#include "report/profile/relief.h"

struct wording {
    struct bytes problem, remedy;
    bool helps_only_model; /* and not the chip, so its share is 0 */
};

struct line_rule {
    const char *kind;
    /* Adds what the remedy would do for one instruction. */
    void (*relieve)(struct relief *relief, const struct breakdown *breakdown,
                    const struct instruction *instruction);
    /* Of the instruction that it does most for. */
    void (*word)(const struct breakdown *breakdown, const struct instruction *instruction,
                 struct wording *out);
    /* Only for a remedy that serves all lines of a kernel at once: whether this one calls for it.
     */
    bool (*suits)(const struct breakdown *breakdown);
    /* It is told at an instruction that has this counter. All have the first. */
    enum counter anchor;
    /* It applies inside the routines of module/maths.h, which the user cannot change. */
    bool sees_builtins;
};

struct kernel_rule {
    const char *kind;
    /* Returns the share of the cycles that the remedy would save. */
    double (*gain_and_word)(const struct breakdown *breakdown, struct wording *out);
};

/* Each ends with a zeroed rule. */
extern const struct line_rule access_rules[], traffic_rules[], compute_rules[];
extern const struct kernel_rule kernel_rules[];

/* For rules, in which `instruction` is at hand. */
#define COUNT(name) instruction->stats.count[COUNT_##name]
#define CYCLES(state) instruction->stats.cycles[STATE_##state]

/* With one decimal, unless that is 0. */
void put_factor(double factor, struct bytes *out);

static inline uint64_t segments_of(const struct stats *stats)
{
    return stats->count[COUNT_global_load_segments] + stats->count[COUNT_global_store_segments];
}
