/* The words of a .sim file. '#' starts a comment, and '<' and '>' are words of their own. */
#pragma once

#include "base/file.h"

struct scanner {
    const char *rest;
    unsigned line; /* of the last word */
    struct path word;
};

/* The next word, valid until the next call; empty at the end of the file. */
const char *scanner_next(struct scanner *scanner);
