/* What a run's processes leave for the command, which makes all its reports of it: the events and,
 * after a NUL, the log of launches with its packets. */
#include "fuzz.h"
#include "report/gather/gaps.h"
#include "report/html/page.h"
#include "report/profile/screen.h"
#include "report/sarif/sarif.h"
#include "report/terminal.h"

#include <fcntl.h>
#include <unistd.h>

static void fill(const struct report *report, const char *name, const void *data, size_t size)
{
    int file = open(path_format("%s/%s", report->folder.text, name).text, O_WRONLY);
    bool is_written = file_write_descriptor(file, data, size);
    assert(is_written);
    close(file);
}

static void present(const struct report *report)
{
    struct bytes out = {0};
    report_to_json(report, &out);
    page_write(report, &out);
    sarif_write(report, &out);
    report_to_perfetto(report, &out);
    for (size_t i = 0; i < json_array_size(report->findings.reported); i++)
        terminal_describe_finding(json_array_get(report->findings.reported, i), false, &out);
    bytes_free(&out);
    terminal_print_unread_logs(report->unread_logs);
    terminal_print_summary("machine", report->totals);
    terminal_print_totals(report->findings.reported, 0);
    terminal_print_gaps("check", report->gaps);
    if (report->profiles.kernels.count)
        screen_print(report->profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct report report;
    bool is_open = report_open(&report, true);
    assert(is_open);
    report.is_observed = report.takes_profiles = report.keeps_timeline = true;
    size_t events = strnlen((const char *)data, size);
    fill(&report, JOURNAL_EVENTS, data, events);
    if (events < size)
        fill(&report, "launches", data + events + 1, size - events - 1);
    report_finish(&report);
    gaps_find_unseen(&report);
    gaps_find_stopped(&report);
    present(&report);
    report_close(&report);
    return 0;
}
