#include "target/rogue/rogue.h"

#include "engine/schedule/group.h"

enum { LAST_SERIES_6_BRANCH = 5 };

static bool check_machine(const struct machine *machine, struct diag *diag)
{
    return machine->bvnc || FAIL(diag, "a Rogue core needs the key `bvnc`, by which Mesa knows it");
}

static const struct board BOARD = {.model = "PowerVR Rogue board",
                                   .cpu = "cortex-a72",
                                   .driver = "powervr",
                                   .vulkan_driver = "powervr",
                                   .device = "gpu",
                                   .compatible = "img,img-rogue"};

/* OpenCL kernels run on such a machine as lane IR. Mesa accepts most cores only when it is told to.
 */
static const struct isa ROGUE = {
    "rogue",
    "rogue-bxs-4-64",
    check_machine,
    DEFAULT_MACHINE,
    .has_full_opencl = true,
    .has_images = true,
    .has_wave_operations = true,
    .code_name = "usc",
    .has_work_items = true,
    .core_word = "core",
    .core_key = "core",
    .warp_word = "warp",
    .group_word = "group",
    .groups_word = "groups",
    .board = &BOARD,
    .host_variable = "PVR_I_WANT_A_BROKEN_VULKAN_DRIVER",
    .host_value = "1",
};

static const struct isa *version(size_t index)
{
    return index ? NULL : &ROGUE;
}

/* A replay of a sample would need to know the buffers that a shader writes. */
static bool open_rogue(struct gpu *gpu)
{
    gpu->setup.times_all = true;
    gpu->setup.parameters = (uint32_t)GENERAL_END;
    renderer_open(&rogue_of(gpu)->renderer, &gpu->setup);
    return generic_target.open(gpu);
}

static void close_rogue(struct gpu *gpu)
{
    renderer_close(&rogue_of(gpu)->renderer);
    kernel_store_free(&rogue_of(gpu)->kernels, gpu);
    shader_store_free(&rogue_of(gpu)->shaders);
    generic_target.close(gpu);
}

static bool check_fit(const struct gpu *gpu, struct diag *diag)
{
    const struct machine *machine = gpu->setup.machine;
    if (machine->lanes != USC_LANES)
        return FAIL(diag, "a task of Rogue's own code has %d lanes, and %s has %u", USC_LANES,
                    machine->name, machine->lanes);
    return dispatch_of(gpu)->group_size <= machine->warps * USC_LANES ||
           FAIL(diag, "a group of %u does not fit a core of %s", dispatch_of(gpu)->group_size,
                machine->name);
}

static bool start(struct gpu *gpu)
{
    struct rogue *rogue = rogue_of(gpu);
    const struct usc_dispatch *given = dispatch_of(gpu);
    const struct machine *machine = gpu->setup.machine;
    gpu->setup.memory = given->memory;
    rogue->generic.launch = (struct launch){0};
    rogue->explained_line = 0;
    if (!check_fit(gpu, &gpu->refusal) ||
        !(rogue->kernel = kernel_store_find(&rogue->kernels, gpu, given, &gpu->refusal)))
        return false;
    struct kernel_info *info = &rogue->kernel->info;
    info->registers = info->packed_registers = MAX(given->registers, 1U);
    info->local_size = given->common_bytes;
    rogue->dispatch = (struct dispatch){
        &rogue->kernel->program,
        info,
        3,
        {given->groups[0] * given->group_size, given->groups[1], given->groups[2]},
        {given->group_size, 1, 1},
        .arguments = (const uint8_t *)&given->parameters};
    gpu->job.dispatch = &rogue->dispatch;
    uint32_t places = machine->warps / (uint32_t)divide_up(given->group_size, USC_LANES);
    rogue->helpers =
        (struct usc_helpers){given->shader, given->memory, MIN(places, 64U),
                             .clamps_late = machine->bvnc >> 48 <= LAST_SERIES_6_BRANCH};
    bool is_started = generic_target.start(gpu);
    rogue->generic.launch.helpers[0] = (struct call_handler){usc_help, &rogue->helpers};
    rogue->generic.launch.clears_local_memory = given->clearing;
    return is_started;
}

static enum run_state run(struct gpu *gpu, uint64_t until)
{
    return generic_target.run(gpu, until);
}

