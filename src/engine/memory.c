#include "engine/memory.h"

#include "lir/lir.h"

#include <errno.h>
#include <sys/mman.h>

enum { LARGE_REGION = 16 << 20 };

bool memory_open(struct memory *memory, struct diag *diag)
{
    void *range = mmap(NULL, GUEST_SIZE + PAGE_TABLE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
        return FAIL(diag,
                    "cannot reserve 4 GiB of address space for the device: %s; "
                    "check `ulimit -v` and vm.overcommit_memory",
                    strerror(errno));
    madvise(range, GUEST_SIZE + PAGE_TABLE_SIZE, MADV_DONTDUMP);
    /* Huge pages would make every small buffer cost 2 MiB. */
    madvise(range, GUEST_SIZE + PAGE_TABLE_SIZE, MADV_NOHUGEPAGE);
    *memory = (struct memory){
        .base = range,
        .pages = (void *)((uint8_t *)range + GUEST_SIZE),
        .end = GUEST_SIZE,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return true;
}

void memory_close(struct memory *memory)
{
    munmap(memory->base, GUEST_SIZE + PAGE_TABLE_SIZE);
    ARRAY_FREE(memory->regions);
}

static uint64_t end_of(struct region region)
{
    return region.start + round_up(region.size, GUEST_PAGE);
}

/* Wide gaps catch more wild accesses. They halve with every 8 regions, to fit in 256 MiB. */
static uint64_t preferred_gap(const struct memory *memory)
{
    uint64_t gap = (UINT64_C(16) << 20) >> MIN(memory->regions.count / 8, 32U);
    return MAX(gap, GUEST_PAGE);
}

/* Where the room in front of a region ends. The index may be that after the last. */
static uint64_t limit_before(const struct memory *memory, uint32_t index)
{
    return index < memory->regions.count ? MIN(memory->regions.at[index].start, memory->end)
                                         : memory->end;
}

/* First fit from regions[*index] on. Leaves in *index where the new region belongs. */
static uint32_t find_room(const struct memory *memory, uint32_t size, uint64_t gap, uint32_t *index)
{
    const struct region *regions = memory->regions.at;
    for (uint32_t i = *index; i <= memory->regions.count; i++) {
        uint64_t start = (i ? end_of(regions[i - 1]) : LIR_GLOBAL_BASE) + gap;
        uint64_t limit = limit_before(memory, i);
        if (start + round_up(size, GUEST_PAGE) + gap <= limit) {
            *index = i;
            return (uint32_t)start;
        }
    }
    return 0;
}

/* The highest room that fits. Large regions go there, where small ones do not split up the range.
 */
static uint32_t find_room_from_top(const struct memory *memory, uint32_t size, uint64_t gap,
                                   uint32_t *index)
{
    const struct region *regions = memory->regions.at;
    uint64_t needed = round_up(size, GUEST_PAGE) + gap;
    for (uint32_t i = memory->regions.count + 1; i-- > 0;) {
        uint64_t lowest = (i ? end_of(regions[i - 1]) : LIR_GLOBAL_BASE) + gap;
        uint64_t limit = limit_before(memory, i);
        if (lowest + needed <= limit) {
            *index = i;
            return (uint32_t)(limit - needed);
        }
    }
    return 0;
}

/* A GPU may be looking at any page meanwhile, as when it sees whether old code is still there. */
static void set_pages(struct memory *memory, struct region region, struct page page)
{
    for (uint64_t address = region.start; address < end_of(region); address += GUEST_PAGE) {
        struct page *entry = &memory->pages[address >> GUEST_PAGE_BITS];
        entry->host = page.host;
        __atomic_store_n(&entry->start, page.start, __ATOMIC_RELAXED);
        for (size_t access = 0; access < COUNT_OF(page.size); access++)
            __atomic_store_n(&entry->size[access], page.size[access], __ATOMIC_RELAXED);
    }
}

static bool add_region(struct memory *memory, uint32_t index, struct region region, bool writable)
{
    if (!ARRAY_INSERT(memory->regions, index, region))
        return false;
    uint32_t mapped = (uint32_t)round_up(region.size, GUEST_PAGE);
    set_pages(
        memory, region,
        (struct page){memory->base + region.start, region.start, {mapped, writable ? mapped : 0}});
    return true;
}

uint32_t memory_allocate(struct memory *memory, uint32_t size, bool writable)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t index = memory->search_from;
    struct region region = {.size = MAX(size, 1U)};
    bool is_large = size >= LARGE_REGION;
    region.start = (is_large ? find_room_from_top : find_room)(memory, region.size,
                                                               preferred_gap(memory), &index);
    if (!region.start) {
        index = 0;
        region.start = find_room(memory, region.size, GUEST_PAGE, &index);
    }
    if (region.start && add_region(memory, index, region, writable))
        memory->search_from = is_large ? MIN(memory->search_from, index) : index + 1;
    else
        region.start = 0;
    pthread_mutex_unlock(&memory->lock);
    return region.start;
}

uint32_t regions_up_to(const struct region *regions, uint32_t count, uint32_t address)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (regions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool memory_allocate_at(struct memory *memory, uint32_t address, uint32_t size)
{
    pthread_mutex_lock(&memory->lock);
    bool added =
        add_region(memory, regions_up_to(memory->regions.at, memory->regions.count, address),
                   (struct region){address, size}, true);
    pthread_mutex_unlock(&memory->lock);
    return added;
}

void memory_free(struct memory *memory, uint32_t address)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t index = regions_up_to(memory->regions.at, memory->regions.count, address) - 1;
    struct region region = memory->regions.at[index];
    set_pages(memory, region, (struct page){0});
    /* This gives the pages back, and makes them read as zero again. */
    if (madvise(memory->base + address, end_of(region) - address, MADV_DONTNEED) != 0)
        memset(memory->base + address, 0, end_of(region) - address);
    ARRAY_REMOVE(memory->regions, index);
    memory->search_from = MIN(memory->search_from, index);
    pthread_mutex_unlock(&memory->lock);
}

struct region memory_region_at(struct memory *memory, uint32_t address)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t count = regions_up_to(memory->regions.at, memory->regions.count, address);
    struct region region = count ? memory->regions.at[count - 1] : (struct region){0};
    pthread_mutex_unlock(&memory->lock);
    return address - region.start < region.size ? region : (struct region){0};
}
