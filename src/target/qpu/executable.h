/* What the loaders of all VideoCores share: a program is only its words. */
#pragma once

#include "target/qpu/file.h"
#include "target/target.h"

struct qpu_executable {
    struct executable executable;
    struct bytes code, text; /* the text is empty unless reports are to quote it */
    struct memory *memory;   /* once it is in one */
    uint32_t address;
};

static inline const struct bytes *qpu_code_of(const struct executable *executable)
{
    return &((const struct qpu_executable *)executable)->code;
}

/* For a loader's `parse`. The code must be freed even after a failure. */
bool qpu_executable_read(const char *name, const void *data, size_t size, bool is_on_disk,
                         struct bytes *code, struct diag *diag);

/* Takes over the code. NULL if memory runs out. */
struct executable *qpu_executable_create(struct executable head, struct bytes *code,
                                         const char *text);
void qpu_executable_free(struct executable *executable);

/* That list for stdout and for names that end in .hex or .txt; otherwise the raw words. */
void qpu_executable_encode(const struct executable *executable, const char *name,
                           enum qpu_file_kind list, struct bytes *out);

/* Puts the code of the GPU's job in memory, and its arguments at `*uniforms`, which it allocates if
 * that is 0. Returns the address of the code, or 0 if there is no room. */
uint32_t qpu_executable_install(struct gpu *gpu, uint32_t *uniforms);
