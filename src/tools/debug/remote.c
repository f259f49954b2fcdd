/* GDB's remote protocol, in which each lane is a thread. The heddle command does the framing.
 *
 * GDB tests the condition of a breakpoint for the thread that has hit it, and then steps that one
 * past it, which moves its whole warp. So the other lanes are held: their registers are kept, and
 * they show those and report their own hits before the program goes on. */
#include "tools/debug/state.h"

#include <inttypes.h>
#include <stdio.h>

enum { SIGNAL_INTERRUPT = 2, SIGNAL_TRAP = 5, SIGNAL_SEGMENTATION = 11, LARGEST_READ = 2048 };

struct server {
    struct debugger *d;
    struct remote_state *state;
    uint32_t lanes;
    bool is_on_breakpoint; /* the warp of the stop, when it came */
    uint64_t stopped_warp, reported;
    struct bytes reply;
    enum command_outcome outcome;
};

static uint64_t thread_of(const struct server *s, struct focus focus)
{
    return focus.warp * s->lanes + focus.lane + 1;
}

static struct focus lane_of(const struct server *s, uint64_t thread)
{
    return (struct focus){(thread - 1) / s->lanes, (uint32_t)((thread - 1) % s->lanes)};
}

/* "0" and "-1" stand for any. */
static uint64_t read_thread(const struct server *s, const char *text)
{
    uint64_t thread = text[0] == '-' ? 0 : strtoull(text, NULL, 16);
    return thread ? thread : thread_of(s, s->d->focus);
}

static void add_hex(struct bytes *out, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes_printf(out, "%02x", ((const uint8_t *)data)[i]);
}

static void report(struct server *s, struct focus focus, int signal)
{
    s->d->focus = focus;
    s->state->thread = thread_of(s, focus);
    bytes_printf(&s->reply, "T%02xthread:%" PRIx64 ";", signal, s->state->thread);
}

/* Without the reason, GDB takes the hit of one that it has just removed for a signal. */
static void report_breakpoint(struct server *s, struct focus focus)
{
    report(s, focus, SIGNAL_TRAP);
    bytes_append_text(&s->reply, "swbreak:;");
}

static void report_stop(struct server *s, const struct stop_event *stop)
{
    if (stop->reason == AT_BREAKPOINT) {
        report_breakpoint(s, stop->focus);
        return;
    }
    report(s, stop->focus,
           stop->reason == AT_FINDING        ? SIGNAL_SEGMENTATION
           : stop->reason == WAS_INTERRUPTED ? SIGNAL_INTERRUPT
                                             : SIGNAL_TRAP);
    if (stop->reason == AT_WATCHPOINT)
        bytes_printf(&s->reply, "watch:%" PRIx64 ";", stop->breakpoint->address);
    if (stop->reason == AT_START_OF_HISTORY)
        bytes_append_text(&s->reply, "replaylog:begin;");
}

struct register_file {
    uint64_t (*rows)[MOST_GDB_REGISTERS]; /* by lane */
    uint8_t sizes[MOST_GDB_REGISTERS];
    uint32_t lanes, count;
};

/* GDB takes a float from the box of a double. */
static void take_register(void *context, const struct named_values *found)
{
    struct register_file *file = context;
    for (uint32_t lane = 0; lane < file->lanes; lane++)
        file->rows[lane][file->count] = found->values.bits[lane];
    file->sizes[file->count++] =
        found->values.type->kind == TYPE_REAL ? 8 : (uint8_t)found->values.type->size;
}

static struct register_file read_registers(const struct server *s, const struct warp_view *warp,
                                           uint64_t rows[][MOST_GDB_REGISTERS])
{
    struct register_file file = {rows, .lanes = s->lanes};
    s->d->inspector->read_registers(
        s->d->gpu, &(struct value_query){warp, low_bits(s->lanes), NULL, take_register, &file});
    return file;
}

/* The oldest that keeps the lane back, or NULL. */
static struct held_hit *hit_holding(const struct server *s, struct focus focus)
{
    for (struct held_hit *hit = s->state->held; hit < s->state->held + s->state->held_count; hit++)
        if (hit->warp == focus.warp && (hit->unreported | hit->shown) >> focus.lane & 1)
            return hit;
    return NULL;
}

