/* The code of any VideoCore in files: raw words of 64 bits, or a hex list as py-videocore6 dumps it
 * or as a C array has it. A list whose numbers all have at most eight digits gives each word as a
 * pair, with the low half first. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

enum qpu_file_kind { QPU_RAW_WORDS, QPU_LIST_OF_WORDS, QPU_LIST_OF_PAIRS };

enum qpu_file_kind qpu_file_kind(const struct bytes *file);

/* Appends the words of a file of any kind. A failure's message starts with the name. */
bool qpu_file_parse(const char *name, const struct bytes *file, struct bytes *code,
                    struct diag *diag);

void qpu_file_write(const struct bytes *code, enum qpu_file_kind kind, struct bytes *out);

static inline uint64_t qpu_word_at(const struct bytes *code, size_t offset)
{
    uint64_t word;
    memcpy(&word, code->data + offset, sizeof word);
    return word;
}
