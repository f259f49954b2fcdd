/* A kernel's accesses, lane by lane and a word at a time. One that is refused reads zeros, which
 * count as defined, and writes nothing, so that one bug gives one finding. */
#include "engine/access.h"
#include "tools/check/kernel_state.h"

#include <sched.h>

static const enum deed DEEDS[] = {[TOUCH_PEEK] = DEED_READ,
                                  [TOUCH_ATOMIC] = DEED_ATOMIC,
                                  [TOUCH_READ] = DEED_READ,
                                  [TOUCH_WRITE] = DEED_WRITE};

struct target target_for(const struct visit *visit, enum lir_space space, enum touch touch)
{
    struct target target = {visit, space, DEEDS[touch]};
    if (space == LIR_PRIVATE)
        return target;
    const struct crew *crew = visit->crew;
    const struct timeline *line = &crew->timelines[space];
    struct record_format format = crew->check->formats[space];
    bool is_copy = visit->warp == crew->check->warps;
    target.view = (struct viewpoint){
        make_record(format, space == LIR_GLOBAL ? crew->group : 0, visit->warp,
                    is_copy ? last_time(format) : line->now, visit->number, touch),
        format, line->fence, MAX(line->fence, line->warp_fences[visit->warp])};
    return target;
}

static struct problem problem_at(const struct target *target, enum bug_type type)
{
    return (struct problem){type,
                            target->deed,
                            .site = target->visit->number,
                            .item = target->item,
                            .variable = target->variable,
                            .address = target->address,
                            .size = target->size};
}

static void note_undefined(const struct target *target, enum bug_type type, uint32_t tag)
{
    struct problem problem = problem_at(target, type);
    problem.origin = tag;
    crew_note(target->visit->crew, problem);
}

/* A pointer whose variable is not known may point into any. */
uint32_t variable_at(const struct crew *crew, enum lir_space space, struct piece pointer)
{
    uint32_t count = crew->check->tables->variables.count, found = TAG_UNKNOWN;
    if (pointer.tag < count && crew->objects[pointer.tag].space == space)
        return pointer.tag;
    for (uint32_t i = 0; i < count; i++) {
        const struct object *object = &crew->objects[i];
        if (object->space == space && pointer.value - object->start < object->size &&
            (!found || object->size > crew->objects[found].size ||
             object->allows[ACCESS_WRITE] > crew->objects[found].allows[ACCESS_WRITE]))
            found = i;
    }
    return found;
}

INLINE bool holds(const struct object *object, const struct target *target)
{
    return object->space == target->space &&
           (uint64_t)(target->address - object->start) + target->size <= object->size;
}

INLINE bool allows(const struct object *object, enum deed deed)
{
    return object->allows[deed == DEED_READ ? ACCESS_READ : ACCESS_WRITE];
}

OUTLINE bool aim_with_care(struct target *target, struct piece pointer, uint32_t alignment)
{
    struct crew *crew = target->visit->crew;
    if (pointer.undefined) {
        note_undefined(target, BUG_UNDEFINED_ADDRESS, pointer.tag);
        return false;
    }
    if (pointer.tag == TAG_REFUSED)
        return false;
    target->variable = variable_at(crew, target->space, pointer);
    target->object = &crew->objects[target->variable];
    if (!holds(target->object, target)) {
        crew_note(crew, problem_at(target, BUG_OUT_OF_BOUNDS));
        return false;
    }
    if (target->address & (alignment - 1))
        crew_note(crew, problem_at(target, BUG_MISALIGNED));
    if (!allows(target->object, target->deed))
        crew_note(crew, problem_at(target, BUG_FORBIDDEN));
    return target->deed == DEED_READ || allows(target->object, target->deed);
}

INLINE bool aim(struct target *target, uint32_t item, struct piece pointer, uint32_t size,
                uint32_t alignment)
{
    const struct crew *crew = target->visit->crew;
    target->item = item;
    target->address = pointer.value;
    target->size = size;
    target->variable = pointer.tag < crew->check->tables->variables.count ? pointer.tag : 0;
    target->object = &crew->objects[target->variable];
    return LIKELY(!pointer.undefined && holds(target->object, target) &&
                  !(pointer.value & (alignment - 1)) && allows(target->object, target->deed)) ||
           aim_with_care(target, pointer, alignment);
}

bool target_aim(struct target *target, uint32_t item, struct piece pointer, uint32_t size,
                uint32_t alignment)
{
    return aim(target, item, pointer, size, alignment);
}

