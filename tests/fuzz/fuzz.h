/* What the harnesses share. Each takes one input, and aborts if heddle mishandles it. */
#pragma once

#include "base/diag.h"
#include "base/file.h"

#include <assert.h>

/* The name is libFuzzer's. Always returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the first byte off an input, to choose with. */
static inline unsigned fuzz_choice(const uint8_t **data, size_t *size)
{
    if (!*size)
        return 0;
    --*size;
    return *(*data)++;
}

/* The path of a file with that content, until the next call. */
const char *fuzz_file(const void *data, size_t size);

static inline bool same_bytes(const struct bytes *a, const struct bytes *b)
{
    return a->size == b->size && memcmp(bytes_text(a), bytes_text(b), a->size) == 0;
}

/* Passes on a reader's verdict. A refusal must come with a message, so `diag` must start empty. */
static inline bool explained(bool is_accepted, const struct diag *diag)
{
    assert(is_accepted || diag->message[0]);
    return is_accepted;
}
