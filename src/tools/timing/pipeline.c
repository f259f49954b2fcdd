#include "tools/timing/pipeline.h"

#define AS_MIX(name, mix, key) [CLASS_##name] = MIX_##mix,
const enum mix class_mixes[CLASS_COUNT] = {OP_CLASSES(AS_MIX)};

/* The memory of upstream's harness for 1.x: Ramulator's DDR4-2400R, which ticks twice in a cycle.
 * The queues of its two channels count as one. */
static const struct dram_traits DDR4 = {
    .bursts = 1,
    .entry = 1,
    .queue = 64,
    .queue_at_read = 10,
    .forwards = true,
    .to_read = 9,
    .to_write = 2,
    .open_row = 8,
    .close_row = 8,
    .bank_shift = 14,
    .refresh_period = 4680,
    .refresh = 164,
};

/* For 2.x: Ramulator's HBM2, which is never refreshed. The harness cuts a line in four pieces, and
 * numbers them as if each were a line. So its two channels do alike, and one stands for both. */
static const struct dram_traits HBM2 = {
    .bursts = 2,
    .burst_shift = 7,
    .entry = 2,
    .queue = 32,
    .queue_at_read = 6,
    .forwards = true,
    .to_read = 6,
    .to_write = 7,
    .open_row = 7,
    .close_row = 7,
    .bank_shift = 13,
};

/* The comments name parameters and modules of upstream's RTL. */
static struct pipeline vortex_1(const struct machine *machine)
{
    return (struct pipeline){
        .buffer_depth = 3, /* IBUF_SIZE, and an output register */
        .buffer_latency = 1,
        .rotates = true,                  /* VX_ibuffer */
        .dispatch_queue = 2,              /* VX_dispatch */
        .memory_dispatch_queue = 2,       /* the same */
        .float_queue = 8,                 /* FPUQ_SIZE */
        .load_queue = 2 * machine->warps, /* LSUQ_SIZE */
        .access_queue = 3,                /* VX_lsu_unit's register, and VX_smem_arb's buffer */
        .bank_queue = 2 * machine->warps, /* DCACHE_MSHR_SIZE */
        .outside_floats = 4,
        .outside_loads = 4,
        .outside_bank = 9,
        .dram = DDR4,
        .posts_stores = true,
        .quantum = 8,
    };
}

static struct pipeline vortex_2(const struct machine *machine)
{
    uint32_t collectors = MIN(MAX(machine->warps / 4, 1U), 4U); /* NUM_OPCS */
    uint32_t has_arbiter = collectors > 1;
    return (struct pipeline){
        .buffer_depth = 5, /* IBUF_SIZE, and VX_scoreboard's staging buffer */
        .buffer_latency = 2,
        .register_banks = 4, /* NUM_GPR_BANKS */
        /* VX_scoreboard's buffer, four in each VX_opc_unit, and the buffer of their arbiter. */
        .operand_queue = 2 + 4 * collectors + 2 * has_arbiter,
        .operand_round_trip = 6 + has_arbiter,
        .operand_latency = has_arbiter,
        .dispatch_queue = 2,        /* VX_dispatch */
        .memory_dispatch_queue = 4, /* that, and the LSU's VX_dispatch_unit */
        .float_queue = 2,           /* FPUQ_SIZE */
        .load_queue = 2,            /* LSUQ_IN_SIZE */
        .access_queue = 3,          /* VX_mem_scheduler's queue, and VX_lmem_switch's buffer */
        .bank_queue = MAX(2U, MIN(machine->lanes, 16U)), /* LSUQ_OUT_SIZE */
        .outside_floats = 6,
        .outside_loads = 10,
        .outside_bank = 12,
        .flush_cycles = 36, /* VX_cache_flush, as measured */
        .dram = HBM2,
        .posts_stores = true,
        .quantum = 8,
    };
}

/* Nothing is published of these queues, so they are our choice. */
static struct pipeline generic(const struct machine *machine)
{
    return (struct pipeline){.dispatch_queue = 2,
                             .memory_dispatch_queue = 2,
                             .access_queue = 2,
                             .dram = {.bursts = 1, .queue = 16, .queue_at_read = 16},
                             .quantum = machine->is_videocore ? 32 : 256};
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
    for (enum op_class kind = 0; kind < CLASS_FORWARD; kind++) {
        classes[kind].holds_fetch = kind >= CLASS_BRANCH && classes[kind].latency;
        classes[kind].unit = class_mixes[kind] == MIX_float ? UNIT_float : UNIT_integer;
        classes[kind].uses_float_queue =
            pipeline->float_queue && kind >= CLASS_FLOAT && kind <= CLASS_ROOT;
    }
}

struct pipeline pipeline_of(const struct machine *machine)
{
    struct pipeline pipeline = machine->generation == VORTEX_1 ? vortex_1(machine)
                               : machine->generation           ? vortex_2(machine)
                                                               : generic(machine);
    pipeline.shape = memory_shape_of(machine);
    pipeline.cache_banks = machine->cache_banks ? machine->cache_banks : pipeline.shape.banks;
    pipeline.bank_sharers = machine->is_videocore ? machine->cache_cores : 1; /* a slice's TMU */
    pipeline.texture_cores = MAX(machine->texture_cores, 1U);
    pipeline.texture_lanes = machine->texture_lanes ? machine->texture_lanes : machine->lanes;
    time_classes(&pipeline, machine);
    return pipeline;
}
