/* What makes a command see the board that has the machine's GPU: the files by which libdrm finds
 * that, and the variables that leave Mesa's loaders no other. */
#pragma once

#include "device/settings.h"

/* In the journal's folder and the environment. `named` is the one whose model it is said to be.
 * False with errno. */
bool board_offer(const struct board *board, const struct board *named,
                 const struct settings *settings);
