/* Finds data races from a few records for each word of memory.
 *
 * A record says who touched which bytes of the word, how, at what time and from what site. One is
 * dropped only when others imply it: when a later access that it is ordered before conflicts with
 * all that it does, or when two like it are from as far apart. Then three records miss no race
 * between accesses of whole words, whatever order these come in. Where bytes have histories of
 * their own, or CAS loads join reads and atomics, the room can run out, which hides a race but
 * never invents one. */
#pragma once

#include "lir/touch.h"
#include "tools/check/word_bytes.h"

enum { WORD_RECORDS = 3, BYTE_RECORDS = 4 * WORD_RECORDS };

/* From the lowest bit of a record: bytes, touch, site, time, lane, warp and group. */
enum { RECORD_BYTES = 15, RECORD_TOUCH_SHIFT = 4, RECORD_SITE_SHIFT = 7 };

struct record_format {
    uint8_t time_shift, lane_shift, warp_shift, group_shift; /* all below 64 */
};

/* One access, and what is ordered before it. Times are shifted as in a record. */
struct race_view {
    uint64_t record; /* without bytes */
    struct record_format format;
    uint64_t lane_unit, warp_unit, group_unit; /* the lowest bit of each field */
    /* Earlier times in its group, in its warp and in its lane are. The last of those has all bits
     * set, and stands for an access that is still going on. */
    uint64_t group_fence, warp_fence, lane_fence;
    /* If not NULL, in place of all that: for each warp, its latest time that is. */
    const uint32_t *clock;
};

