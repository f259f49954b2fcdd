#include "report/sweep/table.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

struct sweep_cell sweep_cell(enum figure figure, double amount)
{
    struct sweep_cell cell = {""};
    if (isnan(amount))
        return cell;
    switch (figure_infos[figure].unit) {
    case UNIT_IS_COUNT: snprintf(cell.text, sizeof cell.text, "%.0f", amount); break;
    case UNIT_IS_SECOND: snprintf(cell.text, sizeof cell.text, "%.4f", 1e3 * amount); break;
    case UNIT_IS_SHARE: snprintf(cell.text, sizeof cell.text, "%.0f%%", 100 * amount); break;
    }
    return cell;
}

bool sweep_shows(const struct sweep *sweep, const struct sweep_summary *summary, enum figure figure)
{
    if (!summary->good_count)
        return figure == FIGURE_CYCLES;
    return figure_infos[figure].heading && !isnan(sweep_figure(sweep, summary->best, figure));
}

static int width_of_key(const struct sweep_key *key)
{
    size_t width = strlen(key->name);
    EACH (value, key->values)
        width = MAX(width, strlen(*value));
    return (int)width;
}

static int width_of_figure(const struct sweep *sweep, enum figure figure)
{
    double most = 0;
    EACH_POINT (point, sweep)
        most = fmax(most, sweep_figure(sweep, point, figure));
    return (int)MAX(strlen(figure_infos[figure].heading), strlen(sweep_cell(figure, most).text));
}

/* `widths` has those of the figures, with 0 for one that is not shown, and then of the keys. */
static void append_headings(const struct sweep *sweep, const int *widths, bool is_timed,
                            struct bytes *out)
{
    for (uint32_t i = 0; i < sweep->keys.count; i++)
        bytes_printf(out, "%s%*s", i ? "  " : "", widths[FIGURE_COUNT + i], sweep->keys.at[i].name);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (widths[figure])
            bytes_printf(out, "  %*s", widths[figure], figure_infos[figure].heading);
    bytes_append_text(out, is_timed ? "  bound by\n" : "\n");
}

static void append_row(const struct sweep *sweep, const int *widths, uint32_t point,
                       struct bytes *out)
{
    const char *error = sweep_error(sweep, point);
    for (uint32_t i = 0; i < sweep->keys.count; i++)
        text_print_inline(out, "%s%*s", i ? "  " : "", widths[FIGURE_COUNT + i],
                          sweep_value(sweep, &sweep->keys.at[i], point));
    for (enum figure figure = 0; figure < FIGURE_COUNT && !error; figure++)
        if (widths[figure])
            bytes_printf(out, "  %*s", widths[figure],
                         sweep_cell(figure, sweep_figure(sweep, point, figure)).text);
    if (error)
        text_print_inline(out, "  failed: %s", error);
    else if (sweep->points[point].bound[0])
        text_print_inline(out, "  %s", sweep->points[point].bound);
    bytes_append_text(out, "\n");
}

void sweep_to_table(const struct sweep *sweep, struct bytes *out)
{
    struct sweep_summary summary = sweep_summarize(sweep);
    int *widths = calloc(FIGURE_COUNT + sweep->keys.count, sizeof *widths);
    out->failed |= !widths;
    if (!widths)
        return;
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        widths[figure] = sweep_shows(sweep, &summary, figure) ? width_of_figure(sweep, figure) : 0;
    for (uint32_t i = 0; i < sweep->keys.count; i++)
        widths[FIGURE_COUNT + i] = width_of_key(&sweep->keys.at[i]);
    append_headings(sweep, widths, summary.measure == FIGURE_CYCLES, out);
    EACH_POINT (point, sweep)
        append_row(sweep, widths, point, out);
    free(widths);
}

/* As RFC 4180 has it. What a spreadsheet would take for a formula gets an apostrophe before it. */
static void append_field(struct bytes *out, const char *text)
{
    char first = text[strspn(text, " \t\r")];
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    bytes_printf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (; *text; text++)
        bytes_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    bytes_append_text(out, quote);
}

static void append_record(const struct sweep *sweep, uint32_t point, struct bytes *out)
{
    const struct sweep_point *result = &sweep->points[point];
    const char *error = sweep_error(sweep, point);
    EACH (key, sweep->keys) {
        append_field(out, sweep_value(sweep, key, point));
        bytes_append_text(out, ",");
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        double amount = sweep_figure(sweep, point, figure);
        if (!isnan(amount))
            bytes_printf(out, figure_infos[figure].unit == UNIT_IS_COUNT ? "%.0f" : "%.6g", amount);
        bytes_append_text(out, ",");
    }
    bool is_timed = !isnan(sweep_figure(sweep, point, FIGURE_CYCLES));
    append_field(out, is_timed ? result->bound : "");
    bytes_printf(out, ",%s,", !is_timed ? "" : result->is_estimate ? "true" : "false");
    append_field(out, error ? error : "");
    bytes_append_text(out, "\n");
}

#define LAST_COLUMNS "bound,estimated,error\n"

void sweep_to_csv(const struct sweep *sweep, struct bytes *out)
{
    EACH (key, sweep->keys)
        bytes_printf(out, "%s,", key->name);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        bytes_printf(out, "%s,", figure_infos[figure].name);
    bytes_append_text(out, LAST_COLUMNS);
    EACH_POINT (point, sweep)
        append_record(sweep, point, out);
}

bool sweep_is_csv(const char *text)
{
    const char *end = strstr(text, "," LAST_COLUMNS);
    return end && end < strchr(text, '\n');
}
