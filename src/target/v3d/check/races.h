/* Races between the threads of a QPU job. */
#pragma once

#include "target/v3d/check/provenance.h"
#include "tools/check/atomic_order.h"
#include "tools/check/finding_list.h"
#include "tools/check/shadow.h"

/* Once a part of a word has been touched, each of its bytes has records of its own. */
struct byte_records {
    uint64_t of[4][WORD_RECORDS];
};

struct qpu_races {
    struct shadow shadow;
    struct record_format format;
    uint32_t members; /* the groups that a supergroup counts as */
    struct atomic_order order;
    struct region shared; /* the groups' shared memory, once an access has shown where it is */
    ARRAY(struct byte_records) parted_words;
};

/* For the job that the V3D has just started. */
void qpu_races_start(struct qpu_races *races, const struct v3d *v3d);

/* Forgets the job. False if memory has run out during it. */
bool qpu_races_finish(struct qpu_races *races);

/* Takes an access of the QPU's current thread, whose provenance that is. */
void qpu_races_take(struct qpu_races *races, const struct qpu *qpu,
                    struct thread_provenance *thread, const struct access_event *event,
                    struct finding_list *findings);
