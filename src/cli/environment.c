#include "cli/environment.h"

#include <stdlib.h>

bool environment_prepend(const char *variable, const char *entry)
{
    const char *others = getenv(variable);
    struct bytes list = {0};
    bytes_printf(&list, "%s%s%s", entry, others && *others ? ":" : "", others ? others : "");
    bool is_set = !list.failed && setenv(variable, list.data, true) == 0;
    bytes_free(&list);
    return is_set;
}

/* The loader splits a path at a space, and qemu at a comma. Then it goes by name. */
bool environment_name_preload(const char *folder, const char *library, bool offers_rest,
                              struct path *name)
{
    bool is_plain = !strpbrk(folder, " ,");
    *name = is_plain ? path_format("%s/%s", folder, library) : path_format("%s", library);
    return (is_plain && !offers_rest) || environment_prepend("LD_LIBRARY_PATH", folder);
}
