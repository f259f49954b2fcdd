/* What the parts of the page of a comparison share. */
#pragma once

#include "report/html/parts.h"

/* A cell for a change, in the colours of a cost if `is_cost`. */
void put_change(struct bytes *out, double old, double new, bool is_cost);

/* diff_listing.c */
void put_diff_listing(struct bytes *out, const json_t *old, const json_t *new, bool are_timed);
