#include "target/generic/timing/sample.h"

#include <math.h>

/* A window fills the machine at least twice. The first round is at most a quarter of its launch,
 * and no less than a sixty-fourth. */
enum { LEAST_WAVES = 2, LEAST_SAVING = 4, MOST_SAVING = 64, GROWTH = 3 };
static const double MOST_ERROR = 0.02;

struct sample_of_groups sample_plan(uint64_t groups, uint64_t resident)
{
    uint64_t stretch = groups / WINDOWS,
             length = resident * MAX(stretch / MOST_SAVING / resident, LEAST_WAVES);
    return length * LEAST_SAVING <= stretch ? (struct sample_of_groups){{stretch, length}, resident}
                                            : (struct sample_of_groups){0};
}

static double cycles_each(const struct mark *from, const struct mark *to)
{
    return ((double)to->cycle - (double)from->cycle) /
           (double)MAX(to->instructions - from->instructions, 1U);
}

double sample_rate(const struct sample_of_groups *sample)
{
    return MAX(cycles_each(&sample->marks[0], &sample->marks[WINDOWS]), 1e-9);
}

/* Twice the standard error of the windows' rates, as a share. */
static double spread_of(const struct sample_of_groups *sample)
{
    double squares = 0, mean = sample_rate(sample);
    for (const struct mark *mark = sample->marks; mark < sample->marks + WINDOWS; mark++)
        squares += pow(cycles_each(mark, mark + 1) / mean - 1, 2);
    return 2 * sqrt(squares / (double)(WINDOWS * (WINDOWS - 1)));
}

static void begin_wave(struct unit_loads *loads, const struct timing *timing, uint64_t cycle,
                       bool counts_last)
{
    if (counts_last && cycle <= loads->cycle)
        return;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double busy = timing_busy_cycles(timing, unit);
        double load =
            counts_last ? MIN((busy - loads->busy[unit]) / (double)(cycle - loads->cycle), 1) : 0;
        loads->sums[unit] += load;
        loads->squares[unit] += load * load;
        loads->busy[unit] = busy;
    }
    loads->waves += counts_last;
    loads->cycle = cycle;
}

/* The greatest standard deviation of any unit's load. */
static double unevenness_of(const struct unit_loads *loads)
{
    double most = 0, waves = (double)MAX(loads->waves, 1U);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        most = MAX(most, loads->squares[unit] / waves - pow(loads->sums[unit] / waves, 2));
    return sqrt(most);
}

/* Where one window follows another, two waves have other neighbours than in the launch. Groups that
 * need different units then overlap more, or less. And the earlier rounds may have had other work
 * than this, which gives the rate. */
double sample_error(const struct sample_of_groups *sample)
{
    double at_seams =
        2 * (double)sample->resident / (double)(sample->windows.length - sample->earlier);
    double drift = cycles_each(&sample->full, &sample->marks[WINDOWS]) / sample_rate(sample) - 1;
    return hypot(hypot(spread_of(sample), drift), at_seams * unevenness_of(&sample->loads));
}

static void end_round(struct sample_of_groups *sample, struct mark now)
{
    struct windows *windows = &sample->windows;
    sample->marks[WINDOWS] = now;
    if (!sample->earlier)
        sample->full = sample->marks[0];
    double untimed = 1 - (double)windows->length / (double)windows->stretch;
    sample->is_complete = sample_error(sample) * untimed <= MOST_ERROR ||
                          GROWTH * windows->length > windows->stretch / 2;
    if (!sample->is_complete) {
        sample->loads = (struct unit_loads){0};
        sample->earlier = windows->length;
        windows->length = GROWTH * windows->length;
    }
}

bool sample_next(struct sample_of_groups *sample, uint64_t groups, const struct timing *timing,
                 struct mark now, uint64_t *number)
{
    const struct windows *windows = &sample->windows;
    if (!windows->length) {
        *number = sample->started;
        return *number < groups && ++sample->started;
    }
    if (!sample->is_complete && sample->started == WINDOWS * windows->length)
        end_round(sample, now);
    if (sample->is_complete)
        return false;
    *number = sample->started++;
    uint64_t index = *number - WINDOWS * sample->earlier,
             length = windows->length - sample->earlier, window = index / length;
    /* The very first groups only fill the machine. */
    if (index % length == 0 || *number == sample->resident)
        sample->marks[window] = now;
    if (index % sample->resident == 0)
        begin_wave(&sample->loads, timing, now.cycle, index && *number > sample->resident);
    *number =
        window * windows->stretch +
        (window_offset(windows, window) + sample->earlier + index % length) % windows->stretch;
    return true;
}