struct accessor rogue_accessor(const struct rogue *rogue, struct warp_position at, uint64_t lane)
{
    const struct lir_program *program = &rogue->kernel->info.program;
    const struct lir_guest *position = lir_position(program, at.inst);
    struct accessor accessor = {location_of_guest(program, position), .site.pc = position->line,
                                .has_local_index = true,
                                .work_item = {at.warp * USC_LANES + (uint32_t)lane}};
    coordinates(at.group, rogue->generic.launch.grid.groups, accessor.group);
    return accessor;
}

void rogue_report_fault(struct gpu *gpu)
{
    struct rogue *rogue = rogue_of(gpu);
    const struct outcome *outcome = &rogue->generic.launch.outcome;
    if (outcome->ending != ENDED_BY_FAULT)
        return;
    const struct lir_inst *inst = &rogue->kernel->info.program.insts.at[outcome->faulting.inst];
    struct finding finding = {.kind = FINDING_OUT_OF_BOUNDS,
                              .accessor =
                                  rogue_accessor(rogue, outcome->faulting, outcome->fault.lane),
                              .address = GENERAL_HEAP + outcome->fault.address};
    struct diag text;
    if (outcome->fault.kind == FAULT_HELPER) {
        finding.kind = FINDING_ILLEGAL_INSTRUCTION;
        diag_set(&text, "heddle lacks the image's format, such as a compressed one, or the "
                        "sampler's custom border colour");
    } else if (outcome->fault.kind == FAULT_MISALIGNED) {
        finding.kind = FINDING_MISALIGNED;
        diag_set(&text, "misaligned atomic update at address 0x%010jx", (uintmax_t)finding.address);
    } else if (inst->space == LIR_LOCAL) {
        finding.address = outcome->fault.address - LIR_LOCAL_BASE;
        diag_set(&text, "out-of-bounds access to coefficient %d, of which a group has %u",
                 (int32_t)finding.address / 4, rogue->kernel->info.local_size / 4);
    } else {
        diag_set(&text, "out-of-bounds access at address 0x%010jx, which is not mapped",
                 (uintmax_t)finding.address);
    }
    finding.reason = text.message;
    if (finding.kind != FINDING_OUT_OF_BOUNDS || finding.accessor.site.pc != rogue->explained_line)
        gpu_report(&rogue->generic.gpu, &finding);
}

static void finish(struct gpu *gpu, struct launch_record *record)
{
    generic_finish(generic_of(gpu), record);
    rogue_report_fault(gpu);
}

uint64_t rogue_least_time(struct gpu *gpu)
{
    enum { GROUP_CYCLES = 2 };
    const struct machine *machine = gpu->setup.machine;
    return generic_of(gpu)->launch.outcome.counters.warp_instructions * GROUP_CYCLES * 1000 /
           machine->cores / machine->clock_mhz;
}

static void list_warps(struct gpu *gpu, struct finding *finding)
{
    generic_target.list_warps(gpu, finding);
}

static void describe(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text)
{
    const struct lir_program *program = timeslice->layout->program;
    accessor->location = location_of_guest(program, lir_position(program, op));
    accessor->site.function = gpu->job.name;
    accessor->site.warp = (uint32_t)(timeslice->warp - timeslice->resident->warps);
    usc_print(&dispatch_of(gpu)->shader->groups.at[accessor->location.line - 1], text);
}

static bool view_register(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view)
{
    const struct rogue *rogue =
        (const void *)((const char *)timeslice->helpers->context - offsetof(struct rogue, helpers));
    EACH (named, rogue->kernel->translation.names)
        if (named->reg == reg) {
            usc_name_operand(named->operand, view->name);
            return true;
        }
    return false;
}

const struct target rogue_target = {
    .version = version,
    .lister = &rogue_lister,
    .checker = &rogue_checker,
    .profiler = &generic_profiler,
    .counter = &generic_counter,
    .inspector = &rogue_inspector,
    .capturer = &rogue_capturer,
    .size = sizeof(struct rogue),
    .open = open_rogue,
    .close = close_rogue,
    .start = start,
    .run = run,
    .finish = finish,
    .list_warps = list_warps,
    .describe = describe,
    .view_register = view_register,
};
