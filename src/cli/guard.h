/* Programs for VideoCore IV run as root, and write to what they map of /dev/mem. What is preloaded
 * gives them heddle's nodes, but a system call, another path or a child without it would get past.
 * So the kernel is made to deny the real ones too. */
#pragma once

#include "base/diag.h"

/* For this process and all that it starts. False if that cannot be made sure. */
bool guard_real_nodes(const char *folder, struct diag *diag);
