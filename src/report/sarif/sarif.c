#include "report/sarif/sarif.h"

#include "base/digest.h"
#include "report/finding.h"

#include <inttypes.h>
#include <unistd.h>

static const char SCHEMA[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
static const char ROOT_ID[] = "%SRCROOT%";

struct writer {
    struct path root;     /* with a slash at its end */
    json_t *fingerprints; /* how often each has been given */
};

static struct path find_root(void)
{
    struct path here;
    if (!realpath(".", here.text))
        return path_format("/");
    for (struct path folder = here; folder.text[0] && folder.text[1];
         folder = path_folder(folder.text))
        if (access(path_format("%s/.git", folder.text).text, F_OK) == 0)
            return path_format("%s/", folder.text);
    return path_format("%s%s", here.text, here.text[1] ? "/" : "");
}

static json_t *uri_of(const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    struct bytes uri = {0};
    bytes_append_text(&uri, path[0] == '/' ? "file://" : "");
    for (const char *c = path; *c; c++)
        bytes_printf(&uri, strchr(PLAIN, *c) ? "%c" : "%%%02X", (unsigned char)*c);
    json_t *json = json_string(bytes_text(&uri));
    bytes_free(&uri);
    return json;
}

/* A relative name that leads to no file, as one from `#line`, is taken to start at the root. */
static struct path name_of(const struct writer *writer, const json_t *place)
{
    struct path path, root = writer->root;
    if (!realpath(location_path(place), path.text)) {
        path = path_format("%s", location_path(place));
        json_mend_text(root.text);
    }
    const char *name = path.text + (starts_with(path.text, root.text) ? strlen(root.text) : 0);
    while (starts_with(name, "./"))
        name += 2;
    return path_format("%s", name);
}

/* Our columns count bytes. */
static json_int_t column_in_characters(const char *text, json_int_t column)
{
    json_int_t characters = column;
    for (json_int_t i = 0; i + 1 < column && text[i]; i++)
        characters -= (text[i] & 0xc0) == 0x80;
    return characters;
}

/* From the column to the end of the line. A place without a line stands at the top of its file. */
static json_t *region_of(const json_t *place)
{
    const char *text = json_text_at(place, "text");
    json_int_t line = MAX(json_integer_at(place, "line"), 1),
               column = MAX(json_integer_at(place, "column"), 1),
               end = MAX((json_int_t)strlen(text), column) + 1;
    return json_pack("{sI sI sI sI so*}", "startLine", line, "startColumn",
                     column_in_characters(text, column), "endLine", line, "endColumn",
                     column_in_characters(text, end), "snippet",
                     text[0] ? json_pack("{ss}", "text", text) : NULL);
}

static json_t *location_of(const struct writer *writer, const json_t *place)
{
    struct path name = name_of(writer, place);
    return json_pack("{s{s{so ss*} so}}", "physicalLocation", "artifactLocation", "uri",
                     uri_of(name.text), "uriBaseId", name.text[0] == '/' ? NULL : ROOT_ID, "region",
                     region_of(place));
}

/* In SARIF, brackets make a link and braces a placeholder. */
static void append_escaped(struct bytes *out, const char *text, bool is_in_link)
{
    for (const char *c = text; *c; c++) {
        if (strchr("{}", *c))
            bytes_append(out, c, 1);
        else if (is_in_link ? strchr("[]\\", *c) != NULL : starts_with(c, "]("))
            bytes_append_text(out, "\\");
        bytes_append(out, c, 1);
    }
}

/* GitHub shows a related location only if the message links to it. */
static json_t *message_of(const char *words, const json_t *notes)
{
    struct bytes text = {0};
    append_escaped(&text, words, false);
    EACH_ITEM (note, notes) {
        bytes_append_text(&text, "; [");
        append_escaped(&text, json_text_at(note, "message"), true);
        bytes_printf(&text, "](%zu)", note_index);
    }
    json_t *message = json_pack("{ss}", "text", bytes_text(&text));
    bytes_free(&text);
    return message;
}

static json_t *related_locations(const struct writer *writer, const json_t *notes)
{
    json_t *related = json_array();
    EACH_ITEM (note, notes) {
        json_t *location = location_of(writer, note);
        json_put_count(location, "id", note_index);
        json_object_set_new(location, "message", message_of(json_text_at(note, "message"), NULL));
        json_array_append_new(related, location);
    }
    return related;
}

/* It outlasts edits that move or indent the line. Equal ones are numbered. */
static json_t *fingerprint_of(struct writer *writer, const json_t *finding, const json_t *place)
{
    const char *line = json_text_at(place, "text");
    struct bytes facts = {0}, hash = {0};
    bytes_printf(&facts, "%s\n%s\n%s\n%s", json_text_at(finding, "kind"),
                 json_text_at(finding, "call"), name_of(writer, place).text,
                 line + strspn(line, " \t"));
    bytes_printf(&hash, "%016" PRIx64, digest_of(facts.data, facts.size).low);
    json_add_count(writer->fingerprints, bytes_text(&hash), 1);
    json_t *fingerprint = json_sprintf("%s:%lld", bytes_text(&hash),
                                       json_integer_at(writer->fingerprints, bytes_text(&hash)));
    bytes_free(&facts);
    bytes_free(&hash);
    return fingerprint;
}

/* A host's call has its line in a note, if that is known. */
static const json_t *primary_place(const json_t *finding)
{
    const json_t *place = json_array_get(json_object_get(finding, "locations"), 0),
                 *note = json_array_get(json_object_get(finding, "notes"), 0);
    return json_object_get(finding, "call") && note ? note : place;
}

static json_t *result_of(struct writer *writer, const json_t *finding)
{
    const json_t *notes = json_object_get(finding, "notes"), *place = primary_place(finding);
    return json_pack("{ss ss so s[o] so s{so} sI}", "ruleId", json_text_at(finding, "kind"),
                     "level", json_text_at(finding, "severity"), "message",
                     message_of(json_text_at(finding, "message"), notes), "locations",
                     location_of(writer, place), "relatedLocations",
                     related_locations(writer, notes), "partialFingerprints",
                     "primaryLocationLineHash", fingerprint_of(writer, finding, place),
                     "occurrenceCount", MAX(json_integer_at(finding, "count"), 1));
}

static json_t *invocation_of(const struct report *report)
{
    json_t *invocation = json_pack("{sb}", "executionSuccessful", report_is_complete(report));
    json_t *notifications = json_array();
    EACH_ITEM (gap, report->gaps)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                       message_of(json_string_value(gap), NULL)));
    if (json_array_size(notifications))
        json_object_set(invocation, "toolExecutionNotifications", notifications);
    json_decref(notifications);
    return invocation;
}

