/* A profile as one HTML page, which has no script and loads nothing. */
#pragma once

#include "base/bytes.h"
#include "report/json.h"

/* `report` is as docs/reports.md has it, and needs to hold only the first launches. */
void page_write(const json_t *report, struct bytes *out);
