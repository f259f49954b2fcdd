/* A thread is a warp, whose lanes go in step. In code that is written by hand, a supergroup is a
 * group. Above its lane, a record has a stamp and then a tag: twice the thread's slot, plus 1 if
 * the slot has chosen the access. */
#include "target/v3d/check/races.h"

#include "target/v3d/check/bounds.h"

enum { LEAST_SITE_BITS = 14, MOST_SITE_BITS = 20, LANE_BITS = 4, BY_SLOT = 1 };
enum { TAG_SHIFT = LANE_BITS + STAMP_BITS };

struct page_history {
    uint64_t records[PAGE_WORDS][WORD_RECORDS];
    uint32_t parted[PAGE_WORDS]; /* an index of the parted words plus one, or 0 */
};

/* One lane's part in an access. */
struct tmu_access {
    uint32_t address, size, changes;
    bool minds_writes;
    uint64_t lane;
    uint32_t members;
    uint32_t shared_slots; /* the job's, if it is to shared memory; otherwise 0 */
};

void qpu_races_start(struct qpu_races *races, const struct v3d *v3d)
{
    const struct csd_job *job = &v3d->job;
    unsigned site_bits =
        MIN(MAX(bits_for(4ULL * v3d->program.identity.length), LEAST_SITE_BITS), MOST_SITE_BITS);
    races->shared = (struct region){0};
    races->members = v3d->gpu.job.is_compiled ? job->groups_per_supergroup : 1;
    races->format =
        make_format(site_bits, TAG_SHIFT + bits_for(2ULL * v3d->qpu_count * V3D_SLOTS),
                    bits_for(MIN(job->batches_per_supergroup, job->batches)),
                    divide_up(job->batches, job->batches_per_supergroup) * races->members);
}

bool qpu_races_finish(struct qpu_races *races)
{
    bool had_memory = atomic_order_finish(&races->order) && !races->shadow.has_failed;
    shadow_restart(&races->shadow, 0);
    races->shadow.has_failed = false;
    ARRAY_FREE(races->parted_words);
    return had_memory;
}

static uint32_t slot_tag_of(struct record_format format, uint64_t record)
{
    return (uint32_t)record_field(record, format.lane_shift, format.warp_shift) >> TAG_SHIFT;
}

/* The number of a lane's group. */
static uint64_t group_of(const struct qpu_races *races, const struct qpu *qpu, uint64_t lane)
{
    const struct csd_job *job = &qpu->v3d->job;
    uint64_t invocation = qpu->thread->batch % job->packed_batches * QPU_LANES + lane;
    return (uint64_t)qpu->thread->supergroup * races->members +
           MIN(invocation / job->group_size, races->members - UINT64_C(1));
}

static struct race_view view_of(const struct qpu_races *races, const struct qpu *qpu,
                                uint64_t group, enum touch touch, bool is_by_slot)
{
    const struct thread *thread = qpu->thread;
    struct record_format format = races->format;
    uint64_t site = site_of_instruction(format, inst_address(qpu) / QPU_INST_SIZE),
             fence = MIN(thread->barriers, last_time(format));
    uint64_t record =
        make_record(format, group, thread->batch % qpu->v3d->job.batches_per_supergroup,
                    MIN(fence, last_time(format) - 1), site, touch);
    uint64_t slot_tag = 2 * (qpu->number * V3D_SLOTS + thread->slot) + is_by_slot,
             marks = slot_tag << STAMP_BITS | atomic_order_stamp(&races->order, format, record);
    return make_view(format, record | marks << (format.lane_shift + LANE_BITS), fence,
                     last_time(format));
}

/* Whether it is of a thread that had the slot before, and the slot has chosen both accesses. */
static bool is_handed_over(const struct race_view *view, uint64_t record)
{
    uint32_t slot_tag = slot_tag_of(view->format, view->record);
    return slot_tag & BY_SLOT && slot_tag == slot_tag_of(view->format, record) &&
           (record ^ view->record) >= view->warp_unit;
}

/* Whether it is of a supergroup that had this part of shared memory before. */
static bool had_shared_slot(const struct race_view *view, uint64_t record,
                            const struct tmu_access *access)
{
    uint64_t own = (view->record >> view->format.group_shift) / access->members,
             other = (record >> view->format.group_shift) / access->members;
    return other < own && (own - other) % access->shared_slots == 0;
}

/* As race_touch, which knows nothing of slots. */
static uint64_t touch_word(const struct race_view *view, const struct tmu_access *access,
                           uint64_t *records, unsigned bytes, unsigned changed)
{
    for (uint64_t *record = records; record < records + WORD_RECORDS; record++)
        if ((access->shared_slots && had_shared_slot(view, *record, access)) ||
            (is_handed_over(view, *record) &&
             implies(record_touch(view->record), record_touch(*record))))
            *record &= ~(uint64_t)bytes;
    uint64_t conflict = race_touch(view, view->record | access->lane * view->lane_unit | bytes,
                                   records, WORD_RECORDS, changed);
    return is_handed_over(view, conflict) ? 0 : conflict;
}

