/* The units for floating point, and for division and roots, where they have queues. */
#include "tools/timing/stages.h"

struct passage compute_slowly(struct timed_core *core, const struct timed_op *op, uint64_t cycle)
{
    const struct class_timing *class = &core->timing->pipeline.classes[op->class];
    struct passage passage = {cycle, .state = STATE_unit};
    uint64_t start = cycle;
    if (class->uses_float_queue) {
        passage.accepted = queue_wait(&core->float_dispatch, cycle);
        start = queue_wait(&core->floats, MAX(passage.accepted, core->float_free));
        core->float_free = start + 1;
        queue_hold(&core->float_dispatch, start + core->float_dispatch.depth);
    }
    if (class->special) {
        passage.accepted = queue_wait(&core->special_dispatch, passage.accepted);
        start = MAX(MAX(start, passage.accepted), core->special_free);
        core->special_free = start + class->special;
        queue_hold(&core->special_dispatch, start);
        core->timing->launch.profile->usage.busy[UNIT_special] += class->special;
        tally_at(core->timing, op->instruction)->count[COUNT_special_cycles] += class->special;
    }
    passage.done = start + class->latency;
    if (class->uses_float_queue)
        queue_hold(&core->floats, passage.done - core->timing->pipeline.outside_floats);
    return passage;
}
