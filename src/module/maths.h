/* The builtins for real numbers that are routines of our library, and what is cheaper. */
#pragma once

#include "base/util.h"

struct maths_builtin {
    const char *name;
    const char *fast_form; /* in the source's words; NULL if it has none */
    /* Whether builtins/special.cl has it, and whether OpenCL lets relaxed maths use that. */
    enum { NO_SPECIAL, SPECIAL_BY_NAME, SPECIAL_IF_RELAXED } special;
};

/* A builtin's number is its index. Row 0 stands for none. */
extern const struct maths_builtin maths_builtins[];
extern const unsigned maths_builtin_count;

/* 0 for any other name. */
unsigned maths_builtin_named(const char *name);

/* In DWARF's line table, a builtin's code has this discriminator plus its number. Those that
 * compilers give are small. */
enum { BUILTIN_DISCRIMINATOR = 1 << 20 };
