/* Vortex's warps, registers and memory as the debugger sees them. A warp's id counts through all
 * cores. No OpenCL kernel comes here, since a check runs those as lane IR. */
#include "target/vortex/debug/debug.h"

const struct vortex_check *checker_of(const struct gpu *gpu)
{
    return gpu->tools.at->state;
}

static struct core *core_in(struct gpu *gpu, const struct warp_view *warp)
{
    return &vortex_of(gpu)->cores[warp ? warp->core : 0];
}

const struct thread_shadow *thread_in(const struct gpu *gpu, const struct warp_view *warp,
                                      uint32_t lane)
{
    return &checker_of(gpu)->threads[warp->id * warp->lanes + lane];
}

static uint64_t warp_in(const struct timeslice *timeslice)
{
    const struct core *core = core_of(timeslice);
    return (uint64_t)core->number * core->vortex->warp_count + core->warp->number;
}

/* The checker has each instruction translated by itself. */
static uint32_t point_in(const struct timeslice *timeslice, const struct lir_call *call)
{
    (void)call;
    return core_of(timeslice)->warp->pc;
}

static void list_warps(struct gpu *gpu, warp_list *list)
{
    const struct vortex *vortex = vortex_of(gpu);
    for (uint64_t core = 0; core < vortex->core_count; core++)
        EACH_LANE (number, vortex->cores[core].active)
            (void)ARRAY_PUSH(*list, core * vortex->warp_count + number);
}

static bool view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    const struct vortex *vortex = vortex_of(gpu);
    if (id >= (uint64_t)vortex->core_count * vortex->warp_count)
        return false;
    struct core *core = &vortex->cores[id / vortex->warp_count];
    struct vx_warp *warp = &core->warps[id % vortex->warp_count];
    *view = (struct warp_view){id,
                               warp->pc,
                               vortex->lanes,
                               warp->engine.mask & low_bits(vortex->lanes),
                               warp->activity == RUNNING ? WARP_RUNNING : WARP_AT_BARRIER,
                               core->number,
                               warp->number,
                               warp};
    return warp->activity != STOPPED;
}

static uint64_t register_of(struct gpu *gpu, const struct warp_view *view, unsigned reg,
                            uint64_t lane)
{
    const struct vortex *vortex = vortex_of(gpu);
    const uint32_t *rows = (const void *)((struct vx_warp *)view->own)->engine.frame;
    uint64_t upper = reg >= RV_F0 || vortex->dialect.is_64
                         ? rows[(size_t)(reg + RV_UPPER_HALF) * vortex->width + lane]
                         : 0;
    return upper << 32 | rows[(size_t)reg * vortex->width + lane];
}

static bool is_unset(struct gpu *gpu, const struct warp_view *warp, unsigned reg, uint64_t lane)
{
    return any_undefined(
        &checker_of(gpu)->cells[(warp->id * RV_REGISTERS + reg) * warp->lanes + lane]);
}

static bool peek_byte(struct gpu *gpu, const struct peek *peek, uint32_t index)
{
    struct core *core = core_in(gpu, peek->warp);
    uint32_t address = (uint32_t)peek->address + index;
    uint64_t place = place_of(core, address);
    const struct shadow_page *page = checker_of(gpu)->shadow.pages[place / GUEST_PAGE];
    peek->data[index] = (uint8_t)content_at(core, address, 1);
    peek->unset[index] = page ? page->undefined[place % GUEST_PAGE] : UINT8_MAX;
    return place < GUEST_SIZE || peek->warp;
}

static bool peek(struct gpu *gpu, const struct peek *peek)
{
    if (peek->address >> 32 > vortex_of(gpu)->dialect.is_64)
        return false;
    for (uint32_t i = 0; i < peek->size; i++)
        if (!peek_byte(gpu, peek, i))
            return false;
    return true;
}

struct lane_frame innermost_frame(struct gpu *gpu, const struct warp_view *warp, uint32_t lane)
{
    struct lane_frame frame = {gpu, warp, lane, warp->point};
    for (unsigned reg = 0; reg < RV_REGISTERS; reg++) {
        frame.registers[reg] = register_of(gpu, warp, reg, lane);
        frame.unset |= (uint64_t)is_unset(gpu, warp, reg, lane) << reg;
    }
    return frame;
}

