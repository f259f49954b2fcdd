#include "api/drm/parts.h"

/* No object of an API has it. */
enum { ONLY_KEY = 0 };

void parts_add(struct buffer *buffer, uint64_t key, uint64_t offset, uint64_t size)
{
    if (offset <= buffer->size && size && size <= buffer->size - offset)
        (void)ARRAY_PUSH(buffer->parts,
                         (struct part){key, {buffer->address + (uint32_t)offset, (uint32_t)size}});
}

void parts_remove(struct buffer *buffer, uint64_t key)
{
    for (uint32_t i = buffer->parts.count; i-- > 0;)
        if (buffer->parts.at[i].key == key)
            buffer->parts.at[i] = buffer->parts.at[--buffer->parts.count];
}

void parts_forget_only(struct buffer *buffer)
{
    parts_remove(buffer, ONLY_KEY);
}

/* A driver adds a few bytes and rounds up. A larger object is not the one that was meant. */
void parts_set_only(struct buffer *buffer, uint64_t size)
{
    parts_forget_only(buffer);
    if (buffer->size - size < UINT64_C(2) * GUEST_PAGE)
        parts_add(buffer, ONLY_KEY, 0, size);
}

static int by_start(const void *first, const void *second)
{
    const struct region *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

bool parts_list(const struct buffers *buffers, struct part_list *list)
{
    EACH (place, buffers->by_address)
        for (uint32_t i = 0; place->buffer && i < place->buffer->parts.count; i++) {
            list->is_complete |= place->buffer->parts.at[i].key != ONLY_KEY;
            if (!ARRAY_PUSH(list->regions, place->buffer->parts.at[i].region))
                return false;
        }
    if (!list->regions.count)
        return true;
    struct region *last = list->regions.at;
    qsort(last, list->regions.count, sizeof *last, by_start);
    EACH (region, list->regions) {
        uint32_t offset = region->start - last->start;
        if (offset < last->size)
            last->size = MAX(last->size, offset + region->size);
        else
            *++last = *region;
    }
    list->regions.count = (uint32_t)(last + 1 - list->regions.at);
    return true;
}
