/* heddle-node: the core in a native process, for one program that runs under an emulator. It ends
 * when that does. */
#include "api/node/channel.h"
#include "api/node/route/route.h"
#include "base/diag.h"
#include "engine/native/exit_wait.h"
#include "engine/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct remote_call {
    struct caller caller;
    int channel;
    struct node_request request;
};

static int channel_of(const struct caller *caller)
{
    return ((const struct remote_call *)caller)->channel;
}

static bool tell(const struct caller *caller, struct question question, int file)
{
    return channel_send(channel_of(caller), &question, sizeof question, file);
}

static bool receive(const struct caller *caller, void *data, size_t size)
{
    return TEMP_FAILURE_RETRY(channel_receive(channel_of(caller), data, size, NULL)) ==
           (ssize_t)size;
}

static struct answer await_answer(const struct caller *caller, bool was_asked)
{
    struct answer answer;
    return was_asked && receive(caller, &answer, sizeof answer) ? answer : (struct answer){EPIPE};
}

static bool read_memory(struct caller *caller, void *own, uint64_t theirs, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, LARGEST_COPY);
        if (!tell(caller, (struct question){ASK_READ, theirs + done, part}, -1) ||
            !receive(caller, (char *)own + done, part))
            return false;
    }
    return true;
}

static bool write_memory(struct caller *caller, const void *own, uint64_t theirs, size_t size)
{
    return !size ||
           !await_answer(caller, tell(caller, (struct question){ASK_WRITE, theirs, size}, -1) &&
                                     channel_send(channel_of(caller), own, size, -1))
                .error;
}

static int map(struct caller *caller, const struct node_request *request, struct backing backing,
               uint64_t *mapping)
{
    (void)request;
    struct answer answer = await_answer(
        caller, tell(caller, (struct question){ASK_MAP, backing.offset}, backing.file));
    *mapping = answer.value;
    return (int)answer.error;
}

static int give_file(struct caller *caller, int file)
{
    struct answer answer = await_answer(caller, tell(caller, (struct question){ASK_TAKE}, file));
    close(file);
    return answer.error ? -1 : (int)answer.value;
}

static struct label identify(struct caller *caller, int file)
{
    return await_answer(caller, tell(caller, (struct question){ASK_IDENTIFY, (uint64_t)file}, -1))
        .label;
}

static void begin_wait(struct caller *caller)
{
    tell(caller, (struct question){TELL_WAIT}, -1);
}

static void *serve(void *context)
{
    struct remote_call *call = context;
    struct node_reply reply = node_serve(&call->request, &call->caller);
    if (call->request.verb == NODE_FLUSH)
        exit_wait();
    tell(&call->caller, (struct question){TELL_REPLY, .reply = reply}, -1);
    close(call->channel);
    free(call);
    return NULL;
}

/* False once the program has ended. A request that cannot be served finds its channel closed. */
static bool take_request(void)
{
    struct remote_call call = {
        {true, read_memory, write_memory, map, give_file, identify, begin_wait}};
    if (TEMP_FAILURE_RETRY(channel_receive(SERVER_SOCKET, &call.request, sizeof call.request,
                                           &call.channel)) != sizeof call.request)
        return false;
    struct remote_call *own = malloc(sizeof *own);
    if (own)
        *own = call;
    if (!own || !thread_start(NULL, serve, own)) {
        close(call.channel);
        free(own);
    }
    return true;
}

/* It is neither the program's child nor in its group, so its waits and signals are its own. */
int main(void)
{
    if (getsockopt(SERVER_SOCKET, SOL_SOCKET, SO_TYPE, &(int){0}, &(socklen_t){sizeof(int)}) != 0)
        return diag_print(2, "this program is for heddle's own use");
    if (daemon(true, true) != 0)
        return diag_print(2, "cannot start the GPU's process: %m");
    closefrom(SERVER_SOCKET + 1);
    while (take_request())
        continue;
    _exit(0);
}
