/* ARM programs, which run under qemu-user with the libraries of a sysroot. */
#pragma once

#include "device/settings.h"

/* Lets every process of the run start one. `libraries` is this installation's folder of them. */
bool emulator_offer(const struct settings *settings, const char *libraries, struct diag *diag);

/* As execvp, but a bare name is first looked for in the sysroot, if there is one. Returns only
 * with the cause of a failure. */
void emulator_exec(char **command, const struct settings *settings, struct diag *diag);
