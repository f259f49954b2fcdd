/* ARM programs, which run under qemu-user with the libraries of a sysroot. */
#pragma once

#include "api/node/preload/qemu.h"
#include "device/settings.h"

/* Lets every process of the run start one. `libraries` is this installation's folder of them. */
bool emulator_offer(const struct settings *settings, const char *libraries, bool has_mailbox,
                    struct diag *diag);

/* As execvp, but a bare name is first looked for in the sysroot, if there is one. Returns only
 * with the cause of a failure. */
void emulator_exec(char **command, const struct settings *settings, struct diag *diag);

/* Of the programs that a sysroot is for; PROGRAM_OTHER if it is none. */
enum program_kind emulator_kind(const char *sysroot);
