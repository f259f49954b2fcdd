/* The steps that heddle-compile does, and for Vortex the linker after it. */
#include "compiler/toolchain/steps.h"
#include "base/child.h"
#include "base/disk_cache.h"
#include "base/text.h"
#include "compiler/toolchain/linker.h"
#include "compiler/toolchain/toolchain.h"

#include <unistd.h>

struct path compiler_path(void)
{
    return path_installed("libexec/heddle-compile");
}

bool toolchain_is_there(const struct toolchain *toolchain)
{
    return access(toolchain->clang.text, X_OK) == 0 && access(compiler_path().text, X_OK) == 0;
}

/* What turns bitcode into a result that can be cached. */
struct step {
    const char *action;
    const struct isa *isa;
    const struct bytes *input;
    bool keeps_atomics, is_volatile;
    struct c_program *program; /* for compile-c */
    bool is_64;
};

static enum build_status run_compiler(struct step step, struct bytes *output, struct bytes *log)
{
    struct path compiler = compiler_path();
    const char *arguments[5] = {compiler.text}, **next = arguments + 1;
    if (step.keeps_atomics)
        *next++ = "--no-atomic-optimizer";
    *next++ = step.action;
    *next = step.isa ? step.isa->name : NULL;
    enum child_status status = child_run(&(struct child){arguments, step.input, output, log, NULL});
    if (status != CHILD_NOT_STARTED)
        return status == CHILD_SUCCEEDED ? BUILD_DONE : BUILD_FAILED;
    child_explain(compiler.text, "build or install heddle again", log);
    return BUILD_FAILED;
}

bool compiler_run(const char *action, const struct bytes *input, struct bytes *output,
                  struct bytes *log)
{
    return run_compiler((struct step){action, NULL, input}, output, log) == BUILD_DONE;
}

void linkable_free(struct linkable *linkable)
{
    bytes_free(&linkable->bitcode);
    sources_free(linkable->sources);
    linkable->sources = NULL;
}

/* Appends the bitcode as a blob. */
static enum build_status add_renamed(struct bytes *blobs, const struct bytes *bitcode,
                                     const struct bytes *renames, struct bytes *log)
{
    struct bytes input = {0}, renamed = {0};
    enum build_status status = BUILD_DONE;
    if (renames->size) {
        bytes_put_blob(&input, bitcode->data, bitcode->size);
        bytes_append(&input, renames->data, renames->size);
        status = run_compiler((struct step){"rename", NULL, &input}, &renamed, log);
        bitcode = &renamed;
    }
    bytes_put_blob(blobs, bitcode->data, bitcode->size);
    bytes_free(&input);
    bytes_free(&renamed);
    return status;
}

enum build_status toolchain_link(const struct linkable *inputs, size_t count,
                                 struct linkable *result, struct bytes *log)
{
    const struct sources **sources = (const struct sources **)calloc(count, sizeof *sources);
    struct bytes blobs = {0}, *renames = sources ? calloc(count, sizeof *renames) : NULL;
    for (size_t i = 0; renames && i < count; i++)
        sources[i] = inputs[i].sources;
    result->is_wide = inputs->is_wide;
    result->sources = renames ? sources_join(sources, count, renames) : NULL;
    enum build_status status = result->sources ? BUILD_DONE : build_lacks_memory(log);
    for (size_t i = 0; renames && i < count; i++) {
        if (status == BUILD_DONE)
            status = add_renamed(&blobs, &inputs[i].bitcode, &renames[i], log);
        bytes_free(&renames[i]);
    }
    if (status == BUILD_DONE)
        status = run_compiler((struct step){"link", NULL, &blobs}, &result->bitcode, log);
    bytes_free(&blobs);
    free(renames);
    free((void *)sources);
    return status;
}

/* Cuts ":NUMBER" off the end of a text. */
static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    uint64_t number;
    if (!colon || !text_to_count(colon + 1, &number))
        return 0;
    *colon = '\0';
    return (uint32_t)number;
}

/* The compiler has no source, so here its "FILE:LINE:COLUMN: error: ..." gains the line itself. */
static void quote_error(const char *error, const struct source *source, struct bytes *log)
{
    const char *end = strstr(error, ": error: ");
    struct path file = path_format("%.*s", end ? (int)(end - error) : 0, error);
    uint32_t column = cut_number(file.text), line = cut_number(file.text);
    struct bytes text = {0};
    if (line && source_line(source, file.text, line, &text))
        text_quote(bytes_text(&text), column, log);
    bytes_free(&text);
}

/* The compiler leaves an object file where the executable belongs. */
static bool link_module(const struct isa *isa, struct bytes *encoded, struct bytes *errors)
{
    struct module module;
    struct diag diag;
    struct bytes executable = {0};
    bool linked = module_read(&module, encoded, &diag);
    if (linked) {
        struct bytes object = {(char *)module.executable.at, module.executable.count};
        linked = linker_run((struct runtime){isa}, "launch.o", &object, NULL, &executable, errors);
    } else {
        bytes_printf(errors, "error: %s\n", diag.message);
    }
    if (linked) {
        struct module copy = module;
        copy.executable.at = (uint8_t *)executable.data;
        copy.executable.count = (uint32_t)executable.size;
        module_write(&copy, encoded);
    }
    module_free(&module);
    bytes_free(&executable);
    return linked;
}

