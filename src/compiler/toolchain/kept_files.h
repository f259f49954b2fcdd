/* Files for sources to quote that come from a capture, and not from the disk. */
#pragma once

#include "compiler/toolchain/sources.h"
#include "compiler/toolchain/strlist.h"

/* Appends a file's text, if the sources quote it from the disk. */
bool sources_read_outside(const struct source *source, const char *file, struct bytes *out);

/* `files` has a name and a text for each. False if that is damaged, or memory runs out. With
 * `prefers_disk`, they only stand in for files that are not there. Without, the disk is never read.
 */
bool sources_keep_files(struct sources *sources, struct reader files, bool prefers_disk);