bool frame_read(const struct lane_frame *frame, uint64_t address, uint32_t size, uint64_t *value,
                bool *is_unset)
{
    uint64_t bits = 0, unset = 0;
    bool is_read = peek(frame->gpu, &(struct peek){frame->warp, frame->lane, address, size,
                                                   (uint8_t *)&bits, (uint8_t *)&unset});
    *value = bits;
    *is_unset |= unset != 0;
    return is_read;
}

static bool identify_in_block(struct gpu *gpu, const struct warp_view *view, uint32_t lane,
                              struct work_item *item)
{
    const struct vx_warp *warp = view->own;
    const uint32_t *size = vortex_of(gpu)->start.grid.block_size;
    uint32_t index = warp->rank * view->lanes + lane;
    *item = (struct work_item){
        .local = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]}};
    for (unsigned axis = 0; axis < 3; axis++) {
        item->group[axis] = core_in(gpu, view)->slots[warp->slot].id[axis];
        item->global[axis] = item->group[axis] * size[axis] + item->local[axis];
    }
    return item->local[2] < size[2];
}

static bool identify(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                     struct work_item *item)
{
    if (gpu->job.more_registers && ((struct vx_warp *)warp->own)->is_in_block)
        return identify_in_block(gpu, warp, lane, item);
    *item = (struct work_item){{(uint32_t)warp->id * warp->lanes + lane},
                               {warp->number * warp->lanes + lane},
                               {warp->core}};
    return true;
}

static struct rv_inst instruction_at(struct gpu *gpu, uint32_t pc)
{
    return rv_decode(bus_fetch(vortex_of(gpu), pc), pc, &vortex_of(gpu)->dialect);
}

struct reached {
    uint32_t key, depth; /* an address, and the splits that are open there */
};

/* Splits and joins nest, so any way on from a split leads to its join. 0 if none is found. */
static uint32_t join_after(struct gpu *gpu, uint32_t pc)
{
    enum { LONGEST_SEARCH = 1 << 14 };
    TABLE(struct reached) seen = {0};
    uint32_t join = 0;
    bool has_room = TABLE_ADD(seen, (struct reached){pc});
    for (uint32_t i = 0; has_room && !join && i < MIN(seen.count, (uint32_t)LONGEST_SEARCH); i++) {
        struct rv_inst inst = instruction_at(gpu, seen.at[i].key);
        bool jumps = (inst.op == RV_jal || inst.op == RV_jalr) && !inst.rd;
        uint32_t depth = seen.at[i].depth +
                         (inst.op == RV_split_1 || inst.op == RV_split || inst.op == RV_split_n);
        join = (inst.op == RV_join_1 || inst.op == RV_join) && !depth-- ? inst.pc : 0;
        uint32_t ways[] = {
            jumps ? inst.pc : rv_next_pc(&inst),
            rv_kind_of(&inst) == RV_BRANCH || (jumps && inst.op == RV_jal) ? inst.imm : inst.pc};
        for (size_t way = 0; way < COUNT_OF(ways); way++)
            has_room &=
                TABLE_FIND(seen, &ways[way]) || TABLE_ADD(seen, (struct reached){ways[way], depth});
    }
    TABLE_FREE(seen);
    return join;
}

static struct location location_at(struct gpu *gpu, uint32_t pc)
{
    enum { NEAR = 16 };
    struct source_place place = {0};
    for (unsigned i = 0; pc && i < NEAR && !place.line; i++, pc += instruction_at(gpu, pc).size)
        place = symbols_locate(vortex_of(gpu)->symbols, pc);
    return (struct location){place.file, place.line};
}

