/* A program as C: a function that gives a warp its timeslice, as interp_run does.
 *
 * A register that is affine in the local ids is a few scalars, so its accesses need one test of
 * bounds. NaNs become canonical only where their bits could be seen. Whatever is rare goes to the
 * interpreter's handler for that one op, so faults have one definition. */
#pragma once

#include "engine/interp/interp.h"

struct print_options {
    /* Local ids count up by 1 along x for so many lanes, and by 1 along y from one such row of a
     * warp to the next. 0 promises nothing. */
    unsigned row;
    enum host_isa isa;
    /* A longer program becomes a C function for each so many ops, since clang's time grows faster
     * than a function does. At least 4. */
    uint32_t piece_ops;
};

/* False if memory runs out, or thousands of registers are live across thousands of blocks. */
bool native_print(const struct layout *layout, struct print_options options, struct bytes *out);
