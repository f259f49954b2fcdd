/* From OpenCL C to LLVM bitcode, by clang. */
#include "base/text.h"
#include "compiler/toolchain/features.h"
#include "compiler/toolchain/line_table.h"
#include "compiler/toolchain/options.h"
#include "compiler/toolchain/overlay.h"
#include "compiler/toolchain/steps.h"
#include "compiler/toolchain/workarounds.h"

#include <errno.h>

/* nvptx is the one target with address spaces for which libclc is packaged in both widths. */
static const char *const OPENCL_ARGUMENTS[] = {
    "-U__NVPTX__", "-U__PTX__",
    /* The language. */
    "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=300", "-nostdsysteminc", "-cl-ext=-all",
    "-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info",
    /* Forgive what real programs do and real drivers let pass. */
    "-relaxed-aliasing", "-fno-finite-loops", "-no-enable-noundef-analysis", "-fno-builtin"};

/* To clang these are errors, and to real drivers warnings. */
static const char *const LENIENT_ARGUMENTS[] = {"-Wno-error=int-conversion",
                                                "-Wno-error=implicit-int"};

/* To end the lives of a scope's variables, clang would lead all ways out of it through a switch. */
static const char *const LITERAL_ARGUMENTS[] = {"-debug-info-kind=limited",
                                                "-disable-lifetime-markers"};

/* Headers lie this far down in their temporary folder, so that their names may lead up a way. */
#define HEADER_DEPTH "/_/_/_/_/_/_/_/_"

static bool climbs_out(const char *name)
{
    size_t steps = 0;
    for (; (name = strstr(name, "..")); name += 2)
        steps++;
    return steps > strlen(HEADER_DEPTH) / 2;
}

static bool provide_header(struct clang_job *job, const struct string *header, const char *folder)
{
    const char *name = bytes_text(&header->name);
    struct path path = path_format("%s/%s", folder, name);
    struct bytes text = {0};
    directives_write(&header->directives, bytes_text(&header->plain), &text);
    errno = text.failed ? ENOMEM : EINVAL;
    bool is_written = !text.failed && !climbs_out(name) &&
                      folder_create(path_folder(path.text).text) &&
                      file_replace(path.text, text.data, text.size);
    if (!is_written)
        bytes_printf(&job->messages, "error: cannot provide the header '%s': %m\n", name);
    if (name[0] == '/') { /* which clang looks for in no folder */
        strlist_add(&job->arguments, "-remap-file");
        strlist_add(&job->arguments, path_format("%s;%s", name, path.text).text);
    }
    bytes_free(&text);
    return is_written;
}

static bool wants_errors(const struct strlist *arguments)
{
    bool is_strict = false, is_silent = false;
    EACH_WORD (word, *arguments) {
        is_strict = same_text(word, "-Werror") || (is_strict && !same_text(word, "-Wno-error"));
        is_silent |= same_text(word, "-w");
    }
    return is_strict && !is_silent;
}

/* clang knows some by name, and declares the functions of the others once it sees their macros. */
static bool add_features(struct clang_job *job, const struct machine *machine)
{
    const char *version = "";
    EACH_WORD (word, job->arguments)
        version = starts_with(word, "-cl-std=CL") ? word + strlen("-cl-std=CL") : version;
    bool has_feature_macros = version[0] == '3', needs_all = version[0] == '2';
    EACH_OFFERED (option, machine) {
        strlist_add(&job->arguments, path_format("-cl-ext=+%s", option->name).text);
        if (!is_feature(option) || has_feature_macros || strstr(option->name, "dot_product"))
            strlist_add(&job->arguments, path_format("-D%s", option->name).text);
    }
    if (machine->isa->has_images)
        strlist_add(&job->arguments, "-D__IMAGE_SUPPORT__");
    if (!machine->isa->has_wave_operations) /* so that the back end can say what it lacks */
        strlist_add(&job->arguments, "-D__opencl_subgroup_builtins");
    if (has_embedded_profile(machine))
        strlist_add(&job->arguments, "-D__EMBEDDED_PROFILE__");
    if (needs_all && !machine->isa->has_full_opencl)
        bytes_printf(&job->messages,
                     "error: -cl-std=CL2.0: %s has no generic pointers; use -cl-std=CL3.0\n",
                     machine->name);
    return !needs_all || machine->isa->has_full_opencl;
}

