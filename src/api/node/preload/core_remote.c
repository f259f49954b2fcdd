/* An ARM program has the core in a native process of its own; see channel.h. */
#include "api/node/channel.h"
#include "api/node/preload/preload.h"
#include "api/node/preload/qemu.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

const bool core_is_remote = true;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int server = -1;
static _Atomic uint64_t
    server_id; /* its label's, since the program may close what it does not know */

bool core_is_started(void)
{
    return server >= 0 && label_of(server).id == server_id;
}

/* Its first process ends at once. It has the program's name, for reports. */
static int spawn_server(int socket)
{
    char path[PATH_MAX];
    beside_library("../../../libexec/heddle-node", path);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, SERVER_SOCKET);
    pid_t pid;
    int error = posix_spawn(&pid, path, &actions, NULL,
                            (char *[]){program_invocation_short_name, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return error;
}

static int start_server(void)
{
    int ends[2];
    struct label label = {LABEL_SERVER};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int error = label_attach(ends[0], &label) ? spawn_server(ends[1]) : errno;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    server_id = label.id;
    server = ends[0];
    return 0;
}

bool core_start(void)
{
    pthread_mutex_lock(&lock);
    int error = core_is_started() ? 0 : start_server();
    pthread_mutex_unlock(&lock);
    if (error)
        fprintf(stderr, "heddle: cannot start the GPU's process: %s\n", strerror(error));
    return !error;
}

/* The kernel does both copies, so that a bad pointer is an error. */
static void send_memory(int channel, const struct question *question)
{
    if (!channel_send(channel, pointer_at(question->address), question->size, -1))
        channel_send(channel, "", 0, -1);
}

static int receive_memory(int channel, const struct question *question)
{
    ssize_t size =
        TEMP_FAILURE_RETRY(recv(channel, pointer_at(question->address), question->size, MSG_PEEK));
    TEMP_FAILURE_RETRY(recv(channel, &(char){0}, 1, 0));
    return size == (ssize_t)question->size ? 0 : EFAULT;
}

/* Our own mmap would ask the core, which is busy with this. */
static struct answer map_file(const struct node_request *request, int file, uint64_t offset)
{
    NEXT(mmap64);
    void *mapping = next(pointer_at(request->address), (size_t)request->size, request->protection,
                         request->flags, file, (off64_t)offset);
    struct answer answer = {mapping == MAP_FAILED ? errno : 0, (uintptr_t)mapping};
    close(file);
    return answer;
}

static void answer(int channel, const struct node_request *request, const struct question *question,
                   int file)
{
    struct answer answer = {0};
    switch (question->kind) {
    case ASK_READ: send_memory(channel, question); return;
    case ASK_WRITE: answer.error = receive_memory(channel, question); break;
    case ASK_MAP: answer = map_file(request, file, question->address); break;
    case ASK_TAKE: answer = (struct answer){file < 0 ? EMFILE : 0, (uint64_t)file}; break;
    case ASK_IDENTIFY: answer.label = label_of((int)question->address); break;
    default: return;
    }
    channel_send(channel, &answer, sizeof answer, -1);
}

static struct node_reply converse(int channel, const struct node_request *request)
{
    for (bool is_waiting = false;;) {
        struct question question;
        int file;
        ssize_t size = channel_receive(channel, &question, sizeof question, &file);
        if (size < 0 && errno == EINTR && !is_waiting)
            continue;
        if (size != sizeof question)
            return (struct node_reply){size < 0 && errno == EINTR ? EINTR : ENODEV};
        if (question.kind == TELL_REPLY)
            return question.reply;
        is_waiting = question.kind == TELL_WAIT;
        answer(channel, request, &question, file);
    }
}

struct node_reply core_call(const struct node_request *request)
{
    int ends[2], error = errno;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct node_reply){errno};
    bool is_sent = channel_send(server, request, sizeof *request, ends[1]);
    close(ends[1]);
    struct node_reply reply = is_sent ? converse(ends[0], request) : (struct node_reply){ENODEV};
    close(ends[0]);
    errno = error;
    return reply;
}

/* A forked child gets a device of its own. */
static void forget_parent(void)
{
    if (core_is_started())
        close(server);
    server = -1;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* Its children are native, or start as qemu, which is. */
__attribute__((constructor)) static void prepare(void)
{
    const char *native = getenv(NATIVE_PRELOAD_VARIABLE);
    if (native)
        setenv("LD_PRELOAD", native, true);
    pthread_atfork(NULL, NULL, forget_parent);
}

__attribute__((destructor)) static void finish_jobs(void)
{
    if (core_is_started())
        core_call(&(struct node_request){NODE_FLUSH});
}
