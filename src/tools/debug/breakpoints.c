/* Breakpoints and watchpoints in a running launch. A watchpoint is compared at each tick, so it
 * sees a change whatever has made it. */
#include "tools/debug/state.h"

#include <stdio.h>

struct watched_bytes {
    uint8_t data[MOST_WATCHED_BYTES], unset[MOST_WATCHED_BYTES];
};

/* False too where its names are those of other variables. */
static bool read_value(struct debugger *d, const struct breakpoint *watch,
                       const struct warp_view *warp, struct watched_bytes *bytes)
{
    uint32_t depth = find_frames(d, warp, watch->lane);
    if (depth < watch->depth)
        return false;
    struct call_frame frame = d->frames.at[depth - watch->depth];
    struct scope_of_lanes scope = {d->gpu, warp, &frame, UINT64_C(1) << watch->lane};
    struct value value;
    expression *watched = &armed_of(d, watch)->watched;
    if (!evaluate(&scope, watched, &value, &(struct diag){0}) ||
        expression_declarations(watched) != watch->declarations)
        return false;
    value_load(&scope, &value);
    memcpy(bytes->data, &value.lanes.bits[watch->lane], sizeof *value.lanes.bits);
    bytes->unset[0] = value.lanes.unset >> watch->lane & 1;
    return !((value.lanes.absent | value.invalid) & scope.lanes);
}

static bool read_watched(struct debugger *d, const struct breakpoint *watch,
                         struct watched_bytes *bytes)
{
    struct warp_view warp;
    memset(bytes->unset, 0, watch->size);
    if (watch->is_of_warp && !view_warp(d, watch->warp, &warp))
        return false;
    if (watch->kind == ON_VALUE)
        return read_value(d, watch, &warp, bytes);
    return d->inspector->peek(d->gpu, &(struct peek){watch->is_of_warp ? &warp : NULL, watch->lane,
                                                     watch->address, watch->size, bytes->data,
                                                     bytes->unset});
}

static void remember(struct armed_breakpoint *armed, uint32_t size,
                     const struct watched_bytes *bytes)
{
    memcpy(armed->data, bytes->data, size);
    memcpy(armed->unset, bytes->unset, size);
    armed->is_known = true;
}

/* Its texts have been parsed before. */
static void arm(struct debugger *d, const struct warp_view *warp, struct breakpoint *breakpoint)
{
    struct armed_breakpoint *armed = armed_of(d, breakpoint);
    struct watched_bytes bytes;
    if (!expression_parse(&armed->condition, breakpoint->condition, &(struct diag){0}))
        armed->condition.count = 0;
    if (breakpoint->kind == AT_PLACE)
        place_find(d, warp, breakpoint->text, &armed->points);
    else if (breakpoint->kind == ON_MEMORY ||
             expression_parse(&armed->watched, breakpoint->text, &(struct diag){0}))
        d->is_watching = true;
    if (breakpoint->kind != AT_PLACE && read_watched(d, breakpoint, &bytes))
        remember(armed, breakpoint->size, &bytes);
    breakpoint->was_found |= armed->points.count || breakpoint->kind != AT_PLACE;
    EACH (point, armed->points)
        d->gates.is_open[(*point + 1) % GATES] = true;
}

void breakpoints_arm(struct debugger *d, const struct warp_view *warp)
{
    memset(d->gates.is_open, 0, sizeof d->gates.is_open);
    d->is_watching = false;
    EACH_BREAKPOINT (each, d->session) {
        struct armed_breakpoint *armed = armed_of(d, each);
        armed->points.count = 0;
        armed->is_known = armed->has_writer = false;
        if (!each->is_disabled)
            arm(d, warp, each);
    }
}

void breakpoints_close(struct debugger *d)
{
    for (struct armed_breakpoint *armed = d->armed; armed < d->armed + MOST_BREAKPOINTS; armed++) {
        ARRAY_FREE(armed->points);
        ARRAY_FREE(armed->condition);
        ARRAY_FREE(armed->watched);
    }
}

/* For which of some lanes the condition holds. One that cannot be evaluated holds for all. */
static uint64_t passing_lanes(struct debugger *d, struct breakpoint *breakpoint,
                              const struct warp_view *warp, uint64_t lanes, struct stop_event *stop)
{
    expression *condition = &armed_of(d, breakpoint)->condition;
    if (!condition->count || !lanes || !find_frames(d, warp, (uint32_t)__builtin_ctzll(lanes)))
        return lanes;
    struct call_frame frame = d->frames.at[0];
    uint64_t passing;
    struct diag diag;
    if (evaluate_condition(&(struct scope_of_lanes){d->gpu, warp, &frame, lanes}, condition,
                           &passing, &diag))
        return passing;
    snprintf(stop->message, sizeof stop->message,
             "The condition of breakpoint %u cannot be tested: %s", breakpoint->number,
             diag.message);
    return lanes;
}

static bool has_point(const point_list *points, uint32_t wanted)
{
    EACH (point, *points)
        if (*point == wanted)
            return true;
    return false;
}

/* Machine code can come back to a line several times within one straight run. */
static bool is_reached(struct debugger *d, struct armed_breakpoint *armed)
{
    enum { LEAST_INSTRUCTION = 2 };
    if (!has_point(&armed->points, d->tick.point))
        return false;
    struct tick last = armed->last_pass;
    armed->last_pass = d->tick;
    return !d->inspector->disassemble || !has_point(&armed->points, last.point) ||
           last.warp != d->tick.warp || last.point >= d->tick.point ||
           d->tick.clock - last.clock > (d->tick.point - last.point) / LEAST_INSTRUCTION;
}

