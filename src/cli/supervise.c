#include "cli/supervise.h"

#include "report/terminal.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct timespec POLL_PERIOD = {.tv_nsec = 100 * MILLISECOND};
static const double SECONDS_BEFORE_PROGRESS = 0.5;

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

static void pass_on(const struct report *report, pid_t child, const siginfo_t *signal)
{
    report_ask_to_stop(report);
    /* What comes from the terminal has reached the whole process group already. */
    if (signal->si_code != SI_KERNEL)
        kill(child, signal->si_signo);
}

static sigset_t watched_signals(void)
{
    static const int SIGNALS[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        /* One that is ignored, as under nohup, stays so. */
        struct sigaction action;
        sigaction(SIGNALS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(&set, SIGNALS[i]);
    }
    return set;
}

int supervise(struct report *report, bool shows_progress, child_main *main, void *context)
{
    signal(SIGCHLD, SIG_DFL);
    sigset_t watched = watched_signals(), before;
    sigprocmask(SIG_BLOCK, &watched, &before);
    pid_t child = fork();
    if (child < 0)
        return -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        _exit(main(context));
    }

    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not keep us from cleaning up */
    struct display display = {0};
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigtimedwait(&watched, &signal, &POLL_PERIOD) > 0 && signal.si_signo != SIGCHLD)
            pass_on(report, child, &signal);
        report_update(report);
        show_findings(report, &display);
        if (shows_progress)
            show_progress(report, &display);
    }
    report_finish(report);
    terminal_show_progress(NULL, &display.has_progress_line);
    show_findings(report, &display);
    return status;
}
