/* What a debugging session keeps between stops, in a file that all its processes have mapped: the
 * heddle command, each process with a device, and their replays. It is plain data, and only the
 * process that has stopped changes it. */
#pragma once

#include "base/diag.h"
#include "target/inspector.h"

enum { MOST_BREAKPOINTS = 64, LONGEST_TEXT = 256, MOST_WATCHED_BYTES = 256 };

struct breakpoint {
    uint32_t number; /* 0 for a free place */
    enum { AT_PLACE, ON_MEMORY, ON_VALUE } kind;
    bool is_disabled, is_temporary, was_found;
    uint64_t hits;
    char text[LONGEST_TEXT],
        condition[LONGEST_TEXT]; /* the first is the place, or what it watches */

    /* What it watches: memory, or else the value of its text in one call. */
    uint64_t address;
    uint32_t size;
    enum type_kind type;
    bool is_of_warp; /* it lasts only as long as this one */
    uint64_t warp;
    uint32_t lane, depth;
    uint64_t declarations; /* as expression_declarations has them */
};

/* The lane that commands are about. */
struct focus {
    uint64_t warp;
    uint32_t lane;
};

/* How far to go. */
struct motion {
    enum motion_kind {
        TO_BREAKPOINT,
        TO_ANY_STATEMENT,
        TO_WORK_ITEM,
        /* These are about the focus, and pass over the breakpoints of other warps. */
        BY_LINE,
        BY_LINE_OVER_CALLS,
        OUT_OF_CALL,
        BY_INSTRUCTION,
        PAST_INSTRUCTION, /* to whichever warp goes next */
    } kind;
    bool is_reverse, has_moved;
    uint32_t repeats;
    struct focus focus;
    uint32_t work_item[3];
    uint32_t depth;   /* of calls, at the start */
    uint32_t line_at; /* the last point that started a line, */
    uint64_t line;    /* and a hash of that line and its depth */
};

struct stop_event {
    enum stop_reason {
        HAS_ARRIVED,
        AT_BREAKPOINT,
        AT_WATCHPOINT,
        AT_FINDING,
        WAS_INTERRUPTED,
        AT_START_OF_HISTORY,
    } reason;
    uint64_t clock;
    struct focus focus;
    struct breakpoint *breakpoint; /* only for the process that has stopped, and its replays */
    char message[1024];            /* may be empty, or several lines */
};

/* What history.c asks of a replay, and what it answers. */
struct replay_order {
    bool is_search;
    uint64_t until, present; /* the first clocks that are not to be searched, and not to be shown */
    bool has_found, has_arrived;
    struct stop_event found;
};

enum { MOST_HELD = 4, MOST_GDB_REGISTERS = 65, MOST_GDB_LANES = 32 };

/* See remote.c. */
struct remote_state {
    bool is_on, awaits_stop;
    uint64_t thread, stepped_thread; /* that GDB has chosen for reading, and for moving back */
    uint32_t held_count;
    struct held_hit {
        uint64_t warp, unreported, shown;
        uint32_t point;
        uint64_t registers[MOST_GDB_LANES][MOST_GDB_REGISTERS];
    } held[MOST_HELD];
};

struct session {
    struct breakpoint breakpoints[MOST_BREAKPOINTS];
    uint32_t last_number;
    struct motion motion;
    struct replay_order replay;
    struct remote_state remote;
    atomic_bool is_interrupted;
    bool has_run;
    bool is_over;     /* the user has ended this run */
    bool is_detached; /* nothing is to stop it any more */
};

#define EACH_BREAKPOINT(each, session)                                 \
    for (struct breakpoint *each = (session)->breakpoints;             \
         (each) < (session)->breakpoints + MOST_BREAKPOINTS; (each)++) \
        if ((each)->number)

/* Both give NULL, with errno, after a failure. */
struct session *session_create(const char *folder);
struct session *session_join(const char *folder);
void session_leave(struct session *session);

/* NULL if there are too many. */
struct breakpoint *session_add_breakpoint(struct session *session, struct diag *diag);
