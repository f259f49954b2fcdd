#include "report/gather/report.h"

#include "report/roll.h"

#include <dirent.h>
#include <errno.h>

bool report_start(struct report *report, bool keeps_launches)
{
    *report = (struct report){.keeps_launches = keeps_launches};
    report->totals = json_object();
    report->findings = json_array();
    report->first_launches = json_array();
    report->suppressed = json_array();
    report->counted = json_object();
    report->unread_logs = json_object();
    return report->totals && report->findings && report->suppressed && report->counted &&
           report->first_launches && report->unread_logs;
}

void report_forget(struct report *report)
{
    report->launch_count = 0;
    bytes_clear(&report->launches);
    json_array_clear(report->first_launches);
    json_array_clear(report->findings);
    json_object_clear(report->counted);
}

bool report_open(struct report *report, bool keeps_launches)
{
    if (report_start(report, keeps_launches) && folder_create_temporary(&report->folder) &&
        (report->events =
             fopen(path_format("%s/" JOURNAL_EVENTS, report->folder.text).text, "w+e")) &&
        (report->stop_time = roll_create(report->folder.text)) &&
        launch_log_create(&report->log, report->folder.text))
        return true;
    int cause = errno;
    report_close(report);
    errno = cause;
    return false;
}

void report_close(struct report *report)
{
    if (report->events)
        fclose(report->events);
    launch_log_close(&report->log);
    roll_close(report->stop_time);
    folder_remove(report->folder.text);
    bytes_free(&report->unfinished_line);
    bytes_free(&report->launches);
    json_decref(report->totals);
    json_decref(report->findings);
    json_decref(report->first_launches);
    json_decref(report->suppressed);
    json_decref(report->counted);
    json_decref(report->unread_logs);
    profiles_close(&report->profiles);
    json_decref(report->profile);
}

static void add_to(json_t *object, const char *key, uint64_t amount)
{
    json_put_count(object, key, (uint64_t)json_integer_at(object, key) + amount);
}

/* One element of an array, on a line of its own. */
static void append_element(struct bytes *elements, const json_t *value)
{
    char *text = json_dumps(value, JSON_REAL_PRECISION(6));
    bytes_printf(elements, "%s\n  %s", elements->size ? "," : "", text ? text : "null");
    elements->failed |= !text;
    free(text);
}

static json_t *launch_to_json(const struct launch_record *launch)
{
    bool has_grid = launch->global_size[0] != 0;
    json_t *counters =
        json_pack("{sI sI sI}", "warp_instructions", (json_int_t)launch->warp_instructions,
                  "lane_instructions", (json_int_t)launch->lane_instructions, "atomic_operations",
                  (json_int_t)launch->atomic_operations);
    return json_pack("{so so sI so* so* sb so}", "kernel", json_from_text(launch->kernel),
                     "machine", json_from_text(launch->machine), "lanes", (json_int_t)launch->lanes,
                     "global_size", has_grid ? json_from_point(launch->global_size) : NULL,
                     "group_size", has_grid ? json_from_point(launch->group_size) : NULL,
                     "completed", launch->completed, "counters", counters);
}

void report_take_launch(struct report *report, const struct launch_record *launch)
{
    json_t *name = json_from_text(launch->kernel);
    const char *kernel = name ? json_string_value(name) : "";
    if (!json_object_get(report->totals, kernel))
        json_object_set_new(report->totals, kernel,
                            json_pack("{so}", "machine", json_from_text(launch->machine)));
    json_t *total = json_object_get(report->totals, kernel);
    json_decref(name);
    add_to(total, "launches", 1);
    add_to(total, "warp_instructions", launch->warp_instructions);
    add_to(total, "lane_instructions", launch->lane_instructions);
    add_to(total, "lane_slots", launch->warp_instructions * launch->lanes);
    enum { A_FEW = 200 };
    bool is_early = report->launch_count++ < A_FEW;
    json_t *json = report->keeps_launches || is_early ? launch_to_json(launch) : NULL;
    if (report->takes_profiles)
        profiles_take(&report->profiles, launch->parcel, json);
    if (report->keeps_launches)
        append_element(&report->launches, json);
    if (is_early)
        json_array_append(report->first_launches, json);
    json_decref(json);
}

static void take_launches(struct report *report, bool has_ended)
{
    /* A program can launch faster than this reads, and the command has more to do. */
    enum { AT_ONCE = 1 << 18 };
    struct launch_record launch;
    for (unsigned i = 0; (has_ended || i < AT_ONCE) &&
                         launch_log_read(&report->log, report->folder.text, has_ended, &launch);
         i++)
        report_take_launch(report, &launch);
}

/* The text tells apart programs that have one name. Without a line, more has to agree. */
static void describe_line(const json_t *finding, size_t index, struct bytes *out)
{
    const json_t *place = json_array_get(json_object_get(finding, "locations"), index);
    const json_t *actor = index ? json_object_get(finding, "other") : finding;
    bytes_printf(out, "%s:%lld:%s\n", json_text_at(place, "file"), json_integer_at(place, "line"),
                 json_text_at(place, "text"));
    if (place && !json_integer_at(place, "line"))
        bytes_printf(out, "%lld %s %s\n", json_integer_at(actor, "pc"), json_text_at(actor, "call"),
                     json_text_at(actor, "error"));
}