static void list_waiting(struct gpu *gpu, const struct warp_view *view, waiting_list *list)
{
    const struct split_stack *stack = &((struct vx_warp *)view->own)->engine.splits;
    uint64_t inner = view->mask;
    for (uint32_t i = stack->open.count; i-- > 0; inner = stack->open.at[i].lanes) {
        const struct split *split = &stack->open.at[i];
        uint64_t waiting = split->lanes & ~inner & low_bits(view->lanes);
        uint32_t join = join_after(gpu, split->tag);
        if (waiting)
            (void)ARRAY_PUSH(*list, (struct waiting_lanes){waiting, split->pending_lanes != 0,
                                                           location_at(gpu, join ? join + 4 : 0)});
    }
}

static void offer_register(struct gpu *gpu, const struct value_query *query, unsigned reg)
{
    const struct vx_warp *warp = query->warp->own;
    struct named_values found = {rv_register_name(reg)};
    if (!query_wants(query, found.name))
        return;
    bool has_double = false;
    EACH_LANE (lane, query->lanes) {
        found.values.bits[lane] = register_of(gpu, query->warp, reg, lane);
        found.values.unset |= (uint64_t)is_unset(gpu, query->warp, reg, lane) << lane;
        has_double |= warp->has_doubles && found.values.bits[lane] >> 32 != UINT32_MAX;
    }
    found.values.type = reg >= RV_F0
                            ? scalar_type(TYPE_REAL, has_double ? 8 : 4)
                            : scalar_type(TYPE_SIGNED, vortex_of(gpu)->dialect.is_64 ? 8 : 4);
    query->take(query->context, &found);
}

static void read_registers(struct gpu *gpu, const struct value_query *query)
{
    for (unsigned reg = 0; reg < RV_F0; reg++)
        offer_register(gpu, query, reg);
    struct named_values pc = {
        "pc", .values.type = scalar_type(TYPE_UNSIGNED, vortex_of(gpu)->dialect.is_64 ? 8 : 4)};
    EACH_LANE (lane, query->lanes)
        pc.values.bits[lane] =
            (uint64_t)((struct vx_warp *)query->warp->own)->is_high << 32 | query->warp->point;
    if (query_wants(query, pc.name))
        query->take(query->context, &pc);
    for (unsigned reg = RV_F0; reg < RV_REGISTERS; reg++)
        offer_register(gpu, query, reg);
}

static uint32_t disassemble(struct gpu *gpu, uint32_t point, struct bytes *text)
{
    struct rv_inst inst = instruction_at(gpu, point);
    rv_disassemble(&inst, text);
    return rv_next_pc(&inst);
}

/* With no ABI of a system, GDB leaves single steps to us. */
static void describe_for_gdb(struct gpu *gpu, struct bytes *xml)
{
    unsigned xlen = xlen_of(gpu->setup.machine);
    bytes_printf(xml,
                 "<target><architecture>riscv:rv%u</architecture><osabi>none</osabi>"
                 "<feature name=\"org.gnu.gdb.riscv.cpu\">",
                 xlen);
    for (unsigned reg = 0; reg < RV_F0; reg++)
        bytes_printf(xml, "<reg name=\"x%u\" bitsize=\"%u\"/>", reg, xlen);
    bytes_printf(xml,
                 "<reg name=\"pc\" bitsize=\"%u\" type=\"code_ptr\"/></feature>"
                 "<feature name=\"org.gnu.gdb.riscv.fpu\">",
                 xlen);
    for (unsigned reg = RV_F0; reg < RV_REGISTERS; reg++)
        bytes_printf(xml, "<reg name=\"f%u\" bitsize=\"64\" type=\"ieee_double\"/>", reg - RV_F0);
    bytes_append_text(xml, "</feature></target>");
}

const struct inspector vortex_inspector = {
    .warp_in = warp_in,
    .point_in = point_in,
    .list_warps = list_warps,
    .view = view,
    .identify = identify,
    .list_waiting = list_waiting,
    .list_frames = list_frames,
    .peek = peek,
    .report_fault = vortex_report_fault,
    .statements = list_statements,
    .find_function = find_function,
    .read_variables = read_variables,
    .read_registers = read_registers,
    .disassemble = disassemble,
    .describe_for_gdb = describe_for_gdb,
};
