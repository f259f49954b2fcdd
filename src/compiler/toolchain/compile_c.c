/* From C and C++ to LLVM bitcode, and from assembly to ELF, by clang. */
#include "base/text.h"
#include "compiler/toolchain/c_program.h"
#include "compiler/toolchain/clang.h"
#include "compiler/toolchain/linker.h"
#include "compiler/toolchain/options.h"

#define FEATURE(letter) "-target-feature", ("+" letter)

static const char *const RV32_ARGUMENTS[] = {"-triple", "riscv32-unknown-unknown-elf",
                                             "-target-abi", "ilp32f"};
static const char *const RV64_ARGUMENTS[] = {"-triple",     "riscv64-unknown-unknown-elf",
                                             "-target-abi", "lp64d",
                                             FEATURE("d"),  "-mcmodel=medium"};
static const char *const C_ARGUMENTS[] = {
    FEATURE("m"), FEATURE("a"), FEATURE("f"), "-mrelocation-model", "static",
    "-ftls-model=local-exec", "-fgnuc-version=4.2.1", "-fno-signed-char", "-nostdsysteminc",
    /* Any function may hold a barrier or a vote, which must not be copied into branches. */
    "-fconvergent-functions", "-Wuninitialized" /* for reads_named_register */};
static const char *const CXX_ARGUMENTS[] = {"-fno-rtti", "-fno-threadsafe-statics"};

static bool is_assembly(const char *name)
{
    return text_has_ending(name, ".s");
}

static void add_system_folder(struct clang_job *job, const char *folder)
{
    strlist_add(&job->arguments, "-internal-isystem"); /* it cannot be joined to its value */
    clang_add_folder(job, "", folder);
}

/* The headers of the host's libstdc++ serve for all that needs no library. */
static void add_system_folders(struct clang_job *job, bool is_cxx)
{
    clang_add_folder(job, "-I", runtime_shared_path("include").text);
    if (is_cxx) {
        add_system_folder(job, runtime_shared_path("include/c++").text);
        add_system_folder(job, CXX_HEADERS);
        add_system_folder(job, CXX_HOST_HEADERS);
    }
    add_system_folder(job, PICOLIBC_PATH "/include");
}

/* All but what the output is to be, and the input. */
static bool describe(struct clang_job *job, const struct compilation *compilation,
                     bool makes_bitcode)
{
    const char *name = compilation->source.name;
    bool is_cxx = !text_has_ending(name, ".c") && !is_assembly(name);
    strlist_add(&job->arguments, "-cc1");
    if (compilation->machine->xlen == 64) {
        ADD_ARGUMENTS(job, RV64_ARGUMENTS);
    } else {
        ADD_ARGUMENTS(job, RV32_ARGUMENTS);
    }
    ADD_ARGUMENTS(job, C_ARGUMENTS);
    strlist_add(&job->arguments, is_assembly(name) ? "-xassembler-with-cpp"
                                 : is_cxx          ? "-xc++"
                                                   : "-xc");
    if (is_cxx)
        ADD_ARGUMENTS(job, CXX_ARGUMENTS);
    if (makes_bitcode)
        clang_ask_for_bitcode(job);
    strlist_add(&job->arguments, compilation->machine->isa->runtime_macro);
    strlist_add(&job->folders, compilation->folder);
    if (!options_for_c(compilation->options,
                       is_cxx              ? LANGUAGE_CXX
                       : is_assembly(name) ? LANGUAGE_ASSEMBLY
                                           : LANGUAGE_C,
                       &job->arguments, &job->folders, &job->messages))
        return false;
    add_system_folders(job, is_cxx);
    return true;
}

/* By its name, so that includes are looked for beside it. Unless that has the option's separator,
 * clang takes the text from us, and so counts no byte-order mark among the columns. */
static void add_named_input(struct clang_job *job, struct source source)
{
    struct path name = path_format("%s%s", strchr("@-", source.name[0]) ? "./" : "", source.name);
    if (!strchr(name.text, ';')) {
        strlist_add(&job->arguments, "-remap-file");
        strlist_add(&job->arguments, path_format("%s;/dev/stdin", name.text).text);
    }
    strlist_add(&job->arguments, name.text);
    text_normalize(source.text, &job->input);
}

