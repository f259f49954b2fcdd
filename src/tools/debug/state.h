/* The inside of the debugger, and what its parts offer one another. */
#pragma once

#include "engine/gates.h"
#include "tools/debug/debug.h"
#include "tools/debug/value.h"

#include <sys/types.h>

struct tick {
    uint64_t clock, warp;
    uint32_t point;
};

/* A breakpoint, as this process has it for this launch. */
struct armed_breakpoint {
    point_list points;
    struct tick last_pass; /* of one of those */
    expression condition, watched;
    bool is_known; /* what it watches: as it was last seen */
    uint8_t data[MOST_WATCHED_BYTES], unset[MOST_WATCHED_BYTES];
    bool has_writer; /* a lane that has written to it since the last tick */
    uint32_t writer;
};

struct history {
    struct snapshot_process {
        uint64_t clock;
        int socket;
    } at[8];
    uint32_t count;
    uint64_t period, next_time;         /* by now() */
    uint64_t start_time, time_spent[2]; /* by whether the launch was likely to stop */
    bool is_stop_likely;
    bool is_due;
};

struct debugger {
    struct gates gates;
    struct gpu *gpu;
    const struct inspector *inspector;
    struct session *session;

    bool is_running, is_armed, is_watching, is_in_tick;
    struct tick tick, previous; /* the last two that it has seen */
    uint64_t clock_at_pause;
    struct armed_breakpoint armed[MOST_BREAKPOINTS];
    struct history history;

    /* While it stands. */
    struct focus focus;
    uint32_t frame, next_listed; /* the first counts from the innermost */
    frame_list frames;           /* of the lane that was last asked for */
};

static inline struct armed_breakpoint *armed_of(struct debugger *d,
                                                const struct breakpoint *breakpoint)
{
    return &d->armed[breakpoint - d->session->breakpoints];
}

/* lanes.c */
/* As the inspector's, but exact for the warp of the last tick. */
bool view_warp(struct debugger *d, uint64_t id, struct warp_view *view);
/* They stay in `frames`. The result counts them, and is 0 only if memory runs out. */
uint32_t find_frames(struct debugger *d, const struct warp_view *warp, uint32_t lane);
/* Leaves the first lane of the first warp if it finds none. */
bool find_work_item(struct debugger *d, const struct accessor *who, struct focus *focus);
/* The lane that is at fault, as far as a finding tells. */
struct focus focus_of_finding(struct debugger *d, const struct finding *finding);
struct focus first_lane_of(const struct warp_view *warp);
void describe_lane(struct debugger *d, const struct warp_view *warp, uint32_t lane,
                   struct bytes *out);

/* places.c */
bool place_is_valid(const char *place, struct diag *diag);
void place_find(struct debugger *d, const struct warp_view *warp, const char *place,
                point_list *points);
/* NULL if no statement starts there. */
const struct statement *statement_at(struct debugger *d, uint32_t point);

/* breakpoints.c */
/* Finds their points, reads what they watch, and opens their gates. */
void breakpoints_arm(struct debugger *d, const struct warp_view *warp);
void breakpoints_close(struct debugger *d);
/* These two are for a tick. */
bool breakpoint_is_hit(struct debugger *d, const struct warp_view *warp, struct stop_event *stop);
bool watchpoint_is_hit(struct debugger *d, const struct warp_view *warp, struct stop_event *stop);
void watchpoints_note_write(struct debugger *d, const struct access_event *event);

/* motion.c. The first is from the focus. */
void motion_start(struct debugger *d, enum motion_kind kind, bool is_reverse);
bool motion_ends(struct debugger *d, const struct warp_view *warp, struct stop_event *stop);

/* history.c. The first is for a tick, and also returns in each replay that starts from there. */
void history_keep(struct debugger *d);
/* These say whether that is due now: for a launch that starts, and for one that has paused. */
void history_begin(struct history *history, bool is_stop_likely);
void history_plan(struct history *history);
void history_drop(struct history *history);
/* Carries out the reverse motion, and all that the user then does in the past. It returns once that
 * has come back to the present, and is false if it could not go there. A replay ends instead. */
bool history_go_back(struct debugger *d);
_Noreturn void history_end_replay(void);

/* commands.c and remote.c: each says why it has stopped, and answers until it is to go on. */
enum command_outcome serve_prompt(struct debugger *d, int connection,
                                  const struct stop_event *stop);
enum command_outcome serve_gdb(struct debugger *d, int connection, const struct stop_event *stop);
