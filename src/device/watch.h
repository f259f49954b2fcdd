/* Keeps an eye on a running launch: its timeout, the command's wish to stop, and its live record.
 */
#pragma once

#include "device/settings.h"

/* The finding to report if the launch were stopped now, for that reason. */
typedef json_t *explain_function(void *context, enum finding_kind why, uint64_t elapsed);

struct watch {
    const struct settings *settings;
    uint64_t start, next_publish;
    enum finding_kind why_stopped;
};

static inline struct watch watch_start(const struct settings *settings)
{
    return (struct watch){settings, now(), .why_stopped = FINDING_INTERRUPTED};
}

/* To be called many times a second. False if the launch has to stop. */
bool watch_allows(struct watch *watch, explain_function *explain, void *context);

/* Records the launch, whose machine it fills in, and then takes over any finding. A finding's
 * message is left in `diag`. */
void watch_finish(struct watch *watch, struct launch_record record, json_t *finding,
                  struct diag *diag);
