/* Expressions, evaluated for many lanes of a warp at once. */
#pragma once

#include "target/inspector.h"
#include "target/target.h"
#include "tools/debug/expression.h"

/* Where an expression stands. */
struct scope_of_lanes {
    struct gpu *gpu;
    const struct warp_view *warp;
    const struct call_frame *frame;
    uint64_t lanes;
};

struct value {
    struct lane_values lanes;
    uint64_t invalid; /* lanes that have read where there is no memory, or have divided by 0 */
};

/* evaluate.c. What goes wrong in some lanes only marks those. The result's type may lie in the
 * expression. */
bool evaluate(const struct scope_of_lanes *scope, expression *nodes, struct value *result,
              struct diag *diag);
/* The lanes in which it is surely not 0. */
bool evaluate_condition(const struct scope_of_lanes *scope, expression *nodes, uint64_t *lanes,
                        struct diag *diag);

/* value.c */
/* Gives a scalar that lies in memory its bits. */
void value_load(const struct scope_of_lanes *scope, struct value *value);
/* Makes it the part of itself that has that type and place; `bits` is as in struct member. */
void value_narrow(const struct scope_of_lanes *scope, struct value *value, struct member part);
/* Of a scalar's bits. */
double real_of(const struct source_type *type, uint64_t bits);
uint64_t integer_of(const struct source_type *type, uint64_t bits);
uint64_t convert(const struct source_type *to, const struct source_type *from, uint64_t bits);

/* format.c. The format is 0 or one of GDB's letters x, d, u, t and f. */
void format_scalar(const struct source_type *type, uint64_t bits, char format, struct bytes *out);
/* For a scope of one lane. */
void format_value(const struct scope_of_lanes *scope, const struct value *value, char format,
                  struct bytes *out);
