/* The parts of a page. Whatever comes from a report goes through put_text, or is a number. */
#pragma once

#include "base/bytes.h"
#include "report/json.h"
#include "report/sweep/sweep.h"

/* One entry of a report's `kernels`. */
struct section {
    struct bytes *out;
    const json_t *kernel, *sources;
    size_t number; /* the start of its anchors */
};

struct sweep_view {
    struct bytes *out;
    const struct sweep *sweep;
    struct sweep_summary summary;
};

/* The kernels that matter most get a section each. */
enum { MOST_SECTIONS = 24 };

#define PUT(out, ...) bytes_printf(out, __VA_ARGS__)

/* markup.c */
/* All up to the first heading. By its title, heddle knows a page that it may replace. */
void put_head(struct bytes *out, const char *heading, bool has_estimates);
void put_text(struct bytes *out, const char *text);
void put_part(struct bytes *out, const char *text, size_t length);
/* With commas between thousands. */
void put_count(struct bytes *out, double count);
/* 0 if there is no whole. */
double share_of(double part, double whole);
/* Underscores become spaces. */
void put_name(struct bytes *out, const char *name);
/* A link to the line that a line, an instruction or a piece of advice names, if any. */
void put_place(const struct section *s, const json_t *entry);
/* Empty unless its cycles are an estimate. */
const char *estimate_mark(const json_t *entry);

/* An amount that three digits can show, and its prefix, such as "k". */
struct scaled {
    double amount;
    const char *prefix;
};

struct scaled in_thousands(double amount);

/* The name of the line of such an entry within the page. */
struct anchor {
    char text[64];
};

struct anchor anchor_of(const struct section *s, const json_t *entry);

/* states.c */
/* The CSS colour of a warp's state: "issue", or a reason to stall. */
void put_colour(struct bytes *out, const char *state);
unsigned states_of(const json_t *entry); /* a bit for each in which it has spent cycles */
void put_legend(struct bytes *out, unsigned states);
/* The warp cycles of a kernel, a line or an instruction by state, as long as their share of
 * `whole`. */
void put_states(struct bytes *out, const json_t *entry, double whole);
void put_stalls(const struct section *s);

/* headline.c */
void put_headline(const struct section *s);

/* memory.c */
void put_memory_chart(const struct section *s);

/* listing.c */
void put_listing(const struct section *s);

/* maps.c */
void put_lane_maps(const struct section *s);
void put_access_maps(const struct section *s);

/* charts.c */
void put_occupancy(const struct section *s);
void put_roofline(const struct section *s);
void put_timeline(const struct section *s);

/* sweep_charts.c. Some point must have succeeded. */
void put_key_plot(const struct sweep_view *v, const struct sweep_key *key);
void put_heat_map(const struct sweep_view *v, const struct sweep_key *rows,
                  const struct sweep_key *columns);
