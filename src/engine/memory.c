#include "engine/memory.h"

#include "base/limit.h"
#include "base/protection.h"
#include "lir/lir.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_REGION = 16 << 20, FIRST_PAGE = LIR_GLOBAL_BASE / GUEST_PAGE };

/* The lowest aligned place that is free, so that pointers are the same from run to run. It lies far
 * above any number that is only mistaken for one. */
static void *reserve_range(void)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    for (uint64_t place = 16 * GUEST_SIZE;; place += 2 * GUEST_SIZE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        void *range = mmap((void *)place, MEMORY_RESERVATION, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (range != MAP_FAILED || errno != EEXIST)
            return range;
    }
}

bool memory_open(struct memory *memory, struct diag *diag)
{
    /* Guest pages are mapped and given back one by one. */
    if (getpagesize() != GUEST_PAGE)
        return FAIL(diag,
                    "this host has pages of %d KiB; heddle needs a kernel with pages of 4 KiB",
                    getpagesize() >> 10);
    uint8_t *range = reserve_range();
    if (range == MAP_FAILED)
        return fail_for_memory(diag, MEMORY_RESERVATION);
    madvise(range, MEMORY_RESERVATION, MADV_DONTDUMP);
    /* Huge pages would make every small buffer cost 2 MiB. */
    madvise(range, MEMORY_RESERVATION, MADV_NOHUGEPAGE);
    uint32_t *nodes = (void *)(range + GUEST_SIZE + PAGE_TABLE_SIZE);
    *memory = (struct memory){
        .base = range,
        .pages = (void *)(range + GUEST_SIZE),
        .end = GUEST_SIZE,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .regions = {nodes, GUEST_PAGES},
        .holes = {nodes + 2 * GUEST_PAGES, GUEST_PAGES},
    };
    max_tree_set(memory->holes, 0, GUEST_PAGES);
    return true;
}

void memory_close(struct memory *memory)
{
    ARRAY_FREE(memory->imports);
    munmap(memory->base, MEMORY_RESERVATION);
}

static uint32_t pages_for(uint64_t bytes)
{
    return (uint32_t)divide_up(bytes, GUEST_PAGE);
}

/* In pages. Wide gaps catch more wild accesses. They halve with every 8 regions, to fit in 256 MiB.
 */
static uint32_t preferred_gap(const struct memory *memory)
{
    return MAX(pages_for(16 << 20) >> MIN(memory->region_count / 8, 31U), 1U);
}

/* The pages of a hole that memory_allocate may use. */
struct room {
    uint32_t first, end;
};

static struct room room_in(const struct memory *memory, uint32_t hole)
{
    return (struct room){MAX(hole, FIRST_PAGE), MIN(hole + max_tree_at(memory->holes, hole),
                                                    (uint32_t)(memory->end / GUEST_PAGE))};
}

/* The first page of the lowest place with a gap at both ends, in the holes from one on; or 0. */
static uint32_t find_room(const struct memory *memory, uint32_t pages, uint32_t gap, uint32_t from)
{
    uint32_t needed = pages + 2 * gap;
    for (uint32_t hole = max_tree_next(memory->holes, from, needed); hole != NO_INDEX;
         hole = max_tree_next(memory->holes, hole + 1, needed)) {
        struct room room = room_in(memory, hole);
        if (room.first + needed <= room.end)
            return room.first + gap;
    }
    return 0;
}

/* The highest place. Large regions go there, where small ones do not split up the range. */
static uint32_t find_room_from_top(const struct memory *memory, uint32_t pages, uint32_t gap)
{
    uint32_t needed = pages + 2 * gap;
    for (uint32_t hole = max_tree_previous(memory->holes, GUEST_PAGES - 1, needed);
         hole != NO_INDEX; hole = max_tree_previous(memory->holes, hole - 1, needed)) {
        struct room room = room_in(memory, hole);
        if (room.first + needed <= room.end)
            return room.end - gap - pages;
    }
    return 0;
}

