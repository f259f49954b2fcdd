#include "engine/snapshot.h"

#include <sys/mman.h>

/* Zeroed. NULL if memory runs out. */
static void *add_mapping(struct snapshot *snapshot, size_t size, int advice)
{
    if (!ARRAY_RESERVE(snapshot->mappings, snapshot->mappings.count + 1))
        return NULL;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, size, advice);
    snapshot->mappings.at[snapshot->mappings.count++] = (struct snapshot_mapping){start, size};
    return start;
}

bool snapshot_add(struct snapshot *snapshot, struct memory *memory, uint32_t address,
                  enum access access)
{
    if (!snapshot->pages &&
        !(snapshot->pages = add_mapping(snapshot, PAGE_TABLE_SIZE, MADV_NOHUGEPAGE)))
        return false;
    struct region region = memory_region_at(memory, address);
    if (!region.size || snapshot->pages[address >> GUEST_PAGE_BITS].host)
        return true;
    /* Faults on small pages would take longer than the copying. */
    uint8_t *copy = NULL;
    if (access == ACCESS_WRITE &&
        !(copy = add_mapping(snapshot, round_up(region.size, GUEST_PAGE), MADV_HUGEPAGE)))
        return false;
    for (uint64_t at = region.start; at < (uint64_t)region.start + region.size; at += GUEST_PAGE) {
        struct page page = *memory_page(memory, (uint32_t)at);
        if (!copy || !page.size[ACCESS_READ]) {
            page.size[ACCESS_WRITE] = 0;
        } else {
            uint8_t *part = copy + (page.start - region.start);
            page.host = at == page.start ? memcpy(part, page.host, page.size[ACCESS_READ]) : part;
        }
        snapshot->pages[at >> GUEST_PAGE_BITS] = page;
    }
    return true;
}

void snapshot_free(struct snapshot *snapshot)
{
    EACH (mapping, snapshot->mappings)
        munmap(mapping->start, mapping->size);
    ARRAY_FREE(snapshot->mappings);
    *snapshot = (struct snapshot){0};
}
