/* The debugger's hooks, and what it does from a stop until it goes on. */
#include "tools/debug/state.h"

#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum probe_tag { AT_INSTRUCTION, AT_WRITE };

static bool is_on_way_back(const struct debugger *d)
{
    return d->gpu->is_replay && !d->session->replay.is_search && !d->session->replay.has_arrived;
}

/* Stepping and watching need each tick. Otherwise the gates of breakpoints do, and the clock. */
static void set_alarm(struct debugger *d)
{
    const struct session *session = d->session;
    const struct replay_order *order = &session->replay;
    bool wants_all = !d->is_armed || d->is_watching || d->history.is_due ||
                     session->is_interrupted || session->motion.kind != TO_BREAKPOINT;
    d->gates.alarm = is_on_way_back(d)    ? order->found.clock
                     : wants_all          ? 0
                     : !d->gpu->is_replay ? UINT64_MAX
                     : order->is_search   ? order->until
                                          : order->present;
}

static void arm(struct debugger *d, uint64_t id)
{
    struct warp_view warp;
    d->is_armed = view_warp(d, id, &warp);
    if (d->is_armed)
        breakpoints_arm(d, &warp);
}

/* The heddle command ends the rest of the run. */
static void end_process(const struct debugger *d)
{
    if (d->gpu->is_replay)
        history_end_replay();
    raise(SIGKILL);
}

/* False if the command has gone, or has not found the finding worth a stop. */
static bool converse(struct debugger *d, const struct stop_event *stop, bool may_be_known)
{
    struct bytes answer = {0};
    fflush(stdout);
    int connection = connection_connect(d->gpu->setup.debug_folder);
    if (may_be_known)
        connection_send(connection, MESSAGE_FINDING, "");
    bool stops = connection >= 0 &&
                 (!may_be_known || (connection_receive(connection, &answer) && answer.size));
    bytes_free(&answer);
    if (stops) {
        d->session->is_interrupted = false;
        enum command_outcome outcome =
            (d->session->remote.is_on ? serve_gdb : serve_prompt)(d, connection, stop);
        d->session->is_over = outcome != COMMAND_MOVES;
        if (d->session->is_over)
            connection_send(connection, outcome == COMMAND_RUNS ? MESSAGE_RESTART : MESSAGE_QUIT,
                            "");
    }
    close(connection);
    return stops;
}

/* `step 3` is three steps, unless something else ends one. */
static bool repeats_motion(struct debugger *d, const struct stop_event *stop)
{
    struct motion motion = d->session->motion;
    if (!motion.repeats || stop->reason != HAS_ARRIVED || stop->message[0])
        return false;
    motion_start(d, motion.kind, motion.is_reverse);
    d->session->motion.repeats = motion.repeats - 1;
    return true;
}

/* A finding stands in the way of whoever comes back from the past. */
static void stand(struct debugger *d, struct stop_event stop, bool may_be_known)
{
    struct focus before = d->focus;
    for (;; may_be_known = false) {
        d->focus = stop.focus;
        d->frame = d->next_listed = 0;
        if (!repeats_motion(d, &stop) && !converse(d, &stop, may_be_known)) {
            d->focus = before;
            d->session->motion.is_reverse = false;
            return;
        }
        bool is_reverse = d->session->motion.is_reverse && !d->session->is_over;
        bool has_returned = !is_reverse || history_go_back(d);
        if (d->session->is_over)
            end_process(d);
        if (has_returned && (!is_reverse || d->is_in_tick))
            break;
        stop.reason = has_returned ? stop.reason : AT_START_OF_HISTORY;
        snprintf(stop.message, sizeof stop.message, "%s",
                 has_returned ? "Back at the error."
                              : "This launch cannot be replayed from before here.");
    }
    arm(d, d->focus.warp);
}

/* Within a launch that is being stepped, or in a search, the other warps just run. */
static bool finds_stop(struct debugger *d, const struct warp_view *warp, struct stop_event *stop)
{
    const struct motion *motion = &d->session->motion;
    stop->reason = HAS_ARRIVED;
    stop->clock = d->gates.clock;
    stop->breakpoint = NULL;
    stop->message[0] = '\0';
    if (d->session->is_interrupted && !motion->is_reverse) {
        stop->reason = WAS_INTERRUPTED;
        stop->focus = first_lane_of(warp);
        return true;
    }
    bool may_break = motion->kind < BY_LINE ||
                     (motion->kind != PAST_INSTRUCTION && motion->focus.warp == warp->id);
    return watchpoint_is_hit(d, warp, stop) || (may_break && breakpoint_is_hit(d, warp, stop)) ||
           motion_ends(d, warp, stop);
}

