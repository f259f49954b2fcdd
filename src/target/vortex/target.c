/* Vortex as a target. */
#include "target/vortex/core/units.h"
#include "target/vortex/kernels.h"
#include "target/vortex/loader/loader.h"

#include <stdio.h>

static const struct isa *version(size_t index)
{
    return index < VORTEX_VERSION_COUNT ? &vortex_versions[index].isa : NULL;
}

static uint64_t reservation(const struct machine *machine)
{
    return machine->cores * PAGE_TABLE_SIZE;
}

static bool open_gpu(struct gpu *gpu)
{
    struct vortex *vortex = vortex_of(gpu);
    vortex->is_guarded = gpu->setup.parameters != 0;
    return (!vortex->is_guarded || kernels_reserve(vortex)) && vortex_open(vortex);
}

static void close_gpu(struct gpu *gpu)
{
    debug_cache_close(vortex_of(gpu));
    vortex_close(vortex_of(gpu));
}

static uint8_t *memory(struct gpu *gpu, uint32_t address, uint64_t size)
{
    return vortex_memory(vortex_of(gpu), address, size);
}

static void wipe(struct gpu *gpu)
{
    vortex_wipe(vortex_of(gpu));
    TOOLS_CALL(&gpu->tools, host, &(struct host_event){HOST_WIPED});
}

static void load_segments(struct vortex *vortex, const struct vortex_executable *executable)
{
    EACH (segment, executable->exe.segments) {
        uint64_t size = (uint64_t)segment->size + segment->zeros;
        uint8_t *start = vortex_memory(vortex, segment->address, size);
        memcpy(start, bytes_text(&executable->exe.content) + segment->offset, segment->size);
        memset(start + segment->size, 0, segment->zeros);
        TOOLS_CALL(&vortex->gpu.tools, host,
                   &(struct host_event){HOST_WROTE, segment->address, size});
    }
    vortex->symbols = &executable->symbols;
}

static uint64_t address_in(const uint32_t *registers, unsigned low, unsigned upper)
{
    return (uint64_t)registers[upper] << 32 | registers[low];
}

static void read_configuration(const uint32_t *registers, struct vortex_start *start)
{
    struct vortex_grid *grid = &start->grid;
    grid->entry = address_in(registers, DCR_3_ENTRY, DCR_3_ENTRY + 1);
    grid->local_bytes = registers[DCR_3_LOCAL_BYTES];
    memcpy(grid->size, registers + DCR_3_GRID_SIZE, sizeof grid->size);
    memcpy(grid->block_size, registers + DCR_3_BLOCK_SIZE, sizeof grid->block_size);
    memcpy(grid->cluster_size, registers + DCR_3_CLUSTER_SIZE, sizeof grid->cluster_size);
    memcpy(start->copy_descriptors, registers + DCR_3_DESCRIPTORS, sizeof start->copy_descriptors);
}

/* Without a host, the dispatcher gives each core one thread, as the earlier versions start. */
static bool start(struct gpu *gpu)
{
    static const struct symbols NONE;
    struct vortex *vortex = vortex_of(gpu);
    const struct job *job = &gpu->job;
    const struct vortex_executable *executable =
        job->dispatch ? job->dispatch->program->code : (void *)job->executable;
    struct vortex_start start = {
        address_in(job->registers, VORTEX_JOB_PC, VORTEX_JOB_UPPER_PC),
        address_in(job->registers, VORTEX_JOB_ARGUMENTS, VORTEX_JOB_UPPER_ARGUMENTS),
        .grid = {0, {vortex->core_count, 1, 1}, {1, 1, 1}, {1, 1, 1}}};
    vortex->symbols = job->symbols ? job->symbols : &NONE;
    if (job->more_registers)
        read_configuration(job->more_registers, &start);
    if (job->dispatch && !kernels_start(vortex))
        return false;
    if (job->arguments)
        gpu_write(gpu, VORTEX_ARGUMENTS, job->arguments, job->argument_size);
    if (executable) {
        const struct exe_file *exe = &executable->exe;
        start.pc = exe_address(exe, exe->entry);
        start.arguments = job->dispatch || job->arguments ? VORTEX_ARGUMENTS : 0;
        start.is_plain = !exe->version;
        start.tohost = exe->tohost;
        start.grid.entry =
            exe_address(exe, exe->kernels.count ? exe->kernels.at->entry : exe->entry);
        load_segments(vortex, executable);
    }
    vortex_start(vortex, &start);
    return true;
}

static enum run_state run(struct gpu *gpu, uint64_t until)
{
    return vortex_run(vortex_of(gpu), until);
}

