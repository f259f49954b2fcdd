/* Two reports compared, as one HTML page, which has no script and loads nothing. */
#pragma once

#include "report/diff/diff.h"

/* The reports are those of diff_read, the old one first. */
void diff_page_write(json_t *const reports[2], const char *const paths[2], struct bytes *out);