static void send_registers(struct server *s, const char *argument)
{
    (void)argument;
    uint64_t rows[MOST_GDB_LANES][MOST_GDB_REGISTERS];
    struct focus focus = lane_of(s, s->state->thread);
    struct warp_view warp;
    if (!view_warp(s->d, focus.warp, &warp)) {
        bytes_append_text(&s->reply, "E01");
        return;
    }
    struct register_file file = read_registers(s, &warp, rows);
    const struct held_hit *hit = hit_holding(s, focus);
    for (uint32_t i = 0; i < file.count; i++)
        add_hex(&s->reply, hit ? &hit->registers[focus.lane][i] : &rows[focus.lane][i],
                file.sizes[i]);
}

static void send_memory(struct server *s, const char *argument)
{
    char *end;
    uint8_t data[LARGEST_READ], unset[LARGEST_READ];
    struct focus focus = lane_of(s, s->state->thread);
    struct warp_view warp;
    struct peek peek = {view_warp(s->d, focus.warp, &warp) ? &warp : NULL, focus.lane,
                        strtoull(argument, &end, 16), .data = data, unset};
    uint64_t size = *end ? strtoull(end + 1, NULL, 16) : 0;
    peek.size = (uint32_t)MIN(size, sizeof data);
    if (s->d->inspector->peek(s->d->gpu, &peek))
        add_hex(&s->reply, data, peek.size);
    else
        bytes_append_text(&s->reply, "E01");
}

static void send_description(struct server *s, const char *argument)
{
    char *end;
    struct bytes xml = {0};
    s->d->inspector->describe_for_gdb(s->d->gpu, &xml);
    size_t first = strtoul(argument, &end, 16), size = *end ? strtoul(end + 1, NULL, 16) : 0;
    first = MIN(first, xml.size);
    size = MIN(size, xml.size - first);
    bytes_printf(&s->reply, "%c%.*s", first + size < xml.size ? 'm' : 'l', (int)size,
                 bytes_text(&xml) + first);
    bytes_free(&xml);
}

static void send_threads(struct server *s, const char *argument)
{
    (void)argument;
    warp_list warps = {0};
    s->d->inspector->list_warps(s->d->gpu, &warps);
    EACH (id, warps)
        for (uint32_t lane = 0; lane < s->lanes; lane++)
            bytes_printf(&s->reply, "%c%" PRIx64, s->reply.size ? ',' : 'm',
                         thread_of(s, (struct focus){*id, lane}));
    bytes_append_text(&s->reply, warps.count ? "" : "l");
    ARRAY_FREE(warps);
}

static void describe_thread(struct server *s, const char *argument)
{
    struct focus focus = lane_of(s, read_thread(s, argument));
    struct warp_view warp;
    struct bytes text = {0};
    if (view_warp(s->d, focus.warp, &warp)) {
        describe_lane(s->d, &warp, focus.lane, &text);
        bytes_append_text(&text, warp.mask >> focus.lane & 1 ? "" : ", inactive");
    }
    add_hex(&s->reply, text.data, text.size);
    bytes_free(&text);
}

static void test_thread(struct server *s, const char *argument)
{
    bool is_alive =
        view_warp(s->d, lane_of(s, read_thread(s, argument)).warp, &(struct warp_view){0});
    bytes_append_text(&s->reply, is_alive ? "OK" : "E01");
}

static void choose_thread(struct server *s, const char *argument)
{
    *(argument[0] == 'g' ? &s->state->thread : &s->state->stepped_thread) =
        read_thread(s, argument + (argument[0] != '\0'));
    bytes_append_text(&s->reply, "OK");
}

static void send_stop(struct server *s, const char *argument)
{
    (void)argument;
    report(s, s->d->focus, SIGNAL_TRAP);
}

static void send_thread(struct server *s, const char *argument)
{
    (void)argument;
    bytes_printf(&s->reply, "QC%" PRIx64, s->state->thread);
}

