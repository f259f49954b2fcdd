/* The files that the command is asked to write. Links are followed. A pipe or a device is written
 * to, and so is an open stream: /dev/stdout, /dev/fd/3, or "-" for stdout. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

/* Finds out before a long run whether the file can be written. One that is there and is named like
 * a source is refused too, since that is what a forgotten name before *.cl comes to. */
bool output_check(const char *path, struct diag *diag);

/* Whether there is a file whose content would be lost. */
bool output_replaces_file(const char *path);

/* If so, no table should be printed there too. `path` may be NULL. */
bool output_is_stdout(const char *path);

/* False if writing the one would replace the other. `other` may be NULL, and need not exist. */
bool output_spares(const char *path, const char *other, struct diag *diag);

/* A file that is there stays whole until the new one is. Complains, and returns the exit status. */
int output_write(const char *path, const struct bytes *content);

/* The stream that output_write is writing to, or -1. A signal's handler may ask. */
int output_busy_descriptor(void);
