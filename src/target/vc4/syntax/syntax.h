/* QPU code as text, in vc4asm's syntax. */
#pragma once

#include "base/bytes.h"
#include "target/vc4/isa/isa.h"

/* Appends one instruction for a report: without a newline, and with a branch's target as a number.
 */
void vc4_describe(union vc4_inst inst, struct bytes *out);

/* Appends the words. After a failure, `error` has the place and the cause, or has failed for lack
 * of memory. Included files are found from the folder of `path`. */
bool vc4_assemble(const char *path, const char *text, struct bytes *code, struct bytes *error);
bool vc4_assembles_to(const char *line, union vc4_inst inst);

/* Appends a listing with labels, which assembles to the same words. */
void vc4_disassemble(const struct bytes *code, struct bytes *out);
