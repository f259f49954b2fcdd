/* The units for floating point, and for division and roots, where they have queues. */
#include "tools/timing/stages.h"

struct passage compute_slowly(struct timed_core *core, const struct timed_op *op, uint64_t cycle)
{
    const struct class_timing *class = &core->timing->pipeline.classes[op->class];
    struct passage passage = {cycle, .state = STATE_unit};
    uint64_t start = cycle, *place = &(uint64_t){0};
    if (class->uses_float_queue) {
        uint64_t *dispatched = queue_place(&core->float_dispatch);
        place = queue_place(&core->floats);
        passage.accepted = MAX(cycle, *dispatched);
        start = MAX(passage.accepted, MAX(*place, core->float_free));
        core->float_free = start + 1;
        *dispatched = start + core->float_dispatch.depth;
    }
    if (class->special) {
        uint64_t *dispatched = queue_place(&core->special_dispatch);
        passage.accepted = MAX(passage.accepted, *dispatched);
        *dispatched = start = MAX(start, core->special_free);
        core->special_free = start + class->special;
        core->timing->launch.profile->usage.busy[UNIT_special] += class->special;
        tally_at(core->timing, op->instruction)->count[COUNT_special_cycles] += class->special;
    }
    passage.done = start + class->latency;
    *place = passage.done - core->timing->pipeline.outside_floats;
    return passage;
}
