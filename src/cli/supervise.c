#include "cli/supervise.h"

#include "report/terminal.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct timespec POLL_PERIOD = {.tv_nsec = 100 * MILLISECOND};
static const double SECONDS_BEFORE_PROGRESS = 0.5;
static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* How long processes that have a device may outlive the command; longer if they are to stop. */
static const uint64_t GRACE = SECOND, GRACE_AFTER_SIGNAL = 10 * SECOND;

struct display {
    size_t findings_shown;
    bool has_progress_line;
};

static void show_findings(const struct report *report, struct display *display)
{
    for (; display->findings_shown < json_array_size(report->findings); display->findings_shown++) {
        terminal_show_progress(NULL, &display->has_progress_line);
        terminal_print_finding(json_array_get(report->findings, display->findings_shown));
    }
}

static void show_progress(const struct report *report, struct display *display)
{
    json_t *launches = report_live_launches(report);
    const json_t *launch = json_array_get(launches, 0);
    bool is_long = json_number_value(json_object_get(launch, "seconds")) >= SECONDS_BEFORE_PROGRESS;
    terminal_show_progress(is_long ? launch : NULL, &display->has_progress_line);
    json_decref(launches);
}

/* What comes from the terminal has reached the whole process group already, except for a hang-up,
 * which goes to the leader of the session. */
static void pass_on(const struct report *report, pid_t child, const siginfo_t *signal)
{
    report_ask_to_stop(report);
    if (signal->si_code != SI_KERNEL || (signal->si_signo == SIGHUP && getsid(0) == getpid()))
        kill(child, signal->si_signo);
}

/* One that is ignored, as under nohup, stays so. */
static sigset_t watched_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++) {
        struct sigaction action;
        sigaction(ENDING_SIGNALS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(&set, ENDING_SIGNALS[i]);
    }
    return set;
}

sigset_t supervise_hold_signals(void)
{
    signal(SIGCHLD, SIG_DFL);
    sigset_t watched = watched_signals(), before;
    sigprocmask(SIG_BLOCK, &watched, &before);
    return before;
}

static void do_nothing(int number)
{
    (void)number;
}

/* The report is still to be written, but to a pipe that may never have a reader. */
static void let_signals_interrupt(const sigset_t *watched)
{
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (sigismember(watched, ENDING_SIGNALS[i]))
            sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = do_nothing}, NULL);
    sigprocmask(SIG_UNBLOCK, watched, NULL);
}

static bool await_ending_signal(const sigset_t *watched, siginfo_t *signal)
{
    return sigtimedwait(watched, signal, &POLL_PERIOD) > 0 && signal->si_signo != SIGCHLD;
}

static int follow(struct report *report, pid_t child, const sigset_t *watched, bool shows_progress)
{
    struct display display = {0};
    siginfo_t signal;
    uint64_t grace = GRACE;
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (await_ending_signal(watched, &signal)) {
            pass_on(report, child, &signal);
            grace = GRACE_AFTER_SIGNAL;
        }
        report_update(report);
        show_findings(report, &display);
        if (shows_progress)
            show_progress(report, &display);
    }
    for (uint64_t end = now() + grace; report_has_writers(report) && now() < end;)
        if (await_ending_signal(watched, &signal)) {
            report_ask_to_stop(report);
            end = MIN(end, now() + GRACE);
        }
    report_finish(report);
    terminal_show_progress(NULL, &display.has_progress_line);
    show_findings(report, &display);
    return status;
}

int supervise(struct report *report, const sigset_t *child_mask, bool shows_progress,
              child_main *main, void *context)
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            raise(SIGKILL);
        setenv(TEMPORARY_VARIABLE, report->folder.text, true);
        sigprocmask(SIG_SETMASK, child_mask, NULL);
        _exit(main(context));
    }

    /* A stderr that is closed or full must not keep us from writing the report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t watched = watched_signals();
    int status = follow(report, child, &watched, shows_progress);
    let_signals_interrupt(&watched);
    return status;
}