static bool add_options(struct clang_job *job, const char *options)
{
    struct strlist arguments = {0};
    bool are_valid = options_for_clang(options, &arguments, &job->folders, &job->messages);
    if (!wants_errors(&arguments))
        ADD_ARGUMENTS(job, LENIENT_ARGUMENTS);
    EACH_WORD (word, arguments)
        strlist_add(&job->arguments, word);
    job->arguments.text.failed |= arguments.text.failed;
    bytes_free(&arguments.text);
    return are_valid;
}

static void add_language(struct clang_job *job, const struct compilation *compilation)
{
    const char *const target[] = {"-cc1", "-triple",
                                  nvptx_triple(compilation->machine->address_bits)};
    ADD_ARGUMENTS(job, target);
    ADD_ARGUMENTS(job, OPENCL_ARGUMENTS);
    clang_ask_for_bitcode(job);
    if (compilation->is_literal)
        ADD_ARGUMENTS(job, LITERAL_ARGUMENTS);
    else if (job->toolchain->instruments) /* for the names of variables */
        strlist_add(&job->arguments, "-debug-info-kind=limited");
}

/* The input has a path with no headers beside it, so the arguments alone set the order of folders.
 * For the input "-", clang would search the working folder before all. */
static enum build_status compile_in(struct clang_job *job, const struct compilation *compilation,
                                    const struct sources *sources, const char *header_folder)
{
    add_language(job, compilation);
    if (header_folder) {
        clang_add_folder(job, "-iquote", header_folder);
        clang_add_folder(job, "-I", header_folder);
    }
    clang_add_folder(job, "-iquote", compilation->folder ? compilation->folder : ".");
    if (!add_options(job, compilation->options) || !add_features(job, compilation->machine))
        return BUILD_BAD_OPTIONS;
    if (compilation->folder)
        clang_add_folder(job, "-I", compilation->folder);
    clang_add_folder(job, "-I", ".");
    strlist_add(&job->arguments, "/dev/fd/0");
    const struct string *strings = sources->strings.at;
    directives_write(&strings->directives, bytes_text(&strings->plain), &job->input);

    for (uint32_t i = 1; i < sources->strings.count; i++)
        if (!provide_header(job, &strings[i], header_folder))
            return BUILD_FAILED;
    job->included = compilation->included;
    return compilation->overlay ? overlay_run(job, compilation->overlay)
                                : clang_run(job, !header_folder && !job->included);
}

static enum build_status compile(struct clang_job *job, const struct compilation *compilation,
                                 const struct sources *sources)
{
    if (sources->strings.count == 1)
        return compile_in(job, compilation, sources, NULL);
    struct path folder;
    if (!folder_create_temporary(&folder)) {
        bytes_printf(&job->messages, "error: cannot create a folder for headers: %m\n");
        return BUILD_FAILED;
    }
    enum build_status status =
        compile_in(job, compilation, sources, path_format("%s" HEADER_DEPTH, folder.text).text);
    folder_remove(folder.text);
    return status;
}

enum build_status toolchain_compile(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *bitcode,
                                    struct bytes *log)
{
    const struct sources *sources = compilation->source.all;
    if (sources->spirv.size)
        return options_are_valid(compilation->options, log)
                   ? toolchain_translate(toolchain, &sources->spirv, bitcode, log)
                   : BUILD_BAD_OPTIONS;
    struct clang_job job = {toolchain, compilation->source.name,
                            .work_around = add_opencl_workarounds};
    enum build_status status = compile(&job, compilation, sources);
    bytes_append(bitcode, job.bitcode.data, job.bitcode.size);
    sources_mask_names(sources, &job.messages);
    clang_finish(&job, log);

    return status;
}
