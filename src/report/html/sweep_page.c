/* The order of a sweep's page, and its table. */
#include "report/html/sweep_page.h"

#include "base/text.h"
#include "report/html/parts.h"
#include "report/sweep/table.h"

#include <math.h>

enum { MOST_ROWS = 5000 };

static void put_command(const struct sweep_view *v)
{
    PUT(v->out, "<p class=command><code>heddle");
    for (char **word = v->sweep->words; *word; word++) {
        PUT(v->out, " ");
        put_text(v->out, *word);
    }
    PUT(v->out, "</code></p>\n");
}

static void put_extreme(const struct sweep_view *v, const char *label, uint32_t point)
{
    struct bytes name = {0};
    sweep_name_point(v->sweep, point, &name);
    PUT(v->out, "<p><b>");
    put_count(v->out, sweep_figure(v->sweep, point, v->summary.measure));
    PUT(v->out, "</b>%s %s, at ", label, figure_infos[v->summary.measure].heading);
    put_text(v->out, bytes_text(&name));
    PUT(v->out, "</p>");
    v->out->failed |= name.failed;
    bytes_free(&name);
}

static void put_tiles(const struct sweep_view *v)
{
    uint32_t failed_count = 0;
    EACH_POINT (point, v->sweep)
        failed_count += sweep_error(v->sweep, point) != NULL;
    PUT(v->out, "<div class=tiles><p><b>");
    put_count(v->out, v->sweep->point_count);
    PUT(v->out, "</b>point%s</p>", PLURAL(v->sweep->point_count));
    if (failed_count) {
        PUT(v->out, "<p><b class=bad>");
        put_count(v->out, failed_count);
        PUT(v->out, "</b>failed</p>");
    }
    if (v->summary.good_count) {
        put_extreme(v, "fewest", v->summary.best);
        put_extreme(v, "most", v->summary.worst);
    }
    PUT(v->out, "</div>\n");
}

static void put_plots(const struct sweep_view *v)
{
    PUT(v->out, "<section><h2>Each key</h2>");
    if (v->sweep->keys.count > 1)
        PUT(v->out,
            "<p class=note>The line is the best point with that value, and the band reaches "
            "to the worst.</p>");
    PUT(v->out, "<div class=\"cards charts\">\n");
    EACH (key, v->sweep->keys)
        put_key_plot(v, key);
    PUT(v->out, "</div></section>\n");
}

static void put_heat_maps(const struct sweep_view *v)
{
    uint32_t varied_count = 0;
    EACH (key, v->sweep->keys)
        varied_count += key->values.count > 1;
    if (varied_count < 2)
        return;
    PUT(v->out, "<section><h2>Each pair of keys</h2><p class=note>A cell is the best point with "
                "those two values. A stronger colour is worse, a frame marks the best cell, and a "
                "grey one has only failed points.</p><div class=\"cards charts\">\n");
    EACH (rows, v->sweep->keys)
        EACH (columns, v->sweep->keys)
            if (rows < columns && rows->values.count > 1 && columns->values.count > 1)
                put_heat_map(v, rows, columns);
    PUT(v->out, "</div></section>\n");
}

static void put_figures(const struct sweep_view *v, uint32_t point)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!sweep_shows(v->sweep, &v->summary, figure))
            continue;
        double amount = sweep_figure(v->sweep, point, figure);
        PUT(v->out, "<td>");
        if (figure_infos[figure].unit == UNIT_IS_COUNT && !isnan(amount))
            put_count(v->out, amount);
        else
            put_text(v->out, sweep_cell(figure, amount).text);
    }
    PUT(v->out, "<td class=left>");
    put_text(v->out, v->sweep->points[point].bound);
}

static void put_row(const struct sweep_view *v, uint32_t point)
{
    const char *error = sweep_error(v->sweep, point);
    PUT(v->out, v->summary.good_count && point == v->summary.best ? "\n<tr class=best>" : "\n<tr>");
    EACH (key, v->sweep->keys) {
        PUT(v->out, "<td>");
        put_text(v->out, sweep_value(v->sweep, key, point));
    }
    if (!error) {
        put_figures(v, point);
        return;
    }
    PUT(v->out, "<td class=why colspan=%d>", FIGURE_COUNT);
    put_text(v->out, error);
}

static void put_table(const struct sweep_view *v)
{
    PUT(v->out, "<section><h2>Each point</h2><div class=wide><table class=points><thead><tr>");
    EACH (key, v->sweep->keys) {
        PUT(v->out, "<th>");
        put_text(v->out, key->name);
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (sweep_shows(v->sweep, &v->summary, figure))
            PUT(v->out, "<th>%s", figure_infos[figure].heading);
    PUT(v->out, "<th class=left>%s<tbody>", v->summary.measure == FIGURE_CYCLES ? "bound by" : "");
    for (uint32_t point = 0; point < MIN(v->sweep->point_count, MOST_ROWS); point++)
        put_row(v, point);
    PUT(v->out, "</table></div>\n");
    if (v->sweep->point_count > MOST_ROWS)
        PUT(v->out, "<p>These are the first %d points. --csv has them all.</p>\n", MOST_ROWS);
    PUT(v->out, "</section>\n");
}

void sweep_page_write(const struct sweep *sweep, struct bytes *out)
{
    struct sweep_view v = {out, sweep, sweep_summarize(sweep)};
    put_head(out, "heddle sweep", v.summary.has_estimates);
    put_command(&v);
    put_tiles(&v);
    if (v.summary.good_count) {
        put_plots(&v);
        put_heat_maps(&v);
    }
    put_table(&v);
    PUT(out, "</html>\n");
}