void crew_unlock(struct crew *crew)
{
    if (crew->held)
        atomic_store_explicit(crew->held, false, memory_order_release);
    crew->held = NULL;
}

/* A crew has one lock at most, so none waits for ever. Neighbouring lanes share it. */
INLINE void lock_word(struct crew *crew, uint32_t address)
{
    uint32_t stripe = (uint32_t)(address / STRIPE_SIZE * UINT64_C(0x9e3779b1)) >> 24;
    atomic_bool *lock = &crew->check->stripes[stripe % STRIPES].is_held;
    if (lock == crew->held || !crew->check->needs_locks)
        return;
    crew_unlock(crew);
    for (unsigned tries = 1; atomic_exchange_explicit(lock, true, memory_order_acquire); tries++)
        if (tries % 256 == 0)
            sched_yield();
    crew->held = lock;
}

OUTLINE void note_race(const struct target *target, uint64_t rival)
{
    struct crew *crew = target->visit->crew;
    struct record_format format = target->view.format;
    const struct timeline *line = &crew->timelines[target->space];
    bool is_near = !((rival ^ target->view.record) >> format.group_shift);
    struct problem problem = problem_at(target, BUG_RACE);
    problem.other_deed = DEEDS[record_touch(rival)];
    problem.other_site = record_site(format, rival);
    problem.other_item = (uint32_t)record_field(rival, format.lane_shift, format.group_shift);
    problem.other_group = is_near ? crew->group : rival >> format.group_shift;
    if (is_near && record_time(format, rival) < line->weak_time)
        problem.origin = line->weak_barrier;
    crew_note(crew, problem);
}

/* NULL where there can be no race. */
INLINE uint64_t *records_at(const struct target *target, enum lir_space space, uint32_t address)
{
    struct crew *crew = target->visit->crew;
    size_t count = crew->check->word_records[space == LIR_LOCAL];
    if (space == LIR_LOCAL)
        return crew->local_records + (address - LIR_LOCAL_BASE) / 4 * count;
    if (space == LIR_PRIVATE || !target->object->records)
        return NULL;
    lock_word(crew, address);
    return target->object->records + (address - target->object->records_start) / 4 * count;
}

INLINE void touch(const struct target *target, uint64_t *records, uint32_t address, unsigned size,
                  uint32_t changes)
{
    struct viewpoint view = target->view;
    view.record |= (uint64_t)target->item << view.format.lane_shift;
    view.clock = NULL;
    unsigned count = target->visit->crew->check->word_records[target->space],
             bytes = byte_mask(address, size), changed = nonzero_bytes(changes) << address % 4;
    uint64_t rival = count == WORD_RECORDS
                         ? race_touch(&view, records, WORD_RECORDS, bytes, changed)
                         : race_touch(&view, records, count, bytes, changed);
    if (UNLIKELY(rival))
        note_race(target, rival);
}

void target_settle(const struct target *target)
{
    const struct kernel_check *check = target->visit->crew->check;
    for (uint32_t done = 0; done < target->size;) {
        uint64_t *records = records_at(target, target->space, target->address + done);
        if (records)
            race_settle(&target->view, records, check->word_records[target->space]);
        done += bytes_in_word(target->address + done, target->size - done);
    }
}

INLINE struct bank bank_at(const struct target *target, enum lir_space space, uint32_t address)
{
    const struct crew *crew = target->visit->crew;
    const struct bank *bank = space == LIR_LOCAL ? &crew->local : &crew->private;
    size_t offset = space == LIR_LOCAL ? address - LIR_LOCAL_BASE
                                       : (size_t)target->item * crew->check->tables->private_size +
                                             (address - LIR_PRIVATE_BASE);
    return (struct bank){bank->data + offset, bank->undefined + offset, bank->tags + offset / 4};
}

INLINE uint32_t get_bytes(const uint8_t *from, unsigned size)
{
    uint32_t word = 0;
    if (size == 4)
        memcpy(&word, from, 4);
    else
        for (unsigned i = 0; i < size; i++)
            word |= (uint32_t)from[i] << 8 * i;
    return word;
}

INLINE void put_bytes(uint8_t *to, unsigned size, uint32_t word)
{
    if (size == 4)
        memcpy(to, &word, 4);
    else
        for (unsigned i = 0; i < size; i++)
            to[i] = (uint8_t)(word >> 8 * i);
}

