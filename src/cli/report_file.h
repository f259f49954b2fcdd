/* A report replaces only an empty file, or an older report of its own format. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

enum report_format { JSON_REPORT, HTML_REPORT, SARIF_REPORT, PERFETTO_REPORT, ANALYSIS_REPORT };

/* Finds out before a long run whether the report can be written there. */
bool report_file_check(const char *path, enum report_format format, struct diag *diag);

/* Checks again, since the program may have made that file. Complains, and returns the exit
 * status. */
int report_file_write(const char *path, enum report_format format, const struct bytes *content);
