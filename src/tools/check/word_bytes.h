/* Sets of the bytes of a word, with a bit for each. */
#pragma once

#include "base/util.h"

/* The bytes of a word from `address` on, up to `size` of them. */
static inline unsigned bytes_in_word(uint32_t address, uint32_t size)
{
    return MIN(size, 4 - address % 4);
}

static inline unsigned byte_mask(uint32_t address, unsigned size)
{
    return ((1U << size) - 1) << address % 4;
}

/* A bit for each byte that is not zero. */
static inline unsigned nonzero_bytes(uint32_t word)
{
    uint32_t tops = (word | ((word & 0x7f7f7f7f) + 0x7f7f7f7f)) & 0x80808080;
    return (unsigned)((tops * UINT64_C(0x204081)) >> 28 & 15);
}
