/* The launch of an OpenCL kernel in a capture, whatever the target. */
#pragma once

#include "target/capturer.h"
#include "target/kernel.h"

/* For a GPU whose job has a dispatch. */
bool kernel_save(struct gpu *gpu, struct saved_job *saved, struct diag *diag);

struct captured_argument {
    enum argument_kind kind;
    const char *name, *type;
    struct reader value;
    uint32_t start; /* of a buffer's extent; 0 for a pointer that leads to none */
    struct extent extent;
    struct texture texture; /* without its texels */
};

/* A program's variables in global memory. */
struct captured_variables {
    uint32_t address;      /* of its data, which may be just constants; or 0 */
    struct digest layout;  /* as variables_layout gives it */
    struct reader content; /* empty if they had their first values */
};

/* It points into its capture, and its addresses are those of that. */
struct captured_kernel {
    const char *name;
    struct dispatch dispatch; /* just its sizes, and the shared memory */
    ARRAY(struct captured_argument) arguments;
    struct captured_variables variables;
};

/* Tests all that does not depend on memory or on the program. Free it either way. */
bool kernel_read(struct captured_kernel *kernel, const struct capture *capture, struct diag *diag);
void captured_kernel_free(struct captured_kernel *kernel);

/* Equal for two modules that have the same variables, as far as a module shows. */
struct digest variables_layout(const struct module *module);

/* The bytes from an image's first texel to the end of its last. */
uint64_t texture_bytes(const struct texture *texture);
