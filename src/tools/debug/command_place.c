/* The commands that show where warps are. */
#include "base/text.h"
#include "tools/debug/command.h"

static bool add_source_line(const struct command_call *call, struct location location)
{
    struct quoter quoter = gpu_quoter(call->debugger->gpu);
    char *text = location.file && location.line ? quoter.quote(quoter.context, location) : NULL;
    if (text)
        bytes_printf(call->out, "%u\t%s\n", location.line, text);
    free(text);
    return text;
}

/* Returns the next point. */
static uint32_t add_instruction(const struct command_call *call, uint32_t point)
{
    const struct debugger *d = call->debugger;
    struct bytes text = {0};
    uint32_t next = d->inspector->disassemble(d->gpu, point, &text);
    if (next != point)
        bytes_printf(call->out,
                     d->gpu->setup.isa->has_work_items ? "%s %u:  %s\n" : "%s 0x%08x:  %s\n",
                     point == call->warp.point ? "=>" : "  ", point, bytes_text(&text));
    bytes_free(&text);
    return next;
}

static void add_place(const struct call_frame *frame, struct bytes *out)
{
    if (frame->function)
        bytes_printf(out, "%s at ", frame->function);
    if (frame->location.line)
        bytes_printf(out, "%s:%u", frame->location.file, frame->location.line);
    else
        bytes_printf(out, "0x%08x", frame->point);
}

static void add_waiting(const struct waiting_lanes *waiting, struct bytes *out)
{
    bytes_append_text(out, "  ");
    text_name_lanes(waiting->lanes, out);
    bytes_append_text(out, waiting->has_work ? ": the other side is yet to run; all rejoin"
                                             : ": waiting to rejoin");
    if (waiting->location.line)
        bytes_printf(out, " at %s:%u", waiting->location.file, waiting->location.line);
    bytes_append_text(out, "\n");
}

/* Lane 0 comes first, as in a trace. */
static void add_mask(const struct warp_view *warp, struct bytes *out)
{
    bytes_append_text(out, "mask ");
    for (uint32_t lane = 0; lane < warp->lanes; lane++)
        bytes_append_text(out, warp->mask >> lane & 1 ? "1" : "0");
}

static const char *const PROGRESS[] = {[WARP_RUNNING] = "",
                                       [WARP_AT_BARRIER] = ", waiting for others",
                                       [WARP_NOT_STARTED] = ", not started"};

bool show_warp(struct command_call *call)
{
    struct debugger *d = call->debugger;
    waiting_list list = {0};
    describe_lane(d, &call->warp, d->focus.lane, call->out);
    bytes_append_text(call->out, "; ");
    add_mask(&call->warp, call->out);
    bytes_printf(call->out, "%s\n", PROGRESS[call->warp.progress]);
    if (d->inspector->list_waiting)
        d->inspector->list_waiting(d->gpu, &call->warp, &list);
    EACH (waiting, list)
        add_waiting(waiting, call->out);
    ARRAY_FREE(list);
    return true;
}

void show_focus(struct command_call *call, const char *title)
{
    const struct debugger *d = call->debugger;
    struct call_frame frame;
    scope_of_focus(call, &frame);
    bytes_append_text(call->out, title);
    add_place(&frame, call->out);
    bytes_append_text(call->out, ", ");
    show_warp(call);
    bool has_line = add_source_line(call, frame.location);
    bool is_by_instruction =
        call->session->motion.kind == BY_INSTRUCTION && d->inspector->statements;
    if (d->inspector->disassemble && (!has_line || is_by_instruction))
        add_instruction(call, frame.point);
}

static void add_frame(const struct command_call *call, uint32_t number)
{
    bytes_printf(call->out, "#%-2u ", number);
    add_place(&call->debugger->frames.at[number], call->out);
    bytes_append_text(call->out, "\n");
}

bool show_backtrace(struct command_call *call)
{
    struct debugger *d = call->debugger;
    uint64_t most;
    if (!take_number(call, UINT64_MAX, &most))
        return false;
    for (uint32_t count = find_frames(d, &call->warp, d->focus.lane), i = 0; i < MIN(count, most);
         i++)
        add_frame(call, i);
    return true;
}