static bool was_written(const uint64_t *records)
{
    for (const uint64_t *record = records; record < records + WORD_RECORDS; record++)
        if (*record & RECORD_BYTES && record_touch(*record) != TOUCH_READ)
            return true;
    return false;
}

/* Of the instructions that its site may stand for, it takes the nearest. */
static struct accessor accessor_of(const struct qpu_races *races, const struct qpu *qpu,
                                   uint64_t record)
{
    struct record_format format = races->format;
    static const enum access_kind ACCESS_KINDS[] = {[TOUCH_ATOMIC] = ACCESS_KIND_ATOMIC,
                                                    [TOUCH_READ] = ACCESS_KIND_READ,
                                                    [TOUCH_WRITE] = ACCESS_KIND_WRITE};
    const struct csd_job *job = &qpu->v3d->job;
    uint32_t slot = slot_tag_of(format, record) / 2, pc = inst_address(qpu);
    pc += QPU_INST_SIZE * (uint32_t)sign_extend(record_site(format, record) - pc / QPU_INST_SIZE,
                                                format.time_shift - RECORD_SITE_SHIFT);
    struct accessor accessor = {.access_kind = ACCESS_KINDS[record_touch(record)],
                                .site = {.pc = pc, slot / V3D_SLOTS, slot % V3D_SLOTS}};
    name_work_item(job,
                   (record >> format.group_shift) / races->members * job->batches_per_supergroup +
                       record_field(record, format.warp_shift, format.group_shift),
                   record >> format.lane_shift & low_bits(LANE_BITS), &accessor);
    return accessor;
}

static bool reads_texture(const struct v3d *v3d, const struct accessor *accessor)
{
    uint64_t word;
    if (accessor->access_kind != ACCESS_KIND_READ || !v3d_fetch(v3d, accessor->site.pc, &word))
        return false;
    struct qpu_inst inst = qpu_decode(v3d->version, word);
    return qpu_writes(&inst, AT_tmus, AT_tmuslod);
}

/* Mesa reads a texture in all lanes, even in those that a branch has left out. */
static struct finding race_with(const struct qpu_races *races, const struct race_view *view,
                                const struct qpu *qpu, const struct tmu_access *access,
                                uint64_t conflict)
{
    struct finding finding = {
        CAUSE_RACE,
        .accessor = accessor_of(races, qpu, view->record | access->lane * view->lane_unit),
        .address = access->address,
        .size = access->size,
        .object = object_of(buffer_near(qpu->v3d, access->address),
                            access->shared_slots ? "shared" : "global"),
        .other = accessor_of(races, qpu, conflict)};
    if (reads_texture(qpu->v3d, &finding.accessor) || reads_texture(qpu->v3d, &finding.other))
        finding.severity = SEVERITY_WARNING;
    return finding;
}

/* The bits that a plain store flips. Lanes go lowest first, so one may find what another has left.
 */
static uint32_t bits_changed(const struct access_event *event, const uint8_t *host, uint64_t lane,
                             size_t component)
{
    const uint32_t *values = event->values + component * QPU_LANES;
    uint32_t old = 0;
    memcpy(&old, host, event->size);
    EACH_LANE (earlier, event->lanes & low_bits((unsigned)lane))
        old = event->addresses[earlier] == event->addresses[lane] ? values[earlier] : old;
    return old ^ values[lane];
}

/* NULL for a word that has only been touched whole, and now is again. */
static struct byte_records *bytes_of(struct qpu_races *races, struct page_history *history,
                                     unsigned word, unsigned bytes)
{
    if (!history->parted[word] && bytes != RECORD_BYTES) {
        struct byte_records parted;
        for (unsigned byte = 0; byte < 4; byte++)
            for (unsigned i = 0; i < WORD_RECORDS; i++)
                parted.of[byte][i] =
                    history->records[word][i] & (~(uint64_t)RECORD_BYTES | 1U << byte);
        if (ARRAY_PUSH(races->parted_words, parted))
            history->parted[word] = races->parted_words.count;
        else
            races->shadow.has_failed = true;
    }
    return history->parted[word] ? &races->parted_words.at[history->parted[word] - 1] : NULL;
}

static unsigned stamp_of(struct record_format format, uint64_t record)
{
    return (unsigned)record_field(record, format.lane_shift + LANE_BITS,
                                  format.lane_shift + TAG_SHIFT);
}

