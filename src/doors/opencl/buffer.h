/* Buffers. Kernels can reach only guest memory, so a buffer over the host's own memory keeps its
 * content there and has a copy in the guest, which is brought up to date around each launch. */
#pragma once

#include "doors/opencl/command.h"

typedef void CL_CALLBACK buffer_callback(cl_mem buffer, void *user_data);

struct destructor {
    buffer_callback *notify;
    void *user_data;
};

struct _cl_mem {
    struct object object;
    cl_context context;
    cl_mem parent;
    cl_mem_flags flags;
    size_t size, origin;
    uint32_t address;
    uint8_t *content; /* what the host reads, writes and maps */

    pthread_mutex_t lock; /* for the two below */
    ARRAY(void *) mappings;
    ARRAY(struct destructor) destructors;
};

/* Also checks the order. */
cl_int check_buffer_for(const struct order *order, cl_mem buffer, const char *argument);

/* The same as buffer_holds, as an error code. */
cl_int check_range(cl_mem buffer, size_t offset, size_t size);

static inline bool buffer_holds(cl_mem buffer, size_t offset, size_t size)
{
    return size <= buffer->size && offset <= buffer->size - size;
}

static inline bool host_may_read(cl_mem buffer)
{
    return !(buffer->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
}

static inline bool host_may_write(cl_mem buffer)
{
    return !(buffer->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
}

cl_uint buffer_map_count(cl_mem buffer);

void buffer_before_launch(cl_mem buffer);
void buffer_after_launch(cl_mem buffer);

/* Tells the checker that the host has given values to a part of the content. */
static inline void buffer_mark_written(cl_mem buffer, size_t offset, size_t size)
{
    written_mark(&gpu()->written, buffer->address + (uint32_t)offset, (uint32_t)size);
}
