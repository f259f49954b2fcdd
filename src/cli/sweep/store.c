#include "cli/sweep/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

enum { FORMAT = 1 };
#define LOG_SUFFIX ".points"
#define LOCK_NAME "lock"

/* It leaves out the options that say only how points run and where the tables go. */
static struct path name_folder(const struct request *request)
{
    struct bytes key = {0};
    if (request->state_folder)
        bytes_put_text(&key, path_absolute(".").text);
    EACH (varied, request->sweep.keys) {
        bytes_put_text(&key, varied->name);
        bytes_put_u32(&key, varied->values.count);
        EACH (value, varied->values)
            bytes_put_text(&key, *value);
    }
    EACH (word, request->passed)
        bytes_put_text(&key, *word);
    for (char **word = request->rest; *word; word++)
        bytes_put_text(&key, *word);
    struct path folder = path_format("%s/.heddle-sweep-%016" PRIx64,
                                     request->state_folder ? request->state_folder : ".",
                                     digest_of(key.data, key.size).low);
    bool failed = key.failed;
    bytes_free(&key);
    return failed ? (struct path){""} : folder;
}

static struct path path_in(const struct store *store, const char *name)
{
    return path_format("%s/%s", store->folder.text, name);
}

/* A lock of fcntl's is not inherited, so it ends with the command. Where a file system has no
 * locks, the sweep goes on without. */
static bool lock_folder(struct store *store, struct diag *diag)
{
    if (!folder_create(store->folder.text) ||
        (store->lock = open(path_in(store, LOCK_NAME).text, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) <
            0)
        return FAIL(diag, "cannot keep finished points in %s: %m; name another folder with --state",
                    path_folder(store->folder.text).text);
    return fcntl(store->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           (errno != EAGAIN && errno != EACCES) ||
           FAIL(diag, "the same sweep is running already, with its points in %s",
                store->folder.text);
}

const char *store_id(const struct store *store)
{
    return json_text_at(store->plan, "id");
}

static bool read_plan(struct store *store, bool may_be_newer, struct diag *diag)
{
    store->plan = json_load_file(path_in(store, "plan.json").text, 0, NULL);
    json_int_t format = json_integer_at(store->plan, "format");
    if (format > FORMAT && !may_be_newer)
        return FAIL(diag, "%s has format %lld, from a newer heddle; --restart drops its points",
                    store->folder.text, format);
    const char *id = store_id(store);
    if (format != FORMAT || strlen(id) != PLAN_ID_LENGTH || id[strspn(id, "0123456789abcdef")]) {
        json_decref(store->plan);
        store->plan = NULL;
    }
    return true;
}

bool store_open(struct store *store, struct request *request, struct diag *diag)
{
    *store = (struct store){&request->sweep, name_folder(request), .lock = -1,
                            .offsets = json_object(), .writes.counts = json_object()};
    if (!store->folder.text[0])
        return FAIL(diag, "--state: the path is too long");
    if (!store->offsets || !store->writes.counts)
        return FAIL_NO_MEMORY(diag);
    if ((!request->task && !lock_folder(store, diag)) || !read_plan(store, request->restarts, diag))
        return false;
    store_update(store);
    return true;
}

void store_close(struct store *store)
{
    close(store->lock);
    json_decref(store->plan);
    json_decref(store->offsets);
    json_decref(store->writes.counts);
}

void store_remove(struct store *store)
{
    close(store->lock); /* NFS would keep an open file, and so the folder */
    store->lock = -1;
    folder_remove(store->folder.text);
}

static void forget(struct store *store)
{
    EACH_POINT (point, store->sweep) {
        free(store->sweep->points[point].error);
        store->sweep->points[point] = (struct sweep_point){0};
    }
    store->finished_count = store->failed_count = store->writes.good_count = 0;
    json_object_clear(store->offsets);
    json_object_clear(store->writes.counts);
    json_decref(store->plan);
    DIR *listing = opendir(store->folder.text);
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));)
        if (!same_text(file->d_name, LOCK_NAME))
            unlinkat(dirfd(listing), file->d_name, 0);
    closedir(listing);
}

