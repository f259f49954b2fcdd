/* The lines of an old and a new kernel side by side, with what has changed on each. */
#include "base/text.h"
#include "report/diff/lines.h"
#include "report/html/diff_parts.h"
#include "report/profile/entry.h"

/* Lines that neither ran nor differ are shown this far around the others. */
enum { CONTEXT = 2 };

struct listing {
    struct bytes *out;
    struct diff_lines match;
    bool are_timed;
    double heaviest;      /* the weight of the heaviest line of both */
    const char *files[2]; /* of the last rows */
};

static const json_t *figures_of(const struct diff_line *line)
{
    return line ? line->figures : NULL;
}

static double weight_of(const struct listing *l, const struct diff_line *line)
{
    return l->are_timed ? json_real_at(figures_of(line), "cycles")
                        : counter_of(figures_of(line), "warp_instructions");
}

static void put_files(struct listing *l, const struct diff_row *row)
{
    bool has_changed = false;
    for (int side = 0; side < 2; side++)
        if (row->sides[side] && !same_text(row->sides[side]->file, l->files[side])) {
            l->files[side] = row->sides[side]->file;
            has_changed = true;
        }
    if (!has_changed)
        return;
    PUT(l->out, "\n<tr class=file><td colspan=3>");
    for (int side = 0; side < 2; side++) {
        PUT(l->out, "<td><th colspan=2>");
        put_text(l->out, l->files[side]);
    }
}

static void put_weights(const struct listing *l, const struct diff_row *row)
{
    for (int side = 0; side < 2; side++) {
        PUT(l->out, "<td>");
        if (figures_of(row->sides[side]))
            put_count(l->out, weight_of(l, row->sides[side]));
    }
    if (figures_of(row->sides[0]) || figures_of(row->sides[1]))
        put_change(l->out, weight_of(l, row->sides[0]), weight_of(l, row->sides[1]), true);
    else
        PUT(l->out, "<td>");
}

static void put_side(const struct listing *l, const struct diff_line *line, const char *mark)
{
    if (!line) {
        PUT(l->out, "<td colspan=3>");
        return;
    }
    PUT(l->out, "<th>%lld<td class=\"text %s\"><code>", line->number, mark);
    if (line->text)
        put_part(l->out, line->text, strcspn(line->text, "\n"));
    PUT(l->out, "</code>%s<td class=states>", line->number ? "" : "code that has no line");
    if (l->are_timed && line->figures)
        put_states(l->out, line->figures,
                   share_of(heat_of_entry(line->figures) * l->heaviest, weight_of(l, line)));
}

/* The counters that say why, where they differ. */
static void put_causes(struct bytes *out, const json_t *old, const json_t *new)
{
    static const struct {
        const char *label, *space, *what; /* without a space, `what` is a whole counter */
    } CAUSES[] = {{"instructions", NULL, "warp_instructions"},
                  {"divergent branches", NULL, "divergent_branches"},
                  {"segments", "global", "segments"},
                  {"cache misses", NULL, "cache_misses"},
                  {"passes", "local", "passes"},
                  {"atomics", NULL, "atomic_operations"}};
    PUT(out, "<td class=causes>");
    for (size_t i = 0; old && new && i < COUNT_OF(CAUSES); i++) {
        const char *space = CAUSES[i].space, *what = CAUSES[i].what;
        double before = space ? accesses_of(old, space, what) : counter_of(old, what),
               after = space ? accesses_of(new, space, what) : counter_of(new, what);
        if (before == after || (same_text(what, "cache_misses") && is_timed(old) != is_timed(new)))
            continue;
        PUT(out, "<p>%s ", CAUSES[i].label);
        put_count(out, before);
        PUT(out, " &rarr; ");
        put_count(out, after);
        PUT(out, "</p>");
    }
}

static void put_row(struct listing *l, const struct diff_row *row)
{
    const json_t *old = figures_of(row->sides[0]), *new = figures_of(row->sides[1]);
    bool is_edited = diff_row_is_edited(row);
    put_files(l, row);
    PUT(l->out, old || new || is_edited ? "\n<tr>" : "\n<tr class=cold>");
    put_weights(l, row);
    put_side(l, row->sides[0], is_edited ? "removed" : "");
    put_side(l, row->sides[1], is_edited ? "added" : "");
    put_causes(l->out, old, new);
}

static bool is_shown(const struct diff_lines *match, uint32_t index)
{
    for (uint32_t i = index - MIN(index, CONTEXT); i <= index + CONTEXT && i < match->rows.count;
         i++) {
        const struct diff_row *row = &match->rows.at[i];
        if (diff_row_is_edited(row) || row->sides[0]->figures || row->sides[1]->figures)
            return true;
    }
    return false;
}

static void put_rows(struct listing *l)
{
    for (int side = 0; side < 2; side++)
        EACH (line, l->match.lines[side])
            l->heaviest = MAX(l->heaviest, weight_of(l, line));
    const char *bars = l->are_timed ? "spent on" : "";
    PUT(l->out,
        "<h3>%s, line by line</h3><div class=\"pane compared\" tabindex=0><table><thead><tr><th>old"
        "<th>new<th>change<th>line<th class=left>old source<th class=left>%s<th>line<th "
        "class=left>new source<th class=left>%s<th class=left>counters that differ<tbody>",
        l->are_timed ? "Cycles" : "Warp instructions", bars, bars);
    for (uint32_t i = 0; i < l->match.rows.count; i++)
        if (is_shown(&l->match, i))
            put_row(l, &l->match.rows.at[i]);
        else if (i && is_shown(&l->match, i - 1))
            PUT(l->out, "\n<tr class=cold><td colspan=3><th>&vellip;<td colspan=2><th>&vellip;");
    PUT(l->out, "</table></div>\n");
}

void put_diff_listing(struct bytes *out, const json_t *old, const json_t *new, bool are_timed)
{
    struct listing l = {out, .are_timed = are_timed, .files = {"", ""}};
    if (!diff_lines_match(&l.match, old, new))
        out->failed = true;
    else if (!l.match.lines[0].count || !l.match.lines[1].count)
        PUT(out, "<p class=note>Lines are compared only if both reports are of <code>heddle "
                 "profile</code>.</p>\n");
    else
        put_rows(&l);
    diff_lines_free(&l.match);
}