/* A GPU may be looking at any page meanwhile, as when it sees whether old code is still there. */
void memory_set_pages(struct memory *memory, struct region region, struct page page)
{
    struct page *first = &memory->pages[region.start / GUEST_PAGE];
    for (struct page *entry = first; entry < first + pages_for(region.size); entry++) {
        entry->host = page.host;
        __atomic_store_n(&entry->start, page.start, __ATOMIC_RELAXED);
        for (size_t access = 0; access < COUNT_OF(page.size); access++)
            __atomic_store_n(&entry->size[access], page.size[access], __ATOMIC_RELAXED);
    }
}

static void add_region(struct memory *memory, struct region region, bool writable)
{
    uint32_t first = region.start / GUEST_PAGE, end = first + pages_for(region.size);
    uint32_t hole = max_tree_previous(memory->holes, first, 1),
             hole_end = hole + max_tree_at(memory->holes, hole);
    max_tree_set(memory->holes, hole, first - hole);
    if (end < hole_end)
        max_tree_set(memory->holes, end, hole_end - end);
    max_tree_set(memory->regions, first, region.size);
    memory->region_count++;
    memory->search_from = MIN(memory->search_from, hole);

    uint32_t mapped = (end - first) * GUEST_PAGE;
    memory_set_pages(
        memory, region,
        (struct page){memory->base + region.start, region.start, {mapped, writable ? mapped : 0}});
}

/* Joins its pages with the holes on either side. */
static void remove_region(struct memory *memory, struct region region)
{
    memory_set_pages(memory, region, (struct page){0});
    uint32_t first = region.start / GUEST_PAGE, end = first + pages_for(region.size);
    max_tree_set(memory->regions, first, 0);
    memory->region_count--;

    uint32_t before = max_tree_previous(memory->holes, first, 1);
    if (before != NO_INDEX && before + max_tree_at(memory->holes, before) == first)
        first = before;
    if (end < GUEST_PAGES) {
        uint32_t after = max_tree_at(memory->holes, end);
        max_tree_set(memory->holes, end, 0);
        end += after;
    }
    max_tree_set(memory->holes, first, end - first);
    memory->search_from = MIN(memory->search_from, first);
}

uint32_t memory_allocate(struct memory *memory, uint32_t size, bool writable)
{
    pthread_mutex_lock(&memory->lock);
    size = MAX(size, 1U);
    uint32_t pages = pages_for(size), gap = preferred_gap(memory);
    bool is_large = size >= LARGE_REGION;
    uint32_t first = is_large ? find_room_from_top(memory, pages, gap)
                              : find_room(memory, pages, gap, memory->search_from);
    if (!first)
        first = find_room(memory, pages, 1, 0);
    if (first)
        add_region(memory, (struct region){first * GUEST_PAGE, size}, writable);
    if (first && !is_large)
        memory->search_from = first + pages;
    pthread_mutex_unlock(&memory->lock);
    return first * GUEST_PAGE;
}

void memory_make_writable(struct memory *memory, struct region part)
{
    struct page page = *memory_page(memory, part.start);
    page.size[ACCESS_WRITE] = part.size;
    memory_set_pages(memory, part, page);
}

static bool allocate_at(struct memory *memory, uint32_t address, uint32_t size, bool writable)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t first = address / GUEST_PAGE, hole = max_tree_previous(memory->holes, first, 1);
    bool is_free =
        hole != NO_INDEX && first + pages_for(size) <= hole + max_tree_at(memory->holes, hole);
    if (is_free)
        add_region(memory, (struct region){address, size}, writable);
    pthread_mutex_unlock(&memory->lock);
    return is_free;
}

bool memory_allocate_at(struct memory *memory, uint32_t address, uint32_t size)
{
    return allocate_at(memory, address, size, true);
}

bool memory_allocate_constant_at(struct memory *memory, uint32_t address, uint32_t size)
{
    return allocate_at(memory, address, size, false);
}

static struct host_import *import_at(const struct memory *memory, uint32_t address)
{
    EACH (import, memory->imports)
        if (import->region.start == address)
            return import;
    return NULL;
}

void memory_free(struct memory *memory, uint32_t address)
{
    pthread_mutex_lock(&memory->lock);
    struct region region = {address, max_tree_at(memory->regions, address / GUEST_PAGE)};
    remove_region(memory, region);
    struct host_import *import = import_at(memory, address);
    if (import)
        *import = memory->imports.at[--memory->imports.count];
    /* This gives the pages back, and makes them read as zero again. */
    if (madvise(memory->base + address, round_up(region.size, GUEST_PAGE), MADV_DONTNEED) != 0)
        memset(memory->base + address, 0, round_up(region.size, GUEST_PAGE));
    pthread_mutex_unlock(&memory->lock);
}

