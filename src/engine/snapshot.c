#include "engine/snapshot.h"

#include <sys/mman.h>

static bool open_table(struct snapshot *snapshot)
{
    void *table = mmap(NULL, PAGE_TABLE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    snapshot->pages = table == MAP_FAILED ? NULL : table;
    return snapshot->pages != NULL;
}

static uint8_t *room_for_copy(struct snapshot *snapshot, struct region region)
{
    uint8_t *copy = malloc(round_up(region.size, GUEST_PAGE));
    if (copy && ARRAY_PUSH(snapshot->copies, copy))
        return copy;
    free(copy);
    return NULL;
}

bool snapshot_add(struct snapshot *snapshot, struct memory *memory, uint32_t address,
                  enum access access)
{
    if (!snapshot->pages && !open_table(snapshot))
        return false;
    struct region region = memory_region_at(memory, address);
    if (!region.size || snapshot->pages[address >> GUEST_PAGE_BITS].host)
        return true;
    uint8_t *copy = access == ACCESS_WRITE ? room_for_copy(snapshot, region) : NULL;
    if (access == ACCESS_WRITE && !copy)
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
    if (snapshot->pages)
        munmap(snapshot->pages, PAGE_TABLE_SIZE);
    EACH (copy, snapshot->copies)
        free(*copy);
    ARRAY_FREE(snapshot->copies);
    *snapshot = (struct snapshot){0};
}