/* True if it is to stand, and has the stop for that. */
static bool tick_in_replay(struct debugger *d, const struct warp_view *warp,
                           struct stop_event *stop)
{
    struct replay_order *order = &d->session->replay;
    if (d->gates.clock >= (order->is_search ? order->until : order->present))
        history_end_replay();
    if (is_on_way_back(d)) {
        *stop = order->found;
        if (stop->reason == AT_START_OF_HISTORY)
            stop->focus = first_lane_of(warp);
        return order->has_arrived = d->gates.clock == order->found.clock;
    }
    if (!finds_stop(d, warp, stop))
        return false;
    order->has_found |= order->is_search;
    order->found = *stop;
    return !order->is_search;
}

/* A replay finds the breakpoints as they are then. */
static void keep_history(struct debugger *d)
{
    history_keep(d);
    if (!d->gpu->is_replay)
        return;
    d->history.count = 0;
    arm(d, d->tick.warp);
}

static void take_first_tick(struct debugger *d)
{
    arm(d, d->tick.warp);
    history_begin(&d->history, d->is_watching || d->session->motion.kind != TO_BREAKPOINT ||
                                   memchr(d->gates.is_open, true, sizeof d->gates.is_open));
}

/* A launch without a snapshot gets one at its first stop. After a stop that was another warp's,
 * this tick has yet to be looked at. */
OUTLINE void take_tick(struct debugger *d)
{
    struct warp_view warp;
    struct stop_event stop;
    if (!d->gates.clock)
        take_first_tick(d);
    else if (!d->is_armed)
        arm(d, d->tick.warp);
    if (d->history.is_due)
        keep_history(d);
    while (view_warp(d, d->tick.warp, &warp) &&
           (d->gpu->is_replay ? tick_in_replay(d, &warp, &stop) : finds_stop(d, &warp, &stop))) {
        if (!d->history.count && !d->gpu->is_replay) {
            keep_history(d);
            if (d->gpu->is_replay)
                continue;
        }
        stand(d, stop, false);
        if (stop.focus.warp == warp.id)
            break;
    }
    set_alarm(d);
}

static void on_access(void *state, const struct access_event *event)
{
    struct debugger *d = state;
    if (d->is_watching && (event->kind == ACCESS_KIND_WRITE || event->kind == ACCESS_KIND_ATOMIC))
        watchpoints_note_write(d, event);
}

static void note_write(struct debugger *d, const struct timeslice *timeslice)
{
    const struct lir_inst *inst =
        lir_skip_probes(timeslice->layout->program, timeslice->warp->last_inst);
    uint32_t addresses[LIR_MAX_LANES], offset = lir_kind_of(inst) == LIR_KIND_STORE ? inst->imm : 0;
    uint64_t lanes = timeslice->warp->mask & low_bits(d->gpu->setup.machine->lanes);
    EACH_LANE (lane, lanes)
        addresses[lane] = (uint32_t)timeslice_read(timeslice, inst->operand[0], lane) + offset;
    watchpoints_note_write(d, &(struct access_event){timeslice, ACCESS_KIND_WRITE, lanes, addresses,
                                                     lir_access_size(inst->op)});
}

/* The host's floating-point flags may be the guest's. */
static bool probe(void *state, const struct lir_call *call, struct timeslice *timeslice)
{
    struct debugger *d = state;
    if (!call->gate && call->helper == AT_WRITE) {
        if (d->is_watching)
            note_write(d, timeslice);
        return true;
    }
    d->previous = d->tick;
    d->tick = (struct tick){d->gates.clock, d->inspector->warp_in(timeslice),
                            d->inspector->point_in(timeslice, call)};
    if (UNLIKELY(!gate_is_shut(&d->gates, d->tick.point + 1)) && d->is_running) {
        fenv_t guests; /* with its flags and its rounding */
        fegetenv(&guests);
        fesetenv(FE_DFL_ENV);
        d->is_in_tick = true;
        take_tick(d);
        d->is_in_tick = false;
        fesetenv(&guests);
    }
    d->gates.clock++;
    return true;
}

/* Its probe comes before the checker's, which already takes the instruction's result for set. */
static void instrument(void *state, struct probes *probes)
{
    const struct debugger *d = state;
    const struct lir_program *program = probes->program;
    if (d->inspector->claim) {
        d->inspector->claim(probes);
        return;
    }
    EACH (block, program->blocks)
        for (uint32_t op = block->first, start = op, last_guest = 0;
             op < block->first + block->count; op++) {
            const struct lir_inst *inst = &program->insts.at[op];
            if (lir_starts_guest(inst, &last_guest))
                probe_add(probes, start, AT_INSTRUCTION);
            if (lir_is_access(inst) && lir_kind_of(inst) != LIR_KIND_LOAD) {
                probe_add(probes, op, AT_WRITE);
                probe_read(probes, inst->operand[0]);
            }
            start = lir_is_probe(program, inst) ? start : op + 1;
        }
}

