#include "tools/debug/connection.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The folder's own name may be too long for an address. */
static int open_socket(const char *folder, bool listens)
{
    int place = open(folder, O_PATH | O_CLOEXEC),
        own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/connection", place);
    bool is_open =
        own >= 0 &&
        (listens ? bind(own, (void *)&address, sizeof address) == 0 && listen(own, SOMAXCONN) == 0
                 : TEMP_FAILURE_RETRY(connect(own, (void *)&address, sizeof address)) == 0);
    file_close_quietly(place);
    if (!is_open)
        file_close_quietly(own);
    return is_open ? own : -1;
}

int connection_listen(const char *folder)
{
    return open_socket(folder, true);
}

int connection_connect(const char *folder)
{
    return open_socket(folder, false);
}

/* A failure shows when the answer is read. */
void connection_send(int connection, enum message kind, const char *text)
{
    struct bytes message = {0};
    bytes_put_u32(&message, kind);
    bytes_put_blob(&message, text, strlen(text));
    ssize_t sent = 0;
    for (size_t done = 0; done < message.size && sent >= 0; done += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(
            send(connection, message.data + done, message.size - done, MSG_NOSIGNAL));
    bytes_free(&message);
}

static bool receive(int connection, void *data, size_t size)
{
    ssize_t got = 1;
    for (size_t done = 0; done < size && got > 0; done += (size_t)got)
        got = TEMP_FAILURE_RETRY(read(connection, (char *)data + done, size - done));
    return got > 0;
}

enum message connection_receive(int connection, struct bytes *text)
{
    uint32_t head[2];
    char part[4096];
    bytes_clear(text);
    if (!receive(connection, head, sizeof head))
        return MESSAGE_NONE;
    for (size_t left = head[1], size; (size = MIN(left, sizeof part)); left -= size) {
        if (!receive(connection, part, size))
            return MESSAGE_NONE;
        bytes_append(text, part, size);
    }
    return head[0];
}
