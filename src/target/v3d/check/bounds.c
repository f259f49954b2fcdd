#include "target/v3d/check/bounds.h"

enum { NEAR_PAGES = 16 };

/* What the driver has allocated there, in whole pages. */
static struct region allocation_at(const struct v3d *v3d, uint32_t address)
{
    const struct page *page = memory_page(v3d->gpu.setup.memory, address);
    return (struct region){__atomic_load_n(&page->start, __ATOMIC_RELAXED),
                           __atomic_load_n(&page->size[ACCESS_READ], __ATOMIC_RELAXED)};
}

static bool holds(struct region region, uint32_t address, uint32_t size)
{
    return (uint64_t)(address - region.start) + size <= region.size;
}

struct region buffer_near(const struct v3d *v3d, uint32_t address)
{
    struct region allocation = {0};
    for (uint32_t back = 0; back <= NEAR_PAGES && !allocation.size; back++)
        allocation = allocation_at(v3d, address - back * GUEST_PAGE);
    struct allocations buffers = v3d->gpu.job.buffers;
    uint32_t before = buffers.count ? regions_up_to(buffers.blocks, buffers.count, address) : 0;
    if (before && holds(allocation, buffers.blocks[before - 1].start, 1))
        return buffers.blocks[before - 1];
    return before < buffers.count && holds(allocation, buffers.blocks[before].start, 1)
               ? buffers.blocks[before]
               : allocation;
}

static struct region meant_buffer(const struct v3d *v3d, struct provenance provenance,
                                  uint32_t address)
{
    return provenance.buffer ? v3d->gpu.job.buffers.blocks[provenance.buffer - 1]
                             : buffer_near(v3d, address);
}

static void report(const struct qpu *qpu, struct finding finding, struct region buffer,
                   uint64_t lane, struct finding_list *findings)
{
    finding.cause = CAUSE_OUT_OF_BOUNDS;
    finding.accessor.site.lanes = 1ULL << lane;
    finding.object = object_of(buffer, "global");
    name_work_item(&qpu->v3d->job, qpu->thread->batch, lane, &finding.accessor);
    finding_list_add(findings, &finding);
}

/* Mesa loads push constants, which are in memory of its own, before it tests their index. */
static bool is_speculative(const struct v3d *v3d, struct provenance provenance)
{
    return v3d->gpu.job.has_all_buffers && provenance.is_drivers && !provenance.buffer &&
           !provenance.is_by_slot && !provenance.part_bits;
}

/* A texture has bounds of its own, so it need only lie in memory. */
void bounds_check_access(const struct qpu *qpu, struct provenance provenance,
                         const struct access_event *event, struct finding_list *findings)
{
    struct region buffer = {0};
    if (event->kind == ACCESS_KIND_READ && is_speculative(qpu->v3d, provenance))
        return;
    EACH_LANE (lane, event->lanes)
        for (unsigned component = 0; component < event->components; component++) {
            uint32_t address = event_address(event, lane, component);
            if (holds(buffer, address, event->size))
                continue;
            buffer = qpu->thread->tmu.is_in_texture ? allocation_at(qpu->v3d, address)
                                                    : meant_buffer(qpu->v3d, provenance, address);
            if (!holds(buffer, address, event->size))
                report(qpu,
                       (struct finding){.accessor = {.access_kind = event->kind,
                                                     .site = qpu_site(qpu, inst_address(qpu))},
                                        .address = address,
                                        .size = event->size},
                       buffer, lane, findings);
        }
}

/* A whole word is read where only its first byte is wanted. One that is outside all memory is the
 * core's to report. */
void bounds_check_unifa(const struct qpu *qpu, uint32_t pc, struct provenance provenance,
                        struct finding_list *findings)
{
    uint32_t address = qpu->thread->unifa & ~3U;
    struct region buffer = meant_buffer(qpu->v3d, provenance, address);
    if (!holds(buffer, address, 1) && v3d_reach(qpu->v3d, address, 4))
        report(qpu,
               (struct finding){.accessor.site = qpu_site(qpu, pc), .address = address, .size = 4},
               buffer, (uint64_t)__builtin_ctz(qpu->thread->live_lanes | 1U << (QPU_LANES - 1)),
               findings);
}
