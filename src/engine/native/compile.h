/* From printed C to a function in memory, by way of the cache or of clang.
 *
 * The code is linked into flat bytes that import nothing, and is mapped rather than loaded: a
 * shared object would need a file, the loader's lock and a name of its own. */
#pragma once

#include "base/digest.h"
#include "base/file.h"
#include "engine/interp/interp.h"
#include "engine/native/timeslice_function.h"

#include <stdatomic.h>

enum { PIECE_OPS = 2048 };

struct native_tools {
    struct path clang, cache; /* the cache may be empty */
    enum host_isa isa;
    uint32_t piece_ops; /* see struct print_options */
};

/* False if a tool is missing. */
bool native_tools_check(const struct native_tools *tools, struct diag *diag);

/* A digest of all that a program's native code depends on. False if a tool is missing. */
bool native_name(const struct native_tools *tools, const struct layout *layout, unsigned row,
                 struct digest *name, struct diag *diag);

bool native_from_cache(const struct native_tools *tools, struct digest name, struct bytes *code);

/* What the cache knows of code that it lacks. */
enum attempt { NEVER_TRIED, LEFT_UNFINISHED, FAILED_BEFORE };
enum attempt native_last_attempt(const struct native_tools *tools, struct digest name);
void native_note_attempt(const struct native_tools *tools, struct digest name,
                         enum attempt attempt);

/* Also fills the cache. Gives up soon after *is_cancelled is set. */
bool native_compile(const struct native_tools *tools, struct digest name,
                    const struct bytes *source, const atomic_bool *is_cancelled, struct bytes *code,
                    struct diag *diag);

/* NULL if the host refuses. */
timeslice_function *native_map(const struct bytes *code, struct diag *diag);
void native_unmap(timeslice_function *function, size_t size);
