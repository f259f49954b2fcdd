/* The bugs of one launch of machine code, one for each instruction and with a count. */
#pragma once

#include "report/bug.h"

/* A zeroed one is empty. */
struct bug_list {
    ARRAY(struct bug) bugs;
};

/* Its actors have sites, and those that it lacks have the pc 0. */
void bug_list_add(struct bug_list *list, const struct bug *bug);

/* Tells of those that no other has caused, and of any lack of memory. Leaves it empty. */
void bug_list_report(struct bug_list *list, bool has_failed, bug_function *report, void *context);
