#include "target/vc4/loader.h"

#include "report/terminal.h"
#include "target/qpu/executable.h"
#include "target/vc4/syntax/syntax.h"

static bool is_plain_nop(union vc4_inst inst)
{
    union vc4_inst nop = {.raddr_b = READ_NOTHING,
                          .raddr_a = READ_NOTHING,
                          .waddr_mul = WRITE_NOTHING,
                          .waddr_add = WRITE_NOTHING,
                          .sig = inst.sig};
    return inst.word == nop.word;
}

/* Almost any word is an instruction, but every program has nops in its delay slots. */
static bool claims(const struct bytes *file)
{
    enum qpu_file_kind kind = qpu_file_kind(file);
    if (kind != QPU_RAW_WORDS || !file->size || file->size % VC4_INST_SIZE ||
        vc4_refusal((union vc4_inst){qpu_word_at(file, 0)}))
        return kind == QPU_LIST_OF_PAIRS;
    for (size_t offset = 0; offset < file->size; offset += VC4_INST_SIZE)
        if (is_plain_nop((union vc4_inst){qpu_word_at(file, offset)}))
            return true;
    return false;
}

/* Reports count the lines of the disassembly, since one of the source may make many. */
static struct executable *wrap(struct bytes *code)
{
    return qpu_executable_create((struct executable){&vc4_loader, vc4_isa.model, "QPUs"}, code, "");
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
    return wrap(&code);
}

static struct executable *assemble(const struct isa *isa, const char *name, const char *text,
                                   struct bytes *log)
{
    (void)isa;
    struct bytes code = {0};
    if (!vc4_assemble(name, text, &code, log))
        return NULL;
    struct executable *executable = wrap(&code);
    log->failed |= !executable;
    return executable;
}

static bool suits(const struct executable *executable, const struct isa *isa)
{
    (void)executable;
    return isa == &vc4_isa;
}

static bool check_job(const struct job *job, struct diag *diag)
{
    const uint32_t *global = job->global_size, *group = job->group_size;
    if (job->flags)
        return FAIL(diag, "VideoCore IV has no qpu_flags");
    if (!qpu_code_of(job->executable)->size)
        return FAIL(diag, "it has no instructions");
    if ((group[0] && group[0] != VC4_LANES) || group[1] > 1 || group[2] > 1)
        return FAIL(diag, "a work-group is one QPU's %d lanes", VC4_LANES);
    return (global[0] && global[0] % VC4_LANES == 0 && global[0] / VC4_LANES <= VC4_MOST_REQUESTS &&
            global[1] <= 1 && global[2] <= 1) ||
           FAIL(diag, "the global size has one axis, and is 1 to %d times the %d lanes of a QPU",
                VC4_MOST_REQUESTS, VC4_LANES);
}

uint32_t vc4_install(struct vc4 *vc4, struct vc4_request *request)
{
    request->code = qpu_executable_install(&vc4->gpu, &vc4->arguments);
    request->uniforms = vc4->arguments;
    return request->code ? vc4->gpu.job.global_size[0] / VC4_LANES : 0;
}

static void encode(const struct executable *executable, const char *name, struct bytes *out)
{
    qpu_executable_encode(executable, name, QPU_LIST_OF_PAIRS, out);
}

static void list(const struct executable *executable, const struct isa *isa,
                 const struct plugins *plugins)
{
    (void)isa, (void)plugins;
    struct bytes listing = {0};
    vc4_disassemble(qpu_code_of(executable), &listing);
    terminal_print(stdout, &listing);
}

const struct loader vc4_loader = {
    claims, parse, assemble, qpu_executable_free, suits, check_job, encode, list,
};
