#include "cli/sweep/point.h"

#include "base/child.h"
#include "base/text.h"
#include "cli/cli.h"
#include "report/profile/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_REASON = 300, KEPT_ERRORS = 64 << 10 };

/* Without an exec, a point starts sooner than a command of its own would. */
static _Noreturn void become_profile(const struct request *request, uint32_t point, int errors,
                                     int report)
{
    char **words = request_point_words(request, point);
    int nothing = open("/dev/null", O_RDWR);
    if (!words || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(nothing, STDOUT_FILENO) < 0 || dup2(errors, STDERR_FILENO) < 0 ||
        dup3(report, REPORT_DESCRIPTOR, O_CLOEXEC) < 0)
        _exit(complain("cannot start the point: %m"));
    closefrom(REPORT_DESCRIPTOR + 1);
    _exit(command_run(words));
}

static const char *find_text(const char *start, const char *end, const char *wanted)
{
    const char *found = memmem(start, (size_t)(end - start), wanted, strlen(wanted));
    return found ? found : end;
}

/* Leaves out the launches, which come first and may be millions, and all of each kernel from its
 * `lines` on. Parsing those would add a tenth to a short point. An entry of a report has a line to
 * itself, and none of these marks can stand in a string. */
static void abridge(const char *text, const char *end, struct bytes *out)
{
    const char *at = find_text(text, end, "\n \"findings\": [");
    bytes_append_text(out, "{");
    while (at < end) {
        const char *cut = find_text(find_text(at, end, "\n  {\"kernel\": "), end, ", \"lines\": [");
        bytes_append(out, at, (size_t)(cut - at));
        const char *brace = memrchr(cut, '}', (size_t)(find_text(cut, end, "\n") - cut));
        at = brace ? brace : end;
    }
}

/* NULL if there is none. */
static json_t *read_report(int descriptor)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *text =
        size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (text == MAP_FAILED)
        return NULL;
    struct bytes abridged = {0};
    abridge(text, text + size, &abridged);
    munmap(text, (size_t)size);
    json_t *report = json_loadb(bytes_text(&abridged), abridged.size, JSON_ALLOW_NUL, NULL);
    bytes_free(&abridged);
    return report;
}

static void add_real(json_t *record, enum figure figure, double amount)
{
    const char *name = figure_infos[figure].name;
    json_object_set_new(record, name, json_real(json_real_at(record, name) + amount));
}

static void add_counts(json_t *record, const json_t *kernels)
{
    double slots = 0, active = 0;
    add_real(record, FIGURE_LAUNCHES, 0);
    add_real(record, FIGURE_WARP_INSTRUCTIONS, 0);
    EACH_ITEM (kernel, kernels) {
        const json_t *counters = json_object_get(kernel, "counters");
        add_real(record, FIGURE_LAUNCHES, json_real_at(kernel, "launches"));
        add_real(record, FIGURE_WARP_INSTRUCTIONS, json_real_at(counters, "warp_instructions"));
        slots += json_real_at(counters, "warp_instructions") * json_real_at(kernel, "lanes");
        active += json_real_at(counters, "lane_instructions");
    }
    if (slots > 0)
        add_real(record, FIGURE_LANE_USE, active / slots);
}

/* Shares are weighted by each kernel's cycles. */
static void add_timing(json_t *record, const json_t *kernels)
{
    const json_t *longest = json_array_get(kernels, 0);
    double cycles = 0;
    bool is_estimate = false;
    EACH_ITEM (kernel, kernels)
        cycles += json_real_at(kernel, "cycles");
    add_real(record, FIGURE_CYCLES, cycles);
    EACH_ITEM (kernel, kernels) {
        double weight = json_real_at(kernel, "cycles") / MAX(cycles, 1);
        add_real(record, FIGURE_SECONDS, json_real_at(kernel, "seconds"));
        add_real(record, FIGURE_UTILISATION, weight * json_real_at(kernel, "utilisation"));
        add_real(record, FIGURE_OCCUPANCY,
                 weight * json_real_at(json_object_get(kernel, "occupancy"), "achieved"));
        add_real(record, FIGURE_MEMORY_BYTES,
                 json_real_at(json_object_get(kernel, "counters"), "memory_bytes"));
        longest = weight_of_entry(kernel) > weight_of_entry(longest) ? kernel : longest;
        is_estimate |= json_is_set(kernel, "estimated");
    }
    json_put_text(record, "bound", json_text_at(json_object_get(longest, "verdict"), "bound"));
    json_put_flag(record, "estimated", is_estimate);
}

