/* The files that the command is asked to write. */
#include "base/file.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Its links, to which /dev/stdout leads, stand for open streams and not for names. */
static bool is_in_proc(const char *path)
{
    struct statfs system;
    return statfs(path_folder(path).text, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Where links lead, whether or not there is a file. */
static struct path follow_links(const char *start)
{
    enum { MOST_LINKS = 40 };
    struct path path = path_format("%s", start), target;
    for (int i = 0; i < MOST_LINKS && !is_in_proc(path.text); i++) {
        ssize_t length = readlink(path.text, target.text, sizeof target.text - 1);
        if (length < 0)
            break;
        target.text[length] = '\0';
        path = target.text[0] == '/'
                   ? target
                   : path_format("%s/%s", path_folder(path.text).text, target.text);
    }
    return path;
}

static bool is_plain_or_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

bool can_write_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    struct path end = follow_links(path);
    return !is_plain_or_absent(end.text) || access(end.text, W_OK) == 0 ||
           access(path_folder(end.text).text, W_OK) == 0;
}

static bool write_in_place(const char *path, const struct bytes *content, int flags)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return false;
    bool is_written = file_write_descriptor(descriptor, content->data, content->size);
    return close(descriptor) == 0 && is_written;
}

bool write_file(const char *path, const struct bytes *content)
{
    struct path end = follow_links(path);
    if (!is_plain_or_absent(end.text))
        return write_in_place(end.text, content, O_APPEND);
    if (file_replace(end.text, content->data, content->size))
        return true;
    /* The file may be mounted by itself, or lie in a folder that is not ours. */
    return (errno == EBUSY || errno == EACCES || errno == EPERM || errno == EROFS) &&
           write_in_place(end.text, content, O_TRUNC);
}
