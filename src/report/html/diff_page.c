/* The order of the page of a comparison, and its tables. */
#include "report/html/diff_page.h"

#include "base/text.h"
#include "report/diff/lines.h"
#include "report/html/diff_parts.h"
#include "report/profile/entry.h"

#include <math.h>
#include <stdlib.h>

static const char *const SIDES[] = {"old", "new"};

struct view {
    struct bytes *out;
    const char *measure;
    bool are_timed;
    kernel_pairs pairs;
};

void put_change(struct bytes *out, double old, double new, bool is_cost)
{
    if (old == new) {
        PUT(out, "<td class=note>same");
        return;
    }
    PUT(out, !is_cost ? "<td>" : new > old ? "<td class=bad>" : "<td class=good>");
    if (old == 0 || new == 0)
        PUT(out, old == 0 ? "new" : "gone");
    else
        PUT(out, "%+.1f%%", 100 * (new - old) / old);
}

static void put_counts(struct bytes *out, double old, double new, bool is_cost)
{
    for (int side = 0; side < 2; side++) {
        PUT(out, "<td>");
        put_count(out, side ? new : old);
    }
    put_change(out, old, new, is_cost);
}

static json_t *figures_of(const json_t *kernel)
{
    return json_object_get(kernel, "figures");
}

static double weight_of(const struct view *v, const json_t *kernel)
{
    return json_real_at(figures_of(kernel), v->measure);
}

/* Of several with one name, the longest. NULL without a profile. */
static const json_t *profile_of(const json_t *kernel)
{
    const json_t *longest = NULL;
    EACH_IN (entry, kernel, "entries")
        if (json_object_get(entry, "lane_use") &&
            (!longest || weight_of_entry(entry) > weight_of_entry(longest)))
            longest = entry;
    return longest;
}

static void put_origin(struct bytes *out, const char *side, const char *path, json_t *report)
{
    struct bytes machines = {0};
    diff_name_machines(report, &machines);
    PUT(out, "<p>The %s report is <code class=name>", side);
    put_text(out, path);
    PUT(out, machines.size ? "</code>, of " : "</code>, and has no launch");
    put_text(out, bytes_text(&machines));
    PUT(out, ".%s</p>\n",
        json_object_get(report, "incomplete") ? " <span class=bad>It is incomplete.</span>" : "");
    bytes_free(&machines);
}

static void put_names(struct bytes *out, const struct kernel_pair *pair)
{
    put_text(out, pair->name);
    if (!pair->old_name)
        return;
    PUT(out, " <small>in place of ");
    put_text(out, pair->old_name);
    PUT(out, "</small>");
}

/* The old bar lies over the new one. */
/* Returns the states that they show. */
static unsigned put_bars(const struct view *v, const struct kernel_pair *pair, double heaviest)
{
    unsigned states = 0;
    PUT(v->out, "<td class=\"states twin\">");
    for (int side = 0; v->are_timed && side < 2; side++) {
        const json_t *kernel = side ? pair->new : pair->old;
        json_t *sum = json_object();
        EACH_IN (entry, kernel, "entries")
            diff_add_figures(sum, entry);
        put_states(v->out, sum,
                   share_of(json_real_at(sum, "warp_cycles") * heaviest, weight_of(v, kernel)));
        states |= states_of(sum);
        json_decref(sum);
    }
    return states;
}

static void put_overview(const struct view *v)
{
    unsigned states = 0;
    double totals[2] = {0}, heaviest = 0;
    EACH (pair, v->pairs) {
        totals[0] += weight_of(v, pair->old);
        totals[1] += weight_of(v, pair->new);
        heaviest = MAX(heaviest, MAX(weight_of(v, pair->old), weight_of(v, pair->new)));
    }
    PUT(v->out,
        "<h3>%s by kernel</h3><div class=wide><table class=kernels><thead><tr><th class=left>kernel"
        "<th>old<th>new<th>change<th class=left>%s<tbody>",
        v->are_timed ? "Cycles" : "Warp instructions",
        v->are_timed ? "spent on, old over new" : "");
    for (uint32_t i = 0; i < v->pairs.count; i++) {
        const struct kernel_pair *pair = &v->pairs.at[i];
        PUT(v->out,
            i < MOST_SECTIONS ? "\n<tr><td class=name><a href=#k%u>"
                              : "\n<tr><td class=name><a id=k%u>",
            i);
        put_names(v->out, pair);
        PUT(v->out, "</a>");
        put_counts(v->out, weight_of(v, pair->old), weight_of(v, pair->new), true);
        states |= put_bars(v, pair, heaviest);
    }
    PUT(v->out, "\n<tr class=total><td class=left>total");
    put_counts(v->out, totals[0], totals[1], true);
    PUT(v->out, "</table></div>\n");
    if (v->are_timed)
        put_legend(v->out, states);
    if (v->pairs.count > MOST_SECTIONS)
        PUT(v->out, "<p>The %d kernels that have changed most are shown below.</p>\n",
            MOST_SECTIONS);
}

