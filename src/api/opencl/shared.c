#include "api/opencl/shared.h"

#include "api/opencl/transfer.h"

#include <search.h>
#include <stdlib.h>

/* For a check or a capture, freed allocations keep their addresses for a while, so that a use of
 * one is known for what it is. */
enum { MOST_QUARANTINED = 1024, QUARANTINED_BYTES = 256 << 20 };

struct node {
    struct allocation allocation;
    struct node *next_freed;
};

/* All under objects_lock. */
static void *entries;
static struct {
    struct node *oldest, *newest;
    uint64_t count, bytes;
} quarantine;

/* Allocations have gaps between them, so the end of one can count as a part of it. */
static int by_range(const void *a, const void *b)
{
    const struct shared_block *left = a, *right = b;
    return (left->start > (uint64_t)right->start + right->extent.size) -
           (right->start > (uint64_t)left->start + left->extent.size);
}

static struct node *entry_at(const void *pointer)
{
    struct shared_block key = {memory_address(&gpu()->memory, (uintptr_t)pointer)};
    struct node **found = key.start ? (struct node **)tfind(&key, &entries, by_range) : NULL;
    return found ? *found : NULL;
}

struct allocation shared_find(const void *pointer)
{
    objects_lock();
    const struct node *entry = entry_at(pointer);
    struct allocation found = entry ? entry->allocation : (struct allocation){0};
    objects_unlock();
    return found;
}

bool host_may_reach(const void *pointer)
{
    struct allocation found = shared_find(pointer);
    return !found.block.start || found.is_open;
}

static struct usage use_of_block(const struct shared_block *block)
{
    return (struct usage){NULL, one_row(device_pointer(gpu(), block->start), block->extent.size)};
}

struct listing {
    shared_blocks *blocks;
    bool has_failed;
};

static void list_entry(const void *node, VISIT visit, void *context)
{
    struct listing *listing = context;
    if (visit == postorder || visit == leaf)
        listing->has_failed |=
            !ARRAY_PUSH(*listing->blocks, (*(struct node *const *)node)->allocation.block);
}

bool shared_list(shared_blocks *blocks)
{
    struct listing listing = {blocks};
    objects_lock();
    twalk_r(entries, list_entry, &listing);
    objects_unlock();
    return !listing.has_failed;
}

/* Gives back the oldest, until no more than that many are left. */
static void shrink_quarantine(uint64_t most)
{
    for (;;) {
        objects_lock();
        struct node *oldest = quarantine.count > most || quarantine.bytes > QUARANTINED_BYTES
                                  ? quarantine.oldest
                                  : NULL;
        if (oldest) {
            quarantine.oldest = oldest->next_freed;
            quarantine.count--;
            quarantine.bytes -= MIN(oldest->allocation.block.extent.size, QUARANTINED_BYTES / 2U);
            tdelete(oldest, &entries, by_range);
        }
        objects_unlock();
        if (!oldest)
            return;
        device_free(gpu(), oldest->allocation.block.start, oldest->allocation.block.extent.size);
        free(oldest);
    }
}

uint32_t allocate_memory(uint32_t size)
{
    uint32_t address = device_allocate(gpu(), size);
    if (address)
        return address;
    shrink_quarantine(0);
    return device_allocate(gpu(), size);
}

cl_int check_has_shared_memory(void)
{
    return has_shared_memory() ? CL_SUCCESS
                               : DECLINE(CL_INVALID_OPERATION,
                                         "shared memory needs a machine with address_bits=64");
}

