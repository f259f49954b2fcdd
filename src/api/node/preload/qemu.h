/* How an ARM program is started under qemu-user: by the command, and by any process of its run.
 * These are safe between vfork and exec. */
#pragma once

#include <stddef.h>

/* The command sets these. The third is qemu's argument that gives the guest its LD_PRELOAD. */
#define QEMU_VARIABLE "HEDDLE_QEMU"
#define QEMU_CPU_VARIABLE "HEDDLE_QEMU_CPU"
#define QEMU_PRELOAD_VARIABLE "HEDDLE_QEMU_PRELOAD"
#define QEMU_SYSROOT_VARIABLE "HEDDLE_QEMU_SYSROOT"
#define QEMU_KIND_VARIABLE "HEDDLE_QEMU_KIND" /* of the programs that it runs, as a number */
#define NATIVE_PRELOAD_VARIABLE "HEDDLE_NATIVE_PRELOAD"

enum program_kind { PROGRAM_OTHER, PROGRAM_ARM64, PROGRAM_ARM32 };

enum program_kind program_kind_of(const char *path);

/* How many words qemu's command line has, with the NULL at its end. */
size_t qemu_word_count(char *const arguments[]);
/* Its first word is qemu's path. */
void qemu_command(char **words, const char *path, char *const arguments[]);
