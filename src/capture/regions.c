#include "capture/regions.h"

#include "lir/spaces.h"

/* Pages of one region whose entries are equal, and not those of a fresh region. */
struct rights {
    struct region pages;
    uint32_t start, size[2]; /* as in struct page */
};

typedef ARRAY(struct rights) rights_list;

static uint64_t mapped_end(struct region region)
{
    return round_up(region_end(region), GUEST_PAGE);
}

static bool list_locked(const struct memory *memory, region_list *regions)
{
    for (uint32_t page = 0; (page = max_tree_next(memory->regions, page + 1, 1)) != NO_INDEX;)
        if (!ARRAY_PUSH(*regions,
                        (struct region){page * GUEST_PAGE, max_tree_at(memory->regions, page)}))
            return false;
    return true;
}

bool regions_list(struct memory *memory, region_list *regions)
{
    pthread_mutex_lock(&memory->lock);
    bool is_listed = list_locked(memory, regions);
    pthread_mutex_unlock(&memory->lock);
    return is_listed;
}

static bool has_rights(const struct page *page, struct rights rights)
{
    return page->start == rights.start && !memcmp(page->size, rights.size, sizeof rights.size);
}

static bool list_rights(const struct memory *memory, struct region region, rights_list *list)
{
    uint32_t mapped = (uint32_t)(mapped_end(region) - region.start);
    struct rights fresh = {{0}, region.start, {mapped, mapped}};
    for (uint32_t offset = 0; offset < mapped;) {
        const struct page *page = memory_page(memory, region.start + offset);
        struct rights run = {{region.start + offset}, page->start, {page->size[0], page->size[1]}};
        for (; offset < mapped && has_rights(memory_page(memory, region.start + offset), run);
             offset += GUEST_PAGE)
            run.pages.size += GUEST_PAGE;
        if (!has_rights(page, fresh) && !ARRAY_PUSH(*list, run))
            return false;
    }
    return true;
}

void regions_read_page(const struct memory *memory, uint32_t address, uint8_t page[GUEST_PAGE])
{
    struct page entry = *memory_page(memory, address);
    uint32_t offset = address - entry.start, readable = entry.host ? entry.size[ACCESS_READ] : 0;
    uint32_t size = offset < readable ? MIN(readable - offset, (uint32_t)GUEST_PAGE) : 0;
    if (size)
        memcpy(page, entry.host + offset, size);
    memset(page + size, 0, GUEST_PAGE - size);
}

static void save_content(struct capture_writer *writer, const struct memory *memory,
                         struct region region)
{
    static const uint8_t ZEROS[GUEST_PAGE];
    uint8_t page[GUEST_PAGE];
    for (uint64_t address = region.start; address < region_end(region); address += GUEST_PAGE) {
        regions_read_page(memory, (uint32_t)address, page);
        if (memcmp(page, ZEROS, sizeof page) != 0)
            capture_add_page(writer, SECTION_MEMORY, (uint32_t)address, page);
    }
}

void regions_save(struct capture_writer *writer, struct memory *memory, const region_list *kept)
{
    struct bytes *out = &writer->sections[SECTION_REGIONS];
    region_list all = {0};
    rights_list rights = {0};
    pthread_mutex_lock(&memory->lock);
    out->failed |= !list_locked(memory, &all);
    EACH (region, all)
        out->failed |= !list_rights(memory, *region, &rights);
    bytes_put_u32(out, (uint32_t)((uintptr_t)memory->base >> 32));
    bytes_put_u32(out, memory->search_from);
    pthread_mutex_unlock(&memory->lock);
    BYTES_PUT_ARRAY(out, all);
    BYTES_PUT_ARRAY(out, *kept);
    BYTES_PUT_ARRAY(out, rights);
    EACH (region, *kept)
        save_content(writer, memory, *region);
    ARRAY_FREE(all);
    ARRAY_FREE(rights);
}

/* The index of the region whose pages have all of a range, or else their count. */
static uint32_t index_holding(const region_list *regions, struct region range)
{
    uint32_t count = regions_up_to(regions->at, regions->count, range.start);
    return count && region_end(range) <= mapped_end(regions->at[count - 1]) ? count - 1
                                                                            : regions->count;
}

uint32_t placement_find(const struct placement *placement, struct region range)
{
    uint32_t i = index_holding(&placement->kept, range);
    return i < placement->addresses.count
               ? placement->addresses.at[i] + (range.start - placement->kept.at[i].start)
               : 0;
}

static bool are_placeable(const region_list *regions, uint64_t end)
{
    EACH (region, *regions)
        if (region->start % GUEST_PAGE || region->start < LIR_GLOBAL_BASE ||
            mapped_end(*region) > end)
            return false;
    return true;
}

