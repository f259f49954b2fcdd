/* The figures of one launch, or of all launches of a kernel: in total, and line by line. */
#pragma once

#include "tools/profile/profile_packet.h"

struct breakdown {
    const struct profile *profile;
    struct usage usage;
    struct stats_list *entries;
    struct stats total;
};

struct breakdown breakdown_of(const struct profile *profile, struct usage usage,
                              struct stats_list *entries);

static inline const struct instruction *instruction_of(const struct breakdown *breakdown,
                                                       const struct stats_entry *entry)
{
    return &breakdown->profile->instructions.at[entry->instruction];
}

/* Neighbouring entries, and their sum. */
struct line {
    const struct stats_entry *first, *end;
    struct stats stats;
};

/* Steps through the lines in the order of file and number, from a zeroed one on, and at first sorts
 * the entries. With `splits_unknown`, an instruction without a line stands for itself. */
bool breakdown_next_line(const struct breakdown *breakdown, struct line *line, bool splits_unknown);

/* The share of the time for which a unit is busy. */
double unit_use(const struct usage *usage, enum unit unit);
enum unit busiest_unit(const struct usage *usage);
