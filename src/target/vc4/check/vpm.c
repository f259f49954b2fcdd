/* What goes into the VPM and out of it, by a QPU or by DMA. */
#include "target/vc4/check/check.h"

/* Of a word with unset bits: where those came from, or else this read. */
static struct origin origin_at(const struct qpu_check *q, uint32_t offset)
{
    struct origin origin = q->check->vpm.origins[offset / 4];
    return origin.pc ? origin
                     : (struct origin){vc4_current(q->qpu)->pc, VPM_PLACES + offset / VPM_ROW};
}

/* Returns the bits that are unset. */
static uint32_t read_element(struct qpu_check *q, unsigned agent, uint32_t offset, uint32_t size)
{
    uint32_t undefined = 0;
    vc4_order_touch(q, (struct vc4_touch){agent, true, false, offset, size});
    memcpy(&undefined, q->check->vpm.undefined + offset, size);
    return undefined;
}

static bool is_prefetched(const struct vpm_setups *setups, uint32_t offset)
{
    uint32_t size = vpm_element_size(setups->reads[0]);
    for (unsigned lane = 0; setups->reads_left[0] && lane < VC4_LANES; lane++)
        if (offset - vpm_block_offset(setups->reads[0], lane) < size)
            return true;
    return false;
}

/* A first write is a change, whatever the VPM happens to hold. */
static void write_element(struct qpu_check *q, struct vc4_touch touch, uint32_t undefined)
{
    uint8_t old[sizeof undefined], *shadow = q->check->vpm.undefined + touch.address;
    for (uint32_t i = 0; i < touch.size; i++)
        old[i] = shadow[i] ? (uint8_t)~touch.new[i] : q->qpu->vc4->vpm[touch.address + i];
    if (is_prefetched(&q->qpu->setups, touch.address))
        vc4_hazard(q, "this writes to a part of the VPM that vr_setup has already fetched, so the "
                      "next read gets the old value");
    touch.is_vpm = touch.writes = true;
    touch.old = old;
    vc4_order_touch(q, touch);
    memcpy(shadow, &undefined, touch.size);
}

/* A setup of reads fetches its first vector at once, as vc4asm's addendum has found. */
void vc4_check_vpm_prefetch(struct qpu_check *q, union vpm_block block)
{
    q->has_fetched = true;
    for (unsigned lane = 0; lane < VC4_LANES; lane++)
        read_element(q, 0, vpm_block_offset(block, lane), vpm_element_size(block));
}

void vc4_check_vpm_read(struct qpu_check *q, struct register_shadow *to)
{
    union vpm_block block = q->qpu->setups.reads[0];
    *to = (struct register_shadow){0};
    if (!q->qpu->setups.reads_left[0]) {
        vc4_hazard(q, "the VPM is read more often than the setups in vr_setup have asked for");
        return;
    }
    for (unsigned lane = 0; lane < VC4_LANES; lane++) {
        uint32_t offset = vpm_block_offset(block, lane);
        if (q->has_fetched)
            memcpy(&to->undefined[lane], q->check->vpm.undefined + offset, vpm_element_size(block));
        else
            to->undefined[lane] = read_element(q, 0, offset, vpm_element_size(block));
        if (to->undefined[lane] && !to->is_tainted)
            to->origin = origin_at(q, offset);
        to->is_tainted |= to->undefined[lane] != 0;
    }
    q->has_fetched = false;
}

void vc4_check_vpm_write(struct qpu_check *q, const vc4_row value,
                         const struct register_shadow *from, struct origin origin)
{
    union vpm_block block = q->qpu->setups.write;
    for (unsigned lane = 0; lane < VC4_LANES; lane++) {
        uint32_t offset = vpm_block_offset(block, lane);
        write_element(q,
                      (struct vc4_touch){.address = offset,
                                         vpm_element_size(block),
                                         .new = (const uint8_t *)&value[lane]},
                      from->undefined[lane]);
        if (from->undefined[lane])
            q->check->vpm.origins[offset / 4] = origin;
    }
}

/* `memory` is NULL outside the program's buffers. */
static void check_element(struct qpu_check *q, const struct vpm_dma *dma, uint32_t offset,
                          uint32_t address, const uint8_t *memory)
{
    static const uint8_t NOTHING[4];
    unsigned agent = 1 + dma->is_store;
    if (memory)
        vc4_order_touch(q, (struct vc4_touch){agent, false, dma->is_store, address, dma->size,
                                              memory, q->qpu->vc4->vpm + offset});
    if (!dma->is_store)
        write_element(q,
                      (struct vc4_touch){agent, .address = offset, dma->size,
                                         .new = memory ? memory : NOTHING},
                      0);
    else if (read_element(q, agent, offset, dma->size))
        vc4_report_undefined(q, CAUSE_UNDEFINED_STORE, origin_at(q, offset));
}

/* A store outside the pages of every buffer is a fault, which the core reports. */
void vc4_check_dma(struct qpu_check *q, enum vc4_file file, uint32_t address)
{
    struct vpm_dma dma = vpm_dma_of(&q->qpu->setups, file, address);
    vc4_order_start_dma(q, file);
    uint32_t last_row = vpm_dma_place(&dma, dma.rows - 1, dma.columns - 1) / VPM_ROW;
    if (last_row >= VPM_ROWS && q->qpu->setups.has_dma[file])
        vc4_hazard(q, "this DMA reaches row %u of the VPM, and programs have %d", last_row,
                   VPM_ROWS);
    if (address != dma.address && q->qpu->setups.has_dma[file])
        vc4_hazard(q, "this DMA moves elements of %u bytes, and 0x%08x is not aligned to them",
                   dma.size, address);
    for (uint32_t row = 0; row < dma.rows && q->qpu->setups.has_dma[file]; row++) {
        uint32_t start = dma.address + row * dma.pitch, length = dma.columns * dma.size;
        const uint8_t *memory = vc4_reach(q->qpu->vc4, start, length);
        if (!memory && dma.is_store)
            return;
        bool is_inside =
            vc4_check_bounds(q, dma.is_store ? "DMA store" : "DMA load", start, length);
        for (uint32_t column = 0, done = 0; column < dma.columns; column++, done += dma.size)
            check_element(q, &dma, vpm_dma_offset(&dma, row, column), start + done,
                          is_inside ? memory + done : NULL);
    }
}
