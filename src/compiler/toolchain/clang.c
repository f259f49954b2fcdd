#include "compiler/toolchain/clang.h"

#include "base/child.h"
#include "base/disk_cache.h"
#include "compiler/toolchain/includes.h"

#include <stdlib.h>

static const char *const COMMON_ARGUMENTS[] = {
    "-ffp-contract=on", "-ferror-limit", "20",
    /* Code that is fit for optimizing, which heddle-compile does once the builtins are in. */
    "-O2", "-disable-llvm-passes", "-emit-llvm-bc", "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=.",
    /* Streams. */
    "-header-include-file", CHILD_EXTRA_PATH, "-sys-header-deps", "-o", "-"};

void clang_ask_for_bitcode(struct clang_job *job)
{
    ADD_ARGUMENTS(job, COMMON_ARGUMENTS);
}

void clang_add_folder(struct clang_job *job, const char *option, const char *folder)
{
    strlist_add_option(&job->arguments, option, folder);
    strlist_add(&job->folders, folder);
}

/* clang names no figure for its limit on includes. It has none for expressions, and crashes with a
 * backtrace that fills all its 256 lines. */
static void explain_nesting(struct clang_job *job)
{
    const char *messages = bytes_text(&job->messages);
    if (strstr(messages, "error: #include nested too deeply"))
        bytes_append_text(&job->messages, "note: includes may nest at most 199 deep\n");
    else if (strstr(messages, "use -fbracket-depth"))
        bytes_append_text(&job->messages, "note: heddle has no such option; split it up\n");
    else if (strstr(messages, "PLEASE submit a bug report") &&
             (strstr(messages, "\n#255 ") || strstr(messages, "\n255 "))) {
        bytes_clear(&job->messages);
        bytes_printf(&job->messages,
                     "%s: error: an expression or a statement is nested too deeply for clang's "
                     "stack; split it up\n",
                     job->name);
    }
}

static enum build_status no_clang(struct clang_job *job)
{
    child_explain(job->toolchain->clang.text,
                  "install the package clang-" LLVM_MAJOR ", or set HEDDLE_CLANG to its path",
                  &job->messages);
    return BUILD_FAILED;
}

static enum build_status run_once(struct clang_job *job, struct bytes *included)
{
    const char **arguments = (const char **)calloc(job->arguments.count + 2, sizeof *arguments);
    if (!arguments || job->arguments.text.failed || job->input.failed) {
        free((void *)arguments);
        return build_lacks_memory(&job->messages);
    }
    size_t count = 0;
    arguments[count++] = job->toolchain->clang.text;
    EACH_WORD (argument, job->arguments)
        arguments[count++] = argument;
    enum child_status status =
        child_run(&(struct child){arguments, &job->input, &job->bitcode, &job->messages, included});
    enum build_status result = status == CHILD_NOT_STARTED ? no_clang(job)
                               : status == CHILD_FAILED    ? BUILD_FAILED
                                                           : BUILD_DONE;
    if (status == CHILD_FAILED)
        explain_nesting(job);
    free((void *)arguments);
    return result;
}

/* `included` gets the paths of the headers. */
static enum build_status run_with_workarounds(struct clang_job *job, struct bytes *included)
{
    enum build_status status = run_once(job, included);
    while (job->work_around && !job->arguments.text.failed && job->work_around(job)) {
        bytes_clear(&job->bitcode);
        bytes_clear(&job->messages);
        bytes_clear(included);
        status = run_once(job, included);
    }
    return status;
}

/* An entry holds the record of includes, the warnings and the bitcode. */
static bool take_from_cache(struct clang_job *job, const struct bytes *key)
{
    struct bytes entry = {0};
    if (!disk_cache_get(job->toolchain->cache.text, key, &entry))
        return false;
    struct reader reader = reader_of(entry.data, entry.size);
    size_t size;
    const void *record = reader_blob(&reader, &size);
    const char *warnings = reader_text(&reader);
    bool is_current = !reader.failed && includes_are_unchanged(reader_of(record, size));
    if (is_current) {
        bytes_append_text(&job->messages, warnings);
        bytes_append(&job->bitcode, reader.at, reader.left);
    }
    bytes_free(&entry);
    return is_current;
}

static void add_to_cache(struct clang_job *job, const struct bytes *key, const char *included)
{
    struct bytes record = {0}, entry = {0};
    job->is_volatile = !includes_is_repeatable(bytes_text(&job->input));
    EACH_WORD (argument, job->arguments)
        job->is_volatile |= starts_with(argument, "-D") && !includes_is_repeatable(argument);
    job->is_volatile = job->is_volatile || !includes_record(included, &job->folders, &record);
    if (!job->is_volatile) {
        bytes_put_blob(&entry, record.data, record.size);
        bytes_put_text(&entry, bytes_text(&job->messages));
        bytes_append(&entry, job->bitcode.data, job->bitcode.size);
        disk_cache_put(job->toolchain->cache.text, key, &entry);
    }
    bytes_free(&record);
    bytes_free(&entry);
}

enum build_status clang_run(struct clang_job *job, bool is_cached)
{
    struct bytes key = {0}, included = {0};
    if (is_cached && !cache_key_add_tool(&key, job->toolchain->clang.text))
        return no_clang(job);
    bytes_put_blob(&key, job->arguments.text.data, job->arguments.text.size);
    bytes_put_blob(&key, job->input.data, job->input.size);
    key.failed |= job->arguments.text.failed || job->input.failed;
    enum build_status status = BUILD_DONE;
    if (!is_cached)
        status = run_with_workarounds(job, &included);
    else if (!take_from_cache(job, &key) &&
             (status = run_with_workarounds(job, &included)) == BUILD_DONE)
        add_to_cache(job, &key, bytes_text(&included));
    if (job->included)
        bytes_append_text(job->included, bytes_text(&included));
    bytes_free(&key);
    bytes_free(&included);
    return status;
}

void clang_finish(struct clang_job *job, struct bytes *log)
{
    EACH_WORD (folder, job->folders)
        log_mask_name(&job->messages, folder, '/');
    log_mask_name(&job->messages, job->name, ':');
    bytes_append_text(log, bytes_text(&job->messages));
    bytes_free(&job->arguments.text);
    bytes_free(&job->folders.text);
    bytes_free(&job->input);
    bytes_free(&job->bitcode);
    bytes_free(&job->messages);
}