/* False if nothing had written what it touches. */
INLINE bool take_lane(struct qpu_races *races, const struct race_view *view, const struct qpu *qpu,
                      struct tmu_access access, struct finding_list *findings)
{
    bool is_written = true;
    for (unsigned done = 0, size; done < access.size; done += size) {
        uint32_t address = access.address + done;
        size = bytes_in_word(address, access.size - done);
        struct page_history *history = shadow_history(&races->shadow, address, sizeof *history);
        if (!history)
            break;
        unsigned word = word_in_page(address), bytes = byte_mask(address, size),
                 changed = nonzero_bytes(access.changes >> 8 * done) << address % 4;
        struct byte_records *parted = bytes_of(races, history, word, bytes);
        uint64_t conflict = 0;
        EACH_LANE (byte, parted ? bytes : 1) {
            uint64_t *records = parted ? parted->of[byte] : history->records[word];
            is_written &= !access.minds_writes || was_written(records);
            uint64_t found =
                touch_word(view, &access, records, parted ? 1U << byte : bytes, changed);
            conflict = conflict ? conflict : found;
        }
        if (conflict && !(qpu->v3d->gpu.job.is_compiled &&
                          atomic_order_allows(&races->order, view, conflict,
                                              stamp_of(view->format, conflict)))) {
            struct finding finding = race_with(races, view, qpu, &access, conflict);
            finding_list_add(findings, &finding);
        }
    }
    return is_written;
}

static bool fits_in_record(const struct qpu_races *races, const struct qpu *qpu)
{
    return qpu->thread->barriers < last_time(races->format) &&
           group_of(races, qpu, QPU_LANES - 1) <= UINT64_MAX >> races->format.group_shift;
}

static void check_lanes(const struct qpu_races *races, const struct race_view *view,
                        const struct qpu *qpu, const struct common_load *load,
                        const struct access_event *event, const struct tmu_access *access,
                        struct finding_list *findings)
{
    uint64_t lane = access->lane,
             other =
                 first_at_address((struct lane_addresses){event->lanes, event->addresses}, lane);
    uint32_t old = 0, mask = (uint32_t)low_bits(8 * event->size);
    memcpy(&old, v3d_reach(qpu->v3d, access->address, access->size), access->size);
    if (other == lane || group_of(races, qpu, other) != group_of(races, qpu, lane) ||
        !loses_update(load, qpu->thread->barriers, access->address, (uint64_t[]){other, lane},
                      (uint32_t[]){event->values[other] & mask, event->values[lane] & mask}, old))
        return;
    struct finding finding =
        race_with(races, view, qpu, access, view->record | other * view->lane_unit);
    finding_list_add(findings, &finding);
}

static bool is_in_shared(struct qpu_races *races, const struct qpu *qpu,
                         struct provenance provenance, uint32_t address)
{
    if (!races->shared.size && provenance.part_bits)
        races->shared = buffer_near(qpu->v3d, address);
    return address - races->shared.start < races->shared.size;
}

/* What the slot picks from the host's table depends on it. What it reads back from its scratch
 * memory does not. */
void qpu_races_take(struct qpu_races *races, const struct qpu *qpu,
                    struct thread_provenance *thread, const struct access_event *event,
                    struct finding_list *findings)
{
    enum touch touch = event->kind == ACCESS_KIND_ATOMIC  ? TOUCH_ATOMIC
                       : event->kind == ACCESS_KIND_WRITE ? TOUCH_WRITE
                                                          : TOUCH_READ;
    struct lane_addresses words = {event->lanes, event->addresses};
    bool is_by_slot = thread->access.is_by_slot, is_compiled = qpu->v3d->gpu.job.is_compiled,
         may_lose = is_compiled && touch == TOUCH_WRITE && may_collide(words);
    if (!fits_in_record(races, qpu))
        finding_list_add_gap(findings, (struct accessor){.site = qpu_site(qpu, inst_address(qpu))},
                             "the job has too many supergroups or barriers to find all its races");
    if (is_compiled && touch == TOUCH_READ)
        common_load_note(&thread->common_load, words, qpu->thread->barriers);
    struct race_view view = {0};
    uint64_t group = UINT64_MAX, noted = UINT64_MAX;
    EACH_LANE (lane, event->lanes) {
        if (group != group_of(races, qpu, lane)) {
            group = group_of(races, qpu, lane);
            view = view_of(races, qpu, group, touch, is_by_slot || thread->path_is_by_slot);
        }
        for (unsigned component = 0; component < event->components; component++) {
            struct tmu_access access = {event_address(event, lane, component), event->size,
                                        .minds_writes = is_by_slot && touch == TOUCH_READ, lane,
                                        races->members};
            const uint8_t *host = v3d_reach(qpu->v3d, access.address, access.size);
            if (!host)
                continue;
            if (is_in_shared(races, qpu, thread->access, access.address))
                access.shared_slots = qpu->v3d->job.shared_slots;
            if (touch == TOUCH_WRITE)
                access.changes = bits_changed(event, host, lane, component);
            if (may_lose && !component)
                check_lanes(races, &view, qpu, &thread->common_load, event, &access, findings);
            if (!take_lane(races, &view, qpu, access, findings))
                provenance_taint_result(thread, &qpu->thread->tmu, component);
            if (is_compiled && touch == TOUCH_ATOMIC && !access.shared_slots && noted != group) {
                atomic_order_note(&races->order, &view);
                noted = group;
            }
        }
    }
}
