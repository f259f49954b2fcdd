/* From OpenCL C, C and C++ to LLVM bitcode, by clang. */
#include "base/cache.h"
#include "base/child.h"
#include "base/text.h"
#include "compiler/toolchain/includes.h"
#include "compiler/toolchain/linker.h"
#include "compiler/toolchain/options.h"
#include "compiler/toolchain/toolchain.h"

#include <errno.h>
#include <stdlib.h>

#define AS_ENABLED(extension) ",+" #extension
#define AS_MACRO(extension) ("-D" #extension),

static const char *const WIDE_ARGUMENTS[] = {
    ("-cl-ext=-all" COMMON_EXTENSIONS(AS_ENABLED) WIDE_EXTENSIONS(AS_ENABLED)),
    "-D__IMAGE_SUPPORT__"};

/* To clang these need OpenCL C 2.0, but it declares their functions once it sees the macros. */
static const char *const WAVE_ARGUMENTS[] = {WAVE_EXTENSIONS(AS_MACRO)};

/* The nvptx target is the one 32-bit target with address spaces for which libclc is packaged. */
static const char *const OPENCL_ARGUMENTS[] = {
    "-cc1", "-triple", "nvptx-unknown-unknown", "-U__NVPTX__", "-U__PTX__",
    /* The language. */
    "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-nostdsysteminc",
    ("-cl-ext=-all" COMMON_EXTENSIONS(AS_ENABLED)), "-finclude-default-header",
    "-fdeclare-opencl-builtins", "-cl-kernel-arg-info",
    /* Forgive what real programs do and real drivers let pass. */
    "-relaxed-aliasing", "-fno-finite-loops", "-no-enable-noundef-analysis", "-fno-builtin",
    "-Wno-error=int-conversion", "-Wno-error=implicit-int"};

static const char *const C_ARGUMENTS[] = {
    "-cc1", "-triple", "riscv32-unknown-unknown-elf", "-target-abi", "ilp32f", "-target-feature",
    "+m", "-target-feature", "+a", "-target-feature", "+f", "-mrelocation-model", "static",
    "-ftls-model=local-exec", "-fgnuc-version=4.2.1", "-fno-signed-char", "-nostdsysteminc",
    "-internal-isystem", (PICOLIBC_PATH "/include"),
    /* Any function may hold a barrier or a vote, which must not be copied into branches. */
    "-fconvergent-functions"};

static const char *const CXX_ARGUMENTS[] = {"-x", "c++", "-fno-rtti", "-fno-threadsafe-statics"};

static const char *const COMMON_ARGUMENTS[] = {
    "-ffp-contract=on", "-ferror-limit", "20",
    /* Code that is fit for optimizing, which heddle-compile does once the builtins are in. */
    "-O2", "-disable-llvm-passes", "-emit-llvm-bc", "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=.",
    /* Streams. */
    "-header-include-file", CHILD_EXTRA_PATH, "-o", "-"};

/* To end the lives of a scope's variables, clang would lead all ways out of it through a switch. */
static const char *const LITERAL_ARGUMENTS[] = {"-debug-info-kind=limited",
                                                "-disable-lifetime-markers"};

#define ADD_ARGUMENTS(job, list)                \
    for (size_t i = 0; i < COUNT_OF(list); i++) \
    words_add(&(job)->arguments, (list)[i])

struct job {
    const struct toolchain *toolchain;
    const char *name; /* of the source */
    struct words arguments, folders;
    struct bytes input, key;
    struct bytes *bitcode;
    struct bytes messages;
};

static void add_folder(struct job *job, const char *folder)
{
    words_add(&job->arguments, "-I");
    words_add(&job->arguments, folder);
    words_add(&job->folders, folder);
}

/* Standard input has no name, so a #line directive gives it one. A name may hold any bytes. */
static void add_input(struct job *job, struct source source)
{
    words_add(&job->arguments, "-");
    bytes_append_text(&job->input, "#line 1 \"");
    for (const char *c = source.name; *c; c++)
        bytes_printf(&job->input, "\\%03o", (unsigned char)*c);
    bytes_append_text(&job->input, "\"\n");
    text_normalize(source.text, &job->input);
}

/* By its name, so that includes are looked for beside it. Unless that has the option's separator,
 * clang takes the text from us, and so counts no byte-order mark among the columns. */
