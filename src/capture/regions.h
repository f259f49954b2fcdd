/* The regions of a guest memory, into a capture and back.
 *
 * All of them keep their places and their rights, so that a stray access meets what it met before,
 * and addresses fall into the same lines of a cache. Only those that the launch is meant to reach
 * keep their contents. */
#pragma once

#include "capture/capture.h"
#include "capture/writer.h"

/* Appends them in address order. False if memory runs out. */
bool regions_list(struct memory *memory, region_list *regions);

/* `kept` are some of the memory's, in address order. */
void regions_save(struct capture_writer *writer, struct memory *memory, const region_list *kept);

/* Copies a page. What the guest cannot read is zero. */
void regions_read_page(const struct memory *memory, uint32_t address, uint8_t page[GUEST_PAGE]);

/* Where the kept regions are in a replay. A zeroed one is empty. */
struct placement {
    region_list kept;          /* as they were */
    ARRAY(uint32_t) addresses; /* of each, now */
    bool keeps_pointers;       /* all of 64 bits lead where they did */
};

/* A kept region whose place is taken goes elsewhere, and any other is left out. So is the one that
 * starts at `spared`. Free the placement either way. */
bool regions_restore(struct placement *placement, const struct capture *capture,
                     struct memory *memory, uint32_t spared, struct diag *diag);
/* The same into an empty memory, where none has to move. */
bool regions_restore_in_place(const struct capture *capture, struct memory *memory,
                              struct diag *diag);
void placement_free(struct placement *placement);

/* Where a range is now. 0 unless one kept region has all of it, if only in its last page. */
uint32_t placement_find(const struct placement *placement, struct region range);
