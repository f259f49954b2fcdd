/* OpenCL kernels as the debugger sees them. A point is the number of a statement. */
#include "target/generic/check/resolve.h"
#include "target/generic/debug/source_map.h"
#include "target/generic/debug/warps.h"

/* The addresses that we make up for the mirror: this bit, the distance from a byte to its undefined
 * bits in the upper word, and its place in private memory in the lower. */
static const uint64_t IN_MIRROR = UINT64_C(1) << 63;

static const struct lir_program *program_of(struct gpu *gpu)
{
    return &gpu->job.dispatch->kernel->program;
}

static const struct source_map *map_of(struct gpu *gpu)
{
    static const struct source_map EMPTY;
    struct kernel_code *code = generic_of(gpu)->code;
    const struct checks *checks = &gpu->job.dispatch->kernel->checks;
    if (!code->source_map)
        code->source_map = source_map_read(checks->source_map.at, checks->source_map.count);
    return code->source_map ? code->source_map : &EMPTY;
}

static void claim(struct probes *probes)
{
    const struct kernel_info *kernel =
        (const void *)((const char *)probes->program - offsetof(struct kernel_info, program));
    probes->program->shows_waiting_lanes = true;
    EACH (call, probes->program->calls) {
        const struct check_site *site = call->helper >= HELPER_CHECK
                                            ? &kernel->checks.sites.at[call->helper - HELPER_CHECK]
                                            : NULL;
        if (site && site->op == CHECK_STATEMENT) {
            call->owner = probes->owner;
            call->gate = site->detail + 1;
        }
    }
}

static uint32_t point_in(const struct timeslice *timeslice, const struct lir_call *call)
{
    (void)timeslice;
    return call->gate - 1;
}

/* The call for the nearest statement in one direction from an op, or NULL. */
static const struct lir_call *statement_from(const struct lir_program *program, uint32_t op,
                                             int direction)
{
    for (; op < program->insts.count; op += (uint32_t)direction) {
        const struct lir_inst *inst = &program->insts.at[op];
        if (inst->op == LIR_call && program->calls.at[inst->imm].gate)
            return &program->calls.at[inst->imm];
    }
    return NULL;
}

static struct location location_of(const struct source_map *map, uint32_t point)
{
    return point < map->statements.count ? map->statements.at[point].location
                                         : (struct location){0};
}

static bool view(struct gpu *gpu, uint64_t id, struct warp_view *view)
{
    if (!grid_view(gpu, id, view))
        return false;
    const struct lir_call *call =
        statement_from(program_of(gpu), warp_of_view(view)->last_inst, -1);
    view->point = call ? point_in(NULL, call) : 0;
    return true;
}

static struct location location_from(struct gpu *gpu, uint32_t op)
{
    const struct lir_call *call = statement_from(program_of(gpu), op, 1);
    return location_of(map_of(gpu), call ? point_in(NULL, call) : UINT32_MAX);
}

static void list_waiting(struct gpu *gpu, const struct warp_view *warp, waiting_list *list)
{
    grid_list_waiting(gpu, warp, list, location_from);
}

static const struct scope *function_around(const struct source_map *map, int scope)
{
    static const struct scope UNKNOWN = {NO_SCOPE, NO_SCOPE};
    while (scope != NO_SCOPE && !map->scopes.at[scope].function)
        scope = map->scopes.at[scope].parent;
    return scope == NO_SCOPE ? &UNKNOWN : &map->scopes.at[scope];
}

static void list_frames(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                        frame_list *list)
{
    (void)lane;
    const struct source_map *map = map_of(gpu);
    struct location location = location_of(map, warp->point);
    int scope = warp->point < map->homes.count ? map->homes.at[warp->point].scope : NO_SCOPE;
    do {
        const struct scope *function = function_around(map, scope);
        (void)ARRAY_PUSH(
            *list, (struct call_frame){function->function, location, warp->point, (uint64_t)scope});
        location = function->call;
        scope = function->caller;
    } while (scope != NO_SCOPE);
}

static const statement_list *statements(struct gpu *gpu)
{
    return &map_of(gpu)->statements;
}

static void find_function(struct gpu *gpu, const char *name, point_list *starts)
{
    const struct source_map *map = map_of(gpu);
    EACH (home, map->homes) {
        const char *function = home->is_first ? function_around(map, home->scope)->function : NULL;
        if (function && same_text(function, name))
            (void)ARRAY_PUSH(*starts, (uint32_t)(home - map->homes.at));
    }
}

/* The kernel's own private memory, which is laid out as in struct warp. */
static bool peek_own(struct gpu *gpu, const struct peek *peek, uint32_t offset, uint8_t *to)
{
    const struct layout *layout = &generic_of(gpu)->launch.code->layout;
    const uint8_t *memory = warp_of_view(peek->warp)->private_memory;
    if (!memory || (uint64_t)offset + peek->size > layout->program->private_size)
        return false;
    for (uint32_t at = offset; at < offset + peek->size; at++)
        *to++ = memory[((size_t)at / 4 * layout->width + peek->lane) * 4 + at % 4];
    return true;
}

static bool peek_mirror(struct gpu *gpu, const struct peek *peek)
{
    uint32_t offset = (uint32_t)peek->address,
             distance = (uint32_t)((peek->address - IN_MIRROR) >> 32);
    return peek_own(gpu, peek, offset, peek->data) &&
           peek_own(gpu, peek, offset + distance, peek->unset);
}

