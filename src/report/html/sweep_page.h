/* A sweep as one HTML page, which has no script and loads nothing. */
#pragma once

#include "report/sweep/sweep.h"

void sweep_page_write(const struct sweep *sweep, struct bytes *out);
