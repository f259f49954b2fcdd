/* Where the program has buffers mapped. Each piece holds a reference. */
#pragma once

#include "api/drm/buffers.h"

/* It starts with its buffers, and an empty tree. */
struct mappings {
    struct buffers *buffers;
    void *tree;
};

/* For a range that has just been mapped. False if memory runs out. */
bool mappings_add(struct mappings *mappings, uint64_t address, uint64_t size,
                  struct buffer *buffer);

/* For any range, as munmap takes it. */
void mappings_remove(struct mappings *mappings, uint64_t address, uint64_t size);
