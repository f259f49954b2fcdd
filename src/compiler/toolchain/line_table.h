/* The inside of struct sources: its texts, and their lines in the order of files and numbers. */
#pragma once

#include "compiler/toolchain/directives.h"
#include "compiler/toolchain/sources.h"

#include <pthread.h>

#define ORIGIN_ENDING ".cl"

struct string {
    struct bytes name, text;
    char origin[sizeof "source-1a2b3c4d" ORIGIN_ENDING];
    struct bytes plain;           /* as text_normalize gives it */
    ARRAY(uint32_t) starts;       /* of its lines */
    struct directives directives; /* only where it is to be compiled */
};

/* Lines of a string that are lines of a file. */
struct span {
    struct bytes file; /* empty if it is not known */
    uint32_t number;   /* of its first line, in the file */
    uint32_t string, first, count;
    uint32_t rank; /* spans of one rank never clash, and of others the highest keeps its name */
    bool clashes;
};

struct row {
    struct span *span;
    const char *text; /* up to a line end */
    uint32_t number;
    enum { ROW_CODE, ROW_ASIDE /* a directive or a comment */, ROW_BLANK } kind;
};

struct sources {
    ARRAY(struct string) strings;
    ARRAY(struct span) spans;
    struct bytes spirv; /* in place of texts; it is not copied, joined or stored */
    bool are_anonymous; /* a host gave them as strings */
    bool has_unknown_file;
    bool is_sealed; /* no more files are read from the disk */

    pthread_mutex_t lock; /* for these two, which are made when they are first needed */
    ARRAY(struct row) rows;
    ARRAY(struct string) disk_files;
};

/* Each is false if memory runs out. */
bool string_split(struct string *string, const char *text);
void string_free(struct string *string);

/* The rows refer to the spans, and must be freed before those change. */
bool line_table_sort(struct sources *sources);

/* Marks the spans that give a line of some file another text than a span of higher rank does. */
bool line_table_mark_clashes(struct sources *sources);

/* The rows of a file follow one another. This is the end of those of `row`. */
const struct row *line_table_file_end(const struct sources *sources, const struct row *row);

/* Appends the file that starts at `row`, with blank lines where it has none. */
void line_table_print(const struct sources *sources, const struct row *row, struct bytes *out);
