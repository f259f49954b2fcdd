/* Vortex's pipelines, for the timing model. */
#include "tools/timing/pipeline.h"
#include "target/vortex/core/vortex.h"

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
    uint32_t slices = machine->issue_width ? MIN(machine->issue_width, machine->warps)
                                           : MAX(machine->warps / 16, 1U); /* ISSUE_WIDTH */
    uint32_t collectors = MIN(MAX(machine->warps / (4 * slices), 1U), 4U); /* NUM_OPCS */
    uint32_t has_arbiter = collectors > 1;
    return (struct pipeline){
        .buffer_depth = 5, /* IBUF_SIZE, and VX_scoreboard's staging buffer */
        .buffer_latency = 2,
        .register_banks = 4, /* NUM_GPR_BANKS */
        .slices = slices,
        .slices_have_floats = true, /* NUM_FPU_BLOCKS */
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
        /* VX_cache_cluster's buffers for requests and for answers. */
        .arbiter_latency = MIN(machine->cores, machine->cache_cores) > 1 ? 2 : 0,
        .write_policy = WRITES_THROUGH,
        .last_write_policy = WRITES_THROUGH,
        .clears_outer_tags = true,
        .flush_latency = 36, /* VX_cache_flush, as measured */
        .dram = HBM2,
        .posts_stores = true,
        .quantum = 8,
    };
}

static struct pipeline vortex_3(const struct machine *machine)
{
    struct pipeline pipeline = vortex_2(machine);
    struct memory_shape shape = memory_shape_of(machine);
    uint32_t channels = MAX(shape.banks * 4 >> shape.segment_shift, 1U); /* DCACHE_CHANNELS */
    pipeline.slices_have_floats = false;
    pipeline.outer_sectors = 2;      /* L2_LINE_SIZE over L2_SECTOR_SIZE */
    pipeline.is_greedy = true;       /* VX_scoreboard's arbiter */
    pipeline.reserves_buffer = true; /* VX_scheduler counts what each buffer is to get */
    pipeline.dispatch_queue = 4;     /* DISPATCH_QUEUE_SIZE */
    pipeline.memory_dispatch_queue = 6;
    pipeline.load_queue = MIN(MAX(8U, 2 * machine->warps), 32U); /* LSU_PENDING_SIZE */
    pipeline.bank_queue = 16;                                    /* DCACHE_MSHR_SIZE */
    pipeline.cache_banks = MIN(channels, (uint32_t)MOST_BANKS);
    pipeline.deals_segments = true;
    pipeline.clears_outer_tags = false; /* it is reset long before */
    pipeline.last_write_policy = WRITES_BACK;
    pipeline.flush_latency = 32;
    return pipeline;
}

void vortex_pipeline(const struct machine *machine, struct pipeline *pipeline)
{
    const struct vortex_version *version = vortex_version_of(machine->isa);
    *pipeline = (version->has_dispatcher      ? vortex_3
                 : version->has_operand_stage ? vortex_2
                                              : vortex_1)(machine);
}
