/* `heddle check` for OpenCL kernels answers the calls of module/checks.h. The compiler has added
 * those, where variables and types are still known.
 *
 * This part has the state of a launch, that of each resident group, and the calls'
 * dispatch. */
#include "target/generic/check/sync.h"

static void free_block(struct shadow_block *block)
{
    free(block->data);
    free(block->undefined);
    free(block->tags);
}

static void free_group(struct group_check *resident)
{
    free_block(&resident->private);
    free_block(&resident->local);
    for (uint32_t i = 0; resident->by_variable && i < resident->check->tables->variables.count; i++)
        access_set_free(&resident->by_variable[i]);
    void *const blocks[] = {resident->objects,
                            resident->windows,
                            resident->arrivals,
                            resident->item_syncs,
                            resident->local_lines,
                            resident->times[LIR_GLOBAL].warp_fences,
                            resident->times[LIR_LOCAL].warp_fences,
                            resident->offers,
                            resident->atomics,
                            resident->by_variable};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    access_set_free(&resident->touched);
    run_heap_close(&resident->runs);
    ARRAY_FREE(resident->awaited);
    ARRAY_FREE(resident->copies);
    TABLE_FREE(resident->problems);
    free(resident);
}

static void free_check(struct kernel_check *check)
{
    for (struct group_check *resident = check->residents, *next; resident; resident = next) {
        next = resident->next;
        free_group(resident);
    }
    sync_close(check->sync);
    TABLE_FREE(check->problems);
    free(check->objects);
    free(check->is_contested);
    free((void *)check->loaded_from);
    free(check);
}

/* A copy may bring one from the other space. */
static void find_kept_pointers(struct kernel_check *check)
{
    bool is_stored[LIR_SPACE_COUNT + 1] = {0}, is_copied = false;
    EACH (site, check->tables->sites) {
        is_stored[site->space] |= site->op == CHECK_STORE && site->is_pointer;
        is_copied |= site->op == CHECK_COPY && site->space != LIR_GLOBAL &&
                     site->from_space != LIR_GLOBAL && site->space != site->from_space;
    }
    for (enum lir_space space = LIR_LOCAL; space <= LIR_PRIVATE; space++)
        check->keeps_pointers[space] =
            is_stored[space] || is_stored[LIR_SPACE_COUNT] ||
            (is_copied && (is_stored[LIR_LOCAL] || is_stored[LIR_PRIVATE]));
}

static struct kernel_check *open_check(struct gpu *gpu, const struct launch *launch)
{
    struct kernel_check *check = malloc(sizeof *check);
    if (!check)
        return NULL;
    const struct dispatch *dispatch = gpu->job.dispatch;
    const struct checks *tables = &dispatch->kernel->checks;
    unsigned lanes = launch->code->layout.lanes;
    uint32_t objects = tables->variables.count + dispatch->shared.count + dispatch->textures.count;
    *check = (struct kernel_check){
        .gpu = gpu,
        .launch = launch,
        .tables = tables,
        .window = pointer_in_kernel(gpu, 1) - 1,
        .object_count = objects,
        .warps = (uint32_t)divide_up(volume(launch->grid.group_size), lanes),
        .local_size = dispatch->kernel->local_size,
        .lane_bits = log2_down(2 * lanes - 1),
        .loaded_from = calloc(tables->sites.count, sizeof *check->loaded_from),
        .problem_lock = PTHREAD_MUTEX_INITIALIZER,
        .is_contested = calloc(objects, sizeof *check->is_contested),
    };
    check->sync = sync_open(check);
    find_kept_pointers(check);
    if (check->loaded_from && check->is_contested && objects_open(check))
        return check;
    free_check(check);
    return NULL;
}

static bool open_block(struct shadow_block *block, size_t size)
{
    *block = (struct shadow_block){calloc(size + 1, 1), calloc(size + 1, 1),
                                   calloc(size / 4 + 1, sizeof *block->tags)};
    return block->data && block->undefined && block->tags;
}

#define ALLOCATE(pointer, count) (((pointer) = calloc(count, sizeof *(pointer))) != NULL)

