/* A run's profile on one screen of stderr: its kernels, and for the longest their verdicts, hottest
 * lines and advice. */
#pragma once

#include "report/json.h"

/* `profiles` has `kernels` and `sources`. */
void screen_print(const json_t *profiles);
