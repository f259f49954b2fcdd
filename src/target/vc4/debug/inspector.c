/* The QPUs as the debugger sees them. A point is an address, and a warp's id the number of its
 * request. */
#include "target/inspector.h"
#include "base/file.h"
#include "target/vc4/core/state.h"
#include "target/vc4/syntax/syntax.h"

static uint64_t warp_in(const struct timeslice *timeslice)
{
    return qpu_in(timeslice)->request;
}

static uint32_t point_in(const struct timeslice *timeslice, const struct lir_call *call)
{
    (void)call;
    return vc4_current(qpu_in(timeslice))->pc;
}

static void list_warps(struct gpu *gpu, warp_list *list)
{
    EACH_QPU (qpu, vc4_of(gpu))
        if (qpu->state != QPU_IDLE)
            (void)ARRAY_PUSH(*list, qpu->request);
}

static bool view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    *view = (struct warp_view){id};
    EACH_QPU (qpu, vc4_of(gpu)) {
        bool waits = qpu->state == QPU_WAITING;
        if (qpu->state != QPU_IDLE && qpu->request == id)
            *view = (struct warp_view){id,
                                       waits ? qpu->wish_pc : qpu->at.pc,
                                       VC4_LANES,
                                       VC4_ALL_LANES,
                                       waits ? WARP_AT_BARRIER : WARP_RUNNING,
                                       qpu->number,
                                       0,
                                       qpu};
    }
    return view->own;
}

static bool peek(struct gpu *gpu, const struct peek *peek)
{
    return !(peek->address >> 32) &&
           peek_pages(gpu->setup.memory->pages, peek->address & BUS_MASK, peek);
}

static bool find_line(struct gpu *gpu, uint32_t line, uint32_t *point)
{
    *point = gpu->code_address + (line - 1) * VC4_INST_SIZE;
    return line <= vc4_of(gpu)->program.length;
}

/* The flags are $z, $n and $c. The VPM's rows, $vpm0 to $vpm63, are given only by name. */
static void read_registers(struct gpu *gpu, const struct value_query *query)
{
    static const char *const FLAGS[FLAG_COUNT] = {"z", "n", "c"};
    const struct vc4 *vc4 = vc4_of(gpu);
    uint8_t *frame = ((struct vc4_qpu *)query->warp->own)->engine.frame;
    char name[16];
    for (lir_reg reg = REG_FILES; reg <= REG_R5; reg++)
        if (vc4_name_register(reg, name))
            query_offer_register(query, name, &vc4->layout, frame, reg);
    for (lir_reg flag = 0; flag < FLAG_COUNT; flag++)
        query_offer_register(query, FLAGS[flag], &vc4->layout, frame, REG_FLAGS + flag);
    for (uint32_t row = 0; query->name && row < VPM_ROWS; row++)
        query_offer_register(query, path_format("vpm%u", row).text, &vc4->layout,
                             (uint8_t *)vc4->vpm + (size_t)row * VPM_ROW, REG_FILES);
}

static uint32_t disassemble(struct gpu *gpu, uint32_t point, struct bytes *text)
{
    union vc4_inst inst;
    if (!vc4_fetch(gpu, point, &inst))
        return point;
    vc4_describe(inst, text);
    return point + VC4_INST_SIZE;
}

const struct inspector vc4_inspector = {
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
