/* The charts of a sweep, as SVG. A key's values stand evenly spaced, in the order in which they
 * were given, since they need not be numbers. */
#include "report/html/parts.h"

#include <math.h>
#include <stdio.h>

/* A chart lies within its picture, with room for the labels of its axes. */
enum { WIDTH = 360, HEIGHT = 230, LEFT = 56, RIGHT = WIDTH - 12, TOP = 10, BOTTOM = HEIGHT - 36 };
enum { LONGEST_LABEL = 14, LONGEST_ROW_LABEL = 6, MOST_LARGE_DOTS = 50 };
static const double LETTER_WIDTH = 6, LINE_HEIGHT = 12, WIDTH_OF_AMOUNT = 27;

/* Of the measure, over the points that share some values. Both are NAN if all of those failed. */
struct range {
    double least, most;
};

/* A range for each value of `columns`, and that for each value of `rows` unless it is NULL. The
 * caller frees them. */
static struct range *gather_ranges(const struct sweep_view *v, const struct sweep_key *rows,
                                   const struct sweep_key *columns)
{
    size_t count = (size_t)(rows ? rows->values.count : 1) * columns->values.count;
    struct range *ranges = calloc(count, sizeof *ranges);
    v->out->failed |= !ranges;
    if (!ranges)
        return NULL;
    for (size_t i = 0; i < count; i++)
        ranges[i] = (struct range){NAN, NAN};
    EACH_POINT (point, v->sweep) {
        uint32_t row = rows ? sweep_choice(v->sweep, rows, point) : 0;
        struct range *range =
            &ranges[row * columns->values.count + sweep_choice(v->sweep, columns, point)];
        double amount = sweep_figure(v->sweep, point, v->summary.measure);
        *range = (struct range){fmin(range->least, amount), fmax(range->most, amount)};
    }
    return ranges;
}

/* In three digits, as 12.3k. */
static void put_amount(struct bytes *out, double amount)
{
    struct scaled scaled = in_thousands(amount);
    PUT(out, "%.3g%s", scaled.amount, scaled.prefix);
}

/* One that is too long is cut between two characters. */
static void put_label(struct bytes *out, const char *text, size_t longest)
{
    bool is_cut = strlen(text) > longest;
    size_t length = is_cut ? longest - 1 : strlen(text);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    put_part(out, text, length);
    PUT(out, "%s</text>", is_cut ? "&hellip;" : "");
}

static double column_width(const struct sweep_key *key)
{
    return (double)(RIGHT - LEFT) / key->values.count;
}

static double across(const struct sweep_key *key, uint32_t choice)
{
    return (double)LEFT + column_width(key) * (choice + 0.5);
}

/* Labels as many values as have room. */
static void put_column_labels(struct bytes *out, const struct sweep_key *key)
{
    size_t longest = 1;
    EACH (value, key->values)
        longest = MAX(longest, MIN(strlen(*value), LONGEST_LABEL));
    uint32_t step = (uint32_t)ceil((double)(longest + 1) * LETTER_WIDTH / column_width(key));
    for (uint32_t i = 0; i < key->values.count; i += step) {
        PUT(out, "<text x=%.1f y=%d text-anchor=middle>", across(key, i), BOTTOM + 14);
        put_label(out, key->values.at[i], LONGEST_LABEL);
    }
    PUT(out, "<text x=%d y=%d text-anchor=middle>%s</text>", (LEFT + RIGHT) / 2, HEIGHT - 4,
        key->name);
}

static void start_chart(const struct sweep_view *v, const char *kind, const struct sweep_key *rows,
                        const struct sweep_key *columns)
{
    PUT(v->out,
        "<figure class=%s><figcaption>%s by %s%s%s</figcaption>"
        "<svg viewBox=\"0 0 %d %d\" role=img>",
        kind, figure_infos[v->summary.measure].heading, rows ? rows->name : "", rows ? " and " : "",
        columns->name, WIDTH, HEIGHT);
    put_column_labels(v->out, columns);
}

