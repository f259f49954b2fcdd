/* What every target does with its findings and its memory. */
#include "target/target.h"

static char *quote(const void *source, struct location location)
{
    struct bytes line = {0};
    if (location.line)
        source_line(source, location.file, location.line, &line);
    return line.data;
}

static const char *origin(const void *source, struct location location)
{
    return source_origin(source, location.file, location.line);
}

struct quoter quoter_of(const struct source *source)
{
    return (struct quoter){quote, origin, source};
}

struct quoter gpu_quoter(const struct gpu *gpu)
{
    return gpu->target->quote && !gpu->job.source.text
               ? (struct quoter){gpu->target->quote, .context = gpu}
               : quoter_of(&gpu->job.source);
}

/* The finding's own accessor comes last, since it keeps the text of its instruction. */
static void locate_sites(struct gpu *gpu, struct finding *finding)
{
    EACH (span, finding->warps)
        gpu->target->locate(gpu, &span->first);
    if (finding->other.site.pc)
        gpu->target->locate(gpu, &finding->other);
    if (finding->origin.site.pc)
        gpu->target->locate(gpu, &finding->origin);
    if (finding_has_accessor(finding))
        gpu->target->locate(gpu, &finding->accessor);
    else if (!finding->accessor.location.file)
        finding->accessor.location.file = gpu->job.name;
}

void gpu_complete(struct gpu *gpu, struct finding *finding)
{
    finding->kernel = gpu->job.name;
    finding->isa = gpu->setup.isa;
    finding->code_address = gpu->code_address;
    finding->quoter = gpu_quoter(gpu);
    if (gpu->target->locate)
        locate_sites(gpu, finding);
}

void gpu_report(struct gpu *gpu, struct finding *finding)
{
    gpu_complete(gpu, finding);
    gpu->setup.report(gpu->setup.context, finding);
    ARRAY_FREE(finding->warps);
}

void gpu_write(struct gpu *gpu, uint32_t address, const void *data, uint64_t size)
{
    memcpy(gpu->target->memory(gpu, address, size), data, size);
    TOOLS_CALL(&gpu->tools, host, &(struct host_event){HOST_WROTE, address, size});
}
