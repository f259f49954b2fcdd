/* Some regions of guest memory as they were at one time, behind a page table of their own. Code
 * that runs on it changes nothing in the memory itself, and faults in any other region. */
#pragma once

#include "engine/memory.h"

struct snapshot_mapping {
    void *start;
    size_t size;
};

/* It starts as zeros. */
struct snapshot {
    struct page *pages;
    ARRAY(struct snapshot_mapping) mappings; /* of those, and of the copies */
};

/* Adds the region at an address, unless there is none or it has been added. One that is only to be
 * read is not copied, so it must not change. False if memory runs out. */
bool snapshot_add(struct snapshot *snapshot, struct memory *memory, uint32_t address,
                  enum access access);
void snapshot_free(struct snapshot *snapshot);
