#include "target/rogue/mmu/address_space.h"

#include "module/module.h"

#include <errno.h>
#include <sys/mman.h>

bool address_space_open(struct address_space *space, struct diag *diag)
{
    *space = (struct address_space){0};
    if (!memory_open(&space->memory, diag))
        return false;
    return memory_allocate_at(&space->memory, (uint32_t)GENERAL_END, MAX_PARAMETER_BYTES);
}

void address_space_close(struct address_space *space)
{
    memory_close(&space->memory);
    ARRAY_FREE(space->mappings);
}

/* How many start at or below the address. */
static uint32_t mappings_up_to(const struct address_space *space, uint64_t address)
{
    uint32_t low = 0, high = space->mappings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (space->mappings.at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_general(uint64_t address)
{
    return address >> 32 == GENERAL_HEAP >> 32;
}

/* With an old size of 0, mremap maps shared memory a second time. */
static int lay_over(struct memory *memory, struct mapping mapping)
{
    uint32_t start = (uint32_t)mapping.start;
    if (mapping.start < GENERAL_START ||
        mapping.size > GENERAL_END - MIN(mapping.start, GENERAL_END) ||
        !memory_allocate_at(memory, start, (uint32_t)mapping.size))
        return EINVAL;
    if (mremap(mapping.host, 0, mapping.size, MREMAP_MAYMOVE | MREMAP_FIXED,
               memory->base + start) != MAP_FAILED)
        return 0;
    memory_free(memory, start);
    return ENOMEM;
}

int address_space_map(struct address_space *space, struct mapping mapping)
{
    uint32_t place = mappings_up_to(space, mapping.start + mapping.size - 1);
    if (!mapping.size || (mapping.start | mapping.size) % GUEST_PAGE || mapping.start >> 40 ||
        (place &&
         space->mappings.at[place - 1].start + space->mappings.at[place - 1].size > mapping.start))
        return EINVAL;
    if (!ARRAY_RESERVE(space->mappings, space->mappings.count + 1))
        return ENOMEM;
    int error = is_general(mapping.start) ? lay_over(&space->memory, mapping) : 0;
    if (error)
        return error;
    struct mapping *at = space->mappings.at + place;
    memmove(at + 1, at, (space->mappings.count++ - place) * sizeof *at);
    *at = mapping;
    return 0;
}

void *address_space_unmap(struct address_space *space, uint64_t start, uint64_t size)
{
    uint32_t count = mappings_up_to(space, start);
    struct mapping *at = count ? space->mappings.at + count - 1 : NULL;
    if (!at || at->start != start || at->size != size)
        return NULL;
    if (is_general(start) &&
        mmap(space->memory.base + (uint32_t)start, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED)
        memory_free(&space->memory, (uint32_t)start);
    void *owner = at->owner;
    memmove(at, at + 1, (space->mappings.count-- - count) * sizeof *at);
    return owner;
}

struct reach address_space_reach(const struct address_space *space, uint64_t address)
{
    uint32_t count = mappings_up_to(space, address);
    const struct mapping *at = count ? space->mappings.at + count - 1 : NULL;
    if (!at || address - at->start >= at->size)
        return (struct reach){0};
    return (struct reach){at->host + (address - at->start), at->size - (address - at->start)};
}

bool address_space_read(const struct address_space *space, uint64_t address, void *to, size_t size)
{
    struct reach reach = address_space_reach(space, address);
    if (size && reach.size >= size)
        memcpy(to, reach.bytes, size);
    return reach.size >= size;
}