static inline unsigned bits_for(uint64_t count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

/* Time gets the bits that are left. In a vast grid, groups far apart have to pass for one. */
static inline struct record_format make_format(unsigned site_bits, unsigned lane_bits,
                                               unsigned warp_bits, uint64_t groups)
{
    enum { LEAST_TIME_BITS = 8 };
    unsigned time_shift = RECORD_SITE_SHIFT + site_bits;
    unsigned room = 64 - time_shift - LEAST_TIME_BITS - warp_bits - lane_bits;
    unsigned group_shift = 64 - MIN(MAX(bits_for(groups), 1U), room);
    return (struct record_format){(uint8_t)time_shift,
                                  (uint8_t)(group_shift - warp_bits - lane_bits),
                                  (uint8_t)(group_shift - warp_bits), (uint8_t)group_shift};
}

static inline uint64_t record_field(uint64_t record, unsigned from, unsigned to)
{
    return record >> from & ((UINT64_C(1) << (to - from)) - 1);
}

static inline uint64_t record_time(struct record_format format, uint64_t record)
{
    return record_field(record, format.time_shift, format.lane_shift);
}

static inline uint64_t last_time(struct record_format format)
{
    return record_time(format, UINT64_MAX);
}

static inline uint32_t record_site(struct record_format format, uint64_t record)
{
    return (uint32_t)record_field(record, RECORD_SITE_SHIFT, format.time_shift);
}

/* In machine code a site is the low bits of an instruction's number, which is its address over its
 * size. The other bits are taken to be those of an instruction nearby. */
static inline uint32_t site_of_instruction(struct record_format format, uint32_t number)
{
    return number & record_site(format, UINT64_MAX);
}

static inline uint32_t record_instruction(struct record_format format, uint64_t record,
                                          uint32_t nearby)
{
    return nearby - site_of_instruction(format, nearby) + record_site(format, record);
}

static inline enum touch record_touch(uint64_t record)
{
    return record >> RECORD_TOUCH_SHIFT & 7;
}

/* Without bytes, and for lane 0. */
static inline uint64_t make_record(struct record_format format, uint64_t group, uint64_t warp,
                                   uint64_t time, uint64_t site, enum touch touch)
{
    return group << format.group_shift | warp << format.warp_shift | time << format.time_shift |
           site << RECORD_SITE_SHIFT | (uint64_t)touch << RECORD_TOUCH_SHIFT;
}

static inline struct race_view make_view(struct record_format format, uint64_t record,
                                         uint64_t group_fence, uint64_t warp_fence)
{
    return (struct race_view){record,
                              format,
                              UINT64_C(1) << format.lane_shift,
                              UINT64_C(1) << format.warp_shift,
                              UINT64_C(1) << format.group_shift,
                              group_fence << format.time_shift,
                              warp_fence << format.time_shift,
                              last_time(format) << format.time_shift};
}

INLINE bool is_ordered(const struct race_view *view, uint64_t apart, uint64_t old)
{
    if (view->clock)
        return record_time(view->format, old) <= view->clock[old >> view->format.warp_shift];
    uint64_t fence = apart >= view->warp_unit   ? view->group_fence
                     : apart >= view->lane_unit ? view->warp_fence
                                                : view->lane_fence;
    return apart < view->group_unit && (old & view->lane_fence) < fence;
}

INLINE bool conflicts(enum touch a, enum touch b)
{
    return a == TOUCH_WRITE || b == TOUCH_WRITE || (a != b && a && b);
}

INLINE bool implies(enum touch later, enum touch earlier)
{
    return later == earlier || later == TOUCH_WRITE || earlier == TOUCH_CAS_LOAD;
}

/* What is lost if a record has to make room. A touch is added to the last two. */
enum {
    WORTH_NOTHING,
    WORTH_LITTLE,
    WORTH_ORDERED,
    WORTH_UNORDERED = WORTH_ORDERED + TOUCH_WRITE + 1
};

/* What a new access makes of a word's records. */
struct race_scan {
    uint64_t own;
    enum touch touch;
    unsigned bytes, changed;
    uint64_t conflict, overwritten_conflict;
    uint64_t *peers[2]; /* unordered ones of its own kind */
};

enum { WRITE_TO_OVERWRITTEN = (TOUCH_OVERWRITTEN - TOUCH_WRITE) << RECORD_TOUCH_SHIFT };

/* These three return the record's worth. */
INLINE unsigned scan_ordered(const struct race_scan *scan, uint64_t *record)
{
    uint64_t old = *record, shared = old & scan->bytes;
    enum touch touch = record_touch(old);
    if (scan->touch == TOUCH_WRITE && touch == TOUCH_WRITE && shared & scan->changed &&
        shared == (old & RECORD_BYTES) && (old ^ scan->own) > RECORD_BYTES) {
        *record = old - (shared & ~scan->changed) + WRITE_TO_OVERWRITTEN;
        return WORTH_LITTLE;
    }
    if (implies(scan->touch, touch))
        *record = old ^= shared;
    return old & RECORD_BYTES ? WORTH_ORDERED + touch : WORTH_NOTHING;
}

INLINE unsigned scan_unordered(struct race_scan *scan, uint64_t *record)
{
    uint64_t old = *record, shared = old & scan->bytes;
    enum touch touch = record_touch(old);
    bool both_write = scan->touch == TOUCH_WRITE && touch == TOUCH_WRITE;
    if (UNLIKELY(conflicts(scan->touch, touch) && (both_write ? shared & scan->changed : shared)))
        scan->conflict = record_touch(scan->conflict) > touch ? scan->conflict : old;
    if (touch == scan->touch && shared == scan->bytes) {
        if (scan->peers[0])
            scan->peers[1] = record;
        else
            scan->peers[0] = record;
    }
    return WORTH_UNORDERED + touch;
}

INLINE unsigned scan_record(struct race_scan *scan, const struct race_view *view, uint64_t *record)
{
    uint64_t old = *record, apart = old ^ scan->own;
    if (!(old & RECORD_BYTES))
        return WORTH_NOTHING;
    if (apart <= RECORD_BYTES && !(old & scan->bytes)) {
        scan->own |= old;
        *record = 0;
        return WORTH_NOTHING;
    }
    if (record_touch(old) != TOUCH_OVERWRITTEN)
        return is_ordered(view, apart, old) ? scan_ordered(scan, record)
                                            : scan_unordered(scan, record);
    if (scan->touch == TOUCH_WRITE && old & scan->bytes && !is_ordered(view, apart, old))
        scan->overwritten_conflict = old - WRITE_TO_OVERWRITTEN;
    return WORTH_LITTLE;
}

/* Of two like records and a third, the two that are farthest apart stay. NULL drops the third. */
INLINE uint64_t *place_among_peers(const struct race_view *view, uint64_t own,
                                   uint64_t *const peers[2], uint64_t *vacancy)
{
    if ((own ^ *peers[0]) <= ((*peers[1] ^ *peers[0]) | (view->warp_unit - 1)))
        return NULL;
    return (*peers[1] ^ own) & RECORD_BYTES ? vacancy : peers[1];
}

/* CAS loads race only with writes, as any new access does. So of two that it is not ordered with,
 * the nearer one says less than a record that it is ordered with. NULL unless there are two. */
static inline uint64_t *spare_cas_load(const struct race_view *view, uint64_t own,
                                       uint64_t *records, unsigned count)
{
    uint64_t *first = NULL;
    for (uint64_t *record = records; record < records + count; record++) {
        if (record_touch(*record) != TOUCH_CAS_LOAD || (*record ^ own) & RECORD_BYTES ||
            is_ordered(view, *record ^ own, *record))
            continue;
        if (first)
            return (*first ^ own) < (*record ^ own) ? first : record;
        first = record;
    }
    return NULL;
}

/* Records an access to some bytes of a word, of which a write changes those in `changed`. `own` is
 * the view's record with the lane and the bytes. Returns a record that races with it, or 0. */
INLINE uint64_t race_touch(const struct race_view *view, uint64_t own, uint64_t *records,
                           unsigned count, unsigned changed)
{
    struct race_scan scan = {own, record_touch(own), own & RECORD_BYTES, changed};
    uint64_t *place = NULL;
    unsigned least_worth = WORTH_UNORDERED + scan.touch;
#pragma unroll 3
    for (uint64_t *record = records; record < records + count; record++) {
        unsigned worth = scan_record(&scan, view, record);
        if (worth < least_worth) {
            least_worth = worth;
            place = record;
        }
    }
    if (scan.peers[1] && scan.own == own) {
        place =
            place_among_peers(view, own, scan.peers, least_worth <= WORTH_LITTLE ? place : NULL);
    } else if (UNLIKELY(least_worth > WORTH_ORDERED && least_worth < WORTH_UNORDERED)) {
        uint64_t *cas_load = spare_cas_load(view, scan.own, records, count);
        place = cas_load ? cas_load : place;
    }
    if (place)
        *place = scan.own;
    return scan.conflict ? scan.conflict : scan.overwritten_conflict;
}
