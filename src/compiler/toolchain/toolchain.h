/* Builds programs by running clang, heddle-compile and lld as child processes, so that no LLVM
 * is ever loaded into the user's. Results are cached on disk by content. Safe from several threads.
 *
 *     source or SPIR-V --compile--> LLVM bitcode --link--> LLVM bitcode --lower--> module */
#pragma once

#include "base/file.h"
#include "compiler/toolchain/sources.h"
#include "machine/isa.h"
#include "machine/machine.h"
#include "module/module.h"

struct toolchain {
    struct path clang;
    struct path cache; /* empty for none */
    bool verify_divergence;
    bool keeps_atomics; /* leaves the atomic optimizer out */
    bool instruments;   /* kernels, as module/checks.h describes; only for lane IR */
    bool debugs;        /* as well, as module/source_map.h describes */
};

/* Whether clang and heddle-compile can be run. */
bool toolchain_is_there(const struct toolchain *toolchain);

struct compilation {
    struct source source; /* for OpenCL it must have `all`: headers too, or SPIR-V */
    const char *options;
    const char *folder; /* the source's, for its includes; NULL stands for the working folder */
    const struct machine *machine;
    bool is_literal; /* names variables, and has no branch that the source does not */
    /* For OpenCL C, as in recipe.h; both may be NULL. The second gets its headers' paths. */
    const struct overlay *overlay;
    struct bytes *included;
};

enum build_status { BUILD_DONE, BUILD_FAILED, BUILD_BAD_OPTIONS };

static inline enum build_status build_lacks_memory(struct bytes *log)
{
    bytes_append_text(log, "error: out of host memory\n");
    return BUILD_FAILED;
}

/* Each appends its warnings and errors to `log`. */
enum build_status toolchain_compile(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *bitcode,
                                    struct bytes *log);

/* The newest of Khronos's translators that is installed. It reads SPIR-V from 1.0 up to that. */
struct translator_tool {
    struct path path; /* empty if there is none */
    unsigned newest_minor;
};

struct translator_tool toolchain_find_translator(void);

struct linkable {
    struct bytes bitcode;
    struct sources *sources;
    bool is_wide; /* it was made for a machine with addresses of 64 bits */
};

/* Joins the bitcode of the inputs, and their sources. Free the result either way. */
enum build_status toolchain_link(const struct linkable *inputs, size_t count,
                                 struct linkable *result, struct bytes *log);
void linkable_free(struct linkable *linkable);

/* `source` only serves to quote lines in errors. */
enum build_status toolchain_lower(const struct toolchain *toolchain, const struct isa *isa,
                                  const struct bytes *bitcode, const struct source *source,
                                  struct module *module, struct bytes *log);
/* From source to a JSON array, with what compiler/remarks/remarks.h says of each kernel. */
enum build_status toolchain_analyze(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *json,
                                    struct bytes *log);
