/* The bugs of one launch of machine code, one for each instruction and with a count. */
#pragma once

#include "report/bug.h"

/* A zeroed one is empty. */
struct tally {
    ARRAY(struct bug) bugs;
};

/* Its actors have sites, and those that it lacks have the pc 0. */
void tally_add(struct tally *tally, const struct bug *bug);

/* Tells of those that no other has caused, and of any lack of memory. Leaves it empty. */
void tally_report(struct tally *tally, bool has_failed, bug_function *report, void *context);
