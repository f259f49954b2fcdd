#include "cli/emulator.h"

#include "api/drm/preload/qemu.h"
#include "cli/environment.h"

#include <unistd.h>

static bool check_sysroot(const struct settings *settings, struct diag *diag)
{
    const char *sysroot = settings->sysroot.text;
    if (!settings->machine.isa->board)
        return FAIL(diag,
                    "%s has no driver for ARM programs; give `--machine " DEFAULT_BOARD
                    "`, or no machine",
                    settings->machine.name);
    return access(path_format("%s/lib/ld-linux-aarch64.so.1", sysroot).text, R_OK) == 0 ||
           FAIL(diag,
                "%s is no sysroot for arm64, as it has no lib/ld-linux-aarch64.so.1; `heddle "
                "sysroot DIR` makes one",
                sysroot);
}

bool emulator_offer(const struct settings *settings, const char *libraries, struct diag *diag)
{
    struct path qemu = path_find_program("qemu-aarch64"), preload,
                folder = path_format("%s/drm/aarch64", libraries);
    if (!check_sysroot(settings, diag))
        return false;
    if (!strchr(qemu.text, '/'))
        return FAIL(diag, "ARM programs need qemu-aarch64; install the package qemu-user");
    if (access(path_format("%s/" PRELOAD_NAME, folder.text).text, R_OK) != 0)
        return FAIL(diag, "this heddle was built without its library for ARM programs; install the "
                          "package libc6-dev-arm64-cross, and build it again");
    return (environment_name_preload(folder.text, PRELOAD_NAME, &preload) &&
            setenv(QEMU_VARIABLE, path_absolute(qemu.text).text, true) == 0 &&
            setenv(QEMU_SYSROOT_VARIABLE, settings->sysroot.text, true) == 0 &&
            setenv(QEMU_CPU_VARIABLE, settings->machine.isa->board->cpu, true) == 0 &&
            setenv(QEMU_PRELOAD_VARIABLE, path_format("LD_PRELOAD=%s", preload.text).text, true) ==
                0) ||
           FAIL_NO_MEMORY(diag);
}

static struct path find_program(const char *name, const char *sysroot)
{
    struct path in_sysroot = path_format("%s/usr/bin/%s", sysroot, name);
    return sysroot[0] && !strchr(name, '/') && program_kind_of(in_sysroot.text) == PROGRAM_ARM64
               ? in_sysroot
               : path_find_program(name);
}

/* A program such as Python finds its own files by its first argument. */
static void exec_under_qemu(char *path, char **command)
{
    char **words = calloc(qemu_word_count(command), sizeof *words), *name = command[0];
    command[0] = strchr(name, '/') ? name : path;
    if (words) {
        qemu_command(words, path, command);
        execv(words[0], words);
    }
    command[0] = name;
    free((void *)words);
}

void emulator_exec(char **command, const struct settings *settings, struct diag *diag)
{
    const char *sysroot = settings->sysroot.text;
    struct path path = find_program(command[0], sysroot);
    enum program_kind kind = program_kind_of(path.text);
    if (kind == PROGRAM_ARM32) {
        diag_set(diag, "%s is a 32-bit ARM program, and heddle runs only 64-bit ones", command[0]);
        return;
    }
    if (kind == PROGRAM_ARM64 && !sysroot[0] && program_kind_of("/proc/self/exe") != kind) {
        diag_set(diag,
                 "%s is an ARM program; make a folder of its libraries with `heddle sysroot DIR`, "
                 "and give `--sysroot DIR`",
                 command[0]);
        return;
    }
    if (kind == PROGRAM_ARM64 && sysroot[0])
        exec_under_qemu(path.text, command);
    else
        execvp(command[0], command);
    diag_set(diag, "cannot run '%s': %m", command[0]);
}