/* TYPE,ADDRESS,SIZE. False for the types that watch reads. */
static bool read_breakpoint(const struct server *s, const char *text, struct breakpoint *read)
{
    char *end;
    if (text[0] < '0' || text[0] > '2' || text[1] != ',')
        return false;
    *read = (struct breakpoint){.kind = text[0] == '2' ? ON_MEMORY : AT_PLACE,
                                .address = strtoull(text + 2, &end, 16)};
    uint64_t size = *end ? strtoull(end + 1, NULL, 16) : 0;
    uint8_t room[2];
    read->size = (uint32_t)MIN(size, MOST_WATCHED_BYTES + UINT64_C(1));
    read->warp = lane_of(s, s->state->thread).warp;
    read->is_of_warp = read->kind == ON_MEMORY &&
                       !s->d->inspector->peek(
                           s->d->gpu, &(struct peek){NULL, 0, read->address, 1, room, room + 1});
    snprintf(read->text, sizeof read->text, "*0x%" PRIx64, read->address);
    return true;
}

static void insert_breakpoint(struct server *s, const char *argument)
{
    struct breakpoint wanted;
    if (!read_breakpoint(s, argument, &wanted))
        return;
    struct breakpoint *added = wanted.size <= MOST_WATCHED_BYTES
                                   ? session_add_breakpoint(s->d->session, &(struct diag){0})
                                   : NULL;
    if (added) {
        wanted.number = added->number;
        *added = wanted;
    }
    bytes_append_text(&s->reply, added ? "OK" : "E01");
}

static void remove_breakpoint(struct server *s, const char *argument)
{
    struct breakpoint wanted;
    if (!read_breakpoint(s, argument, &wanted))
        return;
    EACH_BREAKPOINT (each, s->d->session)
        if (each->kind == wanted.kind && each->address == wanted.address) {
            each->number = 0;
            break;
        }
    bytes_append_text(&s->reply, "OK");
}

static bool has_breakpoint(struct session *session, uint32_t point)
{
    EACH_BREAKPOINT (each, session)
        if (each->kind == AT_PLACE && (uint32_t)each->address == point)
            return true;
    return false;
}

/* A step from anywhere else is the user's, who has left the hits behind. */
static void hold_other_lanes(struct server *s, struct focus stepped)
{
    struct warp_view warp;
    if (!s->is_on_breakpoint || !view_warp(s->d, s->stopped_warp, &warp) ||
        s->state->held_count == MOST_HELD) {
        s->state->held_count = 0;
        return;
    }
    struct held_hit *hit = &s->state->held[s->state->held_count++];
    hit->warp = warp.id;
    hit->point = warp.point;
    hit->shown = 0;
    hit->unreported =
        warp.mask & ~s->reported & ~(stepped.warp == warp.id ? UINT64_C(1) << stepped.lane : 0);
    read_registers(s, &warp, hit->registers);
}

static void go(struct server *s, enum motion_kind kind, bool is_reverse)
{
    motion_start(s->d, kind, is_reverse);
    s->state->awaits_stop = true;
    s->outcome = COMMAND_MOVES;
}

/* A lane that is held only catches up with its warp. */
static void step(struct server *s, uint64_t thread, bool is_reverse)
{
    struct focus focus = lane_of(s, thread);
    struct held_hit *hit = hit_holding(s, focus);
    if (hit) {
        hit->unreported &= ~(UINT64_C(1) << focus.lane);
        hit->shown &= ~(UINT64_C(1) << focus.lane);
        report(s, focus, SIGNAL_TRAP);
        return;
    }
    hold_other_lanes(s, focus);
    s->d->focus = focus;
    go(s, is_reverse ? BY_INSTRUCTION : PAST_INSTRUCTION, is_reverse);
}

static void go_on(struct server *s, bool is_reverse)
{
    struct warp_view warp;
    for (struct held_hit *hit = s->state->held; hit < s->state->held + s->state->held_count;
         hit++) {
        hit->unreported = has_breakpoint(s->d->session, hit->point) ? hit->unreported : 0;
        hit->shown = hit->unreported & -hit->unreported;
        hit->unreported ^= hit->shown;
        if (hit->shown) {
            report_breakpoint(s, (struct focus){hit->warp, (uint32_t)__builtin_ctzll(hit->shown)});
            return;
        }
    }
    s->state->held_count = 0;
    bool may_hit = s->is_on_breakpoint && view_warp(s->d, s->stopped_warp, &warp) &&
                   has_breakpoint(s->d->session, warp.point);
    uint64_t left = may_hit ? warp.mask & ~s->reported : 0;
    s->reported |= left & -left;
    if (left)
        report_breakpoint(s, (struct focus){warp.id, (uint32_t)__builtin_ctzll(left)});
    else
        go(s, TO_BREAKPOINT, is_reverse);
}

