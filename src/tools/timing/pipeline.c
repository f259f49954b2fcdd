#include "tools/timing/pipeline.h"

#define AS_MIX(name, mix, key) [CLASS_##name] = MIX_##mix,
const enum mix class_mixes[CLASS_COUNT] = {OP_CLASSES(AS_MIX)};

/* Nothing is published of these queues, so they are our choice. */
static const struct pipeline PLAIN = {.dispatch_queue = 2,
                                      .memory_dispatch_queue = 2,
                                      .access_queue = 2,
                                      .dram = {.bursts = 1, .queue = 16, .queue_at_read = 16},
                                      .quantum = 256};

/* `passes` are those of a warp through the issue port. */
static void time_doubles(struct class_timing *classes, const struct machine *machine,
                         uint32_t passes)
{
    uint32_t ratio = MAX(machine->double_ratio, 1U);
    classes[CLASS_DOUBLE].issue =
        machine->flops_per_clock
            ? (uint32_t)divide_up(UINT64_C(2) * ratio * machine->lanes, machine->flops_per_clock)
            : ratio * passes;
    classes[CLASS_DOUBLE].latency += classes[CLASS_DOUBLE].issue - classes[CLASS_FLOAT].issue;
    classes[CLASS_DOUBLE_DIVIDE].special = ratio * classes[CLASS_FLOAT_DIVIDE].special;
    classes[CLASS_DOUBLE_DIVIDE].latency +=
        classes[CLASS_DOUBLE_DIVIDE].special - classes[CLASS_FLOAT_DIVIDE].special;
}

static void time_classes(struct pipeline *pipeline, const struct machine *machine)
{
    struct class_timing *classes = pipeline->classes;
    uint32_t passes = (uint32_t)divide_up(machine->lanes, issue_lanes_of(machine));
#define AS_TIMING(name, mix, key) \
    classes[CLASS_##name] = (struct class_timing){passes, .latency = machine->key};
    OP_CLASSES(AS_TIMING)
    if (machine->flops_per_clock)
        classes[CLASS_FLOAT].issue =
            (uint32_t)divide_up(UINT64_C(2) * machine->lanes, machine->flops_per_clock);
    classes[CLASS_HALF].issue = classes[CLASS_PAIRED_HALF].issue = classes[CLASS_FLOAT].issue;
    if (machine->half_flops_per_clock) {
        uint64_t flops = UINT64_C(2) * machine->lanes;
        classes[CLASS_HALF].issue = (uint32_t)divide_up(flops, machine->half_flops_per_clock);
        classes[CLASS_PAIRED_HALF].issue =
            (uint32_t)divide_up(2 * flops, machine->half_flops_per_clock) -
            classes[CLASS_HALF].issue;
    }
    classes[CLASS_DIVIDE].special = passes * machine->divide_cycles;
    classes[CLASS_FLOAT_DIVIDE].special = classes[CLASS_ROOT].special =
        passes * machine->special_cycles;
    classes[CLASS_NATIVE].special = passes * machine->native_cycles;
    time_doubles(classes, machine, passes);
    for (enum op_class kind = 0; kind < CLASS_FORWARD; kind++) {
        classes[kind].holds_fetch = kind >= CLASS_BRANCH && classes[kind].latency;
        classes[kind].unit = class_mixes[kind] == MIX_float ? UNIT_float : UNIT_integer;
        classes[kind].uses_float_queue =
            pipeline->float_queue && kind >= CLASS_FLOAT && kind <= CLASS_ROOT;
        classes[kind].is_simple = (kind < CLASS_TEXTURE || kind > CLASS_FENCE) &&
                                  !classes[kind].special && !classes[kind].uses_float_queue &&
                                  !classes[kind].holds_fetch;
    }
}

struct pipeline pipeline_of(const struct machine *machine,
                            void (*adjust)(const struct machine *machine,
                                           struct pipeline *pipeline))
{
    struct pipeline pipeline = PLAIN;
    if (adjust)
        adjust(machine, &pipeline);
    pipeline.shape = memory_shape_of(machine);
    if (machine->cache_banks || !pipeline.cache_banks)
        pipeline.cache_banks = machine->cache_banks ? machine->cache_banks : pipeline.shape.banks;
    pipeline.slices = MAX(pipeline.slices, 1U);
    pipeline.bank_sharers = MAX(pipeline.bank_sharers, 1U);
    pipeline.texture_cores = MAX(machine->texture_cores, 1U);
    pipeline.texture_lanes = machine->texture_lanes ? machine->texture_lanes : machine->lanes;
    time_classes(&pipeline, machine);
    return pipeline;
}
