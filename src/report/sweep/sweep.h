/* The points of a sweep, which are all combinations of some machine keys, and what each gave. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"

enum figure {
    FIGURE_CYCLES,
    FIGURE_SECONDS,
    FIGURE_LAUNCHES,
    FIGURE_WARP_INSTRUCTIONS,
    FIGURE_LANE_USE,
    FIGURE_UTILISATION,
    FIGURE_OCCUPANCY,
    FIGURE_MEMORY_BYTES,
    FIGURE_COUNT
};

struct figure_info {
    const char *name;    /* for programs */
    const char *heading; /* for people; NULL if their tables leave it out */
    enum { UNIT_IS_COUNT, UNIT_IS_SECOND, UNIT_IS_SHARE } unit;
};

extern const struct figure_info figure_infos[FIGURE_COUNT];

struct sweep_key {
    char *name;
    ARRAY(const char *) values; /* as they were typed; they lie in the name's allocation */
};

struct sweep_point {
    bool is_finished, is_estimate;
    double figures[FIGURE_COUNT]; /* NAN for one that the profile does not have */
    char bound[16];               /* the verdict on its longest kernel */
    char *error;                  /* why it has failed, or NULL */
};

struct sweep {
    char **words; /* of its command line, from the verb to a final NULL */
    ARRAY(struct sweep_key) keys;
    struct sweep_point *points; /* the last key changes fastest */
    uint32_t point_count;
};

#define EACH_POINT(point, sweep) for (uint32_t point = 0; (point) < (sweep)->point_count; (point)++)

void sweep_free(struct sweep *sweep);

/* Which of a key's values a point has, and that value. */
uint32_t sweep_choice(const struct sweep *sweep, const struct sweep_key *key, uint32_t point);
const char *sweep_value(const struct sweep *sweep, const struct sweep_key *key, uint32_t point);

/* Appends "cores=2 lanes=8". */
void sweep_name_point(const struct sweep *sweep, uint32_t point, struct bytes *out);

/* Why a point has no figures, or NULL if it has them. */
const char *sweep_error(const struct sweep *sweep, uint32_t point);

/* NAN if the point does not have it. */
double sweep_figure(const struct sweep *sweep, uint32_t point, enum figure figure);

struct sweep_summary {
    enum figure measure;  /* what points are compared by: cycles, unless none was timed */
    uint32_t good_count;  /* points that have it */
    uint32_t best, worst; /* the first with the least and with the most, if there are any */
    bool has_estimates;
};

struct sweep_summary sweep_summarize(const struct sweep *sweep);
