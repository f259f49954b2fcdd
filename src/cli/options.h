/* The options of `heddle run`. */
#pragma once

#include "device/settings.h"

struct options {
    struct settings settings;
    const char *json_path;
    bool quiet, wants_help;
    char **command; /* ends in NULL; or else */
    const char *sim_path;
};

/* Options win over the environment, and those other than the machine are written to it. */
bool options_parse(struct options *options, char **argv, struct diag *diag);
