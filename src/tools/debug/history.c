/* Going back in a launch, by replay from snapshots.
 *
 * A snapshot is a fork of the process that waits, so it holds the GPU and its checker exactly, at
 * the price of the pages that change. For each replay it forks again. The real process stays at the
 * present meanwhile, and goes on once a replay has caught up with it. So the host program never
 * notices. */
#include "base/file.h"
#include "tools/debug/state.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Snapshots may take a twentieth of the time, and this much more. Launches that are likely to stop
 * have as much again, so that thousands of others cannot use it up. */
static const uint64_t FREE_TIME = 20 * MILLISECOND, FIRST_PERIOD = SECOND / 2;

static bool send_byte(int socket)
{
    return send(socket, "", 1, MSG_NOSIGNAL) == 1;
}

static bool await_byte(int socket)
{
    return TEMP_FAILURE_RETRY(read(socket, &(char){0}, 1)) == 1;
}

/* Most of a device's memory has never been touched. */
static bool make_private(char *start, size_t size)
{
    size_t page = (size_t)getpagesize();
    unsigned char *is_there = malloc(size / page);
    char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    bool is_copied = is_there && copy != MAP_FAILED && mincore(start, size, is_there) == 0;
    for (size_t i = 0; is_copied && i < size / page; i++)
        if (is_there[i] & 1)
            memcpy(copy + i * page, start + i * page, page);
    free(is_there);
    return is_copied && mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start;
}

/* A fork still shares buffers and the journal with the real process. */
static bool stop_sharing(const struct session *session)
{
    struct bytes maps = {0};
    bool is_private = file_read("/proc/self/maps", &maps);
    for (char *line = maps.data; is_private && *line; line = strchr(line, '\n') + 1) {
        char *start, *end, rights[5];
        if (sscanf(line, "%p-%p %4s", (void **)&start, (void **)&end, rights) == 3 &&
            same_text(rights, "rw-s") && start != (const char *)session)
            is_private = make_private(start, (size_t)(end - start));
    }
    bytes_free(&maps);
    return is_private;
}

/* It gets no signal, holds no file of the program's open, and prints nothing. Returns the socket's
 * new number. */
static int withdraw(int socket)
{
    enum { OWN = STDERR_FILENO + 1 };
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    dup2(socket, OWN);
    close_range(OWN + 1, UINT_MAX, 0);
    int null = open("/dev/null", O_RDWR);
    for (int stream = 0; null >= 0 && stream < OWN; stream++)
        dup2(null, stream);
    return OWN;
}

/* Returns in each replay. */
static void serve_replays(struct debugger *d, int socket)
{
    socket = withdraw(socket);
    for (bool is_ready = stop_sharing(d->session);
         is_ready && send_byte(socket) && await_byte(socket);) {
        pid_t replay = _Fork();
        if (!replay) {
            close(socket);
            d->gpu->is_replay = true;
            return;
        }
        is_ready = replay > 0;
        waitpid(replay, NULL, 0);
    }
    _exit(0);
}

/* Keeps the first and every second, and takes new ones half as often. */
static void thin_out(struct history *history)
{
    for (uint32_t i = 1; i < history->count; i++)
        if (i % 2)
            close(history->at[i].socket);
        else
            history->at[i / 2] = history->at[i];
    history->count /= 2;
    history->period *= 2;
}

/* _Fork leaves out the handlers of the host program and its libraries, whose locks we may hold. And
 * a grandchild is none for the host to wait for. */
void history_keep(struct debugger *d)
{
    struct history *history = &d->history;
    uint64_t start = now();
    int sockets[2];
    history->is_due = false;
    if (history->count == COUNT_OF(history->at))
        thin_out(history);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return;
    pthread_mutex_lock(&d->gpu->setup.memory->lock);
    pid_t child = _Fork();
    pthread_mutex_unlock(&d->gpu->setup.memory->lock);
    if (!child) {
        if (_Fork())
            _exit(0);
        close(sockets[0]);
        serve_replays(d, sockets[1]);
        return;
    }
    close(sockets[1]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    if (await_byte(sockets[0]))
        history->at[history->count++] = (struct snapshot_process){d->gates.clock, sockets[0]};
    else
        close(sockets[0]);
    history->time_spent[history->is_stop_likely] += now() - start;
    history->next_time = now() + history->period;
}

void history_plan(struct history *history)
{
    uint64_t time = now(), allowed = FREE_TIME + (time - history->start_time) / 20;
    history->is_due =
        time >= history->next_time && history->time_spent[history->is_stop_likely] <= allowed;
}

void history_begin(struct history *history, bool is_stop_likely)
{
    history->start_time = history->start_time ? history->start_time : now();
    history->is_stop_likely = is_stop_likely;
    history->period = FIRST_PERIOD;
    history->next_time = 0;
    history_plan(history);
}

void history_drop(struct history *history)
{
    while (history->count)
        close(history->at[--history->count].socket);
}

static void replay_from(const struct snapshot_process *snapshot)
{
    if (send_byte(snapshot->socket))
        await_byte(snapshot->socket);
}

/* Leaves the last stop before the order's `until` as what it has found, and returns the snapshot
 * that leads there. A stretch takes in the first tick of the next, where a change may show. */
static const struct snapshot_process *search(struct debugger *d)
{
    struct replay_order *order = &d->session->replay;
    const struct snapshot_process *snapshot = d->history.at + d->history.count;
    struct motion motion = d->session->motion;
    order->is_search = true;
    order->has_found = false;
    while (!order->has_found && snapshot-- > d->history.at) {
        if (snapshot->clock >= order->until)
            continue;
        d->session->motion = motion;
        replay_from(snapshot);
        order->until = snapshot->clock + 1;
    }
    if (order->has_found)
        return snapshot;
    order->found = (struct stop_event){AT_START_OF_HISTORY, d->history.at->clock, motion.focus};
    return d->history.at;
}

bool history_go_back(struct debugger *d)
{
    struct replay_order *order = &d->session->replay;
    order->until = d->gates.clock;
    if (d->gpu->is_replay)
        history_end_replay();
    order->present = d->gates.clock + d->is_in_tick;
    while (d->session->motion.is_reverse && !d->session->is_over) {
        order->has_arrived = false;
        if (d->history.count) {
            const struct snapshot_process *snapshot = search(d);
            order->is_search = false;
            replay_from(snapshot);
        }
        if (!order->has_arrived)
            return false;
    }
    return true;
}

void history_end_replay(void)
{
    _exit(0);
}
