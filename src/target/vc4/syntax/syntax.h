/* QPU code as text, in vc4asm's syntax. */
#pragma once

#include "base/bytes.h"
#include "target/vc4/isa/isa.h"

/* Appends one instruction for a report: without a newline, and with a branch's target as a number.
 */
void vc4_describe(union vc4_inst inst, struct bytes *out);