static void list_warps(struct gpu *gpu, struct finding *finding)
{
    const struct vortex *vortex = vortex_of(gpu);
    for (uint32_t core = 0; core < vortex->core_count; core++)
        EACH_LANE (number, vortex->cores[core].active) {
            const struct vx_warp *warp = &vortex->cores[core].warps[number];
            bool is_waiting = warp->activity != RUNNING;
            struct site site = {NULL, warp->pc - (is_waiting ? 4 : 0), core, warp->number,
                                warp->engine.mask};
            finding_add_warp(finding, (struct accessor){.site = site}, is_waiting);
        }
}

void vortex_report_fault(struct gpu *gpu)
{
    const struct vortex_fault *fault = vortex_fault(vortex_of(gpu));
    if (!fault)
        return;
    struct finding finding = {.kind = fault->kind,
                              fault->reason.message,
                              .accessor.site = fault->site,
                              .address = fault->address};
    if (fault->kind == FINDING_DEADLOCK)
        list_warps(gpu, &finding);
    gpu_report(gpu, &finding);

    /* Running off the end of a raw file, where reading it found nothing amiss. */
    const struct vortex_executable *executable = (void *)gpu->job.executable;
    if (executable && fault->kind == FINDING_ILLEGAL_INSTRUCTION &&
        exe_is_just_past_end(&executable->exe, fault->site.pc + 3))
        diag_set(&gpu->refusal, "the file seems cut short: its code goes on past its end");
}

static void report_exit_code(struct gpu *gpu, int32_t code)
{
    struct diag text;
    diag_set(&text, "the program failed with exit code %d", code);
    if (code)
        gpu_report(gpu,
                   &(struct finding){.kind = FINDING_FAILURE, text.message, .exit_code = code});
}

static void finish(struct gpu *gpu, struct launch_record *record)
{
    struct vortex *vortex = vortex_of(gpu);
    vortex_flush_console(vortex);
    for (uint32_t core = 0; core < vortex->core_count; core++) {
        struct counters counters = vortex_counters(vortex, core);
        record->warp_instructions += counters.warp_instructions;
        record->lane_instructions += counters.lane_instructions;
        record->atomic_operations += counters.atomic_operations;
    }
    record->plugin_counts = custom_list_counts(vortex);
    debug_cache_close(vortex);
    vortex_report_fault(gpu);
    if (!vortex_fault(vortex) && gpu->job.executable && record->completed)
        report_exit_code(gpu, (int32_t)vortex_exit_code(vortex));
    if (gpu->job.dispatch)
        kernels_finish(vortex);
}

/* Without a line, the place is the executable. */
static void locate(struct gpu *gpu, struct accessor *accessor)
{
    struct source_place place = symbols_locate(vortex_of(gpu)->symbols, accessor->site.pc);
    accessor->location = place.file ? (struct location){place.file, place.line, place.column}
                                    : (struct location){gpu->job.name};
    accessor->site.function = place.function;
}

/* The function is the one that was called, and not one that was inlined there. */
static void describe(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text)
{
    const struct core *core = core_of(timeslice);
    const struct rv_translation *translation = &core->code->translation;
    const struct rv_inst *inst =
        &translation->insts.at[translation->program.insts.at[op].guest - 1];
    const struct symbol *symbol = symbols_at(vortex_of(gpu)->symbols, inst->pc);
    accessor->site = (struct site){NULL, inst->pc, core->number, core->warp->number};
    locate(gpu, accessor);
    accessor->site.function = symbol ? symbol->name : NULL;
    rv_disassemble(inst, text);
}

static bool view_register(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view)
{
    unsigned number = reg - RV_FIRST_ROW;
    if (number >= RV_REGISTERS)
        return false;
    snprintf(view->name, sizeof view->name, "%s", rv_register_name(number));
    const struct core *core = core_of(timeslice);
    view->type = number < RV_F0 ? LIR_I32 : LIR_F32;
    bool has_upper = number < RV_F0 ? core->vortex->dialect.is_64 : core->warp->has_doubles;
    view->upper = has_upper ? reg + RV_UPPER_HALF : 0;
    return true;
}

const struct target vortex_target = {
    .version = version,
    .loader = &vortex_loader,
    .checker = &vortex_checker,
    .profiler = &vortex_profiler,
    .inspector = &vortex_inspector,
    .capturer = &vortex_capturer,
    .pipeline = vortex_pipeline,
    .reservation = reservation,
    .size = sizeof(struct vortex),
    .open = open_gpu,
    .close = close_gpu,
    .load = kernels_load,
    .unload = kernels_unload,
    .start = start,
    .run = run,
    .finish = finish,
    .list_warps = list_warps,
    .locate = locate,
    .describe = describe,
    .view_register = view_register,
    .memory = memory,
    .wipe = wipe,
};
