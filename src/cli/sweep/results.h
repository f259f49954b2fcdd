/* The table, the CSV file and the page of a sweep. */
#pragma once

#include "cli/sweep/request.h"

/* Finds out before the first point whether they can be written, and would replace only their like.
 */
bool results_check(const struct request *request, struct diag *diag);

/* Complains if it is false. */
bool results_write(const struct request *request);
