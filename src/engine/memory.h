/* Guest memory: one reserved 4 GiB range with a software page table.
 *
 * A guest address is 32 bits and is only ever added to `base`, so it cannot reach the host's data.
 * The page table decides what is a fault. Like a GPU's, it works in whole pages. */
#pragma once

#include "base/array.h"
#include "base/diag.h"

#include <pthread.h>

enum { GUEST_PAGE_BITS = 12, GUEST_PAGE = 1 << GUEST_PAGE_BITS };

#define GUEST_SIZE (UINT64_C(1) << 32)
#define PAGE_TABLE_SIZE ((GUEST_SIZE >> GUEST_PAGE_BITS) * sizeof(struct page))

enum access { ACCESS_READ, ACCESS_WRITE };

/* A page describes its whole region, so that one look-up can clear every lane of a warp. */
struct page {
    uint8_t *host; /* where `start` is */
    uint32_t start;
    uint32_t size[2]; /* by enum access; 0 if that access is a fault */
};

struct region {
    uint32_t start, size; /* the size as asked for */
};

/* How many regions of a list in address order start at or below the address. */
uint32_t regions_up_to(const struct region *regions, uint32_t count, uint32_t address);

struct memory {
    uint8_t *base;
    struct page *pages;
    uint64_t end; /* memory_allocate stays below it; GUEST_SIZE, unless its owner lowers that */

    pthread_mutex_t lock;
    ARRAY(struct region) regions; /* in address order */
    uint32_t search_from;         /* no region before this one has much room in front of it */
};

bool memory_open(struct memory *memory, struct diag *diag);
void memory_close(struct memory *memory);

/* A zero-filled region between unmapped gaps, or 0 if there is no room. Its pages cost host memory
 * only once touched. The host may write it even if the guest may not. */
uint32_t memory_allocate(struct memory *memory, uint32_t size, bool writable);
void memory_free(struct memory *memory, uint32_t address);

/* The same at a given page, which must be free. False if memory runs out. */
bool memory_allocate_at(struct memory *memory, uint32_t address, uint32_t size);

/* The region that holds an address; of size 0 if there is none. */
struct region memory_region_at(struct memory *memory, uint32_t address);

static inline const struct page *memory_page(const struct memory *memory, uint32_t address)
{
    return &memory->pages[address >> GUEST_PAGE_BITS];
}

/* The host address of an access, or NULL if the page does not allow it. */
static inline uint8_t *page_reach(const struct page *page, uint32_t address, uint32_t size,
                                  enum access access)
{
    uint64_t offset = address - page->start;
    return offset + size <= page->size[access] ? page->host + offset : NULL;
}

static inline bool memory_allows(const struct memory *memory, uint32_t address, uint32_t size,
                                 enum access access)
{
    return page_reach(memory_page(memory, address), address, size, access) != NULL;
}
