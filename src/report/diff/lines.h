/* The lines of two versions of a kernel, side by side. */
#pragma once

#include "base/array.h"
#include "report/json.h"

struct diff_line {
    const char *file, *text; /* the second ends at a newline, and is NULL if it is not at hand */
    json_int_t number;
    const json_t *figures; /* as an entry of a profile's `lines`; NULL if it did not run */
    uint64_t digest;       /* of its text without the blanks, or else of its place */
};

/* One of the two may be NULL. */
struct diff_row {
    const struct diff_line *sides[2];
};

struct diff_lines {
    json_t *files[2];
    ARRAY(struct diff_line) lines[2];
    ARRAY(struct diff_row) rows;
};

/* Of two kernels of diff.h. It has each file from the paragraph of the
 * first line that ran to the last such line. Equal texts stand in one row, and what lies between
 * them is paired in order. False if memory runs out; it must be freed either way. */
bool diff_lines_match(struct diff_lines *match, const json_t *old, const json_t *new);
void diff_lines_free(struct diff_lines *match);

/* Adds the cycles, stalls and counters of a profile's entry to those of `sum`. */
void diff_add_figures(json_t *sum, json_t *entry);

static inline bool diff_row_is_edited(const struct diff_row *row)
{
    return !row->sides[0] || !row->sides[1] || row->sides[0]->digest != row->sides[1]->digest;
}
