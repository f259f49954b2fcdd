#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Far above any source or program, and stops a read of /dev/zero. */
static const size_t LARGEST_FILE = (size_t)1 << 30;

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    if (length < 0 || (size_t)length >= sizeof path.text)
        path.text[0] = '\0';
    return path;
}

struct path path_folder(const char *path)
{
    struct path copy = path_format("%s", path);
    return path_format("%s", dirname(copy.text));
}

struct path path_installed(const char *relative)
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(&LARGEST_FILE, &info, (void **)&object, RTLD_DL_LINKMAP);
    bool in_library = object && object->l_name[0];

    struct path self;
    if (!realpath(in_library ? object->l_name : "/proc/self/exe", self.text))
        return path_format("%s", relative);
    struct path folder = path_folder(self.text), root = path_folder(folder.text);
    /* Libraries that share their name with others have a folder of their own in lib. */
    if (in_library && !ends_with(folder.text, "/lib"))
        root = path_folder(root.text);
    return path_format("%s/%s", root.text, relative);
}

bool file_read_descriptor(int descriptor, struct bytes *content)
{
    for (;;) {
        char chunk[16384];
        ssize_t size = read(descriptor, chunk, sizeof chunk);
        if (size < 0 && errno == EINTR)
            continue;
        if (size <= 0)
            return size == 0;
        bytes_append(content, chunk, (size_t)size);
        if (content->failed || content->size > LARGEST_FILE) {
            errno = content->failed ? ENOMEM : EFBIG;
            return false;
        }
    }
}

bool file_read(const char *path, struct bytes *content)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool done = file_read_descriptor(descriptor, content);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return done;
}

bool file_write_descriptor(int descriptor, const void *data, size_t size)
{
    const char *next = data;
    while (size > 0) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

static bool replace(const char *path, const void *data, size_t size, mode_t mode)
{
    struct path draft = path_format("%s.%d.tmp", path, gettid());
    unlink(draft.text);
    int descriptor = open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    bool written = file_write_descriptor(descriptor, data, size);
    if (close(descriptor) == 0 && written && rename(draft.text, path) == 0)
        return true;
    int cause = errno;
    unlink(draft.text);
    errno = cause;
    return false;
}

bool file_replace(const char *path, const void *data, size_t size)
{
    return replace(path, data, size, 0666);
}

bool file_replace_privately(const char *path, const void *data, size_t size)
{
    return replace(path, data, size, 0600);
}

bool folder_create(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return false;
    struct path parent = path_folder(path);
    return !same_text(parent.text, path) && folder_create(parent.text) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST);
}

bool folder_create_temporary(struct path *path)
{
    const char *parent = getenv("TMPDIR");
    *path = path_format("%s/heddle-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    return mkdtemp(path->text) != NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
