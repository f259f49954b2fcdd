/* The C library's calls that start a program. In a run with a sysroot, they start an ARM one under
 * qemu. */
#include "api/node/preload/preload.h"
#include "api/node/preload/qemu.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_arm(const char *folder, size_t length, const char *name, char found[PATH_MAX])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
    if (in_sysroot(path, found) == path)
        memcpy(found, path, sizeof path);
    const char *kind = getenv(QEMU_KIND_VARIABLE);
    return kind && program_kind_of(found) == (enum program_kind)(*kind - '0');
}

static bool finds_arm(const char *name, bool searches, char found[PATH_MAX])
{
    if (!getenv(QEMU_KIND_VARIABLE) || !name)
        return false;
    const char *folders = searches && !strchr(name, '/') ? getenv("PATH") : NULL;
    if (!folders)
        return is_arm("", 0, name, found);
    for (size_t length; *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        if (is_arm(folders, length, name, found))
            return true;
        if (access(found, X_OK) == 0)
            break;
    }
    return false;
}

/* Changes `path` and `arguments` to qemu's, on the caller's stack. */
#define EMULATE_IF_ARM(searches)                                           \
    char found[PATH_MAX];                                                  \
    if (finds_arm(path, searches, found)) {                                \
        char **words = alloca(qemu_word_count(arguments) * sizeof *words); \
        qemu_command(words, found, arguments);                             \
        path = words[0];                                                   \
        arguments = words;                                                 \
    }

#define EXEC(name, searches)                                                                \
    EXPORTED int name(const char *path, char *const arguments[], char *const environment[]) \
    {                                                                                       \
        NEXT(name);                                                                         \
        EMULATE_IF_ARM(searches)                                                            \
        return next(path, arguments, environment);                                          \
    }

#define SPAWN(name, searches)                                                                  \
    EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                      const posix_spawnattr_t *attributes, char *const arguments[],            \
                      char *const environment[])                                               \
    {                                                                                          \
        NEXT(name);                                                                            \
        EMULATE_IF_ARM(searches)                                                               \
        return next(pid, path, actions, attributes, arguments, environment);                   \
    }

#define EXEC_HERE(name, exec)                                    \
    EXPORTED int name(const char *path, char *const arguments[]) \
    {                                                            \
        return exec(path, arguments, environ);                   \
    }

#define EXEC_LIST(name, exec, environment)                      \
    EXPORTED int name(const char *path, const char *first, ...) \
    {                                                           \
        va_list args;                                           \
        size_t count = 1;                                       \
        va_start(args, first);                                  \
        while (va_arg(args, char *))                            \
            count++;                                            \
        va_end(args);                                           \
        char **words = alloca((count + 1) * sizeof *words);     \
        words[0] = (char *)first;                               \
        va_start(args, first);                                  \
        for (size_t i = 1; i <= count; i++)                     \
            words[i] = va_arg(args, char *);                    \
        char **chosen = environment;                            \
        va_end(args);                                           \
        return exec(path, words, chosen);                       \
    }

/* clang-format off */
EXEC(execve, false) EXEC(execvpe, true)
SPAWN(posix_spawn, false) SPAWN(posix_spawnp, true)
EXEC_HERE(execv, execve) EXEC_HERE(execvp, execvpe)
EXEC_LIST(execl, execve, environ) EXEC_LIST(execlp, execvpe, environ)
EXEC_LIST(execle, execve, va_arg(args, char **))
    /* clang-format on */
