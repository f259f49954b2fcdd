/* A kernel's map of module/source_map.h, as tables whose numbers are all in range. */
#pragma once

#include "target/inspector.h"

enum { NO_SCOPE = -1 };

struct scope {
    int parent;           /* this and the next are lower than its own number, or NO_SCOPE */
    int caller;           /* this and the rest are a function's */
    const char *function; /* NULL for a block */
    struct location call;
};

struct mirrored_variable {
    const char *name;
    int scope;
    uint32_t line;
    const struct source_type *type;
    uint32_t offset, size;
    unsigned flags;
};

struct source_map {
    json_t *rows; /* which hold the strings */
    ARRAY(struct source_type) types;
    ARRAY(struct scope) scopes;
    ARRAY(struct mirrored_variable) variables;
    statement_list statements; /* each at its point */
    ARRAY(struct statement_scope {
        int scope;
        bool is_first;
    })
    homes; /* of those */
};

/* NULL if memory runs out. */
struct source_map *source_map_read(const char *text, size_t size);
