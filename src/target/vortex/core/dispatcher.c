/* The dispatcher of 3.0, which starts the warps of a grid's blocks.
 *
 * A core holds several blocks, in slots that it takes in turn, and each warp of a block takes the
 * lowest free warp. Under a timing model the clusters of blocks go to the cores that have room, as
 * on the chip. Otherwise the clusters are dealt out to the cores, so that a run does not depend on
 * the host's threads. */
#include "target/vortex/core/state.h"

/* Start-up code ends with five instructions that call the kernel and stop. A warp that has been
 * through it once goes back to those, and keeps its registers. */
enum { REENTRY_BYTES = 20, LOCAL_GRANULE = 64 };
/* What a core needs to take a block, beside a cycle for each warp. */
enum { ACCEPT_CYCLES = 2 };

static uint64_t volume(const uint32_t size[3])
{
    uint64_t product;
    return __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product) ? UINT64_MAX
                                                                                  : product;
}

static void unravel(uint64_t number, const uint32_t size[3], uint32_t id[3])
{
    for (unsigned axis = 0; axis < 3; number /= size[axis++])
        id[axis] = (uint32_t)(number % size[axis]);
}

static bool check_grid(struct core *core, const struct vortex_grid *grid)
{
    core->warp = core->warps;
    if (grid->local_bytes > core->vortex->local_size)
        return FAULT(core, FINDING_OUT_OF_BOUNDS, 1,
                     "a block asks for %u bytes of local memory, and a core has %u (local_memory)",
                     grid->local_bytes, core->vortex->local_size);
    return volume(grid->block_size) <= UINT32_MAX && volume(grid->cluster_size) <= UINT32_MAX
               ? true
               : FAULT(core, FINDING_OUT_OF_BOUNDS, 1, "a block or a cluster is too large");
}

void dispatcher_start(struct vortex *vortex)
{
    const struct vortex_grid *grid = &vortex->start.grid;
    struct dispatcher *own = &vortex->dispatcher;
    *own = (struct dispatcher){.threads = (uint32_t)volume(grid->block_size),
                               .cluster_blocks = (uint32_t)volume(grid->cluster_size),
                               .stride = (uint32_t)round_up(grid->local_bytes, LOCAL_GRANULE)};
    if (!check_grid(vortex->cores, grid) || !own->threads || !own->cluster_blocks)
        return;
    for (unsigned axis = 0; axis < 3; axis++)
        own->clusters[axis] = grid->size[axis] / grid->cluster_size[axis];
    own->cluster_count = volume(own->clusters);
    own->warps = (uint32_t)divide_up(own->threads, vortex->lanes);
    own->slots = own->stride ? MAX(vortex->local_size / own->stride, 1U) : vortex->warp_count;
    own->slots = MIN(own->slots, vortex->warp_count);
}

/* The slot of the core's next block. The first of a cluster needs room for all. */
static uint32_t next_slot(const struct core *core, bool *is_free)
{
    const struct dispatcher *dispatcher = &core->vortex->dispatcher;
    uint32_t needed = core->intake.block ? 1 : MIN(dispatcher->cluster_blocks, dispatcher->slots);
    uint32_t slot = core->intake.slot + needed <= dispatcher->slots ? core->intake.slot : 0;
    *is_free = true;
    for (uint32_t i = slot; i < slot + needed; i++)
        *is_free &= !core->slots[i].warps_left;
    return slot;
}

bool dispatcher_can_start(const struct core *core)
{
    const struct vortex *vortex = core->vortex;
    bool has_room = core->active != low_bits(vortex->warp_count);
    bool has_cluster = vortex->is_timed ? core->intake.has_cluster
                                        : core->intake.cluster < vortex->dispatcher.cluster_count;
    if (has_cluster && has_room && !core->intake.rank)
        next_slot(core, &has_room);
    return has_cluster && has_room;
}

static void open_block(struct core *core)
{
    const struct dispatcher *dispatcher = &core->vortex->dispatcher;
    const uint32_t *size = core->vortex->start.grid.cluster_size;
    uint32_t cluster[3], within[3];
    core->intake.slot = next_slot(core, &(bool){0});
    struct block_slot *slot = &core->slots[core->intake.slot];
    unravel(core->intake.cluster, dispatcher->clusters, cluster);
    unravel(core->intake.block, size, within);
    for (unsigned axis = 0; axis < 3; axis++)
        slot->id[axis] = cluster[axis] * size[axis] + within[axis];
    slot->warps_left = dispatcher->warps;
    slot->blocks++;
}

static void close_block(struct core *core)
{
    struct vortex *vortex = core->vortex;
    struct intake *intake = &core->intake;
    intake->rank = 0;
    intake->slot++;
    if (++intake->block < vortex->dispatcher.cluster_blocks)
        return;
    intake->block = 0;
    intake->has_cluster = false;
    intake->cluster += vortex->core_count;
}

