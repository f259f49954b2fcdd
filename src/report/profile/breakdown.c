#include "report/profile/breakdown.h"

struct breakdown breakdown_of(const struct profile *profile, struct usage usage,
                              struct shares *shares)
{
    struct breakdown breakdown = {profile, usage, shares};
    EACH (share, *shares)
        tally_add(&breakdown.total, &share->tally);
    return breakdown;
}

static int by_place(const void *a, const void *b, void *context)
{
    const struct breakdown *breakdown = context;
    const struct instruction *left = instruction_of(breakdown, a),
                             *right = instruction_of(breakdown, b);
    const struct profile_file *files = breakdown->profile->files.at;
    if (left->file != right->file)
        return strcmp(files[left->file].name, files[right->file].name);
    if (left->line != right->line)
        return left->line < right->line ? -1 : 1;
    return (left->key > right->key) - (left->key < right->key);
}

bool breakdown_next_line(const struct breakdown *breakdown, struct line *line, bool splits_unknown)
{
    const struct shares *shares = breakdown->shares;
    if (!shares->count)
        return false;
    if (!line->end)
        qsort_r(shares->at, shares->count, sizeof *shares->at, by_place, (void *)breakdown);
    const struct share *first = line->end ? line->end : shares->at,
                       *end = shares->at + shares->count;
    if (first == end)
        return false;
    const struct instruction *place = instruction_of(breakdown, first);
    *line = (struct line){first, first + 1, first->tally};
    for (; line->end < end && (place->line || !splits_unknown); line->end++) {
        const struct instruction *next = instruction_of(breakdown, line->end);
        if (next->file != place->file || next->line != place->line)
            break;
        tally_add(&line->tally, &line->end->tally);
    }
    return true;
}

double unit_use(const struct usage *usage, enum unit unit)
{
    return ratio(usage->busy[unit], unit == UNIT_memory ? usage->cycles : usage->core_cycles);
}

enum unit busiest_unit(const struct usage *usage)
{
    enum unit busiest = UNIT_issue;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        busiest = unit_use(usage, unit) > unit_use(usage, busiest) ? unit : busiest;
    return busiest;
}
