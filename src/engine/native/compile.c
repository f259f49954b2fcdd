#include "engine/native/compile.h"

#include "base/child.h"
#include "base/disk_cache.h"
#include "engine/native/miscompile.h"

#include <sys/mman.h>

static const char FOLDER[] = "lib/heddle/native";

/* The code is for an instruction set, not for one model of CPU, so any that has the set may share
 * the cache. */
static const char *const ISA_FLAGS[ISA_COUNT][3] = {
#if defined(__aarch64__)
    /* The code links with no library. A cross build runs a clang for another host. */
    [ISA_PORTABLE] = {"--target=aarch64-linux-gnu", "-mno-outline-atomics", "-fsigned-char"},
#endif
    [ISA_AVX2] = {"-march=x86-64-v3", "-mno-vzeroupper"},
    [ISA_AVX512] = {"-march=x86-64-v4", "-mno-vzeroupper", "-mprefer-vector-width=512"},
};

/* The code is vectors already, and the optimizer is slow to find that out. Its scheduler only adds
 * spills. Arithmetic that it sank past the tests of later loads would have all of those spilled. It
 * may run on a thread of the host program, so its stack is bounded. */
#define FLAGS                                                                                     \
    "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-ffp-contract=off",      \
        "-fno-math-errno", "-fno-strict-aliasing", "-fPIE", "-fno-stack-protector",               \
        "-fno-asynchronous-unwind-tables", "-ffunction-sections", "-Wno-everything", "-mllvm",    \
        "-enable-misched=0", "-mllvm", "-disable-machine-sink", "-mllvm",                         \
        "-instcombine-code-sinking=0", "-Wframe-larger-than=131072", "-Werror=frame-larger-than", \
        "-D_GNU_SOURCE", "-xc"

static bool add_tools(const struct native_tools *tools, struct bytes *stamps, struct diag *diag)
{
    if (!cache_key_add_tool(stamps, tools->clang.text))
        return FAIL(
            diag, "the native tier needs %s: %m; install clang-" LLVM_MAJOR ", or set HEDDLE_CLANG",
            tools->clang.text);
    return cache_key_add_tool(stamps, LLD_PATH) ||
           FAIL(diag, "the native tier needs " LLD_PATH ": %m; install lld-" LLVM_MAJOR);
}

bool native_tools_check(const struct native_tools *tools, struct diag *diag)
{
    struct bytes unused = {0};
    bool has_all = add_tools(tools, &unused, diag);
    bytes_free(&unused);
    return has_all;
}

#define ADD_ARRAY(key, array)                                                                  \
    bytes_append(key,                                                                          \
                 (struct digest[]){digest_of((array).at, (array).count * sizeof *(array).at)}, \
                 sizeof(struct digest))

bool native_name(const struct native_tools *tools, const struct layout *layout, unsigned row,
                 struct digest *name, struct diag *diag)
{
    const struct lir_program *program = layout->program;
    struct bytes key = {0};
    bool has_tools = add_tools(tools, &key, diag);
    bytes_printf(&key, SOURCE_DIGEST " " HOST_PROCESSOR " %s %u %u %u %u %d",
                 host_isa_names[tools->isa], tools->piece_ops, layout->width, row,
                 program->machine_regs, program->keeps_flags);
    ADD_ARRAY(&key, program->regs);
    ADD_ARRAY(&key, program->insts);
    ADD_ARRAY(&key, program->blocks);
    ADD_ARRAY(&key, program->calls);
    ADD_ARRAY(&key, program->call_operands);
    bool has_memory = !key.failed;
    *name = digest_of(key.data, key.size);
    bytes_free(&key);
    return has_tools && (has_memory || FAIL_NO_MEMORY(diag));
}

/* A key for the cache, which lasts until the end of the block. */
#define KEY(name, is_attempt)                                                           \
    &(struct bytes)                                                                     \
    {                                                                                   \
        (char *)(uint64_t[]){(name).low, (name).high, is_attempt}, 3 * sizeof(uint64_t) \
    }

