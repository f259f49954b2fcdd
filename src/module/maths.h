/* The builtins that are routines of our library, most of them for real numbers, and what is
 * cheaper. Advice never speaks of the code inside one. */
#pragma once

#include "base/util.h"

struct maths_builtin {
    const char *name;      /* a glob */
    const char *fast_form; /* in the source's words; NULL if it has none */
    /* Whether builtins/special.cl has it, and whether OpenCL lets relaxed maths use that. */
    enum { NO_SPECIAL, SPECIAL_BY_NAME, SPECIAL_IF_RELAXED } special;
    bool has_no_remedy;
};

/* A builtin's number is its index. Row 0 stands for none. */
extern const struct maths_builtin maths_builtins[];
extern const unsigned maths_builtin_count;

/* 0 for any other name. */
unsigned maths_builtin_named(const char *name);

/* In DWARF's line table, a builtin's code has this discriminator plus its number. Those that
 * compilers give are small. */
enum { BUILTIN_DISCRIMINATOR = 1 << 20 };
