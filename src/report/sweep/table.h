/* A sweep as a table with a row for each point: for people, and as CSV. */
#pragma once

#include "report/sweep/sweep.h"

struct sweep_cell {
    char text[32];
};

/* A figure as people read it under its heading. It is empty for NAN. */
struct sweep_cell sweep_cell(enum figure figure, double amount);

/* Whether tables for people have a column for it. */
bool sweep_shows(const struct sweep *sweep, const struct sweep_summary *summary,
                 enum figure figure);

void sweep_to_table(const struct sweep *sweep, struct bytes *out);
void sweep_to_csv(const struct sweep *sweep, struct bytes *out);

/* Whether a text starts as sweep_to_csv's do, for any keys. */
bool sweep_is_csv(const char *text);