/* The same for all plots of a page, so that they can be compared. */
struct scale {
    double low, step; /* its marks are low + i * step, in decades if it is logarithmic */
    unsigned steps;
    bool is_logarithmic;
};

static struct scale choose_scale(const struct sweep_view *v)
{
    static const double MOST_STEPS = 5, WIDEST_LINEAR_RATIO = 30;
    double least = sweep_figure(v->sweep, v->summary.best, v->summary.measure),
           most = fmax(sweep_figure(v->sweep, v->summary.worst, v->summary.measure), MOST_STEPS);
    if (least >= 1 && most > WIDEST_LINEAR_RATIO * least) {
        double low = floor(log10(least));
        return (struct scale){low, 1, (unsigned)ceil(log10(most) - low), true};
    }
    double decade = pow(10, floor(log10(most / MOST_STEPS))), rest = most / MOST_STEPS / decade;
    double step = decade * (rest <= 1 ? 1 : rest <= 2 ? 2 : rest <= 5 ? 5 : 10);
    return (struct scale){0, step, (unsigned)ceil(most / step)};
}

static double down(struct scale scale, double amount)
{
    double steps = ((scale.is_logarithmic ? log10(amount) : amount) - scale.low) / scale.step;
    return (double)BOTTOM - (BOTTOM - TOP) * steps / scale.steps;
}

static void put_scale(struct bytes *out, struct scale scale)
{
    for (unsigned i = 0; i <= scale.steps; i++) {
        double mark = scale.low + i * scale.step;
        double amount = scale.is_logarithmic ? pow(10, mark) : mark, y = down(scale, amount);
        PUT(out, "<path class=grid d=\"M%d %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>", LEFT, y,
            RIGHT, LEFT - 5, y + 3);
        put_amount(out, amount);
        PUT(out, "</text>");
    }
}

/* The band and the line over the values from `first` to before `end`, none of which has failed. */
static void put_stretch(struct bytes *out, struct scale scale, const struct sweep_key *key,
                        const struct range *ranges, uint32_t first, uint32_t end)
{
    PUT(out, "<path class=band d=\"M");
    for (uint32_t i = first; i < end; i++)
        PUT(out, "%.1f %.1f ", across(key, i), down(scale, ranges[i].most));
    for (uint32_t i = end; i-- > first;)
        PUT(out, "%.1f %.1f ", across(key, i), down(scale, ranges[i].least));
    PUT(out, "z\"/><path class=curve d=\"M");
    for (uint32_t i = first; i < end; i++)
        PUT(out, "%.1f %.1f ", across(key, i), down(scale, ranges[i].least));
    PUT(out, "\"/>");
}

static void put_dot(struct bytes *out, struct scale scale, const struct sweep_key *key,
                    uint32_t choice, struct range range)
{
    if (isnan(range.least)) {
        PUT(out, "<text class=bad x=%.1f y=%d text-anchor=middle>&times;</text>",
            across(key, choice), BOTTOM - 3);
        return;
    }
    PUT(out, "<circle cx=%.1f cy=%.1f r=%d><title>%s=", across(key, choice),
        down(scale, range.least), key->values.count > MOST_LARGE_DOTS ? 1 : 3, key->name);
    put_text(out, key->values.at[choice]);
    PUT(out, ": ");
    put_count(out, range.least);
    if (range.most > range.least) {
        PUT(out, " to ");
        put_count(out, range.most);
    }
    PUT(out, "</title></circle>");
}

void put_key_plot(const struct sweep_view *v, const struct sweep_key *key)
{
    struct range *ranges = gather_ranges(v, NULL, key);
    if (!ranges)
        return;
    struct scale scale = choose_scale(v);
    start_chart(v, "plot", NULL, key);
    put_scale(v->out, scale);
    for (uint32_t first = 0, end; first < key->values.count; first = end + 1) {
        for (end = first; end < key->values.count && !isnan(ranges[end].least);)
            end++;
        if (end > first)
            put_stretch(v->out, scale, key, ranges, first, end);
    }
    for (uint32_t i = 0; i < key->values.count; i++)
        put_dot(v->out, scale, key, i, ranges[i]);
    PUT(v->out, "</svg></figure>\n");
    free(ranges);
}

