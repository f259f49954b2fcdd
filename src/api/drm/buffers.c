#include "api/drm/buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* As on a 64-bit kernel. */
static const uint64_t FIRST_OFFSET = UINT64_C(1) << 32;

/* The page after a buffer is always free. Taking it too leaves no piece of the range between
 * neighbours, which would count against vm.max_map_count. */
static bool replace_pages(const struct buffers *buffers, const struct buffer *buffer, int sharing)
{
    int file = sharing == MAP_SHARED ? buffers->file : -1;
    uint8_t *start = buffers->memory->base + buffer->address;
    size_t size = (size_t)buffer->size + GUEST_PAGE;
    if (mmap(start, size, PROT_READ | PROT_WRITE,
             sharing | (file < 0 ? MAP_ANONYMOUS : 0) | MAP_FIXED | MAP_NORESERVE, file,
             file < 0 ? 0 : (off_t)buffer->file_offset) == MAP_FAILED)
        return false;
    madvise(start, size, MADV_DONTDUMP);
    return true;
}

static bool share_pages(struct buffers *buffers, struct buffer *buffer)
{
    buffer->file_offset = buffers->file_size;
    buffers->file_size += (uint64_t)buffer->size + GUEST_PAGE;
    return (buffers->file < 0 || ftruncate(buffers->file, (off_t)buffers->file_size) == 0) &&
           replace_pages(buffers, buffer, MAP_SHARED);
}

static void free_buffer(struct buffers *buffers, struct buffer *buffer)
{
    if (buffer->address) {
        memory_free(buffers->memory, buffer->address);
        replace_pages(buffers, buffer, MAP_PRIVATE);
    }
    if (buffer->address && buffers->file >= 0)
        fallocate(buffers->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)buffer->file_offset, buffer->size);
    ARRAY_FREE(buffer->parts);
    buffers->room += buffer->size;
    free(buffer);
}

static bool enter(struct buffers *buffers, struct buffer *buffer)
{
    struct buffer_at *place = TABLE_FIND(buffers->by_address, &buffer->address);
    if (place)
        place->buffer = buffer;
    return place || TABLE_ADD(buffers->by_address, (struct buffer_at){buffer->address, buffer});
}

int buffer_create(struct buffers *buffers, uint32_t asked, struct buffer **buffer)
{
    uint32_t size = (uint32_t)round_up(asked, GUEST_PAGE);
    struct buffer *made = size <= buffers->room ? malloc(sizeof *made) : NULL;
    if (!made)
        return ENOMEM;
    buffers->room -= size;
    *made = (struct buffer){memory_allocate(buffers->memory, asked, true), size, 1};
    int error = !made->address                                       ? ENOSPC
                : share_pages(buffers, made) && enter(buffers, made) ? 0
                                                                     : ENOMEM;
    if (error)
        free_buffer(buffers, made);
    else
        *buffer = made;
    return error;
}

/* A job may use a buffer that it has not named, so it stays until all earlier jobs have ended. */
void buffer_release(struct buffers *buffers, struct buffer *buffer)
{
    if (--buffer->references)
        return;
    TABLE_FIND(buffers->by_address, &buffer->address)->buffer = NULL;
    buffer->last_job = buffers->jobs->submitted;
    *(buffers->first_retired ? &buffers->last_retired->next_retired : &buffers->first_retired) =
        buffer;
    buffers->last_retired = buffer;
    buffers_free_retired(buffers);
}

void buffers_free_retired(struct buffers *buffers)
{
    for (struct buffer *buffer;
         (buffer = buffers->first_retired) && buffer->last_job <= buffers->jobs->finished;) {
        buffers->first_retired = buffer->next_retired;
        free_buffer(buffers, buffer);
    }
}

uint64_t buffer_offset(const struct buffer *buffer)
{
    return FIRST_OFFSET + buffer->address;
}

struct buffer *buffer_at(const struct buffers *buffers, uint32_t address)
{
    const struct buffer_at *place = TABLE_FIND(buffers->by_address, &address);
    return place ? place->buffer : NULL;
}

struct buffer *buffer_at_offset(const struct buffers *buffers, uint64_t offset)
{
    return offset - FIRST_OFFSET < GUEST_SIZE ? buffer_at(buffers, (uint32_t)offset) : NULL;
}

struct backing buffer_backing(const struct buffers *buffers, const struct buffer *buffer)
{
    return (struct backing){buffers->memory->base + buffer->address, buffers->file,
                            buffer->file_offset};
}
