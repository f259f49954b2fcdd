#include "cli/sweep/slurm.h"

#include "base/child.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/supervise.h"
#include "cli/sweep/progress.h"
#include "cli/sweep/workers.h"

#include <errno.h>
#include <unistd.h>

#define REMEDY "--slurm needs Slurm's commands, which Debian has in the package slurm-client"

/* The controller is asked ever less often, and may be away for some time. */
static const uint64_t FIRST_PAUSE = 500 * MILLISECOND, LONGEST_PAUSE = 30 * SECOND,
                      LONGEST_SILENCE = 300 * SECOND;

bool slurm_check(struct diag *diag)
{
    static const char *const TOOLS[] = {"sbatch", "squeue", "scancel"};
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
        if (!strchr(path_find_program(TOOLS[i]).text, '/'))
            return FAIL(diag, "cannot find %s; " REMEDY, TOOLS[i]);
    return true;
}

/* `words` starts with a bare name, which this replaces. */
static bool run_tool(const char **words, struct bytes *output, struct diag *diag)
{
    struct path tool = path_find_program(words[0]);
    struct bytes nothing = {0}, errors = {0};
    const char *name = words[0];
    words[0] = tool.text;
    enum child_status status =
        child_run(&(struct child){words, &nothing, output, &errors, .may_be_silent = true});
    words[0] = name;
    if (status == CHILD_NOT_STARTED)
        child_explain(name, REMEDY, &errors);
    for (size_t i = 0; i < errors.size; i++)
        if (errors.data[i] == '\n')
            errors.data[i] = i + 1 < errors.size ? ' ' : '\0';
    if (status != CHILD_SUCCEEDED)
        diag_set(diag, "%s has failed: %s", name, bytes_text(&errors));
    bytes_free(&errors);
    return status == CHILD_SUCCEEDED;
}

/* A user's defaults for these two would hide our job, or keep it listed after its end. */
static void drop_filters(void)
{
    for (char **entry = environ; *entry;) {
        bool is_filter = strchr(*entry, '=') &&
                         (starts_with(*entry, "SQUEUE_") || starts_with(*entry, "SCANCEL_"));
        bool is_dropped =
            is_filter && unsetenv(path_format("%.*s", (int)strcspn(*entry, "="), *entry).text) == 0;
        entry = is_dropped ? environ : entry + 1;
    }
}

static struct path job_option(const char *option, const struct store *store)
{
    return path_format("--%s=heddle-sweep-%s", option, store_id(store));
}

static struct path script_path(const struct store *store)
{
    return path_absolute(path_format("%s/job.sh", store->folder.text).text);
}

static struct path task_log_path(const struct store *store, const char *task)
{
    return path_format("%s/task-%s", store->folder.text, task);
}

static bool has_had_job(const struct store *store)
{
    return store->plan && access(script_path(store).text, F_OK) == 0;
}

void slurm_cancel(const struct store *store)
{
    if (!has_had_job(store))
        return;
    struct path name = job_option("name", store);
    struct bytes output = {0};
    struct diag diag;
    drop_filters();
    if (!run_tool((const char *[]){"scancel", name.text, NULL}, &output, &diag))
        complain("warning: the sweep's job may still be running, since %s", diag.message);
    bytes_free(&output);
}

static bool ask_for_job(const struct store *store, bool *is_listed, struct diag *diag)
{
    struct path name = job_option("name", store);
    struct bytes output = {0};
    bool has_answer =
        run_tool((const char *[]){"squeue", "--noheader", "--all", "--format=%i", name.text, NULL},
                 &output, diag);
    *is_listed = !has_answer || output.size;
    bytes_free(&output);
    return has_answer;
}

static bool lacks_points(const struct store *store)
{
    return store->finished_count < store->sweep->point_count;
}

/* Until the job has ended, all points are there, or a signal ends the sweep. */
static bool await_job(const struct request *request, struct store *store, struct diag *diag)
{
    struct progress progress = progress_start(store, request->quiet);
    uint64_t asked = now(), answered = asked;
    bool is_listed = true, is_reachable = true;
    while (is_listed && is_reachable && lacks_points(store) &&
           progress_wait(&progress, FIRST_PAUSE)) {
        if (now() - asked < MIN(FIRST_PAUSE + (asked - progress.start) / 8, LONGEST_PAUSE))
            continue;
        if (ask_for_job(store, &is_listed, diag))
            answered = now();
        asked = now();
        is_reachable = asked - answered < LONGEST_SILENCE;
    }
    progress_end(&progress);
    store_update(store);
    return is_reachable;
}

/* For a shell. sbatch refuses a script with CR LF, so those two are kept apart. */
static void append_quoted(struct bytes *script, const char *word)
{
    bytes_append_text(script, " '");
    for (; *word; word++) {
        bytes_append(script, word, 1);
        bytes_append_text(script, *word == '\'' ? "\\''" : *word == '\r' ? "''" : "");
    }
    bytes_append_text(script, "'");
}

/* A user's text comes only after the first command, where sbatch no longer looks for #SBATCH. The
 * script names the task's log, because sbatch would read a path as a pattern. */
