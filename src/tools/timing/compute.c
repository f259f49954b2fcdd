/* The units for floating point, and for division and roots, where they have queues. */
#include "tools/timing/stages.h"

struct completion compute_slowly(struct timed_core *core, const struct timed_op *op, uint64_t cycle)
{
    const struct class_timing *class = &core->timing->pipeline.classes[op->class];
    struct completion completion = {cycle, .state = STATE_unit};
    struct float_unit *floats = core->floats;
    uint64_t start = cycle;
    if (class->uses_float_queue) {
        completion.accepted = queue_wait(&floats->dispatch, cycle);
        start = queue_wait(&floats->under_way, MAX(completion.accepted, floats->free_at));
        floats->free_at = start + 1;
        queue_hold(&floats->dispatch, start + floats->dispatch.depth);
    }
    if (class->special) {
        completion.accepted = queue_wait(&core->special_dispatch, completion.accepted);
        start = MAX(MAX(start, completion.accepted), core->special_free);
        core->special_free = start + class->special;
        queue_hold(&core->special_dispatch, start);
        core->timing->launch.profile->usage.busy[UNIT_special] += class->special;
        stats_at(core->timing, op->instruction)->count[COUNT_special_cycles] += class->special;
    }
    completion.done = start + class->latency;
    if (class->uses_float_queue)
        queue_hold(&floats->under_way, completion.done - core->timing->pipeline.outside_floats);
    return completion;
}