static bool open_group(struct kernel_check *check, struct check_event *event)
{
    struct group_check *resident = event->resident = calloc(1, sizeof *resident);
    if (!resident)
        return false;
    resident->check = check;
    resident->runs.store = generic_of(check->gpu)->runs;
    resident->next = atomic_exchange(&check->residents, resident);
    if (!ALLOCATE(resident->objects, check->object_count) ||
        !ALLOCATE(resident->windows, check->tables->variables.count) ||
        !ALLOCATE(resident->arrivals, check->warps) || !ALLOCATE(resident->atomics, check->warps) ||
        !ALLOCATE(resident->offers, whole_group(check)) ||
        !ALLOCATE(resident->local_lines, check->local_size / LINE_SIZE + 1) ||
        !ALLOCATE(resident->times[LIR_GLOBAL].warp_fences, check->warps + 1) ||
        !ALLOCATE(resident->times[LIR_LOCAL].warp_fences, check->warps + 1) ||
        (check->has_aliases && !ALLOCATE(resident->by_variable, check->tables->variables.count)) ||
        !open_block(&resident->local, check->local_size) ||
        !open_block(&resident->private, (size_t)whole_group(check) * check->tables->private_size))
        return false;
    place_objects(event);
    event->timeslice->resident->helper_state = resident;
    return true;
}

/* Warp 0 is the first of its group to run. Releases and acquires need to know whose an access was.
 */
static bool begin_group(struct kernel_check *check, struct check_event *event)
{
    if (!event->resident && !open_group(check, event))
        return false;
    struct group_check *resident = event->resident;
    group_end_collectives(resident, true);
    if (check->sync)
        resident->runs.crowded.count = 0;
    run_heap_end_group(&resident->runs, (uint32_t)resident->group);
    resident->group = event->timeslice->group;
    resident->items = (uint32_t)volume(event->timeslice->resident->size);
    resident->has_diverged = false;
    resident->events = 0;
    memset(resident->local.data, 0, check->local_size);
    memset(resident->local.undefined, 0xff, check->local_size);
    memset(resident->local.tags, 0, resident->has_local_tags ? check->local_size : 0);
    resident->has_local_tags = false;
    group_start_time(resident);
    sync_start_group(resident);
    return true;
}

static void pass_over(const struct check_event *event)
{
    (void)event;
}

static void handle(const struct check_event *event)
{
    static check_handler *const HANDLERS[CHECK_OP_COUNT] = {
        [CHECK_LOAD] = check_load,          [CHECK_STORE] = check_store,
        [CHECK_ATOMIC] = check_atomic,      [CHECK_FILL] = check_fill,
        [CHECK_COPY] = check_copy,          [CHECK_SUBSCRIPT] = check_subscript,
        [CHECK_DIRECT] = check_direct,      [CHECK_USE] = check_use,
        [CHECK_RESULT] = check_result,      [CHECK_WARP_BARRIER] = check_warp_barrier,
        [CHECK_FENCE] = check_fence,        [CHECK_OFFER] = check_offer,
        [CHECK_EXCHANGE] = check_exchange,  [CHECK_READ_IMAGE] = check_image,
        [CHECK_WRITE_IMAGE] = check_image,  [CHECK_BARRIER] = check_arrival,
        [CHECK_ASYNC_COPY] = check_arrival, [CHECK_WAIT] = check_arrival,
        [CHECK_EVENT] = check_copy_event,   [CHECK_STATEMENT] = pass_over};
    HANDLERS[event->site->op](event);
    group_unlock(event->resident);
}

/* A generic pointer is in the space of the object that it came from, wherever it has got to. */
static uint32_t space_in_lane(const struct check_event *event, uint32_t stated, unsigned operand,
                              uint64_t lane)
{
    if (stated != LIR_SPACE_COUNT)
        return stated;
    uint32_t tag = operand_word(event, operand + 2, lane);
    uint32_t space =
        tag < event->resident->check->object_count ? event->resident->objects[tag].space : stated;
    return space != LIR_SPACE_COUNT ? space : lir_space_at(operand_word(event, operand, lane));
}

/* Neighbouring lanes with the same spaces go together. */
static void handle_generic(const struct check_event *event)
{
    struct check_site site = *event->site;
    struct check_event part = *event;
    part.site = &site;
    part.mask = 0;
    EACH_LANE (lane, event->mask) {
        uint32_t space = space_in_lane(event, event->site->space, 0, lane),
                 from_space = space_in_lane(event, event->site->from_space, 3, lane);
        if (part.mask && (space != site.space || from_space != site.from_space)) {
            handle(&part);
            part.mask = 0;
        }
        site.space = space;
        site.from_space = from_space;
        part.mask |= UINT64_C(1) << lane;
    }
    handle(&part);
}

