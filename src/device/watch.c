#include "device/watch.h"

#include "report/roll.h"

#include <unistd.h>

static const uint64_t PUBLISH_PERIOD = 100 * MILLISECOND;

void watch_start(struct watch *watch)
{
    const struct journal *journal = &watch->settings->journal;
    if (journal_is_kept(journal) && watch->joined != getpid()) {
        watch->joined = getpid();
        roll_join(journal->folder.text);
    }
    if (watch->settings->profiles && !watch->profiler)
        watch->profiler = profiler_open(&watch->settings->machine);
    watch->start = now();
    watch->next_publish = 0;
    watch->why_stopped = FINDING_INTERRUPTED;
}

void watch_close(struct watch *watch)
{
    launch_log_close(&watch->log);
    profiler_close(watch->profiler);
}

bool watch_allows(struct watch *watch, explain_function *explain, void *context)
{
    const struct journal *journal = &watch->settings->journal;
    uint64_t elapsed = now() - watch->start;
    if (watch->settings->timeout && elapsed >= watch->settings->timeout) {
        watch->why_stopped = FINDING_TIMEOUT;
        return false;
    }
    if (!journal_is_kept(journal) || elapsed < watch->next_publish)
        return true;

    watch->next_publish = elapsed + PUBLISH_PERIOD;
    json_t *live = explain(context, FINDING_INTERRUPTED, elapsed);
    journal_live(journal, live);
    json_decref(live);
    return roll_stop_time() <= watch->start;
}

void watch_finish(struct watch *watch, struct launch_record record, json_t *finding,
                  struct diag *diag)
{
    const struct settings *settings = watch->settings;
    record.machine = settings->machine.name;
    record.lanes = settings->machine.lanes;
    if (watch->profiler)
        record.parcel = profiler_finish(watch->profiler);
    journal_launch(&settings->journal, &watch->log, &record);
    if (finding) {
        journal_finding(&settings->journal, finding);
        diag_set(diag, "%s", json_text_at(finding, "message"));
        json_decref(finding);
    }
    if (watch->next_publish)
        journal_live(&settings->journal, NULL);
}
