#include "cli/outcome.h"

#include "cli/cli.h"
#include "cli/supervise.h"
#include "device/capturing.h"
#include "report/gather/gaps.h"
#include "report/profile/screen.h"
#include "report/terminal.h"

#include <inttypes.h>
#include <sys/wait.h>

static const char *likely_causes(const struct machine *machine)
{
    if (machine->isa->missed_device)
        return machine->isa->missed_device;
    return "the command clears the environment (env -i, sudo, tox, bazel) or sets OCL_ICD_VENDORS, "
           "so that the program found another platform; it is linked statically, or with a "
           "vendor's library; it asks for a CPU device; it is for Vortex and needs --machine; or "
           "it ended before its first launch, as after a failed build";
}

static void find_gaps(const struct options *options, struct report *report, int child_status)
{
    gaps_find_unseen(report);
    if (WIFSIGNALED(child_status))
        report_add_gap(report, "the %s was ended by a signal (%s)",
                       options->command ? "command" : "run", strsignal(WTERMSIG(child_status)));
    else if (supervise_is_told_to_end())
        report_add_gap(report, "heddle was told to end before the run was over");
    else if (report_is_complete(report) && !report->launch_count && report->unchosen_count)
        report_add_gap(report,
                       "--kernel and --launches choose none of the program's %" PRIu64 " launch%s",
                       report->unchosen_count, report->unchosen_count == 1 ? "" : "es");
    else if (report_is_complete(report) && !report->launch_count && !report->has_refusal &&
             !options->allows_no_launch)
        report_add_gap(report,
                       "no kernel was launched on %s. Likely causes: %s. --allow-no-launch accepts "
                       "a run without one",
                       options->settings.machine.name, likely_causes(&options->settings.machine));
}

int outcome_status(const struct options *options, struct report *report, int child_status)
{
    if (report->is_observed)
        find_gaps(options, report, child_status);
    /* What a fault or a timeout cuts short keeps that error's status. */
    bool has_other_gaps = !report_is_complete(report);
    gaps_find_stopped(report);
    if (json_object_size(report->failures))
        return EXIT_USAGE;
    if (!has_other_gaps && findings_have_errors(&report->findings))
        return EXIT_FOUND;
    return report_is_complete(report) ? EXIT_FINE : EXIT_USAGE;
}

static void print_unused_suppressions(const struct suppressions *suppressions)
{
    EACH (rule, suppressions->rules)
        if (!rule->was_used)
            complain("%s:%u: this suppression has matched nothing", suppressions->path, rule->line);
}

static void print_captures(const struct options *options, const struct report *report)
{
    const struct settings *settings = &options->settings;
    uint64_t count = run_counter_read(CAPTURE_COUNTER, report->folder.text);
    if (!count)
        complain("warning: no launch was captured%s",
                 choice_is_made(&settings->choice) ? "; see --kernel and --launches" : "");
    else if (!options->quiet && !json_object_size(report->failures))
        complain("captured %" PRIu64 " launch%s in %s", count, count == 1 ? "" : "es",
                 settings->capture_folder.text);
}

void outcome_print(const struct options *options, const struct report *report, int child_status)
{
    const struct findings *findings = &report->findings;
    bool has_outcome = report->launch_count || (child_status == 0 && report_is_complete(report) &&
                                                !report->has_cut_off_launch);
    terminal_print_unread_logs(report->unread_logs);
    if (!options->quiet && report->profiles.kernels.count)
        screen_print(report->profile);
    else if (!options->quiet && has_outcome)
        terminal_print_summary(options->settings.machine.name, report->totals);
    if (!options->quiet && report->unchosen_count)
        complain("%" PRIu64 " launch%s not chosen, and just ran", report->unchosen_count,
                 report->unchosen_count == 1 ? " was" : "es were");
    if (!options->quiet && options->settings.checks &&
        (has_outcome || json_array_size(findings->reported))) {
        terminal_print_totals(findings->reported, json_array_size(findings->suppressed));
        print_unused_suppressions(findings->suppressions);
    }
    if (settings_capture(&options->settings))
        print_captures(options, report);
    EACH_MEMBER (message, unused, report->failures)
        complain("%s", message);
    if (report->is_observed)
        terminal_print_gaps(options->settings.checks ? "check" : "profile", report->gaps);
}