/* While a lane is being stepped, only that one counts. */
bool breakpoint_is_hit(struct debugger *d, const struct warp_view *warp, struct stop_event *stop)
{
    if (!d->gates.is_open[(warp->point + 1) % GATES])
        return false;
    const struct motion *motion = &d->session->motion;
    uint64_t lanes =
        motion->kind >= BY_LINE ? warp->mask & UINT64_C(1) << motion->focus.lane : warp->mask;
    EACH_BREAKPOINT (each, d->session) {
        uint64_t passing =
            is_reached(d, armed_of(d, each)) ? passing_lanes(d, each, warp, lanes, stop) : 0;
        if (!passing)
            continue;
        stop->reason = AT_BREAKPOINT;
        stop->breakpoint = each;
        stop->focus = (struct focus){warp->id, (uint32_t)__builtin_ctzll(passing)};
        return true;
    }
    return false;
}

static void format_watched(const struct breakpoint *watch, const uint8_t *data,
                           const uint8_t *unset, struct bytes *out)
{
    const struct source_type type = {watch->type, "", watch->size};
    uint64_t bits = 0, unset_bits = 0;
    memcpy(&bits, data, watch->size);
    memcpy(&unset_bits, unset, watch->size);
    if (unset_bits)
        bytes_append_text(out, "<unset>");
    else
        format_scalar(&type, bits, 0, out);
}

static void describe_change(struct debugger *d, const struct breakpoint *watch,
                            const struct watched_bytes *bytes, struct stop_event *stop)
{
    const struct armed_breakpoint *armed = armed_of(d, watch);
    struct bytes text = {0};
    struct warp_view writer;
    bytes_printf(&text, "Watchpoint %u: %s", watch->number, watch->text);
    if (type_is_scalar(&(struct source_type){watch->type, "", watch->size})) {
        bytes_append_text(&text, "\nOld value = ");
        format_watched(watch, armed->data, armed->unset, &text);
        bytes_append_text(&text, "\nNew value = ");
        format_watched(watch, bytes->data, bytes->unset, &text);
    }
    if (view_warp(d, d->previous.warp, &writer)) {
        writer.point = d->previous.point;
        if (find_frames(d, &writer, 0) && d->frames.at->location.line)
            bytes_printf(&text, "\nChanged at %s:%u", d->frames.at->location.file,
                         d->frames.at->location.line);
    }
    snprintf(stop->message, sizeof stop->message, "%s", bytes_text(&text));
    bytes_free(&text);
}

/* The lane that has written it, as far as that is known and it is still there. */
static struct warp_view find_writer(struct debugger *d, const struct breakpoint *watch,
                                    const struct warp_view *warp, struct focus *focus)
{
    const struct armed_breakpoint *armed = armed_of(d, watch);
    struct warp_view writer;
    if (!view_warp(d, d->previous.warp, &writer))
        writer = *warp;
    *focus = first_lane_of(&writer);
    if (armed->has_writer && writer.id == d->previous.warp)
        focus->lane = armed->writer;
    else if (watch->is_of_warp && writer.id == watch->warp)
        focus->lane = watch->lane;
    return writer;
}

static bool has_changed(struct debugger *d, struct breakpoint *watch, const struct warp_view *warp,
                        struct stop_event *stop)
{
    struct armed_breakpoint *armed = armed_of(d, watch);
    struct watched_bytes bytes;
    if (!read_watched(d, watch, &bytes))
        return false;
    bool is_hit = armed->is_known && (memcmp(armed->data, bytes.data, watch->size) != 0 ||
                                      memcmp(armed->unset, bytes.unset, watch->size) != 0);
    if (is_hit) {
        struct warp_view writer = find_writer(d, watch, warp, &stop->focus);
        describe_change(d, watch, &bytes, stop);
        is_hit = passing_lanes(d, watch, &writer, UINT64_C(1) << stop->focus.lane, stop);
    }
    remember(armed, watch->size, &bytes);
    armed->has_writer = false;
    return is_hit;
}

bool watchpoint_is_hit(struct debugger *d, const struct warp_view *warp, struct stop_event *stop)
{
    if (!d->is_watching)
        return false;
    EACH_BREAKPOINT (each, d->session) {
        bool may_change =
            each->kind == ON_MEMORY || (each->kind == ON_VALUE && each->warp == d->previous.warp);
        if (!may_change || each->is_disabled || !has_changed(d, each, warp, stop))
            continue;
        stop->reason = AT_WATCHPOINT;
        stop->breakpoint = each;
        return true;
    }
    stop->message[0] = '\0';
    return false;
}

/* Of several lanes that write to one place, the last wins. */
void watchpoints_note_write(struct debugger *d, const struct access_event *event)
{
    uint32_t size = event->size * MAX(event->components, 1U);
    EACH_BREAKPOINT (each, d->session)
        EACH_LANE (lane, each->kind == ON_MEMORY ? event->lanes : 0) {
            uint32_t distance = event->addresses[lane] - (uint32_t)each->address;
            if (distance >= each->size && -distance >= size)
                continue;
            armed_of(d, each)->has_writer = true;
            armed_of(d, each)->writer = (uint32_t)lane;
        }
}