/* A page that lies in two ranges goes with the one that has fewer rights. */
static uint32_t guest_end(const struct protected_range *range, uint32_t size)
{
    if (range->end == size)
        return size;
    return range[0].rights > range[1].rights
               ? (uint32_t)range->end / GUEST_PAGE * GUEST_PAGE
               : (uint32_t)MIN(round_up(range->end, GUEST_PAGE), size);
}

static bool is_set_to(const struct page *entry, struct page page)
{
    return entry->host == page.host && memcmp(entry->size, page.size, sizeof page.size) == 0;
}

static void import_part(struct memory *memory, struct region part, uint8_t *host,
                        enum rights rights)
{
    struct page page = {host,
                        part.start,
                        {rights >= MAY_READ ? part.size : 0, rights >= MAY_WRITE ? part.size : 0}};
    if (!is_set_to(memory_page(memory, part.start), page) ||
        !is_set_to(memory_page(memory, part.start + part.size - 1), page))
        memory_set_pages(memory, part, page);
}

static bool renew_import(struct memory *memory, struct region region)
{
    pthread_mutex_lock(&memory->lock);
    struct host_import *import = import_at(memory, region.start);
    if (import)
        import->is_renewed = true;
    bool is_noted = import || ARRAY_PUSH(memory->imports, (struct host_import){region, true});
    pthread_mutex_unlock(&memory->lock);
    return is_noted;
}

bool memory_import(struct memory *memory, struct region region, void *host)
{
    protection_list ranges = {0};
    bool is_known = renew_import(memory, region) && protection_of(host, region.size, &ranges);
    for (uint32_t i = 0, done = 0; is_known && done < region.size; i++) {
        uint32_t end = guest_end(&ranges.at[i], region.size);
        if (end > done)
            import_part(memory, (struct region){region.start + done, end - done},
                        (uint8_t *)host + done, ranges.at[i].rights);
        done = end;
    }
    ARRAY_FREE(ranges);
    return is_known;
}

void memory_drop_old_imports(struct memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t kept = 0;
    EACH (import, memory->imports)
        if (import->is_renewed)
            memory->imports.at[kept++] = (struct host_import){import->region};
        else
            memory_set_pages(memory, import->region, (struct page){0});
    memory->imports.count = kept;
    pthread_mutex_unlock(&memory->lock);
}

struct region memory_region_at(struct memory *memory, uint32_t address)
{
    pthread_mutex_lock(&memory->lock);
    uint32_t first = max_tree_previous(memory->regions, address / GUEST_PAGE, 1);
    struct region region = {0};
    if (first != NO_INDEX)
        region = (struct region){first * GUEST_PAGE, max_tree_at(memory->regions, first)};
    pthread_mutex_unlock(&memory->lock);
    return address - region.start < region.size ? region : (struct region){0};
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

bool memory_allows_all(const struct memory *memory, uint32_t address, uint32_t size,
                       enum access access)
{
    for (uint64_t at = address, end = at + size; at < end;) {
        if (at == GUEST_SIZE || !memory_allows(memory, (uint32_t)at, 1, access))
            return false;
        const struct page *page = memory_page(memory, (uint32_t)at);
        at = (uint64_t)page->start + page->size[access];
    }
    return true;
}

bool pages_move(const struct page *pages, uint32_t address, uint8_t *value, unsigned size,
                enum access access)
{
    for (uint32_t at = address; at != address + size; at++) {
        const struct page *page = &pages[at >> GUEST_PAGE_BITS];
        if (!page_reach(page, at, 1, access) && !page_is_padding(page, at))
            return false;
    }
    for (uint32_t at = address; at != address + size; at++, value++) {
        uint8_t *host = page_reach(&pages[at >> GUEST_PAGE_BITS], at, 1, access);
        if (access == ACCESS_READ)
            *value = host ? *host : 0;
        else if (host)
            *host = *value;
    }
    return true;
}
