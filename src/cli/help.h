/* The help of the verbs that share the options of options.h. Completion reads it too: a line that
 * starts with two blanks and a dash has an option, any value, two more blanks, and its meaning. */
#pragma once

#include "base/bytes.h"

void help_for_verb(const char *verb, struct bytes *out);