static bool write_script(const struct request *request, const struct store *store,
                         struct diag *diag)
{
    struct bytes script = {0};
    bytes_append_text(&script, "#!/bin/sh\nset -e\ncd");
    append_quoted(&script, path_absolute(".").text);
    bytes_append_text(&script, "\nexec 2>");
    append_quoted(&script, task_log_path(store, "").text);
    bytes_append_text(&script, "\"$SLURM_ARRAY_TASK_ID\"\nexec");
    append_quoted(&script, path_installed("bin/heddle").text);
    bytes_printf(&script, " sweep \"--" TASK_OPTION "=%s:%u:$SLURM_ARRAY_TASK_ID\"",
                 store_id(store), request->tasks);
    for (char **word = request->sweep.words + 1; *word; word++)
        append_quoted(&script, *word);
    bytes_append_text(&script, "\n");
    errno = ENOMEM;
    bool is_written =
        !script.failed && file_replace(script_path(store).text, script.data, script.size);
    bytes_free(&script);
    return is_written || FAIL(diag, "cannot write to %s: %m", store->folder.text);
}

static bool task_lacks_points(const struct request *request, uint32_t task)
{
    uint32_t count = request->tasks;
    for (uint32_t round = 0; round * count < request->sweep.point_count; round++) {
        uint32_t point =
            round * count + (task + count - task_of_point(round * count, count)) % count;
        if (point < request->sweep.point_count && !request->sweep.points[point].is_finished)
            return true;
    }
    return false;
}

/* As "--array=0-5,9". */
static void list_tasks(const struct request *request, struct bytes *option)
{
    for (uint32_t first = 0, end; first < request->tasks; first = end + 1) {
        for (end = first; end < request->tasks && task_lacks_points(request, end);)
            end++;
        if (end > first)
            bytes_printf(option, "%s%u", option->size ? "," : "--array=", first);
        if (end > first + 1)
            bytes_printf(option, "-%u", end - 1);
    }
}

static bool submit(const struct request *request, const struct store *store, struct diag *diag)
{
    struct path name = job_option("job-name", store), script = script_path(store);
    struct bytes tasks = {0}, job = {0};
    list_tasks(request, &tasks);
    const char *words[] = {"sbatch",       "--parsable",         name.text,   bytes_text(&tasks),
                           "--export=ALL", "--output=/dev/null", script.text, NULL};
    bool is_submitted = (!tasks.failed || FAIL_NO_MEMORY(diag)) &&
                        write_script(request, store, diag) && run_tool(words, &job, diag);
    if (is_submitted && !request->quiet)
        complain("submitted job %.*s to Slurm", (int)strcspn(bytes_text(&job), ";\n"),
                 bytes_text(&job));
    bytes_free(&tasks);
    bytes_free(&job);
    return is_submitted;
}

/* Of the first task that has not done its share. */
static void explain_early_end(const struct request *request, const struct store *store)
{
    uint32_t task = 0;
    while (!task_lacks_points(request, task))
        task++;
    struct bytes log = {0};
    if (!file_read(task_log_path(store, path_format("%u", task).text).text, &log))
        complain("task %u was cancelled before it began, or its node cannot write to %s", task,
                 path_absolute(store->folder.text).text);
    else if (log.size)
        complain("task %u has said: %.*s", task, (int)strcspn(log.data, "\n"), log.data);
    else
        complain("task %u was cancelled, or has met a limit of Slurm's", task);
    bytes_free(&log);
}

static bool await_earlier_job(const struct request *request, struct store *store, struct diag *diag)
{
    bool is_listed = false;
    if (has_had_job(store) && !ask_for_job(store, &is_listed, diag))
        return false;
    if (is_listed && !request->quiet)
        complain("waiting for the job that this sweep has left in Slurm");
    store_update(store);
    return !is_listed || await_job(request, store, diag);
}

bool slurm_run(const struct request *request, struct store *store, struct diag *diag)
{
    drop_filters();
    bool is_fine = await_earlier_job(request, store, diag);
    if (is_fine && lacks_points(store) && !supervise_is_told_to_end())
        is_fine = submit(request, store, diag) && await_job(request, store, diag);
    if (supervise_is_told_to_end())
        slurm_cancel(store);
    else if (is_fine && lacks_points(store))
        explain_early_end(request, store);
    return is_fine;
}

int slurm_run_task(const struct request *request, const struct store *store)
{
    struct path text = path_format("%s", request->task);
    char *rest = text.text;
    const char *id = strsep(&rest, ":"), *counted = strsep(&rest, ":");
    uint64_t count, task;
    if (!rest || !text_to_count(counted, &count) || !text_to_count(rest, &task) || task >= count ||
        count > request->sweep.point_count)
        return complain("--" TASK_OPTION " is only for the script that --slurm writes");
    if (!store->plan || !same_text(id, store_id(store)))
        return complain("the sweep of this task has ended or started over");
    return worker_run(request, store,
                      &(struct work){.task = (uint32_t)task, .task_count = (uint32_t)count});
}
