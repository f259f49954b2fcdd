#include "cli/report_file.h"

#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "report/perfetto/perfetto.h"

#include <stdio.h>

static bool is_json_report(const json_t *json)
{
    return json_integer_at(json, "format") && json_is_array(json_object_get(json, "launches")) &&
           json_is_array(json_object_get(json, "findings"));
}

static bool is_sarif_report(const json_t *json)
{
    const json_t *runs = json_object_get(json, "runs"),
                 *tool = json_object_get(json_array_get(runs, 0), "tool");
    return json_array_size(runs) == 1 &&
           same_text(json_text_at(json_object_get(tool, "driver"), "name"), "heddle");
}

static bool is_timeline(const json_t *json)
{
    return same_text(json_text_at(json_object_get(json, "otherData"), "producer"), "heddle");
}

static bool is_analysis(const json_t *json)
{
    return json_integer_at(json, "format") && json_is_object(json_object_get(json, "machine")) &&
           json_is_array(json_object_get(json, "kernels"));
}

static const struct {
    const char *name;
    const char *start;                  /* of every such file that heddle writes, if it is known */
    const char *mark;                   /* which follows soon */
    bool (*is_one)(const json_t *json); /* for one that a tool has laid out anew */
} FORMATS[] = {
    [JSON_REPORT] = {"JSON report", "{\"format\": 1,", "\n \"launches\": [", is_json_report},
    [HTML_REPORT] = {"HTML report", "<!doctype html>", "<title>heddle report</title>"},
    [SARIF_REPORT] = {"SARIF report", .is_one = is_sarif_report},
    [PERFETTO_REPORT] = {"timeline", PERFETTO_START, "traceEvents", is_timeline},
    [ANALYSIS_REPORT] = {"analysis", .is_one = is_analysis},
};

/* The head mostly decides, so that a report of many megabytes need not be parsed. */
static bool may_be_replaced(FILE *file, enum report_format format)
{
    char head[512] = {0};
    if (!fread(head, 1, sizeof head - 1, file))
        return !ferror(file);
    if (FORMATS[format].start && starts_with(head, FORMATS[format].start) &&
        strstr(head, FORMATS[format].mark))
        return true;
    fseek(file, text_skip_bom(head) - head, SEEK_SET);
    json_t *json = FORMATS[format].is_one ? json_loadf(file, 0, NULL) : NULL;
    bool is_one = json && FORMATS[format].is_one(json);
    json_decref(json);
    return is_one;
}

static bool check_content(const char *path, enum report_format format, struct diag *diag)
{
    if (!output_replaces_file(path))
        return true;
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(diag, "cannot tell whether %s is an old report: %m", path);
    bool is_fine = may_be_replaced(file, format);
    fclose(file);
    return is_fine || FAIL(diag,
                           "the report would overwrite '%s', which is no %s of heddle's; give "
                           "another name, or remove that file",
                           path, FORMATS[format].name);
}

bool report_file_check(const char *path, enum report_format format, struct diag *diag)
{
    return output_check(path, diag) && check_content(path, format, diag);
}

int report_file_write(const char *path, enum report_format format, const struct bytes *content)
{
    struct diag diag;
    return check_content(path, format, &diag) ? output_write(path, content)
                                              : complain("%s", diag.message);
}
