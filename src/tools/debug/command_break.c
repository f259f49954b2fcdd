/* The commands for breakpoints and watchpoints. */
#include "base/text.h"
#include "tools/debug/command.h"

#include <inttypes.h>
#include <stdio.h>

static bool take_text(char to[LONGEST_TEXT], const char *text, size_t length, struct diag *diag)
{
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(to, LONGEST_TEXT, "%.*s", (int)MIN(length, (size_t)LONGEST_TEXT), text);
    return length < LONGEST_TEXT ||
           FAIL(diag, "that may have %d characters at most", LONGEST_TEXT - 1);
}

static bool take_condition(struct breakpoint *breakpoint, const char *text, struct diag *diag)
{
    expression nodes = {0};
    bool is_valid = !text[0] || expression_parse(&nodes, text, diag);
    ARRAY_FREE(nodes);
    return is_valid && take_text(breakpoint->condition, text + strspn(text, " "),
                                 strlen(text + strspn(text, " ")), diag);
}

/* WHAT [if CONDITION] */
static bool take_texts(const struct command_call *call, struct breakpoint *breakpoint)
{
    const char *text = call->argument, *word = text;
    while ((word = strstr(word, "if")) &&
           !((word == text || word[-1] == ' ') && strchr(" (", word[2])))
        word++;
    if (word && !word[2])
        return FAIL(call->diag, "a condition must follow `if`");
    return take_text(breakpoint->text, text, word ? (size_t)(word - text) : strlen(text),
                     call->diag) &&
           take_condition(breakpoint, word ? word + 2 : "", call->diag);
}

static struct breakpoint *add(const struct command_call *call, struct breakpoint wanted)
{
    struct breakpoint *added = session_add_breakpoint(call->session, call->diag);
    wanted.number = added ? added->number : 0;
    return added ? memcpy(added, &wanted, sizeof wanted) : NULL;
}

/* Without a place it is the current one, and a line alone is one of the current file. */
static bool complete_place(struct command_call *call, struct breakpoint *wanted)
{
    struct call_frame frame;
    uint64_t line;
    scope_of_focus(call, &frame);
    if (wanted->text[0] && !text_to_count(wanted->text, &line))
        return true;
    line = wanted->text[0] ? line : frame.location.line;
    struct diag text;
    if (frame.location.line && !ends_with(frame.location.file, ".S"))
        diag_set(&text, "%s:%" PRIu64, frame.location.file, line);
    else if (!wanted->text[0])
        diag_set(&text, "*0x%x", frame.point);
    else
        return true;
    return take_text(wanted->text, text.message, strlen(text.message), call->diag);
}

static bool has_code(const struct command_call *call, const char *place)
{
    point_list points = {0};
    place_find(call->debugger, &call->warp, place, &points);
    bool is_found = points.count;
    ARRAY_FREE(points);
    return is_found;
}

bool add_breakpoint(struct command_call *call)
{
    struct breakpoint wanted = {.is_temporary = call->detail == IS_TEMPORARY};
    if (!take_texts(call, &wanted) || (call->debugger && !complete_place(call, &wanted)) ||
        !place_is_valid(wanted.text, call->diag))
        return false;
    wanted.was_found = call->debugger && has_code(call, wanted.text);
    const struct breakpoint *added = add(call, wanted);
    if (added)
        bytes_printf(call->out, "Breakpoint %u at %s%s\n", added->number, added->text,
                     call->debugger && !added->was_found ? ", where this launch has no code" : "");
    return added;
}

static bool differs_by_lane(const struct command_call *call, const struct lane_values *addresses)
{
    for (uint32_t lane = 1; lane < call->warp.lanes; lane++)
        if (addresses->bits[lane] != addresses->bits[0])
            return true;
    return false;
}

/* What lies in memory is watched there, whichever lane writes it. But a lane's own variable is gone
 * with its call, and may move. */
