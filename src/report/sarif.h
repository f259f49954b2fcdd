/* Findings in SARIF 2.1.0, which code-scanning pages read. */
#pragma once

#include "base/bytes.h"
#include "report/json.h"

/* Both are arrays of findings. Files below the working folder get relative names. */
void sarif_write(const json_t *findings, const json_t *suppressed, bool is_complete,
                 struct bytes *out);
