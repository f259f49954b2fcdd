#include "tools/debug/session.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static struct session *map_session(const char *folder, int flags)
{
    int file = open(path_format("%s/session", folder).text, O_RDWR | O_CLOEXEC | flags, 0600);
    if (file < 0)
        return NULL;
    void *mapping =
        ftruncate(file, sizeof(struct session)) == 0
            ? mmap(NULL, sizeof(struct session), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    file_close_quietly(file);
    return mapping == MAP_FAILED ? NULL : mapping;
}

struct session *session_create(const char *folder)
{
    return map_session(folder, O_CREAT | O_EXCL);
}

struct session *session_join(const char *folder)
{
    return map_session(folder, 0);
}

void session_leave(struct session *session)
{
    munmap(session, sizeof *session);
}

struct breakpoint *session_add_breakpoint(struct session *session, struct diag *diag)
{
    for (struct breakpoint *place = session->breakpoints;
         place < session->breakpoints + MOST_BREAKPOINTS; place++)
        if (!place->number) {
            *place = (struct breakpoint){++session->last_number};
            return place;
        }
    diag_set(diag, "there are %d breakpoints already; delete one first", MOST_BREAKPOINTS);
    return NULL;
}
