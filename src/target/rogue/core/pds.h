/* The programmable data sequencer (PDS), whose small programs fill the USC's registers and start
 * its tasks. */
#pragma once

#include "target/rogue/mmu/address_space.h"

enum { PDS_TEMPS = 32 };

/* Offsets in the PDS's heap. */
struct pds_program {
    uint32_t code, data;
};

struct pds_run {
    bool is_for_group; /* and not for one of its work-items */
    uint32_t temps[PDS_TEMPS];
    /* Takes a word for a register of the common store, or else of the unified one. */
    bool (*write)(void *context, bool is_common, uint32_t number, uint32_t value,
                  struct diag *diag);
    void *context;

    /* The task that it has started, if any. */
    bool starts_task;
    uint32_t task_code; /* an offset in the USC's heap */
    uint32_t task_temps;
};

bool pds_execute(struct pds_run *run, const struct address_space *space, struct pds_program program,
                 struct diag *diag);
