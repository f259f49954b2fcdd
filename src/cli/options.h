/* The options of `heddle run` and `heddle dis`. */
#pragma once

#include "device/settings.h"

struct options {
    struct settings settings;
    const char *json_path, *sarif_path, *suppressions_path;
    bool quiet, wants_help, is_qpu_code;
    char **command; /* ends in NULL; or else */
    const char *path;
    struct image image; /* the file, unless it is a .sim; the caller frees it */
};

/* Options win over the environment, and those other than the machine are written to it. */
bool options_parse(struct options *options, char **argv, struct diag *diag);
