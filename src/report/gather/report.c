#include "report/gather/report.h"

#include "report/run_lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

bool report_start(struct report *report, bool keeps_launches)
{
    *report = (struct report){.keeps_launches = keeps_launches};
    report->totals = json_object();
    report->stages = json_object();
    report->first_launches = json_array();
    report->unread_logs = json_object();
    report->failures = json_object();
    report->gaps = json_array();
    return findings_open(&report->findings) && report->totals && report->stages &&
           report->first_launches && report->unread_logs && report->failures && report->gaps;
}

void report_forget(struct report *report)
{
    report->launch_count = 0;
    bytes_clear(&report->launches);
    json_array_clear(report->first_launches);
    json_object_clear(report->stages);
    json_array_clear(report->gaps);
    findings_forget(&report->findings);
}

bool report_open(struct report *report, bool keeps_launches)
{
    if (report_start(report, keeps_launches) && folder_create_temporary(&report->folder) &&
        (report->events =
             fopen(path_format("%s/" JOURNAL_EVENTS, report->folder.text).text, "w+e")) &&
        (report->stop_time = run_lock_create(report->folder.text)) &&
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
    run_lock_close(report->stop_time);
    folder_remove(report->folder.text);
    bytes_free(&report->unfinished_line);
    bytes_free(&report->launches);
    json_decref(report->totals);
    json_decref(report->stages);
    findings_close(&report->findings);
    json_decref(report->first_launches);
    json_decref(report->failures);
    json_decref(report->gaps);
    json_decref(report->unread_logs);
    profiles_close(&report->profiles);
    json_decref(report->profile);
    bytes_free(&report->timeline.events);
}

/* One element of an array, on a line of its own. */
static void append_element(struct bytes *elements, const json_t *value)
{
    char *text = json_dumps(value, JSON_REAL_PRECISION(6) | JSON_ENCODE_ANY);
    bytes_printf(elements, "%s\n  %s", elements->size ? "," : "", text ? text : "null");
    elements->failed |= !text;
    free(text);
}

static void add_plugin_counts(json_t *owner, const struct launch_record *launch)
{
    char *end;
    for (const char *line = launch->plugin_counts; line && strchr(line, ' '); line = end + !!*end) {
        size_t length = strcspn(line, " ");
        json_add_count(json_member(owner, "plugins"), path_format("%.*s", (int)length, line).text,
                       (json_int_t)strtoull(line + length + 1, &end, 10));
    }
}

static json_t *launch_to_json(const struct launch_record *launch)
{
    bool has_grid = launch->global_size[0] != 0;
    json_t *counters =
        json_pack("{sI sI sI}", "warp_instructions", (json_int_t)launch->warp_instructions,
                  "lane_instructions", (json_int_t)launch->lane_instructions, "atomic_operations",
                  (json_int_t)launch->atomic_operations);
    json_t *json =
        json_pack("{so so sI so* so* sb so}", "kernel", json_from_text(launch->kernel), "machine",
                  json_from_text(launch->machine), "lanes", (json_int_t)launch->lanes,
                  "global_size", has_grid ? json_from_point(launch->global_size) : NULL,
                  "group_size", has_grid ? json_from_point(launch->group_size) : NULL, "completed",
                  launch->completed, "counters", counters);
    add_plugin_counts(json, launch);
    return json;
}

/* As json_member, for a name that may not be UTF-8. */
static json_t *member(json_t *object, const char *name)
{
    json_t *key = json_from_text(name);
    json_t *found = json_member(object, key ? json_string_value(key) : "");
    json_decref(key);
    return found;
}

/* Only some APIs have a queue to tell of, so that count may fall below 0. */
static void count_stage(struct report *report, const struct launch_record *launch)
{
    json_t *stages = member(report->stages, launch->kernel);
    enum launch_stage stage = launch->stage;
    if (stage != LAUNCH_ENDED)
        json_add_count(stages, "queued", stage == LAUNCH_QUEUED ? 1 : -1);
    if (stage == LAUNCH_ENDED && !json_integer_at(stages, "running"))
        json_add_count(stages, "unobserved", 1); /* only a check or a profile tells of its start */
    else if (stage == LAUNCH_BEGUN || stage == LAUNCH_ENDED)
        json_add_count(stages, "running", stage == LAUNCH_BEGUN ? 1 : -1);
    if (stage == LAUNCH_ENDED && !launch->completed)
        json_add_count(stages, "stopped", 1);
}

/* `json` is NULL unless the record is of a launch that has ended. */
static void extend_timeline(struct report *report, const struct launch_record *record,
                            const json_t *json)
{
    if (!report->keeps_timeline)
        return;
    if (record->stage == LAUNCH_IS_TRANSFER)
        perfetto_add_transfer(&report->timeline, record);
    else if (record->stage == LAUNCH_PASSED_OVER)
        perfetto_add_unchosen(&report->timeline, record->kernel);
    else if (json_object_get(json, "profile"))
        perfetto_add_launch(&report->timeline, json,
                            report->profiles.kernels.at[json_integer_at(json, "profile")]
                                .profile.machine.clock_mhz);
}

void report_take_launch(struct report *report, const struct launch_record *launch)
{
    if (report->is_observed && launch->stage != LAUNCH_IS_TRANSFER)
        count_stage(report, launch);
    report->unchosen_count += launch->stage == LAUNCH_PASSED_OVER;
    if (launch->stage != LAUNCH_ENDED) {
        extend_timeline(report, launch, NULL);
        return;
    }
    json_t *total = member(report->totals, launch->kernel);
    if (!json_object_size(total))
        json_put_text(total, "machine", launch->machine);
    json_add_count(total, "launches", 1);
    json_add_count(total, "warp_instructions", (json_int_t)launch->warp_instructions);
    json_add_count(total, "lane_instructions", (json_int_t)launch->lane_instructions);
    uint64_t slots = launch->warp_instructions * launch->lanes;
    json_add_count(total, "lane_slots", (json_int_t)slots);
    add_plugin_counts(total, launch);
    enum { A_FEW = 200 };
    bool is_early = report->launch_count++ < A_FEW;
    json_t *json = report->keeps_launches || report->keeps_timeline || is_early
                       ? launch_to_json(launch)
                       : NULL;
    if (report->takes_profiles)
        profiles_take(&report->profiles, launch->packet, json);
    extend_timeline(report, launch, json);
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

static void take_event(struct report *report, const json_t *event)
{
    json_t *finding = json_object_get(event, "finding");
    const char *folder = json_text_at(event, "folder");
    if (json_object_get(event, "provisional"))
        findings_hold(&report->findings, json_text_at(event, "provisional"), finding, folder);
    else if (finding)
        findings_add(&report->findings, finding, folder);
    else if (json_object_get(event, "withdrawn"))
        findings_withdraw(&report->findings, json_text_at(event, "withdrawn"));
    else if (json_object_get(event, "failure"))
        json_object_set_new(report->failures, json_text_at(event, "failure"), json_true());
    else if (json_object_get(event, "refusal"))
        report->has_refusal = true;
    else if (json_object_get(event, "failed_build"))
        json_object_set(report->unread_logs, json_text_at(event, "failed_build"),
                        json_object_get(event, "log"));
    else
        json_object_del(report->unread_logs, json_text_at(event, "log_was_read"));
}

/* Gives back the disk's room for the events that have been read. */
static void free_events(struct report *report)
{
    enum { STRIDE = 64 << 10 };
    off_t end = ftello(report->events) / STRIDE * STRIDE;
    if (end > report->events_freed)
        fallocate(fileno(report->events), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  report->events_freed, end - report->events_freed);
    report->events_freed = end;
}

static void take_events(struct report *report, bool has_ended)
{
    enum { AT_ONCE = 1 << 15 };
    struct bytes *line = &report->unfinished_line;
    char piece[4096];
    clearerr(report->events);
    for (unsigned i = 0; (has_ended || i < AT_ONCE) && fgets(piece, sizeof piece, report->events);
         i++) {
        bytes_append_text(line, piece);
        if (!ends_with(piece, "\n"))
            continue;
        json_t *event = json_loads(bytes_text(line), 0, NULL);
        if (event)
            take_event(report, event);
        else
            run_lock_note_loss(report->folder.text);
        json_decref(event);
        bytes_clear(line);
    }
    free_events(report);
}

void report_update(struct report *report)
{
    take_launches(report, false);
    take_events(report, false);
    findings_show_held(&report->findings);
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
    return !run_lock_is_empty(report->folder.text);
}

void report_add_gap(struct report *report, const char *format, ...)
{
    struct bytes text = {0};
    va_list args;
    va_start(args, format);
    bytes_vprintf(&text, format, args);
    va_end(args);
    json_array_append_new(report->gaps, json_from_text(bytes_text(&text)));
    bytes_free(&text);
}

static void admit_loss(struct report *report, bool is_error, const char *why)
{
    if (is_error)
        report_add_gap(report, "%s", why);
    json_t *finding =
        json_pack("{ss ss so ss s[o]}", "kind", finding_kind_name(FINDING_INTERNAL_ERROR),
                  "severity", is_error ? "error" : "warning", "message",
                  json_sprintf("the report is incomplete: %s", why), "kernel", "", "locations",
                  location_to_json((struct location){"heddle"}, NULL, NULL));
    findings_insist(&report->findings, finding);
    json_decref(finding);
}

void report_finish(struct report *report)
{
    bool has_writers = report_has_writers(report);
    take_events(report, true);
    take_launches(report, true);
    findings_confirm_held(&report->findings);
    json_t *cut_off = report_live_launches(report);
    EACH_ITEM (finding, cut_off)
        findings_insist(&report->findings, finding);
    report->has_cut_off_launch = json_array_size(cut_off) > 0;
    json_decref(cut_off);
    if (has_writers)
        admit_loss(report, report->must_be_complete,
                   "a process that uses the device has outlived the command; have the command wait "
                   "for it");
    if (run_lock_has_loss(report->folder.text) || (report->unfinished_line.size && !has_writers))
        admit_loss(report, true,
                   "a launch or a finding could not be recorded; check that TMPDIR has room, and "
                   "`ulimit -f`");
    report_sum_profiles(report);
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
    EACH_ITEM (element, array)
        append_element(&elements, element);
    append_member(out, key, &elements);
    bytes_free(&elements);
}

void report_to_json(const struct report *report, struct bytes *out)
{
    bytes_append_text(out, "{\"format\": 1");
    if (!report_is_complete(report))
        bytes_append_text(out, ", \"incomplete\": true");
    if (report->unchosen_count)
        bytes_printf(out, ", \"launches_not_chosen\": %" PRIu64, report->unchosen_count);
    append_member(out, "launches", &report->launches);
    append_array(out, "findings", report->findings.reported);
    if (json_array_size(report->findings.suppressed))
        append_array(out, "suppressed", report->findings.suppressed);
    if (!report_is_complete(report))
        append_array(out, "gaps", report->gaps);
    EACH_MEMBER (key, array, report->profile)
        append_array(out, key, array);
    bytes_append_text(out, "}\n");
}

void report_to_perfetto(const struct report *report, struct bytes *out)
{
    perfetto_write(&report->timeline, report->gaps, out);
}
