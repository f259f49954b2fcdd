#include "target/inspector.h"

#include "target/target.h"

void query_offer_register(const struct value_query *query, const char *name,
                          const struct layout *layout, uint8_t *frame, lir_reg reg)
{
    if (!query_wants(query, name))
        return;
    bool is_mask = layout->program->regs.at[reg].class == LIR_MASK_REG;
    struct named_values found = {
        name, .values.type = scalar_type(is_mask ? TYPE_BOOL : TYPE_SIGNED,
                                         is_mask ? 1 : lir_reg_size(layout->program, reg))};
    struct timeslice timeslice = {.warp = &(struct warp){frame}, .layout = layout};
    EACH_LANE (lane, query->lanes)
        found.values.bits[lane] = timeslice_read(&timeslice, reg, lane);
    query->take(query->context, &found);
}

bool peek_pages(const struct page *pages, uint32_t address, const struct peek *peek)
{
    return (uint64_t)address + peek->size <= GUEST_SIZE &&
           pages_move(pages, address, peek->data, peek->size, ACCESS_READ);
}

bool identify_by_warp(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                      struct work_item *item)
{
    (void)gpu;
    *item =
        (struct work_item){{(uint32_t)warp->id * warp->lanes + lane}, {lane}, {(uint32_t)warp->id}};
    return true;
}

void list_one_frame(struct gpu *gpu, const struct warp_view *warp, uint32_t lane, frame_list *list)
{
    (void)lane;
    struct accessor accessor = {.site.pc = warp->point};
    gpu->target->locate(gpu, &accessor);
    (void)ARRAY_PUSH(*list, (struct call_frame){NULL, accessor.location, warp->point});
}