/* For undefined bits that were born in the target. */
OUTLINE uint32_t origin_here(const struct target *target)
{
    if (target->space == LIR_PRIVATE)
        return target->variable;
    atomic_store_explicit(&target->visit->crew->check->loaded_from[target->visit->number],
                          target->variable, memory_order_relaxed);
    return TAG_LOADED | target->visit->number;
}

INLINE struct piece get_piece(const struct target *target, enum lir_space space, uint32_t address,
                              unsigned size)
{
    const struct kernel_check_setup *setup = &target->visit->crew->check->setup;
    struct piece piece = {0};
    if (space == LIR_GLOBAL) {
        piece.value = get_bytes(setup->memory->base + address, size);
        if (!target->object->is_constant)
            piece.undefined =
                spread_bytes(~written_at(setup->written, address) & byte_mask(0, size));
    } else {
        struct bank bank = bank_at(target, space, address);
        piece =
            (struct piece){get_bytes(bank.data, size), get_bytes(bank.undefined, size), *bank.tags};
    }
    if (UNLIKELY(piece.undefined) && (!piece.tag || piece.tag & TAG_POINTER))
        piece.tag = origin_here(target);
    return piece;
}

/* Global memory takes undefined bits for good ones: they have been reported by now. */
INLINE void put_piece(const struct target *target, enum lir_space space, uint32_t address,
                      unsigned size, struct piece piece)
{
    const struct kernel_check_setup *setup = &target->visit->crew->check->setup;
    if (space == LIR_GLOBAL) {
        put_bytes(setup->memory->base + address, size, piece.value);
        setup->written->bits[address / 8] |= (uint8_t)(byte_mask(0, size) << address % 8);
        return;
    }
    struct bank bank = bank_at(target, space, address);
    put_bytes(bank.data, size, piece.value);
    put_bytes(bank.undefined, size, piece.undefined);
    if (piece.undefined || (size == 4 && piece.tag & TAG_POINTER))
        *bank.tags = piece.tag;
    else if (size == 4 || *bank.tags & TAG_POINTER)
        *bank.tags = TAG_UNKNOWN;
}

INLINE struct piece read_piece(const struct target *target, enum lir_space space, uint32_t offset,
                               unsigned size)
{
    uint32_t address = target->address + offset;
    uint64_t *records = records_at(target, space, address);
    if (records)
        touch(target, records, address, size, 0);
    return get_piece(target, space, address, size);
}

INLINE void write_piece(const struct target *target, enum lir_space space, uint32_t offset,
                        unsigned size, struct piece piece)
{
    const struct crew *crew = target->visit->crew;
    uint32_t address = target->address + offset;
    uint64_t *records = records_at(target, space, address);
    if (records) {
        const uint8_t *old = space == LIR_LOCAL ? crew->local.data + (address - LIR_LOCAL_BASE)
                                                : crew->check->setup.memory->base + address;
        touch(target, records, address, size, get_bytes(old, size) ^ piece.value);
    }
    put_piece(target, space, address, size, piece);
}

struct piece target_read(const struct target *target, uint32_t offset, unsigned size)
{
    return read_piece(target, target->space, offset, size);
}

void target_write(const struct target *target, uint32_t offset, unsigned size, struct piece piece)
{
    write_piece(target, target->space, offset, size, piece);
}

/* The three registers of a value of one word. */
struct shadowed {
    struct column value, undefined, tag;
};

INLINE struct shadowed shadowed_at(const struct visit *visit, const lir_reg *regs)
{
    return (struct shadowed){column_of(visit, regs[0]), column_of(visit, regs[1]),
                             column_of(visit, regs[2])};
}

INLINE struct piece piece_in(const struct shadowed *from, uint64_t lane)
{
    return (struct piece){word_in(from->value, lane), word_in(from->undefined, lane),
                          word_in(from->tag, lane)};
}

/* Any value, as it lies in memory. */
struct value {
    uint8_t bytes[8 * CHECK_MOST_ELEMENTS], undefined[8 * CHECK_MOST_ELEMENTS];
    uint32_t tag;
};

static uint32_t tag_in_register(const struct check_site *site, bool is_undefined, uint32_t tag)
{
    return is_undefined ? tag : site->is_pointer && tag & TAG_POINTER ? tag - TAG_POINTER : 0;
}

static uint32_t tag_in_memory(const struct check_site *site, bool is_undefined, uint32_t tag)
{
    return is_undefined ? tag & ~(uint32_t)TAG_POINTER : site->is_pointer ? tag | TAG_POINTER : 0;
}

