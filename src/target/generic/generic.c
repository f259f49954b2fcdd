#include "target/generic/generic.h"

#include "engine/schedule/group.h"
#include "machine/occupancy.h"
#include "tools/check/runs.h"

#include <assert.h>
#include <stdlib.h>

static const struct isa LANE_IR = {
    "none",
    DEFAULT_MACHINE,
    .has_full_opencl = true,
    .has_images = true,
    .has_wave_operations = true,
    .code_name = "lane-ir",
    .has_work_items = true,
    .core_word = "core",
    .core_key = "core",
    .warp_word = "warp",
    .group_word = "group",
    .groups_word = "groups",
    .divides_integers = true,
};

static const struct isa *version(size_t index)
{
    return index ? NULL : &LANE_IR;
}

static bool open_generic(struct gpu *gpu)
{
    generic_of(gpu)->printer = (struct printer){PTHREAD_MUTEX_INITIALIZER, &gpu->printed};
    return true;
}

static void close_generic(struct gpu *gpu)
{
    pthread_mutex_destroy(&generic_of(gpu)->printer.lock);
    run_store_close(generic_of(gpu)->runs);
}

static_assert(MODULE_PAGE % GUEST_PAGE == 0, "a module's constants start on a page of their own");

/* At the program's address, if it has one and that is free. */
static bool load_data(struct program *program, struct memory *memory)
{
    struct program_code *code = program->code;
    const struct module *module = &program->module;
    uint32_t wanted = program->data, size = module->data.count;
    program->data = 0;
    if (!size)
        return true;
    code->data = program->data = wanted && memory_allocate_constant_at(memory, wanted, size)
                                     ? wanted
                                     : memory_allocate(memory, size, false);
    if (!code->data)
        return false;
    uint8_t *data = memcpy(memory->base + code->data, module->data.at, module->data.count);
    EACH (offset, module->relocations) {
        uint64_t pointer = 0;
        memcpy(&pointer, data + *offset, module->pointer_bits / 8);
        pointer += memory_pointer(memory, code->data);
        memcpy(data + *offset, &pointer, module->pointer_bits / 8);
    }
    memory_make_writable(memory, (struct region){code->data, module->writable_size});
    return true;
}

static bool load(struct gpu *gpu, struct program *program, struct diag *diag)
{
    (void)diag;
    struct module *module = &program->module;
    struct program_code *code = program->code =
        calloc(1, sizeof *code + module->kernels.count * sizeof *code->kernels);
    for (uint32_t i = 0; code && i < module->kernels.count; i++)
        if (!tools_instrument(&gpu->tools, &module->kernels.at[i].program) ||
            !interp_decode(&code->kernels[i].code, &module->kernels.at[i].program,
                           gpu->setup.machine->lanes, gpu->setup.host_isa))
            return false;
    return code && load_data(program, gpu->setup.memory);
}

void kernel_code_close(struct kernel_code *code)
{
    for (size_t row = 0; row < COUNT_OF(code->tiers); row++)
        tier_close(&code->tiers[row]);
    timed_kernel_close(code->timed);
    source_map_close(code->source_map);
    interp_free(&code->code);
}

static void unload(struct gpu *gpu, struct program *program)
{
    struct program_code *code = program->code;
    for (uint32_t i = 0; i < program->module.kernels.count; i++)
        kernel_code_close(&code->kernels[i]);
    if (code->data)
        memory_free(gpu->setup.memory, code->data);
    free(code);
}

static bool expect_uniform(const struct lir_call *call, struct timeslice *timeslice)
{
    const lir_reg *operands = timeslice->layout->program->call_operands.at + call->first;
    uint64_t mask = timeslice->warp->mask, first = (uint64_t)__builtin_ctzll(mask);
    for (uint32_t i = 0; i < call->reads; i++)
        EACH_LANE (lane, mask)
            if (timeslice_read(timeslice, operands[i], lane) !=
                timeslice_read(timeslice, operands[i], first))
                return timeslice_fail(timeslice, FAULT_HELPER, (unsigned)lane, 0);
    return true;
}

