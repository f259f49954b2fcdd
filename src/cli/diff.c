/* heddle diff. */
#include "report/diff/diff.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/report_file.h"
#include "report/html/diff_page.h"
#include "report/terminal.h"

#include <math.h>

#define THRESHOLD "fail-above"

static const char HELP[] =
    "usage: heddle diff [options] OLD.json NEW.json\n"
    "\n"
    "Compares two reports that --json has written, kernel by kernel.\n"
    "\n"
    "options:\n"
    "  --html FILE           write a page that compares them line by line\n"
    "  --fail-above PERCENT  fail if a kernel's cycles, or the total, have grown by more\n"
    "\n"
    "Exit status: 0 fine, 1 growth past the limit, 2 bad usage or input, or a report that the "
    "limit\n"
    "cannot judge.\n";

enum { LIMIT = OWN_OPTION, HTML };

struct request {
    const char *paths[2], *html;
    size_t files;
    double threshold;
};

static bool take(void *context, int id, const char *value, const struct arguments *arguments)
{
    struct request *request = context;
    if (id == OPERAND) {
        request->paths[request->files++ > 0] = value;
        return true;
    }
    if (id == HTML) {
        request->html = value;
        return true;
    }
    struct path number = path_format("%.*s", (int)strlen(value) - ends_with(value, "%"), value);
    return (text_to_real(number.text, &request->threshold) && isfinite(request->threshold)) ||
           FAIL(arguments->diag, "--" THRESHOLD " needs a percentage, such as 5");
}

static bool check_page(const struct request *request, struct diag *diag)
{
    return !request->html || (output_spares(request->html, request->paths[0], diag) &&
                              output_spares(request->html, request->paths[1], diag) &&
                              report_file_check(request->html, HTML_REPORT, diag));
}

static int write_page(json_t *old, json_t *new, const struct request *request)
{
    struct bytes page = {0};
    diff_page_write((json_t *[]){old, new}, request->paths, &page);
    int status = report_file_write(request->html, HTML_REPORT, &page);
    bytes_free(&page);
    return status;
}

static int compare(json_t *old, json_t *new, const struct request *request)
{
    double threshold = request->threshold;
    struct bytes out = {0};
    struct growth growth = diff_describe(old, new, &out);
    bool is_whole = !out.failed;
    if (output_is_stdout(request->html))
        bytes_clear(&out);
    terminal_print(stdout, &out);
    fflush(stdout);
    if (!is_whole)
        return complain("out of memory");
    if (request->html && write_page(old, new, request) != EXIT_FINE)
        return EXIT_USAGE;
    const char *old_flaw = diff_flaw(old, new), *flaw = old_flaw ? old_flaw : diff_flaw(new, old);
    if (isfinite(threshold) && flaw)
        return complain("the %s report %s, so --" THRESHOLD " cannot judge it",
                        old_flaw ? "old" : "new", flaw);
    if (growth.percent <= threshold)
        return EXIT_FINE;
    bytes_printf(&out, "heddle: the %s of %s have grown by %.1f%%, and the limit is %g%%\n",
                 growth.measure, growth.of, growth.percent, threshold);
    terminal_print(stderr, &out);
    return EXIT_FOUND;
}

int command_diff(char **argv)
{
    static const struct option OPTIONS[] = {{THRESHOLD, required_argument, NULL, LIMIT},
                                            {"html", required_argument, NULL, HTML},
                                            HELP_AND_END};
    struct request request = {.threshold = INFINITY};
    struct diag diag;
    struct arguments arguments = {OPTIONS, "", take, "heddle diff --help", &diag, HELP};
    if (!arguments_read(&arguments, argv, &request))
        return complain("%s", diag.message);
    if (request.files != 2)
        return complain("give two JSON reports, the old and the new");
    if (!check_page(&request, &diag))
        return complain("%s", diag.message);
    json_t *old = diff_read(request.paths[0], &diag),
           *new = old ? diff_read(request.paths[1], &diag) : NULL;
    int status = new ? compare(old, new, &request) : complain("%s", diag.message);
    json_decref(old);
    json_decref(new);
    return status;
}
