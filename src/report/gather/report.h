/* The reading end of a journal: gathers what the processes of a run have told. */
#pragma once

#include "report/gather/findings.h"
#include "report/journal.h"
#include "report/perfetto/perfetto.h"
#include "report/profile/profiles.h"

#include <stdio.h>

struct report {
    struct path folder;
    struct launch_log log;
    _Atomic uint64_t *stop_time; /* in the run lock */
    FILE *events;
    struct bytes unfinished_line;
    off_t events_freed;

    bool keeps_launches; /* each one, for a JSON report; the totals are always kept */
    struct bytes launches;
    json_t *first_launches; /* a few, in any case */
    uint64_t launch_count;
    uint64_t unchosen_count; /* launches that just ran, and that it does not count */
    bool has_cut_off_launch; /* which that does not count */
    /* By kernel: machine, launches, warp_instructions, lane_instructions and lane_slots. */
    json_t *totals;
    json_t *stages; /* by kernel: how many launches are `queued`, `running` or were `stopped` */
    struct findings findings;
    json_t *unread_logs; /* by program */
    json_t *failures;    /* their messages are its keys */
    bool has_refusal;    /* among them */

    bool is_observed, takes_profiles; /* for its user to set: `check` or `profile`; the latter */
    struct profiles profiles;
    json_t *profile; /* once the run has ended: `kernels` and `sources` */

    bool keeps_timeline; /* for its user to set, if it takes profiles */
    struct perfetto timeline;

    bool must_be_complete; /* for its user to set: a process that outlives the run is an error */
    json_t *gaps;          /* what the report lacks, in words. With any, it is incomplete */
};

/* Creates the journal's folder. False, with errno, if it cannot. */
bool report_open(struct report *report, bool keeps_launches);
void report_close(struct report *report);

/* For a report without a folder, which is told directly. */
bool report_start(struct report *report, bool keeps_launches);
void report_take_launch(struct report *report, const struct launch_record *launch);
void report_sum_profiles(struct report *report);
/* Drops the launches and findings. Totals and profiles go on. */
void report_forget(struct report *report);

/* Takes in the events since the last call. */
void report_update(struct report *report);

/* What each running launch last published. The caller releases the array. */
json_t *report_live_launches(const struct report *report);

/* The launches that are running now; and all to come as well, since nobody waits for them. */
void report_ask_to_stop(const struct report *report);
void report_ask_to_stop_for_good(const struct report *report);

/* Whether a process that has a device is still alive. */
bool report_has_writers(const struct report *report);

/* Once the run has ended: the last events, what the launches that were cut off have met, and a gap
 * for each record that is lost. */
void report_finish(struct report *report);

void report_add_gap(struct report *report, const char *format, ...) PRINTF_LIKE(2);

static inline bool report_is_complete(const struct report *report)
{
    return !json_array_size(report->gaps);
}

/* The report that docs/reports.md describes. */
void report_to_json(const struct report *report, struct bytes *out);
void report_to_perfetto(const struct report *report, struct bytes *out);
