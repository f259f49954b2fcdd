/* Buffer objects. As in Linux, one lives while it has a handle or a mapping, or a job may use it.
 *
 * Each is shared memory of its own, which stands in the GPU's range and again wherever the program
 * maps it. So no mapping ever shows another buffer, not even one that a forked child has kept. */
#pragma once

#include "api/node/caller.h"
#include "base/table.h"
#include "engine/memory.h"

struct part {
    uint64_t key;
    struct region region;
};

struct buffer {
    uint32_t address, size;
    uint32_t references; /* its handle, and its mappings */
    uint64_t owner;      /* the client that has its handle, or 0 */
    uint64_t last_job;   /* that named it or, once it is retired, that could use it */
    uint64_t file_offset;
    ARRAY(struct part) parts; /* see parts.h */
    struct buffer *next_retired;
};

struct buffer_at {
    uint32_t key;
    struct buffer *buffer; /* NULL once it is retired */
};

/* Jobs are numbered from 1. */
struct job_counts {
    uint64_t submitted, finished;
};

/* It starts with the first four, and zeros. */
struct buffers {
    struct memory *memory;
    uint64_t room; /* the bytes that may still be allocated */
    const struct job_counts *jobs;
    int file; /* that holds them all, each at an offset that is never used again; or -1 */
    uint64_t file_size;
    TABLE(struct buffer_at) by_address;
    struct buffer *first_retired, *last_retired;
};

/* With one reference. It gets whole pages, and its region keeps the size for the checker. 0, or an
 * errno. */
int buffer_create(struct buffers *buffers, uint32_t asked, struct buffer **buffer);
void buffer_release(struct buffers *buffers, struct buffer *buffer);

/* To be called after each job. */
void buffers_free_retired(struct buffers *buffers);

/* For mmap. The second gives NULL unless the offset is exactly a buffer's. */
uint64_t buffer_offset(const struct buffer *buffer);
struct buffer *buffer_at_offset(const struct buffers *buffers, uint64_t offset);

/* NULL unless the address is exactly that of a buffer that is not retired. */
struct buffer *buffer_at(const struct buffers *buffers, uint32_t address);

struct backing buffer_backing(const struct buffers *buffers, const struct buffer *buffer);
