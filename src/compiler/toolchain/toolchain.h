/* Builds programs by running clang, heddle-compile and lld as child processes, so that no LLVM
 * is ever loaded into the user's. Results are cached on disk by content. Safe from several threads.
 *
 *     source --compile--> LLVM bitcode --link--> LLVM bitcode --lower--> module */
#pragma once

#include "base/file.h"
#include "machine/generation.h"
#include "module/module.h"

/* The OpenCL C extensions that compiled code may use everywhere, and those that Vortex lacks. */
/* clang-format off */
#define COMMON_EXTENSIONS(X)                                                    \
    X(cl_khr_byte_addressable_store)                                            \
    X(cl_khr_global_int32_base_atomics) X(cl_khr_global_int32_extended_atomics) \
    X(cl_khr_local_int32_base_atomics)  X(cl_khr_local_int32_extended_atomics)
#define WIDE_EXTENSIONS(X)                                    \
    X(cl_khr_fp16) X(cl_khr_fp64) X(cl_khr_3d_image_writes) \
    X(cl_khr_int64_base_atomics) X(cl_khr_int64_extended_atomics)
/* Those of machines with wave operations. */
#define WAVE_EXTENSIONS(X)                                                                   \
    X(cl_khr_subgroups) X(cl_khr_subgroup_extended_types) X(cl_khr_subgroup_ballot)          \
    X(cl_khr_subgroup_non_uniform_vote) X(cl_khr_subgroup_non_uniform_arithmetic)            \
    X(cl_khr_subgroup_shuffle) X(cl_khr_subgroup_shuffle_relative) X(cl_khr_subgroup_rotate) \
    X(cl_khr_subgroup_clustered_reduce)
/* clang-format on */

struct toolchain {
    struct path clang;
    struct path cache; /* empty for none */
    bool verify_divergence;
    bool keeps_atomics; /* leaves the atomic optimizer out */
    bool instruments;   /* kernels, as module/checks.h describes; only for lane IR */
};

/* Whether clang and heddle-compile can be run. */
bool toolchain_is_there(const struct toolchain *toolchain);

/* Text under the name by which messages call it. The name need not be that of a file. */
struct source {
    const char *name, *text;
};

/* Appends a text as text_normalize does, from `source` if it has that name or else from the file;
 * or one line of it, without its ending. */
bool source_text(const struct source *source, const char *file, struct bytes *out);
bool source_line(const struct source *source, const char *file, uint32_t line, struct bytes *out);

struct compilation {
    struct source source;
    const char *options;
    const char *folder; /* searched for includes after the options' folders; may be NULL */
    const struct source *headers;
    size_t header_count;
    enum generation generation; /* selects the extensions */
    bool is_literal;            /* names variables, and has no branch that the source does not */
};

enum build_status { BUILD_DONE, BUILD_FAILED, BUILD_BAD_OPTIONS };

/* Each appends its warnings and errors to `log`. */
enum build_status toolchain_compile(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *bitcode,
                                    struct bytes *log);
/* `objects` has the bitcode of each as a blob. */
enum build_status toolchain_link(const struct bytes *objects, struct bytes *bitcode,
                                 struct bytes *log);
/* `source` only serves to quote lines in errors. */
enum build_status toolchain_lower(const struct toolchain *toolchain, enum generation generation,
                                  const struct bytes *bitcode, const struct source *source,
                                  struct module *module, struct bytes *log);
/* From source to a JSON array, with what compiler/facts/facts.h says of each kernel. */
enum build_status toolchain_analyze(const struct toolchain *toolchain,
                                    const struct compilation *compilation, struct bytes *json,
                                    struct bytes *log);

/* C and C++, for Vortex only. The source must be a file, in `folder`, and its name tells the
 * language. `image` gets an ELF file. */
enum build_status toolchain_compile_c(const struct toolchain *toolchain,
                                      const struct compilation *compilation, struct bytes *bitcode,
                                      struct bytes *log);
enum build_status toolchain_build_c(const struct toolchain *toolchain, enum generation generation,
                                    const struct bytes *objects, struct bytes *image,
                                    struct bytes *log);
