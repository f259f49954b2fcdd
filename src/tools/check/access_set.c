#include "tools/check/access_set.h"

/* NULL if memory runs out. */
static struct access_set_page *page_at(struct access_set *set, uint32_t address)
{
    uint32_t key = address - address % GUEST_PAGE;
    if (set->pages.count && set->pages.at[set->recent].key == key)
        return &set->pages.at[set->recent];
    struct access_set_page *page = TABLE_FIND(set->pages, &key);
    if (!page && !TABLE_ADD(set->pages, (struct access_set_page){key}))
        return NULL;
    set->recent = page ? (uint32_t)(page - set->pages.at) : set->pages.count - 1;
    return &set->pages.at[set->recent];
}

bool access_set_mark(struct access_set *set, enum access access, uint32_t line, uint64_t bytes)
{
    struct access_set_page *page = page_at(set, line);
    if (page)
        page->lines[access][line % GUEST_PAGE / LINE_SIZE] |= bytes;
    return page;
}

bool access_set_merge(struct access_set *set, const struct access_set *more)
{
    EACH (added, more->pages) {
        struct access_set_page *page = page_at(set, added->key);
        if (!page)
            return false;
        for (enum access access = ACCESS_READ; access <= ACCESS_WRITE; access++)
            for (unsigned line = 0; line < PAGE_LINES; line++)
                page->lines[access][line] |= added->lines[access][line];
    }
    return true;
}

void access_set_free(struct access_set *set)
{
    TABLE_FREE(set->pages);
    set->recent = 0;
}

const struct access_set_page *access_set_page_at(const struct access_set *set, uint32_t address)
{
    uint32_t key = address - address % GUEST_PAGE;
    return TABLE_FIND(set->pages, &key);
}

uint64_t access_set_line(const struct access_set *set, enum access access, uint32_t address)
{
    const struct access_set_page *page = access_set_page_at(set, address);
    return page ? page->lines[access][address % GUEST_PAGE / LINE_SIZE] : 0;
}

uint32_t access_set_overlap(const struct access_set *first, enum access first_access,
                            const struct access_set *second, enum access second_access)
{
    if (first->pages.count > second->pages.count)
        return access_set_overlap(second, second_access, first, first_access);
    uint32_t lowest = 0;
    EACH (page, first->pages) {
        const struct access_set_page *other =
            lowest && lowest < page->key ? NULL : TABLE_FIND(second->pages, &page->key);
        for (unsigned line = 0; other && line < PAGE_LINES; line++) {
            uint64_t both = page->lines[first_access][line] & other->lines[second_access][line];
            if (both) {
                lowest = page->key + line * LINE_SIZE + (unsigned)__builtin_ctzll(both);
                break;
            }
        }
    }
    return lowest;
}
