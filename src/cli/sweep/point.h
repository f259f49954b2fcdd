/* Runs one point, as `heddle profile` in a child process. */
#pragma once

#include "cli/sweep/request.h"

/* Returns its record: `point`, and then either `error`, or its figures by their names, `bound` and
 * `estimated`. NULL, with errno, if it could not be run, which is no fault of the point's. */
json_t *point_run(const struct request *request, uint32_t point);
