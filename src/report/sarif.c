#include "report/sarif.h"

#include "base/file.h"
#include "report/finding.h"

#include <unistd.h>

static const char SCHEMA[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

static json_t *uri_of(const char *file)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    struct path here;
    size_t length = getcwd(here.text, sizeof here.text) ? strlen(here.text) : 0;
    if (length)
        json_mend_text(here.text);
    if (length && starts_with(file, here.text) && file[length] == '/')
        file += length + 1;
    while (starts_with(file, "./"))
        file += 2;
    struct bytes uri = {0};
    bytes_append_text(&uri, file[0] == '/' ? "file://" : "");
    for (const char *c = file; *c; c++)
        bytes_printf(&uri, strchr(PLAIN, *c) ? "%c" : "%%%02X", (unsigned char)*c);
    json_t *json = json_string(bytes_text(&uri));
    bytes_free(&uri);
    return json;
}

/* Our columns count bytes. */
static json_int_t column_in_characters(const char *text, json_int_t column)
{
    json_int_t characters = column;
    for (json_int_t i = 0; i + 1 < column && text[i]; i++)
        characters -= (text[i] & 0xc0) == 0x80;
    return characters;
}

static json_t *region_of(const json_t *place)
{
    json_int_t line = json_integer_at(place, "line"), column = json_integer_at(place, "column");
    json_t *region = line ? json_pack("{sI}", "startLine", line) : NULL;
    const char *text = json_text_at(place, "text");
    if (region && column)
        json_object_set_new(region, "startColumn",
                            json_integer(column_in_characters(text, column)));
    if (region && text[0])
        json_object_set_new(region, "snippet", json_pack("{ss}", "text", text));
    return region;
}

static json_t *location_of(const json_t *place)
{
    return json_pack("{s{s{so} so*}}", "physicalLocation", "artifactLocation", "uri",
                     uri_of(json_text_at(place, "file")), "region", region_of(place));
}

/* In SARIF, brackets make a link and braces a placeholder. */
static json_t *message_of(const json_t *item)
{
    struct bytes text = {0};
    for (const char *c = json_text_at(item, "message"); *c; c++) {
        if (strchr("{}", *c))
            bytes_append(&text, c, 1);
        else if (*c == ']' && c[1] == '(')
            bytes_append_text(&text, "\\");
        bytes_append(&text, c, 1);
    }
    json_t *message = json_pack("{ss}", "text", bytes_text(&text));
    bytes_free(&text);
    return message;
}

static json_t *result_of(const json_t *finding, bool is_suppressed)
{
    json_t *related = json_array();
    size_t index;
    const json_t *note;
    json_array_foreach (json_object_get(finding, "notes"), index, note) {
        json_t *location = location_of(note);
        json_object_set_new(location, "id", json_integer((json_int_t)index));
        json_object_set_new(location, "message", message_of(note));
        json_array_append_new(related, location);
    }
    return json_pack("{ss ss so s[o] so sI so}", "ruleId", json_text_at(finding, "kind"), "level",
                     json_text_at(finding, "severity"), "message", message_of(finding), "locations",
                     location_of(json_array_get(json_object_get(finding, "locations"), 0)),
                     "relatedLocations", related, "occurrenceCount",
                     MAX(json_integer_at(finding, "count"), 1), "suppressions",
                     is_suppressed ? json_pack("[{ss}]", "kind", "external") : json_array());
}

static json_t *all_rules(void)
{
    json_t *rules = json_array();
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        json_array_append_new(rules,
                              json_pack("{ss s{ss}}", "id", finding_kind_name(kind),
                                        "shortDescription", "text", finding_kind_meaning(kind)));
    return rules;
}

void sarif_write(const json_t *findings, const json_t *suppressed, bool is_complete,
                 struct bytes *out)
{
    json_t *results = json_array();
    size_t index;
    const json_t *finding;
    json_array_foreach (findings, index, finding)
        out->failed |= json_array_append_new(results, result_of(finding, false)) != 0;
    json_array_foreach (suppressed, index, finding)
        out->failed |= json_array_append_new(results, result_of(finding, true)) != 0;
    json_t *log =
        json_pack("{ss ss s[{s{s{ss ss so}} s[{sb}] ss so}]}", "$schema", SCHEMA, "version",
                  "2.1.0", "runs", "tool", "driver", "name", "heddle", "version", HEDDLE_VERSION,
                  "rules", all_rules(), "invocations", "executionSuccessful", is_complete,
                  "columnKind", "unicodeCodePoints", "results", results);
    json_append_line(out, log, JSON_INDENT(1));
    json_decref(log);
}
