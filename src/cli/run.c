/* heddle run, check and profile. */
#include "cli/cli.h"
#include "cli/host.h"
#include "cli/janitor.h"
#include "cli/options.h"
#include "cli/supervise.h"
#include "doors/image/run_image.h"
#include "doors/sim/sim.h"
#include "report/html/page.h"
#include "report/profile/screen.h"
#include "report/sarif.h"
#include "report/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_command(void *context)
{
    const struct options *options = context;
    return become_host(options->command, &options->settings);
}

static int run_file(void *context)
{
    const struct options *options = context;
    enum door_result result = options->image.segments.count
                                  ? run_image(&options->image, options->path, &options->settings)
                                  : sim_run(options->path, &options->settings);
    return result == DOOR_DONE ? EXIT_FINE : result == DOOR_LAUNCH_FAILED ? EXIT_FOUND : EXIT_USAGE;
}

static void report_to_sarif(const struct report *report, struct bytes *out)
{
    sarif_write(report->findings, report->suppressed, out);
}

/* With no path there is nothing to do. */
static bool write_report(const struct report *report, const char *path,
                         void (*format)(const struct report *report, struct bytes *out))
{
    if (!path)
        return true;
    struct bytes text = {0};
    format(report, &text);
    errno = ENOMEM;
    bool written = !text.failed && write_file(path, &text);
    if (!written)
        complain("cannot write %s: %m", path);
    bytes_free(&text);
    return written;
}

/* Ends as the child did, so that a shell sees the same thing with heddle as without. */
static int die_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

static void print_verdict(const struct report *report)
{
    terminal_print_verdict(report->findings, json_array_size(report->suppressed));
    EACH (rule, report->suppressions->rules)
        if (!rule->was_used)
            complain("%s:%u: this suppression has matched nothing", report->suppressions->path,
                     rule->line);
}

/* Returns our own exit status, which counts if the child's is 0. */
static int conclude(const struct options *options, struct report *report, int child_status)
{
    terminal_print_unread_logs(report->unread_logs);
    if (report->profiles.lost)
        complain("warning: memory ran out, so %" PRIu64 " launches have no profile",
                 report->profiles.lost);
    if (!options->quiet && report->profiles.kernels.count)
        screen_print(report->profile);
    else if (!options->quiet && (child_status == 0 || json_object_size(report->totals)))
        terminal_print_summary(options->settings.machine.name, report->totals);
    if (!options->quiet && options->settings.checks &&
        (child_status == 0 || json_object_size(report->totals) ||
         json_array_size(report->findings)))
        print_verdict(report);
    bool is_written = write_report(report, options->files[JSON_FILE], report_to_json);
    is_written &= write_report(report, options->files[HTML_FILE], page_write);
    is_written &= write_report(report, options->files[SARIF_FILE], report_to_sarif);
    if (!is_written || report->is_incomplete)
        return EXIT_USAGE;
    return report_has_errors(report) ? EXIT_FOUND : EXIT_FINE;
}

/* Else our own files would get their numbers, and what is printed. To this process and to the
 * command they are still as good as closed. */
static void occupy_closed_streams(void)
{
    int descriptor;
    while ((descriptor = open("/", O_PATH | O_CLOEXEC)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close(descriptor);
}

/* Returns our own exit status, and leaves the child's as waitpid gives it. */
static int run_and_report(struct options *options, struct suppressions *suppressions,
                          int *child_status)
{
    bool writes_report = false;
    for (enum option_file file = 0; file < SUPPRESSIONS_FILE; file++) {
        writes_report |= options->files[file] != NULL;
        if (options->files[file] && !can_write_file(options->files[file]))
            return complain("cannot write %s: %m", options->files[file]);
    }
    struct diag diag;
    if (options->files[SUPPRESSIONS_FILE] &&
        !suppressions_read(suppressions, options->files[SUPPRESSIONS_FILE], &diag))
        return complain("%s", diag.message);

    sigset_t signal_mask = supervise_hold_signals();
    struct report report;
    if (!report_open(&report, options->files[JSON_FILE] != NULL))
        return complain("cannot create a temporary folder: %m; check TMPDIR");
    struct janitor janitor = janitor_start(report.folder.text);
    options->settings.journal.folder = report.folder;
    report.takes_profiles = options->settings.profiles;
    report.must_be_complete = writes_report || report.takes_profiles || options->settings.checks;
    report.suppressions = suppressions;
    *child_status = supervise(&report, &signal_mask, !options->quiet && isatty(STDERR_FILENO),
                              options->path ? run_file : run_command, options);
    int status = *child_status < 0 ? complain("cannot start a process: %m")
                                   : conclude(options, &report, *child_status);
    report_close(&report);
    janitor_finish(janitor);
    return status;
}

int command_run(char **argv)
{
    struct options options;
    struct diag diag;
    occupy_closed_streams();
    if (same_text(argv[0], "check") && setenv(CHECK_VARIABLE, "1", true) != 0)
        return complain("out of memory");
    if (same_text(argv[0], "profile") && setenv(PROFILE_VARIABLE, "1", true) != 0)
        return complain("out of memory");
    if (!options_parse(&options, argv, &diag))
        return complain("%s", diag.message);
    if (options.wants_help)
        return print_help();

    struct suppressions suppressions = {0};
    int child_status = 0, status = run_and_report(&options, &suppressions, &child_status);
    suppressions_free(&suppressions);
    image_free(&options.image);
    if (child_status <= 0)
        return status;
    return WIFSIGNALED(child_status) ? die_by(WTERMSIG(child_status)) : WEXITSTATUS(child_status);
}
