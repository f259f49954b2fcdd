/* The prompt's commands: their table, and those that move the program or the focus. */
#include "base/text.h"
#include "target/kernel.h"
#include "tools/debug/command.h"

#include <inttypes.h>
#include <stdio.h>

enum { IN_REVERSE = 1 << 8 };

bool take_number(const struct command_call *call, uint64_t usual, uint64_t *number)
{
    *number = usual;
    return !call->argument[0] || text_to_count(call->argument, number) ||
           FAIL(call->diag, "'%s' is no number", call->argument);
}

/* Before the first run, it starts that. */
static bool move(struct command_call *call)
{
    enum motion_kind kind = (unsigned)call->detail % IN_REVERSE;
    uint64_t count;
    if (!take_number(call, 1, &count))
        return false;
    if (!count || count > UINT32_MAX || (count > 1 && kind == TO_BREAKPOINT))
        return FAIL(call->diag, "it cannot be repeated %" PRIu64 " times", count);
    if (!call->debugger && call->session->has_run)
        return FAIL(call->diag, "the program has ended; `run` starts it again");
    if (!call->debugger) {
        call->session->motion = (struct motion){kind == TO_BREAKPOINT ? kind : TO_ANY_STATEMENT};
        call->outcome = COMMAND_RUNS;
        return true;
    }
    struct debugger *d = call->debugger;
    if (kind == OUT_OF_CALL && d->frame + 1 >= find_frames(d, &call->warp, d->focus.lane))
        return FAIL(call->diag, "this is the outermost frame");
    motion_start(d, kind, call->detail & IN_REVERSE);
    call->session->motion.repeats = (uint32_t)count - 1;
    call->outcome = COMMAND_MOVES;
    return true;
}

static bool run(struct command_call *call)
{
    if (call->argument[0])
        return FAIL(call->diag, "the program's arguments are those on heddle's command line");
    call->session->motion = (struct motion){(enum motion_kind)call->detail};
    call->outcome = COMMAND_RUNS;
    return true;
}

static bool quit(struct command_call *call)
{
    call->outcome = COMMAND_QUITS;
    return true;
}

static bool read_work_item(const struct command_call *call, uint32_t id[3])
{
    const char *at = call->argument;
    for (unsigned axis = 0; axis < 3 && *at >= '0' && *at <= '9'; axis++) {
        char *end;
        uint64_t number = strtoull(at, &end, 10);
        id[axis] = (uint32_t)MIN(number, (uint64_t)UINT32_MAX);
        at = end + strspn(end, ", ");
    }
    return !*at || FAIL(call->diag, "give a work-item as X, X Y or X Y Z");
}

/* Groups start in the order of their numbers. */
static bool may_yet_start(const struct command_call *call, const uint32_t id[3])
{
    const struct debugger *d = call->debugger;
    const struct dispatch *grid = d->gpu->job.dispatch;
    struct work_item current;
    if (!grid)
        return true;
    uint64_t wanted = 0, running = 0;
    d->inspector->identify(d->gpu, &call->warp, 0, &current);
    for (unsigned axis = 3; axis-- > 0;) {
        if (id[axis] - grid->offset[axis] >= grid->global_size[axis])
            return FAIL(call->diag, "the launch has no such work-item; its size is (%u, %u, %u)",
                        grid->global_size[0], grid->global_size[1], grid->global_size[2]);
        wanted = wanted * groups_along(grid, axis) +
                 (id[axis] - grid->offset[axis]) / grid->group_size[axis];
        running = running * groups_along(grid, axis) + current.group[axis];
    }
    return wanted > running ||
           FAIL(call->diag,
                "that work-item has ended; set a breakpoint with a condition on get_global_id(0), "
                "and use `reverse-continue`");
}

static bool change_focus(struct command_call *call, struct focus focus)
{
    struct debugger *d = call->debugger;
    d->focus = focus;
    d->frame = d->next_listed = 0;
    view_warp(d, focus.warp, &call->warp);
    show_focus(call, "");
    return true;
}

