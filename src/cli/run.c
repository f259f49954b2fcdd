/* heddle run, check and profile. */
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/supervise.h"
#include "doors/image/run_image.h"
#include "doors/sim/sim.h"
#include "doors/v3d/driver.h"
#include "report/html/page.h"
#include "report/profile/screen.h"
#include "report/sarif.h"
#include "report/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_text(const char *folder, const char *name, struct bytes *text)
{
    bool written = !text->failed &&
                   file_replace(path_format("%s/%s", folder, name).text, text->data, text->size);
    bytes_free(text);
    return written;
}

/* Makes heddle the command's only OpenCL platform. The machine goes as a file of its own, which
 * stays right if the command changes folder. */
static bool prepare_environment(const struct settings *settings, const char *library)
{
    const char *folder = settings->journal.folder.text;
    struct bytes icd = {0}, machine = {0};
    bytes_printf(&icd, "%s\n", library);
    if (!write_text(folder, "heddle.icd", &icd))
        return false;
    machine_print(&settings->machine, &machine);
    return write_text(folder, "machine.ini", &machine) &&
           setenv("OCL_ICD_VENDORS", folder, true) == 0 && unsetenv("OCL_ICD_FILENAMES") == 0 &&
           setenv(MACHINE_VARIABLE, path_format("%s/machine.ini", folder).text, true) == 0 &&
           unsetenv(SET_VARIABLE) == 0 && setenv(JOURNAL_VARIABLE, folder, true) == 0;
}

/* Puts an entry before those that a list with colons has already. */
static bool prepend(const char *variable, const char *entry)
{
    const char *others = getenv(variable);
    struct bytes list = {0};
    bytes_printf(&list, "%s%s%s", entry, others && *others ? ":" : "", others ? others : "");
    bool is_set = !list.failed && setenv(variable, list.data, true) == 0;
    bytes_free(&list);
    return is_set;
}

static bool offer_vortex_library(enum generation generation)
{
    struct path folder = path_installed(path_format("lib/%s", generations[generation].name).text);
    return prepend("LD_LIBRARY_PATH", folder.text) && setenv("VORTEX_DRIVER", "heddle", true) == 0;
}

/* A path with a space cannot be preloaded, so then it goes by name. A program with AddressSanitizer
 * would insist that its runtime comes first. */
static bool offer_v3d_node(const struct machine *machine)
{
    struct path path = path_installed("lib/v3d/libheddle-v3d-preload.so");
    const char *preload = strchr(path.text, ' ') ? strrchr(path.text, '/') + 1 : path.text;
    return (preload == path.text || prepend("LD_LIBRARY_PATH", path_folder(path.text).text)) &&
           prepend("LD_PRELOAD", preload) && prepend("ASAN_OPTIONS", "verify_asan_link_order=0") &&
           (!machine->is_videocore || setenv(V3D_TAKES_NODES, "1", true) == 0);
}

static int run_command(void *context)
{
    const struct options *options = context;
    struct path library = path_installed("lib/libheddle-opencl.so");
    if (access(library.text, R_OK) != 0)
        return complain("cannot read %s: %m; build or install heddle again", library.text);
    if (!prepare_environment(&options->settings, library.text))
        return complain("cannot write to %s: %m", options->settings.journal.folder.text);
    enum generation generation = options->settings.machine.generation;
    if (generation == VORTEX_2_1)
        return complain(
            "vortex-2.1 runs only images; there are host libraries for 1.x, 2.0 and 2.3");
    if (!(generation ? offer_vortex_library(generation)
                     : offer_v3d_node(&options->settings.machine)))
        return complain("out of memory");
    execvp(options->command[0], options->command);
    return complain("cannot run '%s': %m", options->command[0]);
}

static int run_file(void *context)
{
    const struct options *options = context;
    enum door_result result = options->image.segments.count
                                  ? run_image(&options->image, options->path, &options->settings)
                                  : sim_run(options->path, &options->settings);
    return result == DOOR_DONE ? EXIT_FINE : result == DOOR_LAUNCH_FAILED ? EXIT_FOUND : EXIT_USAGE;
}

static bool is_plain_or_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

/* Finds out before a long run, not after it. */
static bool can_write(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    return !is_plain_or_absent(path) || access(path_folder(path).text, W_OK) == 0;
}

bool write_file(const char *path, const struct bytes *content)
{
    if (is_plain_or_absent(path))
        return file_replace(path, content->data, content->size);
    int flags = starts_with(path, "/dev/") ? O_APPEND : O_TRUNC;
    int descriptor = open(path, O_WRONLY | O_CREAT | flags, 0666);
    return descriptor >= 0 && file_write_descriptor(descriptor, content->data, content->size) &&
           close(descriptor) == 0;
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
    if (!is_written)
        return EXIT_USAGE;
    return report_has_errors(report) ? EXIT_FOUND : EXIT_FINE;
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
    if (options.wants_help)
        return print_help();
    for (enum option_file file = 0; file < SUPPRESSIONS_FILE; file++)
        if (options.files[file] && !can_write(options.files[file]))
            return complain("cannot write %s: %m", options.files[file]);
    struct suppressions suppressions = {0};
    if (options.files[SUPPRESSIONS_FILE] &&
        !suppressions_read(&suppressions, options.files[SUPPRESSIONS_FILE], &diag)) {
        suppressions_free(&suppressions);
        image_free(&options.image);
        return complain("%s", diag.message);
    }

    struct report report;
    if (!report_open(&report, options.files[JSON_FILE] != NULL))
        return complain("cannot create a temporary folder: %m; check TMPDIR");
    options.settings.journal.folder = report.folder;
    report.takes_profiles = options.settings.profiles;
    report.suppressions = &suppressions;
    int child_status = supervise(&report, !options.quiet && isatty(STDERR_FILENO),
                                 options.path ? run_file : run_command, &options);
    int status = child_status < 0 ? complain("cannot start a process: %m")
                                  : conclude(&options, &report, child_status);
    report_close(&report);
    suppressions_free(&suppressions);
    image_free(&options.image);

    if (child_status <= 0)
        return status;
    return WIFSIGNALED(child_status) ? die_by(WTERMSIG(child_status)) : WEXITSTATUS(child_status);
}
