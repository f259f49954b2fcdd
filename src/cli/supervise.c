#include "cli/supervise.h"

#include "base/child.h"
#include "cli/output.h"
#include "cli/sidecar.h"
#include "engine/native/exit_wait.h"
#include "report/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct timespec POLL_PERIOD = {.tv_nsec = 100 * MILLISECOND};
static const double SECONDS_BEFORE_PROGRESS = 0.5;
static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
/* What these and the real-time signals mean is up to the command. */
static const int OTHER_SIGNALS[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF,
                                    SIGXCPU, SIGABRT, SIGIO,   SIGPWR,    SIGWINCH};
enum { TICK_SIGNAL = SIGURG };

/* How long processes that have a device may outlive the command; longer if they are to stop. */
static const uint64_t GRACE = SECOND, GRACE_AFTER_SIGNAL = 10 * SECOND;

static volatile sig_atomic_t was_told_to_end, last_signal;

/* As this process was started, which is how each child starts. */
static struct {
    bool is_known;
    sigset_t mask, ignored;
} inherited;

static void show_findings(struct report *report, bool *has_progress_line)
{
    EACH_ITEM (finding, report->findings.unshown) {
        terminal_show_progress(NULL, has_progress_line);
        terminal_print_finding(finding);
    }
    json_array_clear(report->findings.unshown);
}

bool supervise_show_news(struct report *report)
{
    bool has_error = false;
    report_update(report);
    EACH_ITEM (finding, report->findings.unshown)
        has_error |= same_text(json_text_at(finding, "severity"), "error");
    show_findings(report, &(bool){false});
    return has_error;
}

static void show_progress(const struct report *report, bool *has_progress_line)
{
    json_t *launches = report_live_launches(report);
    const json_t *launch = json_array_get(launches, 0);
    bool is_long = json_number_value(json_object_get(launch, "seconds")) >= SECONDS_BEFORE_PROGRESS;
    terminal_show_progress(is_long ? launch : NULL, has_progress_line);
    json_decref(launches);
}

/* One that is ignored, as under nohup, stays so. */
static sigset_t ending_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++) {
        struct sigaction action;
        sigaction(ENDING_SIGNALS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(&set, ENDING_SIGNALS[i]);
    }
    return set;
}

static sigset_t watched_signals(void)
{
    sigset_t set = ending_signals();
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(OTHER_SIGNALS); i++)
        sigaddset(&set, OTHER_SIGNALS[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

static bool is_ending(int number)
{
    sigset_t ending = ending_signals();
    return number && sigismember(&ending, number);
}

/* A signal to our whole group, as from the terminal, has reached the child already. Many programs
 * take a second one for an order to skip their clean-up. */
static void pass_on(const struct report *report, pid_t child, struct sidecar witness, int number)
{
    bool has_reached_child =
        signal_witness_confirms(witness, number) && getpgid(child) == getpgrp();
    if (is_ending(number))
        report_ask_to_stop(report);
    if (!has_reached_child)
        kill(child, number);
}

static void note_inheritance(void)
{
    struct sigaction action;
    if (inherited.is_known)
        return;
    inherited.is_known = true;
    sigprocmask(SIG_BLOCK, NULL, &inherited.mask);
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&inherited.ignored, number);
}

static void restore_inheritance(void)
{
    sigset_t changed = ending_signals();
    sigaddset(&changed, SIGPIPE);
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&changed, number) && !sigismember(&inherited.ignored, number))
            signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
}

sigset_t supervise_hold_signals(void)
{
    note_inheritance();
    signal(SIGCHLD, SIG_DFL);
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, NULL);
    return inherited.mask;
}

bool supervise_is_told_to_end(void)
{
    sigset_t waiting, ending = ending_signals();
    sigpending(&waiting);
    sigandset(&waiting, &waiting, &ending);
    return was_told_to_end || !sigisemptyset(&waiting);
}

/* The write that waits for it starts again, and fails as on a closed stream. */
static void drop_if_stuck(int stream)
{
    if (stream < 0 || poll(&(struct pollfd){stream, POLLOUT}, 1, (int)(GRACE / MILLISECOND)) != 0)
        return;
    int dead_end = open("/", O_PATH | O_CLOEXEC);
    if (dead_end < 0)
        return;
    dup2(dead_end, stream);
    close(dead_end);
}

static void drop_stuck_streams(int number)
{
    (void)number;
    int error = errno;
    if (supervise_is_told_to_end()) {
        drop_if_stuck(STDERR_FILENO);
        drop_if_stuck(output_busy_descriptor());
    }
    errno = error;
}