struct vx_warp *dispatcher_start_warp(struct core *core)
{
    const struct vortex *vortex = core->vortex;
    if (!core->intake.rank)
        open_block(core);
    struct vx_warp *warp = &core->warps[__builtin_ctz(~core->active)];
    warp_jump(warp, warp->has_had_block ? warp_address(warp) - REENTRY_BYTES : vortex->start.pc);
    warp->has_had_block = warp->is_in_block = true;
    warp->slot = core->intake.slot;
    warp->rank = core->intake.rank++;
    warp->scratch = vortex->start.arguments;
    warp->engine.splits.open.count = 0;
    uint32_t threads_left = vortex->dispatcher.threads - warp->rank * vortex->lanes;
    warp_set_lanes(core, warp, (uint32_t)low_bits(MIN(threads_left, vortex->lanes)));
    if (core->intake.rank == vortex->dispatcher.warps)
        close_block(core);
    return warp;
}

/* A core takes a cluster once it has the slots, even if it has no free warp yet. */
static bool is_ready(const struct core *core, uint64_t cycle)
{
    bool is_free = !core->intake.has_cluster && cycle >= core->intake.busy_until;
    if (is_free)
        next_slot(core, &is_free);
    return is_free;
}

static void send_cluster(struct core *core)
{
    struct dispatcher *dispatcher = &core->vortex->dispatcher;
    if (dispatcher->next_cluster < dispatcher->cluster_count)
        core->intake.queue[core->intake.queued++] = dispatcher->next_cluster++;
}

static void take_cluster(struct intake *intake)
{
    intake->cluster = intake->queue[0];
    intake->queue[0] = intake->queue[1];
    intake->queued--;
    intake->has_cluster = true;
}

/* A cluster is a cycle on its way, in which the core still looks ready. So it is sent a second, if
 * no other core is ready then, and that waits for it whatever the others do. */
void dispatcher_offer(struct core *core)
{
    if (!is_ready(core, UINT64_MAX))
        return;
    if (!core->intake.queued)
        send_cluster(core);
    send_cluster(core);
    if (core->intake.queued)
        take_cluster(&core->intake);
}

/* One cycle of the chip's arbiter, which goes round the cores that are ready. */
static bool deal(struct vortex *vortex, uint64_t cycle)
{
    struct dispatcher *dispatcher = &vortex->dispatcher;
    uint64_t sent = dispatcher->next_cluster;
    uint32_t first = dispatcher->next_core;
    bool is_busy = false;
    for (uint32_t i = 0; i < vortex->core_count; i++) {
        struct core *core = &vortex->cores[(first + i) % vortex->core_count];
        bool has_arrived = core->intake.queued;
        is_busy |= core->intake.busy_until > cycle;
        if (!is_ready(core, cycle))
            continue;
        if (dispatcher->next_cluster == sent) {
            send_cluster(core);
            dispatcher->next_core = core->number + 1;
        }
        if (!has_arrived)
            continue;
        take_cluster(&core->intake);
        core->intake.busy_until = cycle + dispatcher->warps + ACCEPT_CYCLES;
        is_busy = true;
        while (dispatcher_can_start(core))
            dispatcher_start_warp(core);
    }
    return is_busy || dispatcher->next_cluster != sent;
}

void dispatcher_fill_cores(struct vortex *vortex)
{
    for (uint64_t cycle = 0; vortex->dispatcher.cluster_count && deal(vortex, cycle);)
        cycle++;
}

static uint32_t thread_id(const struct core *core, unsigned axis, uint32_t lane)
{
    const uint32_t *size = core->vortex->start.grid.block_size;
    uint32_t number = core->warp->rank * core->vortex->lanes + lane;
    return axis == 0   ? number % size[0]
           : axis == 1 ? number / size[0] % size[1]
                       : number / size[0] / size[1];
}

bool dispatcher_read(const struct core *core, uint32_t csr, uint32_t lane, uint64_t *value)
{
    const struct vortex *vortex = core->vortex;
    const struct vortex_grid *grid = &vortex->start.grid;
    const struct vx_warp *warp = core->warp;
    switch (csr) {
    case CSR_vx_slot: *value = warp->slot; break;
    case CSR_vx_rank: *value = warp->rank; break;
    case CSR_vx_block_warps: *value = vortex->dispatcher.warps; break;
    case CSR_vx_block_memory: *value = local_address(vortex, block_memory_of(core)); break;
    case CSR_vx_cluster_size: *value = vortex->dispatcher.cluster_blocks; break;
    case CSR_vx_entry: *value = grid->entry; break;
    case CSR_vx_barriers: *value = VORTEX_BLOCK_BARRIERS; break;
    default:
        if (csr < CSR_vx_thread_x || csr >= CSR_vx_block_memory)
            return false;
        unsigned axis = (csr - CSR_vx_thread_x) % 3;
        *value = csr < CSR_vx_block_x        ? thread_id(core, axis, lane)
                 : csr < CSR_vx_block_size_x ? core->slots[warp->slot].id[axis]
                 : csr < CSR_vx_grid_size_x  ? grid->block_size[axis]
                                             : grid->size[axis];
    }
    return true;
}
