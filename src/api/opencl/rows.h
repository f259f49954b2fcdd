/* A box of bytes in the host's memory, as rows whose addresses rise. */
#pragma once

#include "base/util.h"

struct rows {
    uint8_t *start;
    size_t row_pitch, slice_pitch;
    size_t region[3]; /* bytes in a row, rows, and slices */
};

static inline size_t row_count(const struct rows *rows)
{
    return rows->region[1] * rows->region[2];
}

static inline size_t rows_size(const struct rows *rows)
{
    return row_count(rows) * rows->region[0];
}

static inline uint8_t *row_at(const struct rows *rows, size_t row)
{
    return rows->start + row / rows->region[1] * rows->slice_pitch +
           row % rows->region[1] * rows->row_pitch;
}

/* One pass over both finds any two rows that meet. */
static inline bool rows_overlap(const struct rows *a, const struct rows *b)
{
    for (size_t in_a = 0, in_b = 0; in_a < row_count(a) && in_b < row_count(b);)
        if (row_at(a, in_a) + a->region[0] <= row_at(b, in_b))
            in_a++;
        else if (row_at(b, in_b) + b->region[0] <= row_at(a, in_a))
            in_b++;
        else
            return true;
    return false;
}

static inline struct rows one_row(const void *start, size_t size)
{
    return (struct rows){(uint8_t *)start, .region = {size, 1, 1}};
}

/* The same bytes, as one row if they have no gaps. */
static inline struct rows rows_joined(struct rows rows)
{
    size_t slice = rows.region[0] * rows.region[1];
    bool has_gaps = (rows.region[1] > 1 && rows.row_pitch != rows.region[0]) ||
                    (rows.region[2] > 1 && rows.slice_pitch != slice);
    return has_gaps ? rows : one_row(rows.start, slice * rows.region[2]);
}

/* The address after its last byte. */
static inline uintptr_t rows_end(const struct rows *rows)
{
    return (uintptr_t)row_at(rows, row_count(rows) - 1) + rows->region[0];
}