/* Between ticks. */
static void stand_within(struct debugger *d, struct stop_event stop, bool may_be_known)
{
    fexcept_t flags;
    fegetexceptflag(&flags, FE_ALL_EXCEPT);
    stand(d, stop, may_be_known);
    set_alarm(d);
    fesetexceptflag(&flags, FE_ALL_EXCEPT);
}

/* Only the command knows whether it is an error, and new, and not suppressed. */
static void on_finding(void *state, const struct finding *finding)
{
    struct debugger *d = state;
    if (d->is_running && !d->session->is_detached)
        stand_within(d, (struct stop_event){AT_FINDING, .focus = focus_of_finding(d, finding)},
                     true);
}

static void stand_at_fault(void *state, const struct finding *finding)
{
    struct debugger *d = state;
    struct stop_event stop = {AT_FINDING, .focus = focus_of_finding(d, finding)};
    struct bytes text = {0};
    finding_describe(finding, &text);
    snprintf(stop.message, sizeof stop.message, "The launch has faulted: %s", bytes_text(&text));
    bytes_free(&text);
    stand_within(d, stop, false);
}

/* The target reports it again, to the launcher, once the launch is gone. */
static void look_at_fault(struct debugger *d)
{
    struct gpu_setup *setup = &d->gpu->setup, own = *setup;
    setup->report = stand_at_fault;
    setup->context = d;
    d->inspector->report_fault(d->gpu);
    *setup = own;
}

static void on_pause(void *state, enum run_state how)
{
    struct debugger *d = state;
    if (d->gpu->is_replay && how != RUN_PAUSED)
        history_end_replay();
    if (!d->is_running || d->session->is_detached)
        return;
    d->is_running = how == RUN_PAUSED;
    if (how == RUN_FAULTED && d->inspector->report_fault)
        look_at_fault(d);
    bool has_no_ticks = d->clock_at_pause == d->gates.clock && !d->gates.alarm;
    if (d->is_running && d->session->is_interrupted && has_no_ticks)
        stand_within(d,
                     (struct stop_event){WAS_INTERRUPTED,
                                         .focus = focus_of_finding(d, &(struct finding){0})},
                     false);
    d->clock_at_pause = d->gates.clock;
    if (!d->gpu->is_replay)
        history_plan(&d->history);
    set_alarm(d);
}

static void begin_launch(void *state)
{
    struct debugger *d = state;
    d->is_running = !d->gpu->is_muted && !d->session->is_detached;
    d->is_armed = false;
    d->gates.clock = 0;
    d->gates.alarm = d->is_running ? 0 : UINT64_MAX;
    d->tick = (struct tick){UINT64_MAX - 1, UINT64_MAX};
}

/* A step out of a launch leads into the next. */
static void end_launch(void *state, struct launch_record *record)
{
    (void)record;
    struct debugger *d = state;
    struct motion *motion = &d->session->motion;
    d->is_running = false;
    history_drop(&d->history);
    if (motion->kind >= BY_LINE)
        *motion = (struct motion){TO_ANY_STATEMENT};
    EACH_BREAKPOINT (each, d->session)
        each->number = each->is_of_warp ? 0 : each->number;
}

static void *open_debugger(struct gpu *gpu)
{
    struct session *session = session_join(gpu->setup.debug_folder);
    if (!session) {
        diag_set(&gpu->refusal, "cannot join the debugger in %s: %m", gpu->setup.debug_folder);
        return NULL;
    }
    struct debugger *d = calloc(1, sizeof *d);
    if (!d) {
        session_leave(session);
        return NULL;
    }
    d->gpu = gpu;
    d->inspector = gpu->target->inspector;
    d->session = session;
    d->gates.alarm = UINT64_MAX;
    return d;
}

static void close_debugger(void *state)
{
    struct debugger *d = state;
    history_drop(&d->history);
    breakpoints_close(d);
    ARRAY_FREE(d->frames);
    session_leave(d->session);
    free(d);
}

const struct tool debugger = {
    .needs = NEEDS_ONE_THREAD,
    .open = open_debugger,
    .close = close_debugger,
    .launch_begin = begin_launch,
    .launch_end = end_launch,
    .instrument = instrument,
    .probe = probe,
    .access = on_access,
    .finding = on_finding,
    .pause = on_pause,
};
