/* A file that names the findings which the user accepts. docs/check.md has its format. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "report/json.h"

struct suppression {
    const char *kind, *pattern;
    uint32_t line;
    bool was_used;
};

/* A zeroed one suppresses nothing. */
struct suppressions {
    const char *path;
    struct bytes text;
    ARRAY(struct suppression) rules;
};

/* They must be freed even after a failure. */
bool suppressions_read(struct suppressions *suppressions, const char *path, struct diag *diag);
void suppressions_free(struct suppressions *suppressions);

bool suppressions_cover(struct suppressions *suppressions, const json_t *finding);
