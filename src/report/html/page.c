/* The order of the page, and its tables. */
#include "report/html/page.h"

#include "base/text.h"
#include "report/html/parts.h"
#include "report/profile/entry.h"
#include "report/terminal.h"

#include <stdlib.h>

enum { MOST_KERNELS = 500, MOST_FINDINGS = 50 };

static void put_gaps(const json_t *gaps, struct bytes *out)
{
    EACH_ITEM (gap, gaps) {
        PUT(out, "<p class=finding>This report is incomplete: ");
        put_text(out, json_string_value(gap));
        PUT(out, ".</p>\n");
    }
}

static void put_findings(const json_t *findings, struct bytes *out)
{
    size_t count = json_array_size(findings);
    for (size_t i = 0; i < MIN(count, MOST_FINDINGS); i++) {
        struct bytes text = {0};
        terminal_describe_finding(json_array_get(findings, i), false, &text);
        PUT(out, "<pre class=finding>");
        put_text(out, bytes_text(&text));
        PUT(out, "</pre>\n");
        out->failed |= text.failed;
        bytes_free(&text);
    }
    if (count > MOST_FINDINGS)
        PUT(out, "<p>These are the first of %zu findings. --json has them all.</p>\n", count);
}

static void put_overview(const struct section *sections, size_t count, struct bytes *out)
{
    PUT(out, "<div class=wide><table class=kernels><thead><tr><th "
             "class=left>kernel<th>launches<th>cycles<th class=left>"
             "spent on<th>lanes active<th class=left>bound by<tbody>");
    unsigned states = 0;
    for (size_t i = 0; i < MIN(count, MOST_KERNELS); i++) {
        const json_t *kernel = sections[i].kernel;
        states |= states_of(kernel);
        double share =
            share_of(json_real_at(kernel, "cycles"), json_real_at(sections->kernel, "cycles"));
        PUT(out,
            i < MOST_SECTIONS ? "\n<tr><td class=name><a href=\"#k%zu\">"
                              : "\n<tr><td class=name><a id=k%zu>",
            sections[i].number);
        put_text(out, json_text_at(kernel, "kernel"));
        PUT(out, "</a><td>");
        put_count(out, json_real_at(kernel, "launches"));
        PUT(out, "<td>");
        put_count(out, json_real_at(kernel, "cycles"));
        PUT(out, "%s<td class=states>", estimate_mark(kernel));
        put_states(out, kernel, share_of(json_real_at(kernel, "warp_cycles"), share));
        PUT(out, "<td>%.1f%%<td class=left>", 100 * json_real_at(kernel, "lane_use"));
        put_text(out, json_text_at(json_object_get(kernel, "verdict"), "bound"));
    }
    PUT(out, "</table></div>\n");
    put_legend(out, states);
    if (count > MOST_SECTIONS)
        PUT(out, "<p>Of %zu kernels, the first %d are shown below. --json has them all.</p>\n",
            count, MOST_SECTIONS);
}

static void put_size(const json_t *launch, const char *key, struct bytes *out)
{
    PUT(out, "<td>");
    EACH_IN (side, launch, key)
        PUT(out, side_index ? " &times; %lld" : "%lld", json_integer_value(side));
}

static void put_launches(const struct report *report, struct bytes *out)
{
    double all = (double)report->launch_count;
    size_t count = json_array_size(report->first_launches);
    PUT(out, "<details class=launches%s><summary>", report->profile ? "" : " open");
    if ((double)count < all)
        PUT(out, "The first %zu of ", count);
    put_count(out, all);
    PUT(out,
        " launch%s, in order</summary><div class=wide><table><thead><tr><th><th "
        "class=left>kernel<th>grid<th>group"
        "<th>warp instructions<th>cycles<tbody>",
        all == 1 ? "" : "es");
    EACH_ITEM (launch, report->first_launches) {
        PUT(out, "\n<tr><th>%zu<td class=left><a", launch_index);
        if (json_object_get(launch, "profile"))
            PUT(out, " href=\"#k%lld\"", json_integer_at(launch, "profile"));
        PUT(out, ">");
        put_text(out, json_text_at(launch, "kernel"));
        PUT(out, "</a>%s",
            json_is_false(json_object_get(launch, "completed")) ? " <small>(unfinished)</small>"
                                                                : "");
        put_size(launch, "global_size", out);
        put_size(launch, "group_size", out);
        PUT(out, "<td>");
        put_count(out, json_real_at(json_object_get(launch, "counters"), "warp_instructions"));
        PUT(out, "<td>");
        if (json_object_get(launch, "cycles"))
            put_count(out, json_real_at(launch, "cycles"));
        PUT(out, "%s", estimate_mark(launch));
    }
    PUT(out, "</table></div></details>\n");
}

