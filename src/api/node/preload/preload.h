/* What is preloaded into a command. It is in every child process, so it needs only the C library,
 * and loads or starts the core only for one that opens a node. It is built for the host and for
 * ARM, which differ in how they reach the core. */
#pragma once

#undef _FORTIFY_SOURCE
#include "api/node/label.h"
#include "api/node/request.h"
#include "base/util.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

/* The next definition of a function, looked up once. */
#define NEXT(name)                         \
    static __typeof__(name) *_Atomic next; \
    if (!next)                             \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static inline void *pointer_at(uint64_t address)
{
    return __builtin_bit_cast(void *, (uintptr_t)address);
}

/* core_here.c or core_remote.c. Until core_start has succeeded, no descriptor is the core's. */
extern const bool core_is_remote;
bool core_start(void);
bool core_is_started(void);
struct node_reply core_call(const struct node_request *request);

/* nodes.c */
bool is_node(const char *path);
bool is_pi_node(const char *path); /* one of those for VideoCore IV */
/* A descriptor, or -1 and errno. */
int open_node(const char *path, int flags);
/* The buffer object that this thread has last made or waited for. */
extern _Thread_local uint32_t last_subject;

/* peripherals.c. The second is for any new mapping of a file, and is false with errno. */
void note_memory_file(int file);
bool guard_registers(char *mapping, size_t size, int file, uint64_t offset);
void forget_registers(const void *mapping, size_t size);

/* paths.c: a file of this installation, by its place from this library's folder. */
void beside_library(const char *relative, char path[PATH_MAX]);
/* Under qemu, an absolute path means the sysroot's file if there is one. */
const char *in_sysroot(const char *path, char moved[PATH_MAX]);
