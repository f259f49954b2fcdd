/* A report as one HTML page, which has no script and loads nothing. */
#pragma once

#include "report/gather/report.h"

void page_write(const struct report *report, struct bytes *out);
