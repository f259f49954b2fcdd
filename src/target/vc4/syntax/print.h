/* One instruction as text. */
#pragma once

#include "target/vc4/syntax/syntax.h"

struct vc4_style {
    const char *target; /* the label of a branch's; without one, it is a number */
    bool is_literal;    /* no op is a `mov`, and no word a float */
};

/* One that has a reserved code in a field is printed as data. */
bool vc4_has_spelling(union vc4_inst inst);

/* The text says what the instruction does, and may leave out bits that do nothing. */
void vc4_print(union vc4_inst inst, struct vc4_style style, struct bytes *out);

void vc4_print_destination(struct vc4_alu alu, struct bytes *out);
/* As vc4_alu, but with the address that the word has even if it is never written. */
struct vc4_alu vc4_alu_as_written(union vc4_inst inst, enum vc4_unit unit);