static void add_named_input(struct job *job, struct source source)
{
    if (!strchr(source.name, ';')) {
        words_add(&job->arguments, "-remap-file");
        words_add(&job->arguments, path_format("%s;/dev/stdin", source.name).text);
    }
    words_add(&job->arguments, source.name);
    text_normalize(source.text, &job->input);
}

/* clang names no figure for its limit on includes. It has none for expressions, and crashes with a
 * backtrace that fills all its 256 lines. */
static void explain_nesting(struct job *job)
{
    const char *messages = bytes_text(&job->messages);
    if (strstr(messages, "error: #include nested too deeply"))
        bytes_append_text(&job->messages, "note: includes may nest at most 199 deep\n");
    else if (strstr(messages, "use -fbracket-depth"))
        bytes_append_text(&job->messages, "note: heddle has no such option; split it up\n");
    else if (strstr(messages, "PLEASE submit a bug report") &&
             (strstr(messages, "\n#255 ") || strstr(messages, "\n255 "))) {
        bytes_clear(&job->messages);
        bytes_printf(&job->messages,
                     "%s: error: an expression or a statement is nested too deeply for clang's "
                     "stack; split it up\n",
                     job->name);
    }
}

static enum build_status no_clang(struct job *job)
{
    child_explain(job->toolchain->clang.text,
                  "install the package clang-19, or set HEDDLE_CLANG to the path of clang 19",
                  &job->messages);
    return BUILD_FAILED;
}

static enum build_status run_clang(struct job *job, struct bytes *included)
{
    const char **arguments = (const char **)calloc(job->arguments.count + 2, sizeof *arguments);
    if (!arguments || job->arguments.text.failed || job->input.failed) {
        free((void *)arguments);
        bytes_append_text(&job->messages, "error: out of host memory\n");
        return BUILD_FAILED;
    }
    size_t count = 0;
    arguments[count++] = job->toolchain->clang.text;
    EACH_WORD (argument, job->arguments)
        arguments[count++] = argument;
    enum child_status status =
        child_run(&(struct child){arguments, &job->input, job->bitcode, &job->messages, included});
    enum build_status result = status == CHILD_NOT_STARTED ? no_clang(job)
                               : status == CHILD_FAILED    ? BUILD_FAILED
                                                           : BUILD_DONE;
    if (status == CHILD_FAILED)
        explain_nesting(job);
    free((void *)arguments);
    return result;
}

/* An entry holds the record of includes, the warnings and the bitcode. */
static bool take_from_cache(struct job *job)
{
    struct bytes entry = {0};
    if (!cache_get(job->toolchain->cache.text, &job->key, &entry))
        return false;
    struct reader reader = reader_of(entry.data, entry.size);
    size_t size;
    const void *record = reader_blob(&reader, &size);
    const char *warnings = reader_text(&reader);
    bool is_current = !reader.failed && includes_are_unchanged(reader_of(record, size));
    if (is_current) {
        bytes_append_text(&job->messages, warnings);
        bytes_append(job->bitcode, reader.at, reader.left);
    }
    bytes_free(&entry);
    return is_current;
}

static void add_to_cache(const struct job *job, const char *included)
{
    struct bytes record = {0}, entry = {0};
    if (includes_is_repeatable(bytes_text(&job->input)) &&
        includes_record(included, &job->folders, &record)) {
        bytes_put_blob(&entry, record.data, record.size);
        bytes_put_text(&entry, bytes_text(&job->messages));
        bytes_append(&entry, job->bitcode->data, job->bitcode->size);
        cache_put(job->toolchain->cache.text, &job->key, &entry);
    }
    bytes_free(&record);
    bytes_free(&entry);
}

static enum build_status compile_cached(struct job *job)
{
    if (!cache_key_add_tool(&job->key, job->toolchain->clang.text))
        return no_clang(job);
    bytes_put_blob(&job->key, job->arguments.text.data, job->arguments.text.size);
    bytes_put_blob(&job->key, job->input.data, job->input.size);
    if (take_from_cache(job))
        return BUILD_DONE;

    struct bytes included = {0};
    enum build_status status = run_clang(job, &included);
    if (status == BUILD_DONE)
        add_to_cache(job, bytes_text(&included));
    bytes_free(&included);
    return status;
}

/* Headers lie this far down in their temporary folder, so that their names may lead up a way. */
#define HEADER_DEPTH "/_/_/_/_/_/_/_/_"

