/* A kernel's instructions, in the order of its code. */
#include "base/text.h"
#include "report/html/listing.h"
#include "report/profile/entry.h"

#include <stdlib.h>

/* Beyond that, the coldest are left out, but for one of each line. */
enum { MOST_INSTRUCTIONS = 2000 };

struct pane {
    const struct section *s;
    bool has_source;
    const json_t *hottest, *first_seen; /* the second is the hottest of the hottest line */
    json_t *hottest_of_line;            /* by anchor */
};

static int hottest_first(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left < right) - (left > right);
}

/* That of the hottest which is left out, or -1. */
static double heat_limit(const json_t *instructions)
{
    size_t count = json_array_size(instructions);
    double *heats = count > MOST_INSTRUCTIONS ? calloc(count, sizeof *heats) : NULL;
    if (!heats)
        return -1;
    EACH_ITEM (instruction, instructions)
        heats[instruction_index] = heat_of_entry(instruction);
    qsort(heats, count, sizeof *heats, hottest_first);
    double limit = heats[MOST_INSTRUCTIONS];
    free(heats);
    return limit;
}

static bool is_hotter(const json_t *entry, const json_t *best)
{
    return !best || heat_of_entry(entry) > heat_of_entry(best);
}

static void find_hottest(struct pane *p)
{
    EACH_IN (instruction, p->s->kernel, "instructions") {
        struct anchor anchor = anchor_of(p->s, instruction);
        if (is_hotter(instruction, json_object_get(p->hottest_of_line, anchor.text)))
            json_object_set(p->hottest_of_line, anchor.text, instruction);
        if (is_hotter(instruction, p->hottest))
            p->hottest = instruction;
    }
    const json_t *hottest_line = NULL;
    EACH_IN (line, p->s->kernel, "lines")
        hottest_line = is_hotter(line, hottest_line) ? line : hottest_line;
    p->first_seen = json_object_get(p->hottest_of_line, anchor_of(p->s, hottest_line).text);
}

static bool leads_line(const struct pane *p, const json_t *instruction)
{
    return json_object_get(p->hottest_of_line, anchor_of(p->s, instruction).text) == instruction;
}

static void put_instruction(const struct pane *p, const json_t *instruction)
{
    struct bytes *out = p->s->out;
    struct anchor anchor = anchor_of(p->s, instruction);
    json_int_t line = json_integer_at(instruction, "line");
    PUT(out, "\n<tr class=\"%s%s\"", anchor.text, instruction == p->first_seen ? " hottest" : "");
    if (leads_line(p, instruction))
        PUT(out, " id=%s%s", anchor.text, p->has_source ? TO_INSTRUCTION : "");
    put_weight(p->s, instruction, heat_of_entry(p->hottest));
    PUT(out, "<th>");
    if (line)
        PUT(out, "<a href=#%s>%lld</a>", anchor.text, line);
    PUT(out, "<td class=text><code>");
    if (json_object_get(instruction, "address"))
        PUT(out, "<small>%08llx</small>  ", json_integer_at(instruction, "address"));
    put_text(out, json_text_at(instruction, "text"));
    PUT(out, "</code>");
    put_columns(p->s, instruction);
}

static void put_gap(struct bytes *out, size_t count)
{
    if (count)
        PUT(out, "\n<tr class=cold><td colspan=3><td class=text>%zu more, which --json has", count);
}

static void put_function(struct bytes *out, const char *name)
{
    PUT(out, "\n<tr class=file><td colspan=3><th>");
    put_text(out, name);
}

void put_instructions(const struct section *s, bool has_source)
{
    struct pane p = {s, has_source, .hottest_of_line = json_object()};
    find_hottest(&p);
    double limit = heat_limit(json_object_get(s->kernel, "instructions"));
    start_pane(s, "instructions",
               same_text(json_text_at(s->kernel, "code"), "lane-ir") ? "lane IR" : "assembly");
    const char *function = "";
    size_t shown = 0, skipped = 0;
    EACH_IN (instruction, s->kernel, "instructions") {
        double heat = heat_of_entry(instruction);
        bool is_hot = heat > limit || (heat == limit && shown < MOST_INSTRUCTIONS);
        if (!is_hot && !leads_line(&p, instruction)) {
            skipped++;
            continue;
        }
        put_gap(s->out, skipped);
        if (!same_text(function, json_text_at(instruction, "function")))
            put_function(s->out, function = json_text_at(instruction, "function"));
        put_instruction(&p, instruction);
        shown++;
        skipped = 0;
    }
    put_gap(s->out, skipped);
    PUT(s->out, "</table></div>\n");
    json_decref(p.hottest_of_line);
}
