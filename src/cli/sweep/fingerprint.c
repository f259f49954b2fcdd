#include "cli/sweep/fingerprint.h"

#include "base/disk_cache.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Variables that differ from one login to the next, or that say only where and how fast points run.
 */
static const char *const IDLE_VARIABLES[] = {
    /* The shell, the terminal and the login. */
    "_", "SHLVL", "PWD", "OLDPWD", "PS[0-4]", "HIST*", "LS_COLORS", "COLUMNS", "LINES", "*TERM*",
    "TMUX*", "STY", "WINDOW*", "WT_*", "VTE_*", "KITTY_*", "KONSOLE_*", "ALACRITTY_*", "VSCODE_*",
    "GNOME_*", "SSH_*", "GPG_*", "KRB5CCNAME", "XDG_*", "DBUS_*", "*DISPLAY", "XAUTHORITY",
    "SESSION_MANAGER", "DESKTOP_*", "WSL_INTEROP", "MOTD_SHOWN", "HOSTNAME", "INVOCATION_ID",
    "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", "MAKEFLAGS", "MAKELEVEL", "MFLAGS",
    /* Slurm and heddle. */
    "SLURM*", "SBATCH_*", "SQUEUE_*", "SCANCEL_*", "TMPDIR", TEMPORARY_VARIABLE, THREADS_VARIABLE,
    CACHE_VARIABLE};

static const char *const OWN_FILES[] = {"bin/heddle", "libexec/heddle-compile",
                                        "lib/libheddle-opencl.so"};

static json_t *digest_to_json(struct digest digest)
{
    return json_sprintf("%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}

/* Frees the bytes. */
static json_t *digest_bytes(struct bytes *bytes)
{
    json_t *digest = bytes->failed ? NULL : digest_to_json(digest_of(bytes->data, bytes->size));
    bytes_free(bytes);
    return digest;
}

/* Changes with every write. It is zero for what is no plain file. */
static struct digest stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct digest){0};
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return digest_of(facts, sizeof facts);
}

static json_t *digest_file(const char *path)
{
    struct stat status;
    struct bytes content = {0};
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_READ_INPUT && file_read(path, &content))
        return digest_bytes(&content);
    bytes_free(&content);
    return digest_to_json(stamp_of(path));
}

/* A name that JSON can hold, and that stays apart from all others. */
static struct path name_for_json(const char *name)
{
    struct path mended = path_format("%s", name);
    json_mend_text(mended.text);
    return same_text(mended.text, name)
               ? mended
               : path_format("%s (%" PRIx64 ")", mended.text, digest_of(name, strlen(name)).low);
}

static json_t *digest_heddle(void)
{
    struct bytes key = {0};
    bytes_append_text(&key, HEDDLE_VERSION);
    for (size_t i = 0; i < COUNT_OF(OWN_FILES); i++)
        cache_key_add_tool(&key, path_installed(OWN_FILES[i]).text);
    return digest_bytes(&key);
}

static json_t *digest_machine(const struct machine *machine)
{
    struct bytes text = {0};
    machine_print(machine, &text);
    return digest_bytes(&text);
}

/* A command may read any. A file is run by heddle alone. */
static bool matters(const struct request *request, const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(IDLE_VARIABLES); i++)
        if (fnmatch(IDLE_VARIABLES[i], variable, 0) == 0)
            return false;
    return request->command || starts_with(variable, "HEDDLE_");
}

json_t *fingerprint_take(const struct request *request)
{
    json_t *print = json_pack("{so so s{} s{} s{}}", "heddle", digest_heddle(), "machine",
                              digest_machine(&request->machine), "variables", "code", "data");
    struct inputs inputs = inputs_find(request);
    bool failed = !print || inputs.failed;
    for (char **entry = environ; *entry; entry++) {
        struct path name = path_format("%.*s", (int)strcspn(*entry, "="), *entry);
        if (matters(request, name.text))
            failed |= json_object_set_new(json_object_get(print, "variables"),
                                          name_for_json(name.text).text,
                                          digest_to_json(digest_of(*entry, strlen(*entry))));
    }
    EACH (input, inputs.files)
        failed |= json_object_set_new(json_object_get(print, input->is_code ? "code" : "data"),
                                      name_for_json(input->path).text, digest_file(input->path));
    inputs_free(&inputs);
    if (failed)
        json_decref(print);
    return failed ? NULL : print;
}

static bool agree_on(const json_t *old, const json_t *new, const char *key)
{
    return json_equal(json_object_get(old, key), json_object_get(new, key));
}

/* The name of a member of `part` in which they differ, or NULL. */
static const char *first_difference(const json_t *old, const json_t *new, const char *part)
{
    json_t *before = json_object_get(old, part), *after = json_object_get(new, part);
    EACH_MEMBER (name, unused, before)
        if (!agree_on(before, after, name))
            return name;
    EACH_MEMBER (name, unused, after)
        if (!json_object_get(before, name))
            return name;
    return NULL;
}

/* Data that has appeared beside the old is taken for output too. */
static const char *first_changed_file(const json_t *old, const json_t *new,
                                      const struct writes *writes)
{
    json_t *data = json_object_get(old, "data");
    EACH_MEMBER (name, count, writes->counts)
        if (json_object_get(json_object_get(old, "code"), name) ||
            (json_object_get(data, name) && json_integer_value(count) < writes->good_count))
            return name;
    EACH_MEMBER (name, unused, data)
        if (!json_object_get(writes->counts, name) &&
            !agree_on(data, json_object_get(new, "data"), name))
            return name;
    return first_difference(old, new, "code");
}

bool fingerprint_holds(const json_t *old, const json_t *new, const struct writes *writes,
                       struct diag *change)
{
    const char *variable = first_difference(old, new, "variables"),
               *file = first_changed_file(old, new, writes);
    return (agree_on(old, new, "heddle") || FAIL(change, "heddle itself")) &&
           (agree_on(old, new, "machine") || FAIL(change, "the machine")) &&
           (!variable || FAIL(change, "the variable %s", variable)) &&
           (!file || FAIL(change, "%s", file));
}

bool watch_start(struct watch *watch, const struct request *request)
{
    watch->inputs = inputs_find(request);
    watch->stamps = calloc(watch->inputs.files.count + 1, sizeof *watch->stamps);
    if (!watch->stamps || watch->inputs.failed)
        return false;
    json_decref(watch_changes(watch));
    return true;
}

void watch_end(struct watch *watch)
{
    inputs_free(&watch->inputs);
    free(watch->stamps);
}

json_t *watch_changes(struct watch *watch)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < watch->inputs.files.count; i++) {
        const char *path = watch->inputs.files.at[i].path;
        struct digest stamp = stamp_of(path);
        if (!same_digest(stamp, watch->stamps[i]))
            json_array_append_new(names, json_string(name_for_json(path).text));
        watch->stamps[i] = stamp;
    }
    return names;
}
