#include "report/diff/diff.h"

#include "base/input.h"
#include "base/text.h"
#include "report/profile/entry.h"

#include <math.h>

enum { MOST_LINES = 5, LABEL_WIDTH = 44 };

/* A line goes by its text where that is at hand, since an edit moves the lines below it. */
static void add_line(json_t *lines, const json_t *line, const json_t *sources)
{
    json_int_t number = json_integer_at(line, "line");
    const char *source = source_of_entry(line, sources),
               *text = source ? text_find_line(source, (uint64_t)number) : NULL;
    text = text ? text + strspn(text, " \t") : "";
    struct bytes name = {0};
    bytes_append(&name, text, strcspn(text, "\r\n"));
    if (!name.size)
        bytes_printf(&name, "%s:%lld", json_text_at(line, "file"), number);
    json_add_real(lines, bytes_text(&name), json_real_at(line, "cycles"));
    bytes_free(&name);
}

static bool add_launch(json_t *summed, json_t *launch)
{
    json_t *counters = json_object_get(launch, "counters");
    if (!json_is_string(json_object_get(launch, "kernel")) || !json_is_object(counters))
        return false;
    json_t *figures = json_member(
        json_member(json_member(summed, "kernels"), json_text_at(launch, "kernel")), "figures");
    json_member(json_member(summed, "machines"), json_text_at(launch, "machine"));
    json_add_real(figures, "launches", 1);
    if (json_object_get(launch, "cycles"))
        json_add_real(figures, "cycles", json_real_at(launch, "cycles"));
    if (json_is_true(json_object_get(launch, "estimated")))
        json_member(summed, "estimated");
    if (json_is_false(json_object_get(launch, "completed")))
        json_add_real(figures, "unfinished launches", 1);
    EACH_MEMBER (name, amount, counters)
        json_add_real(figures, name, json_number_value(amount));
    return true;
}

/* `entries` are launches, or a profile's kernels. */
static void add_lines(json_t *summed, const json_t *entries, json_t *sources)
{
    EACH_ITEM (entry, entries) {
        json_t *kernel =
            json_object_get(json_member(summed, "kernels"), json_text_at(entry, "kernel"));
        if (!json_object_get(kernel, "entries"))
            json_object_update_new(kernel, json_pack("{s[] sO*}", "entries", "sources", sources));
        json_array_append(json_object_get(kernel, "entries"), entry);
        EACH_IN (line, entry, "lines")
            add_line(json_member(kernel, "lines"), line, sources);
    }
}

static bool sum_report(json_t *summed, const json_t *report, struct diag *diag)
{
    const json_t *launches = json_object_get(report, "launches"),
                 *kernels = json_object_get(report, "kernels");
    if (!json_is_array(launches) || json_integer_at(report, "format") < 1)
        return FAIL(diag, "this is no report of `heddle profile --json`");
    if (json_integer_at(report, "format") > 1)
        return FAIL(diag, "its format is %lld, and this heddle knows only 1",
                    json_integer_at(report, "format"));
    EACH_ITEM (launch, launches)
        if (!add_launch(summed, launch))
            return FAIL(diag, "launch %zu has no kernel, or no counters", launch_index);
    add_lines(summed, json_array_size(kernels) ? kernels : launches,
              json_object_get(report, "sources"));
    if (json_is_true(json_object_get(report, "incomplete")))
        json_member(summed, "incomplete");
    return true;
}

static json_t *parse_json(const char *path, const char *text, struct diag *diag)
{
    json_error_t error;
    json_t *json = json_loads(text, 0, &error);
    if (json)
        return json;
    if (json_error_code(&error) == json_error_stack_overflow)
        diag_set(diag, "JSON may nest at most %d deep", JSON_PARSER_MAX_DEPTH);
    else
        diag_set(diag, "this is no JSON: %s", error.text);
    diag_locate(diag, "%s:%d:%d", path, error.line, error.column);
    return NULL;
}