static enum build_status run_uncached(struct clang_job *job, struct bytes *output)
{
    const char *clang = job->toolchain->clang.text;
    enum child_status status =
        strlist_run(clang, &job->arguments, &job->input, output, &job->messages);
    if (status == CHILD_NOT_STARTED)
        child_explain(clang, "install the package clang-" LLVM_MAJOR, &job->messages);
    return status == CHILD_SUCCEEDED ? BUILD_DONE : BUILD_FAILED;
}

enum build_status toolchain_preprocess(const struct toolchain *toolchain,
                                       const struct compilation *compilation,
                                       const struct strlist *how, struct bytes *output,
                                       struct bytes *log)
{
    struct clang_job job = {toolchain, compilation->source.name};
    enum build_status status = BUILD_BAD_OPTIONS;
    if (describe(&job, compilation, false)) {
        EACH_WORD (word, *how)
            strlist_add(&job.arguments, word);
        add_named_input(&job, compilation->source);
        status = run_uncached(&job, output);
    }
    clang_finish(&job, log);
    return status;
}

static enum build_status assemble(const struct toolchain *toolchain,
                                  const struct compilation *compilation, struct bytes *object,
                                  struct bytes *log)
{
    static const char *const ARGUMENTS[] = {"-c", "-xassembler", "-g", "-mno-relax",
                                            "-o", "-",           "-"};
    bool is_64 = compilation->machine->xlen == 64;
    struct clang_job job = {toolchain, compilation->source.name};
    struct strlist how = {0};
    strlist_add(&how, "-E");
    enum build_status status = toolchain_preprocess(toolchain, compilation, &how, &job.input, log);
    strlist_add(&job.arguments,
                is_64 ? "--target=riscv64-unknown-elf" : "--target=riscv32-unknown-elf");
    strlist_add(&job.arguments, is_64 ? "-march=rv64imafd_zicond" : "-march=rv32imaf_zicond");
    strlist_add(&job.arguments, is_64 ? "-mabi=lp64d" : "-mabi=ilp32f");
    strlist_add_option(&job.arguments, "-I", compilation->folder);
    ADD_ARGUMENTS(&job, ARGUMENTS);
    if (status == BUILD_DONE)
        status = run_uncached(&job, object);
    clang_finish(&job, log);
    bytes_free(&how.text);
    return status;
}

/* GCC reads a register through a local `register ... asm("tp")`. Clang takes that for a variable
 * without a value, and so warns of it with a note that quotes the declaration. */
static bool reads_named_register(const char *messages)
{
    for (const char *at = messages; (at = strstr(at, "uninitialized]\n")); at++) {
        const char *next = strstr(at, ": warning: "), *note = strstr(at, ": note: ");
        for (const char *word = note;
             word && (word = strstr(word, "register ")) && (!next || word < next); word++)
            if (memmem(word, strcspn(word, ";\n"), "asm", strlen("asm")))
                return true;
    }
    return false;
}

enum build_status toolchain_compile_c(const struct toolchain *toolchain,
                                      const struct compilation *compilation, struct bytes *object,
                                      bool *is_volatile, struct bytes *log)
{
    const struct machine *machine = compilation->machine;
    if (!linker_has_its_files((struct runtime){machine->isa, machine->xlen == 64}, NULL, log))
        return BUILD_FAILED;
    if (is_assembly(compilation->source.name))
        return assemble(toolchain, compilation, object, log);
    struct clang_job job = {toolchain, compilation->source.name};
    enum build_status status = BUILD_BAD_OPTIONS;
    if (describe(&job, compilation, true)) {
        add_named_input(&job, compilation->source);
        status = clang_run(&job, true);
    }
    if (status == BUILD_DONE && reads_named_register(bytes_text(&job.messages))) {
        bytes_printf(&job.messages,
                     "%s: error: a local register variable does not read its register, as it does "
                     "with GCC; declare it outside the function, or read the register with `asm`\n",
                     job.name);
        status = BUILD_FAILED;
    }
    bytes_append(object, job.bitcode.data, job.bitcode.size);
    *is_volatile |= job.is_volatile;
    clang_finish(&job, log);
    return status;
}
