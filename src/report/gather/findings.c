#include "report/gather/findings.h"

#include "base/file.h"
#include "report/finding.h"

static const uint64_t LONG_WAIT = SECOND;

bool findings_open(struct findings *findings)
{
    *findings = (struct findings){.reported = json_array(),
                                  json_array(),
                                  json_array(),
                                  json_object(),
                                  json_object(),
                                  json_object()};
    return findings->reported && findings->suppressed && findings->unshown && findings->counted &&
           findings->held && findings->shown;
}

void findings_close(struct findings *findings)
{
    json_decref(findings->reported);
    json_decref(findings->suppressed);
    json_decref(findings->unshown);
    json_decref(findings->counted);
    json_decref(findings->held);
    json_decref(findings->shown);
}

void findings_forget(struct findings *findings)
{
    json_array_clear(findings->reported);
    memset(findings->by_rank, 0, sizeof findings->by_rank);
    json_array_clear(findings->unshown);
    json_object_clear(findings->counted);
}

static bool resolve_in(const char *folder, const char *file, struct path *path)
{
    return folder && folder[0] && realpath(path_format("%s/%s", folder, file).text, path->text);
}

/* Gives a place its `path`, if its name does not lead to its file from our own working folder. */
static void add_path(const struct findings *findings, json_t *place, const char *folder)
{
    const char *file = json_text_at(place, "file");
    struct path path, from_here;
    if (file[0] != '/' && json_integer_at(place, "line") &&
        (resolve_in(folder, file, &path) || resolve_in(findings->sources_folder, file, &path)) &&
        !(realpath(file, from_here.text) && same_text(path.text, from_here.text)))
        json_put_text(place, "path", path.text);
}

static void add_paths(const struct findings *findings, json_t *finding, const char *folder)
{
    EACH_IN (place, finding, "locations")
        add_path(findings, place, folder);
    EACH_IN (place, finding, "notes")
        add_path(findings, place, folder);
}

/* The text tells apart programs that have one name. Without a line, more has to agree. */
static void describe_line(const json_t *finding, size_t index, struct bytes *out)
{
    const json_t *place = json_array_get(json_object_get(finding, "locations"), index);
    const json_t *accessor = index ? json_object_get(finding, "other") : finding;
    bytes_printf(out, "%s:%s:%lld:%s\n", json_text_at(place, "origin"), location_path(place),
                 json_integer_at(place, "line"), json_text_at(place, "text"));
    if (place && !json_integer_at(place, "line"))
        bytes_printf(out, "%lld %s %s\n", json_integer_at(accessor, "pc"),
                     json_text_at(accessor, "call"), json_text_at(accessor, "error"));
}

/* The two sides of a race may come in either order, and with any barrier between them. The caller
 * frees the text. */
static struct bytes place_of(const json_t *finding)
{
    struct bytes sides[2] = {0}, place = {0};
    size_t first = same_text(json_text_at(finding, "race"), race_kind_names[RACE_WEAK_BARRIER]);
    describe_line(finding, first, &sides[0]);
    describe_line(finding, first + 1, &sides[1]);
    bool swaps = strcmp(bytes_text(&sides[0]), bytes_text(&sides[1])) > 0;
    bytes_printf(&place, "%s %s\n%s%s", json_text_at(finding, "kind"),
                 json_text_at(finding, "severity"), bytes_text(&sides[swaps]),
                 bytes_text(&sides[!swaps]));
    const json_t *call_site = json_array_get(json_object_get(finding, "notes"), 0);
    if (json_object_get(finding, "call"))
        bytes_printf(&place, "%s:%lld\n", json_text_at(call_site, "file"),
                     json_integer_at(call_site, "line"));
    bytes_free(&sides[0]);
    bytes_free(&sides[1]);
    return place;
}

/* What a race or an alias has in common with its copies in the programs that a library makes from
 * one template. Empty for other findings. */
static struct bytes template_of(const json_t *finding)
{
    struct bytes key = {0};
    if (!json_object_get(finding, "cause") ||
        same_text(json_text_at(finding, "kind"), "uninitialized"))
        return key;
    EACH_IN (place, finding, "locations")
        if (!json_text_at(place, "text")[0])
            return key;
    bytes_printf(&key, "%s %s", json_text_at(finding, "kernel"), json_text_at(finding, "severity"));
    EACH_IN (place, finding, "locations")
        bytes_printf(&key, "\n%s", json_text_at(place, "text"));
    return key;
}

static const char *file_of(const json_t *finding)
{
    return location_path(json_array_get(json_object_get(finding, "locations"), 0));
}

static bool is_suppressed(const struct findings *findings, const json_t *finding)
{
    return findings->suppressions && suppressions_cover(findings->suppressions, finding);
}

/* 0 for what is surely wrong, and then races that often work, and warnings. */
static unsigned rank_of(const json_t *finding)
{
    const char *race = json_text_at(finding, "race");
    return !same_text(json_text_at(finding, "severity"), "error") ? 3
           : same_text(race, race_kind_names[RACE_BESIDE_ATOMICS])
               ? 2
               : same_text(race, race_kind_names[RACE_IN_WARP]);
}

