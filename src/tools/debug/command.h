/* One command at the prompt, and the functions that carry the commands out. */
#pragma once

#include "tools/debug/state.h"

struct command_call {
    struct session *session;
    struct debugger *debugger; /* NULL while no program stands */
    struct warp_view warp;     /* that has the focus */
    const char *argument;
    char format; /* after a slash */
    int detail;  /* from the command's row */
    struct bytes *out;
    struct diag *diag;
    enum command_outcome outcome;
};

/* False after a failure. */
typedef bool command_function(struct command_call *call);

/* commands.c: the argument as a number, or that one if there is none. */
bool take_number(const struct command_call *call, uint64_t usual, uint64_t *number);

/* command_break.c */
enum { IS_TEMPORARY = 1 };
enum breakpoint_change { DELETES, DISABLES, ENABLES };
command_function add_breakpoint, add_watchpoint, change_breakpoints, set_condition,
    list_breakpoints;

/* command_place.c. The first tells where the focus is, after a title that may be empty. */
void show_focus(struct command_call *call, const char *title);
enum { FRAME_BY_NUMBER = 0, FRAME_UP = 1, FRAME_DOWN = -1 };
command_function show_backtrace, choose_frame, list_source, list_instructions, show_warp,
    list_warps;

/* command_print.c */
/* For the focus, in its chosen frame, which `frame` is room for. */
struct scope_of_lanes scope_of_focus(struct command_call *call, struct call_frame *frame);
command_function print_expression, print_lanes, list_variables, list_registers;
