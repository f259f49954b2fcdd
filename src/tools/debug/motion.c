/* Where stepping ends. Going forward that is at the first tick that suits, and going back at the
 * last. */
#include "tools/debug/state.h"

#include <stdio.h>

static uint64_t hash_of_line(struct location location, uint32_t depth)
{
    uint64_t hash = (uint64_t)depth << 32 | location.line;
    for (const char *letter = location.file; letter && *letter; letter++)
        hash = hash * 0x100000001b3 + (unsigned char)*letter;
    return hash;
}

static bool has_lines(struct debugger *d)
{
    return !d->inspector->statements || d->inspector->statements(d->gpu)->count;
}

void motion_start(struct debugger *d, enum motion_kind kind, bool is_reverse)
{
    struct motion *motion = &d->session->motion;
    bool is_by_line = kind == BY_LINE || kind == BY_LINE_OVER_CALLS;
    *motion = (struct motion){is_by_line && !has_lines(d) ? BY_INSTRUCTION : kind, is_reverse,
                              .focus = d->focus};
    struct warp_view warp;
    if (!view_warp(d, d->focus.warp, &warp) || !find_frames(d, &warp, d->focus.lane))
        return;
    uint32_t frame = kind == BY_LINE ? 0 : MIN(d->frame, d->frames.count - 1);
    motion->depth = d->frames.count - frame;
    motion->has_moved = d->tick.warp == warp.id;
    if (is_reverse || warp.progress == WARP_NOT_STARTED)
        return;
    motion->line = hash_of_line(d->frames.at[frame].location, motion->depth);
    motion->line_at = warp.point;
}

/* Compiled statements each start a line. Machine code may have several for one, but a loop on one
 * line comes back to the same. */
static bool starts_line(struct debugger *d, const struct warp_view *warp, uint32_t depth)
{
    struct motion *motion = &d->session->motion;
    uint64_t line = hash_of_line(d->frames.at->location, depth);
    if (d->inspector->disassemble && line == motion->line && warp->point != motion->line_at)
        return false;
    motion->line = line;
    motion->line_at = warp->point;
    return true;
}

/* For a tick of the focus. */
static bool suits(struct debugger *d, const struct warp_view *warp)
{
    const struct motion *motion = &d->session->motion;
    if (motion->kind >= BY_INSTRUCTION)
        return motion->kind == BY_INSTRUCTION;
    bool is_statement = !d->inspector->statements || statement_at(d, warp->point);
    if (!is_statement && motion->kind != OUT_OF_CALL)
        return false;
    uint32_t depth = find_frames(d, warp, motion->focus.lane);
    if (motion->kind == OUT_OF_CALL)
        return depth < motion->depth;
    return depth && (motion->kind == BY_LINE || depth <= motion->depth) &&
           starts_line(d, warp, depth);
}

static bool has_work_item(struct debugger *d, const struct warp_view *warp, struct focus *focus)
{
    struct work_item item;
    EACH_LANE (lane, warp->mask)
        if (d->inspector->identify(d->gpu, warp, (uint32_t)lane, &item) &&
            memcmp(item.global, d->session->motion.work_item, sizeof item.global) == 0) {
            focus->lane = (uint32_t)lane;
            return true;
        }
    return false;
}

/* The runtime's start-up code is no place to start at. */
static bool is_in_source(struct debugger *d, uint32_t point)
{
    const struct statement *statement = d->inspector->statements ? statement_at(d, point) : NULL;
    return !d->inspector->statements || !has_lines(d) ||
           (statement && !ends_with(statement->location.file, ".S"));
}

bool motion_ends(struct debugger *d, const struct warp_view *warp, struct stop_event *stop)
{
    struct motion *motion = &d->session->motion;
    stop->focus = first_lane_of(warp);
    if (motion->kind < BY_LINE)
        return motion->kind != TO_BREAKPOINT &&
               (d->session->remote.is_on || is_in_source(d, warp->point)) &&
               (motion->kind == TO_ANY_STATEMENT || has_work_item(d, warp, &stop->focus));
    if (!motion->is_reverse && warp->id != motion->focus.warp &&
        !view_warp(d, motion->focus.warp, &(struct warp_view){0})) {
        snprintf(stop->message, sizeof stop->message,
                 "The work-item has ended, and another goes on.");
        return true;
    }
    stop->focus = motion->focus;
    if (motion->kind == PAST_INSTRUCTION && motion->has_moved)
        return true;
    bool is_own = warp->id == motion->focus.warp && warp->mask >> motion->focus.lane & 1;
    motion->has_moved |= is_own;
    return is_own && suits(d, warp);
}