static void report(struct findings *findings, json_t *finding)
{
    size_t index = 0;
    for (unsigned rank = 0; rank <= rank_of(finding); rank++)
        index += findings->by_rank[rank];
    findings->by_rank[rank_of(finding)] +=
        json_array_insert(findings->reported, index, finding) == 0;
}

/* A finding is known by its place, and by its cause if it names one. A suppression may name a
 * kernel, and two kernels may share a line. So what is suppressed is counted apart, and hides
 * nothing that is not. Nor does a warning hide an error. */
struct keys {
    struct bytes place, cause, template;
};

static struct keys keys_of(const json_t *finding, bool is_accepted)
{
    struct keys keys = {place_of(finding)};
    bytes_append_text(&keys.place, is_accepted ? "suppressed" : "");
    if (is_accepted)
        return keys;
    bytes_append_text(&keys.cause, json_text_at(finding, "cause"));
    keys.template = template_of(finding);
    return keys;
}

static json_t *find(const json_t *table, const struct keys *keys, const json_t *finding)
{
    json_t *known = json_object_get(table, bytes_text(&keys->place)),
           *related = json_object_get(table, bytes_text(&keys->cause)),
           *copy = json_object_get(table, bytes_text(&keys->template));
    if (known)
        return known;
    if (related && rank_of(related) <= MAX(rank_of(finding), 2U))
        return related;
    return copy && !same_text(file_of(copy), file_of(finding)) ? copy : NULL;
}

static void enter(json_t *table, const struct keys *keys, json_t *finding)
{
    json_object_set(table, bytes_text(&keys->place), finding);
    if (keys->cause.size)
        json_object_set(table, bytes_text(&keys->cause), finding);
    if (keys->template.size)
        json_object_set(table, bytes_text(&keys->template), finding);
}

static void free_keys(struct keys *keys)
{
    bytes_free(&keys->place);
    bytes_free(&keys->cause);
    bytes_free(&keys->template);
}

static void add(struct findings *findings, json_t *finding)
{
    bool is_accepted = is_suppressed(findings, finding),
         has_count = json_object_get(finding, "count");
    struct keys keys = keys_of(finding, is_accepted);
    json_object_del(finding, "cause");
    json_t *known = has_count ? find(findings->counted, &keys, finding) : NULL;
    if (known)
        json_add_count(known, "count", json_integer_at(finding, "count"));
    else if (is_accepted)
        json_array_append(findings->suppressed, finding);
    else
        report(findings, finding);
    if (!known && !is_accepted && !(has_count && find(findings->shown, &keys, finding)))
        json_array_append(findings->unshown, finding);
    if (has_count)
        enter(findings->counted, &keys, known ? known : finding);
    free_keys(&keys);
}

void findings_add(struct findings *findings, json_t *finding, const char *folder)
{
    add_paths(findings, finding, folder);
    add(findings, finding);
}

void findings_insist(struct findings *findings, json_t *finding)
{
    report(findings, finding);
    json_array_append(findings->unshown, finding);
}

void findings_hold(struct findings *findings, const char *launch, json_t *finding,
                   const char *folder)
{
    if (!json_object_get(findings->held, launch))
        json_object_set_new(findings->held, launch,
                            json_pack("{sI s[]}", "since", (json_int_t)now(), "findings"));
    json_array_append_new(json_object_get(json_object_get(findings->held, launch), "findings"),
                          json_pack("{sO ss}", "finding", finding, "folder", folder));
}

void findings_withdraw(struct findings *findings, const char *launch)
{
    json_object_del(findings->held, launch);
}

/* Most are withdrawn, so one gets its paths only when it is needed. */
static json_t *held_finding(const struct findings *findings, const json_t *launch, size_t index)
{
    const json_t *entry = json_array_get(json_object_get(launch, "findings"), index);
    add_paths(findings, json_object_get(entry, "finding"), json_text_at(entry, "folder"));
    return json_object_get(entry, "finding");
}

void findings_confirm_held(struct findings *findings)
{
    json_t *finding;
    EACH_MEMBER (name, launch, findings->held)
        for (size_t i = 0; (finding = held_finding(findings, launch, i)); i++)
            add(findings, finding);
    json_object_clear(findings->held);
}

static void show_early(struct findings *findings, json_t *finding)
{
    struct keys keys = keys_of(finding, false);
    if (!find(findings->counted, &keys, finding) && !find(findings->shown, &keys, finding) &&
        !is_suppressed(findings, finding)) {
        enter(findings->shown, &keys, finding);
        json_array_append(findings->unshown, finding);
    }
    free_keys(&keys);
}

void findings_show_held(struct findings *findings)
{
    json_t *finding;
    EACH_MEMBER (name, launch, findings->held) {
        if (!findings->shows_at_once &&
            now() - (uint64_t)json_integer_at(launch, "since") < LONG_WAIT)
            continue;
        size_t seen = (size_t)json_integer_at(launch, "seen");
        for (; (finding = held_finding(findings, launch, seen)); seen++)
            show_early(findings, finding);
        json_put_count(launch, "seen", seen);
    }
}

bool findings_have_errors(const struct findings *findings)
{
    EACH_ITEM (finding, findings->reported)
        if (same_text(json_text_at(finding, "severity"), "error"))
            return true;
    return false;
}
