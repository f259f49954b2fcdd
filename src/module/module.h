/* A compiled OpenCL program: what the compiler hands to a device. As lane IR it suits every
 * machine. For Vortex it is an executable, and a kernel's program gives only its sizes and
 * position. */
#pragma once

#include "module/checks.h"
#include "module/geometry.h"

/* Bytes of arguments that a kernel may have, and of geometry and arguments with their padding. */
enum { MAX_ARGUMENT_BYTES = 4096, MAX_PARAMETER_BYTES = 4 * MAX_ARGUMENT_BYTES };

enum { MODULE_PAGE = 4096, MAX_VARIABLE_BYTES = 16 << 20 };

/* Marks the LLVM functions of a program that was built with -cl-opt-disable. */
#define UNOPTIMIZED_ATTRIBUTE "heddle-unoptimized"

#define LIBCLC_FILE(bits) ((bits) == 64 ? "lib/heddle/nvptx64--.bc" : "lib/heddle/nvptx--.bc")

/* The target that programs are compiled for, by the bits of their pointers. */
static inline const char *nvptx_triple(unsigned bits)
{
    return bits == 64 ? "nvptx64-unknown-unknown" : "nvptx-unknown-unknown";
}

/* The helpers that compiled kernels call. */
enum helper {
    /* Reads the format's address, then every element of every argument, with floats as doubles. */
    HELPER_PRINTF,
    /* The kernel has reached a place that the compiler took to be impossible. */
    HELPER_UNREACHABLE,
    /* Faults unless the register that it reads is the same in all active lanes. */
    HELPER_EXPECT_UNIFORM,
    /* Of a guard: faults if a pointer leads outside guest memory. See enum pointer_operand. */
    HELPER_TEST_POINTER,
    /* See image_call.h. */
    HELPER_READ_IMAGE,
    HELPER_WRITE_IMAGE,
    HELPER_QUERY_IMAGE,
    /* As HELPER_TEST_POINTER, before an access that the checker makes, and for it to take. */
    HELPER_CHECK_POINTER,
    /* This and all after it: one for each site of module/checks.h. */
    HELPER_CHECK,
};

/* After the guard's own operands. The pointer is the base, plus the offset, plus some terms: each
 * an index, its scale, and whether the index has a sign. */
enum pointer_operand { POINTER_BASE = 3, POINTER_OFFSET, POINTER_TERMS };

enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_GLOBAL,
    ARGUMENT_CONSTANT,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    ARGUMENT_SAMPLER,
    ARGUMENT_KIND_COUNT
};

struct argument {
    enum argument_kind kind;
    uint32_t offset, size; /* in the parameters */
    /* As in the source. Qualifiers are like "const restrict", and access is like "read_only". */
    const char *name, *type, *qualifiers, *access;
    const char *base_type; /* the type behind all typedefs, as clang prints it */
};

struct kernel_info {
    const char *name, *attributes;
    const char *title;         /* for people: the name, demangled if it is one of C++ */
    uint32_t required_size[3]; /* zeros if any will do */
    uint32_t required_lanes;   /* in a sub-group; 0 likewise */
    bool allows_partial_groups;
    uint32_t local_size;       /* bytes of the kernel's own local variables */
    uint32_t registers;        /* an estimate: the 32-bit words that a thread holds at once */
    uint32_t packed_registers; /* the same, where two halves share one */
    bool has_barrier;
    bool polls; /* it reads global memory in a way that is meant to see other groups' writes */
    ARRAY(struct argument) arguments;
    struct lir_program program;
    struct checks checks; /* without sites, unless it was compiled for `heddle check` */
    const struct guest_code *guest_code; /* only for a translation of machine code */
};

struct module {
    ARRAY(struct kernel_info) kernels;
    uint32_t pointer_bits;
    /* Variables and then constants, to be placed at the start of a page. */
    ARRAY(uint8_t) data;
    uint32_t writable_size;      /* of that, in whole pages */
    uint32_t variable_size;      /* as the source declares them */
    uint32_t variable_places;    /* a hash of their names and of where they lie */
    ARRAY(uint32_t) relocations; /* offsets of pointers in `data` to which its address is added */
    /* For Vortex: an ELF file, in place of the data and the kernels' code. */
    ARRAY(uint8_t) executable;
    struct bytes encoded; /* holds the strings of a module that was read */
};

/* For pipes and caches of one build; this is no stable format. */
void module_write(const struct module *module, struct bytes *out);

/* Takes over `encoded`, and verifies all that it reads. Free the module even after a failure. */
bool module_read(struct module *module, struct bytes *encoded, struct diag *diag);
void module_free(struct module *module);
