/* Changes to the environment that a command will get. Each is false if memory runs out. */
#pragma once

#include "base/file.h"

#define PRELOAD_NAME "libheddle-preload.so"

/* Puts an entry before those that a list with colons has already. */
bool environment_prepend(const char *variable, const char *entry);

/* Leaves how LD_PRELOAD can name a library in a folder. With `offers_rest`,
 * programs also find the others there. */
bool environment_name_preload(const char *folder, const char *library, bool offers_rest,
                              struct path *name);