/* One that has yet to start is run to. */
static bool choose_work_item(struct command_call *call)
{
    struct debugger *d = call->debugger;
    struct accessor who = {0};
    struct focus focus;
    struct warp_view warp;
    if (!read_work_item(call, who.work_item))
        return false;
    if (d && !call->argument[0])
        return change_focus(call, d->focus);
    bool is_there = d && find_work_item(d, &who, &focus) && view_warp(d, focus.warp, &warp);
    if (is_there && warp.progress != WARP_NOT_STARTED)
        return change_focus(call, focus);
    if (d && !is_there && !may_yet_start(call, who.work_item))
        return false;
    call->session->motion = (struct motion){TO_WORK_ITEM};
    memcpy(call->session->motion.work_item, who.work_item, sizeof who.work_item);
    call->outcome = d ? COMMAND_MOVES : COMMAND_RUNS;
    return true;
}

static bool choose_lane(struct command_call *call)
{
    uint64_t lane;
    return take_number(call, call->debugger->focus.lane, &lane) &&
           (lane < call->warp.lanes ||
            FAIL(call->diag, "the lanes go from 0 to %u", call->warp.lanes - 1)) &&
           change_focus(call, (struct focus){call->warp.id, (uint32_t)lane});
}

static command_function help;

enum { NEEDS_STOP = 1, REPEATS = 2, STEPS_BACK = NEEDS_STOP | REPEATS };

/* A word may be cut short, and then means the first that it starts. */
/* clang-format off */
static const struct command {
    const char *name, *alias, *usage, *meaning;
    command_function *execute;
    int detail;
    unsigned flags;
} COMMANDS[] = {
    {"break", NULL, "PLACE [if CONDITION]", "stop at LINE, FILE:LINE, FUNCTION or *ADDRESS", add_breakpoint},
    {"tbreak", NULL, "PLACE [if CONDITION]", "the same, once", add_breakpoint, IS_TEMPORARY},
    {"watch", NULL, "EXPR [if CONDITION]", "stop when it changes", add_watchpoint, 0, NEEDS_STOP},
    {"delete", NULL, "[N...]", "remove breakpoints", change_breakpoints, DELETES},
    {"disable", NULL, "[N...]", "switch them off", change_breakpoints, DISABLES},
    {"enable", NULL, "[N...]", "and on", change_breakpoints, ENABLES},
    {"run", NULL, "", "start the program, or start it again", run, TO_BREAKPOINT},
    {"continue", NULL, "", "go on", move, TO_BREAKPOINT, REPEATS},
    {"condition", NULL, "N [CONDITION]", "change that of a breakpoint", set_condition},
    {"step", NULL, "[N]", "go to this work-item's next line", move, BY_LINE, REPEATS},
    {"start", NULL, "", "as run, and stop at the first statement", run, TO_ANY_STATEMENT},
    {"next", NULL, "[N]", "as step, but over calls", move, BY_LINE_OVER_CALLS, REPEATS},
    {"stepi", "si", "[N]", "go to its next instruction", move, BY_INSTRUCTION, REPEATS},
    {"frame", NULL, "[N]", "choose a call", choose_frame, FRAME_BY_NUMBER, NEEDS_STOP},
    {"finish", NULL, "", "go on until the call returns", move, OUT_OF_CALL, NEEDS_STOP},
    {"reverse-continue", "rc", "", "go back to the last stop in this launch", move, TO_BREAKPOINT | IN_REVERSE, STEPS_BACK},
    {"reverse-step", "rs", "[N]", "go back by a line", move, BY_LINE | IN_REVERSE, STEPS_BACK},
    {"reverse-next", "rn", "[N]", "the same, over calls", move, BY_LINE_OVER_CALLS | IN_REVERSE, STEPS_BACK},
    {"reverse-stepi", "rsi", "[N]", "go back by an instruction", move, BY_INSTRUCTION | IN_REVERSE, STEPS_BACK},
    {"reverse-finish", NULL, "", "go back to the call", move, OUT_OF_CALL | IN_REVERSE, NEEDS_STOP},
    {"backtrace", "bt", "[N]", "list the calls", show_backtrace, 0, NEEDS_STOP},
    {"where", NULL, "[N]", "the same", show_backtrace, 0, NEEDS_STOP},
    {"up", NULL, "[N]", "choose the caller", choose_frame, FRAME_UP, NEEDS_STOP | REPEATS},
    {"down", NULL, "[N]", "choose the callee", choose_frame, FRAME_DOWN, NEEDS_STOP | REPEATS},
    {"list", NULL, "[PLACE]", "show the source", list_source, 0, NEEDS_STOP},
    {"disassemble", NULL, "[PLACE]", "show the instructions", list_instructions, 0, NEEDS_STOP},
    {"print", NULL, "[/x] EXPR", "show a value; other formats are d, u, t and f", print_expression, 0, NEEDS_STOP},
    {"lanes", NULL, "[/x] EXPR", "show it for each lane of the warp", print_lanes, 0, NEEDS_STOP},
    {"workitem", "wi", "X [Y Z]", "choose one, and run to it if it has yet to start", choose_work_item},
    {"lane", NULL, "N", "choose one of this warp", choose_lane, 0, NEEDS_STOP},
    {"info breakpoints", NULL, "", "list those and the watchpoints", list_breakpoints},
    {"info locals", NULL, "", "show the variables", list_variables, 0, NEEDS_STOP},
    {"info args", NULL, "", "show the arguments", list_variables, IS_PARAMETER, NEEDS_STOP},
    {"info registers", NULL, "[NAME]", "show the registers", list_registers, 0, NEEDS_STOP},
    {"info warp", "info", "", "show the mask, and where the other lanes wait", show_warp, 0, NEEDS_STOP},
    {"info warps", NULL, "", "list the warps that are on the machine", list_warps, 0, NEEDS_STOP},
    {"help", NULL, "", "list the commands", help},
    {"quit", "exit", "", "end the program and the debugger", quit},
};
/* clang-format on */