static void take_value(const struct visit *visit, const lir_reg *regs, uint64_t lane,
                       struct value *value)
{
    size_t size = visit->site->size, count = visit->site->count;
    for (size_t i = 0; i < 2 * count; i++) {
        struct column column = column_of(visit, regs[i]);
        memcpy(i < count ? value->bytes + i * size : value->undefined + (i - count) * size,
               column.first + lane * column.stride, size);
    }
    value->tag = word_in(column_of(visit, regs[2 * count]), lane);
}

static void give_value(const struct visit *visit, uint64_t lane, const struct value *value)
{
    size_t size = visit->site->size, count = visit->site->count;
    for (size_t i = 0; i < 2 * count; i++) {
        struct column column = column_of(visit, visit->results[i]);
        const uint8_t *from =
            i < count ? value->bytes + i * size : value->undefined + (i - count) * size;
        put_word(column, lane, get_bytes(from, MIN((unsigned)size, 4U)));
        if (column.stride > 4)
            put_bytes(column.first + lane * column.stride + 4, 4,
                      get_bytes(from + 4, size > 4 ? (unsigned)size - 4 : 0));
    }
    put_word(column_of(visit, visit->results[2 * count]), lane, value->tag);
}

static void read_value(const struct target *target, struct value *value)
{
    bool is_undefined = false;
    for (uint32_t done = 0, size; done < target->size; done += size) {
        size = bytes_in_word(target->address + done, target->size - done);
        struct piece piece = target_read(target, done, size);
        put_bytes(value->bytes + done, size, piece.value);
        put_bytes(value->undefined + done, size, piece.undefined);
        value->tag = is_undefined ? value->tag : piece.tag;
        is_undefined |= piece.undefined != 0;
    }
    value->tag = tag_in_register(target->visit->site, is_undefined, value->tag);
}

static void write_value(const struct target *target, const struct value *value)
{
    bool is_undefined = false;
    for (uint32_t done = 0, size; done < target->size; done += size) {
        size = bytes_in_word(target->address + done, target->size - done);
        struct piece piece = {get_bytes(value->bytes + done, size),
                              get_bytes(value->undefined + done, size)};
        piece.tag = tag_in_memory(target->visit->site, piece.undefined, value->tag);
        target_write(target, done, size, piece);
        is_undefined |= piece.undefined != 0;
    }
    if (is_undefined && target->space == LIR_GLOBAL)
        note_undefined(target, BUG_UNDEFINED_STORE, value->tag);
}

OUTLINE void load_value(const struct target *target, bool is_allowed, uint64_t lane)
{
    struct value value;
    if (is_allowed)
        read_value(target, &value);
    else
        value = (struct value){.tag = target->visit->site->is_pointer ? TAG_REFUSED : TAG_UNKNOWN};
    give_value(target->visit, lane, &value);
}

OUTLINE void store_value(const struct target *target, uint64_t lane)
{
    struct value value;
    take_value(target->visit, target->visit->operands + 3, lane, &value);
    write_value(target, &value);
}

static bool is_one_word(const struct check_site *site)
{
    return site->size == 4 && site->count == 1;
}

INLINE void load_in(const struct visit *visit, enum lir_space space)
{
    const struct check_site *site = visit->site;
    struct target target = target_for(visit, space, site->is_peek ? TOUCH_PEEK : TOUCH_READ);
    struct shadowed pointers = shadowed_at(visit, visit->operands),
                    results = shadowed_at(visit, visit->results);
    bool is_word = is_one_word(site);
    EACH_LANE (lane, visit->mask) {
        bool is_allowed = aim(&target, item_of(visit, lane), piece_in(&pointers, lane),
                              site->size * site->count, site->alignment);
        if (!is_allowed || !is_word || target.address % 4) {
            load_value(&target, is_allowed, lane);
            continue;
        }
        struct piece piece = read_piece(&target, space, 0, 4);
        put_word(results.value, lane, piece.value);
        put_word(results.undefined, lane, piece.undefined);
        put_word(results.tag, lane, tag_in_register(site, piece.undefined, piece.tag));
    }
}

