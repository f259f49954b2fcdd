#include "base/child.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 4 }; /* the three standard ones, and CHILD_EXTRA_PATH */

/* A file in memory, under a number that none of the child's streams will overwrite. */
static int open_stream(void)
{
    int first = memfd_create("heddle", MFD_CLOEXEC);
    if (first < 0 || first >= STREAMS)
        return first;
    int moved = fcntl(first, F_DUPFD_CLOEXEC, STREAMS);
    close(first);
    return moved;
}

static bool spawn(const char *const *arguments, const int *streams, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);

    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    int error =
        posix_spawn(pid, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0;
}

static bool read_stream(int stream, struct bytes *content)
{
    return !content || (lseek(stream, 0, SEEK_SET) == 0 && file_read_descriptor(stream, content));
}

static enum child_status run_with(const struct child *child, const int *streams)
{
    pid_t pid;
    if (!file_write_descriptor(streams[0], child->input->data, child->input->size) ||
        lseek(streams[0], 0, SEEK_SET) != 0 || !spawn(child->arguments, streams, &pid))
        return CHILD_NOT_STARTED;

    /* If the host reaps the child first, the status stays 0 and the output has to tell. */
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    bool was_read = read_stream(streams[2], child->errors) &&
                    read_stream(streams[1], child->output) && read_stream(streams[3], child->extra);
    if (WIFSIGNALED(status))
        bytes_printf(child->errors, "error: %s was ended by a signal: %s\n", child->arguments[0],
                     strsignal(WTERMSIG(status)));
    return was_read && status == 0 && child->output->size ? CHILD_SUCCEEDED : CHILD_FAILED;
}

enum child_status child_run(const struct child *child)
{
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = open_stream()) >= 0)
        opened++;
    enum child_status status = opened == STREAMS ? run_with(child, streams) : CHILD_NOT_STARTED;
    int cause = errno;
    while (opened > 0)
        close(streams[--opened]);
    errno = cause;
    return status;
}