/* The first action decides. One with a signal goes as one without. */
static void resume(struct server *s, const char *actions)
{
    const char *thread = actions + strcspn(actions, ":;");
    if (actions[0] == 's' || actions[0] == 'S')
        step(s, read_thread(s, *thread == ':' ? thread + 1 : "0"), false);
    else
        go_on(s, false);
}

static void go_back(struct server *s, const char *action)
{
    if (action[0] == 's')
        step(s, s->state->stepped_thread ? s->state->stepped_thread : s->state->thread, true);
    else
        go_on(s, true);
}

static void end_program(struct server *s, const char *argument)
{
    (void)argument;
    bytes_append_text(&s->reply, "OK");
    s->outcome = COMMAND_QUITS;
}

static void detach(struct server *s, const char *argument)
{
    (void)argument;
    struct session *session = s->d->session;
    memset(session->breakpoints, 0, sizeof session->breakpoints);
    session->is_detached = true;
    session->motion = (struct motion){TO_BREAKPOINT};
    bytes_append_text(&s->reply, "OK");
    s->outcome = COMMAND_MOVES;
}

/* Any other gets an empty reply, which says that it is unknown. */
static const struct packet {
    const char *start;
    void (*answer)(struct server *s, const char *argument);
    const char *reply;
} PACKETS[] = {
    {"qSupported", .reply = "PacketSize=1000;qXfer:features:read+;ReverseStep+;ReverseContinue+;"
                            "vContSupported+;QStartNoAckMode+;swbreak+"},
    {"qXfer:features:read:target.xml:", send_description},
    {"qfThreadInfo", send_threads},
    {"qsThreadInfo", .reply = "l"},
    {"qThreadExtraInfo,", describe_thread},
    {"qAttached", .reply = "0"},
    {"qCRC", .reply = ""},
    {"qC", send_thread},
    {"vCont?", .reply = "vCont;c;C;s;S"},
    {"vCont;", resume},
    {"vKill", end_program},
    {"?", send_stop},
    {"g", send_registers},
    {"m", send_memory},
    {"G", .reply = "E01"},
    {"M", .reply = "E01"},
    {"H", choose_thread},
    {"T", test_thread},
    {"Z", insert_breakpoint},
    {"z", remove_breakpoint},
    {"b", go_back},
    {"k", end_program},
    {"D", detach},
};

static void answer(struct server *s, const char *packet)
{
    const struct packet *known = PACKETS;
    while (known < PACKETS + COUNT_OF(PACKETS) && !starts_with(packet, known->start))
        known++;
    if (known == PACKETS + COUNT_OF(PACKETS))
        return;
    if (known->answer)
        known->answer(s, packet + strlen(known->start));
    else
        bytes_append_text(&s->reply, known->reply);
}

enum command_outcome serve_gdb(struct debugger *d, int connection, const struct stop_event *stop)
{
    struct server s = {d, &d->session->remote, d->gpu->setup.machine->lanes,
                       .stopped_warp = stop->focus.warp, UINT64_C(1) << stop->focus.lane};
    if (!d->inspector->describe_for_gdb)
        return (enum command_outcome)diag_print(
            COMMAND_QUITS, "GDB knows only Vortex's code, and %s is not that", d->gpu->job.name);
    struct warp_view warp;
    struct bytes packet = {0};
    s.is_on_breakpoint = view_warp(d, s.stopped_warp, &warp) && stop->reason <= AT_BREAKPOINT &&
                         has_breakpoint(d->session, warp.point);
    report_stop(&s, stop);
    for (bool has_reply = s.state->awaits_stop; s.outcome == COMMAND_STAYS; has_reply = true) {
        if (has_reply)
            connection_send(connection, MESSAGE_TEXT, bytes_text(&s.reply));
        s.state->awaits_stop = false;
        bytes_clear(&s.reply);
        connection_send(connection, MESSAGE_ASK, "");
        if (connection_receive(connection, &packet))
            answer(&s, bytes_text(&packet));
        else
            s.outcome = COMMAND_QUITS;
    }
    if (s.reply.size)
        connection_send(connection, MESSAGE_TEXT, bytes_text(&s.reply));
    bytes_free(&s.reply);
    bytes_free(&packet);
    return s.outcome;
}
