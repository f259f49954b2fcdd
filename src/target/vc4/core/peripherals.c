/* What a QPU reaches through its registers and signals. Lookups and DMA are done as soon as they
 * start. As on the chip, a read outside every buffer does no harm. */
#include "target/vc4/core/state.h"

#define HANG(qpu, kind, address, ...) \
    vc4_hang(qpu, (struct vc4_hang){kind, vc4_current(qpu)->pc, address}, __VA_ARGS__)

static void tell_of_access(struct vc4_qpu *qpu, struct access_event event)
{
    event.timeslice = &qpu->timeslice;
    event.components = 1;
    TOOLS_CALL(&qpu->vc4->gpu.tools, access, &event);
}

static bool look_up(struct vc4_qpu *qpu, struct vc4_tmu *tmu, const vc4_row addresses,
                    uint32_t lanes)
{
    if (tmu->requested - tmu->loaded == TMU_QUEUE)
        return HANG(
            qpu, FINDING_DEADLOCK, 0,
            "%d lookups wait to be loaded, so the TMU takes no more and the QPU stalls for good",
            TMU_QUEUE);
    if (UNLIKELY(qpu->vc4->gpu.tools.count))
        tell_of_access(qpu, (struct access_event){.kind = ACCESS_KIND_READ, lanes, addresses, 4});
    const struct memory *memory = qpu->vc4->gpu.setup.memory;
    uint32_t *result = tmu->results[tmu->requested++ % TMU_QUEUE];
    struct page page = {0};
    for (unsigned lane = 0; lane < VC4_LANES; lane++) {
        uint32_t address = addresses[lane] & BUS_MASK & ~3U;
        if (UNLIKELY(address - page.start >= page.size[ACCESS_READ]))
            page = *memory_page(memory, address);
        result[lane] = address - page.start < page.size[ACCESS_READ]
                           ? *(const uint32_t *)(memory->base + address)
                           : 0;
    }
    return true;
}

static bool load_lookup(struct vc4_qpu *qpu, struct vc4_tmu *tmu, vc4_row to)
{
    if (tmu->requested == tmu->loaded)
        return HANG(qpu, FINDING_DEADLOCK, 0,
                    "no lookup of this TMU is under way, so the QPU stalls for good");
    memcpy(to, tmu->results[tmu->loaded++ % TMU_QUEUE], sizeof(vc4_row));
    return true;
}

/* Up to 16 elements at a time, as if they were lanes. */
static void tell_of_row(struct vc4_qpu *qpu, const struct vpm_dma *dma, uint32_t row)
{
    for (uint32_t first = 0; first < dma->columns; first += VC4_LANES) {
        uint32_t count = MIN(dma->columns - first, (uint32_t)VC4_LANES);
        vc4_row addresses = {0}, values = {0};
        for (uint32_t i = 0; i < count; i++) {
            addresses[i] = dma->address + row * dma->pitch + (first + i) * dma->size;
            memcpy(&values[i], qpu->vc4->vpm + vpm_dma_offset(dma, row, first + i), dma->size);
        }
        tell_of_access(
            qpu, (struct access_event){.kind = dma->is_store ? ACCESS_KIND_WRITE : ACCESS_KIND_READ,
                                       low_bits(count),
                                       addresses,
                                       dma->size,
                                       .values = dma->is_store ? values : NULL});
    }
}

static bool transfer(struct vc4_qpu *qpu, struct vpm_dma dma)
{
    for (uint32_t row = 0; row < dma.rows; row++) {
        uint32_t address = dma.address + row * dma.pitch, length = dma.columns * dma.size;
        uint8_t *memory = vc4_reach(qpu->vc4, address, length);
        if (!memory && dma.is_store)
            return HANG(qpu, FINDING_OUT_OF_BOUNDS, address,
                        "row %u of this DMA store, %u bytes at 0x%08x, is outside every buffer; on "
                        "a Pi it would overwrite other memory",
                        row, length, address);
        if (UNLIKELY(qpu->vc4->gpu.tools.count))
            tell_of_row(qpu, &dma, row);
        vpm_dma_move(qpu->vc4->vpm, &dma, row, memory ? memory : (uint8_t[VPM_ROW]){0});
    }
    return true;
}

/* The queues take a write whatever its condition, and the others heed lane 0. */
static bool write_peripheral(struct vc4_qpu *qpu, unsigned address, enum vc4_file file,
                             const vc4_row value, uint32_t lanes)
{
    if (address >= WRITE_TMU0)
        return look_up(qpu, &qpu->tmus[address == WRITE_TMU1], value, lanes);
    if (address == WRITE_VPM)
        vpm_write(qpu->vc4->vpm, &qpu->setups, value);
    else if (address == WRITE_SETUP && lanes & 1)
        vpm_set_up(&qpu->setups, file, value[0]);
    else if (address == WRITE_DMA_ADDRESS && lanes & 1)
        return transfer(qpu, vpm_dma_of(&qpu->setups, file, value[0]));
    else if (address == WRITE_INTERRUPT && lanes & 1 && value[0])
        qpu->vc4->interrupts |= 1U << qpu->number;
    return true;
}

static void note_wish(struct vc4_qpu *qpu, uint32_t wish)
{
    if (!qpu->wish_count || qpu->wishes[0] != wish)
        qpu->wishes[qpu->wish_count++ % COUNT_OF(qpu->wishes)] = wish;
    qpu->wish_count = MIN(qpu->wish_count, (uint32_t)COUNT_OF(qpu->wishes));
    qpu->wish_pc = vc4_current(qpu)->pc;
}

static bool refuse(struct vc4_qpu *qpu)
{
    const char *reason = vc4_refusal(vc4_current(qpu)->inst);
    if (reason)
        return HANG(qpu, FINDING_ILLEGAL_INSTRUCTION, vc4_current(qpu)->pc, "%s", reason);
    return HANG(qpu, FINDING_QPU_HAZARD, 0,
                "a branch must not stand in the first two delay slots of another");
}

bool vc4_help(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    struct vc4_qpu *qpu = context;
#define ROW(index) vc4_register(qpu, vc4_operands(timeslice, call)[index])
    unsigned argument = call->helper / HELPER_ARGUMENT;
    enum vc4_helper helper = call->helper % HELPER_ARGUMENT;
    switch (helper) {
    case HELP_READ_VPM: vpm_read(qpu->vc4->vpm, &qpu->setups, ROW(0)); break;
    case HELP_AWAIT_DMA: break;
    case HELP_LOAD_TMU: return load_lookup(qpu, &qpu->tmus[argument], ROW(0));
    case HELP_WRITE:
        return write_peripheral(qpu, argument % FILE_B_WRITES, argument / FILE_B_WRITES, ROW(0),
                                vc4_lanes(timeslice, vc4_operands(timeslice, call)[1]));
    case HELP_REQUEST: note_wish(qpu, argument); break;
    case HELP_REFUSE: return refuse(qpu);
    default: vc4_compute(helper, argument, ROW(0), ROW(1), ROW(2));
    }
    return true;
}
