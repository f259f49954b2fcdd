#include "cli/emulator.h"

#include "api/node/peripherals.h"
#include "cli/environment.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* The name is that of qemu, and of our libraries' folder. Without a CPU, it is the board's. */
static const struct arm {
    const char *name, *debian_name, *loader, *cpu;
} ARMS[] = {[PROGRAM_ARM64] = {"aarch64", "arm64", "lib/ld-linux-aarch64.so.1"},
            [PROGRAM_ARM32] = {"arm", "armhf", "lib/ld-linux-armhf.so.3", "max"}};

enum program_kind emulator_kind(const char *sysroot)
{
    for (enum program_kind kind = PROGRAM_ARM64; sysroot[0] && kind <= PROGRAM_ARM32; kind++)
        if (access(path_format("%s/%s", sysroot, ARMS[kind].loader).text, R_OK) == 0)
            return kind;
    return PROGRAM_OTHER;
}

static bool check_sysroot(const struct settings *settings, struct diag *diag)
{
    if (!settings->machine.isa->board)
        return FAIL(diag,
                    "%s has no driver for ARM programs; give `--machine " DEFAULT_BOARD
                    "`, or no machine",
                    settings->machine.name);
    return emulator_kind(settings->sysroot.text) ||
           FAIL(diag,
                "%s is no sysroot, as it has neither %s nor %s; `heddle sysroot DIR` makes one",
                settings->sysroot.text, ARMS[PROGRAM_ARM64].loader, ARMS[PROGRAM_ARM32].loader);
}

bool emulator_offer(const struct settings *settings, const char *libraries, bool has_mailbox,
                    struct diag *diag)
{
    if (!check_sysroot(settings, diag))
        return false;
    enum program_kind kind = emulator_kind(settings->sysroot.text);
    const struct arm *arm = &ARMS[kind];
    struct path qemu = path_find_program(path_format("qemu-%s", arm->name).text), preload,
                folder = path_format("%s/node/%s", libraries, arm->name);
    if (!strchr(qemu.text, '/'))
        return FAIL(diag, "ARM programs need %s; install the package qemu-user", qemu.text);
    if (access(path_format("%s/" PRELOAD_NAME, folder.text).text, R_OK) != 0)
        return FAIL(diag,
                    "this heddle was built without its library for ARM programs; install the "
                    "package libc6-dev-%s-cross, and build it again",
                    arm->debian_name);
    return (environment_name_preload(folder.text, PRELOAD_NAME, has_mailbox, &preload) &&
            setenv(QEMU_VARIABLE, path_absolute(qemu.text).text, true) == 0 &&
            setenv(QEMU_KIND_VARIABLE, path_format("%d", kind).text, true) == 0 &&
            setenv(QEMU_SYSROOT_VARIABLE, settings->sysroot.text, true) == 0 &&
            setenv(QEMU_CPU_VARIABLE, arm->cpu ? arm->cpu : settings->machine.isa->board->cpu,
                   true) == 0 &&
            setenv(QEMU_PRELOAD_VARIABLE, path_format("LD_PRELOAD=%s", preload.text).text, true) ==
                0) ||
           FAIL_NO_MEMORY(diag);
}

static struct path find_program(const char *name, const char *sysroot)
{
    struct path in_sysroot = path_format("%s/usr/bin/%s", sysroot, name);
    return sysroot[0] && !strchr(name, '/') && program_kind_of(in_sysroot.text)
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

static bool is_static(Elf *elf)
{
    size_t count = 0;
    GElf_Phdr header;
    elf_getphdrnum(elf, &count);
    for (size_t i = 0; i < count; i++)
        if (gelf_getphdr(elf, (int)i, &header) && header.p_type == PT_INTERP)
            return false;
    return count;
}

/* Nothing can be preloaded into a static program. One that is for another GPU may still be a tool
 * that starts the real one. */
static bool would_miss_mailbox(const char *path, const struct isa *isa)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = file >= 0 && elf_version(EV_CURRENT) ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
    size_t size;
    const char *content = elf && is_static(elf) ? elf_rawfile(elf, &size) : NULL;
    bool misses = content && (isa_has_mailbox(isa) ||
                              memmem(content, size, MAILBOX_NODE, strlen(MAILBOX_NODE)));
    elf_end(elf);
    file_close_quietly(file);
    return misses;
}

static bool check_program(const char *name, const char *path, const struct settings *settings,
                          struct diag *diag)
{
    enum program_kind kind = program_kind_of(path), wanted = emulator_kind(settings->sysroot.text);
    if (would_miss_mailbox(path, settings->machine.isa))
        return FAIL(diag,
                    "%s is linked statically, so heddle cannot stand in for its " MAILBOX_NODE
                    " and " MEMORY_NODE "; link it dynamically",
                    name);
    return !kind || kind == wanted || (!wanted && program_kind_of("/proc/self/exe") == kind) ||
           FAIL(diag,
                "%s is an ARM program%s; make a folder of its libraries with `heddle sysroot%s "
                "DIR`, "
                "and give `--sysroot DIR`",
                name,
                kind == PROGRAM_ARM32 ? " of 32 bits"
                : wanted              ? " of 64 bits"
                                      : "",
                kind == PROGRAM_ARM32 ? " --arch armhf" : "");
}

void emulator_exec(char **command, const struct settings *settings, struct diag *diag)
{
    struct path path = find_program(command[0], settings->sysroot.text);
    if (!check_program(command[0], path.text, settings, diag))
        return;
    if (settings->sysroot.text[0] && program_kind_of(path.text))
        exec_under_qemu(path.text, command);
    else
        execvp(command[0], command);
    diag_set(diag, "cannot run '%s': %m", command[0]);
}
