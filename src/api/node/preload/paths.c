/* The C library's calls that take a path. Those that lead to a GPU go to the device tree's folder,
 * so that libdrm finds heddle's and no other. */
#include "api/node/preload/paths.h"

#include "api/node/preload/qemu.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void beside_library(const char *relative, char path[PATH_MAX])
{
    Dl_info self = {0};
    dladdr((void *)beside_library, &self);
    const char *slash = strrchr(self.dli_fname, '/');
    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - self.dli_fname) : 0,
             self.dli_fname, relative);
}

static bool shows_gpus(const char *path)
{
    static const char *const FOLDERS[] = {"/dev/dri", "/sys/class/drm", "/sys/firmware/devicetree",
                                          "/proc/device-tree"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (starts_with(path, FOLDERS[i]) && strchr("/", path[strlen(FOLDERS[i])]))
            return true;
    return starts_with(path, "/sys/dev/char/226:");
}

/* A caller may pass NULL, whatever the C library's headers declare. */
const char *redirect(const char *volatile path, char moved[PATH_MAX])
{
    if (is_pi_node(path))
        return "/dev/null";
    const char *tree = path && shows_gpus(path) ? getenv(DEVICE_TREE_VARIABLE) : NULL;
    if (tree)
        snprintf(moved, PATH_MAX, "%s%s", tree, path);
    return tree ? moved : path;
}

const char *in_sysroot(const char *path, char moved[PATH_MAX])
{
    const char *root =
        core_is_remote && path && path[0] == '/' ? getenv(QEMU_SYSROOT_VARIABLE) : NULL;
    if (!root)
        return path;
    int error = errno;
    snprintf(moved, PATH_MAX, "%s%s", root, path);
    bool exists = syscall(SYS_faccessat, AT_FDCWD, moved, F_OK) == 0;
    errno = error;
    return exists ? moved : path;
}

/* For the calls that qemu does not look up in the sysroot itself. */
#define FOUND(path) in_sysroot(MOVED(path), (char[PATH_MAX]){0})

/* In the folder, a node is a plain file. */
int minor_of(int file, const char *volatile path, mode_t mode)
{
    if (path && path[0])
        return !S_ISREG(mode) || !starts_with(path, "/dev/dri/") ? -1
               : strstr(path, "render")                          ? RENDER_MINOR
                                                                 : 0;
    struct label label = S_ISSOCK(mode) ? label_of(file) : (struct label){0};
    return label.kind == LABEL_NODE ? (int)label.value : -1;
}

#define MOVING(type, name, parameters, ...) \
    EXPORTED type name parameters;          \
    type name parameters                    \
    {                                       \
        NEXT(name);                         \
        return next(__VA_ARGS__);           \
    }

#define OPEN_WITH_MODE(name, parameters, ...)                                               \
    EXPORTED int name parameters                                                            \
    {                                                                                       \
        NEXT(name);                                                                         \
        va_list args;                                                                       \
        va_start(args, flags);                                                              \
        mode_t mode =                                                                       \
            flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0; \
        va_end(args);                                                                       \
        return is_node(path) ? open_node(path, flags) : next(__VA_ARGS__, mode);            \
    }

/* What those become under _FORTIFY_SOURCE. */
#define OPEN_CHECKED(name, parameters, ...)                                \
    EXPORTED int name parameters;                                          \
    int name parameters                                                    \
    {                                                                      \
        NEXT(name);                                                        \
        return is_node(path) ? open_node(path, flags) : next(__VA_ARGS__); \
    }

static FILE *open_stream(const char *path, const char *mode)
{
    int file = open_node(path, O_RDWR | O_CLOEXEC);
    return file < 0 ? NULL : fdopen(file, mode);
}

#define OPEN_STREAM(name)                                                            \
    EXPORTED FILE *name(const char *path, const char *mode)                          \
    {                                                                                \
        NEXT(name);                                                                  \
        return is_pi_node(path) ? open_stream(path, mode) : next(MOVED(path), mode); \
    }

/* clang-format off */
/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's */
#define WITH_SUFFIX(bits) \
    OPEN_WITH_MODE(open##bits, (const char *path, int flags, ...), MOVED(path), flags) \
    OPEN_WITH_MODE(openat##bits, (int folder, const char *path, int flags, ...), \
                   folder, MOVED(path), flags) \
    OPEN_CHECKED(__open##bits##_2, (const char *path, int flags), MOVED(path), flags) \
    OPEN_CHECKED(__openat##bits##_2, (int folder, const char *path, int flags), \
                 folder, MOVED(path), flags) \
    OPEN_STREAM(fopen##bits) \
    STAT_CALLS(struct stat##bits, stat##bits, lstat##bits, fstat##bits, fstatat##bits)

WITH_SUFFIX()
WITH_SUFFIX(64)
MOVING(DIR *, opendir, (const char *path), MOVED(path))
MOVING(int, access, (const char *path, int mode), FOUND(path), mode)
MOVING(int, faccessat, (int folder, const char *path, int mode, int flags),
       folder, FOUND(path), mode, flags)
MOVING(ssize_t, readlink, (const char *path, char *text, size_t size), MOVED(path), text, size)
MOVING(ssize_t, __readlink_chk, (const char *path, char *text, size_t size, size_t room),
       MOVED(path), text, size, room)
/* NOLINTEND(bugprone-reserved-identifier) */

EXPORTED int statx(int folder, const char *path, int flags, unsigned mask, struct statx *status)
/* clang-format on */
{
    NEXT(statx);
    int result = next(folder, FOUND(path), flags, mask, status),
        number = result ? -1 : minor_of(folder, path, status->stx_mode);
    if (number >= 0) {
        status->stx_mode = NODE_MODE;
        status->stx_rdev_major = DRM_MAJOR_NUMBER;
        status->stx_rdev_minor = (unsigned)number;
    }
    return result;
}