uint64_t generic_guarded_pointer(const struct lir_call *call, const struct timeslice *timeslice,
                                 uint64_t lane)
{
    const struct lir_program *program = timeslice->layout->program;
    const lir_reg *operands = program->call_operands.at + call->first,
                  *end = operands + call->reads;
    if (call->reads < POINTER_TERMS)
        return 0;
    uint64_t pointer = timeslice_read(timeslice, operands[POINTER_BASE], lane) +
                       timeslice_read(timeslice, operands[POINTER_OFFSET], lane);
    for (const lir_reg *term = operands + POINTER_TERMS; term + 3 <= end; term += 3) {
        uint64_t index = timeslice_read(timeslice, term[0], lane);
        if (timeslice_read(timeslice, term[2], lane))
            index = (uint64_t)sign_extend(index, lir_reg_size(program, term[0]) * 8);
        pointer += index * timeslice_read(timeslice, term[1], lane);
    }
    return pointer;
}

static bool test_pointer(const struct memory *memory, const struct lir_call *call,
                         struct timeslice *timeslice)
{
    EACH_LANE (lane, call->reads < POINTER_TERMS ? 0 : timeslice->warp->mask) {
        uint64_t pointer = generic_guarded_pointer(call, timeslice, lane);
        if (!memory_address(memory, pointer)) {
            lir_reg base = timeslice->layout->program->call_operands.at[call->first + POINTER_BASE];
            timeslice->fault = (struct fault){FAULT_UNMAPPED, (unsigned)lane, 0, pointer,
                                              timeslice_read(timeslice, base, lane)};
            return false;
        }
    }
    return true;
}

static bool help(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    struct generic *generic = context;
    struct bound_textures textures = generic->gpu.job.dispatch->textures;
    switch (call->helper) {
    case HELPER_PRINTF: return printer_call(&generic->printer, call, timeslice);
    case HELPER_EXPECT_UNIFORM: return expect_uniform(call, timeslice);
    case HELPER_TEST_POINTER: return test_pointer(generic->gpu.setup.memory, call, timeslice);
    case HELPER_READ_IMAGE: return texture_call_read(textures, call, timeslice);
    case HELPER_WRITE_IMAGE: return texture_call_write(textures, call, timeslice);
    case HELPER_QUERY_IMAGE: return texture_call_query(textures, call, timeslice);
    default:
        return timeslice_fail(timeslice, FAULT_HELPER,
                              (unsigned)__builtin_ctzll(timeslice->warp->mask), 0);
    }
}

static struct tier *tier_for(struct native *native, struct kernel_code *kernel,
                             const struct grid *grid)
{
    unsigned row = row_length(&kernel->code.layout, grid);
    struct tier *tier = &kernel->tiers[row ? __builtin_ctz(row) : 0];
    if (!tier->code)
        tier_open(tier, native, &kernel->code, row);
    return tier;
}

/* Registers are left out, since ours are an estimate and no result may rest on one. */
static uint32_t resident_groups(const struct machine *machine, const struct dispatch *dispatch)
{
    struct demand demand = {1, (uint32_t)volume(dispatch->group_size),
                            (uint32_t)local_memory_used(dispatch->kernel, dispatch->arguments),
                            dispatch->kernel->has_barrier};
    return occupancy_groups(machine, demand);
}

static bool start(struct gpu *gpu)
{
    struct generic *generic = generic_of(gpu);
    const struct dispatch *dispatch = gpu->job.dispatch;
    struct launch *launch = &generic->launch;
    *launch = (struct launch){
        .code = &code_of(dispatch)->code,
        .memory = gpu->setup.memory,
        /* Whole pages, as for buffers. */
        .local_size = (uint32_t)round_up(write_parameters(gpu, LIR_LOCAL_BASE), GUEST_PAGE),
        .parameters = gpu->setup.parameters,
        .data = ((struct program_code *)dispatch->program->code)->data,
        .resident_groups = resident_groups(gpu->setup.machine, dispatch),
        .polls = dispatch->kernel->polls,
        .helpers = {{help, generic}},
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        launch->grid.groups[axis] = groups_along(dispatch, axis);
        launch->grid.missing[axis] =
            launch->grid.groups[axis] * dispatch->group_size[axis] - dispatch->global_size[axis];
        launch->grid.group_size[axis] = dispatch->group_size[axis];
        launch->grid.offset[axis] = dispatch->offset[axis];
    }
    generic->code = code_of(dispatch);
    tools_attach(&gpu->tools, launch->helpers);
    generic->is_scheduled = false;
    generic->start = now();
    return true;
}

