/* What has changed between two JSON reports.
 *
 * A summed report has the members "kernels", by name, and "machines", as a set. A kernel has
 * "figures" and "lines": amounts by name, and cycles by line. It also keeps the report's own
 * "entries" for it, and the "sources" that those refer to. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "report/json.h"

/* Sums a report's launches by kernel. The caller releases the result; NULL if it is no report. */
json_t *diff_read(const char *path, struct diag *diag);

/* Why no verdict may rest on the first when it is compared with the other, such as "has no launch",
 * or else NULL. */
const char *diff_flaw(json_t *summed, json_t *other);

/* The figure that both have: "cycles", or else "warp_instructions". */
const char *diff_measure(json_t *old, json_t *new);
bool diff_is_estimate(json_t *old, json_t *new);
void diff_name_machines(json_t *summed, struct bytes *out);

struct kernel_pair {
    const char *name, *old_name; /* the second only if it was another */
    json_t *old, *new;           /* one may be NULL */
};

typedef ARRAY(struct kernel_pair) kernel_pairs;

struct change {
    const char *name;
    double old, new;
};

typedef ARRAY(struct change) change_list;

/* The caller frees what these two return. If memory runs out, they make `out` fail. The second has
 * the figures that differ, but for the measure. */
kernel_pairs diff_pair_kernels(json_t *old, json_t *new, struct bytes *out);
change_list diff_figures(const struct kernel_pair *pair, const char *measure, struct bytes *out);

/* The greatest growth of a kernel, or of the total. */
struct growth {
    const char *of; /* lasts as long as the reports */
    const char *measure;
    double percent; /* may be infinite, or negative */
};

/* Describes the changes for people. */
struct growth diff_describe(json_t *old, json_t *new, struct bytes *out);
