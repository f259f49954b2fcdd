/* QPU instructions as text, in Mesa's syntax. docs/videocore.md describes it. */
#pragma once

#include "target/v3d/isa/isa.h"

/* What Mesa would print, and the rotation and link that it leaves out. */
void qpu_describe(const struct v3d_version *version, uint64_t word, struct bytes *out);
/* That, and then in braces any fields in which the word differs from the usual encoding. */
void qpu_disassemble(const struct v3d_version *version, uint64_t word, struct bytes *out);

/* Appends the words of a whole file. An error comes with its place, its line and a caret. */
bool qpu_assemble(const struct v3d_version *version, const char *path, const char *text,
                  struct bytes *code, struct bytes *error);

/* The line at which such a file has the instruction at that offset; 0 if it has none. */
uint32_t qpu_line_at(const struct v3d_version *version, const char *text, uint32_t offset);

/* The words that the parser and the printer share. A gap is NULL, and so are the rf registers. */
const char *qpu_place_name(const struct v3d_version *version, unsigned place);
extern const char *const qpu_modifier_names[MODIFIER_COUNT];
extern const char *const qpu_condition_names[CONDITION_COUNT];
extern const char *const qpu_flag_names[FLAG_WRITES];
extern const char *const qpu_signal_names[SIGNAL_COUNT];
extern const char *const qpu_test_names[8];
