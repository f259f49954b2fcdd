/* The charts of a kernel, as SVG. */
#include "report/html/parts.h"

#include <math.h>

/* The plot lies within the picture, with room for the labels of its axes. */
enum { WIDTH = 320, HEIGHT = 185, LEFT = 40, RIGHT = WIDTH - 16, TOP = 24, BOTTOM = HEIGHT - 36 };

struct axis {
    double low, high;
    bool is_logarithmic;
};

struct plot {
    struct bytes *out;
    struct axis x, y;
};

static double fraction(struct axis axis, double value)
{
    double part = axis.is_logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                      : share_of(value - axis.low, axis.high - axis.low);
    return part > 0 ? MIN(part, 1) : 0;
}

static double across(const struct plot *p, double value)
{
    return (double)LEFT + (RIGHT - LEFT) * fraction(p->x, value);
}

static double down(const struct plot *p, double value)
{
    return (double)BOTTOM - (BOTTOM - TOP) * fraction(p->y, value);
}

/* The mark after one, so that an axis has at most six. */
static double next_mark(struct axis axis, double mark)
{
    if (axis.is_logarithmic)
        return mark * pow(10, ceil(log10(axis.high / axis.low) / 5));
    return mark + MAX(exp2(ceil(log2((axis.high - axis.low) / 5))), 1);
}

static void start_plot(const struct plot *p, const char *title, const char *x_label,
                       const char *y_label)
{
    PUT(p->out,
        "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=img "
        "aria-label=\"%s\"><text x=0 y=9>%s</text>",
        title, WIDTH, HEIGHT, title, y_label);
    for (double x = p->x.low; x <= p->x.high * 1.001;) {
        PUT(p->out, "<text x=%.1f y=%d text-anchor=middle>%g</text>", across(p, x), BOTTOM + 14, x);
        x = next_mark(p->x, x);
    }
    for (double y = p->y.low; y <= p->y.high * 1.001;) {
        PUT(p->out,
            "<path class=grid d=\"M%d %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>%g</text>", LEFT,
            down(p, y), RIGHT, LEFT - 5, down(p, y) + 3, y);
        y = next_mark(p->y, y);
    }
    PUT(p->out, "<text x=%d y=%d text-anchor=middle>%s</text>", (LEFT + RIGHT) / 2, HEIGHT - 4,
        x_label);
}

/* The point is the kernel. */
static void end_plot(const struct plot *p, double x, double y)
{
    PUT(p->out,
        "<circle cx=%.1f cy=%.1f r=4.5><title>this kernel: %.3g, "
        "%.3g</title></circle></svg></figure>\n",
        across(p, x), down(p, y), x, y);
}

static double coordinate(const json_t *pair, size_t index)
{
    return json_number_value(json_array_get(pair, index));
}

static const struct curve {
    const char *key, *title, *label;
} CURVES[] = {
    {"registers", "Occupancy against registers", "registers a thread"},
    {"local_bytes", "Occupancy against local memory", "local bytes a group"},
    {"group_size", "Occupancy against the size of a group", "work-items a group"},
};

static void put_curve(struct bytes *out, const json_t *occupancy, const struct curve *curve)
{
    const char *name = curve->key;
    const json_t *curves = json_object_get(occupancy, "thread_curves");
    struct plot p = {out, {0, MAX(json_real_at(occupancy, name), 1)}, {0, 1}};
    EACH_IN (point, curves, name) {
        p.x.high = MAX(p.x.high, coordinate(point, 0));
        p.y.high = MAX(p.y.high, coordinate(point, 1));
    }
    start_plot(&p, curve->title, curve->label, "threads that fit a core");
    PUT(out, "<path class=curve d=\"");
    EACH_IN (point, curves, name)
        PUT(out, point_index ? "H%.1fV%.1f" : "M%.1f %.1f", across(&p, coordinate(point, 0)),
            down(&p, coordinate(point, 1)));
    PUT(out, "H%d\"/>", RIGHT);
    end_plot(&p, json_real_at(occupancy, name), json_real_at(occupancy, "resident_threads"));
}