bool store_start_over(struct store *store, json_t *fingerprint, struct diag *diag)
{
    forget(store);
    uint64_t id = now();
    (void)!getrandom(&id, sizeof id, 0);
    store->plan = json_pack("{si so sO}", "format", FORMAT, "id", json_sprintf("%016" PRIx64, id),
                            "fingerprint", fingerprint);
    struct bytes text = {0};
    json_append_line(&text, store->plan, JSON_INDENT(1));
    errno = ENOMEM;
    bool is_written =
        !text.failed && file_replace(path_in(store, "plan.json").text, text.data, text.size);
    bytes_free(&text);
    return is_written || FAIL(diag, "cannot write to %s: %m", store->folder.text);
}

static struct sweep_point point_from(const json_t *record)
{
    struct sweep_point point = {.is_finished = true,
                                .is_estimate = json_is_set(record, "estimated")};
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const json_t *amount = json_object_get(record, figure_infos[figure].name);
        double value = json_number_value(amount);
        point.figures[figure] =
            json_is_number(amount) && value >= 0 && value < 0x1p64 ? value : NAN;
    }
    snprintf(point.bound, sizeof point.bound, "%s", json_text_at(record, "bound"));
    if (json_object_get(record, "error"))
        point.error = strdup(json_text_at(record, "error"));
    point.is_finished = point.error || !isnan(point.figures[FIGURE_LAUNCHES]);
    return point;
}

static void take_record(struct store *store, const json_t *record)
{
    json_int_t index = json_integer_at(record, "point");
    if (!json_is_integer(json_object_get(record, "point")) || index < 0 ||
        index >= store->sweep->point_count || store->sweep->points[index].is_finished)
        return;
    struct sweep_point *point = &store->sweep->points[index];
    *point = point_from(record);
    if (!point->is_finished)
        return;
    store->finished_count++;
    store->failed_count += point->error != NULL;
    store->writes.good_count += !point->error;
    EACH_IN (name, record, "written")
        if (json_is_string(name))
            json_add_count(store->writes.counts, json_string_value(name), !point->error);
}

static void read_log(struct store *store, const char *name)
{
    struct bytes text = {0};
    int log = open(path_in(store, name).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (log < 0)
        return;
    if (lseek(log, json_integer_at(store->offsets, name), SEEK_SET) >= 0)
        file_read_descriptor(log, &text);
    close(log);
    size_t start = 0;
    for (const char *end;
         start < text.size && (end = memchr(text.data + start, '\n', text.size - start));) {
        size_t length = (size_t)(end - text.data) - start;
        json_t *record = json_loadb(text.data + start, length, 0, NULL);
        take_record(store, record);
        json_decref(record);
        start += length + 1;
    }
    json_add_count(store->offsets, name, (json_int_t)start);
    bytes_free(&text);
}

void store_update(struct store *store)
{
    DIR *listing = store->plan ? opendir(store->folder.text) : NULL;
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));)
        if (starts_with(file->d_name, store_id(store)) && ends_with(file->d_name, LOG_SUFFIX))
            read_log(store, file->d_name);
    closedir(listing);
}

int store_create_log(const struct store *store)
{
    struct path path = path_format("%s/%s-XXXXXX" LOG_SUFFIX, store->folder.text, store_id(store));
    return mkostemps(path.text, strlen(LOG_SUFFIX), O_CLOEXEC);
}

bool store_append(int log, const json_t *record)
{
    struct bytes line = {0};
    json_append_line(&line, record, 0);
    errno = ENOMEM;
    bool is_written = !line.failed && file_write_descriptor(log, line.data, line.size);
    bytes_free(&line);
    return is_written;
}
