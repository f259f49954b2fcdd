/* What native code knows of each register at the point being printed, and the C that moves and
 * converts one.
 *
 * The interpreter leaves every lane of every register in the frame. Native code takes over from
 * that at any stop, but saves only what it needs itself: there is no way back. */
#pragma once

#include "engine/native/timeslice_function.h"

enum form {
    /* All its lanes, in the variable rN. */
    PLAIN,
    /* The same, but a NaN stands for the canonical one, whatever its bits. */
    LOOSE,
    /* Lane l holds base + l % row * x + l / row * y. Terms that are not known are in the variables
     * rNb, rNx and rNy, and are saved as the lanes 0, 1 and `row`. Scalars and masks are always
     * this, with x and y zero. */
    AFFINE,
};

enum term { BASE, ALONG_X, ALONG_Y, TERM_COUNT };

/* Where paths meet, the last of these wins. */
enum place { IN_BOTH, IN_VARIABLE, IN_FRAME };

struct value {
    uint8_t form, place;
    uint8_t known;             /* a bit for each term */
    uint64_t term[TERM_COUNT]; /* 0 unless known */
    lir_reg root;  /* the input that it is probably an offset from, as a pointer; or 0 */
    bool has_view; /* this block has set rNv to the same, but for the bits of its NaNs */
    /* What this block has made a mask from, if by a comparison. */
    enum { FROM_ANYTHING, FROM_VECTORS, FROM_SCALARS } source;
};

/* An innermost loop without a barrier. */
struct loop {
    uint8_t *places;                /* for each register, one that suits all of the loop */
    uint8_t steady_spaces;          /* a bit for each that it does not change */
    unsigned reads_ahead;           /* how many of its loads do, of those printed so far */
    lir_reg roots[MOST_LOOP_ROOTS]; /* of its accesses, then zeros; their pages are looked up before
                                       it */
};

struct printer {
    const struct lir_program *program;
    const struct layout *layout;
    unsigned row;
    struct loop *loop;    /* of the present block, or NULL */
    bool lacks_rounding;  /* the host has no instructions for fma, floor and their kin */
    struct value *values; /* by register */
    bool *is_named;       /* by register: the present piece needs its variables */
    struct bytes *out;    /* NULL while only the values matter */
};

/* A C expression. */
struct text {
    char at[512];
};

void say(struct printer *p, const char *format, ...) PRINTF_LIKE(2);
struct text text_of(const struct printer *p, const char *format, ...) PRINTF_LIKE(2);

static inline bool is_known(struct value value, enum term term)
{
    return value.known >> term & 1;
}

static inline bool is_zero(struct value value, enum term term)
{
    return is_known(value, term) && !value.term[term];
}

static inline bool is_uniform(struct value value)
{
    return is_zero(value, ALONG_X) && is_zero(value, ALONG_Y);
}

static inline struct value uniform_value(enum place place)
{
    return (struct value){AFFINE, (uint8_t)place, 1 << ALONG_X | 1 << ALONG_Y};
}

static inline struct value constant_value(uint64_t constant)
{
    return (struct value){AFFINE, IN_BOTH, (1 << TERM_COUNT) - 1, {constant}};
}

static inline unsigned bits_of(const struct printer *p, lir_reg reg)
{
    return lir_reg_size(p->program, reg) * 8;
}

/* What holds for anything that the interpreter or a helper leaves in the frame. */
struct value value_in_frame(const struct printer *p, lir_reg reg);

/* Whether it could be of the form LOOSE as it is. */
bool may_be_loose(const struct printer *p, lir_reg reg, struct value value);

/* What holds for both. */
struct value value_meet(const struct printer *p, lir_reg reg, struct value a, struct value b);

/* The variables that have been named since the last call. */
void declare_variables(struct printer *p);

/* These bring the register into its variables, so they must not be called in a branch of C. */
void reg_fetch(struct printer *p, lir_reg reg);
struct text reg_term(struct printer *p, lir_reg reg, enum term term);
struct text reg_lanes(struct printer *p, lir_reg reg);
/* For an op that does not tell NaNs apart. */
struct text reg_loose_lanes(struct printer *p, lir_reg reg);

/* These print statements and leave the register's value as it was, so they may be. The first makes
 * it as `wanted`, which must be a meet of it in all but its place. The second puts every lane in
 * the frame. */
void reg_convert(struct printer *p, lir_reg reg, struct value wanted);
void reg_expose(struct printer *p, lir_reg reg);
/* The same in less code and more time. */
void reg_expose_rarely(struct printer *p, lir_reg reg);

/* The variables of the lanes and of a term, whatever the form; and the slot in the frame. */
struct text lanes_variable(const struct printer *p, lir_reg reg);
struct text term_variable(const struct printer *p, lir_reg reg, enum term term);
struct text reg_slot(const struct printer *p, lir_reg reg);
