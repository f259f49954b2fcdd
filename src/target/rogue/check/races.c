/* Races between work-items. A record's time is the number of barriers that its task has passed, and
 * its lane has a stamp above it. */
#include "target/rogue/check/state.h"

#include "engine/schedule/group.h"

enum { LANE_BITS = 5 };

void races_start(struct usc_check *check)
{
    const struct rogue *rogue = check->rogue;
    check->format =
        make_format(bits_for(rogue->kernel->shader->groups.count + 1), LANE_BITS + STAMP_BITS,
                    bits_for(check->task_count), volume(rogue->generic.launch.grid.groups));
}

static struct race_view view_of(const struct step *step, enum touch touch)
{
    struct usc_check *check = step->check;
    struct record_format format = check->format;
    const struct timeslice *timeslice = step->op.timeslice;
    const struct group *group = timeslice->resident;
    uint64_t fence = MIN(step->task->barriers, last_time(format));
    if (fence == last_time(format) || group->number > UINT64_MAX >> format.group_shift)
        finding_list_add_gap(&check->findings, step_accessor(step, 0),
                             "the dispatch has too many groups or barriers to find all its races");
    uint64_t record = make_record(format, group->number, (uint64_t)(timeslice->warp - group->warps),
                                  MIN(fence, last_time(format) - 1), step->op.pc, touch);
    uint64_t stamp = atomic_order_stamp(&check->order, format, record);
    return make_view(format, record | stamp << (format.lane_shift + LANE_BITS), fence,
                     last_time(format));
}

static struct accessor accessor_of(const struct usc_check *check, uint64_t record)
{
    static const enum access_kind KINDS[] = {[TOUCH_ATOMIC] = ACCESS_KIND_ATOMIC,
                                             [TOUCH_READ] = ACCESS_KIND_READ,
                                             [TOUCH_WRITE] = ACCESS_KIND_WRITE};
    struct record_format format = check->format;
    struct accessor accessor =
        accessor_at(check, record_site(format, record), record >> format.group_shift,
                    record_field(record, format.warp_shift, format.group_shift) * USC_LANES +
                        (record >> format.lane_shift & low_bits(LANE_BITS)));
    accessor.access_kind = KINDS[record_touch(record)];
    return accessor;
}

static void report(struct usc_check *check, const struct race_view *view,
                   const struct lane_access *access, uint64_t lane, uint64_t other)
{
    uint64_t apart = view->record ^ other;
    finding_list_add(
        &check->findings,
        &(struct finding){
            CAUSE_RACE, .accessor = accessor_of(check, view->record | lane * view->lane_unit),
            access->addresses[lane] + (access->is_local ? LIR_LOCAL_BASE : GENERAL_HEAP),
            access->size, .object = access->object, .other = accessor_of(check, other),
            apart >= view->group_unit  ? OTHER_GROUP
            : apart >= view->warp_unit ? SAME_GROUP
                                       : SAME_WARP});
}

static unsigned stamp_of(struct record_format format, uint64_t record)
{
    return (unsigned)record_field(record, format.lane_shift + LANE_BITS, format.warp_shift);
}

/* NULL if memory has run out. */
static uint64_t *records_at(const struct step *step, const struct lane_access *access,
                            uint32_t address)
{
    if (access->is_local)
        return step->group->local[address / 4].records;
    uint64_t(*page)[WORD_RECORDS] =
        shadow_history(&step->check->shadow, address, PAGE_WORDS * sizeof *page);
    return page ? page[word_in_page(address)] : NULL;
}

/* Gives the bytes of its word that a lane's store changes, after the lanes below it. */
static unsigned check_store(const struct step *step, const struct race_view *view,
                            const struct lane_access *access, uint64_t lane, bool may_lose)
{
    const struct timeslice *timeslice = step->op.timeslice;
    uint32_t address = access->addresses[lane], old = 0,
             mask = (uint32_t)low_bits(8 * access->size);
    memcpy(&old,
           (access->is_local ? timeslice->local_memory : step->check->rogue->helpers.memory->base) +
               address,
           access->size);
    uint64_t other =
        may_lose ? first_at_address((struct lane_addresses){access->lanes, access->addresses}, lane)
                 : lane;
    uint32_t values[] = {access->values[other] & mask, access->values[lane] & mask};
    if (other != lane && loses_update(&step->task->common_load, step->task->barriers, address,
                                      (uint64_t[]){other, lane}, values, old))
        report(step->check, view, access, lane, view->record | other * view->lane_unit);
    return nonzero_bytes(old ^ values[1]) << address % 4;
}

void races_take(const struct step *step, const struct lane_access *access)
{
    enum touch touch = access->kind == ACCESS_KIND_ATOMIC  ? TOUCH_ATOMIC
                       : access->kind == ACCESS_KIND_WRITE ? TOUCH_WRITE
                                                           : TOUCH_READ;
    struct race_view view = view_of(step, touch);
    struct lane_addresses words = {access->lanes, access->addresses};
    bool may_lose = touch == TOUCH_WRITE && may_collide(words);
    if (touch == TOUCH_READ)
        common_load_note(&step->task->common_load, words, step->task->barriers);
    EACH_LANE (lane, access->lanes) {
        uint32_t address = access->addresses[lane];
        uint64_t *records = records_at(step, access, address);
        unsigned changed =
            touch == TOUCH_WRITE ? check_store(step, &view, access, lane, may_lose) : 0;
        uint64_t own = view.record | lane * view.lane_unit |
                       byte_mask(address, bytes_in_word(address, access->size)),
                 other = records ? race_touch(&view, own, records, WORD_RECORDS, changed) : 0;
        if (other &&
            !atomic_order_allows(&step->check->order, &view, other, stamp_of(view.format, other)))
            report(step->check, &view, access, lane, other);
    }
    if (touch == TOUCH_ATOMIC && !access->is_local)
        atomic_order_note(&step->check->order, &view);
}
