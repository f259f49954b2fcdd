#include "report/roll.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static struct path path_in(const char *folder)
{
    return path_format(folder[0] ? "%s/roll" : "%s", folder);
}

/* A mapping keeps the lock, because host programs close descriptors that they do not know. */
void roll_join(const char *folder)
{
    int roll = open(path_in(folder).text, O_RDONLY | O_CLOEXEC);
    if (roll < 0)
        return;
    if (flock(roll, LOCK_SH) == 0) {
        void *mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, roll, 0);
        if (mapping == MAP_FAILED)
            roll_note_loss(folder);
        else
            madvise(mapping, 1, MADV_DONTFORK);
    }
    close(roll);
}

void roll_note_loss(const char *folder)
{
    int cause = errno;
    unlink(path_in(folder).text);
    errno = cause;
}

bool roll_create(const char *folder)
{
    return file_replace_privately(path_in(folder).text, "", 0);
}

bool roll_is_empty(const char *folder)
{
    int roll = open(path_in(folder).text, O_RDWR | O_CLOEXEC);
    if (roll < 0)
        return true;
    bool is_held = flock(roll, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(roll);
    return !is_held;
}

bool roll_has_loss(const char *folder)
{
    return access(path_in(folder).text, F_OK) != 0;
}