static bool aim_watchpoint(struct command_call *call, expression *nodes, struct breakpoint *watch)
{
    struct debugger *d = call->debugger;
    struct call_frame frame;
    struct scope_of_lanes scope = scope_of_focus(call, &frame);
    struct value value;
    scope.lanes = low_bits(call->warp.lanes);
    if (!expression_parse(nodes, watch->text, call->diag) ||
        !evaluate(&scope, nodes, &value, call->diag))
        return false;
    const struct source_type *type = value.lanes.type;
    bool is_own = !value.lanes.are_addresses || (nodes->count == 1 && type_is_scalar(type) &&
                                                 differs_by_lane(call, &value.lanes));
    if (is_own ? !type_is_scalar(type) : type->size - 1 >= MOST_WATCHED_BYTES)
        return FAIL(call->diag, "only a number, or up to %d bytes of memory, can be watched",
                    MOST_WATCHED_BYTES);
    uint8_t room[2][MOST_WATCHED_BYTES];
    struct peek peek = {NULL,       d->focus.lane, value.lanes.bits[d->focus.lane],
                        type->size, room[0],       room[1]};
    watch->kind = is_own ? ON_VALUE : ON_MEMORY;
    watch->address = peek.address;
    watch->size = type->size;
    watch->type = type->kind;
    watch->is_of_warp = is_own || !d->inspector->peek(d->gpu, &peek);
    watch->warp = d->focus.warp;
    watch->lane = d->focus.lane;
    watch->depth = d->frames.count - d->frame;
    watch->declarations = expression_declarations(nodes);
    peek.warp = &call->warp;
    return is_own || d->inspector->peek(d->gpu, &peek) ||
           FAIL(call->diag, "there is no memory at 0x%" PRIx64, peek.address);
}

bool add_watchpoint(struct command_call *call)
{
    struct breakpoint wanted = {0};
    expression nodes = {0};
    const struct breakpoint *added =
        take_texts(call, &wanted) && aim_watchpoint(call, &nodes, &wanted) ? add(call, wanted)
                                                                           : NULL;
    ARRAY_FREE(nodes);
    if (added)
        bytes_printf(call->out, "Watchpoint %u: %s\n", added->number, added->text);
    return added;
}

/* The one whose number the argument goes on with. */
static struct breakpoint *take_breakpoint(struct command_call *call)
{
    char *end;
    uint64_t number = strtoull(call->argument, &end, 10);
    EACH_BREAKPOINT (each, call->session)
        if (each->number == number && strchr(" ", *end)) {
            call->argument = end + strspn(end, " ");
            return each;
        }
    diag_set(call->diag, "there is no breakpoint '%.*s'", (int)strcspn(call->argument, " "),
             call->argument);
    return NULL;
}

static void change(struct breakpoint *breakpoint, enum breakpoint_change how)
{
    breakpoint->number = how == DELETES ? 0 : breakpoint->number;
    breakpoint->is_disabled = how == DISABLES;
}

bool change_breakpoints(struct command_call *call)
{
    if (!call->argument[0])
        EACH_BREAKPOINT (each, call->session)
            change(each, (enum breakpoint_change)call->detail);
    while (call->argument[0]) {
        struct breakpoint *chosen = take_breakpoint(call);
        if (!chosen)
            return false;
        change(chosen, (enum breakpoint_change)call->detail);
    }
    return true;
}

bool set_condition(struct command_call *call)
{
    struct breakpoint *chosen = take_breakpoint(call), changed;
    if (!chosen || !take_condition(&changed, call->argument, call->diag))
        return false;
    memcpy(chosen->condition, changed.condition, sizeof chosen->condition);
    return true;
}

/* NULL after the last. */
static const struct breakpoint *breakpoint_after(struct session *session, uint32_t number)
{
    const struct breakpoint *next = NULL;
    EACH_BREAKPOINT (each, session)
        next = each->number > number && (!next || each->number < next->number) ? each : next;
    return next;
}

bool list_breakpoints(struct command_call *call)
{
    const struct breakpoint *each = breakpoint_after(call->session, 0);
    if (!each)
        bytes_append_text(call->out, "No breakpoints or watchpoints.\n");
    for (; each; each = breakpoint_after(call->session, each->number))
        bytes_printf(call->out, "%-3u %s %s%s%s, hit %" PRIu64 " time%s%s\n", each->number,
                     each->kind == AT_PLACE ? "break" : "watch", each->text,
                     each->condition[0] ? " if " : "", each->condition, each->hits,
                     PLURAL(each->hits), each->is_disabled ? ", disabled" : "");
    return true;
}
