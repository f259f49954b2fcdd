/* The two panes of a kernel's code. A row of either has the anchor of its line as its class, by
 * which a rule of style marks all rows of the line that a link has chosen. */
#pragma once

#include "report/html/parts.h"

/* Follows a line's anchor, for that of its hottest instruction. */
#define TO_INSTRUCTION "-i"

/* columns.c. A row is `<tr` with its attributes, the weight, a line's number, the text, and the
 * other columns. */
void start_pane(const struct section *s, const char *class, const char *heading);
/* `hottest` is the heat of the pane's hottest row. */
void put_weight(const struct section *s, const json_t *entry, double hottest);
void put_columns(const struct section *s, const json_t *entry);

/* instructions.c */
void put_instructions(const struct section *s, bool has_source);
