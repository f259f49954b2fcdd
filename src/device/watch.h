/* Keeps an eye on one launch after another: its timeout, the command's wish to stop, and its
 * records. */
#pragma once

#include "device/settings.h"
#include "tools/profiler/profiler.h"

/* The finding to report if the launch were stopped now, for that reason. */
typedef json_t *explain_function(void *context, enum finding_kind why, uint64_t elapsed);

/* It starts with its settings, and zeros. */
struct watch {
    const struct settings *settings;
    struct launch_log log;
    pid_t joined; /* the process that has made the last launch, and so is on the roll */
    struct profiler *profiler; /* from the first launch on, if the settings ask for one */
    uint64_t start, next_publish;
    enum finding_kind why_stopped;
};

void watch_start(struct watch *watch);
void watch_close(struct watch *watch);

/* To be called many times a second. False if the launch has to stop. */
bool watch_allows(struct watch *watch, explain_function *explain, void *context);

/* Records the launch, whose machine it fills in, and then takes over any finding. A finding's
 * message is left in `diag`. */
void watch_finish(struct watch *watch, struct launch_record record, json_t *finding,
                  struct diag *diag);
