/* For the calls that ask for a file's status. */
#pragma once

#include "api/node/preload/preload.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

/* The file that stands for one of the board's, or else the path itself. */
const char *redirect(const char *volatile path, char moved[PATH_MAX]);
#define MOVED(path) redirect(path, (char[PATH_MAX]){0})

/* The minor number if a file is a DRM node, and otherwise -1. */
int minor_of(int file, const char *volatile path, mode_t mode);

enum { NODE_MODE = S_IFCHR | 0666 };

#define STAT_WITH(name, parameters, file, path, ...)                       \
    EXPORTED int name parameters;                                          \
    int name parameters                                                    \
    {                                                                      \
        NEXT(name);                                                        \
        int result = next(__VA_ARGS__),                                    \
            number = result ? -1 : minor_of(file, path, status->st_mode);  \
        if (number >= 0) {                                                 \
            status->st_mode = NODE_MODE;                                   \
            status->st_rdev = makedev(DRM_MAJOR_NUMBER, (unsigned)number); \
        }                                                                  \
        return result;                                                     \
    }

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first is a type */
#define STAT_CALLS(type, stat, lstat, fstat, fstatat) \
    STAT_WITH(stat, (const char *path, type *status), -1, path, MOVED(path), status) \
    STAT_WITH(lstat, (const char *path, type *status), -1, path, MOVED(path), status) \
    STAT_WITH(fstat, (int file, type *status), file, NULL, file, status) \
    STAT_WITH(fstatat, (int folder, const char *path, type *status, int flags), folder, path, \
              folder, MOVED(path), status, flags)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
