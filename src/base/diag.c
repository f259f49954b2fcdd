#include "base/diag.h"

#include <stdio.h>

void diag_set(struct diag *diag, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(diag->message, sizeof diag->message, format, args);
    va_end(args);
}

void diag_locate(struct diag *diag, const char *format, ...)
{
    struct diag place, cause = *diag;
    va_list args;
    va_start(args, format);
    vsnprintf(place.message, sizeof place.message, format, args);
    va_end(args);
    diag_set(diag, "%s: %s", place.message, cause.message);
}

void diag_print(const char *format, va_list args)
{
    fputs("heddle: ", stderr);
    vfprintf(stderr, format, args);
    fputs("\n", stderr);
}