/* A stream that is closed, full or unread must keep us neither from passing a signal on, nor from
 * writing the reports. */
static void distrust_streams(void)
{
    signal(SIGPIPE, SIG_IGN);
    struct sigaction action = {.sa_handler = drop_stuck_streams, .sa_flags = SA_RESTART};
    struct sigevent tick = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = TICK_SIGNAL};
    timer_t timer;
    sigaction(TICK_SIGNAL, &action, NULL);
    if (timer_create(CLOCK_MONOTONIC, &tick, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){{.tv_sec = 1}, {.tv_sec = 1}}, NULL);
}

static void note_ending_signal(int number)
{
    last_signal = number;
    was_told_to_end = true;
}

/* The report is still to be written, but to a pipe that may never have a reader. */
static void let_signals_interrupt(void)
{
    sigset_t ending = ending_signals();
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (sigismember(&ending, ENDING_SIGNALS[i]))
            sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = note_ending_signal},
                      NULL);
    sigprocmask(SIG_UNBLOCK, &ending, NULL);
}

struct signal_window supervise_open_window(void)
{
    struct signal_window window;
    note_inheritance();
    sigprocmask(SIG_BLOCK, NULL, &window.mask);
    last_signal = 0;
    let_signals_interrupt();
    return window;
}

/* SIGINT is the attendant's, and ends nothing. */
int supervise_close_window(const struct signal_window *window)
{
    sigprocmask(SIG_SETMASK, &window->mask, NULL);
    was_told_to_end = last_signal && last_signal != SIGINT;
    return last_signal;
}

/* Waits for a signal that is meant for the command, and returns it or 0. */
static int take_signal(const struct timespec *patience)
{
    sigset_t watched = watched_signals();
    int number = sigtimedwait(&watched, NULL, patience);
    return number < 0 || number == SIGCHLD ? 0 : number;
}

static int await_signal(void)
{
    int number = take_signal(&POLL_PERIOD);
    was_told_to_end |= is_ending(number);
    return number;
}

/* For the processes that have a device and outlive the command. */
static void await_writers(const struct report *report)
{
    uint64_t end = now() + (was_told_to_end ? GRACE_AFTER_SIGNAL : GRACE);
    for (;;) {
        if (was_told_to_end)
            report_ask_to_stop_for_good(report);
        if (!report_has_writers(report) || now() >= end)
            return;
        if (is_ending(await_signal()))
            end = MIN(end, now() + GRACE);
    }
}

static void follow_alone(const struct supervision *how, pid_t child, struct sidecar witness,
                         bool *has_progress_line)
{
    int number = await_signal();
    if (number)
        pass_on(how->report, child, witness, number);
    report_update(how->report);
    show_findings(how->report, has_progress_line);
    if (how->shows_progress)
        show_progress(how->report, has_progress_line);
}

static void follow_attended(const struct supervision *how, pid_t child)
{
    struct attendant *attendant = how->attendant;
    if (!attendant->has_cut_short)
        attendant->attend(attendant, how->report);
    int number =
        take_signal(&(struct timespec){.tv_nsec = attendant->has_cut_short ? MILLISECOND : 0});
    if (number == SIGINT)
        attendant->interrupt(attendant);
    else if (is_ending(number))
        attendant->has_cut_short = true;
    else if (number)
        kill(child, number);
    if (attendant->has_cut_short) {
        report_ask_to_stop_for_good(how->report);
        kill(child, SIGKILL);
    }
}

static int follow(const struct supervision *how, pid_t child)
{
    bool has_progress_line = false;
    struct sidecar witness = signal_witness_start();
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0)
        if (how->attendant)
            follow_attended(how, child);
        else
            follow_alone(how, child, witness, &has_progress_line);
    sidecar_kill(witness);
    await_writers(how->report);
    report_finish(how->report);
    terminal_show_progress(NULL, &has_progress_line);
    if (!how->attendant || !how->attendant->has_cut_short)
        show_findings(how->report, &has_progress_line);
    return status;
}

int supervise(const struct supervision *how, child_main *main, void *context)
{
    pid_t child = fork_dependent(SIGKILL);
    if (child < 0)
        return -1;
    if (child == 0) {
        setenv(TEMPORARY_VARIABLE, how->report->folder.text, true);
        restore_inheritance();
        if (how->attendant)
            how->attendant->prepare_child(how->attendant);
        int status = main(context);
        exit_wait();
        _exit(status);
    }

    distrust_streams();
    int status = follow(how, child);
    let_signals_interrupt();
    return status;
}