/* Other tools see no op for it. */
OUTLINE void tell_of_write(const struct check_event *event)
{
    uint32_t addresses[LIR_MAX_LANES];
    EACH_LANE (lane, event->mask)
        addresses[lane] = operand_word(event, 0, lane);
    struct access_event access = {event->timeslice,  access_kind_of(touch_at(event->site)),
                                  event->mask,       addresses,
                                  event->site->size, event->site->count};
    TOOLS_CALL(&event->resident->check->gpu->tools, access, &access);
}

static void take_call(struct check_event *event)
{
    struct group_check *resident = event->resident;
    const struct check_site *site = event->site;
    if (UNLIKELY(resident->collective.site &&
                 resident->arrivals[event->warp] == resident->collective.number + 1))
        group_hold_collective(resident);
    if (UNLIKELY(resident->check->gpu->tools.count > 1) &&
        (site->op == CHECK_STORE || site->op == CHECK_ATOMIC))
        tell_of_write(event);
    (MAX(site->space, site->from_space) == LIR_SPACE_COUNT ? handle_generic : handle)(event);
    if (UNLIKELY(resident->has_marked_lanes) && !check_is_guard(site->op)) {
        resident->has_marked_lanes = false;
        resident->refused = 0;
        event->timeslice->warp->windows = resident->windows;
    }
    if (UNLIKELY(resident->runs.has_failed))
        resident->check->is_out_of_memory = true;
}

/* It faults only if the host's memory runs out. */
static bool probe(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    static const lir_reg NO_OPERANDS[1];
    struct kernel_check *check = generic_of(state)->check;
    const lir_reg *operands = call->reads + call->writes
                                  ? timeslice->layout->program->call_operands.at + call->first
                                  : NO_OPERANDS;
    uint32_t number = call->helper == HELPER_CHECK_POINTER ? 0 : call->helper - HELPER_CHECK;
    struct check_event event = {timeslice->resident->helper_state,
                                timeslice,
                                &check->tables->sites.at[number],
                                number,
                                (uint32_t)(timeslice->warp - timeslice->resident->warps),
                                timeslice->warp->mask,
                                operands,
                                operands + call->reads,
                                call};
    if (call->helper != HELPER_CHECK) {
        if (event.resident)
            number ? take_call(&event) : check_pointer(&event);
    } else if (!event.warp && !begin_group(check, &event)) {
        check->is_out_of_memory = true;
    } else if (event.resident) {
        timeslice->warp->windows = event.resident->windows;
    }
    return !atomic_load_explicit(&check->is_out_of_memory, memory_order_relaxed) ||
           timeslice_fail(timeslice, FAULT_HELPER, 0, 0);
}

static void claim_calls(void *state, struct probes *probes)
{
    (void)state;
    EACH (call, probes->program->calls)
        call->owner = call->helper >= HELPER_CHECK_POINTER ? probes->owner : call->owner;
}

static void begin_launch(void *state)
{
    struct generic *generic = generic_of(state);
    generic->runs = generic->runs ? generic->runs : run_store_open();
    if (!(generic->check = generic->runs ? open_check(&generic->gpu, &generic->launch) : NULL))
        generic->launch.outcome.ending = ENDED_WITHOUT_MEMORY;
}

static void end_launch(void *state, struct launch_record *record)
{
    struct generic *generic = generic_of(state);
    struct kernel_check *check = generic->check;
    if (!check)
        return;
    struct access_set *touched = generic->gpu.job.dispatch->touched;
    for (struct group_check *resident = check->residents; resident; resident = resident->next) {
        if (resident->items)
            group_end_collectives(resident, record->completed);
        if (touched && !access_set_merge(touched, &resident->touched))
            check->is_out_of_memory = true;
    }
    report_problems(check);
    if (check->is_out_of_memory)
        generic->launch.outcome.ending = ENDED_WITHOUT_MEMORY;
    free_check(check);
    generic->check = NULL;
}

const struct tool generic_checker = {
    .launch_begin = begin_launch,
    .launch_end = end_launch,
    .instrument = claim_calls,
    .probe = probe,
};
