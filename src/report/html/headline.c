/* The headline figures of a kernel, as tiles. */
#include "report/html/parts.h"
#include "report/occupancy.h"
#include "report/profile/entry.h"

static void put_count_tile(struct bytes *out, double count, const char *label, const char *mark)
{
    PUT(out, "<p><b>");
    put_count(out, count);
    PUT(out, "</b>%s%s</p>", label, mark);
}

static void put_share_tile(struct bytes *out, const json_t *owner, const char *key,
                           const char *label)
{
    if (json_object_get(owner, key))
        PUT(out, "<p><b>%.0f%%</b>%s</p>", 100 * json_real_at(owner, key), label);
}

static void put_residency(const struct section *s, const json_t *occupancy)
{
    struct bytes *out = s->out;
    if (!json_object_get(occupancy, "limiter"))
        return;
    put_count_tile(out, json_real_at(occupancy, "registers"), "registers a thread", "");
    put_count_tile(out, json_real_at(occupancy, "local_bytes"), "local bytes a group", "");
    json_int_t lanes = json_integer_at(occupancy, "lanes_per_warp");
    PUT(out, "<p><b>%lld of %lld warps</b>", json_integer_at(occupancy, "resident_warps"),
        json_integer_at(occupancy, "slots"));
    if (lanes < json_integer_at(s->kernel, "lanes"))
        PUT(out, "thinned to %lld lanes, ", lanes);
    PUT(out, "fit, limited by ");
    put_text(out, limiter_in_words(json_text_at(occupancy, "limiter")));
    PUT(out, "</p>");
}

void put_headline(const struct section *s)
{
    const json_t *kernel = s->kernel, *occupancy = json_object_get(kernel, "occupancy");
    PUT(s->out, "<div class=tiles>");
    put_count_tile(s->out, weight_of_entry(kernel),
                   is_timed(kernel) ? "cycles" : "warp instructions", estimate_mark(kernel));
    if (is_timed(kernel))
        PUT(s->out, "<p><b>%.3g ms</b>on the device%s</p>", json_real_at(kernel, "seconds") * 1e3,
            estimate_mark(kernel));
    put_share_tile(s->out, kernel, "lane_use", "lanes active");
    put_share_tile(s->out, kernel, "branch_efficiency", "branch efficiency");
    put_share_tile(s->out, kernel, "utilisation", "utilisation");
    put_share_tile(s->out, occupancy, "achieved", "achieved occupancy");
    put_residency(s, occupancy);
    PUT(s->out, "</div>\n");
}
