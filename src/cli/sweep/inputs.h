/* The files that a sweep's points probably read. No process is traced, so they are found by name:
 * in the command line, and then in the programs and sources that it leads to. */
#pragma once

#include "cli/sweep/request.h"

struct input {
    char *path;
    bool is_code; /* a program or a source. Any other file may turn out to be an output */
    enum { FOLLOW_ALL, FOLLOW_INCLUDES } follows; /* of the names in it, if it is code */
};

struct inputs {
    ARRAY(struct input)
    files;       /* a word of the command line is there even if it names no file yet */
    bool failed; /* for lack of memory */
};

struct inputs inputs_find(const struct request *request);
void inputs_free(struct inputs *inputs);

/* Of a larger file, only the size and the times are looked at. */
enum { LARGEST_READ_INPUT = 64 << 20 };