/* Those that can stay go first, so that none that must move takes their place. */
static bool place_kept(struct placement *placement, struct memory *memory, struct diag *diag)
{
    EACH (region, placement->kept) {
        bool stays = memory_allocate_at(memory, region->start, region->size);
        placement->keeps_pointers &= stays;
        if (!ARRAY_PUSH(placement->addresses, stays ? region->start : 0))
            return FAIL_NO_MEMORY(diag);
    }
    for (uint32_t i = 0; i < placement->kept.count; i++) {
        uint32_t *address = &placement->addresses.at[i], size = placement->kept.at[i].size;
        if (!*address && !(*address = memory_allocate(memory, size, true)))
            return FAIL(diag, "the device has no room for a buffer of %u bytes", size);
    }
    return true;
}

/* Leaves those in the list that it has placed. */
static void place_others(region_list *all, struct memory *memory, uint32_t spared)
{
    uint32_t count = 0;
    EACH (region, *all)
        if (region->start != spared && memory_allocate_at(memory, region->start, region->size))
            all->at[count++] = *region;
    all->count = count;
}

/* An entry must not reach beyond its region. Those of a region that was left out are ignored. */
static bool restore_rights(const struct placement *placement, const region_list *others,
                           struct memory *memory, struct rights rights)
{
    struct region reach = {rights.start, rights.size[ACCESS_READ]};
    bool is_kept = placement_find(placement, rights.pages);
    const region_list *list = is_kept ? &placement->kept : others;
    uint32_t index = index_holding(list, rights.pages);
    if (index == list->count)
        return true;
    uint32_t shift = is_kept ? placement->addresses.at[index] - list->at[index].start : 0;
    struct page page = {0};
    if (reach.size) {
        if (index_holding(list, reach) != index || reach.start > rights.pages.start ||
            reach.start % GUEST_PAGE || rights.size[ACCESS_WRITE] > reach.size)
            return false;
        page = (struct page){memory->base + (reach.start + shift),
                             reach.start + shift,
                             {reach.size, rights.size[ACCESS_WRITE]}};
    }
    memory_set_pages(memory, (struct region){rights.pages.start + shift, rights.pages.size}, page);
    return true;
}

static bool restore_all_rights(const struct placement *placement, const region_list *others,
                               struct memory *memory, struct reader *in)
{
    rights_list list = {0};
    uint64_t end = 0;
    READER_ARRAY(in, list);
    EACH (rights, list) {
        in->failed = in->failed || rights->pages.start < end ||
                     (rights->pages.start | rights->pages.size) % GUEST_PAGE ||
                     !restore_rights(placement, others, memory, *rights);
        end = region_end(rights->pages);
    }
    ARRAY_FREE(list);
    return !in->failed;
}

struct filling {
    const struct placement *placement;
    struct memory *memory;
};

static void fill_page(void *context, uint32_t address, const uint8_t page[GUEST_PAGE])
{
    const struct filling *filling = context;
    uint32_t now = placement_find(filling->placement, (struct region){address, GUEST_PAGE});
    if (now)
        memcpy(filling->memory->base + now, page, GUEST_PAGE);
}

bool regions_restore(struct placement *placement, const struct capture *capture,
                     struct memory *memory, uint32_t spared, struct diag *diag)
{
    struct reader in = capture_reader(capture, SECTION_REGIONS);
    placement->keeps_pointers = reader_u32(&in) == (uintptr_t)memory->base >> 32;
    uint32_t search_from = reader_u32(&in);
    region_list others = {0};
    reader_regions(&in, &others);
    reader_regions(&in, &placement->kept);
    bool is_restored = (!in.failed && are_placeable(&others, GUEST_SIZE) &&
                        are_placeable(&placement->kept, GUEST_SIZE - GUEST_PAGE)) ||
                       FAIL_DAMAGED(diag, "its regions overlap, or lie outside memory");
    if ((is_restored = is_restored && place_kept(placement, memory, diag))) {
        place_others(&others, memory, spared);
        memory->search_from = search_from;
        is_restored = restore_all_rights(placement, &others, memory, &in) ||
                      FAIL_DAMAGED(diag, "its pages reach beyond their regions");
    }
    ARRAY_FREE(others);
    return is_restored && capture_visit_pages(capture, SECTION_MEMORY, fill_page,
                                              &(struct filling){placement, memory}, diag);
}

bool regions_restore_in_place(const struct capture *capture, struct memory *memory,
                              struct diag *diag)
{
    struct placement placement = {0};
    bool is_restored = regions_restore(&placement, capture, memory, 0, diag);
    placement_free(&placement);
    return is_restored;
}

void placement_free(struct placement *placement)
{
    ARRAY_FREE(placement->kept);
    ARRAY_FREE(placement->addresses);
}
