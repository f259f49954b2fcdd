#include "api/node/label.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct name {
    sa_family_t family;
    char prefix[14];
    struct label label;
};

static struct name name_of(struct label label)
{
    return (struct name){AF_UNIX, "\0heddle-node", label};
}

static bool take_name(int socket, struct label label)
{
    struct name name = name_of(label);
    return bind(socket, (struct sockaddr *)&name, sizeof name) == 0;
}

bool label_attach(int socket, struct label *label)
{
    struct stat status;
    if (fstat(socket, &status) != 0)
        return false;
    label->id = status.st_ino;
    return take_name(socket, *label);
}

struct label label_of(int file)
{
    struct name name = {0}, any = name_of((struct label){0});
    socklen_t size = sizeof name;
    int error = errno;
    bool has_label = getsockname(file, (struct sockaddr *)&name, &size) == 0 &&
                     size == sizeof name && memcmp(&name, &any, offsetof(struct name, label)) == 0;
    errno = error;
    return has_label ? name.label : any.label;
}

bool label_is_taken(struct label label)
{
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return true;
    bool is_free = take_name(probe, label);
    close(probe);
    return !is_free;
}
