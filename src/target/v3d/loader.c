#include "target/v3d/loader.h"

#include "report/terminal.h"
#include "target/qpu/executable.h"
#include "target/v3d/isa/code_file.h"
#include "target/v3d/isa/syntax.h"

/* A job's flags are the low bits of the code's address in its launch registers. */
enum { KNOWN_FLAGS = 3 };

static struct executable *wrap(struct bytes *code, const char *text)
{
    struct executable head = {&v3d_loader, qpu_guess_version(code)->isa.model, "QPUs"};
    return qpu_executable_create(head, code, text);
}

static struct executable *parse(const char *name, const void *data, size_t size, bool is_on_disk,
                                struct diag *diag)
{
    struct bytes code = {0};
    if (!qpu_executable_read(name, data, size, is_on_disk, &code, diag)) {
        bytes_free(&code);
        return NULL;
    }
    (void)FAIL_NO_MEMORY(diag);
    return wrap(&code, "");
}

static struct executable *assemble(const struct isa *isa, const char *name, const char *text,
                                   struct bytes *log)
{
    struct bytes code = {0};
    if (!qpu_assemble(v3d_version_of(isa), name, text, &code, log)) {
        bytes_free(&code);
        return NULL;
    }
    struct executable *executable = wrap(&code, text);
    log->failed |= !executable;
    return executable;
}

static bool suits(const struct executable *executable, const struct isa *isa)
{
    (void)executable;
    return v3d_version_of(isa) != NULL;
}

/* The first five words of SUBMIT_CSD, with each work-group as a supergroup. */
static bool configure_grid(const struct v3d_version *version, const struct job *job,
                           uint32_t config[JOB_REGISTERS], struct diag *diag)
{
    enum { LARGEST_GROUP = 256, MOST_GROUPS = 1 << 16 };
    const uint32_t *given = job->group_size;
    given = given[0] || given[1] || given[2] ? given : (uint32_t[3]){QPU_LANES};
    uint64_t items = 1, groups = 1;
    uint32_t counts[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t global = axis ? MAX(job->global_size[axis], 1U) : job->global_size[0],
                 group = MAX(given[axis], 1U), count = global / group;
        if (global % group || !count || count > MOST_GROUPS)
            return FAIL(diag, "the global size %u is not 1 to %d times the group size %u", global,
                        MOST_GROUPS, group);
        if ((items *= group) > LARGEST_GROUP)
            return FAIL(diag, "a work-group has at most %d work-items", LARGEST_GROUP);
        counts[axis] = count;
        groups *= count;
    }
    uint64_t batches = divide_up(items, QPU_LANES);
    config[3] = (uint32_t)((batches - 1) << 12 | 1 << 8 | items % LARGEST_GROUP);
    v3d_set_groups(version, config, counts, (uint32_t)items);
    return groups * batches <= UINT32_MAX || FAIL(diag, "a job has fewer than 2^32 threads");
}

static bool check_job(const struct job *job, struct diag *diag)
{
    if (job->flags > KNOWN_FLAGS)
        return FAIL(diag, "qpu_flags has an unknown bit");
    if (!qpu_code_of(job->executable)->size)
        return FAIL(diag, "it has no instructions");
    return configure_grid(v3d_versions, job, (uint32_t[JOB_REGISTERS]){0}, diag);
}

bool v3d_install(struct v3d *v3d)
{
    struct job *job = &v3d->gpu.job;
    const struct qpu_executable *whole = (const struct qpu_executable *)job->executable;
    if (!qpu_executable_install(&v3d->gpu, &v3d->uniforms))
        return false;
    job->registers[5] = whole->address | job->flags;
    job->registers[6] = v3d->uniforms;
    job->source = (struct source){job->name, whole->text.size ? whole->text.data : NULL};
    return configure_grid(v3d->version, job, job->registers, &(struct diag){0});
}

static void encode(const struct executable *executable, const char *name, struct bytes *out)
{
    qpu_executable_encode(executable, name, QPU_LIST_OF_WORDS, out);
}

static void list(const struct executable *executable, const struct isa *isa,
                 const struct plugins *plugins)
{
    (void)plugins;
    const struct bytes *code = qpu_code_of(executable);
    struct bytes line = {0};
    for (size_t offset = 0; offset < code->size; offset += QPU_INST_SIZE) {
        qpu_disassemble(v3d_version_of(isa), qpu_word_at(code, offset), &line);
        bytes_append_text(&line, "\n");
        terminal_print(stdout, &line);
    }
}

const struct loader v3d_loader = {
    qpu_file_is_code, parse, assemble, qpu_executable_free, suits, check_job, encode, list,
};