static void put_advice(const struct section *s)
{
    PUT(s->out, "<ol class=advice>");
    EACH_IN (advice, s->kernel, "advice") {
        PUT(s->out, "<li>");
        put_place(s, advice);
        put_text(s->out, json_text_at(advice, "message"));
    }
    PUT(s->out, "</ol>\n");
}

/* Of a unit, or of a kind of instruction. */
static const char *in_words(const char *name)
{
    return same_text(name, "special")       ? "division and roots"
           : same_text(name, "issue")       ? "instruction issue"
           : same_text(name, "group_start") ? "start of groups"
                                            : name;
}

static void put_shares(const struct section *s, const char *title, const char *key, double whole)
{
    if (!json_object_get(s->kernel, key))
        return;
    PUT(s->out, "<figure><figcaption>%s</figcaption><table>", title);
    EACH_MEMBER (name, amount, json_object_get(s->kernel, key)) {
        double percent = 100 * share_of(json_number_value(amount), whole);
        PUT(s->out, "<tr><td class=left>");
        put_name(s->out, in_words(name));
        PUT(s->out,
            "<td class=states><span class=bar><i style=\"width:%.1f%%\"></i></span><td>%.0f%%",
            MIN(percent, 100), percent);
    }
    PUT(s->out, "</table></figure>\n");
}

static void put_counters(const struct section *s)
{
    PUT(s->out, "<details><summary>All counters</summary><table>");
    EACH_MEMBER (name, amount, json_object_get(s->kernel, "counters")) {
        PUT(s->out, "<tr><td class=left>");
        put_name(s->out, name);
        PUT(s->out, "<td>");
        put_count(s->out, json_number_value(amount));
    }
    PUT(s->out, "</table></details>\n");
}

static void put_verdict(const struct section *s)
{
    const json_t *sample = json_object_get(s->kernel, "sample");
    PUT(s->out, "<p class=verdict>");
    put_text(s->out, json_text_at(json_object_get(s->kernel, "verdict"), "message"));
    PUT(s->out, "</p>\n");
    if (sample)
        PUT(s->out, "<p class=note>Cycles are from %lld of %lld groups, within about %.1f%%.</p>\n",
            json_integer_at(sample, "timed_groups"), json_integer_at(sample, "groups"),
            100 * json_real_at(sample, "error"));
    put_advice(s);
}

static void put_machine(const struct section *s)
{
    double executed = counter_of(s->kernel, "warp_instructions");
    PUT(s->out, "<h3>The machine</h3><div class=cards>\n");
    put_shares(s, "How busy each unit is", "units", 1);
    put_shares(s, "The mix of instructions", "mix", executed);
    put_shares(s, "Instructions that use each phase of the ALU", "alu_phases", executed);
    put_roofline(s);
    put_occupancy(s);
    PUT(s->out, "</div>\n");
    put_timeline(s);
}

static void put_section(const struct section *s)
{
    PUT(s->out, "<section id=k%zu><h2>", s->number);
    put_text(s->out, json_text_at(s->kernel, "kernel"));
    PUT(s->out, " <small>on ");
    put_text(s->out, json_text_at(s->kernel, "machine"));
    PUT(s->out, "</small></h2>");
    if (is_timed(s->kernel))
        put_verdict(s);
    put_headline(s);
    PUT(s->out, "<div class=\"cards broad\">");
    put_memory_chart(s);
    if (is_timed(s->kernel))
        put_stalls(s);
    PUT(s->out, "</div>\n");
    put_listing(s);
    put_access_maps(s);
    put_lane_maps(s);
    put_machine(s);
    put_counters(s);
    PUT(s->out, "</section>\n");
}

static int slowest_first(const void *a, const void *b)
{
    const struct section *left = a, *right = b;
    double excess = weight_of_entry(right->kernel) - weight_of_entry(left->kernel);
    return excess != 0 ? (excess > 0) - (excess < 0)
                       : (left->number > right->number) - (left->number < right->number);
}

void page_write(const struct report *report, struct bytes *out)
{
    size_t count = json_array_size(json_object_get(report->profile, "kernels"));
    struct section *sections = calloc(count + 1, sizeof *sections);
    out->failed |= !sections;
    if (!sections)
        return;
    bool has_estimates = false;
    EACH_IN (kernel, report->profile, "kernels") {
        sections[kernel_index] = (struct section){
            out, kernel, json_object_get(report->profile, "sources"), kernel_index};
        has_estimates |= json_is_set(kernel, "estimated");
    }
    qsort(sections, count, sizeof *sections, slowest_first);

    put_head(out, "heddle report", has_estimates);
    put_gaps(report->gaps, out);
    put_findings(report->findings.reported, out);
    if (count && is_timed(sections->kernel))
        put_overview(sections, count, out);
    put_launches(report, out);
    for (size_t i = 0; i < MIN(count, MOST_SECTIONS); i++)
        put_section(&sections[i]);
    PUT(out, "</html>\n");
    free(sections);
}