/* The first that has stopped a launch or kept it from starting. */
static bool explain_by_finding(const json_t *report, struct bytes *why)
{
    EACH_IN (finding, report, "findings") {
        const json_t *place = json_array_get(json_object_get(finding, "locations"), 0);
        if (!same_text(json_text_at(finding, "severity"), "error") &&
            !same_text(json_text_at(finding, "kind"), finding_kind_name(FINDING_REFUSED)))
            continue;
        if (json_integer_at(place, "line"))
            bytes_printf(why, "%s:%lld: ", json_text_at(place, "file"),
                         json_integer_at(place, "line"));
        bytes_append_text(why, json_text_at(finding, "message"));
        return true;
    }
    return false;
}

/* The line of stderr that most likely tells the cause: the first error, or else the program's last
 * words, or else heddle's first. It cuts the text into lines. */
static const char *telling_line(char *errors)
{
    static const char OURS[] = "heddle: ";
    const char *last = "";
    for (char *line; (line = strsep(&errors, "\n"));) {
        if (starts_with(line, OURS) && !starts_with(line + strlen(OURS), "warning: "))
            return last[0] && !(errors && strstr(errors, "error: ")) ? last : line + strlen(OURS);
        if (strstr(line, "error: "))
            return line;
        if (line[0] && line[0] != ' ' && !strstr(line, "warning: "))
            last = line;
    }
    return last;
}

static void explain_by_messages(bool is_commands, int status, int errors, struct bytes *why)
{
    struct bytes text = {0};
    lseek(errors, MAX(lseek(errors, 0, SEEK_END) - KEPT_ERRORS, 0), SEEK_SET);
    file_read_descriptor(errors, &text);
    text_mask_controls(text.data, text.size, "\n");
    const char *line = text.size ? telling_line(text.data) : "";
    if (!line[0] || (is_commands && status != EXIT_USAGE))
        bytes_printf(why, "exit status %d%s", status, line[0] ? ": " : "");
    bytes_append_text(why, line);
    bytes_free(&text);
}

static void put_error(json_t *record, const struct bytes *why)
{
    const char *text = why->failed ? "out of host memory" : bytes_text(why);
    size_t length = MIN(strlen(text), LONGEST_REASON);
    while (text[length] && length && (text[length] & 0xc0) == 0x80)
        length--;
    struct path line = path_format("%.*s%s", (int)length, text, text[length] ? "..." : "");
    text_mask_controls(line.text, strlen(line.text), "");
    json_put_text(record, "error", line.text);
}

/* A scheduler or a shutdown signals one process after the other. If this one is next, it must go
 * before it has recorded the interruption as the point's failure. */
static void await_own_end(int status, const json_t *report)
{
    enum { SHELL_OFFSET = 128 };
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - SHELL_OFFSET;
    bool was_told = number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGKILL;
    EACH_IN (finding, report, "findings")
        was_told |=
            same_text(json_text_at(finding, "kind"), finding_kind_name(FINDING_INTERRUPTED));
    if (was_told)
        sleep(1);
}

static void add_failure(json_t *record, bool is_commands, int status, const json_t *report,
                        int errors)
{
    struct bytes why = {0};
    await_own_end(status, report);
    bool is_explained = explain_by_finding(report, &why);
    if (!is_explained && WIFSIGNALED(status))
        bytes_printf(&why, "ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else if (!is_explained)
        explain_by_messages(is_commands, WEXITSTATUS(status), errors, &why);
    put_error(record, &why);
    bytes_free(&why);
}

static json_t *run_with(const struct request *request, uint32_t point, int errors, int descriptor)
{
    pid_t child = fork_dependent(SIGKILL);
    if (child == 0)
        become_profile(request, point, errors, descriptor);
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return NULL;
    json_t *record = json_pack("{sI}", "point", (json_int_t)point),
           *report = read_report(descriptor);
    const json_t *kernels = json_object_get(report, "kernels");
    if (status != 0 || !report) {
        add_failure(record, request->command, status, report, errors);
    } else {
        add_counts(record, kernels);
        if (is_timed(json_array_get(kernels, 0)))
            add_timing(record, kernels);
    }
    json_decref(report);
    errno = ENOMEM;
    return record;
}

json_t *point_run(const struct request *request, uint32_t point)
{
    int errors = file_create_in_memory("errors"), report = file_create_in_memory("report");
    json_t *record = errors >= 0 && report >= 0 ? run_with(request, point, errors, report) : NULL;
    file_close_quietly(errors);
    file_close_quietly(report);
    return record;
}
