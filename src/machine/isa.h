/* An instruction set in one version: the value of a machine's key `isa`.
 *
 * It has what code outside the target must know. That code asks for one of these facts, and never
 * which instruction set it is. A target's own row for the version starts with this. */
#pragma once

#include "base/diag.h"

struct machine;

/* Which lanes can share one pass of a bank, or one segment. */
enum sharing {
    SHARES_ROWS,         /* any that want the same row of it */
    SHARES_IF_ALL_EQUAL, /* all, if they have one address and lane 0 is among them */
    SHARES_NOTHING,
};

/* The computer that has such a GPU, as Linux and Mesa see it. */
struct board {
    const char *model; /* in the device tree */
    const char *cpu;   /* as qemu names it */
    /* The rest is NULL if programs reach it through the mailbox, and not through a DRM node. */
    const char *driver, *vulkan_driver; /* the names of Linux's and Gallium's; and of Vulkan's */
    const char *device, *compatible;    /* the GPU on the platform's bus, and in the device tree */
};

struct isa {
    const char *name;
    const char *model; /* the built-in machine that stands for it */
    /* Whether a machine's keys suit it. May be NULL. */
    bool (*check)(const struct machine *machine, struct diag *diag);
    const char *timing_model; /* the one that has all timing keys for it, if that is another */

    bool takes_plugins;
    bool starts_grids; /* of a kernel in C, by itself */
    bool has_rv64;     /* as the key xlen chooses */

    /* OpenCL on such a machine. */
    bool compiles_kernels;     /* to this instruction set, and not to lane IR */
    const char *runtime_macro; /* for C; NULL if heddle has no runtime to link programs with */
    /* Doubles, halves, pointers and atomics of 64 bits, and what OpenCL 3.0 leaves optional. */
    bool has_full_opencl;
    bool has_images, has_wave_operations;
    bool group_fits_core; /* a work-group cannot have more threads than a core */

    /* How reports speak of its code. */
    const char *code_name;
    bool has_work_items; /* otherwise a place is a core, a warp and an address */
    bool has_lane_masks;
    const char *core_word, *core_key, *warp_word, *group_word, *groups_word;

    /* Profiles. */
    enum sharing local_sharing, global_sharing;
    bool has_narrow_segments; /* by default: the root of the lanes in words, not a word for each */
    /* What an RTL has checked the cycles of: the built-in machine with up to so many cores, also
     * with such an L2, and one core with so many warps of as many lanes. */
    struct {
        uint32_t cores, l2_size, width;
    } checked;
    bool divides_integers; /* on the unit for division and roots */
    bool lacks_fast_maths; /* so `native_` functions are the precise routines */
    bool keeps_core;     /* a warp does until it gives way, so the others' waits are not its cost */
    uint32_t most_warps; /* with which a core can be built; 0 where that is not the user's choice */

    /* Host programs. */
    const struct board *board;              /* if they reach it through device nodes */
    const char *host_library;               /* the folder below lib that offers its API, or NULL */
    const char *host_variable, *host_value; /* to set for that; may be NULL */
    const char *host_refusal;               /* why there can be none, or NULL */
    const char *missed_device; /* why one may not have found the device, if not as for OpenCL */

    /* If not 0, an executable has an address space to itself, and takes all of it from here on. */
    uint32_t executable_base;
};

static inline bool isa_has_mailbox(const struct isa *isa)
{
    return isa->board && !isa->board->driver;
}

/* These come from the table in target/targets.c. The first is "none", whose code is lane IR. Each
 * gives NULL if there is no such one. */
const struct isa *isa_at(size_t index);
const struct isa *isa_named(const char *name);
