/* The command line of `heddle sweep`. What is not its own goes to `heddle profile` unread. */
#pragma once

#include "cli/options.h"
#include "report/sweep/sweep.h"

/* A task of the job array is the same command, with `--slurm-task=PLAN:TASKS:TASK` before all. */
#define TASK_OPTION "slurm-task"

typedef ARRAY(char *) word_list;

struct request {
    struct sweep sweep;
    const char *csv, *html, *state_folder, *task; /* each may be NULL */
    bool quiet, restarts, uses_slurm;
    unsigned threads, tasks;

    word_list passed; /* the words for `profile` that stand before any `--` */
    char **rest;      /* from the `--` on; ends in NULL */

    /* What `profile` makes of those: a file or else a command, and the machine. */
    const char *path;
    char **command;
    struct machine machine;
};

/* Refuses what `profile` would refuse at every point. Free the request either way. */
bool request_parse(struct request *request, char **argv, struct diag *diag);
void request_free(struct request *request);

/* Where `profile` writes a point's JSON report. */
enum { REPORT_DESCRIPTOR = 3 };

/* The arguments of `profile` for a point, from the verb on, or NULL if memory runs out. For a child
 * process, which never frees them. It also readies getopt to read them. */
char **request_point_words(const struct request *request, uint32_t point);
