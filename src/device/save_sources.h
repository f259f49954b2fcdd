#pragma once

#include "device/settings.h"

/* Does what --save-sources asks for, if anything, and reports what goes wrong. */
void save_sources(const struct settings *settings, struct sources *sources);
/* The same for one text, such as a listing. */
void save_source(const struct settings *settings, const struct source *source);
