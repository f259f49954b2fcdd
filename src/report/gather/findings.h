/* The findings of a run: one for each cause, or else for each kind and place, however many launches
 * and processes meet it.
 *
 * In all that take one, `folder` is where the finding's relative file names start, or empty. */
#pragma once

#include "report/gather/suppressions.h"

struct findings {
    struct suppressions *suppressions; /* for its user to set; may be NULL */
    const char *sources_folder;        /* the same: where programs from strings are saved */
    bool shows_at_once; /* the same: a provisional finding does not wait for its final one */
    json_t *reported, *suppressed; /* the first has what is surely wrong first */
    json_t *unshown;               /* for its user to print, and then to clear */

    json_t *counted;   /* the findings that have a count, by their place and their cause */
    json_t *held;      /* by launch: its provisional `findings`, and `since` when it has had any */
    json_t *shown;     /* the places of those that were shown while their launch ran */
    size_t by_rank[4]; /* how many are reported */
};

bool findings_open(struct findings *findings);
void findings_close(struct findings *findings);
void findings_forget(struct findings *findings);

void findings_add(struct findings *findings, json_t *finding, const char *folder);
/* One that no suppression may cover. */
void findings_insist(struct findings *findings, json_t *finding);

/* A provisional finding is held until its launch withdraws it, or is confirmed since that launch
 * will never end. */
void findings_hold(struct findings *findings, const char *launch, json_t *finding,
                   const char *folder);
void findings_withdraw(struct findings *findings, const char *launch);
void findings_confirm_held(struct findings *findings);

/* Those of launches that go on for long are shown meanwhile, since they may be the reason. */
void findings_show_held(struct findings *findings);

bool findings_have_errors(const struct findings *findings);
