/* The JSON of `heddle analyze`, for people. */
#pragma once

#include "base/bytes.h"
#include "report/json.h"

/* `text` is that of the file `name`, which is NULL if there is none. Other files are read. */
void analysis_describe(const json_t *analysis, const char *name, const char *text,
                       struct bytes *out);

/* annotate.c: a kernel's lines, each with what is known of it. `files` maps the name of a file to
 * its lines, and gains those that are needed. */
void analysis_annotate(const json_t *kernel, json_t *files, struct bytes *out);
/* The text is as text_normalize gives it. */
json_t *analysis_split_lines(const char *text);
