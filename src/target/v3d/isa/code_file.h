/* Telling the V3D's code from other files, and its versions apart. */
#pragma once

#include "target/qpu/file.h"
#include "target/v3d/isa/isa.h"

/* A list of whole words, or raw words that are all instructions, with a nop among those of the mul
 * unit. */
bool qpu_file_is_code(const struct bytes *file);

/* The one in which most words have a nop of the mul unit, which the encodings write differently. */
const struct v3d_version *qpu_guess_version(const struct bytes *code);
