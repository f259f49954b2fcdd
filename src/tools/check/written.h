/* Which bytes of global memory have a value: a bit for each, which costs nothing until it is set.
 * A zeroed one keeps no track, and all here may be called on it. */
#pragma once

#include "tools/check/access_set.h"

struct written {
    uint8_t *bits;
    uint8_t *whole_pages;    /* not 0 for some of those that have all their bits */
    struct written *certain; /* the same without what is only assumed; may be NULL */
};

bool written_open(struct written *written);
/* From now on, it tells what is assumed from what is known. */
bool written_open_certain(struct written *written);
void written_close(struct written *written);

/* The ranges must end within the 4 GiB. */
void written_mark(const struct written *written, uint32_t address, uint32_t size);
/* For bytes that may have got a value unseen. */
void written_assume(const struct written *written, uint32_t address, uint32_t size);
void written_copy(const struct written *written, uint32_t to, uint32_t from, uint32_t size);
/* Of a whole region of guest memory. */
void written_forget(const struct written *written, uint32_t address, uint32_t size);

/* A bit for each byte from the address to the end of its word, and perhaps more. */
static inline unsigned written_at(const struct written *written, uint32_t address)
{
    return __atomic_load_n(&written->bits[address / 8], __ATOMIC_RELAXED) >> address % 8;
}

/* These three need one that keeps track. */
bool written_has_any_in_page(const struct written *written, uint32_t page_start);
bool written_has_all(const struct written *written, uint32_t address, uint32_t size);

static inline void written_mark_line(const struct written *written, uint32_t line, uint64_t bytes)
{
    uint64_t *bits = (uint64_t *)(void *)written->bits + line / LINE_SIZE;
    if (~__atomic_load_n(bits, __ATOMIC_RELAXED) & bytes)
        __atomic_fetch_or(bits, bytes, __ATOMIC_RELAXED);
}
