/* What an API tells the timeline of the bytes that it moves. */
#pragma once

#include "device/settings.h"

/* Does nothing unless a timeline is wanted. `call` names the API's function or job. Safe from
 * several threads, and during a launch. */
void note_transfer(const struct settings *settings, const char *call, enum transfer_kind kind,
                   uint64_t bytes);
