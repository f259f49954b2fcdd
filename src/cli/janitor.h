/* A process that clears up after this one, however it has ended: it stops the launches that nobody
 * waits for, and removes the journal's folder. */
#pragma once

#include "report/gather/report.h"

#include <sys/types.h>

struct janitor {
    pid_t pid; /* negative if the host has refused one */
    int line;  /* it goes to work when no process has this descriptor any more */
};

struct janitor janitor_start(const struct report *report);

/* Has it go to work now, and waits for that. */
void janitor_finish(struct janitor janitor);