cl_int shared_allocate(struct allocation wanted, size_t size, size_t alignment, void **pointer)
{
    TRY(check_handle(wanted.context, TYPE_CONTEXT, "context"));
    TRY(check_has_shared_memory());
    if (!size || size > largest_buffer(gpu_machine()))
        return DECLINE(CL_INVALID_BUFFER_SIZE, "size is %zu, but an allocation has 1 to %u bytes",
                       size, largest_buffer(gpu_machine()));
    if (alignment && GUEST_PAGE % alignment)
        return REFUSE(CL_INVALID_VALUE, "alignment is %zu, and no power of two up to %d", alignment,
                      GUEST_PAGE);
    struct shared_block *block = &wanted.block;
    block->extent.size = (uint32_t)size;
    if (!(block->start = allocate_memory(block->extent.size)))
        return DECLINE(CL_OUT_OF_RESOURCES, "the device has no room left for %zu bytes", size);
    struct node *entry = malloc(sizeof *entry);
    objects_lock();
    bool is_entered = entry && (*entry = (struct node){wanted}, tsearch(entry, &entries, by_range));
    objects_unlock();
    if (!is_entered) {
        device_free(gpu(), block->start, block->extent.size);
        free(entry);
        return CL_OUT_OF_HOST_MEMORY;
    }
    struct usage whole = use_of_block(block);
    if (!wanted.is_open && !wanted.usm_type)
        hazards_share(&whole);
    if (wanted.is_open)
        written_mark(&gpu()->written, block->start, block->extent.size);
    *pointer = device_pointer(gpu(), block->start);
    return CL_SUCCESS;
}

cl_int shared_free(cl_context context, const void *pointer)
{
    objects_lock();
    struct node *entry = entry_at(pointer);
    struct shared_block *block = entry ? &entry->allocation.block : NULL;
    bool was_freed = block && block->extent.is_freed,
         is_live = block && !was_freed && entry->allocation.context == context &&
                   pointer == device_pointer(gpu(), block->start);
    struct usage whole = is_live ? use_of_block(block) : (struct usage){0};
    if (is_live) {
        block->extent.is_freed = true;
        *(quarantine.count++ ? &quarantine.newest->next_freed : &quarantine.oldest) = entry;
        quarantine.newest = entry;
        quarantine.bytes += MIN(block->extent.size, QUARANTINED_BYTES / 2U);
    }
    objects_unlock();
    if (!is_live)
        return REFUSE(CL_INVALID_VALUE, "%p %s", pointer,
                      was_freed ? "has been freed already"
                                : "is not the start of an allocation of this context");
    hazards_free(&whole);
    mappings_forget_shared(whole.rows);
    shrink_quarantine(settings_track(&gpu()->settings) ? MOST_QUARANTINED : 0);
    return CL_SUCCESS;
}

cl_int check_shared_range(const struct enqueue *args, const void *pointer, size_t size,
                          const char *argument)
{
    if (!pointer)
        return REFUSE(CL_INVALID_VALUE, "%s is NULL", argument);
    struct allocation found = shared_find(pointer);
    size_t offset = (uint32_t)(uintptr_t)pointer - found.block.start,
           room = found.block.extent.size;
    if (found.block.extent.is_freed)
        return REFUSE(CL_INVALID_VALUE, "%s has been freed, so this is a use after free", argument);
    if (room && found.context != args->queue->context)
        return REFUSE(CL_INVALID_CONTEXT, "%s belongs to another context than command_queue",
                      argument);
    if (room && size > room - offset)
        return REFUSE(CL_INVALID_VALUE,
                      "%zu bytes from %s, at offset %zu, reach beyond its allocation's %zu", size,
                      argument, offset, room);
    return CL_SUCCESS;
}

cl_int enqueue_shared_copy(const struct enqueue *args, void *to, const void *from, size_t size)
{
    TRY(check_enqueue(args));
    TRY(check_has_shared_memory());
    TRY(check_shared_range(args, to, size, "dst_ptr"));
    TRY(check_shared_range(args, from, size, "src_ptr"));
    return size ? enqueue_transfer(args, (struct end){NULL, from, AT(0)},
                                   (struct end){NULL, to, AT(0)}, ROW(size))
                : enqueue_submit(args, NULL);
}

cl_int enqueue_shared_fill(const struct enqueue *args, void *to, const void *pattern,
                           size_t pattern_size, size_t size)
{
    TRY(check_enqueue(args));
    TRY(check_has_shared_memory());
    TRY(check_shared_range(args, to, size, "the pointer"));
    TRY(check_pattern(pattern, pattern_size, (uintptr_t)to % DEVICE_ALIGNMENT, size));
    return enqueue_fill(args, (struct end){.start = to}, ROW(size), pattern, pattern_size);
}