void put_occupancy(const struct section *s)
{
    const json_t *occupancy = json_object_get(s->kernel, "occupancy");
    const json_t *curves = json_object_get(occupancy, "thread_curves");
    for (const struct curve *curve = CURVES; curve < CURVES + COUNT_OF(CURVES); curve++)
        if (json_array_size(json_object_get(curves, curve->key)))
            put_curve(s->out, occupancy, curve);
}

static struct axis decades(double low, double high)
{
    return (struct axis){pow(10, floor(log10(low))), pow(10, floor(log10(high)) + 1), true};
}

void put_roofline(const struct section *s)
{
    const json_t *roofline = json_object_get(s->kernel, "roofline");
    bool is_real = json_real_at(roofline, "flops") > 0;
    double work = json_real_at(roofline, is_real ? "flops" : "operations"),
           peak = json_real_at(roofline,
                               is_real ? "peak_flops_per_cycle" : "peak_operations_per_cycle"),
           bandwidth = json_real_at(roofline, "peak_bytes_per_cycle"),
           speed = share_of(work, json_real_at(s->kernel, "cycles"));
    if (!(speed > 0 && peak > 0 && bandwidth > 0))
        return;
    double intensity = work / MAX(json_real_at(roofline, "bytes"), 1), ridge = peak / bandwidth;
    struct plot p = {s->out, decades(MIN(intensity, ridge) / 2, MAX(intensity, ridge) * 2)};
    p.y = decades(MIN(speed, p.x.low * bandwidth), MAX(speed, peak));
    start_plot(&p, "Roofline of the machine",
               is_real ? "FLOPs a byte of memory traffic"
                       : "lane instructions a byte of memory traffic",
               is_real ? "FLOPs a cycle" : "lane instructions a cycle");
    PUT(s->out, "<path class=curve d=\"M%d %.1fL%.1f %.1fH%d\"/>", LEFT,
        down(&p, p.x.low * bandwidth), across(&p, ridge), down(&p, peak), RIGHT);
    end_plot(&p, intensity, speed);
}

/* One path for each state, over all slots, keeps the page small. */
static void put_state(struct bytes *out, const json_t *timeline, size_t index, const char *state)
{
    const char mark[] = {(char)('0' + index), '\0'};
    PUT(out, "<path stroke=\"");
    put_colour(out, state);
    PUT(out, "\" d=\"");
    EACH_IN (warp, timeline, "warps") {
        const char *steps = json_is_string(warp) ? json_string_value(warp) : "";
        for (const char *at = steps; (at = strchr(at, *mark)); at += strspn(at, mark))
            PUT(out, "M%td %zu.5h%zu", at - steps, warp_index, strspn(at, mark));
    }
    PUT(out, "\"/>");
}

void put_timeline(const struct section *s)
{
    const json_t *timeline = json_object_get(s->kernel, "timeline"),
                 *warps = json_object_get(timeline, "warps");
    size_t slots = json_array_size(warps), steps = 1;
    if (!slots)
        return;
    EACH_IN (warp, timeline, "warps")
        steps = MAX(steps, json_string_length(warp));
    PUT(s->out,
        "<figure class=timeline><figcaption>Timeline: %zu warp slots of the first core, over ",
        slots);
    put_count(s->out, json_real_at(timeline, "cycles"));
    PUT(s->out,
        " cycles%s</figcaption><svg viewBox=\"0 0 %zu %zu\" preserveAspectRatio=none height=%zu "
        "role=img>",
        json_is_set(s->kernel, "estimated") ? " (an estimate)" : "", steps, slots,
        MIN(slots * 10, 256U));
    EACH_IN (state, timeline, "states")
        put_state(s->out, timeline, state_index,
                  json_is_string(state) ? json_string_value(state) : "");
    PUT(s->out, "</svg>");
    put_legend(s->out, states_of(s->kernel));
    PUT(s->out, "</figure>\n");
}