/* False if its place is new. The two sides of a race may come in either order. */
static bool add_to_known(struct report *report, json_t *finding)
{
    struct bytes sides[2] = {0}, key = {0};
    describe_line(finding, 0, &sides[0]);
    describe_line(finding, 1, &sides[1]);
    bool swaps = strcmp(bytes_text(&sides[0]), bytes_text(&sides[1])) > 0;
    bytes_printf(&key, "%s %s\n%s%s", json_text_at(finding, "kind"),
                 json_text_at(finding, "severity"), bytes_text(&sides[swaps]),
                 bytes_text(&sides[!swaps]));
    json_t *known = json_object_get(report->counted, bytes_text(&key));
    if (known)
        add_to(known, "count", (uint64_t)json_integer_at(finding, "count"));
    else
        json_object_set(report->counted, bytes_text(&key), finding);
    bytes_free(&sides[0]);
    bytes_free(&sides[1]);
    bytes_free(&key);
    return known != NULL;
}

void report_take_finding(struct report *report, json_t *finding)
{
    if (json_object_get(finding, "count") && add_to_known(report, finding))
        return;
    bool is_accepted = report->suppressions && suppressions_cover(report->suppressions, finding);
    json_array_append(is_accepted ? report->suppressed : report->findings, finding);
}

static void take_event(struct report *report, const json_t *event)
{
    if (json_object_get(event, "finding"))
        report_take_finding(report, json_object_get(event, "finding"));
    else if (json_object_get(event, "failed_build"))
        json_object_set(report->unread_logs, json_text_at(event, "failed_build"),
                        json_object_get(event, "log"));
    else
        json_object_del(report->unread_logs, json_text_at(event, "log_was_read"));
}

void report_update(struct report *report)
{
    struct bytes *line = &report->unfinished_line;
    char piece[4096];
    take_launches(report, false);
    clearerr(report->events);
    while (fgets(piece, sizeof piece, report->events)) {
        bytes_append_text(line, piece);
        if (!ends_with(piece, "\n"))
            continue;
        json_t *event = json_loads(bytes_text(line), 0, NULL);
        if (event)
            take_event(report, event);
        else
            roll_note_loss(report->folder.text);
        json_decref(event);
        bytes_clear(line);
    }
}

json_t *report_live_launches(const struct report *report)
{
    json_t *launches = json_array();
    DIR *listing = opendir(report->folder.text);
    if (!listing)
        return launches;
    for (const struct dirent *file; (file = readdir(listing));)
        if (ends_with(file->d_name, JOURNAL_LIVE_SUFFIX))
            json_array_append_new(
                launches,
                json_load_file(path_format("%s/%s", report->folder.text, file->d_name).text, 0,
                               NULL));
    closedir(listing);
    return launches;
}

void report_ask_to_stop(const struct report *report)
{
    *report->stop_time = now();
}

void report_ask_to_stop_for_good(const struct report *report)
{
    *report->stop_time = UINT64_MAX;
}

void report_sum_profiles(struct report *report)
{
    json_decref(report->profile);
    report->profile = report->takes_profiles ? profiles_to_json(&report->profiles) : NULL;
}

bool report_has_writers(const struct report *report)
{
    return !roll_is_empty(report->folder.text);
}

/* Says in the report itself that it lacks something. */
static void admit_gap(struct report *report, bool is_error, const char *why)
{
    struct diag message;
    diag_set(&message, "the report is incomplete: %s", why);
    report->is_incomplete |= is_error;
    json_array_append_new(report->findings,
                          json_pack("{ss ss so ss s[o]}", "kind",
                                    finding_kind_name(FINDING_INTERNAL_ERROR), "severity",
                                    is_error ? "error" : "warning", "message",
                                    json_from_text(message.message), "kernel", "", "locations",
                                    location_to_json((struct location){"heddle"}, NULL)));
}

void report_finish(struct report *report)
{
    bool has_writers = report_has_writers(report);
    report_update(report);
    take_launches(report, true);
    json_t *cut_off = report_live_launches(report);
    json_array_extend(report->findings, cut_off);
    json_decref(cut_off);
    if (has_writers)
        admit_gap(report, report->must_be_complete,
                  "a process that uses the device has outlived the command; have the command wait "
                  "for it");
    if (roll_has_loss(report->folder.text) || (report->unfinished_line.size && !has_writers))
        admit_gap(report, true,
                  "a launch or a finding could not be recorded; check that TMPDIR has room, and "
                  "`ulimit -f`");
    report_sum_profiles(report);
}

bool report_has_errors(const struct report *report)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (report->findings, index, finding)
        if (same_text(json_text_at(finding, "severity"), "error"))
            return true;
    return false;
}

static void append_member(struct bytes *out, const char *key, const struct bytes *elements)
{
    bytes_printf(out, ",\n \"%s\": [", key);
    bytes_append(out, elements->data, elements->size);
    bytes_append_text(out, "]");
    out->failed |= elements->failed;
}

static void append_array(struct bytes *out, const char *key, const json_t *array)
{
    struct bytes elements = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        append_element(&elements, json_array_get(array, i));
    append_member(out, key, &elements);
    bytes_free(&elements);
}

void report_to_json(const struct report *report, struct bytes *out)
{
    bytes_append_text(out, "{\"format\": 1");
    if (report->is_incomplete)
        bytes_append_text(out, ", \"incomplete\": true");
    append_member(out, "launches", &report->launches);
    append_array(out, "findings", report->findings);
    if (json_array_size(report->suppressed))
        append_array(out, "suppressed", report->suppressed);
    const char *key;
    const json_t *array;
    json_object_foreach (report->profile, key, array)
        append_array(out, key, array);
    bytes_append_text(out, "}\n");
}