#define EACH_COMMAND(each) \
    for (const struct command *each = COMMANDS; (each) < COMMANDS + COUNT_OF(COMMANDS); (each)++)

static bool help(struct command_call *call)
{
    enum { USAGE_WIDTH = 28 };
    size_t before = call->out->size;
    EACH_COMMAND (each)
        if (starts_with(each->name, call->argument))
            bytes_printf(call->out, "%s %-*s %s\n", each->name,
                         USAGE_WIDTH - (int)strlen(each->name), each->usage, each->meaning);
    return call->out->size > before || FAIL(call->diag, "there is no command '%s'", call->argument);
}

/* Returns what follows the words of a name in a line, or NULL. */
static const char *match(const char *line, const char *name, bool may_be_short)
{
    while (*name) {
        size_t typed = strcspn(line, " /"), whole = strcspn(name, " ");
        if (!typed || typed > whole || (typed < whole && !may_be_short) ||
            strncmp(line, name, typed) != 0)
            return NULL;
        line += typed + strspn(line + typed, " ");
        name += whole + (name[whole] == ' ');
    }
    return line;
}

static const struct command *find_command(const char *line, const char **rest)
{
    for (int may_be_short = 0; may_be_short <= 1; may_be_short++)
        EACH_COMMAND (each)
            if ((*rest = match(line, each->name, may_be_short)))
                return each;
    return NULL;
}

/* An alias goes before what it may be short for, unless a subject follows `info`. */
static const struct command *look_up(const char *line, const char **rest)
{
    EACH_COMMAND (each)
        if (each->alias && (*rest = match(line, each->alias, false)) &&
            (!**rest || !strchr(each->name, ' ')))
            return each;
    return find_command(line, rest);
}

