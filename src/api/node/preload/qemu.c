#include "api/node/preload/qemu.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QEMU_WORDS = 13 };

enum program_kind program_kind_of(const char *path)
{
    Elf32_Ehdr header = {0};
    int error = errno,
        file = access(path, X_OK) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        pread(file, &header, sizeof header, 0);
        close(file);
    }
    errno = error;
    return memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ? PROGRAM_OTHER
           : header.e_machine == EM_AARCH64             ? PROGRAM_ARM64
           : header.e_machine == EM_ARM                 ? PROGRAM_ARM32
                                                        : PROGRAM_OTHER;
}

size_t qemu_word_count(char *const arguments[])
{
    size_t count = 0;
    while (arguments[count])
        count++;
    return QEMU_WORDS + count + 1;
}

/* Without OCL_ICD_VENDORS, the guest finds the OpenCL drivers of its sysroot. */
void qemu_command(char **words, const char *path, char *const arguments[])
{
    const char *own[QEMU_WORDS] = {getenv(QEMU_VARIABLE),
                                   "-L",
                                   getenv(QEMU_SYSROOT_VARIABLE),
                                   "-cpu",
                                   getenv(QEMU_CPU_VARIABLE),
                                   "-E",
                                   getenv(QEMU_PRELOAD_VARIABLE),
                                   "-U",
                                   "OCL_ICD_VENDORS",
                                   "-0",
                                   arguments[0] ? arguments[0] : "",
                                   "--",
                                   path};
    memcpy((void *)words, (void *)own, sizeof own);
    words += QEMU_WORDS;
    for (char *const *argument = arguments + (arguments[0] != NULL); (*words++ = *argument++);)
        continue;
}
