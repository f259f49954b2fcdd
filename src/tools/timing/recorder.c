#include "tools/timing/recorder.h"

bool recorder_open(struct recorder *recorder, uint32_t warps)
{
    *recorder = (struct recorder){calloc(warps, sizeof *recorder->cycles), warps};
    return recorder->cycles != NULL;
}

void recorder_close(struct recorder *recorder)
{
    free(recorder->cycles);
    *recorder = (struct recorder){0};
}

static void make_room(struct recorder *recorder, uint64_t until)
{
    for (; until > (uint64_t)TIMELINE_STEPS << recorder->shift; recorder->shift++)
        for (uint32_t slot = 0; slot < recorder->warps; slot++) {
            uint64_t(*steps)[STATE_COUNT] = recorder->cycles[slot];
            for (size_t step = 0; step < TIMELINE_STEPS / 2; step++)
                for (unsigned state = 0; state < STATE_COUNT; state++)
                    steps[step][state] = steps[2 * step][state] + steps[2 * step + 1][state];
            memset(steps + TIMELINE_STEPS / 2, 0, sizeof *recorder->cycles / 2);
        }
}

/* The period is odd, so that it seldom falls in with a loop's. */
uint64_t recorder_sample(struct recorder *recorder, uint32_t slot, uint64_t from, uint64_t until,
                         enum warp_state state)
{
    enum { SAMPLES_IN_STEP = 8 };
    make_room(recorder, until);
    uint64_t period = (UINT64_C(1) << recorder->shift) / SAMPLES_IN_STEP | 1;
    for (; from < until; from += period)
        recorder->cycles[slot][from >> recorder->shift][state] += period;
    return from;
}

static char draw_step(const uint64_t cycles[STATE_COUNT], uint64_t length)
{
    unsigned most = 0;
    uint64_t sum = 0;
    for (unsigned state = 0; state < STATE_COUNT; state++) {
        sum += cycles[state];
        most = cycles[state] > cycles[most] ? state : most;
    }
    return (char)(2 * sum < length ? '.' : '0' + most);
}

void recorder_draw(struct recorder *recorder, uint64_t cycles, struct timeline *timeline)
{
    make_room(recorder, cycles);
    uint64_t length = timeline->cycles_per_step = UINT64_C(1) << recorder->shift;
    size_t steps = divide_up(cycles, length);
    for (uint32_t slot = 0; slot < recorder->warps; slot++) {
        char row[TIMELINE_STEPS + 1];
        for (size_t step = 0; step < steps; step++)
            row[step] =
                draw_step(recorder->cycles[slot][step], MIN(length, cycles - step * length));
        row[steps] = '\n';
        bytes_append(&timeline->rows, row, steps + 1);
    }
}
