/* heddle run, check and profile. */
#include "cli/run.h"

#include "api/executable/run.h"
#include "api/sim/sim.h"
#include "cli/cli.h"
#include "cli/host.h"
#include "cli/outcome.h"
#include "cli/sidecar.h"
#include "report/html/page.h"
#include "report/sarif/sarif.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* In memory that the child shares, because its status alone could be the command's own. */
struct child_run {
    const struct options *options;
    struct attendant *attendant;
    bool was_refused;
};

static int run_file(const struct options *options)
{
    struct replay_request replay = options_replay(options);
    if (options->capture)
        return replay_capture(&replay, &options->settings);
    return options->executable
               ? run_executable(options->executable, options->path, &options->settings)
               : sim_run(options->path, options->build_options, &options->settings);
}

static int run_in_child(void *context)
{
    struct child_run *child_run = context;
    const struct options *options = child_run->options;
    int status =
        options->path ? run_file(options) : become_host(options->command, &options->settings);
    child_run->was_refused = status == EXIT_USAGE;
    return status;
}

static bool write_reports(const struct options *options, const struct report *report)
{
    static void (*const WRITERS[])(const struct report *report,
                                   struct bytes *out) = {[JSON_REPORT] = report_to_json,
                                                         [HTML_REPORT] = page_write,
                                                         [SARIF_REPORT] = sarif_write,
                                                         [PERFETTO_REPORT] = report_to_perfetto};
    bool are_written = true;
    for (enum report_format format = 0; format < COUNT_OF(WRITERS); format++) {
        if (!options->files[format])
            continue;
        struct bytes text = {0};
        WRITERS[format](report, &text);
        are_written &= report_file_write(options->files[format], format, &text) == EXIT_FINE;
        bytes_free(&text);
    }
    return are_written;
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

/* Returns our own exit status, which counts if the child's is 0. */
static int conclude(const struct child_run *child_run, struct report *report, int child_status)
{
    const struct options *options = child_run->options;
    /* The report of a run that never began would look clean, and replace a real one. */
    if (child_run->was_refused && !report->launch_count)
        return EXIT_USAGE;
    int status = outcome_status(options, report, child_status);
    if (child_run->attendant && child_run->attendant->has_cut_short)
        status = diag_print(child_run->attendant->has_shown_error ? EXIT_FOUND : EXIT_FINE,
                            "the run was cut short, so the rest of it is not checked");
    else
        outcome_print(options, report, child_status);
    return write_reports(options, report) ? status : EXIT_USAGE;
}

static int run_child(const struct options *options, struct attendant *attendant,
                     struct report *report, int *child_status)
{
    struct child_run *child_run =
        mmap(NULL, sizeof *child_run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child_run == MAP_FAILED)
        return complain("out of memory");
    *child_run = (struct child_run){options, attendant};
    *child_status = supervise(
        &(struct supervision){report, !options->quiet && isatty(STDERR_FILENO), attendant},
        run_in_child, child_run);
    int status = *child_status < 0 ? complain("cannot start a process: %m")
                                   : conclude(child_run, report, *child_status);
    if (report->has_refusal && !supervise_is_told_to_end())
        *child_status = 0;
    munmap(child_run, sizeof *child_run);
    return status;
}

static int run_with_report(struct options *options, struct attendant *attendant,
                           struct suppressions *suppressions, int *child_status)
{
    bool writes_report = false;
    for (enum option_file file = 0; file < SUPPRESSIONS_FILE; file++)
        writes_report |= options->files[file] != NULL;
    struct diag diag;
    if (options->files[SUPPRESSIONS_FILE] &&
        !suppressions_read(suppressions, options->files[SUPPRESSIONS_FILE], &diag))
        return complain("%s", diag.message);

    supervise_hold_signals();
    struct report report;
    if (!report_open(&report, options->files[JSON_FILE] != NULL))
        return complain("cannot create a temporary folder: %m; check TMPDIR");
    struct sidecar reaper = reaper_start(&report);
    options->settings.journal.folder = report.folder;
    report.takes_profiles = options->settings.profiles;
    report.keeps_timeline = options->files[PERFETTO_FILE] != NULL;
    report.is_observed = settings_observe(&options->settings);
    report.must_be_complete = writes_report || report.is_observed;
    report.findings.shows_at_once = attendant != NULL;
    report.findings.suppressions = suppressions;
    report.findings.sources_folder = options->settings.sources_folder.text;
    int status = run_child(options, attendant, &report, child_status);
    report_close(&report);
    sidecar_kill(reaper);
    return status;
}

int run_and_report(struct options *options, struct attendant *attendant, int *child_status)
{
    struct suppressions suppressions = {0};
    int status = run_with_report(options, attendant, &suppressions, child_status);
    suppressions_free(&suppressions);
    return status;
}

int command_run(char **argv)
{
    struct options options;
    struct diag diag;
    if (same_text(argv[0], "check") && setenv(CHECK_VARIABLE, "1", true) != 0)
        return complain("out of memory");
    if (same_text(argv[0], "profile") && setenv(PROFILE_VARIABLE, "1", true) != 0)
        return complain("out of memory");
    if (!options_parse(&options, argv, &diag))
        return complain("%s", diag.message);

    int child_status = 0, status = run_and_report(&options, NULL, &child_status);
    options_free(&options);
    if (child_status <= 0)
        return status;
    return WIFSIGNALED(child_status) ? die_by(WTERMSIG(child_status)) : WEXITSTATUS(child_status);
}
