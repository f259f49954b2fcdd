/* Where instructions and data go. Labels keep their addresses when `.back` moves code under them.
 */
#include "target/vc4/isa/point.h"
#include "target/vc4/syntax/assembler.h"

enum { SLOT_BITS = 8 * VC4_INST_SIZE, STEPS_FOR_A_SLOT = 8 };

static uint32_t next_index(const struct assembler *as)
{
    return as->now.slots.count - as->back;
}

static struct slot *last_slot(const struct assembler *as)
{
    return next_index(as) ? &as->now.slots.at[next_index(as) - 1] : NULL;
}

uint32_t vc4_address(const struct assembler *as)
{
    return next_index(as) * VC4_INST_SIZE - (as->data_bits ? (SLOT_BITS - as->data_bits) / 8 : 0);
}

void vc4_forbid_joining(struct assembler *as)
{
    if (next_index(as))
        last_slot(as)->draft = 0;
}

static void move_slot(struct slot *slot, uint32_t bytes)
{
    if (slot->has_label)
        slot->inst.immediate = (uint32_t)slot->inst.immediate - bytes;
}

static bool insert(struct assembler *as, struct slot slot)
{
    uint32_t index = next_index(as);
    if (!vc4_spend(as, STEPS_FOR_A_SLOT) ||
        !vc4_has_memory(as, ARRAY_INSERT(as->now.slots, index, slot)))
        return false;
    while (++index < as->now.slots.count)
        move_slot(&as->now.slots.at[index], VC4_INST_SIZE);
    as->data_bits = 0;
    return true;
}

static bool add_parts(struct assembler *as, struct draft *draft, const struct line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        as->frame->part = line->places[i];
        if (!vc4_add_part(draft, &line->parts[i], &as->diag))
            return false;
    }
    return true;
}

/* The guide allows an instruction only one of these accesses. */
static bool uses_close_peripheral(const struct draft *draft)
{
    enum { WRITE_STENCIL = 43 }; /* the first of the tile buffer's */
    union vc4_inst inst = vc4_finish(draft);
    return vc4_loads_tmu(inst) || vc4_writes(inst, WRITE_RECIP, WRITE_TMU1 + 3) ||
           vc4_writes(inst, WRITE_STENCIL, WRITE_VPM - 1) ||
           vc4_reads(inst, READ_MUTEX, READ_MUTEX);
}

/* Replaces the draft by one that also has the instruction before, if they fit together. */
static bool join(struct assembler *as, struct draft *draft, const struct line *line)
{
    const struct slot *last = last_slot(as);
    if (!line->joins_last || !last || !last->draft)
        return false;
    struct draft both = as->drafts.at[last->draft - 1];
    if ((uses_close_peripheral(&both) && uses_close_peripheral(draft)) ||
        !add_parts(as, &both, line))
        return false;
    *draft = both;
    return true;
}

/* One that does not fit still takes its place, so that the labels after it come out right. */
bool vc4_put_line(struct assembler *as, const struct line *line)
{
    struct draft draft = EMPTY_DRAFT;
    if (!vc4_check(as, add_parts(as, &draft, line))) {
        insert(as, (struct slot){0});
        return false;
    }
    if (!join(as, &draft, line) && !insert(as, (struct slot){0}))
        return false;
    if (line->lets_next_join && !vc4_has_memory(as, ARRAY_PUSH(as->drafts, draft)))
        return false;
    struct slot *slot = last_slot(as);
    *slot = (struct slot){vc4_finish(&draft), line->lets_next_join ? as->drafts.count : 0,
                          draft.has_label};
    move_slot(slot, vc4_link_address(vc4_address(as) - VC4_INST_SIZE));
    return true;
}

/* Data is packed bit by bit, without alignment. */
bool vc4_put_data(struct assembler *as, uint64_t data, unsigned bits)
{
    unsigned filled = as->data_bits;
    data &= low_bits(bits);
    if (filled)
        last_slot(as)->inst.word |= data << filled;
    if ((!filled || filled + bits > SLOT_BITS) &&
        !insert(as, (struct slot){{filled ? data >> (SLOT_BITS - filled) : data}}))
        return false;
    as->data_bits = (filled + bits) % SLOT_BITS;
    return true;
}

bool vc4_put_clone(struct assembler *as, uint64_t address)
{
    uint64_t index = address / VC4_INST_SIZE;
    bool is_ahead = index >= as->now.slots.count;
    const struct pass *pass = is_ahead ? &as->before : &as->now;
    struct slot slot = {0};
    as->has_guessed |= is_ahead;
    if (address % VC4_INST_SIZE == 0 && index < pass->slots.count)
        slot = pass->slots.at[index];
    else if (!is_ahead || !as->is_first_pass)
        vc4_fail(as, "there is no instruction there to clone");
    slot.draft = 0;
    move_slot(&slot, (uint32_t)((next_index(as) - index) * VC4_INST_SIZE));
    return insert(as, slot);
}
