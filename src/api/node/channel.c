#include "api/node/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union one_file {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

bool channel_send(int socket, const void *data, size_t size, int file)
{
    union one_file control = {{CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &file, sizeof file);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)data, size},
                             .msg_iovlen = 1,
                             .msg_control = file < 0 ? NULL : &control,
                             .msg_controllen = file < 0 ? 0 : sizeof control};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)size;
}

ssize_t channel_receive(int socket, void *data, size_t size, int *file)
{
    union one_file control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){data, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = file ? sizeof control : 0};
    ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    if (file)
        *file = -1;
    if (file && received >= 0 && control.header.cmsg_len == CMSG_LEN(sizeof *file))
        memcpy(file, CMSG_DATA(&control.header), sizeof *file);
    return received;
}
