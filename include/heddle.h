/* heddle as a C library: simulated GPUs inside your own process.
 *
 *     cc program.c $(pkg-config --cflags --libs heddle)
 *
 * There is no global state, and no HEDDLE_* variable is read. A machine and its programs are for
 * one thread at a time; other machines may run meanwhile. What a kernel prints goes to stdout.
 *
 * Later releases may add kinds of error, and fields at the end of heddle_error and heddle_finding.
 */
#ifndef HEDDLE_H
#define HEDDLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HEDDLE_VERSION_MAJOR 0
#define HEDDLE_VERSION_MINOR 1
#define HEDDLE_VERSION_PATCH 0

/* That of the library which is loaded, such as "0.1.0". */
const char *heddle_version(void);

/* Errors. A function that can fail returns one, or NULL if all went well. */

enum heddle_error_kind {
    HEDDLE_FAULT = 1,     /* a launch has an error among its findings */
    HEDDLE_BAD_INPUT = 2, /* the call was refused, and has changed nothing */
    HEDDLE_NO_MEMORY = 3, /* on the device or the host */
    HEDDLE_NO_TOOL = 4,   /* clang or a part of heddle is missing */
};

typedef struct heddle_error {
    enum heddle_error_kind kind;
    const char *message; /* the place and the cause; a compiler's has several lines */
} heddle_error;

/* This, heddle_close and heddle_unload do nothing with NULL. */
void heddle_error_free(heddle_error *error);

/* Machines. */

typedef struct heddle_machine heddle_machine;

enum heddle_mode { HEDDLE_RUN, HEDDLE_CHECK, HEDDLE_PROFILE };
enum heddle_engine { HEDDLE_AUTO, HEDDLE_INTERPRETER, HEDDLE_NATIVE };

/* As the command's. Zero or NULL gives the default. */
typedef struct heddle_options {
    const char *machine; /* a built-in one, such as "vortex-2.3", or a machine file */
    const char *set;     /* keys to override, such as "cores=4,lanes=16" */
    enum heddle_mode mode;
    enum heddle_engine engine;
    uint32_t threads;
    uint32_t timeout_ms; /* for each launch */
    const char *cache;   /* the folder for compiled programs, or "off" */
    bool no_atomic_optimizer;
    uint64_t reserved[8]; /* zeros */
} heddle_options;

/* `options` may be NULL. Closing a machine frees its buffers and unloads its programs. */
heddle_error *heddle_open(const heddle_options *options, heddle_machine **machine);
void heddle_close(heddle_machine *machine);

/* A number of the machine file, such as "lanes" or "local_memory". */
heddle_error *heddle_get_key(const heddle_machine *machine, const char *key, uint64_t *value);

/* Buffers, by their address on the device. They start as zeros. A copy may start anywhere in one,
 * and must end within it. */

heddle_error *heddle_allocate(heddle_machine *machine, size_t size, uint32_t *address);
heddle_error *heddle_free(heddle_machine *machine, uint32_t address);
heddle_error *heddle_write(heddle_machine *machine, uint32_t address, const void *data,
                           size_t size);
heddle_error *heddle_read(heddle_machine *machine, uint32_t address, void *data, size_t size);

/* Programs. Messages call the code by its `name`, which need not be that of a file. After
 * an error `*result` is NULL. */

typedef struct heddle_program heddle_program;

/* OpenCL C, for any machine but Vortex 2.0 and 2.1. `options` are those of clBuildProgram, and may
 * be NULL. */
heddle_error *heddle_compile(heddle_machine *machine, const char *name, const char *source,
                             const char *options, heddle_program **result);

/* QPU assembly, for a VideoCore. */
heddle_error *heddle_assemble(heddle_machine *machine, const char *name, const char *text,
                              heddle_program **result);

/* Machine code. For a VideoCore it is raw words. For Vortex it is the content of an ELF file, of a
 * .hex or .vxbin if the name ends so, or else of a .bin. */
heddle_error *heddle_load(heddle_machine *machine, const char *name, const void *code, size_t size,
                          heddle_program **result);

/* What the compiler had to say, if anything. It lasts as long as the program. */
const char *heddle_warnings(const heddle_program *program);

void heddle_unload(heddle_program *program);

/* Launches. */

/* A buffer is its address, as a uint32_t. Local memory of OpenCL is a size with no value. */
typedef struct heddle_argument {
    const void *value;
    size_t size;
} heddle_argument;

enum { HEDDLE_QPU_FOUR_THREADS = 1, HEDDLE_QPU_SINGLE_SEGMENT = 2 };

/* Machine code gets its arguments end to end: a QPU as its uniforms, and Vortex at 0x7ffff000,
 * which is also in mscratch. */
typedef struct heddle_job {
    const char *kernel; /* only for OpenCL C */
    /* In work-items, with 0 for an axis that is not used. Without a group size, OpenCL C gets one
     * that suits, and a QPU 16. A Vortex executable takes neither: it spawns its own
     * threads. On VideoCore IV there is one axis, of at most 32 groups of 16. */
    uint32_t global_size[3], group_size[3];
    const heddle_argument *arguments;
    size_t argument_count;
    uint32_t qpu_flags;
    uint64_t reserved[8]; /* zeros */
} heddle_job;

/* Runs to the end. The machine stays usable after a fault. */
heddle_error *heddle_launch(heddle_program *program, const heddle_job *job);

/* The results of a machine's last launch. They last until its next. */

/* By its name in the JSON report, such as "warp_instructions" or, in a profile, "cycles". */
heddle_error *heddle_get_counter(const heddle_machine *machine, const char *name, uint64_t *value);

typedef struct heddle_finding {
    const char *kind; /* such as "data-race" */
    const char *message;
    const char *file;
    uint32_t line, column; /* from 1, or 0 if unknown */
    bool is_error;         /* or else a warning */
} heddle_finding;

/* NULL once `index` is past the last. */
const heddle_finding *heddle_get_finding(const heddle_machine *machine, size_t index);

/* All that is known of the launch, as --json would write it. */
heddle_error *heddle_get_report(heddle_machine *machine, const char **json);

#ifdef __cplusplus
}
#endif

#endif