static bool climbs_out(const char *name)
{
    size_t steps = 0;
    for (; (name = strstr(name, "..")); name += 2)
        steps++;
    return steps > strlen(HEADER_DEPTH) / 2;
}

/* Of headers with one name the first counts, so it is written last. */
static bool write_headers(struct job *job, const struct compilation *compilation,
                          const char *folder)
{
    for (size_t i = compilation->header_count; i-- > 0;) {
        struct source header = compilation->headers[i];
        struct path path = path_format("%s/%s", folder, header.name);
        errno = EINVAL;
        if (climbs_out(header.name) || !folder_create(path_folder(path.text).text) ||
            !file_replace(path.text, header.text, strlen(header.text))) {
            bytes_printf(&job->messages, "error: cannot provide the header '%s': %s\n", header.name,
                         strerror(errno));
            return false;
        }
    }
    return true;
}

static enum build_status compile_in(struct job *job, const struct compilation *compilation,
                                    const char *header_folder)
{
    ADD_ARGUMENTS(job, OPENCL_ARGUMENTS);
    ADD_ARGUMENTS(job, COMMON_ARGUMENTS);
    if (!compilation->generation)
        ADD_ARGUMENTS(job, WIDE_ARGUMENTS);
    if (has_wave_operations(compilation->generation))
        ADD_ARGUMENTS(job, WAVE_ARGUMENTS);
    else /* so that the back end can say what the machine lacks */
        words_add(&job->arguments, "-D__opencl_subgroup_builtins");
    if (compilation->is_literal)
        ADD_ARGUMENTS(job, LITERAL_ARGUMENTS);
    else if (job->toolchain->instruments) /* for the names of variables */
        words_add(&job->arguments, "-debug-info-kind=limited");
    if (header_folder)
        add_folder(job, header_folder);
    if (!options_for_clang(compilation->options, &job->arguments, &job->folders, &job->messages))
        return BUILD_BAD_OPTIONS;
    if (compilation->folder)
        add_folder(job, compilation->folder);
    add_folder(job, ".");
    add_input(job, compilation->source);

    if (!header_folder)
        return compile_cached(job);
    return write_headers(job, compilation, header_folder) ? run_clang(job, NULL) : BUILD_FAILED;
}

static enum build_status finish(struct job *job, enum build_status status, struct bytes *log)
{
    bytes_append_text(log, bytes_text(&job->messages));
    bytes_free(&job->arguments.text);
    bytes_free(&job->folders.text);
    bytes_free(&job->input);
    bytes_free(&job->key);
    bytes_free(&job->messages);
    return status;
}

enum build_status toolchain_compile(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *bitcode,
                                    struct bytes *log)
{
    struct job job = {toolchain, compilation->source.name, .bitcode = bitcode};
    enum build_status status = BUILD_FAILED;
    struct path folder;
    if (!compilation->header_count) {
        status = compile_in(&job, compilation, NULL);
    } else if (folder_create_temporary(&folder)) {
        status = compile_in(&job, compilation, path_format("%s" HEADER_DEPTH, folder.text).text);
        folder_remove(folder.text);
    } else {
        bytes_printf(log, "error: cannot create a folder for headers: %s\n", strerror(errno));
    }
    return finish(&job, status, log);
}

enum build_status toolchain_compile_c(const struct toolchain *toolchain,
                                      const struct compilation *compilation, struct bytes *bitcode,
                                      struct bytes *log)
{
    struct job job = {toolchain, compilation->source.name, .bitcode = bitcode};
    if (!linker_has_its_files(compilation->generation, NULL, log))
        return BUILD_FAILED;
    bool is_cxx = !ends_with(compilation->source.name, ".c");
    ADD_ARGUMENTS(&job, C_ARGUMENTS);
    if (is_cxx)
        ADD_ARGUMENTS(&job, CXX_ARGUMENTS);
    ADD_ARGUMENTS(&job, COMMON_ARGUMENTS);
    words_add(&job.arguments,
              compilation->generation == VORTEX_1 ? "-D__VORTEX__=1" : "-D__VORTEX__=2");
    words_add(&job.folders, compilation->folder);
    if (!options_for_c(compilation->options, is_cxx, &job.arguments, &job.folders, &job.messages))
        return finish(&job, BUILD_BAD_OPTIONS, log);
    add_folder(&job, runtime_path(NOT_VORTEX, "include").text);
    add_named_input(&job, compilation->source);
    return finish(&job, compile_cached(&job), log);
}