json_t *diff_read(const char *path, struct diag *diag)
{
    struct bytes text = {0};
    json_t *report =
        input_read_text(path, &text, diag) ? parse_json(path, bytes_text(&text), diag) : NULL;
    bytes_free(&text);
    json_t *summed = json_object();
    bool is_read = report && (sum_report(summed, report, diag) || FAIL_AT(diag, "%s", path));
    json_decref(report);
    if (is_read)
        return summed;
    json_decref(summed);
    return NULL;
}

static bool has_cycles(json_t *summed)
{
    EACH_MEMBER (name, kernel, json_member(summed, "kernels"))
        if (!json_object_get(json_object_get(kernel, "figures"), "cycles"))
            return false;
    return true;
}

const char *diff_measure(json_t *old, json_t *new)
{
    return has_cycles(old) && has_cycles(new) ? "cycles" : "warp_instructions";
}

bool diff_is_estimate(json_t *old, json_t *new)
{
    return has_cycles(old) && has_cycles(new) &&
           (json_object_get(old, "estimated") || json_object_get(new, "estimated"));
}

const char *diff_flaw(json_t *summed, json_t *other)
{
    if (json_object_get(summed, "incomplete"))
        return "is incomplete";
    if (!json_object_size(json_member(summed, "kernels")))
        return "has no launch";
    return !has_cycles(summed) && has_cycles(other) &&
                   json_object_size(json_member(other, "kernels"))
               ? "lacks the cycles that the other has"
               : NULL;
}

static double percent_of(double old, double new)
{
    return new == old ? 0 : 100 * (new - old) / old;
}

static void describe_row(const char *indent, const char *label, double old, double new,
                         struct bytes *out)
{
    /* A character takes one column, and may take several bytes. */
    int room = LABEL_WIDTH - (int)strlen(indent), length = 0;
    for (; label[length] && (room > 0 || (label[length] & 0xc0) == 0x80); length++)
        room -= (label[length] & 0xc0) != 0x80;
    text_print_inline(out, "%s%.*s%*s %14.0f %14.0f ", indent, length, label, room, "", old, new);
    if (old == new)
        bytes_printf(out, "%9s\n", "same");
    else if (old == 0 || new == 0)
        bytes_printf(out, "%9s\n", old == 0 ? "new" : "gone");
    else
        bytes_printf(out, "%+8.1f%%\n", percent_of(old, new));
}

/* All that differ, in the order of the reports. */
static change_list changes_of(json_t *old, json_t *new, struct bytes *out)
{
    change_list changes = {0};
    for (int is_new = 0; is_new < 2; is_new++)
        EACH_MEMBER (name, amount, is_new ? new : old) {
            struct change change = {name, json_real_at(old, name), json_real_at(new, name)};
            if (change.old != change.new && !(is_new && json_object_get(old, name)))
                out->failed |= !ARRAY_PUSH(changes, change);
        }
    return changes;
}

static int greatest_first(const void *a, const void *b)
{
    const struct change *left = a, *right = b;
    double excess = fabs(right->new - right->old) - fabs(left->new - left->old);
    return excess != 0 ? (excess > 0) - (excess < 0) : strcmp(left->name, right->name);
}

struct comparison {
    const char *measure;
    struct growth worst;
    double old_total, new_total;
    struct bytes *out;
};

static void note_growth(struct comparison *c, const char *of, double old, double new)
{
    if (percent_of(old, new) > c->worst.percent)
        c->worst = (struct growth){of, c->measure, percent_of(old, new)};
}

static void compare_lines(json_t *old, json_t *new, struct bytes *out)
{
    change_list lines = changes_of(old, new, out);
    if (lines.count)
        qsort(lines.at, lines.count, sizeof *lines.at, greatest_first);
    lines.count = MIN(lines.count, MOST_LINES);
    EACH (change, lines)
        describe_row("  | ", change->name, change->old, change->new, out);
    ARRAY_FREE(lines);
}