struct heat_map {
    struct bytes *out;
    const struct sweep_key *rows, *columns;
    struct range span; /* of its cells */
};

static double row_height(const struct sweep_key *rows)
{
    return (double)(BOTTOM - TOP) / rows->values.count;
}

/* The first row is the lowest, as on an axis. */
static double middle_of_row(const struct sweep_key *rows, uint32_t row)
{
    return (double)BOTTOM - row_height(rows) * (row + 0.5);
}

static void put_row_labels(struct bytes *out, const struct sweep_key *rows)
{
    uint32_t step = (uint32_t)ceil(LINE_HEIGHT / row_height(rows));
    for (uint32_t row = 0; row < rows->values.count; row += step) {
        PUT(out, "<text x=%d y=%.1f text-anchor=end>", LEFT - 5, middle_of_row(rows, row) + 3);
        put_label(out, rows->values.at[row], LONGEST_ROW_LABEL);
    }
    PUT(out, "<text transform=\"translate(9 %d)rotate(-90)\" text-anchor=middle>%s</text>",
        (TOP + BOTTOM) / 2, rows->name);
}

/* Leaves its tag open. */
static void start_rectangle(const struct heat_map *map, uint32_t row, uint32_t column)
{
    double width = column_width(map->columns), height = row_height(map->rows);
    PUT(map->out, "<rect x=%.6g y=%.6g width=%.4g height=%.4g ",
        across(map->columns, column) - width / 2, middle_of_row(map->rows, row) - height / 2, width,
        height);
}

/* Its colour goes by ratios. */
static void put_cell(const struct heat_map *map, uint32_t row, uint32_t column, double amount)
{
    struct bytes *out = map->out;
    double coolest = log1p(map->span.least);
    start_rectangle(map, row, column);
    if (isnan(amount))
        PUT(out, "class=failed>");
    else
        PUT(out, "fill-opacity=%.2f>",
            0.06 + 0.74 * share_of(log1p(amount) - coolest, log1p(map->span.most) - coolest));
    PUT(out, "<title>%s=", map->rows->name);
    put_text(out, map->rows->values.at[row]);
    PUT(out, " %s=", map->columns->name);
    put_text(out, map->columns->values.at[column]);
    PUT(out, isnan(amount) ? ": failed" : ": ");
    if (!isnan(amount))
        put_count(out, amount);
    PUT(out, "</title></rect>");
    if (isnan(amount) || column_width(map->columns) < WIDTH_OF_AMOUNT ||
        row_height(map->rows) < LINE_HEIGHT)
        return;
    PUT(out, "<text class=amount x=%.1f y=%.1f>", across(map->columns, column),
        middle_of_row(map->rows, row) + 3);
    put_amount(out, amount);
    PUT(out, "</text>");
}

void put_heat_map(const struct sweep_view *v, const struct sweep_key *rows,
                  const struct sweep_key *columns)
{
    struct range *cells = gather_ranges(v, rows, columns);
    if (!cells)
        return;
    uint32_t width = columns->values.count, count = rows->values.count * width;
    struct heat_map map = {v->out, rows, columns, {NAN, NAN}};
    for (uint32_t i = 0; i < count; i++)
        map.span = (struct range){fmin(map.span.least, cells[i].least),
                                  fmax(map.span.most, cells[i].least)};
    start_chart(v, "heat", rows, columns);
    put_row_labels(v->out, rows);
    for (uint32_t i = 0; i < count; i++)
        put_cell(&map, i / width, i % width, cells[i].least);
    start_rectangle(&map, sweep_choice(v->sweep, rows, v->summary.best),
                    sweep_choice(v->sweep, columns, v->summary.best));
    PUT(v->out, "class=best></rect></svg><p class=legend>");
    put_count(v->out, map.span.least);
    PUT(v->out, " <i class=ramp></i>");
    put_count(v->out, map.span.most);
    PUT(v->out, "</p></figure>\n");
    free(cells);
}
