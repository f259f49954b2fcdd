#include "base/child.h"

#include "base/file.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 4 }; /* the three standard ones, and CHILD_EXTRA_PATH */

/* The C library's own. In a host with ThreadSanitizer the usual names are that one's, which takes
 * the child for a fork, and would change the parent's records of threads, handlers and files. */
extern __typeof__(clone) plain_clone __asm__("__clone");
extern __typeof__(sigaction) plain_sigaction __asm__("__sigaction");
extern __typeof__(dup2) plain_dup2 __asm__("__dup2");

struct spawning {
    const char *const *arguments;
    const int *streams;
    pid_t parent;
    int error;
};

/* This shares the parent's memory until the exec, so no handler of the host's may run. */
__attribute__((disable_sanitizer_instrumentation)) static int become_tool(void *context)
{
    struct spawning *spawning = context;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (plain_sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            plain_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    for (int i = 0; i < STREAMS; i++)
        plain_dup2(spawning->streams[i], i);
    closefrom(STREAMS);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == spawning->parent)
        execv(spawning->arguments[0], (char *const *)spawning->arguments);
    spawning->error = errno;
    return 1;
}

/* As posix_spawn, which cannot ask for the child to die with its parent. */
static bool spawn(const char *const *arguments, const int *streams, pid_t *pid)
{
    enum { STACK_SIZE = 64 << 10 };
    struct spawning spawning = {arguments, streams, getpid()};
    char *stack = malloc(STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    *pid = stack ? plain_clone(become_tool, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD,
                               &spawning)
                 : -1;
    int error = *pid < 0 ? errno : spawning.error;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
    if (*pid > 0 && error)
        waitpid(*pid, NULL, 0);
    errno = error;
    return error == 0;
}

/* If the host reaps the child first, the status stays 0 and the output has to tell. */
static int wait_for(pid_t pid, const atomic_bool *is_cancelled)
{
    int status = 0;
    for (;;) {
        pid_t ended = waitpid(pid, &status, is_cancelled ? WNOHANG : 0);
        if (ended > 0 || (ended < 0 && errno != EINTR))
            return status;
        if (ended == 0 && is_cancelled && *is_cancelled)
            kill(pid, SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    }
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

    int status = wait_for(pid, child->is_cancelled);
    size_t errors_before = child->errors->size;
    bool was_read = read_stream(streams[2], child->errors) &&
                    read_stream(streams[1], child->output) && read_stream(streams[3], child->extra);
    if (WIFSIGNALED(status))
        bytes_printf(child->errors, "error: %s was ended by a signal: %s\n", child->arguments[0],
                     strsignal(WTERMSIG(status)));
    if (was_read && status == 0 && (child->output->size || child->may_be_silent))
        return CHILD_SUCCEEDED;
    if (child->errors->size == errors_before)
        bytes_printf(child->errors,
                     "error: %s has ended with status %d, no result and no message\n",
                     child->arguments[0], WEXITSTATUS(status));
    return CHILD_FAILED;
}

void child_explain(const char *tool, const char *remedy, struct bytes *log)
{
    bool is_missing = errno == ENOENT || errno == EACCES || errno == ENOEXEC || errno == ENOTDIR;
    bytes_printf(log, "error: cannot run %s: %s%s%s\n", tool, strerror(errno),
                 is_missing ? "; " : "", is_missing ? remedy : "");
}

enum child_status child_run(const struct child *child)
{
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = file_create_in_memory("heddle")) >= 0)
        opened++;
    enum child_status status = opened == STREAMS ? run_with(child, streams) : CHILD_NOT_STARTED;
    while (opened > 0)
        file_close_quietly(streams[--opened]);
    return status;
}

pid_t fork_dependent(int last_signal)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, last_signal) != 0 || getppid() != parent))
        raise(SIGKILL);
    return child;
}
