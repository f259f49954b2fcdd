/* Reads of memory: their bounds, and the caches of a slice, which learn of no write. A copy of each
 * cache is kept, and a read is stale if that differs from memory. */
#include "target/vc4/check/check.h"

bool vc4_check_bounds(struct qpu_check *q, const char *access, uint32_t address, uint32_t size)
{
    struct region *buffer = &q->check->last_buffer;
    uint32_t plain = address & BUS_MASK;
    if (plain - buffer->start >= buffer->size)
        *buffer = memory_region_at(q->qpu->vc4->gpu.setup.memory, plain);
    if (LIKELY((uint64_t)(plain - buffer->start) + size <= buffer->size))
        return true;
    struct diag reason;
    diag_set(&reason, "this %s of %u bytes at 0x%08x is outside every buffer", access, size,
             address);
    vc4_report(q,
               (struct finding){.kind = FINDING_OUT_OF_BOUNDS, reason.message, .address = address});
    return false;
}

static const struct {
    uint32_t kept_by;
    const char *name;
} CACHES[CACHE_KINDS] = {{VC4_KEEPS_LOOKUPS, "TMU's"},
                         {VC4_KEEPS_LOOKUPS, "TMU's"},
                         {VC4_KEEPS_UNIFORMS, "uniform"},
                         {VC4_KEEPS_CODE, "instruction"}};

void vc4_clear_caches(struct vc4_check *check, uint32_t kept)
{
    for (size_t slice = 0; slice < COUNT_OF(check->caches); slice++)
        for (enum cache_kind kind = 0; kind < CACHE_KINDS; kind++)
            if (!(kept & CACHES[kind].kept_by))
                memset(check->caches[slice][kind].lines, 0,
                       sizeof check->caches[slice][kind].lines);
}

/* The address must be in the pages of a buffer. */
void vc4_check_cached_read(struct qpu_check *q, enum cache_kind kind, uint32_t address,
                           uint32_t size)
{
    struct slice_cache *cache = &q->check->caches[q->qpu->number / SLICE_QPUS][kind];
    uint32_t offset = address % LINE_BYTES, line = (address & BUS_MASK) - offset,
             place = line / LINE_BYTES % CACHE_LINES;
    const uint8_t *memory = q->qpu->vc4->gpu.setup.memory->base + line;
    if (cache->lines[place] != line) {
        cache->lines[place] = line;
        memcpy(cache->data[place], memory, LINE_BYTES);
    } else if (UNLIKELY(memcmp(cache->data[place] + offset, memory + offset, size) != 0)) {
        vc4_hazard(q,
                   "a stale read: the %s cache may still hold what was at 0x%08x before DMA or the "
                   "host wrote there",
                   CACHES[kind].name, address);
    }
}

/* The last two QPUs of a slice have its TMUs the other way round. */
void vc4_check_lookup(struct qpu_check *q, unsigned tmu, const vc4_row addresses, uint32_t lanes)
{
    tmu ^= !q->keeps_tmus && q->qpu->number % SLICE_QPUS >= 2;
    EACH_LANE (lane, lanes) {
        uint32_t address = addresses[lane] & ~3U;
        if (!vc4_check_bounds(q, "lookup", address, sizeof address))
            return;
        vc4_order_touch(q, (struct vc4_touch){.address = address, sizeof address});
        vc4_check_cached_read(q, CACHE_TMU0 + tmu, address, sizeof address);
    }
}