static void put_verdict(struct bytes *out, const char *side, const json_t *profile)
{
    if (!json_object_get(profile, "verdict"))
        return;
    PUT(out, "<p>The %s kernel is ", side);
    put_text(out, json_text_at(json_object_get(profile, "verdict"), "message"));
    PUT(out, ".</p>\n");
}

static void start_card(struct bytes *out, const char *title)
{
    PUT(out,
        "<figure><figcaption>%s</figcaption><div class=wide><table><thead><tr><th><th>old<th>new"
        "<th>change<tbody>",
        title);
}

static void put_figure(struct bytes *out, const json_t *old, const json_t *new, const char *key,
                       const char *label, bool is_share)
{
    if (!json_object_get(old, key) || !json_object_get(new, key))
        return;
    double before = json_real_at(old, key), after = json_real_at(new, key);
    PUT(out, "\n<tr><td class=left>%s", label);
    if (!is_share)
        put_counts(out, before, after, false);
    else if (fabs(after - before) < 0.0005)
        PUT(out, "<td>%.1f%%<td>%.1f%%<td class=note>same", 100 * before, 100 * after);
    else
        PUT(out, "<td>%.1f%%<td>%.1f%%<td>%+.1f points", 100 * before, 100 * after,
            100 * (after - before));
}

static void put_headline_card(struct bytes *out, const json_t *old, const json_t *new)
{
    const json_t *fits[] = {json_object_get(old, "occupancy"), json_object_get(new, "occupancy")};
    start_card(out, "Headline figures");
    put_figure(out, old, new, "lane_use", "lanes active", true);
    put_figure(out, old, new, "branch_efficiency", "branch efficiency", true);
    put_figure(out, old, new, "utilisation", "utilisation", true);
    put_figure(out, fits[0], fits[1], "achieved", "achieved occupancy", true);
    put_figure(out, fits[0], fits[1], "registers", "registers a thread", false);
    put_figure(out, fits[0], fits[1], "local_bytes", "local bytes a group", false);
    put_figure(out, fits[0], fits[1], "resident_threads", "threads that fit a core", false);
    if (json_object_get(fits[0], "limiter") && json_object_get(fits[1], "limiter")) {
        PUT(out, "\n<tr><td class=left>limited by");
        for (int side = 0; side < 2; side++) {
            PUT(out, "<td>");
            put_text(out, json_text_at(fits[side], "limiter"));
        }
    }
    PUT(out, "</table></div></figure>\n");
}

static void put_changes_card(const struct view *v, const struct kernel_pair *pair)
{
    change_list changes = diff_figures(pair, v->measure, v->out);
    if (changes.count)
        start_card(v->out, "Counters that differ");
    EACH (change, changes) {
        PUT(v->out, "\n<tr><td class=name>");
        put_name(v->out, change->name);
        put_counts(v->out, change->old, change->new, false);
    }
    if (changes.count)
        PUT(v->out, "</table></div></figure>\n");
    ARRAY_FREE(changes);
}

static void put_section(const struct view *v, uint32_t number)
{
    const struct kernel_pair *pair = &v->pairs.at[number];
    const json_t *profiles[] = {profile_of(pair->old), profile_of(pair->new)};
    PUT(v->out, "<section id=k%u><h2>", number);
    put_names(v->out, pair);
    if (!pair->old || !pair->new)
        PUT(v->out, " <small>only in the %s report</small>", SIDES[!pair->old]);
    PUT(v->out, "</h2>");
    for (int side = 0; side < 2; side++)
        put_verdict(v->out, SIDES[side], profiles[side]);
    if (pair->old && pair->new) {
        PUT(v->out, "<div class=\"cards broad\">");
        if (profiles[0] && profiles[1])
            put_headline_card(v->out, profiles[0], profiles[1]);
        put_changes_card(v, pair);
        PUT(v->out, "</div>");
        put_diff_listing(v->out, pair->old, pair->new, v->are_timed);
    }
    PUT(v->out, "</section>\n");
}

static double change_of(const struct view *v, const struct kernel_pair *pair)
{
    return fabs(weight_of(v, pair->new) - weight_of(v, pair->old));
}

static int most_changed_first(const void *a, const void *b, void *view)
{
    const struct kernel_pair *left = a, *right = b;
    double excess = change_of(view, right) - change_of(view, left);
    return excess != 0 ? (excess > 0) - (excess < 0) : strcmp(left->name, right->name);
}

void diff_page_write(json_t *const reports[2], const char *const paths[2], struct bytes *out)
{
    const char *measure = diff_measure(reports[0], reports[1]);
    struct view v = {out, measure, same_text(measure, "cycles"),
                     diff_pair_kernels(reports[0], reports[1], out)};
    if (v.pairs.count)
        qsort_r(v.pairs.at, v.pairs.count, sizeof *v.pairs.at, most_changed_first, &v);
    put_head(out, "heddle diff", diff_is_estimate(reports[0], reports[1]));
    for (int side = 0; side < 2; side++)
        put_origin(out, SIDES[side], paths[side], reports[side]);
    put_overview(&v);
    for (uint32_t i = 0; i < MIN(v.pairs.count, MOST_SECTIONS); i++)
        put_section(&v, i);
    PUT(out, "</html>\n");
    ARRAY_FREE(v.pairs);
}
