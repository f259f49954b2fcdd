#include "cli/sweep/results.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "report/html/sweep_page.h"
#include "report/sweep/table.h"
#include "report/terminal.h"

static bool check_csv(const char *path, struct diag *diag)
{
    if (!output_check(path, diag))
        return false;
    if (!output_replaces_file(path))
        return true;
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(diag, "cannot tell whether %s is from an older sweep: %m", path);
    char head[4096] = {0};
    bool is_ours = fread(head, 1, sizeof head - 1, file) ? sweep_is_csv(head) : !ferror(file);
    fclose(file);
    return is_ours ||
           FAIL(diag,
                "the table would overwrite '%s', which is not from a sweep; give another "
                "name, or remove that file",
                path);
}

bool results_check(const struct request *request, struct diag *diag)
{
    return (!request->csv ||
            (check_csv(request->csv, diag) && output_spares(request->csv, request->html, diag))) &&
           (!request->html || report_file_check(request->html, HTML_REPORT, diag));
}

static void print_best(const struct sweep *sweep)
{
    struct sweep_summary summary = sweep_summarize(sweep);
    if (!summary.good_count)
        return;
    struct bytes name = {0};
    sweep_name_point(sweep, summary.best, &name);
    complain("the fewest %s are %.0f, at %s%s", figure_infos[summary.measure].heading,
             sweep_figure(sweep, summary.best, summary.measure), bytes_text(&name),
             summary.has_estimates ? "; cycles are estimates" : "");
    bytes_free(&name);
}

/* Checks again, since the program may have made that file. */
static bool write_csv(const char *path, const struct bytes *text)
{
    struct diag diag;
    return (check_csv(path, &diag) ? output_write(path, text) : complain("%s", diag.message)) ==
           EXIT_FINE;
}

/* The files come first, since whoever reads the table may stop after a few rows. */
bool results_write(const struct request *request)
{
    struct bytes csv = {0}, page = {0}, table = {0};
    bool are_written = true;
    if (request->csv) {
        sweep_to_csv(&request->sweep, &csv);
        are_written &= write_csv(request->csv, &csv);
    }
    if (request->html) {
        sweep_page_write(&request->sweep, &page);
        are_written &= report_file_write(request->html, HTML_REPORT, &page) == EXIT_FINE;
    }
    if (!request->quiet && !output_is_stdout(request->csv) && !output_is_stdout(request->html)) {
        sweep_to_table(&request->sweep, &table);
        are_written &= output_write("-", &table) == EXIT_FINE;
    }
    if (!request->quiet)
        print_best(&request->sweep);
    bytes_free(&csv);
    bytes_free(&page);
    bytes_free(&table);
    return are_written;
}
