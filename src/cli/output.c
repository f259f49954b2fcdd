#include "cli/output.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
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

static struct path destination_of(const char *path)
{
    return follow_links(same_text(path, "-") ? "/proc/self/fd/1" : path);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Our own descriptor that a destination stands for, or -1. */
static int stream_at(const char *path)
{
    uint64_t number;
    return is_same_file(path_folder(path).text, "/proc/self/fd") &&
                   text_to_count(basename(path), &number) && number <= INT_MAX
               ? (int)number
               : -1;
}

static bool is_plain_or_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static bool is_source(const char *path)
{
    static const char *const ENDINGS[] = {".cl",  ".sim", ".c", ".cc",  ".cpp", ".h",
                                          ".hpp", ".py",  ".s", ".ini", ".spv"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (text_has_ending(path, ENDINGS[i]))
            return is_plain_or_absent(path) && access(path, F_OK) == 0;
    return false;
}

static bool can_write(const char *path)
{
    struct stat status;
    if (stream_at(path) >= 0) {
        int flags = fcntl(stream_at(path), F_GETFL);
        errno = EBADF;
        return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
    }
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return false;
    errno = EISDIR;
    if (exists ? S_ISDIR(status.st_mode) : ends_with(path, "/"))
        return false;
    return !is_plain_or_absent(path) || access(path, W_OK) == 0 ||
           access(path_folder(path).text, W_OK) == 0;
}

bool output_check(const char *path, struct diag *diag)
{
    struct path end = destination_of(path);
    if (is_source(end.text))
        return FAIL(diag, "the output would overwrite the source '%s'", path);
    return can_write(end.text) || FAIL(diag, "cannot write %s: %m", path);
}

bool output_replaces_file(const char *path)
{
    struct stat status;
    return lstat(destination_of(path).text, &status) == 0 && S_ISREG(status.st_mode);
}

bool output_is_stdout(const char *path)
{
    return path && (same_text(path, "-") || is_same_file(path, "/proc/self/fd/1"));
}

bool output_spares(const char *path, const char *other, struct diag *diag)
{
    if (!other)
        return true;
    struct path a = destination_of(path), b = destination_of(other);
    bool is_same = is_same_file(a.text, b.text) ||
                   (is_same_file(path_folder(a.text).text, path_folder(b.text).text) &&
                    same_text(basename(a.text), basename(b.text)));
    return !is_same || (!is_plain_or_absent(a.text) && !is_plain_or_absent(b.text)) ||
           FAIL(diag, "the output '%s' would overwrite '%s'; give it a name of its own", path,
                other);
}

static volatile sig_atomic_t busy_descriptor = -1;

int output_busy_descriptor(void)
{
    return busy_descriptor;
}

static bool write_descriptor(int descriptor, const struct bytes *content)
{
    busy_descriptor = descriptor;
    bool is_written = file_write_descriptor(descriptor, content->data, content->size);
    busy_descriptor = -1;
    return is_written;
}

static bool write_in_place(const char *path, const struct bytes *content, int flags)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return false;
    bool is_written = write_descriptor(descriptor, content);
    return close(descriptor) == 0 && is_written;
}

static bool write_to(const char *path, const struct bytes *content)
{
    /* Opened anew it would have a position of its own, and later output would land on ours. */
    if (stream_at(path) >= 0)
        return write_descriptor(stream_at(path), content);
    if (!is_plain_or_absent(path))
        return write_in_place(path, content, O_APPEND);
    if (file_replace(path, content->data, content->size))
        return true;
    /* The file may be mounted by itself, or lie in a folder that is not ours. */
    return (errno == EBUSY || errno == EACCES || errno == EPERM || errno == EROFS) &&
           write_in_place(path, content, O_TRUNC);
}

int output_write(const char *path, const struct bytes *content)
{
    signal(SIGXFSZ, SIG_IGN); /* so that `ulimit -f` fails as a full disk does */
    errno = ENOMEM;
    if (!content->failed && write_to(destination_of(path).text, content))
        return EXIT_FINE;
    return complain("cannot write %s: %m", same_text(path, "-") ? "the output" : path);
}
