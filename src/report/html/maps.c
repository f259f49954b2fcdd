/* Pictures of single instructions: which way the lanes of a branch go, and where those of an access
 * land. */
#include "base/text.h"
#include "report/html/parts.h"
#include "tools/profile/profile.h"

#include <stdlib.h>

enum { MOST_MAPS = 6 };

struct chosen {
    const json_t *at[MOST_MAPS];
    size_t count;
};

static double waste_of(const json_t *instruction)
{
    const json_t *counters = json_object_get(instruction, "counters");
    return json_real_at(counters, "divergent_branches") + json_real_at(counters, "excess_passes") +
           json_real_at(counters, "excess_segments");
}

/* Of the instructions that have that member, the most wasteful of each line, worst first. */
static struct chosen choose(const struct section *s, const char *key)
{
    struct chosen chosen = {0};
    for (; chosen.count < MOST_MAPS; chosen.count++) {
        const json_t **best = &chosen.at[chosen.count];
        EACH_IN (instruction, s->kernel, "instructions") {
            bool is_new = json_object_get(instruction, key);
            json_int_t line = json_integer_at(instruction, "line");
            for (size_t i = 0; is_new && i < chosen.count; i++)
                is_new = instruction != chosen.at[i] &&
                         (!line || line != json_integer_at(chosen.at[i], "line"));
            if (is_new && (!*best || waste_of(instruction) > waste_of(*best)))
                *best = instruction;
        }
        if (!*best)
            break;
    }
    return chosen;
}

static void start_card(const struct section *s, const json_t *instruction)
{
    const char *text = json_text_at(instruction, "text"), *last = strrchr(text, '\n');
    PUT(s->out, "<figure><figcaption>");
    put_place(s, instruction);
    PUT(s->out, "<code>");
    put_text(s->out, last ? last + 1 : text);
    PUT(s->out, "</code></figcaption>");
}

static void put_lane_map(const struct section *s, const json_t *instruction)
{
    const json_t *counters = json_object_get(instruction, "counters");
    start_card(s, instruction);
    PUT(s->out, "<p>Diverges ");
    put_count(s->out, json_real_at(counters, "divergent_branches"));
    PUT(s->out, " times of ");
    put_count(s->out, json_real_at(counters, "branches"));
    PUT(s->out, ".</p>");
    EACH_IN (mask, instruction, "masks") {
        const char *active = json_text_at(mask, "active"), *taken = json_text_at(mask, "taken");
        PUT(s->out, "<div class=lanes>");
        for (size_t lane = 0; active[lane] && taken[lane]; lane++)
            PUT(s->out, "<i class=%s title=\"lane %zu\"></i>",
                active[lane] == '0'  ? "idle"
                : taken[lane] == '1' ? "taken"
                                     : "passed",
                lane);
        PUT(s->out, "<span>&times;");
        put_count(s->out, json_real_at(mask, "count"));
        PUT(s->out, "</span></div>");
    }
    PUT(s->out, "</figure>\n");
}

void put_lane_maps(const struct section *s)
{
    struct chosen chosen = choose(s, "masks");
    if (!chosen.count)
        return;
    PUT(s->out, "<h3>Divergent branches</h3><p class=legend><span><i class=taken></i>the condition "
                "holds</span> <span><i class=passed></i>it does not</span> <span><i class=idle></i>"
                "the lane is idle</span></p><div class=cards>\n");
    for (size_t i = 0; i < chosen.count; i++)
        put_lane_map(s, chosen.at[i]);
    PUT(s->out, "</div>\n");
}

/* What one pass of a bank, or one segment, can serve. */
struct cell {
    json_int_t column, unit;
    uint64_t lanes;
};

struct cells {
    struct cell at[MOST_LANES];
    size_t count;
};

