/* QPU code in files: raw words, or a hex list as py-videocore6 dumps it or as a C array has it. */
#pragma once

#include "target/v3d/isa/isa.h"

/* A hex list, or raw words that are all instructions, with a nop among those of the mul unit. */
bool qpu_file_is_code(const struct bytes *file);

/* The one in which most words have a nop of the mul unit, which the encodings write differently. */
const struct v3d_version *qpu_guess_version(const struct bytes *code);

/* Appends the words of a file of either kind. A failure's message starts with the name. */
bool qpu_file_parse(const char *name, const struct bytes *file, struct bytes *code,
                    struct diag *diag);

void qpu_file_list(const struct bytes *code, struct bytes *out);

static inline uint64_t qpu_word_at(const struct bytes *code, size_t offset)
{
    uint64_t word;
    memcpy(&word, code->data + offset, sizeof word);
    return word;
}