/* Beside a plain run, most of a profile's figures have nothing to be compared with. */
change_list diff_figures(const struct kernel_pair *pair, const char *measure, struct bytes *out)
{
    json_t *before = json_object_get(pair->old, "figures"),
           *after = json_object_get(pair->new, "figures");
    change_list figures = changes_of(before, after, out);
    uint32_t kept = 0;
    EACH (change, figures)
        if (!same_text(change->name, measure) &&
            (same_text(measure, "cycles") ||
             (json_object_get(before, change->name) && json_object_get(after, change->name))))
            figures.at[kept++] = *change;
    figures.count = kept;
    return figures;
}

static void compare_kernel(struct comparison *c, const struct kernel_pair *pair)
{
    double old = json_real_at(json_object_get(pair->old, "figures"), c->measure),
           new = json_real_at(json_object_get(pair->new, "figures"), c->measure);
    if (pair->old_name)
        bytes_printf(c->out, "in place of %s:\n", pair->old_name);
    describe_row("", pair->name, old, new, c->out);
    c->old_total += old;
    c->new_total += new;
    if (!pair->old || !pair->new)
        return;
    note_growth(c, pair->name, old, new);

    change_list figures = diff_figures(pair, c->measure, c->out);
    EACH (change, figures)
        describe_row("  ", change->name, change->old, change->new, c->out);
    ARRAY_FREE(figures);
    if (same_text(c->measure, "cycles"))
        compare_lines(json_object_get(pair->old, "lines"), json_object_get(pair->new, "lines"),
                      c->out);
}

/* The name of the one kernel that `others` lacks; NULL if there are none, or several. */
static const char *odd_one(json_t *kernels, const json_t *others)
{
    const char *odd = NULL;
    size_t count = 0;
    EACH_MEMBER (name, kernel, kernels)
        if (!json_object_get(others, name) && !count++)
            odd = name;
    return count == 1 ? odd : NULL;
}

kernel_pairs diff_pair_kernels(json_t *old, json_t *new, struct bytes *out)
{
    json_t *before = json_member(old, "kernels"), *after = json_member(new, "kernels");
    const char *was = odd_one(before, after), *is = odd_one(after, before);
    kernel_pairs pairs = {0};
    EACH_MEMBER (name, kernel, after) {
        const char *old_name = name == is ? was : NULL;
        struct kernel_pair pair = {name, old_name,
                                   json_object_get(before, old_name ? old_name : name), kernel};
        out->failed |= !ARRAY_PUSH(pairs, pair);
    }
    EACH_MEMBER (name, kernel, before)
        if (!json_object_get(after, name) && !(was && is))
            out->failed |= !ARRAY_PUSH(pairs, (struct kernel_pair){name, .old = kernel});
    return pairs;
}

void diff_name_machines(json_t *summed, struct bytes *out)
{
    const char *separator = "";
    EACH_MEMBER (name, unused, json_member(summed, "machines")) {
        bytes_printf(out, "%s%s", separator, name);
        separator = " and ";
    }
}

static void describe_head(json_t *old, json_t *new, const char *measure, struct bytes *out)
{
    if (!json_equal(json_member(old, "machines"), json_member(new, "machines")) &&
        json_object_size(json_member(old, "machines")) &&
        json_object_size(json_member(new, "machines"))) {
        bytes_append_text(out, "The old report is of ");
        diff_name_machines(old, out);
        bytes_append_text(out, ", and the new one of ");
        diff_name_machines(new, out);
        bytes_append_text(out, ".\n");
    }
    bytes_printf(out, "%-*s %14s %14s %9s\n", LABEL_WIDTH,
                 diff_is_estimate(old, new) ? "cycles (estimates)" : measure, "old", "new",
                 "change");
}

struct growth diff_describe(json_t *old, json_t *new, struct bytes *out)
{
    struct comparison c = {diff_measure(old, new), {.percent = -INFINITY}, .out = out};
    describe_head(old, new, c.measure, out);
    kernel_pairs pairs = diff_pair_kernels(old, new, out);
    EACH (pair, pairs)
        compare_kernel(&c, pair);
    ARRAY_FREE(pairs);
    describe_row("", "total", c.old_total, c.new_total, out);
    note_growth(&c, "the total", c.old_total, c.new_total);
    return c.worst;
}
