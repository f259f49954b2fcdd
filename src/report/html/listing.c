/* Source lines with their heat and counters, beside the instructions that they became. */
#include "report/html/listing.h"

#include "base/text.h"
#include "report/profile/entry.h"

/* Lines that did not run are shown this far around those that did. */
enum { CONTEXT = 3 };

struct listing {
    const struct section *s;
    bool has_instructions; /* beside it */
    double hottest;        /* the heat of the hottest line */
    const char *text;      /* what is left of the source, from line `next` on; or NULL */
    json_int_t next;
};

/* Moves on by one line, and prints it if asked. */
static void take_line(struct listing *l, bool is_shown)
{
    size_t length = l->text ? strcspn(l->text, "\n") : 0;
    if (is_shown) {
        PUT(l->s->out, "<td class=text><code>");
        put_part(l->s->out, l->text ? l->text : "", length);
        PUT(l->s->out, "</code>");
    }
    if (l->text)
        l->text = l->text[length] && l->text[length + 1] ? l->text + length + 1 : NULL;
    l->next++;
}

/* The lines before `end` that did not run. Those in the middle of a long run are left out. */
static void put_cold_lines(struct listing *l, json_int_t end)
{
    json_int_t head_end = l->next > 1 ? l->next + CONTEXT : 0;
    for (bool was_shown = l->next > 1; l->text && l->next < end;) {
        bool is_shown = l->next < head_end || l->next >= end - CONTEXT;
        if (is_shown)
            PUT(l->s->out, "\n<tr class=cold><td colspan=2><th>%lld", l->next);
        else if (was_shown)
            PUT(l->s->out, "\n<tr class=cold><td colspan=2><th>&vellip;");
        take_line(l, is_shown);
        was_shown = is_shown;
    }
}

static void start_file(struct listing *l, const json_t *line)
{
    put_cold_lines(l, l->next + CONTEXT);
    l->text = source_of_entry(line, l->s->sources);
    l->next = 1;
    PUT(l->s->out, "\n<tr class=file><td colspan=3><th>");
    put_text(l->s->out, json_text_at(line, "file"));
    if (!l->text)
        PUT(l->s->out, " <small>(its text is not at hand)</small>");
}

static void put_line(struct listing *l, const json_t *line)
{
    struct bytes *out = l->s->out;
    struct anchor anchor = anchor_of(l->s, line);
    json_int_t number = json_integer_at(line, "line");
    put_cold_lines(l, number);
    PUT(out, "\n<tr class=\"%s%s\" id=%s", anchor.text,
        heat_of_entry(line) == l->hottest ? " hottest" : "", anchor.text);
    put_weight(l->s, line, l->hottest);
    PUT(out, "<th><a href=#%s%s>", anchor.text, l->has_instructions ? TO_INSTRUCTION : "");
    if (number) {
        PUT(out, "%lld</a>", number);
        take_line(l, true);
    } else {
        PUT(out, "none</a><td class=text>code that has no line");
    }
    put_columns(l->s, line);
}

static void put_source(const struct section *s, bool has_instructions)
{
    struct listing l = {s, has_instructions};
    EACH_IN (line, s->kernel, "lines")
        l.hottest = MAX(l.hottest, heat_of_entry(line));
    start_pane(s, "source", has_instructions ? "source" : "assembly");
    const char *file = NULL;
    EACH_IN (line, s->kernel, "lines") {
        if (!file || !same_text(file, json_text_at(line, "file")))
            start_file(&l, line);
        file = json_text_at(line, "file");
        put_line(&l, line);
    }
    put_cold_lines(&l, l.next + CONTEXT);
    PUT(s->out, "</table></div>\n");
}

static bool has_lines(const struct section *s)
{
    EACH_IN (line, s->kernel, "lines")
        if (json_integer_at(line, "line"))
            return true;
    return false;
}

/* Whether its source is the listing of its instructions. */
static bool is_own_source(const struct section *s)
{
    const json_t *instructions = json_object_get(s->kernel, "instructions"),
                 *first = json_array_get(instructions, 0);
    const char *source = source_of_entry(first, s->sources),
               *line =
                   source ? text_find_line(source, (uint64_t)json_integer_at(first, "line")) : NULL,
               *text = json_text_at(first, "text");
    return line && memmem(line, strcspn(line, "\n"), text, strlen(text)) &&
           json_array_size(instructions) == json_array_size(json_object_get(s->kernel, "lines"));
}

static void put_marking(const struct section *s)
{
    PUT(s->out, "<style>");
    EACH_IN (line, s->kernel, "lines") {
        struct anchor anchor = anchor_of(s, line);
        PUT(s->out, ".panes:has(.%s:target) .%s{--mark:var(--accent)}\n", anchor.text, anchor.text);
    }
    PUT(s->out, "</style>");
}

void put_listing(const struct section *s)
{
    bool has_source = has_lines(s), has_instructions = !is_own_source(s),
         has_both = has_source && has_instructions;
    PUT(s->out, "<h3>%s</h3>", has_both ? "Source and instructions" : "Instructions");
    if (has_both) {
        put_marking(s);
        PUT(s->out, "<p class=legend>Choose a line's number in either pane to find it in the "
                    "other.</p>");
    }
    PUT(s->out, "<div class=panes>");
    if (has_source)
        put_source(s, has_instructions);
    if (has_instructions)
        put_instructions(s, has_source);
    PUT(s->out, "</div>\n");
}
