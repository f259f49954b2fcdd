/* VideoCore IV as a target. */
#include "target/vc4/loader.h"
#include "target/vc4/syntax/syntax.h"
#include "tools/timing/pipeline.h"

static const struct isa *version(size_t index)
{
    return index ? NULL : &vc4_isa;
}

/* The QPUs of a slice share its TMUs. */
static void amend_pipeline(const struct machine *machine, struct pipeline *pipeline)
{
    pipeline->quantum = 32;
    pipeline->bank_sharers = machine->cache_cores;
}

static bool start(struct gpu *gpu)
{
    struct vc4_request same[VC4_MOST_REQUESTS];
    const struct job *job = &gpu->job;
    uint32_t count =
        job->executable ? vc4_install(vc4_of(gpu), same) : job->registers[VC4_REQUESTS];
    for (uint32_t i = 1; job->executable && i < count; i++)
        same[i] = same[0];
    if (count)
        vc4_start(vc4_of(gpu), job->executable ? same : (const void *)job->more_registers, count);
    else
        gpu_report(
            gpu, &(struct finding){.kind = FINDING_REFUSED, "the device has no room for the code"});
    return count;
}

static void finish(struct gpu *gpu, struct launch_record *record)
{
    EACH_QPU (qpu, vc4_of(gpu)) {
        record->warp_instructions += qpu->executed;
        record->lane_instructions += qpu->executed * VC4_LANES;
    }
}

static void locate(struct gpu *gpu, struct accessor *accessor)
{
    struct vc4 *vc4 = vc4_of(gpu);
    union vc4_inst inst;
    bytes_free(&vc4->instruction);
    if (vc4_fetch(vc4, accessor->site.pc, &inst))
        vc4_describe(inst, &vc4->instruction);
    accessor->location = gpu_listing_line(gpu, accessor->site.pc, VC4_INST_SIZE);
    accessor->site.instruction = vc4->instruction.data;
}

static char *quote(const void *context, struct location location)
{
    const struct gpu *gpu = context;
    struct bytes line = {0};
    union vc4_inst inst;
    if (location.line &&
        vc4_fetch(gpu, gpu->code_address + (location.line - 1) * VC4_INST_SIZE, &inst))
        vc4_describe(inst, &line);
    return line.data;
}

static void describe(struct gpu *gpu, const struct timeslice *timeslice, uint32_t op,
                     struct accessor *accessor, struct bytes *text)
{
    const struct vc4_qpu *qpu = qpu_in(timeslice);
    const struct vc4_guest *guest = vc4_guest_at(qpu, op);
    *accessor = (struct accessor){gpu_listing_line(gpu, guest->pc, VC4_INST_SIZE),
                                  .site = vc4_site(qpu, guest->pc)};
    vc4_describe(guest->inst, text);
}

static bool view_register(const struct timeslice *timeslice, lir_reg reg,
                          struct register_view *view)
{
    (void)timeslice;
    return vc4_name_register(reg, view->name);
}

const struct target vc4_target = {
    .version = version,
    .checker = &vc4_checker,
    .profiler = &vc4_profiler,
    .inspector = &vc4_inspector,
    .loader = &vc4_loader,
    .capturer = &vc4_capturer,
    .pipeline = amend_pipeline,
    .size = sizeof(struct vc4),
    .open = vc4_open,
    .close = vc4_close,
    .start = start,
    .run = vc4_run,
    .finish = finish,
    .list_warps = vc4_list_warps,
    .locate = locate,
    .quote = quote,
    .describe = describe,
    .view_register = view_register,
};
