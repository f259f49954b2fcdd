/* The files that people hand to heddle. A failure's message names the file. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

#define NOT_TEXT "%s: not a text file; save it as UTF-8"

/* Both append to `content`, which must be freed even after a failure. */
bool input_read(const char *path, struct bytes *content, struct diag *diag);

/* Refuses what is no text, and gives the rest as text_normalize does. */
bool input_read_text(const char *path, struct bytes *content, struct diag *diag);

/* Likewise, for a file that debug lines name, if it is a plain one: a #line directive can name
 * anything, and reading a pipe would never end. */
bool input_read_to_quote(const char *path, struct bytes *content);
