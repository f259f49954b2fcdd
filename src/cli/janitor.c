#include "cli/janitor.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It keeps none of our streams open, and `killall heddle` passes it by. */
static void serve(int line, const char *folder)
{
    prctl(PR_SET_NAME, "heddle-janitor");
    dup2(line, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    while (read(STDIN_FILENO, &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    folder_remove(folder);
}

struct janitor janitor_start(const char *folder)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct janitor){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        serve(ends[0], folder);
        _exit(0);
    }
    close(ends[0]);
    if (pid > 0)
        setpgid(pid, pid); /* out of the way of a signal to our whole group */
    return (struct janitor){pid, ends[1]};
}

void janitor_finish(struct janitor janitor)
{
    close(janitor.line);
    while (janitor.pid > 0 && waitpid(janitor.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}
