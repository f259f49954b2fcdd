/* How the core reaches the program that has made a request. */
#pragma once

#include "api/node/label.h"
#include "api/node/request.h"

/* The pages of a buffer object: in this process, and in the file that it shares them by, if any. */
struct backing {
    void *pages;
    int file;
    uint64_t offset;
};

struct caller {
    bool is_remote; /* so buffers need a file */
    /* Both are false for a bad pointer. */
    bool (*read)(struct caller *caller, void *own, uint64_t theirs, size_t size);
    bool (*write)(struct caller *caller, const void *own, uint64_t theirs, size_t size);
    /* 0, or an errno. */
    int (*map)(struct caller *caller, const struct node_request *request, struct backing backing,
               uint64_t *mapping);
    /* Takes over a descriptor, and returns the program's number for it, or -1. */
    int (*give_file)(struct caller *caller, int file);
    struct label (*identify)(struct caller *caller, int file);
    /* From here on a signal may end the call. May be NULL. */
    void (*begin_wait)(struct caller *caller);
};
