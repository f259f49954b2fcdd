/* Which launches are checked, profiled or captured. A zeroed one chooses all. */
#pragma once

#include "base/diag.h"
#include "base/file.h"

#include <stdatomic.h>

struct choice {
    char patterns[4096];  /* shell globs, with a newline between two */
    uint64_t first, last; /* among the launches that match, from 1; both 0 for all */
};

static inline bool choice_is_made(const struct choice *choice)
{
    return choice->patterns[0] || choice->first;
}

bool choice_set_patterns(struct choice *choice, const char *patterns, struct diag *diag);
/* FIRST or FIRST-LAST. */
bool choice_set_range(struct choice *choice, const char *range, struct diag *diag);

/* A count that the processes of a run share, in a file of that name in its journal's folder. With
 * an empty folder it is this process's own. It starts with the name, and zeros. */
struct run_counter {
    const char *name;
    _Atomic uint64_t own;
    _Atomic uint64_t *_Atomic count;
};

/* From 1. */
uint64_t run_counter_next(struct run_counter *counter, const char *folder);
/* For the command, once they have ended. */
uint64_t run_counter_read(const char *name, const char *folder);

/* Once for each launch. A kernel may have two names. The processes of a run count together, in its
 * journal's folder, which may be empty. */
bool choice_takes(const struct choice *choice, const char *folder, const char *name,
                  const char *alias);
