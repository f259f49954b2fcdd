/* Runs a tool to its end. It leaves no files, does not outlive this process, and is not upset by
 * the host's handling of SIGCHLD. */
#pragma once

#include "base/bytes.h"

#include <stdatomic.h>
#include <sys/types.h>

/* Where a tool can write a second output. */
#define CHILD_EXTRA_PATH "/dev/fd/3"

struct child {
    const char *const *arguments; /* the tool's path first, and NULL last */
    const struct bytes *input;
    struct bytes *output, *errors, *extra; /* appended to; `extra` may be NULL */
    const atomic_bool *is_cancelled;       /* if not NULL, the tool is killed once this is set */
    bool may_be_silent; /* otherwise a tool that succeeds must write some output */
};

enum child_status { CHILD_SUCCEEDED, CHILD_FAILED, CHILD_NOT_STARTED /* errno says why */ };

enum child_status child_run(const struct child *child);

/* Appends the error for CHILD_NOT_STARTED, with the remedy if the tool itself is at fault. */
void child_explain(const char *tool, const char *remedy, struct bytes *log);

/* As fork, for a child that gets this signal when its parent ends. */
pid_t fork_dependent(int last_signal);