bool choose_frame(struct command_call *call)
{
    struct debugger *d = call->debugger;
    uint64_t number, count = find_frames(d, &call->warp, d->focus.lane);
    if (!take_number(call, call->detail == FRAME_BY_NUMBER ? d->frame : 1, &number))
        return false;
    if (call->detail != FRAME_BY_NUMBER)
        number = d->frame + (uint64_t)call->detail * number;
    if (number >= count)
        return FAIL(call->diag, "there is no such frame; they go from 0 to %ju",
                    (uintmax_t)count - 1);
    d->frame = (uint32_t)number;
    d->next_listed = 0;
    add_frame(call, d->frame);
    add_source_line(call, d->frames.at[d->frame].location);
    return true;
}

/* A line of the current file need not have code. */
static bool find_listed(struct command_call *call, struct location *location)
{
    struct debugger *d = call->debugger;
    uint64_t line;
    if (text_to_count(call->argument, &line)) {
        location->line = (uint32_t)MIN(line, (uint64_t)INT32_MAX);
        return true;
    }
    point_list points = {0};
    struct warp_view there = call->warp;
    place_find(d, &call->warp, call->argument, &points);
    there.point = points.count ? points.at[0] : 0;
    bool is_found = points.count && find_frames(d, &there, 0);
    *location = is_found ? d->frames.at->location : *location;
    ARRAY_FREE(points);
    return is_found || FAIL(call->diag, "this launch has no code at '%s'", call->argument);
}

bool list_source(struct command_call *call)
{
    enum { LINES = 10 };
    struct debugger *d = call->debugger;
    struct call_frame frame;
    scope_of_focus(call, &frame);
    struct location at = frame.location;
    if (call->argument[0] && !find_listed(call, &at))
        return false;
    uint32_t first = !call->argument[0] && d->next_listed
                         ? d->next_listed
                         : MAX(at.line, LINES / 2 + 1U) - LINES / 2;
    for (at.line = first; at.line < first + LINES && add_source_line(call, at);)
        at.line++;
    d->next_listed = at.line;
    return at.line > first ||
           (at.file ? FAIL(call->diag, "there is no text for line %u of %s", first, at.file)
                    : FAIL(call->diag, "this code has no source; try `disassemble`"));
}

bool list_instructions(struct command_call *call)
{
    enum { INSTRUCTIONS = 10 };
    struct debugger *d = call->debugger;
    if (!d->inspector->disassemble)
        return FAIL(call->diag, "this kernel runs as no machine code; try `list`");
    point_list points = {0};
    struct diag place;
    diag_set(&place, "%s%s", starts_with(call->argument, "0x") ? "*" : "", call->argument);
    if (call->argument[0])
        place_find(d, &call->warp, place.message, &points);
    bool is_found = points.count || !call->argument[0];
    uint32_t point = points.count ? points.at[0] : call->warp.point;
    for (unsigned i = 0; is_found && i < INSTRUCTIONS; i++)
        point = add_instruction(call, point);
    ARRAY_FREE(points);
    return is_found || FAIL(call->diag, "this launch has no code at '%s'", call->argument);
}

bool list_warps(struct command_call *call)
{
    struct debugger *d = call->debugger;
    warp_list warps = {0};
    struct warp_view warp;
    d->inspector->list_warps(d->gpu, &warps);
    EACH (id, warps) {
        if (!view_warp(d, *id, &warp) || !find_frames(d, &warp, first_lane_of(&warp).lane))
            continue;
        bytes_append_text(call->out, *id == d->focus.warp ? "* " : "  ");
        add_place(d->frames.at, call->out);
        bytes_append_text(call->out, ", ");
        describe_lane(d, &warp, first_lane_of(&warp).lane, call->out);
        bytes_append_text(call->out, "; ");
        add_mask(&warp, call->out);
        bytes_printf(call->out, "%s\n", PROGRESS[warp.progress]);
    }
    ARRAY_FREE(warps);
    return true;
}
