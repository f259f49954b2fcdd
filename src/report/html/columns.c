/* The figures in a row of a line or of an instruction. A column that a kernel has no use for is
 * left out. */
#include "report/html/listing.h"
#include "report/profile/entry.h"

static const double FEW_LANES = 0.7, MUCH_EXCESS = 0.25;

static void put_executed(const struct section *s, const json_t *entry)
{
    PUT(s->out, "<td>");
    put_count(s->out, counter_of(entry, "warp_instructions"));
}

static void put_lanes(const struct section *s, const json_t *entry)
{
    double slots = counter_of(entry, "warp_instructions") * json_real_at(s->kernel, "lanes"),
           use = share_of(counter_of(entry, "lane_instructions"), slots);
    PUT(s->out, "<td%s>%.0f%%", use < FEW_LANES ? " class=bad" : "", 100 * use);
}

static void put_cost(struct bytes *out, double requests, double cost, double excess)
{
    PUT(out, excess > cost * MUCH_EXCESS ? "<td class=bad>" : "<td>");
    if (requests > 0)
        PUT(out, "%.1f", cost / requests);
}

static void put_segments(const struct section *s, const json_t *entry)
{
    put_cost(s->out, accesses_of(entry, "global", "requests"),
             accesses_of(entry, "global", "segments"), counter_of(entry, "excess_segments"));
}

static void put_passes(const struct section *s, const json_t *entry)
{
    put_cost(s->out, accesses_of(entry, "local", "requests"), accesses_of(entry, "local", "passes"),
             counter_of(entry, "excess_passes"));
}

static void put_texture(const struct section *s, const json_t *entry)
{
    double hits = counter_of(entry, "texture_hits"), misses = counter_of(entry, "texture_misses");
    PUT(s->out, "<td>");
    if (counter_of(entry, "texture_requests") > 0)
        put_count(s->out, counter_of(entry, "texture_requests"));
    if (hits + misses > 0)
        PUT(s->out, ", %.0f%% hit", 100 * hits / (hits + misses));
}

static const struct column {
    const char *name, *meaning;
    void (*put)(const struct section *s, const json_t *entry);
    const char *counters[2]; /* of which the kernel must have one */
} COLUMNS[] = {
    {"executed", "Warp instructions", put_executed, {"warp_instructions"}},
    {"lanes", "The share of lanes active", put_lanes, {"warp_instructions"}},
    {"segments",
     "Segments of global memory for each request",
     put_segments,
     {"global_load_requests", "global_store_requests"}},
    {"passes",
     "Passes of local memory for each request",
     put_passes,
     {"local_load_requests", "local_store_requests"}},
    {"texture",
     "Requests to the texture unit, and their hits in its cache",
     put_texture,
     {"texture_requests"}},
};

static bool is_used(const struct section *s, const struct column *column)
{
    return counter_of(s->kernel, column->counters[0]) > 0 ||
           (column->counters[1] && counter_of(s->kernel, column->counters[1]) > 0);
}

void start_pane(const struct section *s, const char *class, const char *heading)
{
    PUT(s->out,
        "<div class=\"pane %s\" tabindex=0><table><thead><tr><th>%s<th>line<th class=left>%s",
        class, is_timed(s->kernel) ? "cycles<th class=left>spent on" : "share<th>", heading);
    for (const struct column *column = COLUMNS; column < COLUMNS + COUNT_OF(COLUMNS); column++)
        if (is_used(s, column))
            PUT(s->out, "<th title=\"%s\">%s", column->meaning, column->name);
    PUT(s->out, "<tbody>");
}

void put_weight(const struct section *s, const json_t *entry, double hottest)
{
    double share = share_of(weight_of_entry(entry), weight_of_entry(s->kernel));
    PUT(s->out, " style=\"--heat:%.2f\"><td>%.1f%%<td%s>", share_of(heat_of_entry(entry), hottest),
        100 * share, is_timed(entry) ? " class=states" : "");
    if (is_timed(entry))
        put_states(s->out, entry, hottest);
}

void put_columns(const struct section *s, const json_t *entry)
{
    for (const struct column *column = COLUMNS; column < COLUMNS + COUNT_OF(COLUMNS); column++)
        if (is_used(s, column))
            column->put(s, entry);
}
