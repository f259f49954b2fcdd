/* OpenCL kernels, for the targets that run them. */
#pragma once

#include "module/module.h"
#include "target/target.h"
#include "texture/call.h"

/* That of the largest type, a vector of 16 doubles. */
enum { DEVICE_ALIGNMENT = 128 };

/* A module that is ready to launch. */
struct program {
    struct module module;
    struct source source;  /* to quote in findings; not owned, and its text may be NULL */
    void *code;            /* what the target has made of it */
    uint32_t data;         /* the guest address of the module's, if the target keeps that apart */
    struct bytes recipe;   /* only for captures; see compiler/toolchain/recipe.h */
    struct program *plain; /* the same for a GPU without tools, if the device has one; or NULL */
};

/* What a kernel may do with a buffer, from the address that it is given. */
struct extent {
    uint32_t size;
    bool is_read_only, is_write_only;
    atomic_bool *accesses; /* if given, set by enum access as the kernel makes one */
    uint32_t before;       /* bytes of the `size` that lie before that address */
    bool is_freed;
};

/* Memory that the host shares with all kernels, and that any pointer may lead to. */
struct shared_block {
    uint32_t start;
    struct extent extent;
};

/* In the order of their addresses. */
typedef ARRAY(struct shared_block) shared_blocks;

/* The one that has the address, or else ends there. NULL if there is none. */
const struct shared_block *shared_block_at(const shared_blocks *blocks, uint32_t address);

/* One launch. Sizes beyond `dimensions` are 1, and offsets 0. */
struct dispatch {
    const struct program *program;
    const struct kernel_info *kernel;
    uint32_t dimensions;
    uint32_t global_size[3], group_size[3], offset[3];
    /* Each argument at its offset: a value, a pointer, an image's number, a sampler's
     * bits, or the size of local memory. */
    const uint8_t *arguments;
    struct bound_textures textures;
    const struct extent *extents; /* by argument, for those that are buffers */
    shared_blocks shared;         /* for the checker, like the extents */
    /* If given, the checker adds what the launch touches in global memory, images included. That
     * slows it down. */
    struct access_set *touched;
    bool has_chosen_group;     /* the host has left that size to the device */
    uint32_t largest_constant; /* bytes in the largest buffer that is a constant argument */
};

static inline uint32_t groups_along(const struct dispatch *dispatch, unsigned axis)
{
    return (uint32_t)divide_up(dispatch->global_size[axis], dispatch->group_size[axis]);
}

/* Makes an argument point at a guest address, in its own width. */
static inline void argument_point_at(uint8_t *arguments, const struct argument *argument,
                                     const struct memory *memory, uint32_t address)
{
    memcpy(arguments + argument->offset, &(uint64_t){memory_pointer(memory, address)},
           argument->size);
}

/* The low word of an argument that is no value. */
static inline uint32_t argument_word(const uint8_t *arguments, const struct argument *argument)
{
    uint32_t word;
    memcpy(&word, arguments + argument->offset, sizeof word);
    return word;
}

/* Of the kernel's variables and its arguments. */
uint64_t local_memory_used(const struct kernel_info *kernel, const uint8_t *arguments);

static inline uint32_t kernel_index(const struct dispatch *dispatch)
{
    return (uint32_t)(dispatch->kernel - dispatch->program->module.kernels.at);
}

/* Writes the geometry and the arguments of the GPU's job to its parameters, with addresses from
 * `local_base` on for the sizes of local memory. Returns how much of that a group needs. */
uint32_t write_parameters(const struct gpu *gpu, uint32_t local_base);

static inline struct location location_of_guest(const struct lir_program *program,
                                                const struct lir_guest *guest)
{
    return (struct location){program->strings.at + guest->file, guest->line, guest->column};
}

/* That a launch does not fit. Its message is left in `text`. */
struct finding refusal_of(const struct dispatch *dispatch, const char *reason, struct diag *text);