bool native_from_cache(const struct native_tools *tools, struct digest name, struct bytes *code)
{
    return disk_cache_get(tools->cache.text, KEY(name, false), code);
}

enum attempt native_last_attempt(const struct native_tools *tools, struct digest name)
{
    struct bytes note = {0};
    bool is_noted = disk_cache_get(tools->cache.text, KEY(name, true), &note) && note.size;
    enum attempt attempt = is_noted ? (enum attempt)note.data[0] : NEVER_TRIED;
    bytes_free(&note);
    return attempt;
}

void native_note_attempt(const struct native_tools *tools, struct digest name, enum attempt attempt)
{
    disk_cache_put(tools->cache.text, KEY(name, true), &(struct bytes){&(char){(char)attempt}, 1});
}

static bool run_tool(struct child child, struct diag *diag)
{
    struct bytes errors = {0};
    child.errors = &errors;
    enum child_status status = child_run(&child);
    if (status == CHILD_NOT_STARTED)
        diag_set(diag, "cannot run %s: %m", child.arguments[0]);
    else if (status == CHILD_FAILED)
        diag_set(diag, "%s has failed: %s", child.arguments[0], bytes_text(&errors));
    bytes_free(&errors);
    return status == CHILD_SUCCEEDED;
}

static bool compile_for(enum host_isa host, const struct native_tools *tools,
                        const struct bytes *source, const atomic_bool *is_cancelled,
                        struct bytes *code, struct diag *diag)
{
    struct path folder = path_installed(FOLDER),
                script = path_format("%s/engine/native/link.ld", folder.text);
    const char *const *isa = ISA_FLAGS[host];
    const char *const clang[] = {tools->clang.text,
                                 FLAGS,
                                 "-I",
                                 folder.text,
                                 "-c",
                                 "-",
                                 "-o",
                                 "-",
                                 isa[0],
                                 isa[1],
                                 isa[2],
                                 NULL};
    const char *const lld[] = {LLD_PATH,
                               "--threads=1",
                               "--gc-sections",
                               "--oformat=binary",
                               "-T",
                               script.text,
                               "-e0",
                               "/dev/fd/0",
                               "-o",
                               "-",
                               NULL};
    struct bytes object = {0};
    bool compiled =
        run_tool((struct child){clang, source, &object, .is_cancelled = is_cancelled}, diag) &&
        run_tool((struct child){lld, &object, code, .is_cancelled = is_cancelled}, diag);
    bytes_free(&object);
    return compiled;
}

bool native_compile(const struct native_tools *tools, struct digest name,
                    const struct bytes *source, const atomic_bool *is_cancelled, struct bytes *code,
                    struct diag *diag)
{
    bool compiled = (!source->failed ||
                     FAIL(diag, "it has too many branches and live values, or memory is short")) &&
                    compile_for(tools->isa, tools, source, is_cancelled, code, diag);
    if (compiled && tools->isa == ISA_AVX512 && may_be_miscompiled(code)) {
        bytes_free(code);
        compiled = compile_for(ISA_AVX2, tools, source, is_cancelled, code, diag);
    }
    if (compiled)
        disk_cache_put(tools->cache.text, KEY(name, false), code);
    return compiled;
}

timeslice_function *native_map(const struct bytes *code, struct diag *diag)
{
    char *start =
        mmap(NULL, code->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED) {
        memcpy(start, code->data, code->size);
        __builtin___clear_cache(start, start + code->size);
        if (mprotect(start, code->size, PROT_READ | PROT_EXEC) == 0)
            return (timeslice_function *)start;
    }
    diag_set(diag, "the host gives no memory for code: %m");
    if (start != MAP_FAILED)
        munmap(start, code->size);
    return NULL;
}

void native_unmap(timeslice_function *function, size_t size)
{
    if (function)
        munmap((void *)function, size);
}
