/* Starting a host program with the doors in its reach. */
#pragma once

#include "device/settings.h"

/* Replaces this process. If it cannot, it says why and returns an exit status. */
int become_host(char **command, const struct settings *settings);
