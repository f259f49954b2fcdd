/* Something that went wrong on the device, as facts. Here they are put into words and JSON. */
#pragma once

#include "base/array.h"
#include "report/json.h"

enum finding_kind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_READ_ONLY,
    FINDING_MISALIGNED,
    FINDING_UNREACHABLE,
    FINDING_NOT_UNIFORM,
    FINDING_TIMEOUT,
    FINDING_INTERRUPTED,
    FINDING_REFUSED,
};

struct location {
    const char *file;
    uint32_t line, column;
};

/* Neighbouring warps of one group that are at the same place. */
struct warp_span {
    struct location location;
    uint32_t group[3], first, last;
    bool at_barrier;
};

struct bad_access {
    const char *verb, *space; /* such as "read" and "global" */
    uint32_t address, size;
    /* The memory nearest to the address, if its size is not 0. */
    uint32_t near_start, near_size;
    const char *near_argument; /* the argument that it is; NULL for local and private memory */
};

struct finding {
    enum finding_kind kind;
    const char *kernel;
    struct location location;

    uint32_t work_item[3];    /* faults: its global id */
    struct bad_access access; /* faults of memory */
    const char *reason;       /* refusals */
    double seconds;           /* timeouts and interruptions */
    uint64_t groups_done, groups;
    ARRAY(struct warp_span) warps;

    /* Returns the text of a line for the caller to free, or NULL. */
    char *(*quote)(const void *context, struct location location);
    const void *context;
};

/* As docs/reports.md describes it. NULL if memory runs out. */
json_t *finding_to_json(const struct finding *finding);
