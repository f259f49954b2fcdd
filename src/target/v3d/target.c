/* VideoCore VI and VII as a target. */
#include "target/v3d/isa/syntax.h"
#include "target/v3d/loader.h"
#include "tools/timing/pipeline.h"

static const struct isa *version(size_t index)
{
    return index < V3D_VERSIONS ? &v3d_versions[index].isa : NULL;
}

/* The QPUs of a slice share its TMU. */
static void amend_pipeline(const struct machine *machine, struct pipeline *pipeline)
{
    pipeline->quantum = 32;
    pipeline->bank_sharers = machine->cache_cores;
}

/* For what pages held before a job stored to them. */
static uint64_t reservation(const struct machine *machine)
{
    (void)machine;
    return GUEST_SIZE + GUEST_PAGES;
}

/* Whoever brings an executable asks for the findings of each launch on its own. */
static bool start(struct gpu *gpu)
{
    struct v3d *v3d = v3d_of(gpu);
    if (gpu->job.executable) {
        TABLE_FREE(v3d->reported);
        if (!v3d_install(v3d)) {
            gpu_report(gpu, &(struct finding){.kind = FINDING_REFUSED,
                                              "the device has no room for the code"});
            return false;
        }
    }
    v3d_start(v3d);
    return true;
}

static void finish(struct gpu *gpu, struct launch_record *record)
{
    const struct v3d *v3d = v3d_of(gpu);
    for (const struct qpu *qpu = v3d->qpus; qpu < v3d->qpus + v3d->qpu_count; qpu++) {
        record->warp_instructions += qpu->executed;
        record->lane_instructions += qpu->executed * QPU_LANES;
        record->atomic_operations += qpu->timeslice.atomic_operations;
    }
}

/* Without its assembly, a program's lines are those of its disassembly. */
static struct location location_of(const struct gpu *gpu, uint32_t pc)
{
    uint32_t offset = pc - gpu->code_address;
    if (gpu->job.source.text)
        return (struct location){gpu->job.name, qpu_line_at(v3d_version_of(gpu->setup.isa),
                                                            gpu->job.source.text, offset)};
    return gpu_listing_line(gpu, pc, QPU_INST_SIZE);
}

static void disassemble_at(const struct v3d *v3d, uint32_t pc, struct bytes *out)
{
    uint64_t word;
    if (v3d_fetch(v3d, pc, &word))
        qpu_describe(v3d->version, word, out);
}

void v3d_list(const struct v3d *v3d, uint32_t address, uint32_t length, struct bytes *out)
{
    for (uint32_t i = 0; i < length; i++) {
        disassemble_at(v3d, address + i * QPU_INST_SIZE, out);
        bytes_append_text(out, "\n");
    }
}

static void locate(struct gpu *gpu, struct accessor *accessor)
{
    struct v3d *v3d = v3d_of(gpu);
    bytes_free(&v3d->instruction);
    disassemble_at(v3d, accessor->site.pc, &v3d->instruction);
    accessor->location = location_of(gpu, accessor->site.pc);
    accessor->site.instruction = v3d->instruction.data;
}

static char *quote(const void *context, struct location location)
{
    const struct v3d *v3d = context;
    struct bytes line = {0};
    if (location.line)
        disassemble_at(v3d, v3d->gpu.code_address + (location.line - 1) * QPU_INST_SIZE, &line);
    return line.data;
}

static void describe(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text)
{
    const struct qpu *qpu = qpu_of(timeslice);
    const struct qpu_translation *translation = &qpu->thread->code->translation;
    const struct qpu_guest *guest =
        &translation->guests.at[translation->program.insts.at[op].guest - 1];
    *accessor = (struct accessor){location_of(gpu, guest->pc), .site = qpu_site(qpu, guest->pc)};
    qpu_describe(qpu->v3d->version, guest->word, text);
}

static bool view_register(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view)
{
    (void)timeslice;
    return qpu_name_register(reg, view->name);
}

const struct target v3d_target = {
    .version = version,
    .loader = &v3d_loader,
    .checker = &v3d_checker,
    .profiler = &v3d_profiler,
    .inspector = &v3d_inspector,
    .capturer = &v3d_capturer,
    .pipeline = amend_pipeline,
    .reservation = reservation,
    .size = sizeof(struct v3d),
    .open = v3d_open,
    .close = v3d_close,
    .start = start,
    .run = v3d_run,
    .finish = finish,
    .list_warps = v3d_list_warps,
    .locate = locate,
    .quote = quote,
    .describe = describe,
    .view_register = view_register,
};