INLINE void store_in(const struct visit *visit, enum lir_space space)
{
    const struct check_site *site = visit->site;
    struct target target = target_for(visit, space, TOUCH_WRITE);
    struct shadowed pointers = shadowed_at(visit, visit->operands),
                    values = shadowed_at(visit, visit->operands + 3);
    bool is_word = is_one_word(site);
    EACH_LANE (lane, visit->mask) {
        if (!aim(&target, item_of(visit, lane), piece_in(&pointers, lane), site->size * site->count,
                 site->alignment))
            continue;
        if (!is_word || target.address % 4 || word_in(values.undefined, lane)) {
            store_value(&target, lane);
            continue;
        }
        struct piece piece = piece_in(&values, lane);
        piece.tag = tag_in_memory(site, false, piece.tag);
        write_piece(&target, space, 0, 4, piece);
    }
}

void visit_load(const struct visit *visit)
{
    if (visit->site->space == LIR_GLOBAL)
        load_in(visit, LIR_GLOBAL);
    else if (visit->site->space == LIR_LOCAL)
        load_in(visit, LIR_LOCAL);
    else
        load_in(visit, LIR_PRIVATE);
}

void visit_store(const struct visit *visit)
{
    if (visit->site->space == LIR_GLOBAL)
        store_in(visit, LIR_GLOBAL);
    else if (visit->site->space == LIR_LOCAL)
        store_in(visit, LIR_LOCAL);
    else
        store_in(visit, LIR_PRIVATE);
}

/* One or two words. */
struct number {
    uint64_t value, undefined;
    uint32_t tag;
};

INLINE struct number number_in(const struct shadowed *from, uint64_t lane, unsigned size)
{
    struct number number = {.tag = word_in(from->tag, lane)};
    memcpy(&number.value, from->value.first + lane * from->value.stride, size);
    memcpy(&number.undefined, from->undefined.first + lane * from->undefined.stride, size);
    return number;
}

/* What an atomic leaves. A comparison with undefined bits spoils all of it. */
INLINE struct number updated(const struct check_site *site, struct number old,
                             struct number operand, struct number expected)
{
    struct number new = {
        access_combine(site->atomic, site->size * 8, old.value, operand.value, expected.value)};
    bool compares = site->atomic == LIR_ATOMIC_compare_exchange;
    struct number culprit = site->atomic != LIR_ATOMIC_exchange && old.undefined ? old
                            : compares && expected.undefined                     ? expected
                            : compares && old.value != expected.value            ? old
                                                                                 : operand;
    if (culprit.undefined)
        new = (struct number){new.value, UINT64_MAX, culprit.tag & ~(uint32_t)TAG_POINTER};
    return new;
}

/* It is aligned, so one lock covers it. A compare-exchange that fails only reads. */
INLINE struct number update(struct target *target, unsigned size, struct number operand,
                            struct number expected)
{
    const struct check_site *site = target->visit->site;
    uint64_t *records = records_at(target, target->space, target->address);
    struct number old = {0};
    for (unsigned done = 0; done < size; done += 4) {
        struct piece piece = get_piece(target, target->space, target->address + done, 4);
        old.value |= (uint64_t)piece.value << 8 * done;
        old.undefined |= (uint64_t)piece.undefined << 8 * done;
        old.tag = piece.undefined ? piece.tag : old.tag;
    }
    bool fails = site->atomic == LIR_ATOMIC_compare_exchange && old.value != expected.value;
    target->view.record &= ~((uint64_t)TOUCH_WRITE << RECORD_TOUCH_SHIFT);
    target->view.record |= (uint64_t)(fails ? TOUCH_PEEK : TOUCH_ATOMIC) << RECORD_TOUCH_SHIFT;
    struct number new = updated(site, old, operand, expected);
    for (unsigned done = 0; done < size; done += 4) {
        uint32_t address = target->address + done;
        if (records)
            touch(target, records_at(target, target->space, address), address, 4, 0);
        put_piece(
            target, target->space, address, 4,
            (struct piece){(uint32_t)(new.value >> 8 * done), (uint32_t)new.undefined, new.tag});
    }
    if (!new.undefined || target->space != LIR_GLOBAL)
        return old;
    note_undefined(target, BUG_UNDEFINED_STORE, new.tag);
    return (struct number){old.value};
}

