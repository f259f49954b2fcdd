/* A process that removes a folder when this one has ended, however that comes about. */
#pragma once

#include <sys/types.h>

struct janitor {
    pid_t pid; /* negative if the host has refused one */
    int line;  /* it goes to work when no process has this descriptor any more */
};

struct janitor janitor_start(const char *folder);

/* Has it go to work now, and waits for that. */
void janitor_finish(struct janitor janitor);