static json_t *all_rules(void)
{
    json_t *rules = json_array();
    for (const struct finding_kind_info *kind = finding_kinds;
         kind < finding_kinds + FINDING_KIND_COUNT; kind++)
        json_array_append_new(rules, json_pack("{ss s{ss} s{ss++} s{ss}}", "id", kind->name,
                                               "shortDescription", "text", kind->meaning,
                                               "fullDescription", "text", kind->meaning, ". ",
                                               kind->harm, "help", "text", kind->remedy));
    return rules;
}

void sarif_write(const struct report *report, struct bytes *out)
{
    struct writer writer = {find_root(), json_object()};
    json_t *results = json_array();
    EACH_ITEM (finding, report->findings.reported)
        out->failed |= json_array_append_new(results, result_of(&writer, finding)) != 0;
    json_t *run =
        json_pack("{s{s{ss ss so}} s[o] s{s{so}} ss so}", "tool", "driver", "name", "heddle",
                  "version", HEDDLE_VERSION, "rules", all_rules(), "invocations",
                  invocation_of(report), "originalUriBaseIds", ROOT_ID, "uri",
                  uri_of(writer.root.text), "columnKind", "unicodeCodePoints", "results", results);
    json_t *log = json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    json_append_line(out, log, JSON_INDENT(1));
    json_decref(log);
    json_decref(writer.fingerprints);
}