/* Of the lanes from `first` to before `end`. A segment is a column of its own. */
static struct cells cells_of(const json_t *access, size_t first, size_t end)
{
    const json_t *banks = json_object_get(access, "banks");
    json_int_t bytes = MAX(json_integer_at(access, banks ? "bank_bytes" : "segment_bytes"), 1);
    struct cells cells = {0};
    for (size_t lane = first; lane < MIN(end, MOST_LANES); lane++) {
        const json_t *address = json_array_get(json_object_get(access, "addresses"), lane);
        if (!json_is_integer(address))
            continue;
        json_int_t unit = json_integer_value(address) / bytes;
        size_t i = 0;
        while (i < cells.count && cells.at[i].unit != unit)
            i++;
        if (i == cells.count)
            cells.at[cells.count++] = (struct cell){
                banks ? json_integer_value(json_array_get(banks, lane)) : (json_int_t)i, unit};
        cells.at[i].lanes |= UINT64_C(1) << lane;
    }
    return cells;
}

static void put_cell(struct bytes *out, const struct cell *cell, bool is_extra)
{
    int count = __builtin_popcountll(cell->lanes);
    PUT(out, "<i class=%s title=\"%d lane%s, from lane %d\">%d%s</i>",
        is_extra ? "passed" : "taken", count, PLURAL(count), __builtin_ctzll(cell->lanes),
        __builtin_ctzll(cell->lanes), count > 1 ? "+" : "");
}

static void put_banks(struct bytes *out, const json_t *access, const struct cells *cells)
{
    json_int_t banks = MAX(json_integer_at(access, "bank_count"), 1);
    size_t needed = divide_up(cells->count, (uint64_t)banks);
    PUT(out, "<div class=banks>");
    for (json_int_t bank = 0; bank < MIN(banks, MOST_LANES); bank++) {
        size_t depth = 0;
        PUT(out, "<div title=\"bank %lld\"><b>%lld</b><div>", bank, bank);
        for (const struct cell *cell = cells->at; cell < cells->at + cells->count; cell++)
            if (cell->column == bank)
                put_cell(out, cell, depth++ >= needed);
        PUT(out, "</div></div>");
    }
    PUT(out, "</div>");
}

static void put_access_map(const struct section *s, const json_t *instruction)
{
    const json_t *access = json_object_get(instruction, "access");
    bool is_local = json_object_get(access, "banks");
    json_int_t least = json_integer_at(access, "least");
    size_t lanes = json_array_size(json_object_get(access, "addresses")),
           run = is_local ? (size_t)MAX(json_integer_at(access, "lanes_per_pass"), 1) : lanes;
    start_card(s, instruction);
    long long stride = llabs(json_integer_at(access, "stride"));
    PUT(s->out, "<p>%lld %s where %lld would do. Lanes are %lld byte%s apart.%s</p>",
        json_integer_at(access, "cost"), is_local ? "passes" : "segments", least, stride,
        PLURAL(stride), is_local ? " Each numbered stack is a bank." : "");
    for (size_t first = 0; first < lanes; first += run) {
        struct cells cells = cells_of(access, first, first + run);
        if (is_local && cells.count)
            put_banks(s->out, access, &cells);
        if (is_local)
            continue;
        PUT(s->out, "<div class=segments>");
        for (size_t i = 0; i < cells.count; i++)
            put_cell(s->out, &cells.at[i], (json_int_t)i >= least);
        PUT(s->out, "</div>");
    }
    PUT(s->out, "</figure>\n");
}

void put_access_maps(const struct section *s)
{
    struct chosen chosen = choose(s, "access");
    if (!chosen.count)
        return;
    PUT(s->out,
        "<h3>Banks and segments</h3><p class=legend>Each box is one turn of a bank, or one "
        "segment, and names its first lane. <span><i class=taken></i>needed</span> <span><i "
        "class=passed></i>extra</span></p><div class=cards>\n");
    for (size_t i = 0; i < chosen.count; i++)
        put_access_map(s, chosen.at[i]);
    PUT(s->out, "</div>\n");
}
