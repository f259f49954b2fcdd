/* Guest memory: one reserved 4 GiB range with a software page table.
 *
 * A guest address is 32 bits, and reaches only what the page table names: a part of that range, or
 * memory that is imported from the host program. The table decides what is a fault. Like a GPU's,
 * it works in whole pages.
 *
 * The range is aligned to its size. A pointer of 64 bits is the host's own address of a byte in it,
 * so that its lower half is the guest address. */
#pragma once

#include "base/array.h"
#include "base/diag.h"
#include "base/max_tree.h"

#include <pthread.h>

enum { GUEST_PAGE_BITS = 12, GUEST_PAGE = 1 << GUEST_PAGE_BITS };

#define GUEST_SIZE (UINT64_C(1) << 32)
#define GUEST_PAGES (GUEST_SIZE >> GUEST_PAGE_BITS)
#define PAGE_TABLE_SIZE (GUEST_PAGES * sizeof(struct page))
/* The address space that memory_open takes: the range, its table and two trees. */
#define MEMORY_RESERVATION (GUEST_SIZE + PAGE_TABLE_SIZE + 4 * GUEST_PAGES * sizeof(uint32_t))

enum access { ACCESS_READ, ACCESS_WRITE };

/* A page describes its whole region, so that one look-up can clear every lane of a warp. In
 * imported memory it describes as much of the region as has the same rights. */
struct page {
    uint8_t *host; /* where `start` is */
    uint32_t start;
    uint32_t size[2]; /* by enum access; 0 if that access is a fault */
};

struct region {
    uint32_t start, size; /* the size as asked for */
};

static inline uint64_t region_end(struct region region)
{
    return (uint64_t)region.start + region.size;
}

/* How many regions of a list in address order start at or below the address. */
uint32_t regions_up_to(const struct region *regions, uint32_t count, uint32_t address);

struct host_import {
    struct region region;
    bool is_renewed;
};

struct memory {
    uint8_t *base;
    struct page *pages;
    uint64_t end; /* memory_allocate stays below it; GUEST_SIZE, unless its owner lowers that */

    pthread_mutex_t lock;
    /* By the number of their first page: the bytes of regions, and the pages of the holes between.
     */
    struct max_tree regions, holes;
    uint32_t region_count;
    uint32_t search_from; /* no hole before this page has much room */
    ARRAY(struct host_import) imports;
};

bool memory_open(struct memory *memory, struct diag *diag);
void memory_close(struct memory *memory);

/* A zero-filled region between unmapped gaps, or 0 if there is no room. Its pages cost host memory
 * only once touched. The host may write it even if the guest may not. */
uint32_t memory_allocate(struct memory *memory, uint32_t size, bool writable);
void memory_free(struct memory *memory, uint32_t address);

/* Of whole pages at the start of a region that is not. */
void memory_make_writable(struct memory *memory, struct region part);

/* Gives whole pages of one region that entry, which must not reach beyond the region. */
void memory_set_pages(struct memory *memory, struct region region, struct page page);

/* As memory_allocate, at a given page: the first writable, the second not. False if some of it is
 * taken. */
bool memory_allocate_at(struct memory *memory, uint32_t address, uint32_t size);
bool memory_allocate_constant_at(struct memory *memory, uint32_t address, uint32_t size);

/* Makes a region stand for the host's own memory, which must be as large. The guest may do there
 * what the host's protection allows at this time; a later call takes in changes to that, and renews
 * the import. False if the protection cannot be found out, or memory runs out. */
bool memory_import(struct memory *memory, struct region region, void *host);
/* Unmaps the regions whose imports were not made or renewed since the last call. The host may have
 * put that memory to another use, where no wild access must reach it. */
void memory_drop_old_imports(struct memory *memory);

/* The region that holds an address; of size 0 if there is none. */
struct region memory_region_at(struct memory *memory, uint32_t address);

/* Both take null to null. So does the second take a pointer that leads outside the range. */
static inline uint64_t memory_pointer(const struct memory *memory, uint32_t address)
{
    return address ? (uintptr_t)memory->base + address : 0;
}

static inline uint32_t memory_address(const struct memory *memory, uint64_t pointer)
{
    return pointer - (uintptr_t)memory->base < GUEST_SIZE ? (uint32_t)pointer : 0;
}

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

/* Where an access lies in the host's memory, or NULL outside every region; not for imports. The
 * host program may be changing the page table meanwhile, so only a page's bounds are used, and not
 * its pointer. */
static inline uint8_t *memory_reach_own(const struct memory *memory, uint32_t address,
                                        uint32_t size)
{
    const struct page *page = memory_page(memory, address);
    uint64_t offset = address - __atomic_load_n(&page->start, __ATOMIC_RELAXED);
    return offset + size <= __atomic_load_n(&page->size[ACCESS_READ], __ATOMIC_RELAXED)
               ? memory->base + address
               : NULL;
}

/* Where a byte of a region is, for the host. */
static inline uint8_t *page_host(const struct page *page, uint32_t address)
{
    return page->host + (address - page->start);
}

/* Imported memory may end within a page. The rest of that is no fault, as in any other region, but
 * it is not the host's. */
static inline bool page_is_padding(const struct page *page, uint32_t address)
{
    return page->size[ACCESS_READ] && address - page->start >= page->size[ACCESS_READ];
}

static inline bool memory_allows(const struct memory *memory, uint32_t address, uint32_t size,
                                 enum access access)
{
    return page_reach(memory_page(memory, address), address, size, access) != NULL;
}

/* The same for a range that may span imported memory with different rights. */
bool memory_allows_all(const struct memory *memory, uint32_t address, uint32_t size,
                       enum access access);

/* A load or a store that no single entry allows. Padding reads as zero, and drops what is written.
 * False, with nothing changed, if any byte is a fault. */
bool pages_move(const struct page *pages, uint32_t address, uint8_t *value, unsigned size,
                enum access access);
