#include "target/generic/timing/sample.h"

#include <math.h>

/* A window fills the machine at least twice. The first round is at most a quarter of its launch,
 * and no less than a sixty-fourth. */
enum { LEAST_WAVES = 2, LEAST_SAVING = 4, MOST_SAVING = 64, GROWTH = 3 };
static const double MOST_SPREAD = 0.025;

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

double sample_spread(const struct sample_of_groups *sample)
{
    double squares = 0, mean = sample_rate(sample);
    for (const struct mark *mark = sample->marks; mark < sample->marks + WINDOWS; mark++)
        squares += pow(cycles_each(mark, mark + 1) / mean - 1, 2);
    return 2 * sqrt(squares / (double)(WINDOWS * (WINDOWS - 1)));
}

static void end_round(struct sample_of_groups *sample, struct mark now)
{
    struct windows *windows = &sample->windows;
    sample->marks[WINDOWS] = now;
    double untimed = 1 - (double)windows->length / (double)windows->stretch;
    sample->is_complete = sample_spread(sample) * untimed <= MOST_SPREAD ||
                          GROWTH * windows->length > windows->stretch / 2;
    if (!sample->is_complete) {
        sample->earlier = windows->length;
        windows->length = GROWTH * windows->length;
    }
}

bool sample_next(struct sample_of_groups *sample, uint64_t groups, struct mark now,
                 uint64_t *number)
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
    *number =
        window * windows->stretch +
        (window_offset(windows, window) + sample->earlier + index % length) % windows->stretch;
    return true;
}
