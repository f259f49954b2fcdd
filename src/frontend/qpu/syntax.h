/* QPU instructions as text, in Mesa's syntax. docs/videocore.md describes it. */
#pragma once

#include "base/array.h"
#include "frontend/qpu/isa.h"

/* What Mesa would print, and the rotation and link that it leaves out. */
void qpu_print(const struct qpu_inst *inst, struct bytes *out);

/* The same, and then in braces any fields in which the word differs from the usual encoding. */
void qpu_disassemble(uint64_t word, struct bytes *out);

/* Appends the words of a whole file. An error comes with its place, its line and a caret. */
bool qpu_assemble(const char *path, const char *text, struct bytes *code, struct bytes *error);

/* The words that the parser and the printer share. A gap is NULL. */
extern const char *const qpu_modifier_names[MODIFIER_COUNT],
    *const qpu_condition_names[CONDITION_COUNT], *const qpu_flag_names[FLAG_WRITES],
                                                     *const qpu_signal_names[SIGNAL_COUNT],
                                                         *const qpu_test_names[8];

void qpu_print_place(unsigned place, struct bytes *out);