INLINE void update_all(const struct visit *visit, unsigned size)
{
    struct target target = target_for(visit, visit->site->space, TOUCH_ATOMIC);
    struct shadowed pointers = shadowed_at(visit, visit->operands),
                    operands = shadowed_at(visit, visit->operands + 3),
                    expected = shadowed_at(visit, visit->operands + 6),
                    results = shadowed_at(visit, visit->results);
    EACH_LANE (lane, visit->mask) {
        struct number old = {0};
        if (aim(&target, item_of(visit, lane), piece_in(&pointers, lane), size, size) &&
            target.address % size == 0)
            old = update(&target, size, number_in(&operands, lane, size),
                         number_in(&expected, lane, size));
        memcpy(results.value.first + lane * results.value.stride, &old.value, size);
        memcpy(results.undefined.first + lane * results.undefined.stride, &old.undefined, size);
        put_word(results.tag, lane, old.tag);
    }
}

void visit_atomic(const struct visit *visit)
{
    if (visit->site->size == 8)
        update_all(visit, 8);
    else
        update_all(visit, 4);
}

static void fill(const struct target *target, struct piece byte)
{
    struct piece piece = {(uint8_t)byte.value * 0x01010101U, (uint8_t)byte.undefined * 0x01010101U,
                          byte.undefined ? byte.tag & ~(uint32_t)TAG_POINTER : TAG_UNKNOWN};
    uint32_t done = 0;
    /* This is how each private array is born. */
    if (target->space == LIR_PRIVATE && target->address % 4 == 0 && !piece.tag) {
        struct bank bank = bank_at(target, LIR_PRIVATE, target->address);
        memset(bank.data, (uint8_t)byte.value, target->size);
        memset(bank.undefined, (uint8_t)byte.undefined, target->size);
        done = target->size / 4 * 4;
        memset(bank.tags, 0, byte.undefined ? round_up(target->size, 4) : done);
    }
    for (uint32_t size; done < target->size; done += size) {
        size = bytes_in_word(target->address + done, target->size - done);
        target_write(target, done, size, piece);
    }
    if (piece.undefined && target->space == LIR_GLOBAL)
        note_undefined(target, BUG_UNDEFINED_STORE, piece.tag);
}

void visit_fill(const struct visit *visit)
{
    struct target target = target_for(visit, visit->site->space, TOUCH_WRITE);
    struct shadowed pointers = shadowed_at(visit, visit->operands),
                    bytes = shadowed_at(visit, visit->operands + 3);
    EACH_LANE (lane, visit->mask) {
        uint32_t size = operand_word(visit, 6, lane);
        if (size && target_aim(&target, item_of(visit, lane), piece_in(&pointers, lane), size,
                               visit->site->alignment))
            fill(&target, piece_in(&bytes, lane));
    }
}

/* Without a layout any byte may be padding, but not all. `from` may have no object. */
void copy_between(const struct target *to, const struct target *from, const uint8_t *layout)
{
    bool goes_back = to->space == from->space && to->address - from->address < to->size;
    bool has_good = false, has_bad = false;
    uint32_t origin = TAG_UNKNOWN;
    for (uint32_t done = 0, size; done < to->size; done += size) {
        uint32_t offset = goes_back ? to->size - done - 1 : done;
        size = goes_back ? 1
                         : bytes_in_word(to->address + done,
                                         bytes_in_word(from->address + done, to->size - done));
        struct piece piece = from->object ? target_read(from, offset, size) : (struct piece){0};
        target_write(to, offset, size, piece);
        unsigned undefined = nonzero_bytes(piece.undefined);
        has_good |= undefined != byte_mask(0, size);
        if (undefined && !has_bad &&
            (!layout || undefined & nonzero_bytes(get_bytes(layout + offset, size)))) {
            has_bad = true;
            origin = piece.tag;
        }
    }
    if (to->space == LIR_GLOBAL && has_bad && (layout || !has_good))
        note_undefined(to, BUG_UNDEFINED_STORE, origin);
}

void visit_copy(const struct visit *visit)
{
    const struct check_site *site = visit->site;
    struct target to = target_for(visit, site->space, TOUCH_WRITE),
                  from = target_for(visit, site->from_space, TOUCH_READ);
    struct shadowed targets = shadowed_at(visit, visit->operands),
                    sources = shadowed_at(visit, visit->operands + 3);
    EACH_LANE (lane, visit->mask) {
        uint32_t size = operand_word(visit, 6, lane), item = item_of(visit, lane);
        if (!size)
            continue;
        if (!target_aim(&from, item, piece_in(&sources, lane), size, site->alignment))
            from.object = NULL;
        if (target_aim(&to, item, piece_in(&targets, lane), size, site->alignment))
            copy_between(&to, &from,
                         size == site->size ? visit->crew->check->tables->layouts.at + site->layout
                                            : NULL);
    }
}
