#include "report/sweep/sweep.h"

#include <math.h>

const struct figure_info figure_infos[FIGURE_COUNT] = {
    [FIGURE_CYCLES] = {"cycles", "cycles", UNIT_IS_COUNT},
    [FIGURE_SECONDS] = {"seconds", "ms", UNIT_IS_SECOND},
    [FIGURE_LAUNCHES] = {"launches", NULL, UNIT_IS_COUNT},
    [FIGURE_WARP_INSTRUCTIONS] = {"warp_instructions", "instructions", UNIT_IS_COUNT},
    [FIGURE_LANE_USE] = {"lane_use", "lanes active", UNIT_IS_SHARE},
    [FIGURE_UTILISATION] = {"utilisation", "utilisation", UNIT_IS_SHARE},
    [FIGURE_OCCUPANCY] = {"occupancy", "occupancy", UNIT_IS_SHARE},
    [FIGURE_MEMORY_BYTES] = {"memory_bytes", NULL, UNIT_IS_COUNT},
};

void sweep_free(struct sweep *sweep)
{
    EACH (key, sweep->keys) {
        free(key->name);
        ARRAY_FREE(key->values);
    }
    ARRAY_FREE(sweep->keys);
    for (uint32_t point = 0; sweep->points && point < sweep->point_count; point++)
        free(sweep->points[point].error);
    free(sweep->points);
}

uint32_t sweep_choice(const struct sweep *sweep, const struct sweep_key *key, uint32_t point)
{
    for (const struct sweep_key *later = key + 1; later < sweep->keys.at + sweep->keys.count;
         later++)
        point /= later->values.count;
    return point % key->values.count;
}

const char *sweep_value(const struct sweep *sweep, const struct sweep_key *key, uint32_t point)
{
    return key->values.at[sweep_choice(sweep, key, point)];
}

void sweep_name_point(const struct sweep *sweep, uint32_t point, struct bytes *out)
{
    EACH (key, sweep->keys)
        bytes_printf(out, "%s%s=%s", key == sweep->keys.at ? "" : " ", key->name,
                     sweep_value(sweep, key, point));
}

const char *sweep_error(const struct sweep *sweep, uint32_t point)
{
    return sweep->points[point].is_finished ? sweep->points[point].error
                                            : "not run, since its task ended early";
}

double sweep_figure(const struct sweep *sweep, uint32_t point, enum figure figure)
{
    return sweep_error(sweep, point) ? NAN : sweep->points[point].figures[figure];
}

static struct sweep_summary summarize_by(const struct sweep *sweep, enum figure measure)
{
    struct sweep_summary summary = {measure};
    EACH_POINT (point, sweep) {
        double amount = sweep_figure(sweep, point, measure);
        if (isnan(amount))
            continue;
        if (!summary.good_count || amount < sweep_figure(sweep, summary.best, measure))
            summary.best = point;
        if (!summary.good_count || amount > sweep_figure(sweep, summary.worst, measure))
            summary.worst = point;
        summary.good_count++;
        summary.has_estimates |= sweep->points[point].is_estimate;
    }
    return summary;
}

struct sweep_summary sweep_summarize(const struct sweep *sweep)
{
    struct sweep_summary timed = summarize_by(sweep, FIGURE_CYCLES);
    return timed.good_count ? timed : summarize_by(sweep, FIGURE_WARP_INSTRUCTIONS);
}
