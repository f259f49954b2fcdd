/* The flags that a host gives its buffers. The hardware ignores them, but upstream's simulators
 * stop at an access that they forbid. */
#include "target/vortex/check/state.h"

/* The index of the first range that ends above the address. */
static uint32_t first_after(const range_list *list, uint32_t address)
{
    uint32_t count = regions_up_to(list->at, list->count, address);
    return count - (count && region_end(list->at[count - 1]) > address);
}

static bool overlaps(const range_list *list, uint32_t index, struct region range)
{
    return index < list->count && list->at[index].start < region_end(range);
}

static bool insert(range_list *list, uint32_t index, uint64_t start, uint64_t end)
{
    return start >= end ||
           ARRAY_INSERT(*list, index, (struct region){(uint32_t)start, (uint32_t)(end - start)});
}

/* Puts a range into the list, or takes it out. False if memory runs out. */
static bool set_range(range_list *list, struct region range, bool is_in)
{
    uint32_t index = first_after(list, range.start);
    uint64_t start = range.start, end = region_end(range);
    while (overlaps(list, index, range)) {
        start = MIN(start, list->at[index].start);
        end = MAX(end, region_end(list->at[index]));
        ARRAY_REMOVE(*list, index);
    }
    return is_in ? insert(list, index, start, end)
                 : insert(list, index, region_end(range), end) &&
                       insert(list, index, start, range.start);
}

void permissions_set(struct vortex_check *check, struct region range, unsigned permissions)
{
    permissions &= MAY_READ | MAY_WRITE;
    if (!set_range(&check->forbidden[ACCESS_READ], range, permissions == MAY_WRITE) ||
        !set_range(&check->forbidden[ACCESS_WRITE], range, permissions == MAY_READ))
        check->shadow.has_failed = true;
}

static bool forbids(const struct vortex_check *check, enum access access, struct region range)
{
    const range_list *list = &check->forbidden[access];
    return list->count && overlaps(list, first_after(list, range.start), range);
}

void check_permissions(const struct lane *lane, enum access_kind access_kind, uint32_t address,
                       unsigned size)
{
    struct vortex_check *check = lane->check;
    struct region range = {address, size};
    enum rv_op op = lane->inst->op;
    bool is_bad_read =
             access_kind != ACCESS_KIND_WRITE && op != RV_sc && forbids(check, ACCESS_READ, range),
         is_bad_write =
             access_kind != ACCESS_KIND_READ && op != RV_lr && forbids(check, ACCESS_WRITE, range);
    if (!is_bad_read && !is_bad_write)
        return;
    struct finding finding =
        finding_at(lane, CAUSE_FORBIDDEN, is_bad_write ? access_kind : ACCESS_KIND_READ);
    finding.address = address;
    finding.size = size;
    finding.object = object_near(check, address);
    finding_list_add(&check->findings, &finding);
}
