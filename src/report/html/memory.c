/* The memory chart. Each path is a column from the cores down to a cache or to local memory, and
 * the levels that all share stand below them. */
#include "report/html/parts.h"
#include "report/profile/entry.h"

/* Such as 12.3 MB, in powers of 1000. */
static void put_scaled(struct bytes *out, double amount, const char *unit)
{
    struct scaled scaled = in_thousands(amount);
    PUT(out, "%.3g&nbsp;%s%s", scaled.amount, scaled.prefix, unit);
}

static void put_traffic(const struct section *s, double bytes)
{
    PUT(s->out, "<p><b>");
    put_scaled(s->out, bytes, "B");
    PUT(s->out, "</b>");
    if (json_real_at(s->kernel, "seconds") > 0) {
        PUT(s->out, " at <b>");
        put_scaled(s->out, bytes / json_real_at(s->kernel, "seconds"), "B/s");
        PUT(s->out, "</b>");
    }
    PUT(s->out, "</p>");
}

static void put_requests(const struct section *s, const char *counter, const char *noun)
{
    double count = counter_of(s->kernel, counter);
    if (count <= 0)
        return;
    PUT(s->out, "<p>");
    put_count(s->out, count);
    PUT(s->out, " %s%s</p>", noun, count == 1 ? "" : "s");
}

static void put_gauge(struct bytes *out, double share, const char *label)
{
    PUT(out,
        "<p><b>%.0f%%</b> %s</p><span class=\"bar gauge\"><i style=\"width:%.1f%%\"></i></span>",
        100 * share, label, 100 * MIN(share, 1));
}

static double setting_of(const struct section *s, const char *key)
{
    return json_real_at(json_object_get(s->kernel, "configuration"), key);
}

/* What a box shows, by the names in a kernel's entry. All but the title may be NULL. */
struct box {
    const char *title, *size_key, *unit, *hits, *misses;
};

static void put_box(const struct section *s, struct box box)
{
    double size = box.size_key ? setting_of(s, box.size_key) : 0,
           hits = box.hits ? counter_of(s->kernel, box.hits) : 0,
           misses = box.hits ? counter_of(s->kernel, box.misses) : 0;
    PUT(s->out, "<div class=box><h4>%s", box.title);
    if (size > 0)
        PUT(s->out, " <small>%g&nbsp;KiB</small>", size / 1024);
    PUT(s->out, "</h4>");
    if (hits + misses > 0)
        put_gauge(s->out, hits / (hits + misses), "of reads hit");
    if (box.unit && is_timed(s->kernel))
        put_gauge(s->out, json_real_at(json_object_get(s->kernel, "units"), box.unit), "busy");
    PUT(s->out, "</div>");
}

/* What goes on to the next level. */
static void put_misses(const struct section *s, const char *counter)
{
    PUT(s->out, "<div class=link>");
    put_requests(s, counter, "missed line");
    PUT(s->out, "</div>");
}

static void put_local_path(const struct section *s)
{
    double requests = accesses_of(s->kernel, "local", "requests"),
           passes = accesses_of(s->kernel, "local", "passes");
    if (requests <= 0)
        return;
    PUT(s->out, "<div class=path><div class=link>");
    put_requests(s, "local_load_requests", "load");
    put_requests(s, "local_store_requests", "store");
    PUT(s->out, "<p>%.1f passes each</p>", passes / requests);
    if (json_real_at(s->kernel, "seconds") > 0) {
        PUT(s->out, "<p><b>");
        put_scaled(s->out, passes / json_real_at(s->kernel, "seconds"), " passes/s");
        PUT(s->out, "</b></p>");
    }
    PUT(s->out, "</div>");
    put_box(s, (struct box){"Local memory", .unit = "local_memory"});
    PUT(s->out, "</div>");
}

static void put_global_path(const struct section *s)
{
    double requests = accesses_of(s->kernel, "global", "requests"),
           segments = accesses_of(s->kernel, "global", "segments");
    PUT(s->out, "<div class=path><div class=link>");
    put_requests(s, "global_load_requests", "load");
    put_requests(s, "global_store_requests", "store");
    if (requests > 0) {
        PUT(s->out, "<p>%.1f segments each</p>", segments / requests);
        put_traffic(s, segments * json_real_at(s->kernel, "segment_bytes"));
    }
    put_requests(s, "atomic_operations", "atomic");
    put_requests(s, "image_writes", "image write");
    PUT(s->out, "</div>");
    put_box(s, (struct box){"Data cache", "cache_size", "cache", "cache_hits", "cache_misses"});
    put_misses(s, "cache_misses");
    PUT(s->out, "</div>");
}

static void put_texture_path(const struct section *s)
{
    if (counter_of(s->kernel, "texture_requests") <= 0)
        return;
    PUT(s->out, "<div class=path><div class=link>");
    put_requests(s, "texture_requests", "image read");
    PUT(s->out, "</div>");
    put_box(s, (struct box){"Texture unit", "texture_cache_size", "texture", "texture_hits",
                            "texture_misses"});
    put_misses(s, "texture_misses");
    PUT(s->out, "</div>");
}

static void put_outer_cache(const struct section *s, struct box box)
{
    if (setting_of(s, box.size_key) <= 0)
        return;
    put_box(s, box);
    put_misses(s, box.misses);
}

static void put_memory(const struct section *s)
{
    PUT(s->out, "<div class=box><h4>Memory <small>reads and writes, up to ");
    put_scaled(s->out, setting_of(s, "memory_bytes_per_cycle") * setting_of(s, "clock_mhz") * 1e6,
               "B/s");
    PUT(s->out, "</small></h4>");
    if (is_timed(s->kernel)) {
        put_traffic(s, counter_of(s->kernel, "memory_bytes"));
        put_gauge(s->out, json_real_at(json_object_get(s->kernel, "units"), "memory"), "busy");
    }
    PUT(s->out, "</div>");
}

void put_memory_chart(const struct section *s)
{
    PUT(s->out, "<figure class=memory><figcaption>Memory chart: the requests of warps, and where "
                "they are served</figcaption><div class=box><h4>Cores</h4>");
    put_requests(s, "private_requests", "private request");
    PUT(s->out, "</div><div class=paths>");
    put_global_path(s);
    put_texture_path(s);
    put_local_path(s);
    PUT(s->out, "</div>");
    put_outer_cache(s, (struct box){"L2 cache", "l2_size", NULL, "l2_hits", "l2_misses"});
    put_outer_cache(s, (struct box){"L3 cache", "l3_size", NULL, "l3_hits", "l3_misses"});
    put_memory(s);
    PUT(s->out, "</figure>\n");
}
