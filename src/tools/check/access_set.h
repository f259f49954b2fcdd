/* The bytes of guest memory that something has read, and those that it has written. A zeroed one is
 * empty. It takes room only for the pages that were touched. */
#pragma once

#include "base/table.h"
#include "engine/memory.h"

/* The checkers keep a bit for each byte of a line in one word. */
enum { LINE_SIZE = 64, PAGE_LINES = GUEST_PAGE / LINE_SIZE };

struct access_set_page {
    uint32_t key;                  /* its address */
    uint64_t lines[2][PAGE_LINES]; /* by enum access */
};

struct access_set {
    TABLE(struct access_set_page) pages;
    uint32_t recent; /* the index of the page that was marked last */
};

/* These two are false if memory runs out. The first takes bytes of the line at that address. */
bool access_set_mark(struct access_set *set, enum access access, uint32_t line, uint64_t bytes);
bool access_set_merge(struct access_set *set, const struct access_set *more);
void access_set_free(struct access_set *set);

/* NULL if it has nothing of the page with that address. */
const struct access_set_page *access_set_page_at(const struct access_set *set, uint32_t address);
/* The bytes that it has of the line with that address. */
uint64_t access_set_line(const struct access_set *set, enum access access, uint32_t address);

/* The lowest byte that the first accesses in one way and the second in another; 0 if there is none.
 */
uint32_t access_set_overlap(const struct access_set *first, enum access first_access,
                            const struct access_set *second, enum access second_access);

/* The bits of its line for the bytes from an address on, as far as they lie in that line. */
static inline uint64_t bytes_in_line(uint32_t address, uint32_t size)
{
    return low_bits(MIN(size, (uint32_t)LINE_SIZE)) << address % LINE_SIZE;
}
