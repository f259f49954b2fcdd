/* Races in the VPM and in memory. Semaphores and the mutex order QPUs. A transfer comes after what
 * its QPU did before, and before what that does once it has waited for it, or has started the next.
 */
#include "target/vc4/check/check.h"

#include <assert.h>

enum { SITE_BITS = 20 };

bool vc4_order_open(struct vc4_order *order, uint32_t qpus)
{
    order->format = make_format(SITE_BITS, 0, bits_for((uint64_t)qpus * AGENTS_OF_QPU), 1);
    return clocks_open(&order->clocks, qpus * AGENTS_OF_QPU) &&
           shadow_open(&order->memory, BUS_MASK + UINT64_C(1));
}

void vc4_order_close(struct vc4_order *order)
{
    clocks_close(&order->clocks);
    shadow_close(&order->memory);
}

void vc4_order_restart(struct vc4_order *order)
{
    clocks_restart(&order->clocks);
    shadow_restart(&order->memory, 0);
    memset(order->semaphores, 0, sizeof order->semaphores);
    memset(order->vpm, 0, sizeof order->vpm);
    order->handover = 0;
}

void vc4_order_sync(struct vc4_order *order, const struct barrier_event *event)
{
    struct semaphore_order *own = &order->semaphores[event->number];
    uint32_t agent = event->core * AGENTS_OF_QPU,
             *count = event->step == BARRIER_PASSED ? &own->acquired : &own->released,
             *unit = &own->units[event->number == MUTEX ? 0 : (*count)++ % SEMAPHORE_UNITS];
    if (event->step == BARRIER_PASSED) {
        clocks_acquire(&order->clocks, agent, *unit, false);
        return;
    }
    clocks_forget(&order->clocks, *unit);
    clocks_release(&order->clocks, agent, unit, false);
}

static void hand_over(struct vc4_order *order, uint32_t from, uint32_t to)
{
    clocks_forget(&order->clocks, order->handover);
    clocks_release(&order->clocks, from, &order->handover, false);
    clocks_acquire(&order->clocks, to, order->handover, false);
}

void vc4_order_await_dma(struct qpu_check *q, enum vc4_file file)
{
    uint32_t own = q->qpu->number * AGENTS_OF_QPU;
    hand_over(&q->check->order, own + 1 + file, own);
    q->store_pc = file == FILE_B ? 0 : q->store_pc;
}

void vc4_order_start_dma(struct qpu_check *q, enum vc4_file file)
{
    uint32_t own = q->qpu->number * AGENTS_OF_QPU;
    vc4_order_await_dma(q, file);
    hand_over(&q->check->order, own, own + 1 + file);
    q->store_pc = file == FILE_B ? vc4_current(q->qpu)->pc : q->store_pc;
}

static void report_race(struct qpu_check *q, const struct vc4_touch *touch, uint64_t other)
{
    struct record_format format = q->check->order.format;
    uint32_t agent = (uint32_t)(other >> format.warp_shift),
             pc = record_instruction(format, other, vc4_current(q->qpu)->pc / VC4_INST_SIZE) *
                  VC4_INST_SIZE;
    struct finding finding = {
        CAUSE_RACE,
        .accessor.access_kind = touch->writes ? ACCESS_KIND_WRITE : ACCESS_KIND_READ,
        .address = touch->address,
        touch->size,
        .other = {.access_kind =
                      record_touch(other) == TOUCH_WRITE ? ACCESS_KIND_WRITE : ACCESS_KIND_READ,
                  .site = {.pc = pc, agent / AGENTS_OF_QPU}},
        .race = agent % AGENTS_OF_QPU ? RACE_WITH_DMA : RACE_NONE};
    struct region buffer = memory_region_at(q->qpu->vc4->gpu.setup.memory, touch->address);
    finding.object = touch->is_vpm
                         ? (struct finding_object){"local", "vpm", 0, VPM_SIZE, 4, {VPM_ROW}}
                         : (struct finding_object){"global", NULL, buffer.start, buffer.size};
    vc4_report(q, finding);
}

void vc4_order_touch(struct qpu_check *q, struct vc4_touch touch)
{
    struct vc4_order *order = &q->check->order;
    touch.address &= BUS_MASK;
    uint64_t(*records)[WORD_RECORDS] =
        touch.is_vpm ? order->vpm
                     : shadow_history(&order->memory, touch.address, sizeof order->vpm);
    if (!records)
        return;
    uint32_t agent = q->qpu->number * AGENTS_OF_QPU + touch.agent, first = touch.address % 4;
    unsigned changed = 0;
    for (uint32_t i = 0; touch.writes && i < touch.size; i++)
        changed |= (unsigned)(touch.old[i] != touch.new[i]) << (first + i);
    const uint32_t *clock = clock_of(&order->clocks, CLOCK_NOW, agent);
    uint64_t record =
        make_record(order->format, 0, agent, clock[agent],
                    site_of_instruction(order->format, vc4_current(q->qpu)->pc / VC4_INST_SIZE),
                    touch.writes ? TOUCH_WRITE : TOUCH_READ);
    struct race_view view = make_view(order->format, record, 0, 0);
    view.clock = clock;
    uint64_t other = race_touch(&view, record | low_bits(touch.size) << first,
                                records[word_in_page(touch.address)], WORD_RECORDS, changed);
    if (other)
        report_race(q, &touch, other);
}

static_assert((size_t)VPM_SIZE == GUEST_PAGE, "the VPM has as many records as a page");
