/* Makes or extends a folder of Debian's ARM packages, without root. apt resolves, fetches and
 * verifies them, with its state in a folder of the sysroot. No package's scripts run. */
#pragma once

#include "base/array.h"
#include "base/diag.h"

struct sysroot_request {
    const char *folder, *mirror;
    const char *architecture; /* NULL for the one that the folder has, or else arm64 */
    ARRAY(const char *) packages;
};

/* Shows its progress. After a failure or an interruption, the same request goes on from there. */
bool sysroot_make(const struct sysroot_request *request, struct diag *diag);
