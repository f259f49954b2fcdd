/* A QPU's threads as the debugger sees them. A point is an address, and a warp's id its batch. */
#include "target/inspector.h"
#include "target/v3d/core/state.h"
#include "target/v3d/isa/syntax.h"

static uint64_t warp_in(const struct timeslice *timeslice)
{
    return qpu_of(timeslice)->thread->batch;
}

static uint32_t point_in(const struct timeslice *timeslice, const struct lir_call *call)
{
    (void)call;
    const struct qpu_translation *translation = &qpu_of(timeslice)->thread->code->translation;
    uint32_t guest = lir_skip_probes(&translation->program, timeslice->warp->last_inst)->guest;
    return translation->guests.at[guest - 1].pc;
}

#define EACH_THREAD(thread, qpu, v3d)                                                           \
    for (struct qpu *qpu = (v3d)->qpus; qpu < (v3d)->qpus + (v3d)->qpu_count; qpu++)            \
        for (struct thread *thread = qpu->threads; thread < qpu->threads + V3D_SLOTS; thread++) \
            if (thread->state != SLOT_FREE)

static void list_warps(struct gpu *gpu, warp_list *list)
{
    EACH_THREAD (thread, qpu, v3d_of(gpu))
        (void)ARRAY_PUSH(*list, thread->batch);
}

static bool view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    *view = (struct warp_view){id};
    EACH_THREAD (thread, qpu, v3d_of(gpu)) {
        bool waits = thread->state == THREAD_AT_BARRIER;
        if (thread->batch == id)
            *view = (struct warp_view){id,
                                       waits ? thread->barrier_pc : thread->at.pc,
                                       QPU_LANES,
                                       ALL_QPU_LANES,
                                       waits ? WARP_AT_BARRIER : WARP_RUNNING,
                                       qpu->number,
                                       thread->slot,
                                       thread};
    }
    return view->own;
}

static struct location location_of(struct gpu *gpu, uint32_t pc)
{
    struct accessor accessor = {.site.pc = pc};
    gpu->target->locate(gpu, &accessor);
    return accessor.location;
}

static bool peek(struct gpu *gpu, const struct peek *peek)
{
    return !(peek->address >> 32) &&
           peek_pages(gpu->setup.memory->pages, (uint32_t)peek->address, peek);
}

/* No instruction comes before its line. Past the end of a source, the line is 0. */
static bool find_line(struct gpu *gpu, uint32_t line, uint32_t *point)
{
    uint32_t low = 0, high = line - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        bool is_before =
            location_of(gpu, gpu->code_address + middle * QPU_INST_SIZE).line - 1 < line - 1;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    *point = gpu->code_address + low * QPU_INST_SIZE;
    return location_of(gpu, *point).line && v3d_fetch(v3d_of(gpu), *point, &(uint64_t){0});
}

/* The flags are $a and $b. */
static void read_registers(struct gpu *gpu, const struct value_query *query)
{
    const struct v3d *v3d = v3d_of(gpu);
    uint8_t *frame = ((struct thread *)query->warp->own)->engine.frame;
    unsigned rows = v3d->version->has_accumulators ? AT_R5 + 1 : AT_R0;
    char name[16];
    for (lir_reg reg = REG_FIRST_ROW; reg < REG_FIRST_ROW + rows; reg++)
        if (qpu_name_register(reg, name))
            query_offer_register(query, name, &v3d->layout, frame, reg);
    query_offer_register(query, "a", &v3d->layout, frame, REG_A);
    query_offer_register(query, "b", &v3d->layout, frame, REG_B);
}

static uint32_t disassemble(struct gpu *gpu, uint32_t point, struct bytes *text)
{
    uint64_t word;
    if (!v3d_fetch(v3d_of(gpu), point, &word))
        return point;
    qpu_describe(v3d_of(gpu)->version, word, text);
    return point + QPU_INST_SIZE;
}

const struct inspector v3d_inspector = {
    .warp_in = warp_in,
    .point_in = point_in,
    .list_warps = list_warps,
    .view = view,
    .identify = identify_by_warp,
    .list_frames = list_one_frame,
    .peek = peek,
    .find_line = find_line,
    .read_registers = read_registers,
    .disassemble = disassemble,
};