/* A long launch's output is shown as it comes, since the launch may never end. */
void generic_pause(struct generic *generic)
{
    if (now() - generic->start >= SECOND / 2)
        printer_flush(&generic->printer);
}

static enum run_state run(struct gpu *gpu, uint64_t until)
{
    struct generic *generic = generic_of(gpu);
    if (!generic->is_scheduled && !generic->launch.tier)
        generic->launch.tier = tier_for(gpu->setup.native, generic->code, &generic->launch.grid);
    if (generic->is_scheduled || !launch_run(&generic->launch, gpu->setup.pool, until))
        return generic->launch.outcome.ending == ENDED_NORMALLY ? RUN_DONE : RUN_FAULTED;
    generic_pause(generic);
    if (!generic->check || !generic_finds_deadlock(generic))
        return RUN_PAUSED;
    generic->launch.outcome.ending = ENDED_BY_DEADLOCK;
    return RUN_FAULTED;
}

void generic_finish(struct generic *generic, struct launch_record *record)
{
    struct gpu *gpu = &generic->gpu;
    const struct outcome *outcome = &generic->launch.outcome;
    launch_end(&generic->launch);
    printer_flush(&generic->printer);
    record->warp_instructions = outcome->counters.warp_instructions;
    record->lane_instructions = outcome->counters.lane_instructions;
    record->atomic_operations = outcome->counters.atomic_operations;
    record->completed &= outcome->ending == ENDED_NORMALLY;
    if (outcome->ending == ENDED_WITHOUT_MEMORY) {
        struct diag text;
        struct finding refusal =
            refusal_of(gpu->job.dispatch, "the host has no memory left for its warps", &text);
        gpu_report(gpu, &refusal);
    }
}

static void finish(struct gpu *gpu, struct launch_record *record)
{
    generic_finish(generic_of(gpu), record);
    generic_report_fault(gpu);
}

static void list_warps(struct gpu *gpu, struct finding *finding)
{
    const struct launch *launch = &generic_of(gpu)->launch;
    const struct lir_program *program = launch->code->layout.program;
    finding->accessor.location = location_of_guest(program, program->guests.at);
    finding->groups_done = launch->outcome.groups_done;
    finding->groups = volume(launch->grid.groups);
    EACH (position, launch->outcome.warps) {
        struct accessor warp = {location_of_guest(program, lir_position(program, position->inst)),
                                .site.warp = position->warp};
        coordinates(position->group, launch->grid.groups, warp.group);
        finding_add_warp(finding, warp, position->at_barrier);
    }
}

static void describe(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text)
{
    const struct lir_program *program = timeslice->layout->program;
    accessor->location = location_of_guest(program, lir_position(program, op));
    accessor->site.function = gpu->job.name;
    accessor->site.warp = (uint32_t)(timeslice->warp - timeslice->resident->warps);
    lir_print_guest(program, op, "; ", text);
}

static bool view_register(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view)
{
    lir_name_register(timeslice->layout->program, reg, view->name);
    return true;
}

const struct target generic_target = {
    .version = version,
    .checker = &generic_checker,
    .profiler = &generic_profiler,
    .counter = &generic_counter,
    .inspector = &generic_inspector,
    .size = sizeof(struct generic),
    .open = open_generic,
    .close = close_generic,
    .load = load,
    .unload = unload,
    .start = start,
    .run = run,
    .finish = finish,
    .list_warps = list_warps,
    .describe = describe,
    .view_register = view_register,
};