bool command_repeats(const char *line)
{
    const struct command *command = look_up(line, &(const char *){NULL});
    return command && command->flags & REPEATS;
}

static bool refuse_unknown(const char *line, struct diag *diag)
{
    char words[LONGEST_TEXT];
    snprintf(words, sizeof words, "%.*s",
             (int)(match(line, "info", true) ? strlen(line) : strcspn(line, " /")), line);
    struct spelling spelling = {.word = words};
    EACH_COMMAND (each)
        spelling_offer(&spelling, each->name);
    return FAIL(diag, "there is no command '%s'%s; `help` lists them", words, spelling.hint);
}

static bool take_format(struct command_call *call)
{
    const char *text = call->argument;
    if (text[0] != '/')
        return true;
    if (!text[1] || !strchr("xdutf", text[1]) || !strchr(" ", text[2]))
        return FAIL(call->diag, "the formats are /x, /d, /u, /t and /f");
    call->format = text[1];
    call->argument = text + 2 + strspn(text + 2, " ");
    return true;
}

static bool try_command(struct command_call *call, const char *line)
{
    const struct command *command = look_up(line, &call->argument);
    if (!command)
        return refuse_unknown(line, call->diag);
    struct debugger *d = call->debugger;
    call->detail = command->detail;
    bool has_warp = d && view_warp(d, d->focus.warp, &call->warp);
    if (command->flags & NEEDS_STOP && !has_warp)
        return FAIL(call->diag,
                    "no kernel stands still; set a breakpoint and `run`, or use `start`");
    if (!has_warp && command->execute != move)
        call->debugger = NULL;
    return (command->execute == add_breakpoint || take_format(call)) && command->execute(call);
}

static enum command_outcome execute(struct session *session, struct debugger *d, const char *line,
                                    struct bytes *out)
{
    struct diag diag;
    struct command_call call = {session, d, .out = out, .diag = &diag};
    if (line[0] && line[0] != '#' && !try_command(&call, line))
        bytes_printf(out, "error: %s\n", diag.message);
    return call.outcome;
}

enum command_outcome command_without_program(struct session *session, const char *line,
                                             struct bytes *out)
{
    return execute(session, NULL, line, out);
}

static void announce(struct debugger *d, const struct stop_event *stop, struct bytes *out)
{
    static const char *const TITLES[] = {[HAS_ARRIVED] = "",
                                         [AT_WATCHPOINT] = "",
                                         [AT_FINDING] = "Stopped in ",
                                         [WAS_INTERRUPTED] = "Interrupted in ",
                                         [AT_START_OF_HISTORY] = "The history starts in "};
    struct command_call call = {d->session, d, .out = out};
    struct diag title;
    if (stop->reason == AT_BREAKPOINT)
        diag_set(&title, "Breakpoint %u, ", stop->breakpoint->number);
    else
        diag_set(&title, "%s", TITLES[stop->reason]);
    if (stop->message[0])
        bytes_printf(out, "%s\n", stop->message);
    if (view_warp(d, d->focus.warp, &call.warp))
        show_focus(&call, title.message);
    if (!stop->breakpoint)
        return;
    stop->breakpoint->hits++;
    stop->breakpoint->number = stop->breakpoint->is_temporary ? 0 : stop->breakpoint->number;
}

enum command_outcome serve_prompt(struct debugger *d, int connection, const struct stop_event *stop)
{
    struct bytes out = {0}, line = {0};
    enum command_outcome outcome = COMMAND_STAYS;
    announce(d, stop, &out);
    while (outcome == COMMAND_STAYS) {
        connection_send(connection, MESSAGE_TEXT, bytes_text(&out));
        connection_send(connection, MESSAGE_ASK, "");
        bytes_clear(&out);
        outcome = connection_receive(connection, &line)
                      ? execute(d->session, d, bytes_text(&line), &out)
                      : COMMAND_QUITS;
    }
    bytes_free(&out);
    bytes_free(&line);
    return outcome;
}
