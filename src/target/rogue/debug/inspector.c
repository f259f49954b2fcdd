/* Rogue's shaders as the debugger sees them. A point is the line of a group in the listing. */
#include "target/generic/debug/warps.h"
#include "target/rogue/rogue.h"

static const struct layout *layout_of(struct gpu *gpu)
{
    return &generic_of(gpu)->launch.code->layout;
}

/* Of the first group whose code comes from that op on. */
static uint32_t line_from(const struct lir_program *program, uint32_t op)
{
    while (op + 1 < program->insts.count && !program->insts.at[op].guest)
        op++;
    return lir_position(program, op)->line;
}

static uint32_t point_in(const struct timeslice *timeslice, const struct lir_call *call)
{
    (void)call;
    return line_from(timeslice->layout->program, timeslice->warp->last_inst);
}

static bool view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    if (!grid_view(gpu, id, view))
        return false;
    view->point = line_from(layout_of(gpu)->program, warp_of_view(view)->last_inst);
    return true;
}

static struct location location_from(struct gpu *gpu, uint32_t op)
{
    return (struct location){gpu->job.name, line_from(layout_of(gpu)->program, op)};
}

static void list_waiting(struct gpu *gpu, const struct warp_view *warp, waiting_list *list)
{
    grid_list_waiting(gpu, warp, list, location_from);
}

static void list_frames(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                        frame_list *list)
{
    (void)lane;
    (void)ARRAY_PUSH(*list, (struct call_frame){NULL, {gpu->job.name, warp->point}, warp->point});
}

/* Registers hold an address in two halves, so the lower will do. */
static bool peek(struct gpu *gpu, const struct peek *peek)
{
    return (!(peek->address >> 32) || peek->address >> 32 == GENERAL_HEAP >> 32) &&
           peek_pages(gpu->setup.memory->pages, (uint32_t)peek->address, peek);
}

static bool find_line(struct gpu *gpu, uint32_t line, uint32_t *point)
{
    *point = line;
    return line - 1 < dispatch_of(gpu)->shader->groups.count;
}

static bool is_same_register(struct usc_operand a, struct usc_operand b)
{
    return a.bank == b.bank && a.number == b.number;
}

/* Within a block, a register's value may lie in its stand-in, which has the same name. */
static lir_reg holder_of(struct gpu *gpu, const struct usc_named *own, uint32_t op)
{
    const struct lir_inst *insts = layout_of(gpu)->program->insts.at;
    while (op-- && lir_kind_of(&insts[op]) != LIR_KIND_CONTROL) {
        const lir_reg *operands;
        uint32_t count = lir_operands(layout_of(gpu)->program, &insts[op], &operands);
        uint32_t first = insts[op].op == LIR_call
                             ? layout_of(gpu)->program->calls.at[insts[op].imm].reads
                             : count;
        EACH (named, rogue_of(gpu)->kernel->translation.names) {
            bool is_written = insts[op].result == named->reg;
            for (uint32_t i = first; i < count; i++)
                is_written |= operands[i] == named->reg;
            if (is_written && is_same_register(named->operand, own->operand))
                return named->reg;
        }
    }
    return own->reg;
}

static void read_registers(struct gpu *gpu, const struct value_query *query)
{
    const struct usc_translation *translation = &rogue_of(gpu)->kernel->translation;
    const struct warp *warp = warp_of_view(query->warp);
    EACH (named, translation->names) {
        const struct usc_named *first = translation->names.at;
        char name[16];
        usc_name_operand(named->operand, name);
        if (!query_wants(query, name))
            continue;
        while (!is_same_register(first->operand, named->operand))
            first++;
        if (first == named)
            query_offer_register(query, name, layout_of(gpu), warp->frame,
                                 holder_of(gpu, named, warp->last_inst));
    }
}

static uint32_t disassemble(struct gpu *gpu, uint32_t point, struct bytes *text)
{
    if (!find_line(gpu, point, &point))
        return point;
    usc_print(&dispatch_of(gpu)->shader->groups.at[point - 1], text);
    return point + 1;
}

const struct inspector rogue_inspector = {
    .warp_in = grid_warp_in,
    .point_in = point_in,
    .list_warps = grid_list_warps,
    .view = view,
    .identify = grid_identify,
    .list_waiting = list_waiting,
    .list_frames = list_frames,
    .peek = peek,
    .report_fault = rogue_report_fault,
    .find_line = find_line,
    .read_registers = read_registers,
    .disassemble = disassemble,
};