/* Local memory, and the private variables that the checker keeps. */
static bool peek_group(const struct kernel_check *check, const struct peek *peek,
                       enum lir_space space)
{
    const struct group_check *resident = ((struct group *)peek->warp->own)->helper_state;
    uint32_t address = (uint32_t)peek->address;
    uint64_t end = space == LIR_LOCAL ? LIR_LOCAL_BASE + check->local_size
                                      : LIR_PRIVATE_BASE + check->tables->private_size;
    if (!resident || (uint64_t)address + peek->size > end)
        return false;
    struct shadow_block block = group_block_at(
        resident, space, peek->warp->number << check->lane_bits | peek->lane, address);
    memcpy(peek->data, block.data, peek->size);
    memcpy(peek->unset, block.undefined, peek->size);
    return true;
}

/* The rest of a buffer's page is memory, but none of the kernel's. */
static bool is_beside_buffer(const struct kernel_check *check, uint32_t address)
{
    bool is_beside = false;
    for (const struct object *object = check->objects;
         object < check->objects + check->object_count; object++) {
        if (object->space != LIR_GLOBAL)
            continue;
        if (address - object->start < object->size)
            return false;
        is_beside |= address / GUEST_PAGE == object->start / GUEST_PAGE ||
                     address / GUEST_PAGE == (object->start + object->size - 1) / GUEST_PAGE;
    }
    return is_beside;
}

/* Only a buffer can lack values, and not the program's variables or its parameters. */
static bool peek_global(const struct kernel_check *check, const struct peek *peek)
{
    const struct gpu_setup *setup = &check->gpu->setup;
    uint32_t address = (uint32_t)peek->address;
    if (is_beside_buffer(check, address) || !peek_pages(setup->memory->pages, address, peek))
        return false;
    for (const struct object *object = check->objects;
         object < check->objects + check->object_count; object++)
        for (uint32_t i = 0; object->space == LIR_GLOBAL && !object->is_defined && i < peek->size;
             i++)
            if (address + i - object->start < object->size)
                peek->unset[i] = written_at(setup->written, address + i) & 1 ? 0 : UINT8_MAX;
    return true;
}

static bool peek(struct gpu *gpu, const struct peek *peek)
{
    const struct kernel_check *check = generic_of(gpu)->check;
    enum lir_space space = lir_space_at((uint32_t)peek->address);
    if (peek->address & IN_MIRROR)
        return peek->warp && peek_mirror(gpu, peek);
    if (!check || (peek->address - check->window) >> 32)
        return false;
    return space == LIR_GLOBAL ? peek_global(check, peek)
                               : peek->warp && peek_group(check, peek, space);
}

/* Each statement's call has the mirror as its operand, which is a constant. */
static uint64_t mirror_of(struct gpu *gpu, const struct warp_view *warp)
{
    const struct layout *layout = &generic_of(gpu)->launch.code->layout;
    const struct lir_call *call = statement_from(layout->program, 0, 1);
    struct timeslice timeslice = {.warp = warp_of_view(warp), .layout = layout};
    lir_reg reg = call ? layout->program->call_operands.at[call->first] : 0;
    return IN_MIRROR | ((uint32_t)timeslice_read(&timeslice, reg, 0) - LIR_PRIVATE_BASE);
}

static void read_variable(struct gpu *gpu, const struct mirrored_variable *variable,
                          const struct value_query *query)
{
    bool is_by_address = variable->flags & IS_BY_ADDRESS;
    bool is_read = is_by_address || type_is_scalar(variable->type);
    struct named_values found = {variable->name,
                                 variable->flags,
                                 {variable->type, !is_read || is_by_address},
                                 variable->offset};
    uint64_t address =
        mirror_of(gpu, query->warp) + variable->offset + ((uint64_t)variable->size << 32);
    uint32_t size =
        is_by_address ? gpu->job.dispatch->program->module.pointer_bits / 8 : variable->type->size;
    EACH_LANE (lane, query->lanes) {
        uint64_t bits = is_read ? 0 : address, unset = 0;
        struct peek peek = {query->warp, (uint32_t)lane,   address,
                            size,        (uint8_t *)&bits, (uint8_t *)&unset};
        found.values.absent |= (uint64_t)(is_read && !peek_mirror(gpu, &peek)) << lane;
        found.values.unset |= (uint64_t)(unset != 0) << lane;
        found.values.bits[lane] = bits;
    }
    query->take(query->context, &found);
}

/* True once the one that is wanted has been found. */
static bool read_scope(struct gpu *gpu, int scope, uint32_t line, const struct value_query *query)
{
    EACH (variable, map_of(gpu)->variables) {
        bool is_visible = variable->flags & IS_PROGRAM_WIDE
                              ? scope == NO_SCOPE
                              : variable->scope == scope && variable->line <= line;
        if (!is_visible || !query_wants(query, variable->name))
            continue;
        read_variable(gpu, variable, query);
        if (query->name)
            return true;
    }
    return false;
}

static void read_variables(struct gpu *gpu, const struct call_frame *frame,
                           const struct value_query *query)
{
    for (int scope = (int)frame->scope;
         !read_scope(gpu, scope, frame->location.line, query) && scope != NO_SCOPE;)
        scope = map_of(gpu)->scopes.at[scope].parent;
}

const struct inspector generic_inspector = {
    .claim = claim,
    .warp_in = grid_warp_in,
    .point_in = point_in,
    .list_warps = grid_list_warps,
    .view = view,
    .identify = grid_identify,
    .list_waiting = list_waiting,
    .list_frames = list_frames,
    .peek = peek,
    .report_fault = generic_report_fault,
    .statements = statements,
    .find_function = find_function,
    .read_variables = read_variables,
};
