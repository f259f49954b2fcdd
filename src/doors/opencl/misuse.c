#include "doors/opencl/platform.h"

#include <stdarg.h>
#include <stdio.h>

_Thread_local const char *current_call;

void report_misuse(const char *error, bool is_mild, const char *format, ...)
{
    if (!gpu() || !gpu()->settings.checks)
        return;
    struct diag reason;
    va_list args;
    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    json_t *finding = misuse_to_json(current_call, error, reason.message, is_mild);
    journal_finding(&gpu()->settings.journal, finding);
    json_decref(finding);
}
