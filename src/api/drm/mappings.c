#include "api/drm/mappings.h"

#include <search.h>

struct mapping {
    uint64_t start, end;
    struct buffer *buffer;
};

static struct mapping pages_at(uint64_t address, uint64_t size, struct buffer *buffer)
{
    return (struct mapping){address, address + round_up(size, GUEST_PAGE), buffer};
}

/* Ranges that overlap are equal. Those in the tree never do. */
static int compare(const void *first, const void *second)
{
    const struct mapping *a = first, *b = second;
    return (a->start >= b->end) - (a->end <= b->start);
}

static bool insert(struct mappings *mappings, struct mapping range)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    if (mapping)
        *mapping = range;
    if (!mapping || !tsearch(mapping, &mappings->tree, compare)) {
        free(mapping);
        return false;
    }
    range.buffer->references++;
    return true;
}

/* If there is no memory to note what is left of a mapping, its buffer stays for good. */
static void cut(struct mappings *mappings, struct mapping *mapping, struct mapping hole)
{
    struct mapping was = *mapping;
    tdelete(mapping, &mappings->tree, compare);
    free(mapping);
    if ((was.start >= hole.start ||
         insert(mappings, (struct mapping){was.start, hole.start, was.buffer})) &&
        (was.end <= hole.end || insert(mappings, (struct mapping){hole.end, was.end, was.buffer})))
        buffer_release(mappings->buffers, was.buffer);
}

bool mappings_add(struct mappings *mappings, uint64_t address, uint64_t size, struct buffer *buffer)
{
    mappings_remove(mappings, address, size);
    return insert(mappings, pages_at(address, size, buffer));
}

void mappings_remove(struct mappings *mappings, uint64_t address, uint64_t size)
{
    struct mapping hole = pages_at(address, size, NULL);
    if (hole.start % GUEST_PAGE || hole.end <= hole.start)
        return;
    for (struct mapping **found;
         (found = (struct mapping **)tfind(&hole, &mappings->tree, compare));)
        cut(mappings, *found, hole);
}