static bool link_program(struct step step, struct bytes *result, struct bytes *errors)
{
    struct c_program *program = step.program;
    c_program_note_symbols(program, result);
    if (!program->has_start && !program->has_main &&
        !(program->has_kernels && step.isa->starts_grids)) {
        bytes_append_text(errors, program->has_kernels
                                      ? "error: a __kernel needs `--machine vortex-3.0`\n"
                                      : "error: the program has no function 'main'\n");
        return false;
    }
    struct bytes object = *result;
    *result = (struct bytes){0};
    const char *start = program->has_start ? NULL : program->has_main ? "start.o" : "entry.o";
    bool linked =
        linker_run((struct runtime){step.isa, step.is_64}, start, &object, program, result, errors);
    bytes_free(&object);
    return linked;
}

static bool links(struct step step)
{
    return step.isa && !same_text(step.action, "analyze");
}

static bool take_step(struct step step, struct bytes *result, struct bytes *errors)
{
    bool has_bitcode = !step.program || step.program->own.size || step.program->members.size;
    if (has_bitcode && run_compiler(step, result, errors) != BUILD_DONE)
        return false;
    if (!links(step))
        return true;
    return same_text(step.action, "lower") ? link_module(step.isa, result, errors)
                                           : link_program(step, result, errors);
}

static enum build_status take_cached(const struct toolchain *toolchain, struct step step,
                                     const struct source *source, struct bytes *result,
                                     struct bytes *log)
{
    struct bytes key = {0}, errors = {0};
    bytes_put_text(&key, step.action);
    bytes_put_text(&key, step.isa ? step.isa->name : "");
    bytes_put_u32(&key, step.keeps_atomics);
    cache_key_add_tool(&key, compiler_path().text);
    cache_key_add_tool(&key, path_installed(LIBCLC_FILE(32)).text);
    cache_key_add_tool(&key, path_installed(LIBCLC_FILE(64)).text);
    bool is_done =
        !links(step) || linker_has_its_files((struct runtime){step.isa, step.is_64}, &key, log);
    bytes_append(&key, step.input->data, step.input->size);

    const char *cache = step.is_volatile ? "" : toolchain->cache.text;
    if (is_done && !disk_cache_get(cache, &key, result)) {
        is_done = take_step(step, result, &errors);
        if (is_done)
            disk_cache_put(cache, &key, result);
    }
    bytes_append_text(log, bytes_text(&errors));
    quote_error(bytes_text(&errors), source, log);
    if (source->all)
        sources_mask_names(source->all, log);
    bytes_free(&errors);
    bytes_free(&key);
    return is_done ? BUILD_DONE : BUILD_FAILED;
}

/* NULL for lane IR. */
static const struct isa *back_end_for(const struct isa *isa)
{
    return isa->compiles_kernels ? isa : NULL;
}

enum build_status toolchain_lower(const struct toolchain *toolchain, const struct isa *isa,
                                  const struct bytes *bitcode, const struct source *source,
                                  struct module *module, struct bytes *log)
{
    /* On Vortex, the simulator tests every branch that was taken to be uniform. */
    isa = back_end_for(isa);
    bool verifies = toolchain->verify_divergence && !isa;
    struct step step = {verifies ? "lower-verified" : "lower", isa, bitcode,
                        toolchain->keeps_atomics};
    if (toolchain->instruments && !isa)
        step.action = toolchain->debugs ? "lower-debugged" : "lower-checked";
    struct bytes encoded = {0};
    enum build_status status = take_cached(toolchain, step, source, &encoded, log);

    struct diag diag;
    if (status == BUILD_DONE && !module_read(module, &encoded, &diag)) {
        bytes_printf(log, "error: %s\n", diag.message);
        module_free(module);
        status = BUILD_FAILED;
    }
    bytes_free(&encoded);
    return status;
}

enum build_status toolchain_analyze(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *json,
                                    struct bytes *log)
{
    struct compilation literal = *compilation;
    literal.is_literal = true;
    struct bytes bitcode[2] = {0}, input = {0}, repeated = {0};
    enum build_status status = toolchain_compile(toolchain, compilation, &bitcode[0], log);
    if (status == BUILD_DONE &&
        (status = toolchain_compile(toolchain, &literal, &bitcode[1], &repeated)) != BUILD_DONE)
        bytes_append_text(log, bytes_text(&repeated));
    for (size_t i = 0; i < COUNT_OF(bitcode); i++) {
        bytes_put_blob(&input, bitcode[i].data, bitcode[i].size);
        bytes_free(&bitcode[i]);
    }
    struct step step = {"analyze", back_end_for(compilation->machine->isa), &input,
                        toolchain->keeps_atomics};
    if (status == BUILD_DONE)
        status = take_cached(toolchain, step, &compilation->source, json, log);
    bytes_free(&input);
    bytes_free(&repeated);
    return status;
}

enum build_status toolchain_build_c(const struct toolchain *toolchain,
                                    const struct machine *machine, struct c_program *program,
                                    struct bytes *executable, struct bytes *log)
{
    struct runtime runtime = {machine->isa, machine->xlen == 64};
    struct bytes spawners = {0}, input = {0};
    if (!program->has_start) /* if it is missing, the step says so */
        file_read(runtime_path(runtime, "spawn.bc").text, &spawners);
    bytes_put_blob(&input, spawners.data, spawners.size);
    bytes_put_text(&input, bytes_text(&program->used_names));
    bytes_put_blob(&input, program->members.data, program->members.size);
    bytes_append(&input, program->own.data, program->own.size);
    bool has_others =
        program->objects.size || program->lazy_objects.size || program->linker_arguments.count;
    struct step step = {"compile-c", machine->isa,
                        &input,      .is_volatile = program->is_volatile || has_others,
                        program,     runtime.is_64};
    enum build_status status = take_cached(toolchain, step, &(struct source){0}, executable, log);
    bytes_free(&spawners);
    bytes_free(&input);
    return status;
}
